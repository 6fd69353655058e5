"""The radial basis function network of [FV], plain (RBFNN) or tuned by the growth optimizer (RBFNN-GO)."""

from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.threads import resolve_jobs, run_parallel
from drillnum._base.types import Array
from drillnum._base.validation import check_shape, check_whole, make_generator
from drillnum.backend.fitness import rbf_fitness
from drillnum.models.hybrid import SEARCH_ROWS, HybridNetwork, Tuned
from drillnum.models.kmeans import kmeans
from drillnum.models.scaled import SHARED_STATE
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.rbf import (
    neighbour_widths,
    rbf_gradient,
    rbf_hidden,
    rbf_pack,
    rbf_predict,
    rbf_unpack,
    stretched_gradient,
)
from drillnum.reference.ridge import best_ridge

MAX_CENTERS = 1000
WIDTH_RANGE = (0.005, 2.0)  # in scaled units, where each input spans 2
_COUNTS = (7, 14, 28, 56, 112, 256)  # tried when n_centers is not given
_WORTHWHILE = 0.98  # more centres must bring the validation error below this share of the best so far
_WIDTH_FACTORS = (0.5, 1.0, 2.0)  # multiples of the neighbour widths that a search may start from
_MOST_FREE_CENTERS = 56
_STRETCH_RANGE = (0.02, 4.0)
_STRETCH_EFFORT = 0.125  # it has one variable an input, so a small share of the budget is enough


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
        ridge: Penalty on the squared output weights, at least 1e-6. None chooses it, from 0.001 up, by validation.
        stretch_inputs: Let the optimizer first tune a factor on each scaled input, which the paper does not.
        n_jobs: Threads that evaluate a population; the result does not depend on it.

    Fitted: `stretch_`, `centers_` and `widths_` (in scaled inputs times `stretch_`), `weights_`, `intercept_`,
    `ridge_`, and `history_`, the last search's best RMSE at its start and after each iteration (or empty).
    """

    _least_ridge = 1e-3
    _saved = (*SHARED_STATE, "centers_", "widths_", "stretch_", "ridge_", "history_")
    centers_: Array
    widths_: Array
    stretch_: Array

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
        stretch_inputs: bool = True,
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
        self.stretch_inputs = stretch_inputs
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def as_published(cls, optimizer: str | None = "go", **changes: Any) -> Self:
        """Return the model of [FV] Table 2 and Section 4.3, but for `changes`.

        Deviation: the paper has no ridge. Without one, tuning on the training error explodes on repeated inputs.
        """
        model = cls(28, optimizer, population=30, iterations=100, polish=0, criterion="training", ridge=0.01)
        return model.set_params(**{"stretch_inputs": False, **changes})

    def predict(self, X: Any) -> Array:
        """Return one prediction for each row of X."""
        return self._predict_with(rbf_predict, self._prediction_data(X), self.centers_, self.widths_)

    @property
    def input_gain(self) -> Array:
        return self.scaler_.gain * self.stretch_

    def _fit_scaled(self, rows: DistinctRows) -> None:
        self._check_search_settings()
        rng, jobs = make_generator(self.random_state), resolve_jobs(self.n_jobs)
        sample = rows.subsample(SEARCH_ROWS, rng)
        start = self._choose_start(sample, rng)
        self.stretch_, self.history_ = np.ones(self.n_features_in_), np.empty(0)
        if self.optimizer is not None and self.stretch_inputs:
            start, self.stretch_, self.history_ = self._tune_stretch(start, sample, rng, jobs)
            sample, rows = _stretched(sample, self.stretch_), _stretched(rows, self.stretch_)
        self.centers_, self.widths_ = start.centers, start.widths
        # Deviation: with a centre on every input, or very many that nobody asked for, moving each only fits noise.
        count = len(start.centers)
        crowded = count == len(sample.y) or (self.n_centers is None and count > _MOST_FREE_CENTERS)
        if self.optimizer is not None and not (crowded and self.stretch_inputs):
            member, self.history_ = self._tune_each(start, sample, rng, jobs)
            self.centers_, self.widths_ = rbf_unpack(member, self.n_features_in_)
        self._solve_output(partial(rbf_hidden, centers=self.centers_, widths=self.widths_), count, rows)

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
        factors = (1.0,) if self.optimizer is None else _WIDTH_FACTORS
        return min((self._solved(centers, factor * spacing, rows) for factor in factors), key=lambda start: start.rmse)

    def _solved(self, centers: Array, widths: Array, rows: DistinctRows) -> _Start:
        widths = np.clip(widths, *WIDTH_RANGE)
        rmse, ridge, _, _ = best_ridge(rbf_hidden(rows.X, centers, widths), rows, self._ridges)
        return _Start(rmse, ridge, centers, widths)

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

    def _tune_stretch(
        self, start: _Start, rows: DistinctRows, rng: "np.random.Generator", jobs: int
    ) -> tuple[_Start, Array, Array]:
        """Tune one factor for each input. Returns the network on the stretched inputs, the factors and the history."""

        def fitness(members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool) -> Array:
            def score(m: int) -> Array:
                stretch = np.exp(members[m])
                member = rbf_pack(start.centers * stretch, start.widths)
                return rbf_fitness(member[None], ridges[[m]], _stretched(rows, stretch), leave_one_out)

            return np.concatenate(run_parallel(score, range(len(members)), jobs))

        gradient = partial(stretched_gradient, centers=start.centers, widths=start.widths)
        unchanged, bounds = np.zeros((1, rows.X.shape[1])), np.tile(np.log(_STRETCH_RANGE), (rows.X.shape[1], 1))
        best, history = self._tune(fitness, gradient, unchanged, bounds, start.ridge, rows, rng, _STRETCH_EFFORT)
        stretch = np.exp(best - best.max())  # the largest is 1, so that the bounds on centres and widths still apply
        rows = _stretched(rows, stretch)
        kept = self._solved(start.centers * stretch, start.widths / np.exp(best.max()), rows)
        placed_anew = self._start_with(len(start.centers), rows, rng)
        return min(kept, placed_anew, key=lambda start: start.rmse), stretch, history

    def _check_saved(self) -> None:
        count = np.size(self.widths_)
        self._check_shared_state(count)
        check_shape(self.centers_, "centers_", (count, self.n_features_in_))
        check_shape(self.widths_, "widths_", (count,))
        check_shape(self.stretch_, "stretch_", (self.n_features_in_,))
        if self.widths_.min() <= 0:
            raise InputError("widths_ holds a width that is not positive")


def _stretched(rows: DistinctRows, stretch: Array) -> DistinctRows:
    return rows._replace(X=rows.X * stretch)
