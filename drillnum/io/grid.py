"""Find the table in a grid of cells: below any title rows, with or without a row of units."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import Any

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum.io.headings import is_known, name_key, readings
from drillnum.io.numbers import is_blank, is_number
from drillnum.io.options import Options
from drillnum.io.stamps import cell_text
from drillnum.io.table import Block, Column, Lines, Table, Tally, block_of_rows, check_width
from drillnum.io.units import is_unit

Row = list[Any]
Batch = tuple[Lines, list[Row]]
HEAD_ROWS = 100  # the heading must be among these


def _words(row: Sequence[Any]) -> list[str]:
    return [
        cell
        for cell in row
        if isinstance(cell, str) and cell.strip()[:1] not in "0123456789-+." and not is_number(cell)
    ]


def heading_score(row: Sequence[Any], options: Options) -> tuple[int, int]:
    """How much a row looks like the headings: names that we or the user know, then any words."""
    named = set(map(name_key, options.named_columns))
    words = _words(row[:500])
    known = sum(
        (is_known(word) and not is_unit(word))
        or (bool(named) and any(name_key(name) in named for name, _ in readings(word)))
        for word in words
    )
    return known, len(words)


def find_heading(rows: Sequence[Row], options: Options) -> tuple[int, tuple[int, int]]:
    """The position and score of the row most like headings; the first of equals."""
    best, best_score, data_rows = 0, (0, 0), 0
    for position, row in enumerate(rows[:HEAD_ROWS]):
        score = heading_score(row, options)
        if score > best_score:
            best, best_score, data_rows = position, score, 0
        elif best_score[0] >= 2 and _filled_width(row) > 1 and score[0] == 0:
            data_rows += 1
            if data_rows == 5:
                break
    return best, best_score


def _filled_width(row: Sequence[Any]) -> int:
    width = len(row)
    while width and not str(row[width - 1]).strip():
        width -= 1
    return width


def _is_units_row(row: Row) -> bool:
    filled = [cell for cell in row if not is_blank(cell)]
    units = [cell for cell in filled if isinstance(cell, str) and is_unit(cell)]
    others = [cell for cell in filled if cell not in units]
    return bool(units) and len(_words(others)) == len(others)


def table_from_grid(
    format: str, batches: Iterator[Batch | Block], tally: Tally, options: Options, head_rows: int
) -> Table:
    """Make a table of rows that come in batches, looking for headings in the first `head_rows`."""
    lines: list[int] = []
    rows: list[Row] = []
    for batch in batches:
        assert not isinstance(batch, Block)  # only a table's own parser makes blocks, once there is a table
        lines += batch[0].tolist()
        rows += batch[1]
        if len(rows) >= head_rows:
            break
    check_width(max(map(len, rows[:HEAD_ROWS]), default=0), tally.origin)
    if not any(map(_filled_width, rows)):
        raise RigFileError(f"{tally.origin}: there is no table at the top of the file; it is empty.")
    position, _ = find_heading(rows, options)
    headings = [cell_text(cell) for cell in rows[position]]
    start = position + 1
    while start < len(rows) and not _filled_width(rows[start]):
        start += 1
    units: Row = []
    if start < len(rows) and _is_units_row(rows[start]):
        units = rows[start]
        start += 1

    named = _filled_width(headings)
    widths = Counter(len(row) for row in rows[start:] if _filled_width(row))
    usual = widths.most_common(1)[0][0] if widths else named
    width = max(named, min(len(headings), usual), 1)
    short = sum(count for length, count in widths.items() if length < named)
    # Some writers drop empty cells from the end of a row. Elsewhere a short row has been cut.
    shortest = 1 if short > max(1, widths.total() // 10) else named
    headings, units = ((row + [""] * width)[:width] for row in (headings, units))
    columns = [
        Column(heading, str(unit).strip().removeprefix("[").removesuffix("]"))
        for heading, unit in zip(headings, units, strict=True)
    ]
    body: Iterator[Batch | Block] = chain([(np.array(lines[start:], np.int64), rows[start:])], batches)
    return Table(format, columns, (_block(b, width, shortest, tally) for b in body), tally)


def _block(batch: Batch | Block, width: int, shortest: int, tally: Tally) -> Block:
    if isinstance(batch, Block):
        return batch
    lines, rows = batch
    if set(map(len, rows)) <= {width}:
        return block_of_rows(lines, rows, width)
    kept_lines, kept = [], []
    for line, row in compress(zip(lines.tolist(), rows, strict=True), rows):
        filled = _filled_width(row)
        if filled > width:
            tally.add("left out for having more cells than there are headings", [line])
        elif filled and len(row) < shortest:
            tally.add("left out for having fewer cells than there are headings", [line])
        elif filled:
            kept_lines.append(line)
            kept.append((row + [""] * (width - len(row)))[:width])
    return block_of_rows(kept_lines, kept, width)


def is_filler(table: Table, block: Block, rows: Sequence[int], options: Options) -> list[bool]:
    """Which of some rows are empty or repeat the headings or units. Other headings are refused."""
    columns = [block.column(index) for index in range(len(table.columns))] if len(rows) else []
    verdicts = []
    for row in rows:
        cells = [cell_text(column[row]) for column in columns]
        keys = list(map(name_key, cells))
        repeats = all(
            not key or key == name_key(column.unit) or key == name_key(readings(column.heading)[1][0])
            or key == name_key(column.heading)
            for key, column in zip(keys, table.columns, strict=True)
        )  # fmt: skip
        if not repeats and (heading_score(cells, options)[0] >= 2 or _names_units(cells)):
            raise RigFileError(
                f"{table.where(block.lines[row])}: the headings or units change here. Save each "
                "table as a file of its own; a folder of one well's files is read as one log."
            )
        verdicts.append(repeats or all(map(is_blank, cells)))
    return verdicts


def _names_units(cells: list[str]) -> bool:
    return _is_units_row(cells) and sum(map(is_unit, cells)) >= 2
