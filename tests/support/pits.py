"""A plain invented rig for the monitor's tests: steady pumps and level pits, to which a test adds one cause."""

import numpy as np

from drillnum import Log, Monitor

FLOW = 0.03  # m3/s, or 108 m3/h
BASIC = ("pit_volume", "standpipe_pressure")
WITH_RETURNS = (*BASIC, "flow_in", "flow_out")


class Pits:
    """Times are minutes from the start. Each method returns the rig, so that causes chain."""

    def __init__(self, minutes=120, step_s=2.0, seed=0, noise=0.05):
        self.time = step_s * np.arange(1, minutes * 60 / step_s + 1)
        self.minute = self.time / 60
        self.step_s, self.noise, self.rng = step_s, noise, np.random.default_rng(seed)
        self.share = np.ones_like(self.time)  # of the full pump rate
        self.added = np.zeros_like(self.time)  # to the pits
        self.from_well = np.zeros_like(self.time)  # m3/s
        self.extra = {}
        self.flowback = 2.0

    def during(self, start, end=np.inf):
        return (self.minute > start) & (self.minute <= end)

    def pumps(self, start, end, share=0.0):
        self.share[self.during(start, end)] = share
        return self

    def connections(self, *starts):
        for start in starts:
            self.pumps(start, start + 7)
        return self

    def surface(self, rate, start, end=np.inf):
        """Mud added to the pits, in m3/h, that does not pass the flowline."""
        self.added += np.cumsum(self.during(start, end)) * rate * self.step_s / 3600
        return self

    def well(self, rate, start, end=np.inf):
        """A kick (positive) or a loss, in m3/h."""
        self.from_well += self.during(start, end) * rate / 3600
        return self.surface(rate, start, end)

    def lagged_share(self, seconds):
        keep, level, levels = np.exp(-self.step_s / seconds), self.share[0], []
        for share in self.share.tolist():
            level = keep * level + (1 - keep) * share
            levels.append(level)
        return np.array(levels)

    def log(self, channels=BASIC):
        def noise(size):
            return self.rng.normal(0, size, len(self.time))

        every = {
            "pit_volume": 80 + self.added - self.flowback * self.lagged_share(70) + noise(self.noise),
            "standpipe_pressure": 1e5 + 2e7 * self.share**1.8 + noise(3e4),
            "flow_in": FLOW * self.share * (1 + noise(0.003)),
            "flow_out": np.maximum(FLOW * self.lagged_share(15) + self.from_well, 0) * (0.9 + noise(0.02)),
        }
        return Log("invented", self.time, {name: every[name] for name in channels} | self.extra)


def replay(log, **settings):
    return Monitor(**settings).replay(log)


def alarms(readings):
    return [change for change in readings.changes() if change.state in ("gain", "loss")]


def between(readings, start, end):
    """Which bins lie between two minutes."""
    return (readings.time > 60 * start) & (readings.time <= 60 * end)


def states(readings, start, end=np.inf):
    return set(readings.state[between(readings, start, end)].tolist())


def reason_at(readings, minute):
    return readings[int(np.searchsorted(readings.time, 60 * minute))].reason
