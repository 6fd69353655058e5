"""The multilayer extreme learning machine of [FV], plain (MELM) or tuned in two stages (MELM-GO)."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, Self

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.threads import resolve_jobs
from drillnum._base.types import Array
from drillnum._base.validation import check_positive, check_shape, check_whole, make_generator
from drillnum.backend.fitness import melm_fitness
from drillnum.models.hybrid import SEARCH_ROWS, HybridNetwork
from drillnum.models.scaled import SHARED_STATE
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.melm import melm_activations, melm_gradient, melm_predict, melm_size

PUBLISHED_HIDDEN = (4, 6, 4)
MAX_LAYERS, MAX_UNITS = 16, 1000
# Deviation: the paper does not give the ranges that its structure search covered.
_SEARCHED_LAYERS, _SEARCHED_UNITS = (1, 4), (2, 12)
_DRAWN_LIMIT = 4.0  # larger random weights saturate the deeper layers, and leave no slope to follow
_STRUCTURE_DRAWS = 10  # random weight sets that score one structure: the paper's "ten model runs"


class MELMRegressor(HybridNetwork):
    """A stack of logistic layers with random or searched weights, and ridge-regression output weights.

    Args:
        hidden: Units in each layer. None has the optimizer search depth and widths first; with no optimizer it
            is the paper's (4, 6, 4).
        optimizer: A method of `drillnum.optimize.minimize` that tunes the hidden weights; None leaves them random.
        population: Members of both searches.
        iterations: Iterations of the weight search, each of two evaluations a member.
        structure_iterations: Iterations of the structure search.
        polish: Most L-BFGS steps taken from the weight search's best member; 0 for none.
        criterion: The RMSE that is minimized: "leave-one-out", or the paper's "training".
        ridge: Penalty on the squared output weights, at least 1e-6. None chooses it, from 0.1 up, by validation.
        weight_limit: Hidden weights and biases lie within plus or minus this; they are first drawn within 4.
        n_jobs: Threads that evaluate a population; the result does not depend on it.

    Fitted: `hidden_`, `hidden_weights_` (laid out as in `reference.melm`), `weights_`, `intercept_`, `ridge_`, and
    `structure_history_` and `history_`, each search's best RMSE at its start and after each iteration (or empty).
    """

    _least_ridge = 0.1
    _saved = (*SHARED_STATE, "hidden_", "hidden_weights_", "ridge_", "history_", "structure_history_")
    hidden_: tuple[int, ...]
    hidden_weights_: Array
    structure_history_: Array

    def __init__(
        self,
        hidden: Sequence[int] | None = None,
        optimizer: str | None = "go",
        *,
        population: int = 20,
        iterations: int = 30,
        structure_iterations: int = 3,
        polish: int = 60,
        criterion: str = "leave-one-out",
        ridge: float | None = None,
        weight_limit: float = 16.0,
        n_jobs: int | None = 1,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.structure_iterations = structure_iterations
        self.polish = polish
        self.criterion = criterion
        self.ridge = ridge
        self.weight_limit = weight_limit
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def as_published(cls, optimizer: str | None = "go", **changes: Any) -> Self:
        """Return the model of [FV] Table 2 and Section 4.3, but for `changes`.

        It has the structure that the paper found; `hidden=None` repeats the 40 iterations that found it.

        Deviation: the paper gives neither a ridge nor a range for the weights.
        """
        model = cls(PUBLISHED_HIDDEN, optimizer, population=50, iterations=100, structure_iterations=40, polish=0)
        return model.set_params(**{"criterion": "training", "ridge": 0.001, "weight_limit": _DRAWN_LIMIT, **changes})

    def predict(self, X: Any) -> Array:
        """Return one prediction for each row of X."""
        return self._predict_with(melm_predict, self._prediction_data(X), self.hidden_weights_, self.hidden_)

    def _fit_scaled(self, rows: DistinctRows) -> None:
        self._check_search_settings()
        check_whole(self.structure_iterations, "structure_iterations", low=0)
        limit = check_positive(self.weight_limit, "weight_limit")
        rng, jobs = make_generator(self.random_state), resolve_jobs(self.n_jobs)
        sample = rows.subsample(SEARCH_ROWS, rng)
        ridge = float(self._ridges[0])

        self.history_, self.structure_history_ = np.empty(0), np.empty(0)
        if self.hidden is None and self.optimizer is not None:
            self.hidden_, self.structure_history_ = self._search_structure(sample, ridge, rng, jobs)
        else:
            self.hidden_ = _checked_layers(PUBLISHED_HIDDEN if self.hidden is None else self.hidden)

        self.hidden_weights_ = self._random_members(self.hidden_, 1, rng)[0]
        if self.optimizer is not None:
            starts = np.vstack([self.hidden_weights_, self._random_members(self.hidden_, self.population - 1, rng)])
            fitness = partial(melm_fitness, hidden=self.hidden_, jobs=jobs)
            gradient = partial(melm_gradient, hidden=self.hidden_)
            bounds = np.tile([-limit, limit], (starts.shape[1], 1))
            self.hidden_weights_, self.history_ = self._tune(fitness, gradient, starts, bounds, ridge, sample, rng)
        self._solve_output(
            lambda X: melm_activations(X, self.hidden_weights_, self.hidden_)[-1], sum(self.hidden_), rows
        )

    def _random_members(self, hidden: Sequence[int], count: int, rng: "np.random.Generator") -> Array:
        return min(_DRAWN_LIMIT, self.weight_limit) * rng.uniform(
            -1, 1, (count, melm_size(self.n_features_in_, hidden))
        )

    def _search_structure(
        self, rows: DistinctRows, ridge: float, rng: "np.random.Generator", jobs: int
    ) -> tuple[tuple[int, ...], Array]:
        """Stage one of [FV] Figure 3. A member is a depth and then the widths, of which that many count."""

        def layers(member: Array) -> tuple[int, ...]:
            return tuple(int(units) for units in member[1 : 1 + int(member[0])])

        @cache
        def mean_rmse(hidden: tuple[int, ...]) -> float:
            draws = self._random_members(hidden, _STRUCTURE_DRAWS, rng)
            return melm_fitness(draws, np.full(len(draws), ridge), rows, self._leave_one_out, hidden, jobs).mean()

        bounds = [_SEARCHED_LAYERS, *[_SEARCHED_UNITS] * _SEARCHED_LAYERS[1]]
        best, history = self._search(
            lambda members: np.array([mean_rmse(layers(member)) for member in members]),
            bounds,
            self.structure_iterations,
            rng,
            integers=[True] * len(bounds),
        )
        return layers(best), history

    def _check_saved(self) -> None:
        hidden = _checked_layers(self.hidden_)
        self._check_shared_state(hidden[-1])
        check_shape(self.hidden_weights_, "hidden_weights_", (melm_size(self.n_features_in_, hidden),))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self.optimizer is None  # a few random features fit little
        return tags


def _checked_layers(hidden: Any) -> tuple[int, ...]:
    if not isinstance(hidden, tuple | list | np.ndarray) or not 1 <= len(hidden) <= MAX_LAYERS:
        raise InputError(f"hidden is {hidden!r}. Give the units of 1 to {MAX_LAYERS} layers, such as (4, 6, 4).")
    return tuple(check_whole(units, "A layer of hidden", high=MAX_UNITS) for units in hidden)
