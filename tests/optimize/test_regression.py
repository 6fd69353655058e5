"""Orders of magnitude on standard functions, against a separate implementation that moves one member at a time."""

import numpy as np
import pytest

from drillnum.optimize import minimize

FUNCTIONS = {
    "sphere": (100, lambda x: (x**2).sum(axis=1)),
    "rastrigin": (5.12, lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(axis=1)),
    "rosenbrock": (30, lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (x[:, :-1] - 1) ** 2).sum(axis=1)),
    "nested sums": (100, lambda x: (x.cumsum(axis=1) ** 2).sum(axis=1)),
    "half off": (100, lambda x: ((x + 0.5) ** 2).sum(axis=1)),
    "schwefel": (500, lambda x: -(x * np.sin(np.sqrt(abs(x)))).sum(axis=1)),
}


def median(method, name, shift=0.0, seeds=5):
    limit, f = FUNCTIONS[name]
    centre = shift * limit * np.cos(np.arange(1, 31))
    runs = [
        minimize(lambda x: f(x - centre), [(-limit, limit)] * 30, method, 30, 15_000, s, True) for s in range(seeds)
    ]
    return np.median([run.fun for run in runs])


@pytest.mark.parametrize(
    ("method", "name", "shift", "expected"),
    [
        ("woa", "rosenbrock", 0, 27.9),
        ("woa", "nested sums", 0, 4.4e4),
        ("woa", "half off", 0, 0.39),
        ("woa", "schwefel", 0, -1.17e4),
        ("woa", "sphere", 0.6, 2.3e3),
        ("woa", "rastrigin", 0.6, 233),
        ("woa", "rosenbrock", 0.6, 1.2e6),
        ("iwoa", "rosenbrock", 0, 28.5),
        ("iwoa", "sphere", 0.6, 2.5e4),
        ("iwoa", "rastrigin", 0.6, 249),
        ("iwoa", "rosenbrock", 0.6, 3.4e7),
        ("iwoa-anchored", "sphere", 0.6, 1.1e4),
        ("iwoa-anchored", "rosenbrock", 0.6, 1.3e7),
        ("go", "rastrigin", 0, 36),
        ("go", "rastrigin", 0.6, 39),
        ("go", "rosenbrock", 0.6, 94),
    ],
)
def test_order_of_magnitude(method, name, shift, expected):
    assert 10**-0.5 < median(method, name, shift) / expected < 10**0.5


@pytest.mark.parametrize(("shift", "expected"), [(0, 5.8e-4), (0.6, 5.3e-4)])
def test_growth_is_indifferent_to_the_shift(shift, expected):
    assert 10**-0.5 < median("go", "sphere", shift, seeds=15) / expected < 10**0.5  # single runs span 25 times


@pytest.mark.parametrize(("method", "ceiling"), [("woa", 1e-70), ("iwoa", 1e-300), ("iwoa-anchored", 1e-35)])
def test_whales_excel_when_the_minimum_is_the_origin(method, ceiling):
    assert median(method, "sphere") < ceiling
    assert median(method, "rastrigin") < 1e-12


@pytest.mark.parametrize("method", ["ga", "pso"])
def test_the_rivals_solve_a_shifted_sphere(method):
    assert median(method, "sphere", 0.6) < 0.1  # random search: 5e4


@pytest.mark.parametrize(
    ("method", "expected"), [("woa", 1.3e-4), ("iwoa", 2.3e-3), ("iwoa-anchored", 2.4e-5), ("random", 7e-3)]
)
def test_order_of_magnitude_on_the_hyperparameter_box(method, expected):
    bounds = np.array([(10, 50), (10, 50), (50, 200), (0.001, 0.01)])

    def bowl(x):
        return (((x - [36, 24, 150, 0.004]) / np.ptp(bounds, axis=1)) ** 2).sum(axis=1)

    found = np.median([minimize(bowl, bounds, method, 50, 3000, seed, True).fun for seed in range(15)])
    assert 0.1 < found / expected < 10
