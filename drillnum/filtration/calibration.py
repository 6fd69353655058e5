"""Learn the settings of the filtrate step from predictions for wells that the regressor had not seen."""

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.filtrate import (
    BASES,
    TEST_ALONE,
    TRACKED,
    Checks,
    FiltrateSettings,
    change_terms,
    untested_level,
)

COVERAGE = 0.8
MIN_PAIRS = 10  # with fewer pairs of successive tests, the last test is simply repeated
_RIDGES = (0.01, 0.1, 1.0, 10.0)  # per pair, on terms of unit size
_CONFIDENCE = 0.95  # with which the regressor must beat the mean to be trusted at all
_RESOLUTION = 0.02  # of a level: about the 0.1 mL to which a filter press is read
_MOST_COVERAGE = 0.96  # however few the wells, the very worst rows do not set the interval
_LEAST_STILL_WIDTH = 0.1
_RANGE_SLACK = 1e-6  # so that a training value stays in range after a change of unit, or as a C float


def calibrate(
    held_out: Checks, filtrate: Array, previous: Array, units: Array, folds: list[Array], as_published: bool
) -> FiltrateSettings:
    """Fit trust, tracking and intervals.

    `held_out.regression` comes from regressors fitted without each row's fold, `previous` is the row of the
    well's last test on an earlier day (or -1), and `units` numbers the wells.
    """
    n, level = held_out.inputs.shape[1], np.log1p(filtrate)
    low, high = _padded_range(held_out.inputs)
    level_low, level_high = map(float, _padded_range(level))
    mean_level = float(np.log1p(filtrate.mean()))
    s = FiltrateSettings(
        as_published=as_published,
        input_low=low,
        input_high=high,
        level_low=level_low,
        level_high=level_high,
        mean_level=mean_level,
        trust=1.0,
        change_scale=np.zeros(n),
        change_weight=np.zeros(n + 3),
        gap_weight_alone=0.0,
        still_width=1.0,
        half_width=np.zeros(len(BASES)),
    )
    if not as_published:
        s = s._replace(trust=_trust(untested_level(s, held_out.regression), level, units, folds))

    # The mean is part of the answer, so it too must not have seen the row's well.
    others = (filtrate.sum() - np.bincount(units, filtrate)) / (len(units) - np.bincount(units))
    unseen = untested_level(s, held_out.regression)
    unseen += (1 - s.trust) * (np.log1p(others[units]) - mean_level)
    s = s._replace(half_width=np.full(len(BASES), _half_width(level - unseen, units)))
    if as_published or np.sum(previous >= 0) < MIN_PAIRS:
        return s
    return _with_tracking(s, held_out, level, previous, units, folds)


def _padded_range(values: Array) -> tuple[Array, Array]:
    slack = _RANGE_SLACK * np.abs(values).max(axis=0)
    return values.min(axis=0) - slack, values.max(axis=0) + slack


def _trust(regressed: Array, level: Array, units: Array, folds: list[Array]) -> float:
    """How far to follow the regressor away from the mean, from 0 to 1.

    It is the slope of held-out levels on the regressor's, both about the mean, shrunk to nothing unless the regressor
    beats the mean well after well. A well's rows err together, so each well is one piece of evidence.
    """
    from scipy.special import stdtrit

    mean = np.select(folds, [level[~held].mean() for held in folds])
    promised, delivered = regressed - mean, level - mean
    with_mean, with_regressor = np.bincount(units, delivered**2), np.bincount(units, (delivered - promised) ** 2)
    gains = (np.sqrt(with_mean) - np.sqrt(with_regressor)) / np.sqrt(np.bincount(units))  # in each well's RMSE
    if gains.mean() <= 0:
        return 0.0
    doubt = stdtrit(len(gains) - 1, _CONFIDENCE) * gains.std(ddof=1) / np.sqrt(len(gains)) / gains.mean()
    slope = np.clip(promised @ delivered / (promised @ promised), 0, 1)
    return float(slope * max(0, 1 - doubt**4))  # a soft threshold: nothing at the limit, 94% at twice the evidence


def _half_width(errors: Array, units: Array) -> float:
    """The size that a new error stays within with chance COVERAGE, as in conformal prediction.

    Among n independent errors, the k-th smallest exceeds a new one with chance k / (n + 1). A well's errors are
    alike, so n lies between the number of wells and of rows, and few wells widen the interval.
    """
    sizes = np.abs(errors)
    centred = sizes - sizes.mean()
    by_well, wells = np.bincount(units, centred), len(np.unique(units))
    n = np.clip(len(sizes) * (centred @ centred) / max(by_well @ by_well, 1e-300), wells, len(sizes))
    share = min((COVERAGE * (n + 1) - 0.5) / n, _MOST_COVERAGE)
    return max(float(np.quantile(sizes, share, method="hazen")), _RESOLUTION)


def _with_tracking(
    s: FiltrateSettings, checks: Checks, level: Array, previous: Array, units: Array, folds: list[Array]
) -> FiltrateSettings:
    """Fit how the level moves from one day's last test to the next day's checks."""
    rows = np.flatnonzero(previous >= 0)
    before, folds = previous[rows], [held[rows] for held in folds]
    now, last = (Checks(checks.inputs[index], checks.regression[index]) for index in (rows, before))
    rise = level[rows] - level[before]

    usual = np.sqrt(np.mean((now.inputs - last.inputs) ** 2, axis=0))
    moves = usual > _RANGE_SLACK * np.abs(checks.inputs).max(axis=0)
    s = s._replace(change_scale=np.divide(1, usual, out=np.zeros_like(usual), where=moves))
    terms, movement = change_terms(s, now, level[before], last)
    weights, errors = _validated_ridge(terms, rise, folds)
    gap = untested_level(s, now.regression) - level[before]
    (gap_weight_alone,), errors_alone = _validated_ridge(gap[:, None], rise, folds)

    # The size of the error, fitted as a straight line in the movement, says how far the interval may narrow.
    still, moved = np.linalg.lstsq(np.column_stack([1 - movement, movement]), np.abs(errors), rcond=None)[0]
    still_width = max(float(still / moved), _LEAST_STILL_WIDTH) if moved > abs(still) else 1.0
    half_width = s.half_width.copy()
    half_width[TEST_ALONE] = _half_width(errors_alone, units[rows])
    half_width[TRACKED] = _half_width(errors / (still_width + (1 - still_width) * movement), units[rows])
    return s._replace(
        change_weight=weights, gap_weight_alone=float(gap_weight_alone), still_width=still_width, half_width=half_width
    )


def _validated_ridge(terms: Array, target: Array, folds: list[Array]) -> tuple[Array, Array]:
    """Return ridge weights, with the penalty that does best on held-out folds, and its errors there."""
    size = np.maximum(np.sqrt(np.mean(terms**2, axis=0)), _RESOLUTION)  # rounding noise is not scaled up
    terms = terms / size

    def solve(rows: Array | slice, ridge: float) -> Array:
        A = terms[rows]
        return np.linalg.solve(A.T @ A + (1 + ridge * len(A)) * np.eye(len(size)), A.T @ target[rows])

    errors = np.empty((len(_RIDGES), len(target)))
    for index, ridge in enumerate(_RIDGES):
        for held in folds:
            errors[index, held] = target[held] - terms[held] @ solve(~held, ridge)
    best = int(np.argmin(np.sum(errors**2, axis=1)))
    return solve(slice(None), _RIDGES[best]) / size, errors[best]
