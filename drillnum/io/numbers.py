"""Cells to numbers: null markers, decimal marks, thousands separators and signs."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, filterfalse, islice

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum._base.types import Array
from drillnum.io.options import DEFAULT_NULLS, Options
from drillnum.io.table import Block, Cells, Table, Tally

_NULL_WORDS = frozenset(
    {"", "-", "--", "---", "nan", "nat", "null", "none", "na", "n/a", "<na>", "#n/a", "1.#inf",
     "-1.#inf", "1.#ind", "-1.#ind", "1.#qnan"}
)  # fmt: skip
_AS_NAN = {spelling: "nan" for word in _NULL_WORDS for spelling in (word, word.upper())}
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "on": 1.0, "off": 0.0}
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 and 1.234
_WRITTEN_WITH = {
    mark: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:e[-+]?\d+)?")
    for mark, group in (".,", ",.")
}
_LONGEST_NUMBER = 64
_VOTING_ROWS = 3
_CELLS_TO_JUDGE = 60


def _tidy(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell[: _LONGEST_NUMBER + 1]).strip().lower()
    text = text.replace("\u2212", "-").replace("\u2019", "'").removeprefix("'")
    if text in _NULL_WORDS:
        return ""
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1]
    return "-" + text[:-1] if text.endswith("-") else text


def _marks(text: str) -> str:
    """The decimal marks under which `text` is a number."""
    if len(text) > _LONGEST_NUMBER or not re.match(r"[-+]?[.,]?\d", text):
        return ""
    return "".join(mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(text))


def is_blank(cell: object) -> bool:
    """Whether a cell is empty or a word for "no value"."""
    return not _tidy(str(cell))


def is_number(cell: object) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(_marks(_tidy(str(cell))))


def mostly_numbers(cells: Cells) -> bool:
    """Whether more than half of the first filled cells are numbers."""
    filled = list(islice(filterfalse(is_blank, filter(str, cells)), _CELLS_TO_JUDGE))
    return 2 * sum(map(is_number, filled)) > len(filled)


class NumberReader:
    """Reads the numeric columns of one table, all with the same decimal mark."""

    def __init__(self, table: Table, options: Options) -> None:
        self._table = table
        self.in_percent: set[int] = set()  # columns whose cells may end in %, as spreadsheets save them
        self._nulls = list(options.nulls)
        self._mark = table.decimal or {"point": ".", "comma": ","}.get(options.decimal or "")
        if self._mark is None:
            self._settle(chain.from_iterable(cells[:_VOTING_ROWS] for cells in table.sample))

    def read(self, block: Block, indices: Iterable[int]) -> dict[int, Array]:
        """The values of some columns, with NaN for nulls. Cells that are no number are tallied."""
        cells = {index: block.column(index) for index in indices}
        if self._mark is None:
            self._settle(chain.from_iterable(c for c in cells.values() if isinstance(c, list)))
        return {index: self._column(cells[index], index, block, self._nulls, self._table.tally) for index in cells}

    def expect(self, indices: Iterable[int]) -> None:
        """Tell the parser which columns will be read as numbers."""
        points_in_doubt = self._mark is None and self._table.thousands == "."
        self._table.in_use |= dict.fromkeys(indices, "" if points_in_doubt else self._mark or ".")

    def read_times(self, block: Block, index: int) -> Array:
        """A numeric time column. The user's nulls are for channels, and a row with no time is told elsewhere."""
        return self._column(block.column(index), index, block, DEFAULT_NULLS, Tally(self._table.origin))

    def _settle(self, cells: Iterable[object]) -> None:
        """Take the decimal mark from the cells that can be read only one way."""
        texts = [cell for cell in set(cells) if isinstance(cell, str) and not cell.isdigit()]
        votes = [_marks(_tidy(text)) for text in texts]
        if "." in votes or "," in votes:
            self._mark = "," if votes.count(",") > votes.count(".") else "."

    def _column(self, cells: Cells, index: int, block: Block, nulls: Sequence[float], tally: Tally) -> Array:
        values = self._plain(cells)
        if values is None:
            values = self._spelled_out(cells, index, block, tally)
        null = self._table.columns[index].null
        missing = np.isinf(values)
        for marker in nulls if null is None else [null, *nulls]:
            missing |= values == marker
        values[missing] = np.nan
        return values

    def _plain(self, cells: Cells) -> Array | None:
        """Convert a whole column at once; None where some cell needs a closer look."""
        if isinstance(cells, np.ndarray):
            return cells.astype(np.float64) if cells.dtype.kind in "biuf" else None
        try:
            text, all_text = "\0".join(cells), True
        except TypeError:  # a workbook's own numbers
            text, all_text = "\0".join(cell for cell in cells if isinstance(cell, str)), False
        points_in_doubt = self._mark == "," or (self._mark is None and self._table.thousands == ".")
        if "_" in text or (points_in_doubt and "." in text):  # float() would take 1_0 for ten
            return None
        if self._mark == "," and all_text and text.count("\0") == len(cells) - 1:
            cells = text.replace(",", ".").split("\0")
        try:
            try:
                return np.array(cells, dtype=np.float64)
            except ValueError:
                return np.array(list(map(_AS_NAN.get, cells, cells)), dtype=np.float64)
        except (ValueError, TypeError):
            return None

    def _spelled_out(self, cells: Cells, index: int, block: Block, tally: Tally) -> Array:
        heading = self._table.columns[index].heading
        values = np.empty(len(cells))
        known: dict[object, float | None] = {}
        for row, cell in enumerate(cells):
            if cell not in known:
                bare = cell.rstrip("% ") if index in self.in_percent and isinstance(cell, str) else cell
                known[cell] = self._number(bare, heading, block.lines[row])
            value = known[cell]
            if value is None:
                reason = f"with no number in {heading!r}, taken as null"
                tally.add(reason, [block.lines[row]], cell)
            values[row] = math.nan if value is None else value
        return values

    def _number(self, cell: object, heading: str, line: int) -> float | None:
        if isinstance(cell, float):
            return cell
        text = _tidy(str(cell))
        if not text:
            return math.nan
        marks = _marks(text)
        if not marks:
            return _FLAGS.get(text)
        mark = marks[0]
        if _EITHER_MARK.fullmatch(text):
            if self._mark is None and text[-4] == self._table.thousands:
                raise RigFileError(
                    f"{self._table.where(line)}: {cell!r} in {heading!r} may hold a decimal mark "
                    "or a thousands mark. Say which is the decimal mark: --decimal comma or --decimal point."
                )
            mark = self._mark or text[-4]
        digits = re.sub(rf"[^-+\de{mark}]", "", text)
        return float(digits.replace(",", "."))
