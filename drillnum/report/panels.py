"""What a figure shows, as data. Every series has a label for the legend, and axis labels carry the units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from drillnum._base.types import Array

MOST_POINTS = 2000


@dataclass(frozen=True)
class Line:
    """A curve; NaN leaves a gap. A "reference" is grey and dashed, and a "faint" line lies behind the others."""

    label: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["solid", "dashed", "marked", "steps", "faint", "reference"] = "solid"


@dataclass(frozen=True)
class Points:
    """A scatter. With `shade`, each point is coloured by that value, which `shade_label` names."""

    label: str
    x: ArrayLike
    y: ArrayLike
    shade: ArrayLike | None = None
    shade_label: str = ""


@dataclass(frozen=True)
class Band:
    """The area between two curves, in the colour of the series before it."""

    label: str
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike


@dataclass(frozen=True)
class Bars:
    """One horizontal bar for each of the panel's categories, with whiskers of plus and minus `spread`."""

    label: str
    values: ArrayLike
    spread: ArrayLike | None = None


@dataclass(frozen=True)
class Mark:
    """Straight lines across the panel at these values of one axis: events or limits."""

    label: str
    at: Sequence[float]
    axis: Literal["x", "y"] = "x"


@dataclass(frozen=True)
class Panel:
    """One pair of axes. `categories` name the positions 0, 1, ... of the y axis, from the top."""

    x_label: str
    y_label: str
    series: Sequence[Line | Points | Band | Bars | Mark]
    title: str = ""
    categories: Sequence[str] = ()
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class HeatMap:
    """`values[i][j]` at `y[i]` and `x[j]`. With names on the axes, each cell also prints its value."""

    x_label: str
    y_label: str
    value_label: str
    x: ArrayLike
    y: ArrayLike
    values: ArrayLike
    title: str = ""
    limits: tuple[float, float] | None = None  # of the colour scale, which diverges if they lie either side of zero
    points: Points | None = None  # drawn on top, to show where there is data


@dataclass(frozen=True)
class Radar:
    """One closed line for each series, with a value on each spoke."""

    value_label: str
    rings: Sequence[float]  # the values at which circles are drawn
    spokes: Sequence[str]
    series: Mapping[str, Sequence[float]]
    title: str = ""


def thin(rows: Array, most: int = MOST_POINTS) -> Array:
    """Return `rows`, or `most` of them evenly spaced: more points only make a figure slow and a page large."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]


def cross_plot(quantity: str, groups: Mapping[str, tuple[Array, Array]], title: str = "") -> Panel:
    """Plot each group's (measured, predicted) values beside the line of equality. `quantity` carries the unit."""
    series: list[Points | Line] = [Points(label, thin(m), thin(p)) for label, (m, p) in groups.items()]
    measured = np.concatenate([m for m, _ in groups.values()])
    ends = [measured.min(), measured.max()]
    return Panel(
        f"Measured {quantity}", f"Predicted {quantity}", [*series, Line("Equal", ends, ends, "reference")], title
    )
