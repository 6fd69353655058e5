"""Which method should be the default: all seven at equal evaluations, on shifted functions and on the BiLSTM search.

Nothing here is timed, so all methods and seeds share one store of finished trainings.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from benchmarks.harness import Options
from benchmarks.search_task import Remembering, describe, grid, markdown, noisy_task
from drillnum import BiLSTMRegressor
from drillnum.circulation.search import Search, search_network
from drillnum.optimize import METHODS, minimize

LONG = True
FUNCTIONS = {
    "Sphere": (100, lambda x: (x**2).sum(axis=1)),
    "Rastrigin": (5.12, lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(axis=1)),
    "Rosenbrock": (30, lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (x[:, :-1] - 1) ** 2).sum(axis=1)),
}


def on_function(
    method: str, name: str, dimensions: int, population: int, budget: int, seeds: int, shift: float
) -> float:
    limit, f = FUNCTIONS[name]
    centre, bounds = shift * limit * np.cos(np.arange(1, dimensions + 1)), [(-limit, limit)] * dimensions
    runs = [minimize(lambda x: f(x - centre), bounds, method, population, budget, seed, True) for seed in range(seeds)]
    return float(np.median([run.fun for run in runs]))


def table(columns: dict[str, list[str]]) -> str:
    return markdown(["Method", *columns], list(zip(METHODS, *columns.values(), strict=True)))


def functions(options: Options) -> Iterator[str]:
    default = Search()
    sizes = [(4, default.population, default.budget, 101), (30, 30, 15_000, 15)]
    for dimensions, population, budget, seeds in [(2, 5, 20, 2)] if options.smoke else sizes:
        size = (dimensions, population, budget, seeds)
        shifted = {name: [on_function(method, name, *size, 0.6) for method in METHODS] for name in FUNCTIONS}
        columns = {f"{name}, shifted": [f"{value:.2g}" for value in values] for name, values in shifted.items()}
        columns["Mean rank"] = [f"{rank:.1f}" for rank in rankdata(list(shifted.values()), axis=1).mean(axis=0)]
        columns["Sphere, centred"] = [f"{on_function(method, 'Sphere', *size, 0):.2g}" for method in METHODS]
        yield f"{dimensions} variables, population {population}, {budget:,} evaluations; median of {seeds} seeds."
        yield table(columns)


def networks(options: Options) -> Iterator[str]:
    training, validation = noisy_task(hours=3.2, steps=4)
    seeds = 1 if options.smoke else 6
    columns: dict[str, list[str]] = {"Validation RMSE": [], "Standard error": [], "Networks": [], "Epochs trained": []}
    with Remembering() as store:
        search = Search(grid=grid(options), thin=False, executor=store)
        for method in METHODS:
            searches = [replace(search, method=method, random_state=seed) for seed in range(seeds)]
            found = [search_network(BiLSTMRegressor(), training, validation, each) for each in searches]
            errors = [result.error for result in found]
            columns["Validation RMSE"].append(f"{np.mean(errors):.3f}")
            columns["Standard error"].append(f"{np.std(errors) / np.sqrt(max(seeds - 1, 1)):.3f}")
            columns["Networks"].append(f"{np.mean([result.started for result in found]):.0f}")
            columns["Epochs trained"].append(f"{np.mean([result.epochs_trained for result in found]):,.0f}")
    yield (
        f"The BiLSTM search on {describe(training)}, population {search.population}, {search.budget} evaluations; "
        f'mean of {seeds} seeds. "No change" scores {np.sqrt(np.mean(validation[1] ** 2)):.3f}.'
    )
    yield table(columns)


def run(options: Options) -> Iterator[str]:
    yield from functions(options)
    yield from networks(options)
