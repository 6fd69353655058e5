"""Raw samples to evenly spaced bins, the same way for a stored log and a live feed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from drillnum._base.errors import InputError
from drillnum._base.records import Log
from drillnum._base.types import Array
from drillnum._base.validation import as_numbers
from drillnum.backend.loader import compiled
from drillnum.reference import binning as twin
from drillnum.reference.binning import HELD, MEASURED, MISSING

__all__ = ["HELD", "HOLD_S", "MEASURED", "MISSING", "Binner", "Bins", "bin_log", "log_samples"]

HOLD_S = 120.0
MIN_STEP_S = 0.1
MAX_TIME_S = 1e12  # far inside the range where counting bins in a double is exact


class Bins(NamedTuple):
    """Finished bins. Consecutive ones are one step apart, except after an all-missing bin."""

    time: Array  # (bins,) right edges in seconds
    values: Array  # (bins, channels) means; NaN where missing
    status: Array  # (bins, channels) MISSING, HELD or MEASURED


class Binner:
    """Average samples over (t - step_s, t], with t a multiple of the step.

    A channel with no sample in a bin repeats its last mean for up to `hold_s`, then is missing.
    A longer silence gives one bin with every channel missing and nothing more, however long it
    lasts. So does a clock set back by more than the hold; a sample late by less counts towards
    the open bin. How the samples are cut into calls never changes the bins.
    """

    def __init__(self, channels: int, step_s: float = 20.0, hold_s: float = HOLD_S) -> None:
        if channels < 1:
            raise InputError("Binning needs at least one channel.")
        if not MIN_STEP_S <= step_s <= 86_400:
            raise InputError(f"step_s must be from {MIN_STEP_S} s to one day, not {step_s!r}.")
        if not 0 <= hold_s <= 86_400:
            raise InputError(f"hold_s must be from 0 s to one day, not {hold_s!r}.")
        self.channels = channels
        self.step_s = float(step_s)
        self.hold_bins = math.floor(hold_s / step_s)
        self._state = twin.new_state(channels, self.hold_bins)

    def push(self, time: ArrayLike, values: ArrayLike) -> Bins:
        """Add samples, time (n,) and values (n, channels) with NaN for null; return finished bins.

        One sample may be given as a number and a row. A bin is finished by the first later sample.
        """
        times = np.atleast_1d(as_numbers(time, "time"))
        samples = np.atleast_2d(as_numbers(values, "values"))
        if times.ndim != 1 or samples.shape != (len(times), self.channels):
            raise InputError(
                f"Expected times (n,) and values (n, {self.channels}); got {times.shape} and {samples.shape}."
            )
        return self._run(times, list(samples.T))

    def push_log(self, log: Log, channels: Sequence[str]) -> Bins:
        """Add the named channels of a log or a piece of one. A channel that it lacks is null."""
        return self._run(as_numbers(log.time, "time"), _columns(log, channels))

    def advance(self, time: float) -> Bins:
        """Let the clock reach `time` with no sample, and return the bins that finishes."""
        if math.isnan(self._state[0]) or time / self.step_s <= self._state[0]:
            return self._run(np.empty(0), None)
        return self._run(np.array([time], dtype=np.float64), None)

    def flush(self) -> Bins:
        """Finish the open bin if it holds a sample, as at the end of a log."""
        open_edge, idle = self._state[:2]
        return self.advance((open_edge + 0.5) * self.step_s if idle == 0 else -math.inf)

    def get_state(self) -> Array:
        """A copy of everything carried between calls: a flat float64 array that may hold NaN."""
        return self._state.copy()

    def set_state(self, state: ArrayLike) -> None:
        """Continue from the `get_state` of a binner with the same settings."""
        restored = np.array(state, dtype=np.float64)
        if restored.shape != self._state.shape or abs(restored[0]) > MAX_TIME_S / self.step_s or not restored[1] >= 0:
            raise InputError(f"This is not the state of a binner with {self.channels} channels.")
        self._state = restored

    def _run(self, time: Array, columns: list[Array] | None) -> Bins:
        if time.size and not np.abs(time).max() <= MAX_TIME_S:
            wrong = time[np.argmin(np.abs(time) <= MAX_TIME_S)]
            raise InputError(
                f"A sample has the time {wrong}. Times are seconds, finite and within {MAX_TIME_S:g} of zero."
            )
        push = (compiled("_binner") or twin).push
        return Bins(*push(self._state, self.step_s, self.hold_bins, time, columns))


def bin_log(log: Log, channels: Sequence[str], step_s: float = 20.0) -> Bins:
    """Bin the named channels of a whole log. A channel the log lacks is missing throughout."""
    binner = Binner(len(channels), step_s)
    parts = binner.push_log(log, channels), binner.flush()
    return Bins(*map(np.concatenate, zip(*parts, strict=True)))


def log_samples(log: Log, channels: Sequence[str]) -> Array:
    """Return the named channels as (samples, channels), NaN for any that the log lacks."""
    return np.array(_columns(log, channels)).T


def _columns(log: Log, channels: Sequence[str]) -> list[Array]:
    absent = np.broadcast_to(np.nan, len(log))
    columns = [as_numbers(log.channels[name], name) if name in log.channels else absent for name in channels]
    for name, column in zip(channels, columns, strict=True):
        if column.shape != absent.shape:
            raise InputError(
                f"{log.name}: {name} has shape {column.shape}, but there are {len(log)} times. Give one value for each."
            )
    return columns
