"""The ask/tell core: bounds, the exact budget, history and non-finite values, for every method."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from drillnum._base.errors import DivergedError, InputError
from drillnum._base.validation import check_choice, check_whole, make_generator
from drillnum.optimize.box import Box
from drillnum.optimize.genetic import genetic
from drillnum.optimize.growth import growth
from drillnum.optimize.improved_whale import improved_whale
from drillnum.optimize.particle_swarm import particle_swarm
from drillnum.optimize.random_search import random_search
from drillnum.optimize.run import Algorithm, Run
from drillnum.optimize.whale import whale

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from drillnum._base.types import Array

_ALGORITHMS: dict[str, Algorithm] = {
    "woa": whale,
    "iwoa": improved_whale,
    "iwoa-anchored": partial(improved_whale, anchored=True),
    "go": growth,
    "ga": genetic,
    "pso": particle_swarm,
    "random": random_search,
}
METHODS = tuple(_ALGORITHMS)
MIN_POPULATION = 3  # the growth optimizer needs two members besides the learner


@dataclass(frozen=True, eq=False)
class OptimizeResult:
    """The best point found, and how the search got there."""

    x: Array
    fun: float
    nfev: int
    history: Array  # the best value so far, after each generation
    history_nfev: Array  # the evaluations spent at each entry of `history`
    failures: int  # evaluations that gave NaN or an infinity


class Optimizer:
    """A search that its caller drives: `ask` for a generation, `tell` its values, until `done`.

    The arguments are those of `minimize`. The same seed and the same told values always give the
    same generations, so a search is resumed by telling it its recorded values again.
    """

    def __init__(
        self,
        bounds: ArrayLike,
        method: str = "go",
        population: int = 30,
        max_evaluations: int = 15_000,
        random_state: int | np.random.Generator | None = 0,
        *,
        initial: ArrayLike | None = None,
        steps: ArrayLike | None = None,
        integers: ArrayLike | None = None,
    ) -> None:
        check_choice(method, "method", METHODS)
        check_whole(population, "population", MIN_POPULATION)
        check_whole(max_evaluations, "max_evaluations")
        box = Box(bounds, steps, integers)
        rng = make_generator(random_state)
        members = box.sample(rng, population)
        if initial is not None:
            given = box.starting_members(initial, population)
            members[: len(given)] = given

        self.nfev = 0
        self._best = np.inf
        self._failures = 0
        self._history: list[float] = []
        self._history_nfev: list[int] = []
        self._run = Run(box, rng, int(max_evaluations), leader=members[0])
        self._generations = _ALGORITHMS[method](self._run, members)
        self._pending = next(self._generations)[:max_evaluations]

    @property
    def done(self) -> bool:
        """Whether the budget is spent."""
        return self._run.progress >= 1

    @property
    def best(self) -> float:
        """The lowest value told so far; infinite until one is finite."""
        return self._best

    def ask(self) -> Array:
        """Return the points to evaluate, (members, dimensions); the same ones until `tell`."""
        self._check_running()
        return self._run.box.snap(self._pending)

    def tell(self, values: ArrayLike, spent: float = 0.0) -> None:
        """Record a value for each asked point; NaN and infinities count as failures.

        `spent` is the share used of a second budget, such as time. The method's schedules follow
        whichever budget is further along, and the search is done when either runs out.
        """
        self._check_running()
        run, x = self._run, self._pending
        f = _fitness(values, len(x))
        failed = ~np.isfinite(f)
        f[failed] = np.inf
        self._failures += int(np.count_nonzero(failed))
        winner = f.argmin()
        if f[winner] < self._best:
            self._best, run.leader = float(f[winner]), x[winner]
        self.nfev += len(x)
        self._history.append(self._best)
        self._history_nfev.append(self.nfev)
        run.progress = max(run.progress, self.nfev / run.budget, spent)
        if not self.done:
            with np.errstate(over="ignore", invalid="ignore"):  # clipping absorbs both
                candidates = self._generations.send((x, f))
            self._pending = run.box.clip(candidates[: run.budget - self.nfev])

    def result(self) -> OptimizeResult:
        """Return the outcome so far."""
        if self._best == np.inf:
            raise DivergedError(
                f"None of the {self.nfev} evaluations gave a finite value. "
                "Check the objective, or narrow the bounds to where it is defined."
            )
        return OptimizeResult(
            x=self._run.box.snap(self._run.leader),
            fun=self._best,
            nfev=self.nfev,
            history=np.array(self._history),
            history_nfev=np.array(self._history_nfev),
            failures=self._failures,
        )

    def _check_running(self) -> None:
        if self.done:
            raise InputError("The search's budget is spent. Stop when `done`, and read `result()`.")


def _fitness(values: ArrayLike, members: int) -> Array:
    f = np.asarray(values)
    if f.dtype.kind not in "biuf" or f.shape not in ((members,), (members, 1)):
        raise InputError(
            f"The objective gave {f.dtype} values of shape {f.shape} for {members} points. "
            "Return one real number a point (NaN where it fails); an objective that takes a "
            "whole (members, dimensions) array needs vectorized=True."
        )
    return f.astype(np.float64).reshape(members)
