"""Tables of known losses and gains: well, kind, earliest, start, end."""

from collections.abc import Sequence
from dataclasses import replace
from typing import IO, Any, Unpack

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum._base.events import EVENT_KINDS, Event
from drillnum._base.records import Clock, format_times
from drillnum._base.types import Array
from drillnum.io.grid import is_filler
from drillnum.io.headings import find_column
from drillnum.io.numbers import NumberReader, is_blank, is_number
from drillnum.io.options import Options, ReaderArguments, resolve_options
from drillnum.io.sources import open_tables, source_names
from drillnum.io.stamps import cell_text, join_stamps, midnights, parse_stamps, settle_order
from drillnum.io.table import Block, Table, join_blocks
from drillnum.io.writers import unguarded, write_csv

_TIMES = ("earliest", "start", "end")
_COLUMNS = ("well", "kind", *_TIMES)


def read_events(source: Any, **options: Unpack[ReaderArguments]) -> list[Event]:
    """Read a table of events, from any source and with the options that `read_mud_checks` takes.

    Times are on each log's clock: a date and time, or seconds. `earliest` may be left out. A row that cannot be
    read is an error, because a lost event would turn a true alarm into a nuisance.
    """
    settings = resolve_options(source_names(source), options)
    settings = replace(settings, columns={name: name for name in _COLUMNS})  # by which the heading row is found
    return [event for table in open_tables(source, settings, []) for event in _events(table, settings)]


def write_events(events: Sequence[Event], clock: Clock, file: IO[Any]) -> None:
    """Write what `read_events` reads, to the nearest second."""
    columns = {"well": [event.well for event in events], "kind": [event.kind for event in events]}
    for name in _TIMES:
        columns[name] = format_times(np.round([getattr(event, name) for event in events]), clock)
    write_csv(file, columns)


def _events(table: Table, options: Options) -> list[Event]:
    found = {name: index for name in _COLUMNS if (index := find_column(table.headings, name)) is not None}
    if absent := [name for name in _COLUMNS if name not in found and name != "earliest"]:
        raise RigFileError(
            f"{table.origin}: no column {absent[0]!r} among {table.list_columns()}. "
            f"Head the columns: {','.join(_COLUMNS)}"
        )
    blocks = list(table.blocks)
    if left_out := table.tally.take():
        raise RigFileError(f"{left_out[0]}. Give every row one cell for each heading.")
    if not blocks:
        return []
    block = join_blocks(blocks)
    block = block.select(~np.array(is_filler(table, block, range(len(block.lines)), options), bool))
    times = _times(table, block, [found.get(name, found["start"]) for name in _TIMES], options)
    wells, kinds = ([cell_text(cell).strip() for cell in block.column(found[name])] for name in ("well", "kind"))
    events = []
    for line, well, written, (earliest, start, end) in zip(block.lines, wells, kinds, times.T.tolist(), strict=True):
        kind = "gain" if written.lower() == "kick" else written.lower()
        if not well:
            raise RigFileError(f"{table.where(line)}: the well is blank. Name it as its file or folder is named.")
        if kind not in EVENT_KINDS:
            raise RigFileError(f"{table.where(line)}: the kind is {written!r}. Write loss or gain.")
        if not earliest <= start <= end:
            raise RigFileError(f"{table.where(line)}: the times are out of order. Give earliest, then start, then end.")
        events.append(Event(unguarded(well), kind, earliest, start, end))
    return events


def _times(table: Table, block: Block, indices: list[int], options: Options) -> Array:
    """The seconds of earliest, start and end, a row for each. A blank earliest is the start."""
    columns = [block.column(index) for index in indices]
    stamps = join_stamps([parse_stamps(cells) for cells in columns])
    order = settle_order(stamps, options.date_order, table.origin, sparse=True)
    # Exports drop the 00:00:00 of midnight; but dates alone do not tell when an event was.
    clock = np.nan_to_num(stamps.seconds) if np.isfinite(stamps.seconds).any() else stamps.seconds
    times: Array = (midnights(stamps.dates, order or "mdy") + clock).reshape(len(indices), -1)
    numbers = NumberReader(table, options)
    for seconds, index, cells in zip(times, indices, columns, strict=True):
        numeric = np.array([is_number(cell) for cell in cells], bool)
        seconds[numeric] = numbers.read_times(block.select(numeric), index)
    np.copyto(times[0], times[1], where=np.array([is_blank(cell) for cell in columns[0]], bool))
    for row, column in np.argwhere(np.isnan(times.T)):
        raise RigFileError(
            f"{table.where(block.lines[row])}: {cell_text(columns[column][row])[:40]!r} in "
            f"{table.headings[indices[column]]!r} is not a time. Write it like 2026-03-14 09:15:20, or as seconds."
        )
    return times
