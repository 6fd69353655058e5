"""Find the columns that tell a table's time, and read them."""

import re
from dataclasses import dataclass
from itertools import filterfalse, islice

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum._base.types import Array
from drillnum.io.headings import identify, name_key, stated_unit
from drillnum.io.matching import label_columns
from drillnum.io.numbers import NumberReader, is_blank, mostly_numbers
from drillnum.io.options import Options
from drillnum.io.stamps import (
    DAY,
    EPOCH_DATE,
    NO_DATE,
    UNREADABLE,
    Stamps,
    cell_text,
    in_order,
    parse_stamps,
    stamps_from_seconds,
)
from drillnum.io.table import Block, Cells, Table
from drillnum.io.units import conversion, states_no_unit, unit_key

# Counts from a fixed date: seconds per count, and the count at 1970-01-01.
_COUNTS = {"epoch": (1.0, 0.0), "epochms": (1e-3, 0.0), "excel": (DAY, 25569.0)}
_UNIT_IN_NAME = {"epoch": "epoch", "unixtime": "epoch", "seconds": "s"}
# Digits run together, which a number format may have stripped of leading zeros.
_PACKED = {"hhmmss": (6, ":"), "hhmm": (4, ":"), "yymmdd": (6, "-")}
_ROWS_TO_JUDGE = 60
_TYPED_CLOCK = re.compile(r"^\s*(\d\d?)(\d\d)\s*$")
_ORDERS = {"dmy": r"d+\W?m+\W?yy", "mdy": r"m+\W?d+\W?yy", "ymd": r"yy\W?m+\W?d"}


@dataclass
class _TimeColumn:
    index: int
    unit: str
    kind: str = ""  # "instant", "date", "clock", "elapsed", "number" (no unit) or "" (unreadable)
    numeric: bool = False
    typed: bool = False  # by hand, where 800 and 1500 are times of day

    def stamps(self, block: Block, numbers: NumberReader) -> Stamps:
        key = unit_key(self.unit).replace(":", "")
        scale = conversion("duration", self.unit)
        if self.numeric and (scale or key in _COUNTS):
            values = numbers.read_times(block, self.index)
            if scale:
                return stamps_from_seconds(scale(values), NO_DATE)
            step, zero = _COUNTS[key]
            values = values.clip(-1e15, 1e15)
            clock_only = (values < 2) & (key == "excel")
            seconds = np.round((values - np.where(clock_only, 0, zero)) * step, 3)
            stamps = stamps_from_seconds(seconds, EPOCH_DATE, zoned=key != "excel")
            stamps.dates[clock_only] = NO_DATE
            return stamps
        cells = block.column(self.index)
        if self.typed and isinstance(cells, list):
            spelled = {cell: _TYPED_CLOCK.sub(r"\1:\2", cell_text(cell)) for cell in set(cells)}
            cells = [spelled.get(cell, cell) for cell in cells]
        stamps = parse_stamps(_unpack(cells, *_PACKED[key]) if key in _PACKED else cells)
        for order, pattern in _ORDERS.items():
            if re.match(pattern, self.unit, re.IGNORECASE):
                stamps = stamps._replace(dates=in_order(stamps.dates, order))
        if key in ("utc", "gmt", "z"):
            stamps.zoned[:] = True
        return stamps


def _unpack(cells: Cells, digits: int, separator: str) -> list[str]:
    texts = []
    for cell in cells:
        text = re.sub(r"^(\d+)\.0*$", r"\1", cell_text(cell).strip())
        if text.isdigit() and len(text) <= digits:
            text = text.zfill(digits)
            text = separator.join(text[i : i + 2] for i in range(0, digits, 2))
        texts.append(text)
    return texts


class TimeReader:
    """Reads a table's stamps from one column, or from a date and a time of day.

    A date that is given once holds for the rows below it. `dated` accepts dates with no time of
    day, as mud sheets have them.
    """

    def __init__(self, table: Table, options: Options, numbers: NumberReader, *, dated: bool = False) -> None:
        self._table, self._options, self._numbers = table, options, numbers
        self._last_date = (NO_DATE, 0.0)
        self._last_clock = np.nan
        self._rows = 0
        self._dated = dated
        self._columns = self._choose()
        if table.in_use:
            table.in_use |= dict.fromkeys(self.indices, "")

    @property
    def indices(self) -> list[int]:
        """The columns that are read; none where the table tells no time."""
        return [column.index for column in self._columns]

    @property
    def elapsed(self) -> bool:
        """Whether the stamps count from no known date."""
        return not self._columns or self._columns[0].kind in ("clock", "elapsed")

    def _describe(self, index: int, role: str) -> _TimeColumn:
        table, options = self._table, self._options
        heading, cells = table.columns[index].heading, table.sample[index]
        if isinstance(cells, list):
            cells = list(islice(filterfalse(is_blank, cells), _ROWS_TO_JUDGE))
        cells = cells[:_ROWS_TO_JUDGE]
        match = identify(heading, "label")
        unit = table.columns[index].unit or (match.unit if match else stated_unit(heading))
        if states_no_unit(unit):
            unit = options.units.get(role) or _UNIT_IN_NAME.get(name_key(heading), heading)
        column = _TimeColumn(index, options.own_units.get(role, unit))
        column.numeric = mostly_numbers(cells)
        if column.numeric and conversion("duration", column.unit) and role == "time":
            column.kind = "elapsed"
            return column
        if conversion("duration", column.unit):
            column.unit = ""  # LAS gives dates the unit D, and WITSML gives instants the unit s
        column.typed = self._dated and role == "time"
        stamps = column.stamps(Block(np.zeros(len(cells), np.int64), lambda _: cells), self._numbers)
        filled = sum(not is_blank(cell) for cell in cells)
        dated, timed = stamps.dates > 0, np.isfinite(stamps.seconds)
        if 2 * np.sum(dated | timed) < max(filled, 1):
            column.kind = "number" if column.numeric else ""
        elif 2 * dated.sum() < timed.sum():
            column.kind = "clock"
        else:
            column.kind = "instant" if np.any(stamps.seconds[timed] % DAY) else "date"
            if column.kind == "date" and timed.any() and role == "time":
                column.kind = "instant"
        return column

    def _choose(self) -> list[_TimeColumn]:
        table, options = self._table, self._options
        found = [
            self._describe(index, role) for role in ("time", "date") for index in label_columns(table, role, options)
        ]
        chosen = self._best(found)
        if not chosen and not {"time", "date"} & options.columns.keys():
            # An index saved from a frame has no heading, or one of its owner's choosing.
            unnamed = [
                self._describe(index, "time")
                for index, cells in enumerate(table.sample[:100])
                if not mostly_numbers(cells[:5])
            ]
            if sum(column.kind == "instant" for column in unnamed) < 2:
                chosen = self._best([*found, *unnamed])
        named = [c for c in found if name_key(table.columns[c.index].heading) != "index"]
        numbers = [column for column in named if column.kind == "number"]
        if chosen and chosen[0].kind == "clock":  # a date that we cannot read must not be ignored
            dates = label_columns(table, "date", options)
            self._refuse_unread([column for column in found if column.index in dates])
        if not chosen and options.interval is None:
            self._refuse_unread(numbers or named)
        return chosen

    def _best(self, columns: list[_TimeColumn]) -> list[_TimeColumn]:
        first = {column.kind: column for column in reversed(columns)}
        for kinds in (["date", "clock"], ["instant"], ["date"] * self._dated, ["elapsed"]):
            if kinds and all(kind in first for kind in kinds):
                return [first[kind] for kind in kinds]
        return [first["clock"]] if "clock" in first else []

    def _refuse_unread(self, columns: list[_TimeColumn]) -> None:
        table = self._table
        for column in columns:
            heading = table.columns[column.index].heading
            example = next((c for c in table.sample[column.index] if not is_blank(c)), None)
            if example is None:
                continue
            role = "date" if column.index in label_columns(table, "date", self._options) else "time"
            start = f"{table.origin}: column {heading!r} holds {cell_text(example)[:40]!r}"
            if column.kind == "number":
                raise RigFileError(
                    f"{start}, a number in no unit of time. Pass --unit {role}=UNIT with s, min or "
                    "h (elapsed), epoch or epoch_ms (since 1970), excel (spreadsheet days), hhmmss "
                    "or yymmdd."
                )
            if column.kind == "date":
                raise RigFileError(
                    f"{start}, a date with no time of day. Export the times too, name their column "
                    "with --map time=COLUMN, or pass --interval SECONDS."
                )
            raise RigFileError(
                f"{start}, which is no date or time that drillnum reads. Write it like 2026-03-14 "
                f"09:15:20, or name another column with --map {role}=COLUMN."
            )

    def read(self, block: Block) -> Stamps:
        """The stamps of a block's rows. Elapsed time has NO_DATE and seconds from any start."""
        if not self._columns:
            rows = self._rows + np.arange(len(block.lines))
            self._rows += len(rows)
            return stamps_from_seconds(rows * (self._options.interval or np.nan), NO_DATE)
        first, *others = (column.stamps(block, self._numbers) for column in self._columns)
        kind = self._columns[0].kind
        if kind == "clock":
            return first._replace(seconds=self._past_midnight(first.seconds))
        if kind == "date":
            first = self._fill_dates(first)
        elif kind == "instant":  # exports drop the 00:00:00 of midnight
            first.seconds[(first.dates > 0) & np.isnan(first.seconds)] = 0.0
            first.dates[(first.dates == NO_DATE) & np.isfinite(first.seconds)] = UNREADABLE
        if not others:
            return first
        clock = others[0]
        if self._dated:
            reason = "with a time of day that cannot be read, kept with the date alone"
            self._table.tally.add(reason, block.lines[clock.dates == UNREADABLE])
            clock = clock._replace(seconds=np.nan_to_num(clock.seconds))
        return Stamps(first.dates, first.seconds + clock.seconds, first.zoned | clock.zoned)

    def _fill_dates(self, stamps: Stamps) -> Stamps:
        dates = np.concatenate([[self._last_date[0]], stamps.dates])
        seconds = np.concatenate([[self._last_date[1]], np.nan_to_num(stamps.seconds)])
        given = np.maximum.accumulate(np.where(dates != NO_DATE, np.arange(len(dates)), 0))
        self._last_date = (dates[given[-1]], seconds[given[-1]])
        return Stamps(dates[given[1:]], seconds[given[1:]], stamps.zoned)

    def _past_midnight(self, seconds: Array) -> Array:
        """Count on through midnight, in a log that has times of day and no dates."""
        timed = np.isfinite(seconds)
        if timed.any():
            start = seconds[timed][0] if np.isnan(self._last_clock) else self._last_clock
            steps = np.diff(seconds[timed], prepend=start)
            seconds[timed] -= DAY * np.cumsum(np.round(steps / DAY))
            self._last_clock = seconds[timed][-1]
        return seconds
