"""The mud volume balance behind the monitor, one bin at a time. Twin of csrc/runtime/balance.c.

It turns the pit volume into a *level* that stays put in a healthy well: flowback is taken out, and so are
spikes and tanks switched in or out. It also says how far pumps and pipe leave that level in doubt.
Volumes are m3, rates m3/h and times seconds. Index 0 is the gain side and index 1 the loss side.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

CHANNELS = (
    "pit_volume", "standpipe_pressure", "flow_in", "flow_out", "flow_out_percent", "bit_depth", "hole_depth",
    "trip_tank_volume", "transfer",
)  # fmt: skip
# No sensor reads beyond these, so such a value is a fault and counts as missing.
LARGEST = (1e4, 2e8, 0.2, 1.0, 1e3, 2e4, 2e4, 1e3, math.inf)
PIT, PRESSURE, FLOW_IN, FLOW_OUT, PADDLE, BIT_DEPTH, HOLE_DEPTH, TRIP_TANK, TRANSFER = range(9)
SIGNS = (1.0, -1.0)

LONG_STOP_S = 1200.0  # longer than a connection: a trip or a wait
SMOOTH_S = 150.0
RUNNING_FLOW = 0.002  # m3/s
FAST_DRAIN_S, SLOW_DRAIN_S = 30.0, 150.0  # flowback is a mix of these two lags on the pump rate
UNSEEN_FLOWBACK = 8.0  # what a first pump stop may bring
STRING_FILL = 4.0  # what empty pipe and lines may take after a long stop
PIPE_AREA = 0.016  # m2: closed-end 5.5 in pipe, the most that a metre of string displaces


@dataclass(slots=True)
class Pumps:
    """The pump rate as a *drive*, sqrt(pressure / 10 MPa), which is nearly proportional to flow."""

    on: float = 0.0
    drive: float = 0.0
    peak: float = 0.3
    flow_per_drive: float = 0.0
    anchor: float = 0.0  # the drive behind a dead band
    fast: float = 0.0
    slow: float = 0.0
    unsettled: float = 0.0  # recent changes of drive that the pits are still answering
    drained: float = 0.0  # 1 during a long stop, fading after it
    steady_s: float = 0.0
    off_s: float = 0.0
    disagree_s: float = 0.0


@dataclass(slots=True)
class Flowback:
    """Least squares of the pit's changes on those of the two lags, over the last few connections."""

    fast: float = 0.0
    slow: float = 0.0
    ff: float = 0.0
    fs: float = 0.0
    ss: float = 0.0
    fy: float = 0.0
    sy: float = 0.0
    seen: float = 0.0  # pump stops and starts learnt from


@dataclass(slots=True)
class Returns:
    """Return flow against its own usual reading, so that a paddle needs no calibration."""

    paddle: float = 0.0  # 1 once the paddle has read anything; it is then used in place of the meter
    last: float = 0.0
    still_s: float = 0.0
    usual: float = 0.0
    drive: float = 0.0  # at which `usual` holds
    noise: float = 0.05
    learnt_s: float = 0.0


@dataclass(slots=True)
class Pipe:
    bit: float = math.nan
    deepest: float = math.nan
    trip_tank: float = math.nan
    bit_alive: float = 0.0  # 1 once the channel has moved
    hole_alive: float = 0.0
    cuttings: float = 0.0  # metres of hole whose cuttings are still on their way up
    drilled: float = 0.0  # metres, and the mud that they took, over about the last 100
    taken: float = 0.0


@dataclass(slots=True)
class Pit:
    last: float = 0.0
    level: float = 0.0
    smooth: float = 0.0
    rate: float = 0.0
    trend: float = 0.0  # the rate over the last quiet hour
    noise: float = 0.12
    learnt_s: float = 0.0
    jump_bins: float = 0.0  # a jump is held back until it shows itself a spike, a step or a ramp
    jump: float = 0.0
    jump_s: float = 0.0


@dataclass(slots=True)
class Balance:
    pumps: Pumps = field(default_factory=Pumps)
    flowback: Flowback = field(default_factory=Flowback)
    returns: Returns = field(default_factory=Returns)
    pipe: Pipe = field(default_factory=Pipe)
    pit: Pit = field(default_factory=Pit)


@dataclass(slots=True)
class Bin:
    """What one bin shows. The caller sets the first four fields."""

    dt: float
    restart: bool
    quiet: bool  # nothing is going on, so the bin may be learnt from
    warming: bool
    no_pumps: bool = False  # neither pressure nor flow in
    long_stop: bool = False
    doubt: float = 0.0  # how far the level may be off just now; it passes as the pits settle
    slack: float = 0.0  # how far it may have moved for good, either way, through pump changes
    pipe: tuple[float, float] = (0.0, 0.0)  # gain and loss that pipe and trip tank may account for
    new_hole: float = 0.0  # loss that new hole may account for, beyond what it usually takes
    returns_known: bool = False
    returns_change: float = 0.0  # as a share of the usual reading
    change: float = 0.0  # of the level
    step: float = 0.0  # a jump of the pit that was taken out of the level
    ramp: bool = False  # a held jump has just proved to be a fast, lasting change


def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def share(dt: float, time_constant: float) -> float:
    """How much of the way a first-order lag goes in `dt`."""
    return 1.0 - math.exp(-dt / time_constant)


def step(balance: Balance, values: Sequence[float], transfer_rate: float, hole_area: float, now: Bin) -> None:
    """Take in one bin that has a pit volume, and fill in `now`."""
    pumps, pit = balance.pumps, balance.pit
    _read_pumps(pumps, values, now)
    if now.restart:
        _restart(balance, values)
    change = values[PIT] - pit.last
    pit.last = values[PIT]
    change += _flowback(pumps, balance.flowback, change, now)
    change += _pipe(balance.pipe, pumps, values, now)
    change += _new_hole(balance.pipe, pit, values[HOLE_DEPTH], hole_area, change, now)
    _returns(balance, values, transfer_rate, now)
    _move_level(pit, change, transfer_rate, now)
    _learn_noise(pit, pumps, transfer_rate, now)


def _read_pumps(pumps: Pumps, values: Sequence[float], now: Bin) -> None:
    pressure, flow = values[PRESSURE], values[FLOW_IN]
    # An idle standpipe can read 1-2 MPa, from trapped pressure or a gauge's offset.
    pressed = pressure > clip(4e6 * pumps.peak * pumps.peak, 7e5, 2e6)
    root = math.sqrt(pressure / 1e7) if pressed else 0.0
    flowing = flow > RUNNING_FLOW
    if flowing and pumps.flow_per_drive == 0:
        pumps.flow_per_drive = flow / root if pressed else 0.02
    elif flowing and pressed and pumps.steady_s > 120:
        ratio = min(flow / root, 2 * pumps.flow_per_drive)
        pumps.flow_per_drive += (ratio - pumps.flow_per_drive) * share(now.dt, 2000)
    has_flow = pumps.flow_per_drive > 0 and not math.isnan(flow)
    now.no_pumps = math.isnan(pressure) and not has_flow
    if now.no_pumps:
        return
    drive = root
    if has_flow:
        drive = flow / pumps.flow_per_drive if flowing else 0.0
    if has_flow and not math.isnan(pressure):
        # Stroke counters run on after a stop and pressure stays trapped, so believe the lower sign.
        # When they disagree for long, one is broken: believe the one that says the pumps run.
        pumps.disagree_s = pumps.disagree_s + now.dt if flowing != pressed else 0.0
        if pumps.disagree_s > 600:
            drive = max(drive, root)
            if not pumps.on:
                pumps.drained = 1.0  # the stop was a false one, so trust nothing about this start
        else:
            drive = min(drive, 1.3 * math.sqrt(max(pressure - 3e5, 0.0) / 1e7))
    pumps.drive = drive
    pumps.peak = max(pumps.peak * (1 - now.dt / 86400), drive, 0.3)
    pumps.on = float(drive > 0.1 * pumps.peak)


def _restart(balance: Balance, values: Sequence[float]) -> None:
    """Forget where the pits were, and keep what has been learnt about the rig."""
    pumps, pit = balance.pumps, balance.pit
    if pit.last == 0:
        pumps.anchor = pumps.fast = pumps.slow = pumps.drive
        pumps.off_s = 0.0 if pumps.on else LONG_STOP_S
    else:
        pumps.unsettled = 0.3 * pumps.peak  # a connection may have passed unseen
    pumps.steady_s = 0.0
    pit.last = values[PIT]
    pit.level = pit.smooth = pit.rate = pit.jump_bins = 0.0
    balance.pipe.bit = balance.pipe.deepest = balance.pipe.trip_tank = math.nan


def _flowback(pumps: Pumps, model: Flowback, change: float, now: Bin) -> float:
    """Return the mud that went into the lines in this bin, and learn from the pit's `change`."""
    dt, peak = now.dt, pumps.peak
    # Filling the pipe, or circulating for some minutes, does not end a trip.
    pumps.off_s = max(pumps.off_s - 2 * dt, 0.0) if pumps.on else min(pumps.off_s + dt, 2 * LONG_STOP_S)
    now.long_stop = not pumps.on and pumps.off_s > LONG_STOP_S
    pumps.drained = 1.0 if now.long_stop else pumps.drained * (1 - share(dt, 600))

    anchor = clip(pumps.anchor, pumps.drive - 0.03 * peak, pumps.drive + 0.03 * peak)
    moved = abs(anchor - pumps.anchor)
    pumps.anchor = anchor
    pumps.steady_s = 0.0 if moved > 0.01 * peak else pumps.steady_s + dt
    settled = pumps.unsettled * share(dt, SLOW_DRAIN_S)
    pumps.unsettled += moved - settled
    fast = (pumps.drive - pumps.fast) * share(dt, FAST_DRAIN_S)
    slow = (pumps.drive - pumps.slow) * share(dt, SLOW_DRAIN_S)
    pumps.fast += fast
    pumps.slow += slow

    held = model.fast * fast + model.slow * slow
    size = max(model.fast + model.slow, 1 / peak)
    unknown = (UNSEEN_FLOWBACK * math.exp(-2 * model.seen) + STRING_FILL * pumps.drained) / peak
    unknown += size * math.exp(-model.seen / 2)
    now.doubt = (0.7 * size + 0.3 * unknown) * pumps.unsettled
    now.slack = 0.15 * size * moved + unknown * settled

    plausible = abs(change + held) < 0.5 + now.doubt + unknown * pumps.unsettled
    if now.quiet and plausible and pumps.unsettled > 0.05 * peak and pumps.drained < 0.3:
        _learn_flowback(model, fast, slow, -change, peak)
    return held


def _learn_flowback(model: Flowback, fast: float, slow: float, held: float, peak: float) -> None:
    travel = abs(slow) / peak
    keep = math.exp(-travel / 12)  # six connections
    model.seen += travel
    model.ff = keep * model.ff + fast * fast
    model.fs = keep * model.fs + fast * slow
    model.ss = keep * model.ss + slow * slow
    model.fy = keep * model.fy + fast * held
    model.sy = keep * model.sy + slow * held
    ff, ss = model.ff + 0.002 * peak * peak, model.ss + 0.002 * peak * peak
    determinant = ff * ss - model.fs * model.fs
    model.fast = (model.fy * ss - model.sy * model.fs) / determinant
    model.slow = (model.sy * ff - model.fy * model.fs) / determinant


def _pipe(pipe: Pipe, pumps: Pumps, values: Sequence[float], now: Bin) -> float:
    """Allow for steel and the trip tank. Return what the well put into the trip tank."""
    bit, tank = values[BIT_DEPTH], values[TRIP_TANK]
    # A dead band keeps heave and sensor noise from adding up. A leap is a corrected depth, or a null.
    run_in = 0.0
    if abs(bit - pipe.bit) < 2 * now.dt:
        run_in = clip(pipe.bit, bit - 0.5, bit + 0.5) - pipe.bit
        pipe.bit += run_in
    else:
        pipe.bit = bit
    pipe.bit_alive = float(not math.isnan(bit) and (pipe.bit_alive > 0 or run_in != 0))
    filled = 0.0
    if math.isnan(tank) or math.isnan(pipe.trip_tank):
        pipe.trip_tank = tank
    else:
        filled = clip(pipe.trip_tank, tank - 0.03, tank + 0.03) - pipe.trip_tank
        pipe.trip_tank += filled

    # With pumps and pipe still, a trip tank that creeps is a flow check. Otherwise it trades with the pits.
    watching = not pumps.on and run_in == 0 and abs(filled) < 24 * now.dt / 3600
    traded = 0.0 if watching else filled
    now.pipe = (PIPE_AREA * max(run_in, 0.0) + max(-traded, 0.0), PIPE_AREA * max(-run_in, 0.0) + max(traded, 0.0))
    return filled - traded


def _new_hole(pipe: Pipe, pit: Pit, depth: float, hole_area: float, change: float, now: Bin) -> float:
    """Return the mud that new hole took in this bin: so much a metre as of late, up to the largest bit's share."""
    metres = 0.0
    if not abs(depth - pipe.deepest) < 40:
        pipe.deepest = depth
    elif depth > pipe.deepest:
        metres = min(depth - pipe.deepest, now.dt / 40)
        pipe.deepest = depth
    pipe.hole_alive = float(not math.isnan(depth) and (pipe.hole_alive > 0 or metres > 0))
    # The pits fall as the cuttings leave at the shakers.
    arrived = (pipe.cuttings + metres) * share(now.dt, 600)
    pipe.cuttings += metres - arrived
    area = clip(pipe.taken / (pipe.drilled + 3), 0, hole_area)
    now.new_hole = (hole_area - area) * max(metres, arrived)
    if now.quiet and metres > 0 and now.doubt + now.slack < 0.1 and abs(change) < 6 * pit.noise:
        keep = math.exp(-arrived / 100)
        pipe.drilled, pipe.taken = keep * pipe.drilled + arrived, keep * pipe.taken - change
    return area * arrived


def _returns(balance: Balance, values: Sequence[float], transfer_rate: float, now: Bin) -> None:
    returns, pumps = balance.returns, balance.pumps
    if values[PADDLE] > 0 and not returns.paddle:
        returns.paddle, returns.usual = 1.0, 0.0
    reading = values[PADDLE] if returns.paddle else values[FLOW_OUT]
    returns.still_s = 0.0 if abs(reading - returns.last) > 1e-9 else returns.still_s + now.dt
    if math.isnan(reading):
        return
    returns.last = reading
    if not pumps.on or pumps.steady_s < 60:
        return
    off_rate = abs(pumps.drive - returns.drive) / pumps.drive
    if returns.usual <= 0 or off_rate > 0.15:
        returns.usual, returns.drive, returns.learnt_s = reading, pumps.drive, 0.0
        return
    change = reading / returns.usual - 1
    now.returns_change = math.copysign(max(abs(change) - off_rate, 0.0), change)
    now.returns_known = returns.learnt_s >= 120 and (returns.still_s < 600 or reading <= 0)
    # Returns are usual only if the pits are at rest, or a loss under way would be learnt as usual.
    at_rest = now.quiet and abs(balance.pit.rate) < transfer_rate / 3
    if at_rest or now.warming or (now.returns_known and abs(now.returns_change) < 0.03):
        returns.learnt_s += now.dt
        weight = now.dt / clip(returns.learnt_s, now.dt, 600)
        returns.usual += min(reading - returns.usual, returns.usual) * weight
        returns.drive += (pumps.drive - returns.drive) * weight
        deviation = min(abs(now.returns_change), 3 * returns.noise + 0.01)
        returns.noise += (deviation - returns.noise) * now.dt / min(returns.learnt_s + 300, 1800)


def _move_level(pit: Pit, change: float, transfer_rate: float, now: Bin) -> None:
    hours = now.dt / 3600
    sudden = transfer_rate * hours + 3 * pit.noise + 0.3 * now.doubt + now.slack
    rate, passed = change / hours, change
    if abs(change) > sudden and (not pit.jump_bins or abs(change) > 3 * abs(pit.jump)):
        # A step that began at the very end of a bin starts the count again.
        pit.jump = change + (pit.jump if pit.jump_bins else 0.0)
        pit.jump_bins, pit.jump_s, passed = 1.0, now.dt, 0.0
    elif pit.jump_bins:
        pit.jump_bins += 1
        pit.jump += change
        pit.jump_s += now.dt
        mean_rate = pit.jump * 3600 / pit.jump_s
        passed = 0.0
        if abs(pit.jump) < 0.8 * sudden:  # a spike, and it has gone
            passed, pit.jump_bins = pit.jump, 0.0
        elif pit.jump_bins == 3:
            pit.jump_bins = 0.0
            if abs(mean_rate) > transfer_rate and change / pit.jump < 0.15:  # it stopped: a step
                now.step, pit.level = pit.jump, pit.smooth
                pit.rate = rate = 0.0
            else:
                passed, now.ramp = pit.jump, True
                pit.rate = rate = mean_rate
    now.change = passed
    pit.level += passed
    pit.rate += (rate - pit.rate) * share(now.dt, 40)


def _learn_noise(pit: Pit, pumps: Pumps, transfer_rate: float, now: Bin) -> None:
    follow = share(now.dt, SMOOTH_S)
    ahead = pit.level - pit.smooth
    pit.smooth += ahead * follow
    if not now.quiet or now.doubt + now.slack >= 0.1 or pit.jump_bins or abs(pit.rate) >= transfer_rate / 2:
        return
    pit.learnt_s += now.dt
    deviation = min(abs(ahead), 3 * pit.noise + 0.01, 1.0)
    pit.noise += (deviation - pit.noise) * now.dt / min(pit.learnt_s + 300, 1800)
    if pumps.on:
        pit.trend += (clip(ahead * follow * 3600 / now.dt, -5, 5) - pit.trend) * now.dt / min(pit.learnt_s + 900, 3600)
