"""The report of `drillnum filtration evaluate`."""

import numpy as np

from drillnum.filtration.evaluation import LAST_TEST, MEAN, PROTOCOLS, Evaluation
from drillnum.filtration.history import arrange
from drillnum.report.document import Document, Figure, Item, Section, Source, Table
from drillnum.report.panels import Band, Line, Panel, Points, cross_plot, thin

_HEADINGS = {"random_rows": "Random rows", "new_well": "New well", "new_well_tracked": "New well + last test"}
_MOST_WELLS_DRAWN = 6


def scores_table(evaluation: Evaluation) -> Table:
    """The protocols side by side, with the baselines first."""
    scores = evaluation.scores()
    names = max(scores.values(), key=len)
    rows: list[list[object]] = [["Checks scored", *(by_name[MEAN]["checks"] for by_name in scores.values())]]
    for key, label, scale in (
        ("rmse_ml", "RMSE (mL)", 1),
        ("mae_ml", "MAE (mL)", 1),
        ("coverage", "Inside the 80% interval (%)", 100),
        ("interval_width_ml", "Interval width (mL)", 1),
    ):
        for name in names:
            cells = [by_name.get(name, {}).get(key) for by_name in scores.values()]
            if any(cell is not None for cell in cells):
                rows.append([f"{label}: {name}", *(None if cell is None else scale * cell for cell in cells)])
    notes = [f"{_HEADINGS[protocol]}: {PROTOCOLS[protocol]}." for protocol in scores]
    if evaluation.wells == 1:
        notes.append("The table has one well, so stretches of it were held out. That says nothing about another well.")
    source = Source(evaluation.checks.name, evaluation.checks.simulated)
    return Table("Errors by protocol", ["Measure", *(_HEADINGS[p] for p in scores)], rows, source, "\n".join(notes))


def evaluation_report(evaluation: Evaluation) -> Document:
    summary = scores_table(evaluation)
    models = [name for name in evaluation.predictions["new_well"] if name != MEAN]
    overall: list[Item] = [summary, *(_cross_plots(evaluation, name, summary.source) for name in models)]
    by_well: list[Item] = [
        _wells_table(evaluation, summary.source),
        _wells_figure(evaluation, models[0], summary.source),
    ]
    return Document(
        f"Filtrate prediction: {evaluation.checks.name}",
        [Section("All wells", overall), Section("Well by well", by_well)],
        "Every prediction comes from a model that was screened, tuned and calibrated without that row.",
    )


def _cross_plots(evaluation: Evaluation, model: str, source: Source) -> Figure:
    measured, panels = evaluation.checks.columns["filtrate"], []
    for protocol, predictions in evaluation.predictions.items():
        predicted = predictions[model][:, 0]
        rows = np.isfinite(predicted)
        if rows.any():
            panels.append(cross_plot("filtrate (mL)", {model: (measured[rows], predicted[rows])}, _HEADINGS[protocol]))
    return Figure(f"Predictions of the {model} model", panels, source, columns=3)


def _wells_table(evaluation: Evaluation, source: Source) -> Table:
    columns = [(p, name) for p in ("new_well", "new_well_tracked") for name in evaluation.predictions[p]]
    rows = []
    for well in dict.fromkeys(evaluation.checks.well.tolist()):
        scores = evaluation.scores(well)
        errors = (scores[protocol][name]["rmse_ml"] if protocol in scores else None for protocol, name in columns)
        rows.append((well, scores["new_well"][MEAN]["checks"], *errors))
    header = ("Well", "Checks", *(f"{_HEADINGS[protocol]}: {name}" for protocol, name in columns))
    return Table("RMSE (mL) on each held-out well", header, rows, source)


def _wells_figure(evaluation: Evaluation, model: str, source: Source) -> Figure:
    history, predictions, panels = arrange(evaluation.checks), evaluation.predictions, []
    for well in np.argsort(-np.bincount(history.well), kind="stable")[:_MOST_WELLS_DRAWN]:
        rows = history.order[history.well[history.order] == well]
        number, rows = thin(np.arange(len(rows))) + 1, thin(rows)
        filtrate, low, high = predictions["new_well_tracked"][model][rows].T
        series: list[Points | Line | Band] = [
            Points("Measured", number, evaluation.checks.columns["filtrate"][rows]),
            Line("With last test", number, filtrate),
            Band("80% interval", number, low, high),
            Line("With no test", number, predictions["new_well"][model][rows, 0], "dashed"),
            Line("Last test repeated", number, predictions["new_well_tracked"][LAST_TEST][rows, 0], "faint"),
        ]
        panels.append(Panel("Mud check (number)", "Filtrate (mL)", series, f"Well {evaluation.checks.well[rows[0]]}"))
    return Figure(f"The {model} model on the held-out wells with the most checks", panels, source)
