"""What the optimizers spend on themselves, beside mealpy and SciPy. The objective is a shifted sphere."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import differential_evolution

from benchmarks.harness import Options, Row, best_times
from drillnum.optimize import METHODS, minimize

# mealpy pins an old NumPy, so it runs in its own interpreter. It has no vectorised mode, and no growth optimizer.
_MEALPY = """
import json, sys, time
import numpy as np
from mealpy import GA, PSO, WOA, FloatVar

method, members, generations, centre = json.load(sys.stdin)
centre, calls = np.array(centre), 0

def sphere(x):
    global calls
    calls += 1
    return ((x - centre) ** 2).sum()

bounds = FloatVar(lb=[-100.0] * len(centre), ub=[100.0] * len(centre))
kind = {"woa": WOA.OriginalWOA, "ga": GA.BaseGA, "pso": PSO.OriginalPSO}[method]
problem = {"obj_func": sphere, "bounds": bounds, "minmax": "min", "log_to": None}
times = []
for _ in range(2):
    calls, began = 0, time.perf_counter()
    best = kind(epoch=generations - 1, pop_size=members).solve(problem, seed=0)
    times.append(time.perf_counter() - began)
print(json.dumps([min(times), calls, best.target.fitness]))
"""


def sphere(x: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return ((x - centre) ** 2).sum(axis=-1)


def run(options: Options) -> Iterator[Row | str]:
    if options.mealpy_python is None:
        print("--mealpy-python is not given, so mealpy is not compared", file=sys.stderr)
    for dimensions, members, generations in (
        [(4, 10, 5)] if options.smoke else [(4, 50, 100), (30, 30, 500), (300, 100, 100)]
    ):
        yield from _compare(dimensions, members, generations, options.mealpy_python)


def _compare(dimensions: int, members: int, generations: int, mealpy_python: str | None) -> Iterator[Row]:
    centre, budget = 60 * np.cos(np.arange(1, dimensions + 1)), members * generations
    f, bounds = partial(sphere, centre=centre), [(-100, 100)] * dimensions
    size = f"{dimensions} variables, {budget:,} evaluations"

    def evolve() -> float:
        start = np.random.default_rng(0).uniform(-100, 100, (members, dimensions))
        settings = {"maxiter": generations - 1, "init": start, "tol": 0, "atol": -1, "polish": False, "seed": 0}
        return differential_evolution(lambda x: f(x.T), bounds, vectorized=True, updating="deferred", **settings).fun

    for method in METHODS:
        ours = partial(minimize, f, bounds, method, members, budget)
        seconds, one_by_one = best_times(partial(ours, vectorized=True), ours)
        note = f"{1e6 * seconds / budget:.1f} us an evaluation, {1e6 * one_by_one / budget:.1f} unvectorised; "
        note += f"reaches {ours(vectorized=True).fun:.1g}"
        peer, peer_seconds = "", None
        if method == "go":
            peer, (peer_seconds,) = "SciPy differential_evolution, vectorised", best_times(evolve)
            note += f" against {evolve():.1g}"
        elif method in ("woa", "ga", "pso") and mealpy_python is not None:
            task = json.dumps([method, members, generations, centre.tolist()])
            done = subprocess.run(
                [mealpy_python, "-c", _MEALPY], input=task, stdout=subprocess.PIPE, text=True, check=True
            )
            peer_seconds, calls, reached = json.loads(done.stdout)
            if abs(calls - budget) > 1:  # mealpy tries the objective once before it starts
                raise RuntimeError(f"mealpy's {method} made {calls} evaluations, not {budget}")
            peer, note = "mealpy", f"{note} against {reached:.1g}"
        yield Row(f"minimize, {method}", size, seconds, peer, peer_seconds, note)
