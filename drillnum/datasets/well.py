"""A seeded, simulated well, built on the balance of its mud volume.

    pits = start - held in the lines - new hole + steel run in + kicks - losses + transfers

Nothing announces an event: every channel is the same, up to its start, as without it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.events import EVENT_KINDS, Event
from drillnum._base.records import Log
from drillnum._base.types import Array
from drillnum.datasets.well_rig import Rig, random_rig
from drillnum.datasets.well_schedule import Operation, Schedule
from drillnum.datasets.well_sensors import CHANNELS, Sensors, Truth, lag

START_TIME = 1_704_067_200.0  # 2024-01-01T00:00:00Z
MAX_ROWS = 10_000_000
_MUD_ON_CUTTINGS = 0.3  # lost at the shakers, per volume of rock
_SETTLED_S = {"drilling": 900.0, "connection": 45.0, "circulating": 0.0, "trip": 900.0}


@dataclass(frozen=True)
class Incident:
    """A "loss", "gain" or "transfer" to place in a simulated well.

    It starts at `at_h` hours or, given `during` ("drilling", "connection", "circulating" or
    "trip"), at the first moment from then on that is well inside such an operation. A loss cannot
    exceed the flow in, so a large rate gives a total loss. A transfer out has a negative rate.
    """

    kind: str
    at_h: float
    rate_m3_per_h: float = 10.0
    minutes: float = 30.0
    during: str | None = None


@dataclass(frozen=True)
class SimulatedWell:
    """The log, its true losses and gains, and what the crew was doing, all on the log's clock."""

    log: Log
    events: tuple[Event, ...]
    operations: tuple[Operation, ...]
    rig: Rig


def simulate_well(
    hours: float = 24.0,
    *,
    step_s: float = 5.0,
    random_state: int = 0,
    incidents: Sequence[Incident] | None = None,
    channels: Sequence[str] = CHANNELS,
    rig: Rig | None = None,
    trips: bool = True,
    transfers: bool = True,
    sensor_faults: bool = True,
) -> SimulatedWell:
    """Simulate `hours` of drilling, one row every `step_s` seconds.

    `random_state` draws the rig (unless `rig` is given), the crew's work and the noise.
    `incidents=None` draws one loss or kick a day, from seepage to total; `()` gives none.
    `trips`, `transfers` and `sensor_faults` (dropouts, spikes) switch those nuisances off.
    """
    _check(hours, step_s, random_state, channels)
    rig = rig or random_rig(random_state)
    time = step_s * np.arange(1, round(hours * 3600 / step_s) + 1, dtype=np.float64)
    crew, fate, derrickman = (np.random.default_rng([random_state, k]) for k in (1, 2, 3))
    schedule = Schedule(rig, time[-1], trips, crew)
    control = cache(lambda name: schedule.control(name, time))
    name = f"simulated-{random_state}"

    influx, moved = np.zeros_like(time), np.zeros_like(time)
    events, operations = [], list(schedule.operations)
    for incident in _random_incidents(hours, fate) if incidents is None else incidents:
        start = _start_of(incident, schedule.operations, time[-1])
        if start is None:
            if incidents is None:
                continue
            raise InputError(
                f"{incident} does not start within the {hours:g} h simulated. Place it earlier or simulate more hours."
            )
        end = min(start + 60 * incident.minutes, float(time[-1]))
        span = slice(*np.searchsorted(time, [start, end], side="right"))
        rate = incident.rate_m3_per_h / 3600
        if incident.kind == "transfer":
            moved[span] += rate
            operations.append(Operation("transfer", start, end))
            continue
        # A fracture takes mud only under the circulating pressure; a kick flows regardless.
        influx[span] += rate if incident.kind == "gain" else -np.minimum(rate, control("flow")[span])
        start, end = START_TIME + start, START_TIME + end
        events.append(Event(name, incident.kind, start, start, end))

    steel = rig.steel_area * np.diff(control("bit_depth"), prepend=rig.start_depth)
    to_trip_tank = steel * (control("trip") > 0) * rig.has_trip_tank
    from_well = influx * step_s + steel - to_trip_tank
    from_well -= _ballooned(rig, control("flow"), step_s)
    returned = lag(np.cumsum(from_well), rig.flowback_time / 2, step_s)
    rock = rig.hole_area * (control("hole_depth") - rig.start_depth)
    pit = rig.pit_volume + returned - _held_in_lines(rig, control("flow"), step_s)
    pit += step_s * np.cumsum(moved) - (1 + _MUD_ON_CUTTINGS) * lag(rock, 300, step_s)
    if transfers:
        operations += _keep_pits_in_range(rig, time, pit, influx, derrickman)

    flow_out = np.maximum(lag(control("flow") + from_well / step_s, 15, step_s), 0)
    truth = Truth(time, step_s, control, pit, 5 + np.cumsum(to_trip_tank), flow_out, influx)
    readings = Sensors(rig, truth, random_state).read(channels, sensor_faults)
    return SimulatedWell(
        Log(name=name, time=START_TIME + time, channels=readings, clock="utc", simulated=True),
        tuple(sorted(events, key=lambda event: event.start)),
        tuple(
            Operation(op.kind, START_TIME + op.start, START_TIME + min(op.end, float(time[-1])))
            for op in sorted(operations, key=lambda op: op.start)
            if op.start < time[-1]
        ),
        rig,
    )


def _check(hours: float, step_s: float, random_state: int, channels: Sequence[str]) -> None:
    if not (0 < step_s <= 600 and 0 < hours <= 2400 and 2 <= hours * 3600 / step_s <= MAX_ROWS):
        raise InputError(
            f"Cannot simulate {hours:g} h at a step of {step_s:g} s. Ask for at most 2400 h and a "
            f"step of at most 600 s, giving 2 to {MAX_ROWS:,} rows."
        )
    if random_state < 0:
        raise InputError(f"The seed is {random_state}. Give a whole number from 0 up.")
    for name in channels:
        if name not in CHANNELS:
            raise InputError(f"No simulated channel {name!r}. Choose from: {', '.join(CHANNELS)}.")


def _random_incidents(hours: float, rng: np.random.Generator) -> list[Incident]:
    count = max(1, round(hours / 24))
    incidents = []
    for slot in range(count):
        at_h = hours / count * (slot + rng.uniform(0.6, 0.85))
        kind, fastest = ("loss", 150) if rng.random() < 0.65 else ("gain", 30)
        rate = float(np.exp(rng.uniform(np.log(2), np.log(fastest))))
        minutes = min(rng.uniform(25, 60), 60 * 20 / rate)  # the crew acts by 20 m3
        incidents.append(Incident(kind, at_h, rate, minutes, "drilling" if kind == "loss" else None))
    return incidents


def _start_of(incident: Incident, operations: Sequence[Operation], last: float) -> float | None:
    """When the incident begins, in seconds; None if that is not within the log."""
    if incident.kind not in (*EVENT_KINDS, "transfer") or incident.during not in (None, *_SETTLED_S):
        raise InputError(
            f"{incident}: kind must be loss, gain or transfer, and `during` one of {', '.join(_SETTLED_S)}."
        )
    rate = abs(incident.rate_m3_per_h) if incident.kind == "transfer" else incident.rate_m3_per_h
    if not (0 < rate < np.inf and incident.minutes > 0 and incident.at_h >= 0):
        raise InputError(f"{incident}: give a positive rate, duration and starting hour.")
    start = 3600.0 * incident.at_h
    if incident.during is not None:
        settled = _SETTLED_S[incident.during]
        moments = (
            max(start, op.start + settled)
            for op in operations
            if op.kind == incident.during and max(start, op.start) + settled < op.end
            if op.kind != "connection" or op.start >= start
        )
        start = next(moments, last)
    return start if start < last else None


def _held_in_lines(rig: Rig, flow: Array, step_s: float) -> Array:
    """Mud on its way back to the pits. Open channels hold less than in proportion to the flow."""
    held = lag(rig.flowback * ((flow / rig.flow) ** 0.7 - 1), 15, step_s)
    return 0.85 * lag(held, rig.flowback_time, step_s) + 0.15 * lag(held, 300, step_s)


def _ballooned(rig: Rig, flow: Array, step_s: float) -> Array:
    """Mud that the formation takes in each step; negative as it gives it back."""
    stored = rig.ballooning * lag((flow / rig.flow) ** 2, 300, step_s)
    return np.diff(stored, prepend=stored[0])


def _keep_pits_in_range(rig: Rig, time: Array, pit: Array, influx: Array, rng: np.random.Generator) -> list[Operation]:
    """Add the derrickman's transfers to `pit`: top-ups, dumps and about two more a day."""
    flow, added, transfers = np.zeros_like(time), 0.0, []
    step_s = float(time[0])
    for hour in np.arange(0, time[-1] - 3600, 3600):
        start = float(hour) + rng.uniform(0, 2700)
        first = int(np.searchsorted(time, start))
        shortfall = rig.pit_volume - pit[first] - added
        unprompted, volume, rate = rng.random() < 0.08, rng.uniform(-8, 12), rng.uniform(50, 200)
        if influx[first] or not (unprompted or abs(shortfall) > 20):
            continue
        volume = shortfall if abs(shortfall) > 20 else volume
        rows = max(1, round(min(3600 * abs(volume) / rate, 900) / step_s))
        flow[first : first + rows] += volume / rows
        added += volume
        transfers.append(Operation("transfer", start, start + rows * step_s))
    pit += np.cumsum(flow)
    return transfers
