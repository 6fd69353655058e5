"""The parts of a report. All strings are plain text: nothing in them is read as markup."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from drillnum.report.panels import HeatMap, Panel, Radar

_ROUNDING_NOISE = 1e-12


@dataclass(frozen=True)
class Source:
    """The data behind a table or figure. It is `simulated` if any of it is."""

    name: str
    simulated: bool

    def __str__(self) -> str:
        return f"{'Simulated' if self.simulated else 'Real'} data: {self.name}"


@dataclass(frozen=True)
class Spread:
    """One measure under each of several seeds, shown as mean ± standard deviation, or plain if no seed moves it."""

    values: ArrayLike

    def __str__(self) -> str:
        values = np.asarray(self.values, dtype=np.float64)
        if values.size < 2 or not np.isfinite(values).all() or not np.ptp(values):
            return format_cell(float(values.mean()) if values.size else math.nan)
        mean, deviation = float(values.mean()), float(values.std(ddof=1))
        # Both get the decimals that show two figures of the deviation, but no more than four of the mean.
        scale = max(deviation, abs(mean) / 100)
        if scale < _ROUNDING_NOISE:
            return "0 ± 0"
        decimals = max(0, 1 - math.floor(math.log10(scale)))
        return f"{mean:z.{decimals}f} ± {deviation:.{decimals}f}"


@dataclass(frozen=True)
class Table:
    """Rows of text, numbers, `Spread`s and None (an empty cell). Put units in the header."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    source: Source
    note: str = ""


@dataclass(frozen=True)
class Figure:
    """Panels laid out `columns` to a row."""

    title: str
    panels: Sequence[Panel | HeatMap | Radar]
    source: Source
    note: str = ""
    columns: int = 2


Item: TypeAlias = str | Table | Figure  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Item]


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    summary: str = ""


def format_cell(value: object) -> str:
    """Spell a cell: floats to four figures without needless exponents, None as nothing, NaN as n/a."""
    if value is None:
        return ""
    if not isinstance(value, float | np.floating):
        return str(value)
    if not math.isfinite(value):
        return "n/a"
    rounded = float(f"{value:.4g}") + 0.0  # adding zero turns -0 into 0
    return f"{rounded:.0f}" if 1e4 <= abs(rounded) < 1e12 else f"{rounded:.4g}"


def to_plain(value: Any) -> Any:
    """Turn a report, or any nest of containers, arrays and numbers, into strict JSON values. NaN becomes None."""
    if dataclasses.is_dataclass(value):
        fields = {field.name: to_plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return {"kind": type(value).__name__, **fields}
    if isinstance(value, np.ndarray | np.generic):
        return to_plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [to_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
