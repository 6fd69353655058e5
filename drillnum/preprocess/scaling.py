"""Min-max scaling to [-1, 1], [LC] Eq. (1)."""

from typing import Any, Self

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.model import Model
from drillnum._base.types import Array
from drillnum._base.validation import as_numbers, check_shape

# A range below this share of a column's size is rounding noise; dividing by it would blow new values up.
CONSTANT_RANGE = 1e-12


class MinMaxScaler(Model):
    """Map each column's training range onto [-1, 1]. NaN is skipped in `fit` and passes through.

    Deviation: the paper does not say what becomes of a constant column. It scales to 0. New data is not clipped.
    """

    _saved = ("low_", "high_")
    low_: Array
    high_: Array

    def fit(self, X: Any) -> Self:
        """Take the minimum and maximum of each column of (rows, columns), or of a single column (rows,)."""
        table = as_numbers(X, "X")
        if table.ndim not in (1, 2) or len(table) == 0:
            raise InputError(
                f"X has shape {table.shape}. Scaling needs (rows,) or (rows, columns), with a row or more."
            )
        low, high = np.asarray(np.fmin.reduce(table)), np.asarray(np.fmax.reduce(table))
        unusable = np.flatnonzero(~(np.isfinite(low) & np.isfinite(high)))
        if len(unusable):
            raise InputError(f"Column {unusable[0]} of X is empty or holds infinity. Fill it in or leave it out.")
        self.low_, self.high_ = low, high
        return self

    @property
    def center(self) -> Array:
        return self.low_ / 2 + self.high_ / 2

    @property
    def gain(self) -> Array:
        """2 / (max - min), or 0 for a constant column: in C, Eq. (1) is `(x - center) * gain`."""
        half_range = self.high_ / 2 - self.low_ / 2
        size = np.maximum(np.abs(self.low_), np.abs(self.high_))
        varies = half_range > np.maximum(CONSTANT_RANGE * size, np.finfo(np.float64).tiny)
        return np.divide(1.0, half_range, out=np.zeros(np.shape(half_range)), where=varies)

    def transform(self, X: Any) -> Array:
        """Scale along the last axis."""
        values, varies = self._like_training(X), self.gain > 0
        span = np.where(varies, self.high_ - self.low_, 1)
        return (2 * (values - self.low_) / span - 1) * varies  # (1)

    def inverse_transform(self, scaled: Any) -> Array:
        """Undo `transform`; a constant column gives back its value."""
        return self._like_training(scaled) * (self.high_ / 2 - self.low_ / 2) + self.center

    def _like_training(self, X: Any) -> Array:
        self._check_fitted()
        values = as_numbers(X, "X")
        if self.low_.ndim and values.shape[-1:] != self.low_.shape:
            raise InputError(f"X has shape {values.shape}, but the scaler was fitted on {len(self.low_)} columns.")
        return values

    def _check_saved(self) -> None:
        check_shape(self.low_, "the scaler's minima", np.shape(self.low_)[:1])
        check_shape(self.high_, "the scaler's maxima", self.low_.shape)
