"""Time-stamped samples to fixed bins: the twin of csrc/runtime/binner.c.

The state is one flat array, laid out as the C structs: the open bin's right edge in steps, the
bins closed since the last sample, then (sum, count, last mean, age) for each channel.
"""

import math

import numpy as np

from drillnum._base.types import Array

MISSING, HELD, MEASURED = 0, 1, 2


def new_state(channels: int, hold_bins: int) -> Array:
    """The state before any sample."""
    return np.array([np.nan, hold_bins + 2, *[0.0, 0.0, np.nan, 0.0] * channels])


def push(
    state: Array, step_s: float, hold_bins: int, time: Array, columns: list[Array] | None
) -> tuple[Array, Array, Array]:
    """Return (time, values, status) of the bins finished. Without columns, only time passes."""
    total, count, _, _ = state[2:].reshape(-1, 4).T
    samples = None if columns is None else np.column_stack(columns)
    edges = np.ceil(time / step_s)
    starts = np.flatnonzero(np.diff(edges, prepend=np.nan))
    bins = []
    for start, stop in zip(starts, [*starts[1:], len(time)], strict=False):
        while (closed := _close(state, hold_bins, edges[start])) is not None:
            bins.append(closed)
        if samples is not None:
            valid = np.isfinite(samples[start:stop])
            # A running sum adds in the order C does, so both round alike.
            terms = np.vstack([total, np.where(valid, samples[start:stop], 0.0)])
            total[:] = terms.cumsum(axis=0)[-1]
            count += valid.sum(axis=0)
            state[1] = 0
    shape = (len(bins), len(total))
    return (
        step_s * np.array([closed[0] for closed in bins], dtype=np.float64),
        np.array([closed[1] for closed in bins], dtype=np.float64).reshape(shape),
        np.array([closed[2] for closed in bins], dtype=np.uint8).reshape(shape),
    )


def _close(state: Array, hold_bins: int, edge: float) -> tuple[float, Array, Array] | None:
    """Close one bin that a sample in the bin ending at `edge` leaves behind."""
    open_edge, idle = state[:2]
    set_back = edge <= open_edge - hold_bins - 2
    if edge <= open_edge and not set_back:
        return None
    if math.isnan(open_edge) or idle > hold_bins + 1:  # nothing is left to report
        state[0] = edge
        return None
    if set_back and idle > 0:  # values from the old clock are not held
        idle = hold_bins + 1

    total, count, last, age = state[2:].reshape(-1, 4).T
    measured = count > 0
    np.divide(total, count, out=last, where=measured)
    age[:] = np.where(measured, 0, age + 1)
    last[~measured & ((age > hold_bins) | (idle > hold_bins))] = np.nan
    total[:] = count[:] = 0
    state[:2] = open_edge + 1, idle + 1
    status = np.where(np.isnan(last), MISSING, np.where(measured, MEASURED, HELD))
    return open_edge, last.copy(), status
