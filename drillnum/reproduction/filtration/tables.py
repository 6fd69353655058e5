"""Our counterparts of [FV] Tables 1 to 7, with the printed values beside them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from drillnum.filtration.training import PAPER_MODELS, paper_regressor
from drillnum.optimize import growth
from drillnum.report import Spread, Table
from drillnum.reproduction.filtration import printed
from drillnum.reproduction.filtration.results import COLUMNS, MEAN, MEASURE_NAMES, SUBSETS, Results
from drillnum.reproduction.filtration.trial import BEST, PAPER, PROTOCOLS
from drillnum.stats.metrics import SCORED_MEASURES
from drillnum.stats.summary import summary_statistics

_PRINTED = "printed"
_OURS = tuple(f"Ours, {protocol} protocol" for protocol in PROTOCOLS)
Row = Sequence[object]


def statistics(r: Results) -> Table:
    ours = [summary_statistics(column) for column in (*r.X.T, r.y)]
    return _statistics_table("Table 1. The mud checks", r, ours, printed.CHECKS, printed.TABLE_1)


def unseen_statistics(r: Results) -> Table:
    ours = r.trials[PAPER][0]["unseen"]["statistics"]
    title = "Table 7. The unseen well, first seed"
    return _statistics_table(title, r, ours, printed.UNSEEN_CHECKS, printed.TABLE_7)


def _statistics_table(title: str, r: Results, ours: Sequence[Any], count: int, theirs: Sequence[Row]) -> Table:
    rows: list[Row] = []
    for name, our_row, their_row in zip(COLUMNS, ours, theirs, strict=True):
        rows.append((name, "ours", our_row["count"], *(our_row[key] for key in printed.STATISTICS)))
        rows.append(("", _PRINTED, count, *their_row))
    header = ("Column", "Values", "Checks", "Maximum", "Minimum", "Mean", "Skewness", "Excess kurtosis")
    return Table(title, header, rows, r.source)


def preprocessing(r: Results) -> Table:
    def row(name: str, theirs: object, ours: Any) -> Row:
        return (name, theirs, *(Spread(ours(protocol)) for protocol in PROTOCOLS))

    def dropped(protocol: str) -> Any:
        return r.row_counts(protocol, "screened") - r.row_counts(protocol, "train")

    def mean_filtrate(subset: str) -> Row:
        _, rmse, rrmse, *_ = printed.MEASURES[subset][BEST]
        return row(
            f"Mean filtrate, {subset} (mL)",
            rmse / rrmse,
            lambda protocol: [r.y[trial["rows"][subset]].mean() for trial in r.trials[protocol]],
        )

    share = 100 * printed.OUTLIERS / printed.TRAINING_ROWS
    rows = [
        row("Training rows", printed.TRAINING_ROWS, lambda p: r.row_counts(p, "screened")),
        row("Outliers dropped from them", printed.OUTLIERS, dropped),
        row("Outliers (%)", share, lambda p: 100 * dropped(p) / r.row_counts(p, "screened")),
        row("Test rows, never screened", printed.TEST_ROWS, lambda p: r.row_counts(p, "test")),
        *map(mean_filtrate, SUBSETS),
    ]
    note = "The paper's two means are its RMSE over its RRMSE. A random split would make them nearly equal."
    return Table("The split and the screen", ("Quantity", "Printed", *_OURS), rows, r.source, note)


def tuning(r: Results, changes: Mapping[str, Any]) -> Table:
    used = {name: paper_regressor(name, **changes[name]).get_params() for name in printed.POPULATION}
    rows: list[Row] = []
    for name, settings in used.items():
        rows.append((f"{PAPER_MODELS[name]}: iterations", printed.ITERATIONS, settings["iterations"]))
        rows.append((f"{PAPER_MODELS[name]}: population", printed.POPULATION[name], settings["population"]))
    constants = (growth.P1, growth.P2, growth.P3)
    rows += [(*pair, ours) for pair, ours in zip(printed.GO_CONSTANTS.items(), constants, strict=True)]
    rows.append(("RBFNN: centres", printed.CENTERS, r.trials[PAPER][0]["centers"]))
    rows.append(
        ("MELM-GO: structure iterations", printed.STRUCTURE_ITERATIONS, used["melm-go"]["structure_iterations"])
    )
    for protocol, trial in r.first_trials():
        layers = (printed.HIDDEN, trial["structure"]["hidden"])
        rows.append(
            (f"MELM-GO: layers found, {protocol} protocol, first seed", *("-".join(map(str, h)) for h in layers))
        )
    return Table("Table 2. Settings of the growth optimizer", ("Setting", "Printed", "Ours"), rows, r.source)


def errors(r: Results, subset: str) -> Table:
    rows: list[Row] = []
    for model, label in {**PAPER_MODELS, MEAN: "Training mean"}.items():
        block = [
            (f"ours, {p}", *(Spread(r.measure(p, subset, model, name)) for name in MEASURE_NAMES)) for p in PROTOCOLS
        ]
        theirs = [(_PRINTED, *printed.MEASURES[subset][model], None)] if model != MEAN else []
        rows += _labelled(label, [*theirs, *block])
    title = "Table 3. Errors on the training rows" if subset == "train" else "Table 4. Errors on the test rows"
    note = "ARE is the signed mean of (measured − predicted) / measured. a20 is the share within 20%."
    return Table(title, ("Model", "Protocol", *MEASURE_NAMES.values()), rows, r.source, note)


def overfitting(r: Results) -> Table:
    def gap(protocol: str, model: str) -> Spread:
        return Spread(r.measure(protocol, "test", model, "rmse") - r.measure(protocol, "train", model, "rmse"))

    rows = [
        (
            label,
            printed.OFI[m],
            *(Spread(r.overfitting_index(p, m)) for p in PROTOCOLS),
            *(gap(p, m) for p in PROTOCOLS),
        )
        for m, label in PAPER_MODELS.items()
    ]
    header = ("Model", "OFI, printed", *(f"OFI, {p}" for p in PROTOCOLS), *(f"RMSE gap, {p} (mL)" for p in PROTOCOLS))
    note = "OFI is a weighted mean of the training and test PI. The gap, test less training RMSE, shows overfitting."
    return Table("Table 5. Overfitting index", header, rows, r.source, note)


def scores(r: Results) -> Table:
    rows: list[Row] = []
    for model, label in PAPER_MODELS.items():
        theirs = [cell for subset in SUBSETS for cell in printed.SCORES[subset][model]]
        block: list[Row] = [(_PRINTED, *theirs, printed.TOTAL_SCORE[model])]
        for protocol in PROTOCOLS:
            cells = np.hstack([r.scores(protocol, subset, model) for subset in SUBSETS]).mean(axis=0)
            block.append((f"ours, {protocol}", *cells, Spread(r.total_score(protocol, model))))
        rows += _labelled(label, block)
    note = (
        "The best of the four scores 4; ours are means over seeds. The printed training ARE scores do not follow from "
        "the paper's Table 3."
    )
    return Table("Table 6. Scores", ("Model", "Protocol", *score_names(), "Total"), rows, r.source, note)


def score_names() -> list[str]:
    return [f"{MEASURE_NAMES[name].split()[0]} {subset}" for subset in SUBSETS for name in SCORED_MEASURES]


def unseen_errors(r: Results) -> Table:
    def row(name: str, theirs: object, *path: str) -> Row:
        return (name, theirs, *(Spread(r.values(protocol, "unseen", *path)) for protocol in PROTOCOLS))

    outside = (Spread([100 * t["unseen"]["out_of_range"].mean() for t in r.trials[p]]) for p in PROTOCOLS)
    rows = [
        row("RBFNN-GO: RMSE (mL)", printed.UNSEEN_RMSE, "measures", "rmse"),
        row("Training mean: RMSE (mL)", None, "mean_rmse"),
        row("RBFNN-GO: R² (Pearson)", printed.UNSEEN_R2, "measures", "pearson_r2"),
        row("RBFNN-GO: R² (1 − SSE/SST)", None, "measures", "r2"),
        ("Rows outside the training range (%)", None, *outside),
    ]
    return Table(
        "Errors on the unseen well", ("Quantity", "Printed", *_OURS), rows, r.source, "Each seed draws a well."
    )


def baselines(r: Results) -> Table:
    def test_rmse(model: str) -> list[Spread]:
        return [Spread(r.measure(protocol, "test", model, "rmse")) for protocol in PROTOCOLS]

    def default(key: str) -> list[Spread]:
        return [Spread(r.values(protocol, "default", key)) for protocol in PROTOCOLS]

    alone, tracked = "density and viscosity", "these and an earlier day's last test"
    rows = [
        ("Training mean", "nothing", *test_rmse(MEAN)),
        *((label, alone, *test_rmse(model)) for model, label in PAPER_MODELS.items()),
        ("drillnum's default", alone, *default("untested")),
        ("Repeat the last test", "an earlier day's last test", *default("last_test")),
        ("drillnum's default", tracked, *default("tracked")),
    ]
    note = "The last two rows leave out each well's first day."
    return Table("Test RMSE (mL) beside naive baselines", ("Model", "Given", *_OURS), rows, r.source, note)


def _labelled(label: str, block: Sequence[Row]) -> list[Row]:
    return [(label if index == 0 else "", *row) for index, row in enumerate(block)]
