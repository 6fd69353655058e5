"""What the simulated crew does: drill, connect, change the pump rate, make a short trip."""

from dataclasses import dataclass

import numpy as np

from drillnum._base.types import Array
from drillnum.datasets.well_rig import Rig

STAND_M = 28.0
_CONTROLS = ("flow", "bit_depth", "hole_depth", "block", "on_bottom", "rotating", "in_slips", "trip")


@dataclass(frozen=True)
class Operation:
    """A span of one activity: "drilling", "circulating", "connection", "trip" or "transfer"."""

    kind: str
    start: float
    end: float


class Schedule:
    """The driller's controls as straight lines between knots, in seconds from the start."""

    def __init__(self, rig: Rig, seconds: float, trips: bool, rng: np.random.Generator) -> None:
        self.operations: list[Operation] = []
        self._rig, self._rng = rig, rng
        self._flow = rig.flow
        self._now = dict.fromkeys(_CONTROLS, 0.0)
        self._now.update(flow=rig.flow, on_bottom=1.0, rotating=1.0)
        self._now.update(bit_depth=rig.start_depth, hole_depth=rig.start_depth)
        self._now["block"] = 2 + STAND_M * rng.uniform(0.5, 1)
        self._times = [0.0]
        self._knots = [dict(self._now)]

        next_trip = rng.uniform(6, 30) * 3600 if trips else np.inf
        while self._times[-1] < seconds:
            self._record("drilling")
            self._record("circulating")
            if self._times[-1] > next_trip:
                self._record("trip")
                next_trip = self._times[-1] + rng.uniform(15, 45) * 3600
            self._record("connection")

    def control(self, name: str, time: Array) -> Array:
        """One control's value at each time."""
        return np.asarray(np.interp(time, self._times, [knot[name] for knot in self._knots]))

    def _record(self, kind: str) -> None:
        start = self._times[-1]
        getattr(self, f"_{kind}")()
        self.operations.append(Operation(kind, start, self._times[-1]))

    def _move(self, seconds: float, **targets: float) -> None:
        self._now.update(targets)
        self._times.append(self._times[-1] + seconds)
        self._knots.append(dict(self._now))

    def _hoist(self, seconds: float, metres: float) -> None:
        now = self._now
        self._move(seconds, block=now["block"] + metres, bit_depth=now["bit_depth"] - metres)

    def _drilling(self) -> None:
        rig, rng, now = self._rig, self._rng, self._now
        self._move(10, on_bottom=1.0)
        while now["block"] > 2.01:
            metres = min(now["block"] - 2, rng.uniform(2, 7))
            slowing = np.exp((rig.start_depth - now["hole_depth"]) / 2000)
            rate = rig.penetration_rate * slowing * rng.lognormal(0, 0.25)
            depth = now["hole_depth"] + metres
            self._move(metres / rate, hole_depth=depth, bit_depth=depth, block=now["block"] - metres)
            if rng.random() < 0.06:
                self._flow = rig.flow * rng.uniform(0.75, 1.15)
                self._move(rng.uniform(15, 60), flow=self._flow)
        self._move(10, on_bottom=0.0)

    def _circulating(self) -> None:
        rng = self._rng
        reamed = rng.uniform(3, 20)
        self._hoist(reamed / rng.uniform(0.1, 0.25), reamed)
        self._hoist(reamed / rng.uniform(0.1, 0.25), -reamed)
        self._move(rng.uniform(900, 2400) if rng.random() < 0.1 else rng.uniform(20, 120))

    def _connection(self) -> None:
        rng = self._rng
        if self._now["flow"] > 0:
            self._move(rng.uniform(10, 40), flow=0.0, rotating=0.0)
        self._move(5, in_slips=1.0)
        self._move(rng.uniform(200, 600), block=2 + STAND_M)
        self._move(5, in_slips=0.0)
        self._move(rng.uniform(15, 40), flow=self._flow * rng.uniform(0.3, 0.7))
        self._move(rng.uniform(10, 60))
        self._move(rng.uniform(15, 40), flow=self._flow, rotating=1.0)

    def _trip(self) -> None:
        rng = self._rng
        self._move(30, flow=0.0, rotating=0.0)
        self._move(rng.uniform(400, 900))  # flow check
        self._move(5, trip=1.0)
        stands = int(rng.integers(8, 25))
        for metres in [STAND_M] * stands + [-STAND_M] * stands:
            self._move(5, in_slips=1.0)
            self._move(rng.uniform(60, 140), block=2 + max(-metres, 0))
            self._move(5, in_slips=0.0)
            self._hoist(rng.uniform(45, 90), metres)
        self._move(5, trip=0.0)
