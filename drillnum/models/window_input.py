"""Check what a user passes to the BiLSTM, and turn it into windows that the kernels can read."""

from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_numbers, as_table, as_target, check_finite, check_whole
from drillnum._base.windows import Windows


def as_windows(X: Any, dtype: Any) -> tuple[Windows, bool]:
    """Return finite windows of `dtype`, and whether X was flat: (windows, steps), taken as one channel."""
    if isinstance(X, Windows):
        return _checked(X, dtype), False
    array = as_numbers(X, "X", dtype)
    if array.ndim == 2:
        return Windows.from_array(as_table(array, dtype=dtype)[:, :, None]), True
    if array.ndim != 3 or 0 in array.shape[1:]:
        raise InputError(
            f"X has shape {array.shape}, but (windows, steps, channels) is needed, with a step and a channel or more. "
            "Reshape your data."
        )
    return Windows.from_array(check_finite(array, "X")), False


def as_importance(importance: Any, windows: int, dtype: Any) -> Array:
    """Return one factor for each window's loss."""
    if importance is None:
        return np.ones(windows, dtype)
    factors = as_target(importance, windows, "importance", dtype)
    if factors.min() < 0 or factors.max() == 0:
        raise InputError("importance is negative somewhere, or zero everywhere. Give factors from 0 up, not all zero.")
    return factors


def _checked(windows: Windows, dtype: Any) -> Windows:
    """Rows that no window covers, such as those of a gap, may hold NaN."""
    rows, steps = as_numbers(windows.rows, "X.rows", dtype), check_whole(windows.steps, "X.steps")
    starts = np.asarray(windows.starts)
    if rows.ndim != 2 or rows.shape[1] == 0 or starts.ndim != 1 or (len(starts) and starts.dtype.kind not in "iu"):
        raise InputError("Windows need rows of shape (rows, channels) and a flat array of whole start rows.")
    starts = np.ascontiguousarray(starts, np.int64)
    if len(starts):
        first, end = int(starts.min()), int(starts.max()) + steps
        if first < 0 or end > len(rows):
            raise InputError(f"The windows span rows {first} to {end - 1}, but X.rows has {len(rows)}. Fix X.starts.")
        finite = np.isfinite(rows[first:end])
        if not finite.all():
            bad_before = np.concatenate([[0], np.cumsum(~finite.all(axis=1))])
            spoilt = starts[bad_before[starts - first + steps] > bad_before[starts - first]]
            if len(spoilt):
                check_finite(rows[spoilt[0] : spoilt[0] + steps], f"X.rows[{spoilt[0]}:]")
    return Windows(rows, starts, steps)
