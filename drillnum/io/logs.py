"""Read a well's time log from any source."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum._base.records import Clock, Log
from drillnum._base.types import Array
from drillnum.io.channels import LOG_CHANNELS
from drillnum.io.headings import name_key
from drillnum.io.matching import Candidate, label_columns
from drillnum.io.merging import Timeline, spread_minutes
from drillnum.io.numbers import is_blank
from drillnum.io.options import ReaderArguments, resolve_options
from drillnum.io.samples import (
    Request,
    ValueReader,
    add_up_pumps,
    make_request,
    missing_channel,
    no_time_column,
    unmapped,
)
from drillnum.io.sources import open_tables, source_names, source_origin
from drillnum.io.stamps import NO_DATE, Stamps, cell_text, join_stamps, midnights, settle_order
from drillnum.io.survey import Survey, refuse
from drillnum.io.table import Lines, Table
from drillnum.io.timing import TimeReader

_MOST_WELLS = 5  # named in a message
_MOST_UNTIMED = 0.05  # a larger share of unreadable times is a format that we misjudge

# A usual reading outside these is the mark of a wrong unit, and would leave the monitor blind.
_PLAUSIBLE = {"pit_volume": (2.0, 3000.0, "m3"), "standpipe_pressure": (0.0, 2e8, "Pa")}


@dataclass
class _Part:
    """What was read from one table."""

    table: Table
    candidates: list[Candidate]
    values: list[list[Array]]  # per candidate, per block
    lines: Lines
    stamps: Stamps | None
    time_columns: list[int]
    elapsed: bool
    simulated: bool
    wells: list[str]


def read_log(
    source: Any,
    *,
    channels: Collection[str] | None = None,
    required: Collection[str] = (),
    name: str | None = None,
    **options: Unpack[ReaderArguments],
) -> Log:
    """Read one well's log into SI units, one row per instant in ascending time.

    `source` is a file (CSV, workbook, LAS, WITSML or WITS level 0, gzipped or not), a folder of one
    well's files, an open file, a pandas or polars frame, or a dict of arrays.

    `channels` limits what is read; the default is every channel that drillnum knows. Those that
    the log lacks are left out, unless they are `required`. Any other name is taken for a column's
    heading, and that column is read as it stands.

    The options are `columns` and `units` (dicts by channel), `date_order`, `decimal`, `encoding`,
    `sheet`, `wits_units`, `interval`, `nulls` and `profile`; see docs/files.md. Whatever was left
    out or repaired is told in the log's `notes`.
    """
    names = [name] if name is not None else source_names(source)
    survey, request = Survey(resolve_options(names, options)), make_request(channels, required)
    tables = open_tables(source, survey.options, survey.notes, request.extras(survey.options))
    survey_log(tables, survey, request, source_origin(source, survey.options))
    refuse(survey.problems)
    assert survey.log is not None  # only a problem leaves it unset
    return survey.log


def survey_log(tables: Iterable[Table], survey: Survey, request: Request, origin: str) -> Survey:
    """Read as much as can be read, and collect every problem instead of stopping at the first."""
    parts = [_read_table(table, request, survey) for table in tables]
    survey.formats = list(dict.fromkeys(part.table.format for part in parts))
    survey.rows = sum(len(part.lines) for part in parts)
    survey.headings = list(dict.fromkeys(h for part in parts for h in part.table.headings))
    wells = {name_key(well): well[:40] for part in parts for well in part.wells}
    if len(wells) > 1:
        survey.problems.append(
            f"{origin}: these are logs of different wells ({', '.join(list(wells.values())[:_MOST_WELLS])}). "
            "Give each well a file or folder of its own, or pass --map well= if they are one."
        )
    chosen = _choose_columns(parts, request, survey, origin)
    try:
        timed = _times(parts, survey, origin)
    except RigFileError as error:
        survey.problems.append(str(error))
        timed = None
    if timed:
        survey.log = _merge(parts, chosen, *timed, request, survey)
    return survey


def _read_table(table: Table, request: Request, survey: Survey) -> _Part:
    table.require_rows()
    options = survey.options
    reader = ValueReader(table, options, request)
    times = None
    try:
        times = TimeReader(table, options, reader.numbers)
        if not times.indices and options.interval is None:
            raise RigFileError(no_time_column(table))
    except RigFileError as error:
        times = None
        if not survey.problems:  # the other files of a folder would say the same
            survey.problems.append(str(error))
    values: list[list[Array]] = [[] for _ in reader.candidates]
    lines, stamps, untimed_rows = [], [], 0
    well_columns, wells = (
        label_columns(table, "well", options)[:1],
        {"" if options.columns.get("well") == "" else table.well: None},
    )
    table.in_use |= dict.fromkeys(well_columns, "")
    for block in table.blocks:
        keep = np.ones(len(block.lines), bool)
        if times:
            read = times.read(block)
            keep = np.isfinite(read.seconds) & ((read.dates > 0) | times.elapsed)
            if not keep.all():
                untimed_rows += reader.tally_untimed(block, ~keep, times.indices)
                block = block.select(keep)
            stamps.append(Stamps(read.dates[keep], read.seconds[keep], read.zoned[keep]))
        lines.append(block.lines)
        for index in well_columns:
            wells |= dict.fromkeys(map(cell_text, list(dict.fromkeys(block.column(index)))[:_MOST_WELLS]))
        for kept, column in zip(values, reader.read(block), strict=True):
            kept.append(column)
    part = _Part(
        table,
        reader.candidates,
        values,
        np.concatenate(lines),
        join_stamps(stamps) if times else None,
        times.indices if times else [],
        bool(times and times.elapsed),
        reader.simulated,
        [name for name in wells if not is_blank(name)],
    )
    if table.format != "WITS" and untimed_rows > max(3, _MOST_UNTIMED * len(part.lines)):
        summary = f"{table.origin}: too many rows have no time that can be read. Write times like"
        survey.problems.append("\n  ".join([f"{summary} 2026-03-14 09:15:20.", *table.tally.take()]))
    table.sample = []
    return part


def _choose_columns(parts: list[_Part], request: Request, survey: Survey, origin: str) -> list[dict[str, list[Array]]]:
    """For each table, the values of the best column for each channel. An empty column loses."""
    options = survey.options
    filled = {
        (candidate.name, candidate.heading)
        for part in parts
        for candidate, blocks in zip(part.candidates, part.values, strict=True)
        if any(not np.isnan(block).all() for block in blocks)
    }
    chosen: list[dict[str, list[Array]]] = []
    listed: set[tuple[str, str, str]] = set()
    for part in parts:
        chosen.append({})
        settled: set[str] = set()
        for candidate, blocks in zip(part.candidates, part.values, strict=True):
            group = survey.passed_over
            if (candidate.name, candidate.heading) in filled and candidate.name not in settled:
                settled.add(candidate.name)
                group = survey.unsettled if candidate.problem else survey.used
                if not candidate.problem:
                    chosen[-1][candidate.name] = blocks
            if (key := (candidate.name, candidate.heading, candidate.unit)) not in listed:
                listed.add(key)
                group.append(candidate)
        part.values = []

    found = {candidate.name for candidate in survey.used + survey.unsettled}
    found |= {"pump_rate"} if any(name.startswith("pump_rate_") for name in found) else set()
    survey.problems += unmapped(parts[0].table, survey.used + survey.unsettled + survey.passed_over, options, request)
    survey.missing = [name for name in request.required or ["pit_volume"] if name not in found]
    for name in request.required:
        empty = [c.heading for c in survey.passed_over if c.name == name]
        if name not in found and empty and parts[0].table.format != "WITS":
            survey.problems.append(
                f"{origin}: column {empty[0]!r} ({name}) holds no numbers. Name another with --map {name}=COLUMN."
            )
        elif name not in found and (empty or not options.columns.get(name)):
            survey.problems.append(missing_channel(origin, name, parts[0].table.list_columns()))
    survey.unsettled.sort(key=request.stops_for, reverse=True)
    if survey.problems or not survey.used or any(map(request.stops_for, survey.unsettled)):
        survey.problems += [
            f"{origin}: {c.problem}" + " Until then it is left out." * (not request.stops_for(c))
            for c in survey.unsettled
        ]
    elif survey.unsettled:
        left_out = ", ".join(f"{c.name} ({c.heading!r})" for c in survey.unsettled)
        survey.notes.append(
            f"{origin}: left out for a missing or unknown unit: {left_out}. `drillnum inspect` shows how to state them."
        )
    if not survey.problems and not survey.used and not survey.passed_over:
        survey.problems.append(
            f"{origin}: no column holds a channel that is asked for. Name them with "
            f"--map CHANNEL=COLUMN. The columns are {parts[0].table.list_columns()}."
        )
    survey.notes += [f"{origin}: {c.remark}" for c in survey.used if c.remark]
    return chosen


def _times(parts: list[_Part], survey: Survey, origin: str) -> tuple[list[Array], Clock] | None:
    """The time of every row of each table, and the kind of clock."""
    stamps = [part.stamps for part in parts if part.stamps is not None]
    if len(stamps) < len(parts):
        return None
    survey.labels = {part.table.headings[index]: "time" for part in parts for index in part.time_columns}
    joined = stamps[0] if len(stamps) == 1 else join_stamps(stamps)
    if any(part.elapsed for part in parts):
        if not all(part.elapsed for part in parts):
            raise RigFileError(f"{origin}: some files have dates and some do not. Separate them.")
        if len({part.table.origin for part in parts}) > 1 and not survey.labels:
            raise RigFileError(f"{origin}: files that tell no time cannot be merged. Name one.")
        return [part.seconds for part in stamps], "elapsed"
    if joined.zoned.any() and not joined.zoned[joined.dates != NO_DATE].all():
        raise RigFileError(
            f"{origin}: some times state a zone and some do not, so their order is unknown. "
            "Give all of them a zone, or none."
        )
    survey.date_order = settle_order(joined, survey.options.date_order, origin)
    times = [midnights(part.dates, survey.date_order or "mdy") + part.seconds for part in stamps]
    return times, "utc" if joined.zoned.any() else "local"


def _merge(
    parts: list[_Part],
    chosen: list[dict[str, list[Array]]],
    times: list[Array],
    clock: Clock,
    request: Request,
    survey: Survey,
) -> Log | None:
    for part, time in zip(parts, times, strict=True):
        tally = part.table.tally
        tally.add("left out for a date that does not exist", part.lines[np.isnan(time)])
        if clock != "elapsed":
            tally.add("spread over the minute that they share", part.lines[spread_minutes(time)])
    timeline = Timeline(times)
    survey.notes += [note for part in parts for note in part.table.tally.take()]
    if not len(timeline.time):
        survey.problems.append("\n  ".join([f"{survey.options.well}: no row has a time.", *survey.notes]))
        return None
    found = dict.fromkeys(name for columns in chosen for name in columns)
    channels = {name: timeline.merge([c.pop(name, None) for c in chosen]) for name in found}
    add_up_pumps(channels, request)
    survey.notes += timeline.describe(
        [part.table for part in parts], [part.lines for part in parts], survey.options.well
    )
    survey.notes += _implausible(channels, survey.options.well)
    ordered = {name: channels[name] for name in [*LOG_CHANNELS, *channels] if name in channels}
    simulated = any(part.simulated for part in parts)
    return Log(survey.options.well, timeline.time, ordered, clock, simulated, tuple(survey.notes))


def _implausible(channels: dict[str, Array], well: str) -> list[str]:
    """A note for each essential channel whose size no rig has. Nothing is changed."""
    notes = []
    for name, (low, high, unit) in _PLAUSIBLE.items():
        values = channels.get(name, np.empty(0))
        readings = np.count_nonzero(values > 0)
        for side, limit, count in (
            ("under", low, np.count_nonzero((values > 0) & (values < low))),
            ("over", high, np.count_nonzero(values > high)),
        ):
            if 2 * count > readings:
                notes.append(f"{well}: {name} is mostly {side} {limit:,.0f} {unit}. Check its column and its unit.")
    return notes
