"""Gaussian-process regression with the ARD exponential kernel, which [FV] Section 4.2 screens outliers with."""

from typing import Any, Literal, overload

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import check_positive, check_shape, check_whole, make_generator
from drillnum.backend.regressors import in_blocks
from drillnum.models.scaled import SHARED_STATE, ScaledRegressor
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.gaussian_process import (
    covariance_root,
    gp_deviation,
    gp_predict,
    mean_and_weights,
    negative_log_likelihood,
)

MAX_POINTS = 5000  # one factorization, which Ctrl-C must wait for, takes about a second
_TUNING_POINTS = 1000  # enough to fix a few settings; the cost grows with the cube
_LENGTH_RANGE = (1e-3, 1e4)  # in scaled units, where each input spans 2
_SIGNAL_RANGE, _NOISE_RANGE = (1e-3, 1e2), (1e-2, 1e1)  # in standard deviations of the target
_SETTLED = 1e-3  # slope of the log likelihood per distinct input at which tuning stops


class GaussianProcessRegressor(ScaledRegressor):
    """A constant mean, the kernel `signal^2 exp(-r)` with one length per input, and white noise.

    The kernel's settings maximize the marginal likelihood.

    Args:
        max_points: With more distinct inputs than this, a random subsample of them is fitted. The settings are
            tuned on at most 1,000.
        warm_start: Start tuning from the last fit's settings, which is quicker on similar data.

    Fitted: `lengths_` and `points_` (in the units of `scaler_`), `counts_` (rows at each point), `signal_` and
    `noise_` (standard deviations in the target's unit), `weights_` and `intercept_`.
    """

    _saved = (*SHARED_STATE, "points_", "counts_", "lengths_", "signal_", "noise_")
    points_: Array
    counts_: Array
    lengths_: Array
    signal_: float
    noise_: float

    def __init__(self, *, max_points: int = 2000, warm_start: bool = False, random_state: Any = 0) -> None:
        self.max_points = max_points
        self.warm_start = warm_start
        self.random_state = random_state

    @overload
    def predict(self, X: Any, return_std: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: Any, return_std: Literal[True]) -> tuple[Array, Array]: ...
    def predict(self, X: Any, return_std: bool = False) -> Array | tuple[Array, Array]:
        """Return each row's posterior mean and, if asked, the standard deviation of a new measurement there."""
        table = self._prediction_data(X)
        mean = self._predict_with(gp_predict, table, self.points_, self.lengths_)
        if not return_std:
            return mean
        if self.signal_ == 0:
            return mean, np.zeros_like(mean)
        root = covariance_root(self.points_, self.counts_, self.lengths_, self.signal_, self.noise_)
        return mean, in_blocks(
            lambda rows: gp_deviation(rows, self.points_, self.lengths_, self.signal_, self.noise_, root),
            self.scaler_.transform(table),
            len(root),
        )

    def _fit_scaled(self, rows: DistinctRows) -> None:
        rng = make_generator(self.random_state)
        rows = rows.subsample(check_whole(self.max_points, "max_points", high=MAX_POINTS), rng)
        self.points_, self.counts_ = rows.X, rows.counts
        center = np.average(rows.y, weights=rows.counts)
        spread = float(np.sqrt((rows.counts @ (rows.y - center) ** 2 + rows.scatter.sum()) / rows.counts.sum()))
        if spread == 0:
            self.lengths_, self.signal_, self.noise_ = np.ones(self.n_features_in_), 0.0, 0.0
            self.weights_, self.intercept_ = np.zeros(len(rows.y)), float(center)
            return
        rows = rows._replace(y=rows.y / spread, scatter=rows.scatter / spread**2)
        settings = self._tune(rows.subsample(_TUNING_POINTS, rng), spread)
        self.lengths_, signal, noise = settings[:-2], float(settings[-2]), float(settings[-1])
        mean, alpha = mean_and_weights(covariance_root(rows.X, rows.counts, self.lengths_, signal, noise), rows.y)
        self.signal_, self.noise_ = signal * spread, noise * spread
        self.weights_, self.intercept_ = signal**2 * alpha * spread, mean * spread

    def _tune(self, rows: DistinctRows, spread: float) -> Array:
        """Return the most likely lengths, signal and noise of targets that were divided by `spread`."""
        from scipy.optimize import minimize

        def objective(log_settings: Array) -> tuple[float, Array]:
            value, gradient = negative_log_likelihood(log_settings, rows)
            return value / len(rows.y), gradient / len(rows.y)

        if self.warm_start and len(getattr(self, "lengths_", ())) == self.n_features_in_:
            start = [*self.lengths_, self.signal_ / spread, self.noise_ / spread]
        else:
            # With many inputs, lengths of one deviation would leave all points uncorrelated and the slope zero.
            start = [*(rows.X.std(axis=0) * np.sqrt(self.n_features_in_)), 0.5**0.5, 0.5**0.5]
        bounds = np.array([*[_LENGTH_RANGE] * self.n_features_in_, _SIGNAL_RANGE, _NOISE_RANGE])
        first = np.log(np.clip(start, *bounds.T))
        options = {"gtol": _SETTLED, "maxiter": 200}
        return np.exp(minimize(objective, first, jac=True, method="L-BFGS-B", bounds=np.log(bounds), options=options).x)

    def _check_saved(self) -> None:
        count = np.size(self.counts_)
        self._check_shared_state(count)
        check_shape(self.points_, "points_", (count, self.n_features_in_))
        check_shape(self.counts_, "counts_", (count,))
        check_shape(self.lengths_, "lengths_", (self.n_features_in_,))
        check_positive(self.signal_, "signal_", or_zero=True)
        check_positive(self.noise_, "noise_", or_zero=self.signal_ == 0)
        if min(self.counts_.min(), self.lengths_.min()) <= 0:
            raise InputError("counts_ or lengths_ holds a value that is not positive")
