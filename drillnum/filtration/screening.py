"""The cross-validated GPR-Mahalanobis outlier screen of [FV] Sections 3.1 and 4.2."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from drillnum._base.types import Array
from drillnum._base.validation import as_table, as_target, check_positive, check_whole, make_generator
from drillnum.models.gaussian_process import GaussianProcessRegressor
from drillnum.stats.mahalanobis import mahalanobis_distance


@dataclass(frozen=True)
class Screen:
    """What the screen found, one entry for each row that it was given."""

    residuals: Array  # measured minus predicted out of fold, [FV] Eq. (1)
    distances: Array  # [FV] Eq. (2)
    threshold: float

    @property
    def keep(self) -> Array:
        """True for each row that passed."""
        return self.distances <= self.threshold

    @property
    def dropped(self) -> Array:
        """The indices of the rows that did not pass, ascending."""
        return np.flatnonzero(~self.keep)


def screen_outliers(X: Any, y: Any, *, threshold: float = 2.0, folds: int = 10, random_state: Any = 0) -> Screen:
    """Flag the rows that a Gaussian process, fitted without their fold, misses by over `threshold` deviations.

    Give it training rows only. With fewer rows than folds, nothing is flagged. Above 2,000 distinct inputs each
    fold's process is fitted on a seeded subsample, and every row is still judged.

    Deviation: the paper's threshold is unpublished. It dropped 4.2% of its rows, as 2 does on normal errors.
    """
    table = as_table(X)
    target = as_target(y, len(table))
    threshold, folds = check_positive(threshold, "threshold"), check_whole(folds, "folds", low=2)
    rng = make_generator(random_state)
    residuals = np.zeros(len(target))
    if len(target) < folds:
        return Screen(residuals, residuals.copy(), threshold)
    fold_of_row = rng.permutation(len(target)) % folds
    process = GaussianProcessRegressor(warm_start=True, random_state=rng)
    for fold in range(folds):
        held = fold_of_row == fold
        residuals[held] = target[held] - process.fit(table[~held], target[~held]).predict(table[held])  # (1)
    return Screen(residuals, mahalanobis_distance(residuals, center=0), threshold)  # (2)
