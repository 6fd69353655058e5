"""The alarm rules that are scored side by side. All take the same 20 s bins of the monitor's channels."""

import math
from typing import Protocol

import numpy as np

from drillnum._base.types import Array
from drillnum.backend.monitor import Detector
from drillnum.circulation.monitor import Monitor
from drillnum.circulation.reasons import BARREL_M3
from drillnum.preprocess.binning import Bins
from drillnum.reference.balance import PIT, PRESSURE
from drillnum.reference.monitor import STATES, STEP_S, is_monitored

GAIN, LOSS = STATES.index("gain"), STATES.index("loss")
SENSITIVITIES = (0.5, 0.7, 1.0, 1.4, 2.0)
OURS = "monitor"


class Contender(Protocol):
    """A stateful rule. Scoring copies it with `copy.deepcopy`."""

    def push(self, bins: Bins) -> tuple[Array, Array]:
        """Return each bin's state (GAIN, LOSS or any other number) and whether it was monitored."""
        ...


class FixedLimit:
    """A rig's gain/loss alarm: it measures from a zero taken anew when it rings, or after 30 quiet minutes."""

    def __init__(self, barrels: float) -> None:
        self._limit, self._zero, self._reset = barrels * BARREL_M3, math.nan, -math.inf

    def push(self, bins: Bins) -> tuple[Array, Array]:
        pits = bins.values[:, PIT]
        state = np.zeros(len(pits), np.uint8)
        for row, (time, pit) in enumerate(zip(bins.time.tolist(), pits.tolist(), strict=True)):
            ringing = abs(pit - self._zero) > self._limit
            if ringing:
                state[row] = GAIN if pit > self._zero else LOSS
            if ringing or (time - self._reset >= 1800 and not math.isnan(pit)):
                self._zero, self._reset = pit, time
        return state, ~np.isnan(pits)


class CumulativeSum:
    """Page's test on the pit's changes, run only once the pressure has stayed up and within 5% for 15 min."""

    def __init__(self, limit_m3: float = 0.8, drift_m3_per_h: float = 1.5) -> None:
        self._limit, self._drift = limit_m3, drift_m3_per_h * STEP_S / 3600
        self._pit = self._pressure = math.nan
        self._steady_s = self._gain = self._loss = 0.0

    def push(self, bins: Bins) -> tuple[Array, Array]:
        state, running = np.zeros(len(bins.time), np.uint8), np.zeros(len(bins.time), bool)
        for row, (pit, pressure) in enumerate(bins.values[:, [PIT, PRESSURE]].tolist()):
            change, self._pit = pit - self._pit, pit
            self._steady_s += STEP_S
            if not (pressure > 2e6 and abs(pressure - self._pressure) < 0.05 * pressure) or math.isnan(change):
                self._pressure, self._steady_s, self._gain, self._loss = pressure, 0.0, 0.0, 0.0
            self._pressure += (pressure - self._pressure) / 15
            if self._steady_s >= 900:
                # The cap lets an alarm end soon after its cause does.
                self._gain = min(max(self._gain + change - self._drift, 0.0), 1.25 * self._limit)
                self._loss = min(max(self._loss - change - self._drift, 0.0), 1.25 * self._limit)
                state[row] = GAIN if self._gain > self._limit else LOSS if self._loss > self._limit else 0
                running[row] = True
        return state, running


class MudBalance:
    """The detector inside `Monitor`."""

    def __init__(self, sensitivity: float = 1.0) -> None:
        self._detector = Detector(Monitor(sensitivity=sensitivity).settings)

    def push(self, bins: Bins) -> tuple[Array, Array]:
        verdicts = self._detector.push(*bins)
        return verdicts.state, is_monitored(verdicts.cause)


def standard_contenders() -> dict[str, Contender]:
    """The two fixed limits, the cumulative sum, and the monitor at its default and other sensitivities."""
    sweep = {OURS if value == 1 else f"{OURS}, sensitivity {value:g}": MudBalance(value) for value in SENSITIVITIES}
    return {"fixed 5 bbl": FixedLimit(5), "fixed 10 bbl": FixedLimit(10), "cumulative sum": CumulativeSum(), **sweep}
