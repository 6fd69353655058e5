"""The field recipe's network inputs: the twin of csrc/runtime/field_inputs.c.

No column is a level in a rig's own units, so a network carries over to other rigs. Pit rates are in m3 per 10 min
and are divided by `unit`, the size of the present movement; the network answers in that unit too, so a slow ramp
and a fast one look alike. Saved networks depend on every number here.

The state is one flat array, laid out as the C structs.
"""

import math

import numpy as np

from drillnum._base.types import Array

# In order of preference, each with a low circulating level in its SI unit.
PUMP_FLOORS = {"standpipe_pressure": 2e6, "flow_in": 0.005, "pump_rate": 20, "flow_out": 0.005, "flow_out_percent": 10}
CHANNELS = ("pit_volume", *PUMP_FLOORS)
COLUMNS = (
    "log_unit",
    "persistence_30_min",  # how far trends have carried on lately: about 1 in a ramp, below 0 in connections
    "persistence_2_h",
    "pump_unrest",
    "pump_change_2_min",  # flowback still to come
    "pump_change_30_min",  # how far the pumps are from their usual level
    "rate",
    "trend_3_min",
    "trend_40_min",
    "drift_80_min",  # the trend with transfers capped
)
UNSIGNED = 4  # the columns from here on change sign in a well's mirror image

_QUIET_UNIT_SQUARED = 0.09  # (0.3 m3 per 10 min) squared: about the fall from making hole
_JUMP = 5.0  # a rate further than this from its neighbours' is a spike or a tank switched in, not a trend
_TRENDS = 13  # the last pit volume, five rates and seven running means
_PUMPS = _TRENDS + 4
_EXTRAS = _PUMPS + 4 * len(PUMP_FLOORS)


def answer_gain(horizon_s: float) -> float:
    """m3 per unit of the answer. Over short horizons noise outweighs trend, hence the root."""
    return math.sqrt(horizon_s / 600)


def new_state(extras: int) -> Array:
    """The state before any bin."""
    pumps = [0.0, np.nan, 0.0, 0.0] * len(PUMP_FLOORS)
    return np.array([np.nan, *[0.0] * (_PUMPS - 1), *pumps, *[np.nan, 0.0] * extras])


def field_rows(state: Array, step_s: float, values: Array) -> tuple[Array, Array]:
    """Return the float32 rows for `values` (bins, CHANNELS and extras), and each bin's unit: NaN without a pit."""
    rows = np.zeros((len(values), len(COLUMNS) + values.shape[1] - len(CHANNELS)), np.float32)
    units = np.full(len(values), np.nan)
    memory = state.tolist()

    def follow(slot: int, value: float, memory_s: float) -> float:
        """Move a running mean towards `value`."""
        memory[slot] += min(step_s / memory_s, 1) * (value - memory[slot])
        return memory[slot]

    def track_pump(slot: int, value: float, floor: float) -> list[float]:
        peak, fast, slow, unrest = range(slot, slot + 4)
        if not math.isfinite(value):
            memory[fast] = math.nan
            return []
        memory[peak] = max(value, memory[peak] * (1 - step_s / 21600))
        level = max(value, 0) / max(memory[peak], floor)
        if math.isnan(memory[fast]):
            memory[fast : unrest + 1] = level, level, 0.0
        change = level - follow(fast, level, 120)
        columns = [4 * follow(unrest, abs(change), 200), 2 * change, 2 * (level - follow(slow, level, 1800))]
        return columns if memory[peak] > floor / 4 else []  # a sensor that reads nothing gives way to the next

    def track_extra(mean: int, value: float) -> float:
        if not math.isfinite(value):
            memory[mean] = math.nan
            return 0.0
        if math.isnan(memory[mean]):
            memory[mean] = value
        departure = value - follow(mean, value, 1800)
        size = abs(departure) + 2 * follow(mean + 1, abs(departure), 7200)
        return departure / (size + 1e-9 * abs(value)) if size > 0 else 0.0

    def track_pit(pit: float) -> tuple[float, list[float], list[float]]:
        raw = 0.0 if math.isnan(memory[0]) else min(max((pit - memory[0]) * 600 / step_s, -1e6), 1e6)
        memory[:6] = pit, *memory[2:6], raw
        median = sorted(memory[1:6])[2]
        rate = min(max(raw, median - _JUMP), median + _JUMP)
        past = math.tanh(memory[12])
        quick, trend, settled = follow(6, rate, 60), follow(7, rate, 200), follow(8, rate, 300)
        slow = follow(9, rate, 2400)
        drift = follow(11, math.tanh(2 * follow(10, rate, 100)), 4800)
        follow(12, trend, 200)
        unit = math.sqrt(_QUIET_UNIT_SQUARED + (quick * quick + settled * settled) / 2)
        persistence = [  # the slope of the present rate on the trend some minutes earlier
            follow(_TRENDS + k, past * math.tanh(quick), span) / (follow(_TRENDS + 2 + k, past * past, span) + 0.01)
            for k, span in enumerate((1800, 7200))
        ]
        trends = [math.asinh(raw / unit) / 2, *(math.asinh(mean / unit) for mean in (trend, slow, 2 * drift))]
        return unit, [math.log(unit) / 2, *persistence], trends

    for index, (pit, *others) in enumerate(map(np.ndarray.tolist, values)):
        signals = [track_pump(_PUMPS + 4 * k, others[k], floor) for k, floor in enumerate(PUMP_FLOORS.values())]
        extras = [track_extra(_EXTRAS + 2 * k, value) for k, value in enumerate(others[len(PUMP_FLOORS) :])]
        if math.isfinite(pit):
            units[index], character, trends = track_pit(pit)
            rows[index] = [*character, *next(filter(None, signals), [0.0] * 3), *trends, *extras]
        else:
            memory[:_TRENDS] = math.nan, *[0.0] * (_TRENDS - 1)
    state[:] = memory
    return rows, units
