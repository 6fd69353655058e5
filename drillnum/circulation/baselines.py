"""The naive forecasts that a model must beat, besides "no change": the last trend, and ridge regression."""

from collections.abc import Iterator, Sequence

import numpy as np

from drillnum._base.types import Array
from drillnum.preprocess.binning import Bins
from drillnum.preprocess.windows import change_after

_BLOCK = 8192  # windows copied out at once


def trend_forecast(bins: Bins, horizon: int, step_s: float) -> Array:
    """Repeat the change in pit volume over the last horizon."""
    return -change_after(bins.time, bins.values[:, 0], -horizon, step_s)


def ridge_moments(values: Array, origins: Array, label: Array, window: int) -> Array:
    """Return the sums of products of [1, inputs, label] over the windows that end at `origins`.

    Sums from several wells add up, so each well is read once however many folds it trains.
    """
    size = (window - 1) * values.shape[1] + 2
    moments = np.zeros((size, size))
    for rows, inputs in _window_changes(values, origins, window):
        table = np.column_stack([np.ones(len(rows)), inputs, label[rows]])
        moments += table.T @ table
    return moments


def ridge_forecast(training: Sequence[Array], values: Array, origins: Array, window: int) -> Array:
    """Fit standardised inputs with a unit penalty to the `training` moments, and forecast at `origins`."""
    moments = np.sum(training, axis=0)
    mean = moments[0, 1:] / moments[0, 0]
    centred = moments[1:, 1:] - moments[0, 0] * np.outer(mean, mean)
    spread = np.sqrt(np.maximum(np.diag(centred)[:-1], 0) / moments[0, 0])
    gain = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0)
    gram = centred[:-1, :-1] * np.outer(gain, gain) + np.eye(len(gain))
    weights = gain * np.linalg.solve(gram, gain * centred[:-1, -1])
    forecast = np.full(len(values), np.nan)
    for rows, inputs in _window_changes(values, origins, window):
        forecast[rows] = mean[-1] + (inputs - mean[:-1]) @ weights
    return forecast


def _window_changes(values: Array, origins: Array, window: int) -> Iterator[tuple[Array, Array]]:
    """Yield rows, and each earlier value of their windows less the newest; 0 where a channel is missing."""
    for first in range(0, len(origins), _BLOCK):
        rows = origins[first : first + _BLOCK]
        changes = values[rows[:, None] - np.arange(1, window)] - values[rows, None]
        yield rows, np.nan_to_num(changes.reshape(len(rows), -1), copy=False)
