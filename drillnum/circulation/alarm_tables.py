"""The result of `score_alarms` as tables of text, for a terminal or a report."""

from typing import Any, NamedTuple

from drillnum.circulation.alarm_scoring import HEADLINE_RATE, RATES


class AlarmTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def alarm_tables(result: dict[str, Any]) -> list[AlarmTable]:
    """A summary, then the known events and the injected ones where there are any."""
    scores = result["contenders"]
    events = next(iter(scores.values()))["events"]
    simulated = len(result["simulated"])
    data = "simulated data" if simulated == len(result["wells"]) else "partly simulated" if simulated else "real data"
    span = "before the events" if events else "with no known event, so every alarm counts as a nuisance"
    summary = AlarmTable(
        f"Alarms over {result['calm_hours']:.1f} h {span} ({data}); injected: {HEADLINE_RATE:g} m3/h or more",
        ["rule", "nuisance/day", "in alarm", "not monitored", "events caught", "injected caught", "m3 at alarm"],
        [
            [
                name,
                _show(score["nuisance_per_day"], ".1f"),
                _show(score["share_in_alarm"], ".1%"),
                _show(score["share_not_monitored"], ".1%"),
                f"{score['caught']} of {len(events)}" if events else "-",
                _show(score["injected"]["share_caught"], ".1%"),
                _show(score["injected"]["median_volume_m3"], ".2f"),
            ]
            for name, score in scores.items()
        ],
    )
    known = AlarmTable(
        "Known events: minutes from the labelled start to the alarm (pit change by then, m3)",
        ["rule", *(f"{event['well']} {event['kind']}" for event in events)],
        [[name, *map(_event_cell, score["events"])] for name, score in scores.items()],
    )
    injected = AlarmTable(
        f"{result['injections']} events injected into {result['steady_hours']:.1f} h of steady pumping: "
        "share caught, median m3 and minutes at the alarm",
        ["rule", *(f"{rate:g} m3/h" for rate in RATES)],
        [[name, *map(_injected_cell, score["injected_by_rate"])] for name, score in scores.items()],
    )
    return [summary] + [known] * bool(events) + [injected] * bool(result["injections"])


def _show(value: float | None, pattern: str) -> str:
    return "-" if value is None else format(value, pattern)


def _event_cell(event: dict[str, Any]) -> str:
    return f"{event['delay_min']:+.1f} ({event['pit_change_m3']:+.1f})" if event["caught"] else "missed"


def _injected_cell(score: dict[str, Any]) -> str:
    share = _show(score["share_caught"], ".0%")
    return (
        f"{share} {score['median_volume_m3']:.2f} {score['median_delay_min']:.1f}" if score["share_caught"] else share
    )
