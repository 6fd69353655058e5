"""Fit a FiltrationModel: screen the rows, validate regressors on held-out wells, calibrate, then fit on all wells."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drillnum._base.archive import digest
from drillnum._base.errors import InputError
from drillnum._base.records import MudChecks
from drillnum._base.types import Array, Progress
from drillnum._base.validation import check_choice, make_generator
from drillnum.filtration.calibration import calibrate
from drillnum.filtration.folds import deal_folds, held_out_units
from drillnum.filtration.history import arrange
from drillnum.filtration.inputs import complete_rows, input_names, input_table, typical_inputs
from drillnum.filtration.screening import screen_outliers
from drillnum.models.melm import MELMRegressor
from drillnum.models.rbf import RBFRegressor
from drillnum.models.scaled import ScaledRegressor
from drillnum.reference.filtrate import Checks, FiltrateSettings

PAPER_MODELS = {"melm": "MELM", "rbf": "RBFNN", "melm-go": "MELM-GO", "rbf-go": "RBFNN-GO"}  # as in [FV] Table 3
MODELS = ("default", *PAPER_MODELS)
MIN_ROWS = 3
_FOLDS = 6
# The default model takes the network that does best on held-out wells. The first is nearly a plane.
_NETWORKS = ((3, None), (4, "go"), (12, "go"))  # centres, optimizer


def paper_regressor(model: str, **changes: Any) -> RBFRegressor | MELMRegressor:
    """Return one of PAPER_MODELS, unfitted, with the settings of [FV] Table 2 but for `changes`."""
    family = RBFRegressor if model.startswith("rbf") else MELMRegressor
    return family.as_published("go" if model.endswith("-go") else None, **changes)


def train(
    checks: MudChecks,
    model: str,
    further_inputs: Sequence[str],
    screen: bool,
    n_jobs: int | None,
    random_state: Any,
    progress: Progress,
) -> tuple[ScaledRegressor, tuple[str, ...], Array, FiltrateSettings, dict[str, Any]]:
    """Return the regressor, the inputs' names and medians, the step's settings, and a description of the data."""
    check_choice(model, "model", MODELS)
    names, rng = input_names(further_inputs), make_generator(random_state)
    complete = complete_rows(checks)
    if complete.sum() < MIN_ROWS:
        raise InputError(
            f"{checks.name} has {complete.sum()} checks with a density, a funnel viscosity and a filtrate. "
            f"Training needs at least {MIN_ROWS}."
        )
    typical = typical_inputs(checks, names)
    X = input_table(checks, names, typical)[complete]
    checks = checks.rows(complete)
    filtrate, history = checks.columns["filtrate"], arrange(checks)
    units = held_out_units(history)
    folds, seed = deal_folds(units, _FOLDS, rng), int(rng.integers(2**31))

    as_published = model != "default"
    target = filtrate if as_published else np.log1p(filtrate)
    candidates = (
        [paper_regressor(model, n_jobs=n_jobs, random_state=seed)]
        if as_published
        else [RBFRegressor(*network, polish=0, n_jobs=n_jobs, random_state=seed) for network in _NETWORKS]
    )
    stages = len(folds) + 2
    progress(0, stages, "screening")
    kept = screen_outliers(X, target, random_state=seed).keep if screen else np.ones(len(X), dtype=bool)

    held_out = np.empty((len(candidates), len(X)))
    for stage, held in enumerate(folds, start=1):
        progress(stage, stages, "validating on held-out wells")
        rows = kept & ~held if (kept & ~held).any() else ~held
        for index, candidate in enumerate(candidates):
            held_out[index, held] = candidate.fit(X[rows], target[rows]).predict(X[held])
    best = int(np.argmin(np.sum((held_out - target) ** 2, axis=1)))
    previous = history.latest(np.ones(len(X), dtype=bool), earlier_day=True)
    settings = calibrate(Checks(X, held_out[best]), filtrate, previous, units, folds, as_published)

    progress(stages - 1, stages, "fitting")
    trained_on = {
        "table": checks.name,
        "simulated": checks.simulated,
        "checks": len(X),
        "wells": np.unique(checks.well).tolist(),
        "test_pairs": int(np.sum(previous >= 0)),
        "screened_lines": checks.line[~kept],
        "sha256": digest(X, filtrate),
    }
    return candidates[best].fit(X[kept], target[kept]), names, typical, settings, trained_on
