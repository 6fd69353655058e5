"""Read mud checks, from a tidy table or from a sheet as an engineer typed it."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from drillnum._base.errors import RigFileError
from drillnum._base.records import MUD_LIMITS, MudChecks
from drillnum._base.types import Array
from drillnum.io.channels import MUD_PROPERTIES
from drillnum.io.grid import is_filler
from drillnum.io.headings import find_column, name_key
from drillnum.io.matching import (
    extra_names,
    find_candidates,
    label_columns,
    no_such_column,
)
from drillnum.io.numbers import NumberReader, is_blank, mostly_numbers
from drillnum.io.options import Options, ReaderArguments, resolve_options
from drillnum.io.samples import is_simulated, missing_channel
from drillnum.io.sources import open_tables, source_names
from drillnum.io.stamps import DAY, UNREADABLE, cell_text, midnights, settle_order
from drillnum.io.survey import Survey, refuse
from drillnum.io.table import Block, Table, Tally, join_blocks
from drillnum.io.timing import TimeReader
from drillnum.io.writers import unguarded

_SUMMARY_WORDS = frozenset(
    {"total", "totals", "grandtotal", "subtotal", "sum", "average", "avg", "mean", "min", "max",
     "minimum", "maximum", "合计", "平均"}
)  # fmt: skip
_FAR_DAYS = 90


def read_mud_checks(
    source: Any,
    *,
    required: Collection[str] = tuple(MUD_PROPERTIES),
    name: str | None = None,
    **options: Unpack[ReaderArguments],
) -> MudChecks:
    """Read a table of mud checks, in table order.

    `source` is a CSV file, a workbook, an open file, a pandas or polars frame, or a dict of arrays.
    A well or date that is given once holds for the rows below it.

    Rows that lack one of the `required` columns, or hold an impossible value, are left out and
    listed in `notes`. Pass `required=("density", "funnel_viscosity")` for checks whose filtrate is
    to be predicted. Every further numeric column is kept under its heading, and can be required
    too. The options are those of `read_log`; `columns={"well": ...}` names the grouping column.
    """
    names = [name] if name is not None else source_names(source)
    required = [required] if isinstance(required, str) else required
    survey = Survey(resolve_options(names, options))
    survey_mud(open_tables(source, survey.options, survey.notes), survey, required)
    refuse(survey.problems)
    assert survey.checks is not None  # only a problem leaves it unset
    return survey.checks


def survey_mud(tables: Iterator[Table], survey: Survey, required: Collection[str]) -> Survey:
    """Read as much as can be read, and collect every problem instead of stopping at the first."""
    options = survey.options
    table = next(tables)
    table.require_rows()
    block = join_blocks(list(table.blocks))
    if next(tables, None):
        raise RigFileError(f"{options.well}: mud checks are read from one table. Name one file.")
    block = _without_filler(table, block, options)
    table.sample = [block.column(index) for index in range(len(table.columns))]
    table.require_rows()
    survey.formats, survey.headings, survey.rows = [table.format], table.headings, len(block.lines)

    numbers = NumberReader(table, options)
    wells, well_starts = _wells(table, block, survey)
    try:
        time = _times(table, block, numbers, wells, well_starts, survey)
    except RigFileError as error:
        survey.problems.append(str(error))
        time = np.full(len(block.lines), np.nan)
    columns = _columns(table, block, numbers, required, survey)
    if any(name not in columns for name in required):
        return survey
    keep = _usable_rows(table.tally, block, columns, required, survey)
    survey.notes += table.tally.take()
    if not keep.any():
        summary = f"{table.origin}: no row is a usable check. Are the columns and units right?"
        survey.problems.append("\n  ".join([summary, *survey.notes]))
        return survey
    for name in MUD_PROPERTIES:
        columns.setdefault(name, np.full(len(keep), np.nan))
    survey.checks = MudChecks(
        options.well,
        {name: columns[name][keep] for name in dict.fromkeys([*MUD_PROPERTIES, *columns])},
        wells[keep],
        time[keep],
        block.lines[keep],
        is_simulated(table, options),
        tuple(survey.notes),
    )
    return survey


def _without_filler(table: Table, block: Block, options: Options) -> Block:
    """Drop empty rows, repeated headings and rows of totals."""
    unopened = wordy = list(range(len(block.lines)))  # rows with no filled cell so far, and with no digit
    summaries: list[int] = []
    for index in range(len(table.columns)):
        cells = block.column(index) if wordy else []
        texts = {row: cell_text(cells[row]).strip() for row in wordy}
        totals = {text for text in set(texts.values()) if not text[:1].isdigit() and name_key(text) in _SUMMARY_WORDS}
        summaries += [row for row in unopened if texts[row] in totals]
        unopened = [row for row in unopened if not texts[row]]
        wordy = [row for row in wordy if not texts[row][:1].isdigit()]
    summaries.sort()
    wordy = sorted(set(wordy) - set(summaries))
    keep = np.ones(len(block.lines), bool)
    keep[wordy] = np.logical_not(is_filler(table, block, wordy, options))
    keep[summaries] = False
    table.tally.add("left out as a total or average", block.lines[summaries])
    return block.select(keep)


def _well_name(text: str) -> str:
    """One spelling for the ways in which a name gets typed: "North - 7" is "North-7"."""
    name = " ".join(unicodedata.normalize("NFC", text[:200]).split())
    name = re.sub(r" ?[-\u2010-\u2015] ?", "-", "".join(c for c in name if unicodedata.category(c) != "Cc"))
    return unguarded(name)


def _wells(table: Table, block: Block, survey: Survey) -> tuple[NDArray[np.str_], list[int]]:
    """Each row's well, and the rows at which the well changes."""
    names, starts = [survey.options.well], []
    for index in label_columns(table, "well", survey.options)[:1]:
        survey.labels[table.headings[index]] = "well"
        spellings: dict[str, str] = {}
        texts = list(map(cell_text, block.column(index)))
        typed = {text: _well_name(text) for text in dict.fromkeys(texts) if not is_blank(text)}
        meant = {text: spellings.setdefault(name.casefold(), name) for text, name in typed.items()}
        for row, text in enumerate(texts):
            name = meant.get(text, names[-1])
            if name != names[-1]:
                starts.append(row)
            names.append(name)
    return np.array(names[1:] or names * len(block.lines)), starts


def _times(
    table: Table,
    block: Block,
    numbers: NumberReader,
    wells: NDArray[np.str_],
    well_starts: list[int],
    survey: Survey,
) -> Array:
    """Epoch seconds of each check; NaN where it has no date."""
    reader = TimeReader(table, survey.options, numbers, dated=True)
    survey.labels |= {table.headings[index]: "time" for index in reader.indices}
    if reader.elapsed:
        return np.full(len(block.lines), np.nan)
    stamps = reader.read(block)
    dates = block.column(reader.indices[0])
    for row in well_starts:  # one well's last date does not hold for the next
        while row < len(dates) and is_blank(dates[row]):
            stamps.seconds[row] = np.nan
            row += 1
    survey.date_order = settle_order(stamps, survey.options.date_order, table.origin)
    days = midnights(stamps.dates, survey.date_order or "mdy")
    unread = (stamps.dates == UNREADABLE) | ((stamps.dates > 0) & np.isnan(days))
    table.tally.add("with a date that cannot be read, kept undated", block.lines[unread])
    time: Array = days + stamps.seconds
    far = np.zeros(len(time), bool)
    dated = np.flatnonzero(np.isfinite(time))
    dated = dated[np.argsort(wells[dated], kind="stable")]
    for rows in np.split(dated, np.flatnonzero(wells[dated][1:] != wells[dated][:-1]) + 1):
        if len(rows) and np.ptp(time[rows]) > _FAR_DAYS * DAY:
            low, middle, high = np.percentile(time[rows], [25, 50, 75])
            far[rows] = np.abs(time[rows] - middle) > _FAR_DAYS * DAY + 3 * (high - low)
    table.tally.add("dated far from the well's other checks, kept as typed", block.lines[far])
    return time


def _columns(
    table: Table, block: Block, numbers: NumberReader, required: Collection[str], survey: Survey
) -> dict[str, Array]:
    options = survey.options
    extras = extra_names("mud", options, required)
    columns: dict[str, Array] = {}
    for candidate in find_candidates(table, "mud", options, extras):
        if candidate.name in (c.name for c in survey.used + survey.unsettled):
            survey.passed_over.append(candidate)
        elif candidate.problem:
            survey.unsettled.append(candidate)
        else:
            survey.used.append(candidate)
            values = numbers.read(block, [candidate.index])[candidate.index]
            columns[candidate.name] = candidate.convert(values)
    survey.notes += [f"{table.origin}: {c.remark}" for c in survey.used if c.remark]
    for candidate in survey.unsettled:
        stops = candidate.name in required or candidate.mapped
        (survey.problems if stops else survey.notes).append(f"{table.origin}: {candidate.problem}")
    found = [candidate.name for candidate in survey.used + survey.unsettled]
    taken = {candidate.index for candidate in survey.used + survey.unsettled}
    two_faced = find_column(table.headings, "FV")
    for name in dict.fromkeys([*MUD_PROPERTIES, *extras]):
        if name in found:
            continue
        survey.missing.append(name)
        if options.columns.get(name):
            survey.problems.append(no_such_column(table, name, options))
        elif name in ("funnel_viscosity", "filtrate") and two_faced not in (None, *taken):
            (survey.problems if name in required else survey.notes).append(
                f"{table.origin}: no column is known to hold {name}; 'FV' may mean funnel "
                f"viscosity or filtration volume. If it is this one, pass --map {name}=FV."
            )
        elif name in required:
            survey.problems.append(missing_channel(table.origin, name, table.list_columns()))

    taken |= set(label_columns(table, "simulated", options))
    tally, table.tally = table.tally, Tally(table.origin)  # TRACE in an unused column is no news
    for index, heading in enumerate(table.headings):
        is_free = index not in taken and heading not in (*survey.labels, *columns, *MUD_PROPERTIES)
        if is_free and mostly_numbers(table.sample[index]):
            try:
                columns[heading] = numbers.read(block, [index])[index]
            except RigFileError as error:
                survey.notes.append(str(error))
    table.tally = tally
    return columns


def _usable_rows(
    tally: Tally, block: Block, columns: dict[str, Array], required: Collection[str], survey: Survey
) -> NDArray[np.bool_]:
    keep = np.ones(len(block.lines), bool)
    for candidate in survey.used:
        name, values = candidate.name, columns[candidate.name]
        low, high, fault = MUD_LIMITS.get(name, (-np.inf, np.inf, ""))
        wrong = keep & ((values < low) | (values > high))
        example = cell_text(block.column(candidate.index)[int(np.argmax(wrong))])
        if name in required:
            tally.add(f"left out for {fault}", block.lines[wrong], example)
            tally.add(f"left out for having no {name}", block.lines[keep & np.isnan(values)])
            keep &= ~wrong & ~np.isnan(values)
        else:
            tally.add(f"with {fault}, taken as null", block.lines[wrong], example)
            values[wrong] = np.nan
    return keep
