"""The network's answer to a forecast and its 80% interval: the twin of csrc/runtime/interval.c.

As each forecast falls due, the interval's width moves towards missing one time in five. The state is one flat
array, laid out as the C structs: the logarithm of the width, the slot due next, then (forecast pit volume, reach
below, reach above) for each of `horizon` pending forecasts.
"""

import math

import numpy as np

from drillnum._base.types import Array

QUANTILES = (0.1, 0.5, 0.9)
_MISS_RATE = 0.2
_LEAST_REACH_M3 = 0.01  # no pit sensor resolves less
_LOG_WIDTH_LIMIT = 2.0


def new_state(horizon: int) -> Array:
    """The state before any bin."""
    return np.array([0.0, 0.0, *[np.nan] * (3 * horizon)])


def finish_forecasts(
    state: Array, gain: float, offset: Array, rate: float, pit: Array, units: Array, answers: Array
) -> Array:
    """Return (change, low, high) for each bin; NaN where `answers` is.

    `answers` is (bins, 1) points, or (bins, 6): the three quantiles of a window, then of its mirror image.
    """
    if answers.shape[1] > 1:
        answers = (answers[:, :3] - answers[:, :2:-1]) / 2  # the mirror image's high end is our low end
    quantiles = offset + gain * units[:, None] * answers
    pending = state[2:].reshape(-1, 3)
    forecasts = np.full((len(pit), 3), np.nan)
    for index, (low, middle, high) in enumerate(quantiles):
        due = pending[int(state[1])]
        error = pit[index] - due[0]
        state[1] = (state[1] + 1) % len(pending)
        if math.isnan(units[index]):
            pending[:] = np.nan
        elif not math.isnan(error):
            reach = min(-error / due[1] if error < 0 else error / due[2], 100)
            miss = 1 - 1 / (1 + reach**8)  # a soft step, so that rounding cannot send two machines apart
            state[0] = min(max(state[0] + rate * (miss - _MISS_RATE), -_LOG_WIDTH_LIMIT), _LOG_WIDTH_LIMIT)
        due[0] = pit[index] + middle
        if not math.isnan(middle):
            due[1:] = math.exp(state[0]) * np.maximum([middle - low, high - middle], _LEAST_REACH_M3)
            forecasts[index] = middle, middle - due[1], middle + due[2]
    return forecasts
