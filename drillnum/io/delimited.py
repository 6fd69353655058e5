"""CSV and TSV, split by the standard library's reader."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum.io.grid import HEAD_ROWS, Batch, Row, find_heading, table_from_grid
from drillnum.io.numbers import is_number
from drillnum.io.options import Options
from drillnum.io.table import Table, Tally

_SEPARATORS = ",;\t|"
_MOST_LINES_IN_A_ROW = 200


def _choose_separator(lines: list[str], options: Options, origin: str) -> str:
    """The separator that gives the best headings."""
    head = lines[:HEAD_ROWS]
    present = [separator for separator in _SEPARATORS if any(separator in line for line in head)]
    if len(present) < 2:
        return (present or [","])[0]
    return max(present, key=lambda mark: find_heading(next(_split([head], mark, origin))[1], options)[1])


def has_first_row(lines: list[str], options: Options, origin: str) -> bool:
    """Whether the lines so far of a stream hold headings that we know and a row of data below them."""
    _, rows = next(_split([lines], _choose_separator(lines, options, origin), origin))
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
    rows = _split(chain([head], batches), separator, origin)
    table = table_from_grid("CSV", rows, Tally(origin), options, head_rows)
    table.thousands = "." if separator == ";" else ","
    return table


def _is_open(row: Row) -> bool:
    """Whether a row ends inside quotes, and so took in its own line end."""
    return bool(row) and row[-1].endswith(("\n", "\r"))


def _split(batches: Iterable[list[str]], separator: str, origin: str) -> Iterator[Batch]:
    def parse(lines: list[str]) -> list[Row]:
        try:
            return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise RigFileError(
                f"{origin}, from line {done + 1}: {error}. Look for a quote that is never closed."
            ) from error

    done = width = 0
    held: list[str] = []  # the lines so far of a row with a line break inside quotes
    for lines in batches:
        rows = [] if held else parse(lines)
        if len(rows) == len(lines) and not (rows and _is_open(rows[-1])):
            yield np.arange(done + 1, done + 1 + len(lines)), rows
            width = max(width, len(rows[-1])) if rows else width
            done += len(lines)
            continue
        numbers: list[int] = []
        rows = []
        for line in lines:
            done += 1
            # A stray quote must not swallow the rows after it.
            stands_alone = '"' not in line and line.count(separator) + 1 >= width > 1
            if held and (stands_alone or len(held) > _MOST_LINES_IN_A_ROW):
                numbers += range(done - len(held), done)
                rows += [parse([part])[0] for part in held]
                held = []
            held.append(line)
            row = parse(held)[0]
            if not _is_open(row):
                numbers.append(done - len(held) + 1)
                rows.append(row)
                width, held = max(width, len(row)), []
        yield np.array(numbers, np.int64), rows
    yield np.arange(done + 1 - len(held), done + 1), [parse([part])[0] for part in held]
