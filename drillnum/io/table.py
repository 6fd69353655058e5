"""The form into which every file format is parsed: named columns, and cells in blocks of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drillnum._base.errors import RigFileError
from drillnum.io.limits import MAX_COLUMNS

Cells = Sequence[Any] | NDArray[Any]  # text and floats, or a frame's own array
Lines = NDArray[np.int64]
_SAMPLE_ROWS = 200
_LINES_KEPT = 200
_RUNS_SHOWN = 12


class Column(NamedTuple):
    """What a file says about one column."""

    heading: str
    unit: str = ""  # stated apart from the heading
    null: float | None = None
    agreed_unit: str = ""  # from a WITS unit set; the user's unit for a channel replaces it


class Block(NamedTuple):
    """Consecutive rows. A column is only taken out of them when it is asked for."""

    lines: Lines
    column: Callable[[int], Cells]

    def select(self, keep: NDArray[np.bool_]) -> "Block":
        """The rows where `keep` is true."""
        if keep.all():
            return self

        def column(index: int) -> Cells:
            cells = self.column(index)
            return cells[keep] if isinstance(cells, np.ndarray) else list(compress(cells, keep))

        return Block(self.lines[keep], column)


def block_of_rows(lines: Sequence[int] | Lines, rows: Iterable[Sequence[Any]], width: int) -> Block:
    """Make a block from rows that all have `width` cells."""
    cells: list[Any] = []
    for row in rows:
        cells += row
    return Block(np.asarray(lines, dtype=np.int64), lambda index: cells[index::width])


class Tally:
    """Counts of what was left out or repaired, by reason, with the first line numbers."""

    def __init__(self, origin: str, place: str = "line") -> None:
        self.origin = origin
        self.place = place
        self._entries: dict[str, tuple[int, list[int], str]] = {}

    def add(self, reason: str, lines: Sequence[int] | Lines, example: object = "") -> None:
        """Count `lines` under `reason`; the first example given is shown."""
        if len(lines):
            count, first, shown = self._entries.get(reason, (0, [], str(example)[:40]))
            first += [int(line) for line in lines[: _LINES_KEPT - len(first)]]
            self._entries[reason] = (count + len(lines), first, shown)

    def take(self) -> list[str]:
        """One sentence per reason. The counts start again from zero."""
        entries, self._entries = self._entries, {}
        return [
            f"{self.origin}: {count:,} row{'s' * (count > 1)} {reason} "
            f"({self.place}{'s' * (count > 1)} {_runs(first, count)}" + (f"; {example!r})" if example else ")")
            for reason, (count, first, example) in entries.items()
        ]


def _runs(lines: list[int], count: int) -> str:
    runs: list[list[int]] = []
    for line in lines:
        if runs and line == runs[-1][1] + 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    shown = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in runs[:_RUNS_SHOWN])
    return shown + ", ..." * (len(runs) > _RUNS_SHOWN or count > len(lines))


@dataclass
class Table:
    """One table of a file. Its blocks can be read once."""

    format: str
    columns: list[Column]
    blocks: Iterator[Block]
    tally: Tally
    decimal: str | None = None  # "." or "," where the format fixes it
    thousands: str = ","  # the mark that may group thousands in such a file, if any
    well: str = ""  # where the file names it
    # Columns that will be read, each with its decimal mark, or "" for text. A parser may leave the others be.
    in_use: dict[int, str] = field(default_factory=dict)
    sample: list[Cells] = field(init=False)  # the first cells of each column

    def __post_init__(self) -> None:
        check_width(len(self.columns), self.origin)
        seen: dict[str, int] = {}
        for i, column in enumerate(self.columns):
            heading = " ".join(column.heading.strip().strip("'").split())
            repeats = seen[heading] = seen.get(heading, -1) + 1
            heading = f"{heading}.{repeats}" if repeats and heading else heading
            self.columns[i] = column._replace(heading=heading or f"column {i + 1}")
        first = next((block for block in self.blocks if len(block.lines)), None)
        self.sample = [first.column(i)[:_SAMPLE_ROWS] if first else [] for i in range(len(self.columns))]
        self.blocks = chain([first] if first else [], self.blocks)

    @property
    def origin(self) -> str:
        """The file, as messages name it."""
        return self.tally.origin

    @property
    def headings(self) -> list[str]:
        """The columns' headings; a repeated one ends in .1, .2 and so on."""
        return [column.heading for column in self.columns]

    def where(self, line: int) -> str:
        """A place in the file, for a message."""
        return f"{self.origin}, {self.tally.place} {line}"

    def list_columns(self) -> str:
        """The first headings, for a message."""
        shown = ", ".join(repr(heading[:40]) for heading in self.headings[:40])
        return shown + ", ..." * (len(self.columns) > 40)

    def require_rows(self) -> None:
        """Refuse a table that has no usable row."""
        if not self.sample or not len(self.sample[0]):
            causes = self.tally.take()
            raise RigFileError("\n".join([f"{self.origin}: there are no rows of data.", *causes]))


def check_width(width: int, origin: str) -> None:
    """Refuse a table with more columns than any rig writes."""
    if width > MAX_COLUMNS:
        raise RigFileError(
            f"{origin}: {width:,} columns is past the limit of {MAX_COLUMNS:,}. Export fewer channels, one to a column."
        )


def join_blocks(blocks: Sequence[Block]) -> Block:
    """All the rows of some blocks as one."""
    if len(blocks) == 1:
        return blocks[0]
    lines = np.concatenate([block.lines for block in blocks])
    return Block(lines, cache(lambda index: list(chain.from_iterable(block.column(index) for block in blocks))))
