"""A fitted forecaster run bin by bin on a fixed-size state: the one path for replay, live use and scoring."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.records import Log
from drillnum._base.types import Array
from drillnum._base.windows import Windows
from drillnum.backend.loader import compiled
from drillnum.models.bilstm import BiLSTMRegressor
from drillnum.preprocess.binning import Binner, Bins
from drillnum.preprocess.inputs import FieldInputs, PaperInputs
from drillnum.preprocess.windows import full_windows, measured_pit
from drillnum.reference import interval

ADAPTATION_S = 2000.0  # missing all the time, the interval doubles its width in about half an hour
_BLOCK = 8192  # bins worked on at once, which bounds the memory and the wait for Ctrl-C


class Forecast(NamedTuple):
    """The change in pit volume expected one horizon after each time, in m3, and its 80% interval."""

    time: Array
    change: Array
    low: Array
    high: Array


class Chain(NamedTuple):
    """Everything between raw samples and a forecast; an export copies exactly this."""

    channels: tuple[str, ...]  # the pit volume first
    step_s: float
    window: int
    horizon: int
    inputs: FieldInputs | PaperInputs
    network: BiLSTMRegressor
    gain: float  # m3 per unit of the network's answer
    offset: Array  # m3 added to the low end, the forecast and the high end

    @property
    def adaptation_rate(self) -> float:
        """The step in the interval's log width. A long horizon delays the feedback, so it must be gentler."""
        return min(self.step_s / ADAPTATION_S, 0.3 / self.horizon)


class ForecastStream:
    """Forecasts for bins as they come. How the data is cut into calls never changes them.

    Every method returns one row per finished bin, NaN until a whole window has a pit volume.
    """

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self._binner = Binner(len(chain.channels), chain.step_s)
        self._state = {
            "inputs": chain.inputs.new_state(),
            "rows": np.zeros((chain.window - 1, chain.inputs.columns), np.float32),
            "units": np.full(chain.window - 1, np.nan),
            "interval": interval.new_state(chain.horizon),
        }

    def push_log(self, log: Log) -> Forecast:
        """Add raw samples. A channel that the log lacks is missing."""
        return self.push(self._binner.push_log(log, self.chain.channels))

    def advance(self, time: float) -> Forecast:
        """Let the clock reach `time` with no sample."""
        return self.push(self._binner.advance(time))

    def flush(self) -> Forecast:
        """Finish the open bin, as at the end of a log."""
        return self.push(self._binner.flush())

    def push(self, bins: Bins) -> Forecast:
        """Add bins of the chain's channels and step, from a `Binner` of the caller's own."""
        if bins.values.shape[1] != len(self.chain.channels):
            raise InputError(
                f"The bins have {bins.values.shape[1]} channels. This model needs: {', '.join(self.chain.channels)}."
            )
        pit, result = measured_pit(bins), np.empty((len(bins.time), 3))
        for first in range(0, len(pit), _BLOCK):
            block = slice(first, first + _BLOCK)
            result[block] = self._forecast(bins.values[block], pit[block])
        return Forecast(bins.time, *result.T)

    def get_state(self) -> dict[str, Array]:
        """A copy of everything carried between calls. The arrays may hold NaN."""
        return {"binner": self._binner.get_state(), **{name: part.copy() for name, part in self._state.items()}}

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Continue from the `get_state` of a stream of the same model."""
        fits = all(name in state and np.shape(state[name]) == part.shape for name, part in self.get_state().items())
        if not fits or state["interval"][1] not in range(self.chain.horizon):
            raise InputError("This state was saved with another model. Use that model, or start without the state.")
        self._binner.set_state(state["binner"])
        self._state = {name: np.array(state[name], part.dtype, order="C") for name, part in self._state.items()}

    def _forecast(self, values: Array, pit: Array) -> Array:
        chain, state = self.chain, self._state
        new_rows, new_units = chain.inputs.rows(state["inputs"], values)
        rows, units = np.concatenate([state["rows"], new_rows]), np.concatenate([state["units"], new_units])
        state["rows"], state["units"] = rows[len(values) :].copy(), units[len(values) :].copy()

        ready = np.flatnonzero(full_windows(units, chain.window)[chain.window - 1 :])
        views = chain.inputs.views(rows)
        answers = np.full((len(values), len(views) * chain.network.sizes_["outputs"]), np.nan)
        if len(ready):
            starts = (ready[:, None] + len(rows) * np.arange(len(views))).ravel()
            output = chain.network.predict(Windows(np.concatenate(views), starts, chain.window))
            answers[ready] = output.reshape(len(ready), -1)
        finish = (compiled("_forecast") or interval).finish_forecasts
        return finish(state["interval"], chain.gain, chain.offset, chain.adaptation_rate, pit, new_units, answers)
