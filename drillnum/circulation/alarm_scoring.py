"""Score alarm rules against known events and injected ones, with one code for every rule.

A rule raises an *alarm* when its state turns to gain or loss, unless it was in that state within the last 5 min. It
*catches* an event by raising the matching alarm between `earliest` and `end`. Alarms ahead of a well's first
`earliest`, or anywhere in a well without events, count as *nuisance*; the remaining time is ignored.

To *inject* an event, only the pit volume is made to drift. Starts are spread uniformly over the moments ahead of
`earliest` that open 40 min of pumping within 25% of one pressure. The rule has 30 min to raise a fresh, matching alarm.
"""

import math
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.events import Event
from drillnum._base.records import Log, format_times
from drillnum._base.types import Array, Progress
from drillnum._base.validation import check_whole, make_generator
from drillnum.circulation.alarm_contenders import GAIN, LOSS, Contender, standard_contenders
from drillnum.preprocess.binning import Bins, bin_log
from drillnum.reference.balance import CHANNELS, PIT, PRESSURE
from drillnum.reference.monitor import STEP_S

SAME_ALARM_S = 300.0
STEADY_S, CATCH_S = 2400.0, 1800.0
PRESSURE_UP = 2e6  # Pa; an idle standpipe can read over 1 MPa
RATES = (2.0, 4.0, 6.0, 10.0, 15.0, 20.0, 30.0)  # m3/h
HEADLINE_RATE = 6.0
_CODES = {"gain": GAIN, "loss": LOSS}


class _Injection(NamedTuple):
    row: int  # the first bin that the ramp reaches
    start: float
    kind: str
    rate: float


class _Well(NamedTuple):
    log: Log
    bins: Bins
    sampled: Array  # the mean time of the pit samples behind each bin
    events: list[Event]
    calm_until: float
    injections: list[_Injection]


def alarm_starts(time: Array, in_state: Array) -> Array:
    """When each alarm begins, given the bins that are in one alarm state."""
    entries = in_state & ~np.concatenate([[False], in_state])[:-1]
    since_last = np.diff(time[in_state], prepend=-np.inf)
    return np.asarray(time[in_state][entries[in_state] & (since_last > SAME_ALARM_S)])


def score_alarms(
    logs: Sequence[Log],
    events: Sequence[Event] = (),
    *,
    contenders: Mapping[str, Contender] | None = None,
    injections: int = 700,
    random_state: int = 0,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Score each contender on the logs, and return plain data for JSON; a figure that has no value is None.

    Events are matched to logs by name. `injections` are spread over all the steady time of all the logs, over
    `RATES` and over both kinds, and are the same for every contender.
    """
    if not logs:
        raise InputError("There is no log to score alarms on. Give at least one.")
    names = [log.name for log in logs]
    if events and not any(event.well in names for event in events):
        raise InputError(
            f"The events are of {', '.join(sorted({event.well for event in events}))}, and the logs are "
            f"{', '.join(names)}. Name each event's well as its file or folder is named."
        )
    wells = [_prepare(log, events) for log in logs]
    steady_hours = _draw_injections(wells, check_whole(injections, "injections", 0), make_generator(random_state))
    rules = standard_contenders() if contenders is None else contenders
    scores = {}
    for done, (name, rule) in enumerate(rules.items()):
        if progress:
            progress(done, len(rules), name)
        scores[name] = _score(wells, rule)
    return {
        "wells": names,
        "simulated": [log.name for log in logs if log.simulated],
        "calm_hours": sum(map(_calm_seconds, wells)) / 3600,
        "steady_hours": steady_hours,
        "injections": sum(len(well.injections) for well in wells),
        "contenders": scores,
    }


def _prepare(log: Log, events: Sequence[Event]) -> _Well:
    if "pit_volume" not in log.channels or not len(log):
        raise InputError(f"{log.name} has no pit_volume, which alarms need. Name it with --map pit_volume=COLUMN.")
    own = sorted((event for event in events if event.well == log.name), key=lambda event: event.earliest)
    for event in own:
        if event.end < log.time[0] or event.earliest > log.time[-1]:
            start, first, last = format_times(np.round([event.start, log.time[0], log.time[-1]]), log.clock)
            raise InputError(
                f"{log.name}: the {event.kind} at {start} is outside the log, which runs from {first} to {last}. "
                "Check the event's date and zone, and --date-order."
            )
    since_start = np.where(np.isnan(log.channels["pit_volume"]), np.nan, log.time - log.time[0])
    sampled = bin_log(Log(log.name, log.time, {"t": since_start}), ["t"], STEP_S).values[:, 0] + log.time[0]
    return _Well(log, bin_log(log, CHANNELS, STEP_S), sampled, own, own[0].earliest if own else math.inf, [])


def _calm_seconds(well: _Well) -> float:
    return max(min(well.calm_until, float(well.bins.time[-1])) - float(well.bins.time[0] - STEP_S), 0.0)


def _steady_rows(well: _Well) -> Array:
    """The bins in which an injected event may start."""
    span, time, pressure = round(STEADY_S / STEP_S), well.bins.time, well.bins.values[:, PRESSURE]
    if len(time) <= span:
        return np.empty(0, int)
    windows = np.lib.stride_tricks.sliding_window_view(pressure, span + 1)
    low, high, first = windows.min(axis=1), windows.max(axis=1), pressure[:-span]
    steady = (low > PRESSURE_UP) & (low >= 0.75 * first) & (high <= 1.25 * first)
    return np.flatnonzero(steady & (time[:-span] <= well.calm_until))


def _draw_injections(wells: Sequence[_Well], count: int, rng: np.random.Generator) -> float:
    """Fill in each well's injections, in order of time. Return the hours that they were drawn from."""
    places = [(well, row) for well in wells for row in _steady_rows(well).tolist()]
    for number in range(count if places else 0):
        # One draw from each equal share of the time: as uniform as free draws, with less luck in the result.
        well, row = places[int((number + rng.random()) / count * len(places))]
        start = float(well.bins.time[row]) - STEP_S * rng.random()
        well.injections.append(_Injection(row, start, ("gain", "loss")[number % 2], RATES[number % len(RATES)]))
    for well in wells:
        well.injections.sort()
    return len(places) * STEP_S / 3600


def _rows(bins: Bins, start: int, stop: int) -> Bins:
    return Bins(bins.time[start:stop], bins.values[start:stop], bins.status[start:stop])


def _score(wells: Sequence[_Well], rule: Contender) -> dict[str, Any]:
    by_well: list[dict[str, Any]] = []
    events, injected = [], []
    for well in wells:
        time = well.bins.time
        state, monitored = deepcopy(rule).push(well.bins)
        starts = {kind: alarm_starts(time, state == code) for kind, code in _CODES.items()}
        calm = time < well.calm_until
        by_well.append(
            {
                "well": well.log.name,
                "calm_hours": _calm_seconds(well) / 3600,
                "nuisance_alarms": sum(int(np.sum(times < well.calm_until)) for times in starts.values()),
                "alarm_hours": float(np.sum(calm & ((state == GAIN) | (state == LOSS)))) * STEP_S / 3600,
                "monitored_hours": float(np.sum(calm & monitored)) * STEP_S / 3600,
            }
        )
        events += [_catch(well, event, starts[event.kind]) for event in well.events]
        injected += _inject(well, deepcopy(rule), state)

    def per_calm_hour(name: str) -> float | None:
        hours = sum(row["calm_hours"] for row in by_well)
        return float(sum(row[name] for row in by_well) / hours) if hours else None

    nuisance, watched = per_calm_hour("nuisance_alarms"), per_calm_hour("monitored_hours")
    rate, delay = np.array(injected).reshape(-1, 2).T
    return {
        "nuisance_per_day": None if nuisance is None else 24 * nuisance,
        "share_in_alarm": per_calm_hour("alarm_hours"),
        "share_not_monitored": None if watched is None else max(1 - watched, 0.0),
        "caught": sum(event["caught"] for event in events),
        "events": events,
        "injected": _summarise(rate, delay, rate >= HEADLINE_RATE),
        "injected_by_rate": [{"rate_m3_per_h": value, **_summarise(rate, delay, rate == value)} for value in RATES],
        "by_well": by_well,
    }


def _catch(well: _Well, event: Event, starts: Array) -> dict[str, Any]:
    """The first alarm that catches an event, its delay from `start`, and the pit's change since `earliest`."""
    result: dict[str, Any] = {"well": event.well, "kind": event.kind}
    hits = starts[(starts >= event.earliest) & (starts <= event.end)]
    if not len(hits):
        return {**result, "caught": False, "alarm_time": None, "delay_min": None, "pit_change_m3": None}
    pit = well.bins.values[:, PIT]
    known = ~np.isnan(pit)
    before, after = np.interp([event.earliest, hits[0]], well.bins.time[known], pit[known])
    return {
        **result,
        "caught": True,
        "alarm_time": format_times(hits[:1], well.log.clock)[0],
        "delay_min": float(hits[0] - event.start) / 60,
        "pit_change_m3": float(after - before),
    }


def _inject(well: _Well, rule: Contender, plain_state: Array) -> list[tuple[float, float]]:
    """Each injection's rate and the seconds until its alarm, NaN if there is none. `rule` starts fresh."""
    results, done = [], 0
    for row, start, kind, rate in well.injections:
        rule.push(_rows(well.bins, done, row))
        done, stop = row, row + round(CATCH_S / STEP_S) + 1
        time, values, status = _rows(well.bins, row, stop)
        values = values.copy()
        ramp = rate / 3600 * np.maximum(well.sampled[row:stop] - start, 0)
        values[:, PIT] += ramp if kind == "gain" else -ramp
        first = max(row - round(SAME_ALARM_S / STEP_S) - 1, 0)
        state = np.concatenate([plain_state[first:row], deepcopy(rule).push(Bins(time, values, status))[0]])
        delays = alarm_starts(well.bins.time[first:stop], state == _CODES[kind]) - start
        delays = delays[(delays > 0) & (delays <= CATCH_S)]
        results.append((rate, float(delays[0]) if len(delays) else math.nan))
    return results


def _summarise(rate: Array, delay: Array, chosen: Array) -> dict[str, Any]:
    caught = chosen & ~np.isnan(delay)
    return {
        "count": int(chosen.sum()),
        "share_caught": float(caught.sum() / chosen.sum()) if chosen.any() else None,
        "median_volume_m3": float(np.median(rate[caught] * delay[caught]) / 3600) if caught.any() else None,
        "median_delay_min": float(np.median(delay[caught]) / 60) if caught.any() else None,
    }
