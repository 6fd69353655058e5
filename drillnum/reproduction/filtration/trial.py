"""One pass through [FV] Figure 1, under one protocol and one seed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from drillnum._base.records import MudChecks
from drillnum._base.types import Array
from drillnum.filtration.analysis import noise_robustness, split_sensitivity, verify_on_well
from drillnum.filtration.folds import held_out_units, random_split
from drillnum.filtration.history import arrange
from drillnum.filtration.inputs import without_tests
from drillnum.filtration.interpret import partial_dependence, shapley_values
from drillnum.filtration.model import FiltrationModel
from drillnum.filtration.screening import screen_outliers
from drillnum.filtration.training import PAPER_MODELS, paper_regressor
from drillnum.io.units import KG_M3_PER_PCF
from drillnum.report import thin
from drillnum.stats import metrics

PAPER, LEAK_FREE = PROTOCOLS = ("paper's", "leak-free")
TEST_SHARE = {PAPER: 0.1, LEAK_FREE: 0.2}  # of the rows, and of the wells
LEAST_WELLS = 3  # one to train on, one to test on, and the unseen one
BEST = "rbf-go"  # the model that the paper interprets and verifies


def paper_units(checks: MudChecks) -> tuple[Array, Array]:
    """Return the inputs in pcf and s/qt, and the filtrate in mL."""
    columns = checks.columns
    return np.column_stack([columns["density"] / KG_M3_PER_PCF, columns["funnel_viscosity"]]), columns["filtrate"]


def run_trial(checks: MudChecks, protocol: str, seed: int, changes: Mapping[str, Any], jobs: int) -> dict[str, Any]:
    """Set one well aside, split the rest, screen the training rows, then fit and examine the four models.

    `changes` holds, by model, the settings that differ from the paper's.
    """
    X, y = paper_units(checks)
    rng = np.random.default_rng(seed)
    wells = held_out_units(arrange(checks), LEAST_WELLS)
    sizes = np.bincount(wells)
    unseen = wells == rng.choice(np.flatnonzero(sizes >= np.median(sizes)))  # the same under both protocols
    rest = np.flatnonzero(~unseen)
    units = rest if protocol == PAPER else wells[rest]
    held = random_split(units, TEST_SHARE[protocol], rng)
    train, test = rest[~held], rest[held]
    screen = screen_outliers(X[train], y[train], random_state=seed)
    kept = train[screen.keep]

    # The paper adds noise to, and explains, rows that the model was fitted on.
    examined = thin(kept if protocol == PAPER else test)
    fitted = {
        name: paper_regressor(name, **changes.get(name, {}), n_jobs=jobs, random_state=seed).fit(X[kept], y[kept])
        for name in PAPER_MODELS
    }
    best, melm = fitted[BEST], fitted["melm-go"]
    return {
        "rows": {
            "train": kept,
            "test": test,
            "unseen": np.flatnonzero(unseen),
            "screened": train,
            "examined": examined,
        },
        "screen": {"residuals": screen.residuals, "keep": screen.keep},
        "splits": split_sensitivity(fitted["rbf"], X[rest], y[rest], wells=units, random_state=seed),
        "predicted": {name: model.predict(X) for name, model in fitted.items()},
        "history": {name: model.history_ for name, model in fitted.items() if model.optimizer},
        "structure": {name: getattr(melm, f"{name}_") for name in ("hidden", "structure_history")},
        "centers": len(best.weights_),
        "noise": {
            name: noise_robustness(model, X[examined], y[examined], X[kept], random_state=seed)["pearson_r2"]
            for name, model in fitted.items()
        },
        "shapley": shapley_values(best, X[examined], X[thin(kept)]).values,
        "dependence": partial_dependence(best, X[kept], (0, 1))._asdict(),
        "curves": [partial_dependence(best, X[kept], column).values for column in range(2)],
        "unseen": verify_on_well(best, X[unseen], y[unseen], X[kept], y[kept]),
        "default": _default_model(checks, train, test, seed),
    }


def _default_model(checks: MudChecks, train: Array, test: Array, seed: int) -> dict[str, float]:
    """Test RMSE of drillnum's own model and of the naive baselines, without and with an earlier day's test."""
    y = checks.columns["filtrate"]
    model = FiltrationModel(random_state=seed).fit(checks.rows(train))
    previous = arrange(checks).latest(np.ones(len(y), dtype=bool), earlier_day=True)
    tracked = test[previous[test] >= 0]
    errors = {"untested": metrics.rmse(y[test], model.predict(without_tests(checks)).filtrate_ml[test])}
    for name, predicted in (("tracked", model.predict(checks, same_day=False).filtrate_ml), ("last_test", y[previous])):
        errors[name] = metrics.rmse(y[tracked], predicted[tracked]) if len(tracked) else float("nan")
    return errors
