"""The report of `drillnum loss evaluate`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from drillnum._base.records import Log
from drillnum.circulation.alarm_tables import alarm_tables
from drillnum.circulation.forecast_scoring import HeldOutWell, summarize_forecasts
from drillnum.report.document import Document, Figure, Item, Section, Source, Table
from drillnum.report.panels import Band, Bars, Line, Panel, thin

_COMPARED = {"trend": "Last trend", "ridge": "Ridge", "model": "Model"}
_MOST_WELLS_NAMED, _MOST_WELLS_DRAWN = 3, 12


def wells_source(logs: Sequence[Log]) -> Source:
    name = ", ".join(log.name for log in logs) if len(logs) <= _MOST_WELLS_NAMED else f"{len(logs)} wells"
    return Source(name, any(log.simulated for log in logs))


def evaluation_report(logs: Sequence[Log], held_out: Sequence[HeldOutWell], alarms: dict[str, Any] | None) -> Document:
    """Show the results of `hold_out_wells` and of `score_alarms`. Either may be empty."""
    source, sections = wells_source(logs), []
    if held_out:
        sections.append(Section("Forecasts", _forecast_items(held_out, source)))
    if alarms:
        tables = [Table(table.title, table.header, table.rows, source) for table in alarm_tables(alarms)]
        sections.append(Section("Alarms", [*tables, _alarm_figure(alarms["contenders"], source)]))
    return Document(f"Losses and kicks: {source.name}", sections)


def _forecast_items(held_out: Sequence[HeldOutWell], source: Source) -> list[Item]:
    summary = summarize_forecasts(held_out)
    change = f"change in pit volume over {summary['horizon_s'] / 60:.3g} min"
    by_well = [(well["name"], well["errors"]) for well in summary["wells"]]
    by_state = [(state.replace("_", " "), errors) for state, errors in summary["by_state"].items()]
    drawn = held_out[:_MOST_WELLS_DRAWN]
    note = f"These are the first {len(drawn)} wells." if len(drawn) < len(held_out) else ""
    return [
        f"The {summary['recipe']} recipe forecasts the {change}, holding out {summary['held_out']}. "
        'Ratios are to "no change", so below 1 is skill.',
        _errors_table("Well", [*by_well, ("Mean", summary["mean"])], source),
        _errors_table("Rig state", by_state, source),
        Figure(f"The {change} on each held-out well", list(map(_forecast_panel, drawn)), source, note, columns=1),
    ]


def _errors_table(group: str, scores: Sequence[tuple[str, Mapping[str, Any]]], source: Source) -> Table:
    header = [group, "Bins"]
    for measure in ("MAE", "RMSE"):
        header += [f"No change {measure} (m³)", *(f"{name} ({measure} ratio)" for name in _COMPARED.values())]
    rows = []
    for title, errors in scores:
        row = [title, errors["model"].get("bins")]
        for measure in ("mae", "rmse"):
            row += [errors["no_change"][f"{measure}_m3"], *(errors[name][f"{measure}_ratio"] for name in _COMPARED)]
        covered = errors["model"]["coverage"]
        rows.append([*row, None if covered is None else 100 * covered])
    return Table(f"Errors by {group.lower()}", [*header, "Inside the 80% interval (%)"], rows, source)


def _forecast_panel(well: HeldOutWell) -> Panel:
    time, change, low, high = well.forecast
    rows = thin(np.arange(np.argmax(~np.isnan(well.label)), len(time)))
    hours = (time[rows] - time[0]) / 3600
    series: list[Line | Band] = [
        Line("What followed", hours, well.label[rows], "faint"),
        Line("Forecast", hours, change[rows]),
        Band("80% interval", hours, low[rows], high[rows]),
    ]
    return Panel("Time into the log (h)", "Change in pit volume (m³)", series, well.log.name)


def _alarm_figure(scores: Mapping[str, Any], source: Source) -> Figure:
    nuisance = np.array([score["nuisance_per_day"] for score in scores.values()], dtype=np.float64)
    caught = np.array([score["injected"]["share_caught"] for score in scores.values()], dtype=np.float64)
    panels = [
        Panel("Alarms a day", "Rule", [Bars("Nuisance alarms", nuisance)], categories=list(scores)),
        Panel("Share caught (%)", "Rule", [Bars("Injected events", 100 * caught)], categories=list(scores)),
    ]
    return Figure("What each rule costs and catches", panels, source)
