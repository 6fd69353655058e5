"""Our counterparts of [FV] Figures 4 to 15. Those that show single checks show the first seed."""

import numpy as np

from drillnum.filtration.analysis import NOISE_LEVELS, TEST_SHARES
from drillnum.filtration.training import PAPER_MODELS
from drillnum.report import Band, Bars, Figure, HeatMap, Line, Mark, Panel, Points, Radar, cross_plot, thin
from drillnum.reproduction.filtration import printed
from drillnum.reproduction.filtration.results import COLUMNS, DENSITY, FILTRATE, SUBSETS, VISCOSITY, Results
from drillnum.reproduction.filtration.tables import score_names
from drillnum.reproduction.filtration.trial import PAPER, PROTOCOLS
from drillnum.stats.summary import correlation_matrix

SPLITS = tuple(f"{100 - share * 100:.0f}/{share * 100:.0f}" for share in TEST_SHARES)
_QUANTITY = "filtrate (mL)"


def _title(protocol: str, subject: str = "") -> str:
    return f"{subject}, {protocol} protocol" if subject else f"{protocol.capitalize()} protocol"


def correlations(r: Results) -> Figure:
    matrix = correlation_matrix(dict(zip(COLUMNS, (*r.X.T, r.y), strict=True)))
    heat = HeatMap("Column", "Column", "Pearson's R", COLUMNS, COLUMNS, matrix, limits=(-1, 1))
    rows = thin(np.arange(len(r.y)))
    scatter = Panel(DENSITY, VISCOSITY, [Points("Mud checks", r.X[rows, 0], r.X[rows, 1], r.y[rows], FILTRATE)])
    return Figure(
        "Figure 4. Correlations", [heat, scatter], r.source, "The paper finds both inputs rising with filtrate."
    )


def split_ratios(r: Results) -> Figure:
    panels = []
    for protocol in PROTOCOLS:
        bars = []
        for key, label in (("train", "RBFNN, training"), ("test", "RBFNN, test"), ("mean", "Training mean, test")):
            by_seed = r.values(protocol, "splits", key).mean(axis=2)
            bars.append(Bars(label, by_seed.mean(axis=0), by_seed.std(axis=0, ddof=1)))
        unit = "rows" if protocol == PAPER else "wells"
        panels.append(Panel("RMSE (mL)", f"Training/test (% of {unit})", bars, _title(protocol), SPLITS))
    note = "Whiskers are the standard deviation over seeds. The paper chose 90/10 by this error."
    return Figure("Figure 5. Split ratios", panels, r.source, note)


def outliers(r: Results) -> Figure:
    panels = []
    for protocol, trial in r.first_trials():
        measured, keep = r.y[trial["rows"]["screened"]], trial["screen"]["keep"]
        predicted = measured - trial["screen"]["residuals"]
        groups = {
            f"{name} ({rows.sum()})": (measured[rows], predicted[rows])
            for name, rows in (("Kept", keep), ("Outliers", ~keep))
        }
        panels.append(cross_plot(_QUANTITY, groups, _title(protocol)))
    note = f"Out-of-fold predictions of the Gaussian process for the training rows. The paper drops {printed.OUTLIERS}."
    return Figure("Figure 6. Outliers", panels, r.source, note)


def _convergence(label: str, histories: np.ndarray) -> list[Line | Band]:
    steps = np.arange(histories.shape[1])
    return [
        Line(label, steps, histories.mean(axis=0)),
        Band(f"{label}, range", steps, histories.min(axis=0), histories.max(axis=0)),
    ]


def structure_search(r: Results) -> Figure:
    panels = [
        Panel(
            "Iteration",
            "Training RMSE (mL)",
            _convergence("Best structure", r.values(p, "structure", "structure_history")),
            _title(p),
        )
        for p in PROTOCOLS
    ]
    note = "Mean and range over seeds. The paper's search improves until iteration 35 of 40."
    return Figure("Figure 7. Search for the MELM's structure", panels, r.source, note)


def cross_plots(r: Results, subset: str) -> Figure:
    panels = []
    for model, label in PAPER_MODELS.items():
        groups = {}
        for protocol, trial in r.first_trials():
            rows = trial["rows"][subset]
            groups[_title(protocol)] = (r.y[rows], trial["predicted"][model][rows])
        panels.append(cross_plot(_QUANTITY, groups, f"{label} (printed RMSE {printed.MEASURES[subset][model][1]} mL)"))
    title = (
        "Figure 8. Predictions for the training rows"
        if subset == "train"
        else "Figure 10. Predictions for the test rows"
    )
    return Figure(title, panels, r.source)


def convergence(r: Results) -> Figure:
    panels = []
    for protocol in PROTOCOLS:
        series = [
            s for m in printed.POPULATION for s in _convergence(PAPER_MODELS[m], r.values(protocol, "history", m))
        ]
        panels.append(Panel("Iteration", "Training RMSE (mL)", series, _title(protocol)))
    ends = " and ".join(f"{printed.MEASURES['train'][m][1]} mL ({PAPER_MODELS[m]})" for m in printed.POPULATION)
    return Figure("Figure 9. Convergence", panels, r.source, f"Mean and range over seeds. The paper ends at {ends}.")


def score_radar(r: Results) -> Figure:
    unit, rings = "Score (4 is best)", (1, 2, 3, 4)
    theirs = {label: [c for subset in SUBSETS for c in printed.SCORES[subset][m]] for m, label in PAPER_MODELS.items()}
    panels = [Radar(unit, rings, score_names(), theirs, "Printed")]
    for protocol in PROTOCOLS:
        ours = {
            label: np.hstack([r.scores(protocol, subset, model) for subset in SUBSETS]).mean(axis=0).tolist()
            for model, label in PAPER_MODELS.items()
        }
        panels.append(Radar(unit, rings, score_names(), ours, _title(protocol)))
    return Figure("Figure 11. Scores", panels, r.source, "Ours are means over seeds.", columns=3)


def noise(r: Results) -> Figure:
    panels = []
    for protocol in PROTOCOLS:
        lines = [
            Line(label, 100 * np.array(NOISE_LEVELS), r.values(protocol, "noise", model).mean(axis=0), "marked")
            for model, label in PAPER_MODELS.items()
        ]
        title = _title(protocol, "Training rows" if protocol == PAPER else "Test rows")
        panels.append(Panel("Noise (% of each input's standard deviation)", "R² (Pearson)", lines, title))
    note = "Means over seeds. In the paper RBFNN-GO declines slowest, and all decline faster beyond 20 to 25%."
    return Figure("Figure 12. Noise on the inputs", panels, r.source, note)


def shapley(r: Results) -> Figure:
    panels, inputs = [], (DENSITY, VISCOSITY)
    for protocol, trial in r.first_trials():
        X, values = r.X[trial["rows"]["examined"]], trial["shapley"]
        rank = X.argsort(axis=0).argsort(axis=0) * 100 / len(X)
        jitter = np.arange(2) + np.random.default_rng(0).uniform(-0.3, 0.3, X.shape)
        label = "Training rows" if protocol == PAPER else "Test rows"
        swarm = Points(label, values.ravel(), jitter.ravel(), rank.ravel(), "Input's value (percentile)")
        panels.append(Panel("Shapley value (mL)", "Input", [swarm], _title(protocol), inputs))
        sizes = r.importance(protocol)
        bars = Bars("Mean and spread over seeds", sizes.mean(axis=0), sizes.std(axis=0, ddof=1))
        panels.append(Panel("Mean |Shapley value| (mL)", "Input", [bars], _title(protocol), inputs))
    note = "Exact values, against the training rows. The paper finds viscosity the more influential input."
    return Figure("Figure 13. Shapley values of RBFNN-GO", panels, r.source, note)


def dependence(r: Results) -> Figure:
    panels: list[Panel | HeatMap] = []
    for protocol, trial in r.first_trials():
        surface, checks = trial["dependence"], Points("Training rows", *r.X[thin(trial["rows"]["train"])].T)
        density, viscosity = surface["grids"]
        panels.append(
            HeatMap(
                DENSITY, VISCOSITY, FILTRATE, density, viscosity, surface["values"].T, _title(protocol), points=checks
            )
        )
    for column, name in enumerate((DENSITY, VISCOSITY)):
        lines = [Line(_title(p), t["dependence"]["grids"][column], t["curves"][column]) for p, t in r.first_trials()]
        panels.append(Panel(name, "Mean predicted filtrate (mL)", lines))
    note = "Away from the dots the surface rests on no data. The paper's peaks at high density and low viscosity."
    return Figure("Figure 14. Partial dependence of RBFNN-GO", panels, r.source, note)


def unseen_well(r: Results) -> Figure:
    first = r.trials[PAPER][0]["rows"]
    shown = thin(np.arange(len(first["unseen"])))
    series: list[Points | Line | Mark] = [
        Points("Measured", shown + 1, r.y[first["unseen"][shown]]),
        *(Line(_title(p, "RBFNN-GO"), shown + 1, t["unseen"]["predicted"][shown]) for p, t in r.first_trials()),
        Mark("Training mean", [r.y[first["train"]].mean()], "y"),
    ]
    panel = Panel("Mud check (number)", FILTRATE, series, f"Well {r.checks.well[first['unseen'][0]]}")
    note = f"The paper prints an RMSE of {printed.UNSEEN_RMSE} mL and an R² of {printed.UNSEEN_R2} for its well."
    return Figure("Figure 15. The unseen well", [panel], r.source, note)
