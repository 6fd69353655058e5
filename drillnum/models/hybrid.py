"""Tuning a network's hidden layer with a population optimizer and then its gradient, [FV] Section 3.2."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import check_choice, check_positive, check_whole
from drillnum.backend.regressors import in_blocks
from drillnum.models.scaled import ScaledRegressor
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.ridge import best_ridge

MIN_RIDGE = 1e-6  # less would be lost in the rounding of the normal equations
SEARCH_ROWS = 2000  # searches see at most this many distinct inputs; the output weights see them all

# Both take members, ridges, rows and leave_one_out, as their namesakes in `reference` do.
Fitness = Callable[[Array, Array, DistinctRows, bool], Array]
Gradient = Callable[[Array, float, DistinctRows, bool], tuple[float, Array, float]]


class Tuned(NamedTuple):
    member: Array
    history: Array  # best RMSE after each iteration, the first population included


class HybridNetwork(ScaledRegressor):
    """A hidden layer that a search may tune, under an output layer solved by ridge regression."""

    # The least that validation may choose. It sees only the inputs at hand, not how far large weights swing elsewhere.
    _least_ridge: ClassVar[float]

    optimizer: str | None
    population: int
    iterations: int
    polish: int
    criterion: str
    ridge: float | None

    ridge_: float
    history_: Array

    def _check_search_settings(self) -> None:
        from drillnum.optimize import METHODS

        check_choice(self.optimizer, "optimizer", (None, *METHODS))
        check_choice(self.criterion, "criterion", ("leave-one-out", "training"))
        check_whole(self.population, "population", low=3)
        check_whole(self.iterations, "iterations", low=0)
        check_whole(self.polish, "polish", low=0)
        if self.ridge is not None and check_positive(self.ridge, "ridge") < MIN_RIDGE:
            raise InputError(f"ridge is {self.ridge!r}, which rounding would swamp. Give {MIN_RIDGE} or more, or None.")

    @property
    def _leave_one_out(self) -> bool:
        return self.criterion == "leave-one-out"

    @property
    def _ridges(self) -> Array:
        return np.geomspace(self._least_ridge, 1e3, 19) if self.ridge is None else np.array([float(self.ridge)])

    def _search(
        self, f: Callable[[Array], Array], bounds: Any, iterations: int, rng: "np.random.Generator", **options: Any
    ) -> Tuned:
        """Run the optimizer on a vectorized objective. An iteration is two evaluations a member, as in GO."""
        from drillnum.optimize import minimize

        assert self.optimizer is not None
        budget = self.population * (1 + 2 * iterations)
        result = minimize(f, bounds, self.optimizer, self.population, budget, rng, vectorized=True, **options)
        return Tuned(result.x, np.array(result.history)[::2])

    def _tune(
        self,
        fitness: Fitness,
        gradient: Gradient,
        starts: Array,
        bounds: Array,
        ridge: float,
        rows: DistinctRows,
        rng: "np.random.Generator",
        effort: float = 1.0,
    ) -> Tuned:
        """Search from the members `starts`, then polish the best. log(ridge) rides along as a last variable.

        `effort` is the share of `iterations` and `polish` to spend.
        """
        # The training error always asks for less ridge, so only the leave-one-out error may move it.
        bounds = np.vstack([bounds, np.log(self._ridges[[0, -1]] if self._leave_one_out else [ridge, ridge])])
        starts = np.column_stack([starts, np.full(len(starts), np.log(ridge))])
        best, history = self._search(
            lambda members: fitness(members[:, :-1], np.exp(members[:, -1]), rows, self._leave_one_out),
            bounds,
            int(effort * self.iterations),
            rng,
            initial=np.clip(starts, *bounds.T),
        )
        if self.polish and history[-1] > 0:
            from scipy.optimize import Bounds, minimize

            def relative_error(member: Array) -> tuple[float, Array]:
                mse, by_member, by_log_ridge = gradient(member[:-1], np.exp(member[-1]), rows, self._leave_one_out)
                return mse / history[-1] ** 2, np.append(by_member, by_log_ridge) / history[-1] ** 2

            options = {"maxiter": math.ceil(effort * self.polish)}
            best = minimize(
                relative_error, best, jac=True, method="L-BFGS-B", bounds=Bounds(*bounds.T), options=options
            ).x
        return Tuned(best[:-1], history)

    def _solve_output(self, hidden: Callable[[Array], Array], units: int, rows: DistinctRows) -> None:
        _, self.ridge_, self.weights_, self.intercept_ = best_ridge(
            in_blocks(hidden, rows.X, units), rows, self._ridges
        )
