"""Error measures: the usual ones, and those of [FV] Appendix B.

Each takes measured values first and predictions second, in the same unit. A measure whose
denominator is zero is NaN, never a number that could pass for a result.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from drillnum._base.errors import InputError
from drillnum._base.types import Array


def _paired(measured: ArrayLike, predicted: ArrayLike) -> tuple[Array, Array]:
    m = np.asarray(measured, dtype=np.float64)
    p = np.asarray(predicted, dtype=np.float64)
    if m.shape != p.shape or m.size == 0:
        raise InputError(
            f"Measured values have shape {m.shape} and predictions {p.shape}. "
            "Give one prediction for each measured value, and at least one."
        )
    return m.ravel(), p.ravel()


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else float("nan")


def _centred(values: Array) -> Array:
    # Shifting by a member first makes a constant column exactly zero, whatever its mean rounds to.
    shifted = values - values[0]
    return np.asarray(shifted - shifted.mean())


def rmse(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Root-mean-square error."""
    m, p = _paired(measured, predicted)
    return float(np.sqrt(np.mean((m - p) ** 2)))


def mae(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Mean absolute error."""
    m, p = _paired(measured, predicted)
    return float(np.mean(np.abs(m - p)))


def r2(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Coefficient of determination, 1 - SSE/SST. Negative when the mean predicts better."""
    m, p = _paired(measured, predicted)
    return 1.0 - _ratio(np.sum((m - p) ** 2), np.sum(_centred(m) ** 2))


def pearson(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Pearson's correlation coefficient R."""
    m, p = map(_centred, _paired(measured, predicted))
    return float(np.clip(_ratio(np.sum(m * p), np.sqrt(np.sum(m * m) * np.sum(p * p))), -1, 1))


def pearson_r2(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Pearson's R, squared: blind to bias and to scale.

    Deviation: [FV] calls this the coefficient of determination. Read as 1 - SSE/SST, its
    Table 4 would give one test set four different variances.
    """
    return pearson(measured, predicted) ** 2


def coverage(measured: ArrayLike, low: ArrayLike, high: ArrayLike) -> float:
    """Share of measured values inside their interval, ends included."""
    m, lower = _paired(measured, low)
    _, upper = _paired(measured, high)
    return float(np.mean((lower <= m) & (m <= upper)))


def relative_error(measured: ArrayLike, predicted: ArrayLike) -> Array:
    """RE = (m - p) / m for each row, signed as [FV] Eq. (1); NaN where m is zero."""
    m, p = _paired(measured, predicted)
    return np.asarray(np.divide(m - p, m, out=np.full_like(m, np.nan), where=m != 0))


def average_relative_error(measured: ArrayLike, predicted: ArrayLike) -> float:
    """ARE: the signed mean of RE as a fraction, over the rows whose measured value is not zero."""
    m, p = _paired(measured, predicted)
    defined = relative_error(m, p)[m != 0]
    return _ratio(defined.sum(), defined.size)


def relative_rmse(measured: ArrayLike, predicted: ArrayLike) -> float:
    """RRMSE: RMSE over the mean measured value."""
    m, p = _paired(measured, predicted)
    return _ratio(rmse(m, p), m.mean())


def a20_index(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Share of predictions within 20% of the measured value."""
    m, p = _paired(measured, predicted)
    # The slack keeps a miss of exactly 20%, such as 3.6 for 3, inside despite rounding.
    return float(np.mean(np.abs(m - p) <= (0.2 + 1e-12) * np.abs(m)))


def performance_index(rrmse: float, correlation: float) -> float:
    """PI = RRMSE / (1 + R), with Pearson's R unsquared. Lower is better."""
    return _ratio(rrmse, 1.0 + correlation)


def overfitting_index(pi_train: float, pi_test: float, n_train: int, n_test: int) -> float:
    """OFI of [FV] Table 5: a weighted mean of the two PIs, so it does not measure their gap."""
    return _ratio((n_train - n_test) * pi_train + 2 * n_test * pi_test, n_train + n_test)


def error_measures(measured: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """One row of [FV] Table 3 or 4, with `r2` (1 - SSE/SST) beside the paper's `pearson_r2`."""
    rrmse = relative_rmse(measured, predicted)
    return {
        "are": average_relative_error(measured, predicted),
        "rmse": rmse(measured, predicted),
        "rrmse": rrmse,
        "pearson_r2": pearson_r2(measured, predicted),
        "pi": performance_index(rrmse, pearson(measured, predicted)),
        "a20": a20_index(measured, predicted),
        "r2": r2(measured, predicted),
    }


SCORED_MEASURES = ("are", "rmse", "rrmse", "pearson_r2", "pi", "a20")
_HIGHER_IS_BETTER = ("pearson_r2", "a20")


def rank_scores(models: Sequence[Mapping[str, float]]) -> list[dict[str, int]]:
    """Score K models on each measure, as [FV] Table 6 does; rows come from `error_measures`.

    Scores count down from K by one for each distinct value, so equals score alike. ARE is ranked
    by its size, and an undefined measure comes last.
    """
    scores: list[dict[str, int]] = [{} for _ in models]
    for measure in SCORED_MEASURES:
        values = np.array([model[measure] for model in models])
        badness = -values if measure in _HIGHER_IS_BETTER else np.abs(values)
        _, ranks = np.unique(badness, return_inverse=True)
        for row, rank in zip(scores, ranks, strict=True):
            row[measure] = len(models) - int(rank)
    return scores
