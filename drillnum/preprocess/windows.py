"""Labels, sliding windows and purged splits over one well's bins, [LC] Section 3.2."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array
from drillnum._base.windows import Windows
from drillnum.preprocess.binning import MEASURED, Bins

TEST_SHARE = 0.2  # the paper's data B
VALIDATION_SHARE = 0.1


class Split(NamedTuple):
    """Rows at which forecasts are made. No window or label of one part shares a row with another part."""

    train: Array
    validation: Array
    test: Array


class Examples(NamedTuple):
    """What a network is fitted to."""

    X: Windows
    y: Array
    importance: Array | None


def measured_pit(bins: Bins) -> Array:
    """The first channel, NaN where it is held or missing."""
    return np.where(bins.status[:, 0] == MEASURED, bins.values[:, 0], np.nan)


def change_after(time: Array, values: Array, bins_ahead: int, step_s: float) -> Array:
    """Return V(t + bins_ahead steps) - V(t) at each bin time, NaN where either is unknown.

    Deviation: the paper's label is both "the next moment" and ten minutes ahead, and is denoised. Ours is the
    change of the raw pit volume over a horizon that is set apart from the window.
    """
    ticks = np.rint(time / step_s)
    other = np.minimum(np.searchsorted(ticks, ticks + bins_ahead), len(ticks) - 1)
    return np.where(ticks[other] == ticks + bins_ahead, values[other] - values, np.nan)


def full_windows(pit: Array, window: int) -> Array:
    """Mark the rows that end `window` bins with no missing pit volume. Every gap begins with a missing bin."""
    rows = np.arange(len(pit))
    return rows - np.maximum.accumulate(np.where(np.isnan(pit), rows, -1)) >= window


def split_by_time(origins: Array, window: int, horizon: int) -> Split:
    """Divide ascending rows about 7 : 1 : 2, purging those whose label would reach the next part's first window.

    A well too short to divide goes to training whole.
    Deviation: the paper draws its test windows at random from overlapping ones.
    """
    reach = window + horizon - 1
    usable = len(origins) - 2 * reach
    if usable < 1 / VALIDATION_SHARE:
        return Split(origins, origins[:0], origins[:0])
    test = origins[-math.ceil(TEST_SHARE * usable) :]
    validation = origins[origins < test[0] - reach][-math.ceil(VALIDATION_SHARE * usable) :]
    return Split(origins[origins < validation[0] - reach], validation, test)


def least_to_split(window: int, horizon: int) -> int:
    """The unbroken bins that a well needs before `split_by_time` divides it."""
    return 3 * (window + horizon - 1) + math.ceil(1 / VALIDATION_SHARE)


def stack_windows(tables: Sequence[Array], origins: Sequence[Array], window: int) -> Windows:
    """Lay the wells' rows end to end, with a window ending at each origin. None spans two wells."""
    offsets = np.cumsum([0, *map(len, tables)])
    starts = [rows + (offset - window + 1) for rows, offset in zip(origins, offsets, strict=False)]
    return Windows(np.concatenate(tables), np.concatenate(starts).astype(np.int64), window)
