"""Score filtrate models beside naive baselines. Screening, tuning and calibration all happen inside each fold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.records import MudChecks, check_record
from drillnum._base.types import Array, Progress
from drillnum._base.validation import make_generator
from drillnum.filtration.folds import deal_folds, held_out_units
from drillnum.filtration.history import arrange
from drillnum.filtration.inputs import complete_rows, without_tests
from drillnum.filtration.model import FiltrationModel
from drillnum.filtration.training import MIN_ROWS
from drillnum.stats import metrics

PROTOCOLS = {
    "random_rows": "Random 10-fold, no test given: the paper's kind of split, with each well on both sides",
    "new_well": "Wells held out, no test given",
    "new_well_tracked": "Wells held out, given the last test of an earlier day and none of the same day",
}
MEAN, LAST_TEST = "mean", "last test"
_RANDOM_FOLDS, _MOST_WELL_FOLDS = 10, 20


@dataclass(frozen=True)
class Evaluation:
    """Out-of-fold predictions for the complete rows of a table."""

    checks: MudChecks
    # By protocol, then by model or baseline: (rows, 3) filtrate, low and high in mL. What is not given is NaN.
    predictions: Mapping[str, Mapping[str, Array]]

    @property
    def wells(self) -> int:
        return len(np.unique(self.checks.well))

    def scores(self, well: str | None = None) -> dict[str, dict[str, dict[str, Any]]]:
        """Scores by protocol, then by model or baseline, over all wells or one. A protocol with no rows is left out."""
        measured = self.checks.columns["filtrate"]
        chosen = np.ones(len(measured), dtype=bool) if well is None else self.checks.well == well
        scores = {}
        for protocol, predictions in self.predictions.items():
            rows = chosen & np.isfinite(predictions[MEAN][:, 0])
            if rows.any():
                scores[protocol] = {name: _score(measured[rows], p[rows]) for name, p in predictions.items()}
        return scores


def evaluate(
    checks: MudChecks,
    models: Mapping[str, FiltrationModel] | None = None,
    *,
    random_state: Any = 0,
    progress: Progress | None = None,
) -> Evaluation:
    """Run PROTOCOLS for each of the unfitted `models`; by default, for the default model.

    Each well is held out in turn, or 20 groups of wells if there are more. A table of one well is cut into five
    stretches instead, which says nothing about another well.
    """
    check_record(checks, MudChecks)
    models = models or {"default": FiltrationModel(random_state=random_state)}
    complete = complete_rows(checks)
    scored, rng = checks.rows(complete), make_generator(random_state)
    if len(scored) < _RANDOM_FOLDS:
        raise InputError(f"{checks.name} has {len(scored)} complete checks. Evaluating needs at least {_RANDOM_FOLDS}.")
    history, measured = arrange(scored), scored.columns["filtrate"]
    by_row = deal_folds(np.arange(len(scored)), _RANDOM_FOLDS, rng)
    by_well = deal_folds(held_out_units(history), _MOST_WELL_FOLDS, rng)
    if min(np.sum(~held) for held in by_well) < MIN_ROWS:
        raise InputError(
            f"{checks.name}: with its largest well held out, fewer than {MIN_ROWS} checks are left to train on. "
            "Add wells, or evaluate that well alone."
        )

    found = {protocol: {name: np.full((len(scored), 3), np.nan) for name in (MEAN, *models)} for protocol in PROTOCOLS}
    folds = [*(("random_rows", held) for held in by_row), *(("new_well", held) for held in by_well)]
    untested = without_tests(scored)
    for done, (protocol, held) in enumerate(folds):
        found[protocol][MEAN][held, 0] = measured[~held].mean()
        for name, template in models.items():
            if progress:
                progress(done, len(folds), name)
            model = template.copy_with().fit(scored.rows(~held))
            found[protocol][name][held] = np.column_stack(model.predict(untested)[:3])[held]
            if protocol == "new_well":
                found["new_well_tracked"][name][held] = np.column_stack(model.predict(scored, same_day=False)[:3])[held]

    previous = history.latest(np.ones(len(scored), dtype=bool), earlier_day=True)
    repeated = np.full((len(scored), 3), np.nan)
    repeated[:, 0] = measured[previous]
    baselines = {MEAN: found["new_well"][MEAN].copy(), LAST_TEST: repeated}
    found["new_well_tracked"] = baselines | {name: found["new_well_tracked"][name] for name in models}
    for predictions in found["new_well_tracked"].values():
        predictions[previous < 0] = np.nan
    return Evaluation(scored, found)


def _score(measured: Array, predicted: Array) -> dict[str, Any]:
    filtrate, low, high = predicted.T
    has_interval = np.isfinite(low).all()
    return {
        "checks": len(measured),
        "rmse_ml": metrics.rmse(measured, filtrate),
        "mae_ml": metrics.mae(measured, filtrate),
        "coverage": metrics.coverage(measured, low, high) if has_interval else None,
        "interval_width_ml": float(np.mean(high - low)) if has_interval else None,
    }
