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
_SLIP_DISTANCE = 8.0  # deviations beyond which a test is taken for a typing slip, and counts in nothing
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
    X, checks = input_table(checks, names, typical)[complete], checks.rows(complete)
    as_published, seed = model != "default", int(rng.integers(2**31))
    target = checks.columns["filtrate"] if as_published else np.log1p(checks.columns["filtrate"])

    stages = _FOLDS + 2
    progress(0, stages, "screening")
    kept, credible = _screen(X, target, seed) if screen else np.ones((2, len(X)), dtype=bool)
    trained_on = {
        "table": checks.name,
        "simulated": checks.simulated,
        "checks": len(X),
        "wells": np.unique(checks.well).tolist(),
        "screened_lines": checks.line[~kept],
        "sha256": digest(X, checks.columns["filtrate"]),
    }
    X, target, kept, checks = X[credible], target[credible], kept[credible], checks.rows(credible)

    history = arrange(checks)
    units = held_out_units(history)
    folds, candidates = deal_folds(units, _FOLDS, rng), _candidates(model, n_jobs, seed)
    held_out = np.empty((len(candidates), len(X)))
    for stage, held in enumerate(folds, start=1):
        progress(stage, stages, "validating on held-out wells")
        rows = kept & ~held if (kept & ~held).any() else ~held
        for index, candidate in enumerate(candidates):
            held_out[index, held] = candidate.fit(X[rows], target[rows]).predict(X[held])
    best = int(np.argmin(np.sum((held_out - target) ** 2, axis=1)))
    previous = history.latest(np.ones(len(X), dtype=bool), earlier_day=True)
    settings = calibrate(Checks(X, held_out[best]), checks.columns["filtrate"], previous, units, folds, as_published)
    trained_on["test_pairs"] = int(np.sum(previous >= 0))

    progress(stages - 1, stages, "fitting")
    return candidates[best].fit(X[kept], target[kept]), names, typical, settings, trained_on


def _screen(X: Array, target: Array, seed: int) -> tuple[Array, Array]:
    """Mark the rows that pass the paper's screen, and those that are at least no slip of the pen."""
    found = screen_outliers(X, target, random_state=seed)
    return found.keep, found.distances <= _SLIP_DISTANCE


def _candidates(model: str, n_jobs: int | None, seed: int) -> list[RBFRegressor | MELMRegressor]:
    if model in PAPER_MODELS:
        return [paper_regressor(model, n_jobs=n_jobs, random_state=seed)]
    return [RBFRegressor(*network, polish=0, n_jobs=n_jobs, random_state=seed) for network in _NETWORKS]
