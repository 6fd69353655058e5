"""`minimize`: run an optimizer on an objective function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from drillnum.optimize.core import Optimizer, OptimizeResult

if TYPE_CHECKING:
    from collections.abc import Callable
    from concurrent.futures import Executor

    from numpy.typing import ArrayLike

    from drillnum._base.types import Array

# A vectorized objective on an executor gets each generation in this many pieces. The number is
# fixed so that rounding inside the objective cannot depend on the number of workers.
_PIECES = 8


def minimize(
    f: Callable[[Array], Any],
    bounds: ArrayLike,
    method: str = "go",
    population: int = 30,
    max_evaluations: int = 15_000,
    random_state: int | np.random.Generator | None = 0,
    vectorized: bool = False,
    executor: Executor | None = None,
    *,
    initial: ArrayLike | None = None,
    steps: ArrayLike | None = None,
    integers: ArrayLike | None = None,
    callback: Callable[[OptimizeResult], bool | None] | None = None,
) -> OptimizeResult:
    """Minimize `f` over a box, in exactly `max_evaluations` evaluations.

    Args:
        f: Takes one point and returns a number. NaN and infinities count as failures and never
            win; `DivergedError` is raised if every evaluation fails.
        bounds: One (low, high) pair per variable.
        method: "woa", "iwoa", "iwoa-anchored", "go", "ga", "pso" or "random".
        population: Members in a generation.
        max_evaluations: The budget, which includes the first generation.
        random_state: The seed. The result does not depend on `vectorized` or `executor`.
        vectorized: `f` takes (members, dimensions) and returns one number a member.
        executor: Evaluates a generation's members side by side.
        initial: One point, or several, to start among the otherwise random members.
        steps: A grid step per variable, counted from its lower bound; 0 is continuous.
        integers: True for each variable that takes whole numbers only.
        callback: Gets the result so far after each generation, once there is a finite value.
            Returning True stops the search.
    """
    optimizer = Optimizer(
        bounds,
        method,
        population,
        max_evaluations,
        random_state,
        initial=initial,
        steps=steps,
        integers=integers,
    )
    while not optimizer.done:
        optimizer.tell(_evaluate(f, optimizer.ask(), vectorized, executor))
        if callback is not None and optimizer.best < np.inf and callback(optimizer.result()):
            break
    return optimizer.result()


def _evaluate(f: Callable[[Array], Any], points: Array, vectorized: bool, executor: Executor | None) -> Any:
    if executor is None:
        return f(points) if vectorized else [f(point) for point in points]
    if not vectorized:
        return list(executor.map(f, points))
    pieces = np.array_split(points, min(_PIECES, len(points)))
    return np.concatenate([np.atleast_1d(values) for values in executor.map(f, pieces)])
