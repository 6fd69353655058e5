"""Loss and kick alarms on the mud balance, one bin at a time. Twin of csrc/runtime/monitor.c.

Each side (gain, loss) runs two cumulative tests. A test keeps a *ceiling*: the lowest recent level, raised as
time passes by all that could innocently have moved the pits. An alarm is a level above the ceiling by more than
a limit. The quick test has a tight limit and allows for the recent trend. The slow test has a wider limit and
learns nothing, so a slow loss cannot become normal. Volumes are m3, rates m3/h and times seconds.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array
from drillnum.reference import balance as mud
from drillnum.reference.balance import SIGNS, Bin, clip, share
from drillnum.reference.binning import MEASURED
from drillnum.reference.monitor_state import Feed, Handling, State, slots

STEP_S = 20.0
QUICK, SLOW = 0, 1
GAP_S = 150.0  # a longer silence of the pit volume breaks the record
NOISE_LIMITS = (4.1, 4.5)  # in mean deviations of the level; a kick costs more than a loss
QUICK_DRIFT = (1.5, 2.0)
SLOW_DRIFT = (0.7, 1.0)  # warming mud; solids control and filtration
SLOW_MARGIN = 0.4
TRIP_DRIFT, TRIP_LIMIT = 7.0, 1.5  # pipe that may be going in unseen


class Cause(IntEnum):
    """Why the monitor is in its state. Each cause belongs to one state."""

    STEADY = 0
    GAIN = 1
    GAIN_WITH_RETURNS = 2
    GAIN_PUMPS_OFF = 3
    LOSS = 4
    LOSS_WITH_RETURNS = 5
    LOSS_OR_NEW_HOLE = 6
    FLOWBACK = 7
    PUMP_CHANGE = 8
    TRIPPING = 9
    STEP = 10
    STEADY_FALL = 11
    TRANSFER = 12
    FLAGGED = 13
    PITS_WORKED = 14
    LONG_STOP = 15
    WARMING_UP = 16
    NO_PIT = 17
    PIT_STUCK = 18
    NO_PUMPS = 19


STATES = ("normal", "gain", "loss", "explained", "warming_up", "no_data")
_FIRST_CAUSES = (Cause.GAIN, Cause.LOSS, Cause.FLOWBACK, Cause.WARMING_UP, Cause.NO_PIT)
_STATE_OF = np.searchsorted(_FIRST_CAUSES, list(Cause), side="right").astype(np.uint8)


def is_monitored(cause: Array) -> Array:
    """Whether the tight limits were in force."""
    return np.asarray(cause < Cause.TRANSFER)


class Settings(NamedTuple):
    sensitivity: float
    limit: float
    wide_limit: float
    transfer_rate: float
    hole_area: float


def new_state() -> Array:
    return np.array([getattr(*slot) for slot in slots(State())])


def push(flat: Array, settings: Settings, time: Array, values: Array, status: Array) -> tuple[Array, ...]:
    """Advance `flat` over bins, values and status (bins, 9); return each bin's state, cause, volume and rate."""
    state = State()
    for slot, value in zip(slots(state), flat.tolist(), strict=True):
        setattr(*slot, value)
    bins = zip(time.tolist(), values.tolist(), (status[:, mud.PIT] == MEASURED).tolist(), strict=True)
    readings = np.array([step(state, settings, *row) for row in bins]).reshape(-1, 3)
    flat[:] = [getattr(*slot) for slot in slots(state)]
    cause = readings[:, 0].astype(np.uint8)
    return _STATE_OF[cause], cause, readings[:, 1], readings[:, 2]


def step(
    state: State, settings: Settings, time: float, values: Sequence[float], measured: bool
) -> tuple[float, float, float]:
    """Judge one bin; `measured` is False where its pit volume is only held. Return cause, volume and rate."""
    feed = state.feed
    values = [value if abs(value) <= most else math.nan for value, most in zip(values, mud.LARGEST, strict=True)]
    dt = time - feed.time
    if not 0 < dt <= GAP_S or math.isnan(values[mud.PIT]):
        feed.time, state.alarm.cause = math.nan, 0.0
    if not (measured and values[mud.PIT] > 0):
        # A log slower than the bins leaves some empty, and a short dropout does not end an alarm.
        expected = values[mud.PIT] > 0 and dt < feed.usual_gap_s
        if not math.isnan(feed.time) and (expected or state.alarm.cause):
            return feed.cause, feed.volume, feed.rate
        return Cause.NO_PIT, math.nan, math.nan
    if _is_stuck(feed, values[mud.PIT], bool(state.balance.pumps.on)):
        feed.time = math.nan
        return Cause.PIT_STUCK, math.nan, math.nan

    restart = math.isnan(feed.time)
    if restart:
        dt, feed.age_s = STEP_S, 0.0
        feed.warm_s = 120.0 if state.balance.pit.learnt_s else 300.0
        state.handling = Handling()
    feed.time = time
    feed.age_s += dt
    feed.usual_gap_s = max(dt, feed.usual_gap_s - dt / 20)
    _judge(state, settings, values, dt, restart)
    if feed.cause == Cause.NO_PUMPS:
        feed.volume = feed.rate = math.nan
    return feed.cause, feed.volume, feed.rate


def _is_stuck(feed: Feed, reading: float, pumps_on: bool) -> bool:
    """A coarse sensor repeats itself often and a fine one never, so judge a flat line by this one's habit."""
    if abs(reading - feed.reading) > 1e-9:
        feed.lively *= math.exp(-0.02 * min(feed.flat, 30))
        feed.lively += 0.02 * (1 - feed.lively)
        feed.reading, feed.flat = reading, 0.0
        return False
    feed.flat += 1 if pumps_on else 0.25  # still pits are calmer
    return feed.flat >= clip(-25 / math.log(clip(1 - feed.lively, 0.01, 0.9)), 6, 90)


def _judge(state: State, settings: Settings, values: Sequence[float], dt: float, restart: bool) -> None:
    feed, handling, alarm, pit = state.feed, state.handling, state.alarm, state.balance.pit
    warming = feed.age_s <= feed.warm_s
    quiet = not (warming or alarm.cause or handling.transfer_s > 0 or handling.worked_s > 0)
    now = Bin(dt, restart, quiet, warming)
    mud.step(state.balance, values, settings.transfer_rate, settings.hole_area, now)
    if warming and state.balance.pumps.steady_s == 0 and not pit.learnt_s:
        feed.warm_s = 900.0  # the pumps changed before anything was known about the rig
    _weigh_returns(state, now)
    flagged = abs(values[mud.TRANSFER]) > 0
    _watch_handling(state, settings, values, flagged, now)

    blind_stop = now.long_stop and not state.balance.pipe.bit_alive
    wide = handling.worked_s > 0 or blind_stop or now.no_pumps
    rebase = (
        warming or (handling.transfer_s > 0 and handling.worked_s <= 0) or flagged or wide != bool(handling.was_wide)
    )
    handling.was_wide = float(wide)
    alarm.patience *= 1 - dt / 43200
    falling = False
    for index in range(2):
        if rebase and not (alarm.cause and alarm.side == index):
            _rebase(state, index, now)
        falling = _test_side(state, settings, index, blind_stop, now)
    if rebase and not alarm.cause:
        pit.smooth = pit.level
    _report(state, flagged, blind_stop, falling, now)


def _weigh_returns(state: State, now: Bin) -> None:
    clear = max(0.05, 4 * state.balance.returns.noise)
    for side, sign in zip(state.sides, SIGNS, strict=True):
        backed = now.returns_known and sign * now.returns_change > clear
        side.backed_s = 180.0 if backed else max(side.backed_s - now.dt, 0.0)
        side.moved_s = max(side.moved_s - now.dt, 0.0)


def _watch_handling(state: State, settings: Settings, values: Sequence[float], flagged: bool, now: Bin) -> None:
    """Tell mud moved at surface from mud moved by the well: only the well changes the return flow."""
    handling, alarm, pit, returns = state.handling, state.alarm, state.balance.pit, state.balance.returns
    handling.transfer_s = max(handling.transfer_s - now.dt, 0.0)
    handling.worked_s = max(handling.worked_s - now.dt, 0.0)
    handling.step_s = 60.0 if now.step else max(handling.step_s - now.dt, 0.0)
    tripping = now.long_stop and now.pipe[0] + now.pipe[1] > 0.02
    handling.tripping_s = 600.0 if tripping else max(handling.tripping_s - now.dt, 0.0)
    going_on = handling.transfer_s > 0 or (handling.lasted_s > 0 and abs(pit.rate) > settings.transfer_rate / 2)
    handling.lasted_s = handling.lasted_s + now.dt if going_on else 0.0
    if handling.transfer_s:
        handling.volume += now.change + now.step
    elif now.step or not handling.step_s:
        handling.volume = now.step or pit.level - pit.smooth
    if flagged:
        handling.transfer_s, handling.lasted_s = 120.0, 0.0
        if not state.sides[int(alarm.side)].backed_s:
            alarm.cause = 0.0
    if pit.jump_bins:
        return

    index = 0 if pit.rate > 0 else 1
    speed = abs(pit.rate) - (0.0 if now.warming else (0.3 * now.doubt + now.slack) * 3600 / now.dt)
    flow = values[mud.FLOW_IN] * 3600 if values[mud.FLOW_IN] > mud.RUNNING_FLOW else 200.0
    # A paddle shows about half of a true change in flow.
    unmoved = now.returns_known and SIGNS[index] * now.returns_change < max(0.06, 0.4 * abs(pit.rate) / flow)
    dry = values[mud.PADDLE if returns.paddle else mud.FLOW_OUT] < 0.1 * returns.usual and returns.usual > 0
    at_surface = (unmoved or (now.long_stop and (index == 1 or dry))) and handling.lasted_s < 1800
    ringing = bool(alarm.cause) and alarm.side == index
    if at_surface and speed > settings.transfer_rate and not (ringing and alarm.age_s >= 180):
        handling.transfer_s = 180.0
        if ringing and not handling.worked_s:
            alarm.cause = 0.0
    elif at_surface and handling.transfer_s and speed > settings.transfer_rate / 2:
        handling.transfer_s = max(handling.transfer_s, 60.0)

    # Fast moves up and down in turn, which the returns do not share, are a displacement or mixing.
    unshared = unmoved or (not now.returns_known and returns.usual > 0 and returns.still_s < 600)
    if not (state.balance.pumps.on and unshared and speed > settings.transfer_rate / 2):
        handling.run = 0.0
        return
    handling.run = SIGNS[index] * (3 if now.ramp else 1) + (handling.run if handling.run * SIGNS[index] > 0 else 0.0)
    if abs(handling.run) >= 3:
        state.sides[index].moved_s = 900.0
        if handling.worked_s or state.sides[1 - index].moved_s:
            if not handling.worked_s:
                alarm.cause = 0.0
            handling.worked_s = 540.0


def _rebase(state: State, index: int, now: Bin) -> None:
    side = state.sides[index]
    side.recent = side.settled = side.departure = SIGNS[index] * state.balance.pit.level
    side.score = side.departure_s = 0.0
    for test in side.tests:
        test.ceiling, test.origin, test.age_s = side.recent + now.doubt, side.recent, 0.0


def _test_side(state: State, settings: Settings, index: int, blind_stop: bool, now: Bin) -> bool:
    """Run one side's tests, and start or end its alarm. Return whether only patience holds an alarm back."""
    side, alarm, pit = state.sides[index], state.alarm, state.balance.pit
    level, hours, loss = SIGNS[index] * pit.level, now.dt / 3600, index == 1
    # Both references move with the pipe. The recent one remembers some of the doubt that it was taken under.
    side.recent += now.pipe[index]
    side.recent += (level + now.doubt / 2 - side.recent) * share(now.dt, mud.SMOOTH_S)
    side.settled += now.pipe[index] + min(SIGNS[index] * pit.trend, 0.0) * hours
    side.settled += (level - side.settled) * share(now.dt, 4 * mud.SMOOTH_S)
    rest = max(side.recent - now.doubt / 2, side.settled)  # coming back from a dip is no gain

    hole = now.new_hole if loss else 0.0
    trend = clip(-pit.trend, 0, 3) * hours if loss else 0.0
    drifts = [QUICK_DRIFT[index] * hours + max(hole, trend), SLOW_DRIFT[index] * hours + hole]
    limit = max(settings.limit, NOISE_LIMITS[index] * pit.noise) / settings.sensitivity
    plain_slow_limit = limit + SLOW_MARGIN / settings.sensitivity
    limits = [0.65 * limit if side.backed_s else limit, plain_slow_limit + (alarm.patience if loss else 0.0)]
    # With the pumps off the well cannot draw on the pits: a fall is pipe being filled.
    loose = state.handling.worked_s > 0 or now.no_pumps or (loss and now.long_stop)
    if blind_stop:
        drifts[QUICK] += TRIP_DRIFT * hours
        limits[QUICK] = max(limit, TRIP_LIMIT)
    if loose or blind_stop:
        limits[SLOW] = plain_slow_limit = max(settings.wide_limit, limit)

    score, leader, excess = -math.inf, QUICK, 0.0
    for number, test in enumerate(side.tests):
        test.ceiling += drifts[number] + now.slack + now.pipe[index]
        test.age_s += now.dt
        floor = max(level, rest) if loose and number == QUICK else rest
        if floor + now.doubt < test.ceiling or (loose and number == QUICK):
            test.ceiling, test.origin, test.age_s = floor + now.doubt, floor, 0.0
        excess = level - now.doubt - test.ceiling
        if excess / limits[number] > score:
            score, leader = excess / limits[number], number

    ringing = bool(alarm.cause) and alarm.side == index
    side.departure_s += now.dt
    if ringing:
        _follow_alarm(state, settings, SLOW_DRIFT[index] * hours / 2 + hole + now.slack + now.pipe[index], now)
    elif not pit.jump_bins:
        # A true change passes through a part of the limit in the bin before. A spike does not, unless it
        # straddles two bins, and then it is steep: wait for a third. So may a transfer be: wait until that shows.
        waiting = 5 if now.returns_known and abs(now.returns_change) < 0.06 else 2
        steep = SIGNS[index] * now.change > settings.transfer_rate * hours and side.departure_s <= waiting * now.dt
        confirmed = score > 1 and ((side.score > 0.35 and not steep) or now.ramp)
        possible = not loss or bool(state.balance.pumps.on) or excess > settings.wide_limit
        if confirmed and possible and (not alarm.cause or SIGNS[index] * pit.rate > 0):
            _start_alarm(state, index, leader, now)
        elif score < 0.2:
            side.departure, side.departure_s = level, 0.0
        side.score = score
    return excess > plain_slow_limit and alarm.patience > 0.1


def _start_alarm(state: State, index: int, leader: int, now: Bin) -> None:
    side, alarm, balance = state.sides[index], state.alarm, state.balance
    if alarm.cause:
        _rebase(state, 1 - index, now)
    if index == 0:
        cause = Cause.GAIN_WITH_RETURNS if side.backed_s else Cause.GAIN if balance.pumps.on else Cause.GAIN_PUMPS_OFF
    elif side.backed_s:
        cause = Cause.LOSS_WITH_RETURNS
    else:
        unsure = leader == SLOW and not balance.pipe.hole_alive and not state.handling.was_wide
        cause = Cause.LOSS_OR_NEW_HOLE if unsure else Cause.LOSS
    alarm.cause, alarm.side, alarm.origin = float(cause), float(index), side.tests[leader].origin
    alarm.mark, alarm.age_s, alarm.quiet_s = SIGNS[index] * balance.pit.smooth + 0.1, 0.0, 0.0
    alarm.wait_s = clip(side.tests[leader].age_s, 240, 600)  # what came slowly takes longer to call over


def _follow_alarm(state: State, settings: Settings, allowed: float, now: Bin) -> None:
    """End the alarm once the level has stopped moving its way."""
    alarm = state.alarm
    smooth = SIGNS[int(alarm.side)] * state.balance.pit.smooth
    alarm.age_s += now.dt
    alarm.mark += allowed
    alarm.quiet_s += now.dt / 2 if now.doubt > 0.5 else now.dt  # a connection hides a slow event
    if smooth > alarm.mark:
        alarm.mark, alarm.quiet_s = smooth + 0.1, 0.0
    if alarm.quiet_s > alarm.wait_s:
        if alarm.cause == Cause.LOSS_OR_NEW_HOLE:
            alarm.patience = min(2 * alarm.patience + 1.5, settings.wide_limit)
        alarm.cause = 0.0
        _rebase(state, int(alarm.side), now)


def _report(state: State, flagged: bool, blind_stop: bool, falling: bool, now: Bin) -> None:
    feed, alarm, handling, pit = state.feed, state.alarm, state.handling, state.balance.pit
    if alarm.cause:
        side, sign = state.sides[int(alarm.side)], SIGNS[int(alarm.side)]
        feed.cause, feed.volume = alarm.cause, pit.level - sign * alarm.origin
        feed.rate = (pit.level - sign * side.departure) * 3600 / max(side.departure_s, now.dt)
        return
    settling = now.doubt > (0.1 if feed.cause in (Cause.FLOWBACK, Cause.PUMP_CHANGE) else 0.3)
    causes = (
        (now.no_pumps, Cause.NO_PUMPS),
        (now.warming, Cause.WARMING_UP),
        (flagged, Cause.FLAGGED),
        (handling.worked_s > 0, Cause.PITS_WORKED),
        (handling.transfer_s > 0, Cause.TRANSFER),
        (blind_stop, Cause.LONG_STOP),
        (handling.step_s > 0, Cause.STEP),
        (handling.tripping_s > 0 and now.long_stop, Cause.TRIPPING),
        (settling and state.balance.pumps.steady_s >= feed.age_s, Cause.WARMING_UP),
        (settling, Cause.PUMP_CHANGE if state.balance.pumps.on else Cause.FLOWBACK),
        (falling, Cause.STEADY_FALL),
    )
    feed.cause = float(next((cause for applies, cause in causes if applies), Cause.STEADY))
    moving = feed.cause in (Cause.FLAGGED, Cause.TRANSFER, Cause.STEP)
    feed.volume, feed.rate = (handling.volume, pit.rate) if moving else (0.0, pit.trend)
