"""CSV and TSV.

NumPy's C reader takes each batch of lines, converting only the columns in use. It accepts nothing but a clean
rectangle, so the headings and any batch that it turns down are split into rows by the standard library.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum._base.types import Array
from drillnum.io.grid import HEAD_ROWS, Batch, Row, find_heading, table_from_grid
from drillnum.io.numbers import is_number
from drillnum.io.options import Options
from drillnum.io.table import Block, Cells, Table, Tally

_SEPARATORS = ",;\t|"
_MOST_LINES_IN_A_ROW = 200
_BLANK = "+nan"
_DECIMAL_COMMA = ((".", "\x01"), (",", "."))  # a point there groups thousands, and must not pass for a decimal mark


def _choose_separator(lines: list[str], options: Options, origin: str) -> str:
    """The separator that gives the best headings."""
    head = lines[:HEAD_ROWS]
    present = [separator for separator in _SEPARATORS if any(separator in line for line in head)]
    if len(present) < 2:
        return (present or [","])[0]
    return max(present, key=lambda mark: find_heading(_Splitter(mark, origin).rows(head)[1], options)[1])


def has_first_row(lines: list[str], options: Options, origin: str) -> bool:
    """Whether the lines so far of a stream hold headings that we know and a row of data below them."""
    _, rows = _Splitter(_choose_separator(lines, options, origin), origin).rows(lines)
    position, (known, words) = find_heading(rows, options)
    below = (row for row in rows[position + 1 :] if len(row) >= max(words, 2))
    has_number = any(is_number(cell) for row in below for cell in row)
    return known > 0 and has_number and (known > 1 or words > 1)


def read_delimited(
    batches: Iterator[list[str]], origin: str, options: Options, head_rows: int = HEAD_ROWS + 2
) -> Table:
    """The table in batches of lines. The separator is chosen on the first batch."""
    head = next(batches, [])
    separator = _choose_separator(head, options, origin)
    splitter = _Splitter(separator, origin)
    table = table_from_grid("CSV", splitter.split(chain([head], batches)), Tally(origin), options, head_rows)
    table.thousands = "." if separator == ";" else ","
    splitter.table = table
    return table


def _is_open(row: Row) -> bool:
    """Whether a row ends inside quotes, and so took in its own line end."""
    return bool(row) and row[-1].endswith(("\n", "\r"))


def _respell(text: str, separator: str, swaps: Sequence[tuple[str, str]]) -> tuple[list[str], bool]:
    """Lines whose numbers NumPy can read, and whether any cell was blank."""
    for old, new in swaps:
        text = text.replace(old, new)
    codes = np.frombuffer(("\n" + text.removesuffix("\n") + "\n").encode(errors="replace"), np.uint8)
    begins = (codes == ord(separator)) | (codes == ord("\n"))
    blanks = np.flatnonzero(begins[:-1] & (begins[1:] | (codes[1:] == ord("\r")))) + 1
    if len(blanks):
        text = np.insert(codes, blanks, 0xFF).tobytes()[1:].replace(b"\xff", _BLANK.encode()).decode()
    return text.removesuffix("\n").split("\n"), bool(len(blanks))


class _Splitter:
    def __init__(self, separator: str, origin: str) -> None:
        self.table: Table | None = None  # once the headings are found
        self._separator, self._origin = separator, origin
        self._done = 0
        self._widths: Counter[int] = Counter()  # of the rows before there is a table
        self._has_blanks = False  # in the last batch, and so most likely in the next
        self._held: list[str] = []  # the lines so far of a row with a line break inside quotes

    def split(self, batches: Iterator[list[str]]) -> Iterator[Batch | Block]:
        for lines in batches:
            yield self._rectangle(lines) or self.rows(lines)
        yield np.arange(self._done + 1 - len(self._held), self._done + 1), self._release()

    def _rectangle(self, lines: list[str]) -> Block | None:
        """The lines as a block, if each is one whole row."""
        table = self.table
        if table is None or not table.in_use or not lines or self._held or _is_open(self._parse(lines[-1:])[0]):
            return None
        width, fields = len(table.columns), len(self._parse(lines[:1])[0])
        text = "".join(lines)
        if fields < max(width, 2) or ('"' in text and ' "' in text):  # NumPy sees no quote after a space
            return None

        kinds = {index: "f8" if mark else "O" for index, mark in table.in_use.items()}
        spare = dict.fromkeys(range(width, fields), "O")  # where a separator ends each line
        swaps = _DECIMAL_COMMA[: 1 + (self._separator != ",")] if "," in table.in_use.values() else ()
        records = None if self._has_blanks or swaps else self._load(lines, kinds | spare, fields)
        if records is None:
            respelled, self._has_blanks = _respell(text, self._separator, swaps)
            records = self._load(respelled, kinds | spare, fields)
        if records is None:  # there are words among the numbers
            swaps, kinds = (), dict.fromkeys(kinds, "O")
            records = self._load(lines, kinds | spare, fields)
        if records is None or len(records) != len(lines):
            return None
        if not all(set(records[str(index)]) <= {"", _BLANK} for index in spare):
            return None
        parsed, everything = records, cache(lambda: self._parse(lines))

        def column(index: int) -> Cells:
            if index not in kinds:
                return [row[index] for row in everything()]
            if kinds[index] == "f8":
                return parsed[str(index)]
            cells = "\n".join(parsed[str(index)].tolist()).replace(_BLANK, "")
            for old, new in reversed(swaps):
                cells = cells.replace(new, old)
            return cells.split("\n")

        self._done += len(lines)
        return Block(np.arange(self._done + 1 - len(lines), self._done + 1), column)

    def _load(self, lines: list[str], kinds: dict[int, str], fields: int) -> Array | None:
        """The records, or None if NumPy turns the lines down. Columns not in `kinds` keep one character."""
        dtype = [(str(index), kinds.get(index, "U1")) for index in range(fields)]
        try:
            return np.loadtxt(lines, dtype, comments=None, delimiter=self._separator, quotechar='"', ndmin=1)
        except ValueError:
            return None

    def _parse(self, lines: list[str]) -> list[Row]:
        try:
            return list(csv.reader(lines, delimiter=self._separator, skipinitialspace=True))
        except csv.Error as error:
            raise RigFileError(
                f"{self._origin}, from line {self._done + 1}: {error}. Look for a quote that is never closed."
            ) from error

    def _release(self) -> list[Row]:
        """Give up on the held lines being one row."""
        held, self._held = self._held, []
        return [self._parse([line])[0] for line in held]

    def _stands_alone(self, line: str) -> bool:
        """Whether a line is a whole row by itself, which a stray quote above it must not swallow."""
        width = len(self.table.columns) if self.table else max(self._widths, key=self._widths.__getitem__, default=0)
        return '"' not in line and line.count(self._separator) + 1 >= width > 1

    def rows(self, lines: list[str]) -> Batch:
        """The rows that these lines finish, each with the number of its first line."""
        numbers: list[int] = []
        rows: list[Row] = []
        if not self._held and not any('"' in line for line in lines):
            rows = self._parse(lines)
            self._widths.update(map(len, rows))
            self._done += len(lines)
            return np.arange(self._done + 1 - len(lines), self._done + 1), rows
        for line in lines:
            self._done += 1
            if self._held and (self._stands_alone(line) or len(self._held) > _MOST_LINES_IN_A_ROW):
                numbers += range(self._done - len(self._held), self._done)
                rows += self._release()
            self._held.append(line)
            row = self._parse(self._held)[0]
            if not _is_open(row):
                numbers.append(self._done - len(self._held) + 1)
                rows.append(row)
                self._widths[len(row)] += 1
                self._held = []
        return np.array(numbers, np.int64), rows
