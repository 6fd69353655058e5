"""The trials of one study, and the measures that tables, figures and claims all take from them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from drillnum._base.records import MudChecks
from drillnum._base.types import Array
from drillnum.filtration.training import PAPER_MODELS
from drillnum.report import Source
from drillnum.reproduction.filtration.trial import paper_units
from drillnum.stats import metrics

SUBSETS = ("train", "test")
MEAN = "mean"
COLUMNS = DENSITY, VISCOSITY, FILTRATE = ("Density (pcf)", "Funnel viscosity (s/qt)", "Filtrate (mL)")
MEASURE_NAMES = {
    "are": "ARE",
    "rmse": "RMSE (mL)",
    "rrmse": "RRMSE",
    "pearson_r2": "R² (Pearson)",
    "pi": "PI",
    "a20": "a20",
    "r2": "R² (1 − SSE/SST)",
}


class Results:
    """Methods take a protocol and return one value for each seed."""

    def __init__(self, checks: MudChecks, trials: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
        self.checks, self.trials = checks, trials
        self.source = Source(checks.name, checks.simulated)
        self.X, self.y = paper_units(checks)
        self._measures = {protocol: [self._measure_all(t) for t in runs] for protocol, runs in trials.items()}

    def first_trials(self) -> list[tuple[str, Mapping[str, Any]]]:
        """Each protocol with its first seed's trial, which the figures show."""
        return [(protocol, runs[0]) for protocol, runs in self.trials.items()]

    def values(self, protocol: str, *path: Any) -> Array:
        """Follow a path of keys into each trial."""
        found: Sequence[Any] = self.trials[protocol]
        for key in path:
            found = [item[key] for item in found]
        return np.array(found)

    def measure(self, protocol: str, subset: str, model: str, name: str) -> Array:
        return np.array([measures[subset][model][name] for measures in self._measures[protocol]])

    def row_counts(self, protocol: str, subset: str) -> Array:
        return np.array([len(trial["rows"][subset]) for trial in self.trials[protocol]])

    def overfitting_index(self, protocol: str, model: str) -> Array:
        pis = (self.measure(protocol, subset, model, "pi") for subset in SUBSETS)
        counts = (self.row_counts(protocol, subset) for subset in SUBSETS)
        return np.array([metrics.overfitting_index(*row) for row in zip(*pis, *counts, strict=True)])

    def scores(self, protocol: str, subset: str, model: str) -> Array:
        """(seeds, scored measures)"""
        ranked = (metrics.rank_scores([m[subset][name] for name in PAPER_MODELS]) for m in self._measures[protocol])
        return np.array([list(scores[list(PAPER_MODELS).index(model)].values()) for scores in ranked])

    def total_score(self, protocol: str, model: str) -> Array:
        return np.sum([self.scores(protocol, subset, model) for subset in SUBSETS], axis=(0, 2))

    def importance(self, protocol: str) -> Array:
        """(seeds, inputs) mean absolute Shapley values"""
        return np.array([np.abs(trial["shapley"]).mean(axis=0) for trial in self.trials[protocol]])

    def _measure_all(self, trial: Mapping[str, Any]) -> dict[str, dict[str, dict[str, float]]]:
        rows = trial["rows"]
        predicted = {**trial["predicted"], MEAN: np.full(len(self.y), self.y[rows["train"]].mean())}
        return {
            subset: {
                name: metrics.error_measures(self.y[rows[subset]], p[rows[subset]]) for name, p in predicted.items()
            }
            for subset in SUBSETS
        }
