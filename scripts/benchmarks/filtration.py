"""The filtrate model and its analyses, through Python and the command line."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Options, Row, best_times, check_agreement, peer, run_drillnum
from drillnum import FiltrationModel, MudChecks, RBFRegressor
from drillnum.datasets import simulate_mud
from drillnum.filtration.interpret import partial_dependence, shapley_values
from drillnum.io import write_mud_checks


def run(options: Options) -> Iterator[Row | str]:
    for inputs, rows in ((2, 40),) if options.smoke else ((2, 200), (2, 1260), (6, 200)):
        yield from _analyses(inputs, rows)
    for rows in (100,) if options.smoke else (1260, 100_000):
        yield from _model(simulate_mud(checks=rows, wells=max(4, rows // 75), random_state=1), options)
    yield "Shapley values and partial dependence: both sides call the same fitted RBF network, on unrounded inputs."


def _analyses(inputs: int, rows: int) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, inputs))  # no repeats, which would favour us
    model = RBFRegressor(28, None).fit(X, np.sin(X).sum(axis=1) + X[:, 0] * X[:, 1])
    size, background = f"{rows} rows x {inputs} inputs", X[:100]

    def ours() -> np.ndarray:
        return shapley_values(model, X, background).values

    if shap := peer("shap"):
        explainer = shap.explainers.Exact(model.predict, shap.maskers.Independent(background, len(background)))
        check_agreement(ours(), explainer(X, silent=True).values, 1e-6, "Shapley values")
        seconds, theirs = best_times(ours, lambda: explainer(X, silent=True), rounds=2)
        yield Row("Exact Shapley values", size, seconds, "shap Exact", theirs)
    if inspection := peer("sklearn.inspection"):
        for chosen in ([0], [0, 1]):

            def mine(chosen: list[int] = chosen) -> np.ndarray:
                return partial_dependence(model, X, chosen, points=20).values

            def sklearn(chosen: list[int] = chosen) -> np.ndarray:
                found = inspection.partial_dependence(model, X, chosen, percentiles=(0, 1), grid_resolution=20)
                return found["average"][0]

            check_agreement(mine(), sklearn(), 1e-9, "Partial dependences")
            seconds, theirs = best_times(mine, sklearn, rounds=2)
            yield Row(f"Partial dependence, {len(chosen)}-D", size, seconds, "scikit-learn", theirs)


def _model(checks: MudChecks, options: Options) -> Iterator[Row]:
    size, model = f"{len(checks):,} checks", FiltrationModel()
    yield Row("FiltrationModel.fit", size, *best_times(lambda: model.fit(checks), rounds=1))
    yield Row("FiltrationModel.predict", size, *best_times(lambda: model.predict(checks)))
    yield Row("FiltrationModel.predict_check", "1 check", *best_times(lambda: model.predict_check(1200, 45)))

    table, saved = options.scratch / "checks.csv", options.scratch / "model.npz"
    write_mud_checks(checks, table)
    for command, words in (("train", (table, "-o", saved)), ("predict", (saved, table))):
        seconds, megabytes = run_drillnum("filtration", command, *words)
        yield Row(f"drillnum filtration {command}", size, seconds, note=f"peak {megabytes:.0f} MB")
