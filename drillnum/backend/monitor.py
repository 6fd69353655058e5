"""The monitor's per-bin step and its state, in C where that is built."""

from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array
from drillnum.backend.loader import compiled
from drillnum.reference import monitor as twin
from drillnum.reference.monitor import Settings


class Verdicts(NamedTuple):
    """One row per bin."""

    state: Array  # index into reference.monitor.STATES
    cause: Array  # reference.monitor.Cause
    volume: Array
    rate: Array


class Detector:
    """Judges bins of the nine monitor channels. `memory` is everything carried between calls."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.memory: Array = (compiled("_monitor") or twin).new_state()

    def push(self, time: Array, values: Array, status: Array) -> Verdicts:
        push = (compiled("_monitor") or twin).push
        return Verdicts(*push(self.memory, self.settings, time, np.ascontiguousarray(values), status))
