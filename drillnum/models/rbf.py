"""The radial basis function network of [FV], plain (RBFNN) or tuned by the growth optimizer (RBFNN-GO)."""

from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.threads import resolve_jobs
from drillnum._base.types import Array
from drillnum._base.validation import check_shape, check_whole, make_generator
from drillnum.backend.fitness import rbf_fitness
from drillnum.models.hybrid import SEARCH_ROWS, HybridNetwork, Tuned
from drillnum.models.kmeans import kmeans
from drillnum.models.scaled import SHARED_STATE
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.rbf import neighbour_widths, rbf_gradient, rbf_hidden, rbf_pack, rbf_predict, rbf_unpack
from drillnum.reference.ridge import best_ridge

MAX_CENTERS = 1000
WIDTH_RANGE = (0.005, 2.0)  # in scaled units, where each input spans 2
_COUNTS = (7, 14, 28, 56, 112, 256)  # tried when n_centers is not given
_WORTHWHILE = 0.98  # more centres must bring the validation error below this share of the best so far
_STRETCHES = (0.3, 1.0, 3.0)  # multiples of the neighbour widths that a search may start from
_MOST_FREE_CENTERS = 56
_STRETCH_ITERATIONS = 2  # enough for a search over two variables


class _Start(NamedTuple):
    rmse: float  # leave-one-out
    ridge: float
    centers: Array
    widths: Array


class RBFRegressor(HybridNetwork):
    """Gaussian basis functions on k-means centres, with ridge-regression output weights.

    Args:
        n_centers: Capped at the number of distinct inputs. None chooses it by leave-one-out validation.
        optimizer: A method of `drillnum.optimize.minimize` that tunes centres and widths; None for the plain model.
        population: Members of the search.
        iterations: Iterations of the search, each of two evaluations a member.
        polish: Most L-BFGS steps taken from the search's best member; 0 for none.
        criterion: The RMSE that is minimized: "leave-one-out", or the paper's "training".
        ridge: Penalty on the squared output weights, at least 1e-6. None chooses it by leave-one-out validation.
        n_jobs: Threads that evaluate a population; the result does not depend on it.

    Fitted: `centers_` and `widths_` (in the units of `scaler_`), `weights_`, `intercept_`, `ridge_`, and `history_`,
    the best RMSE of the first population and after each iteration (empty for the plain model).
    """

    _saved = (*SHARED_STATE, "centers_", "widths_", "ridge_", "history_")
    centers_: Array
    widths_: Array

    def __init__(
        self,
        n_centers: int | None = None,
        optimizer: str | None = "go",
        *,
        population: int = 20,
        iterations: int = 15,
        polish: int = 30,
        criterion: str = "leave-one-out",
        ridge: float | None = None,
        n_jobs: int | None = 1,
        random_state: Any = 0,
    ) -> None:
        self.n_centers = n_centers
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.polish = polish
        self.criterion = criterion
        self.ridge = ridge
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def as_published(cls, optimizer: str | None = "go", **changes: Any) -> Self:
        """Return the model of [FV] Table 2 and Section 4.3, but for `changes`.

        Deviation: the paper has no ridge. Without one, tuning on the training error explodes on repeated inputs.
        """
        model = cls(28, optimizer, population=30, iterations=100, polish=0, criterion="training", ridge=0.01)
        return model.set_params(**changes)

    def predict(self, X: Any) -> Array:
        """Return one prediction for each row of X."""
        return self._predict_with(rbf_predict, self._prediction_data(X), self.centers_, self.widths_)

    def _fit_scaled(self, rows: DistinctRows) -> None:
        self._check_search_settings()
        rng, jobs = make_generator(self.random_state), resolve_jobs(self.n_jobs)
        sample = rows.subsample(SEARCH_ROWS, rng)
        start = self._choose_start(sample, rng)
        self.centers_, self.widths_, self.history_ = start.centers, start.widths, np.empty(0)
        if self.optimizer is not None:
            # Deviation: with a centre on every input, or very many that nobody asked for, moving each one
            # only fits noise. The search then stretches all widths together.
            count = len(start.centers)
            free = count < len(sample.y) and (self.n_centers is not None or count <= _MOST_FREE_CENTERS)
            member, self.history_ = (self._tune_each if free else self._tune_stretch)(start, sample, rng, jobs)
            self.centers_, self.widths_ = rbf_unpack(member, self.n_features_in_)
        self._solve_output(partial(rbf_hidden, centers=self.centers_, widths=self.widths_), len(self.widths_), rows)

    def _choose_start(self, rows: DistinctRows, rng: "np.random.Generator") -> _Start:
        """Return the k-means network of the fewest centres that no larger one clearly beats."""
        counts = _COUNTS if self.n_centers is None else [check_whole(self.n_centers, "n_centers", high=MAX_CENTERS)]
        starts = [self._start_with(count, rows, rng) for count in sorted({min(count, len(rows.y)) for count in counts})]
        least = min(start.rmse for start in starts)
        return next(start for start in starts if _WORTHWHILE * start.rmse <= least)

    def _start_with(self, count: int, rows: DistinctRows, rng: "np.random.Generator") -> _Start:
        # Each distinct input counts once, so that a mud checked a hundred times does not draw all the centres.
        centers = kmeans(rows.X, count, rng) if count < len(rows.y) else rows.X
        spacing = neighbour_widths(centers)
        starts = []
        for stretch in (1.0,) if self.optimizer is None else _STRETCHES:
            widths = np.clip(stretch * spacing, *WIDTH_RANGE)
            rmse, ridge, _, _ = best_ridge(rbf_hidden(rows.X, centers, widths), rows, self._ridges)
            starts.append(_Start(rmse, ridge, centers, widths))
        return min(starts, key=lambda start: start.rmse)

    def _tune_each(self, start: _Start, rows: DistinctRows, rng: "np.random.Generator", jobs: int) -> Tuned:
        """Tune every centre and width, from the k-means network and jittered copies of it."""
        spacing = neighbour_widths(start.centers)[:, None]
        members = [rbf_pack(start.centers, start.widths)]
        for _ in range(self.population - 1):
            centers = start.centers + 0.5 * spacing * rng.standard_normal(start.centers.shape)
            members.append(rbf_pack(centers, start.widths * rng.lognormal(0, 0.5, len(spacing))))
        bounds = np.repeat([(-1, 1), np.log(WIDTH_RANGE)], [start.centers.size, len(spacing)], axis=0)
        fitness = partial(rbf_fitness, jobs=jobs)
        return self._tune(fitness, rbf_gradient, np.array(members), bounds, start.ridge, rows, rng)

    def _tune_stretch(self, start: _Start, rows: DistinctRows, rng: "np.random.Generator", jobs: int) -> Tuned:
        """Tune two variables: the logarithms of a factor on all widths and of the ridge."""

        def stretched(log_factors: Array) -> Array:
            widths = np.clip(np.exp(log_factors)[:, None] * start.widths, *WIDTH_RANGE)
            return np.array([rbf_pack(start.centers, row) for row in widths])

        best, history = self._search(
            lambda pairs: rbf_fitness(stretched(pairs[:, 0]), np.exp(pairs[:, 1]), rows, self._leave_one_out, jobs),
            [np.log([1 / 3, 3]), self._log_ridge_bounds(start.ridge)],
            min(self.iterations, _STRETCH_ITERATIONS),
            rng,
            initial=[0, np.log(start.ridge)],
        )
        return Tuned(stretched(best[:1])[0], history)

    def _check_saved(self) -> None:
        count = np.size(self.widths_)
        self._check_shared_state(count)
        check_shape(self.centers_, "centers_", (count, self.n_features_in_))
        check_shape(self.widths_, "widths_", (count,))
        if self.widths_.min() <= 0:
            raise InputError("widths_ holds a width that is not positive")
