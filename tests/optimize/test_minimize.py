from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drillnum._base.errors import DivergedError, InputError
from drillnum.optimize import METHODS, Optimizer, minimize

every_method = pytest.mark.parametrize("method", METHODS)


def squares(x):
    return (x**2).sum(axis=-1)


@every_method
@given(
    seed=st.integers(0, 2**32),
    population=st.integers(3, 12),
    budget=st.integers(1, 90),
    bounds=st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6)).map(sorted), min_size=1, max_size=4),
    offset=st.sampled_from([0.0, -1e3, -1e13]),
    failure=st.sampled_from([np.nan, np.inf, -np.inf]),
)
def test_bounds_budget_and_best_hold(method, seed, population, budget, bounds, offset, failure):
    points, values = [], []

    def logged(x):
        points.append(x.copy())
        values.append(failure if len(points) % 3 == 0 else squares(x) + offset)
        x[:] = 1e9  # an objective may scribble on its argument
        return values[-1]

    result = minimize(logged, bounds, method, population, budget, seed)
    low, high = np.transpose(bounds)
    assert np.all((low <= points) & (points <= high))
    assert len(points) == result.nfev == result.history_nfev[-1] == budget
    assert result.failures == budget // 3
    best = np.minimum.accumulate(np.where(np.isfinite(values), values, np.inf))
    assert result.history.tolist() == best[result.history_nfev - 1].tolist()
    assert result.fun == best[-1] == squares(result.x) + offset


@every_method
def test_a_minimum_in_the_corner_is_never_overstepped(method):
    seen = []
    result = minimize(lambda x: seen.append(x) or squares(x), [(2, 9)] * 3, method, 10, 600)
    assert np.min(seen) >= 2 and np.max(seen) <= 9
    assert result.fun == squares(result.x) < (30 if method == "random" else 12.1)


@every_method
def test_nan_never_wins(method):
    result = minimize(lambda x: np.nan if x[0] < 0 else (x[0] - 2) ** 2, [(-5, 5)], method, 20, 1000)
    assert result.x[0] == pytest.approx(2, abs=0.05)
    assert result.failures > 0
    with pytest.raises(DivergedError, match="None of the 50 evaluations"):
        minimize(lambda x: np.nan, [(-5, 5)], method, 10, 50)


@every_method
def test_flat_and_enormous_objectives_stay_in_bounds(method):
    for f in (lambda x: 0.0, lambda x: x[0]):
        result = minimize(f, [(-8e307, 8e307), (3, 3)], method, 5, 200)
        assert abs(result.x[0]) <= 8e307 and result.x[1] == 3 and result.failures == 0


@every_method
def test_workers_vectorizing_and_replay_change_nothing(method):
    settings = ([(-4, 7)] * 3, method, 6, 24, 7)
    alone = minimize(squares, *settings)
    others = [minimize(squares, *settings, vectorized=True)]
    for workers in (1, 3):
        with ThreadPoolExecutor(workers) as pool:
            others += [minimize(squares, *settings, vectorized, pool) for vectorized in (False, True)]

    stopped, resumed = Optimizer(*settings), Optimizer(*settings)
    for _ in range(2):
        values = squares(stopped.ask())
        stopped.tell(values)
        resumed.tell(values)
    while not resumed.done:
        resumed.tell(squares(resumed.ask()))

    for other in [*others, resumed.result()]:
        assert other.history.tolist() == alone.history.tolist()
        assert other.x.tolist() == alone.x.tolist()
    assert minimize(squares, *settings[:-1], 8).history[0] != alone.history[0]


@every_method
def test_stepped_and_integer_variables_stay_on_their_grid(method):
    seen = []
    bounds = [(10, 15), (0.1, 0.3), (-1.5, 2.5), (0, 1)]
    result = minimize(
        lambda x: seen.append(x) or -x.sum(), bounds, method, 20, 400, steps=[2, 0.1, 0, 0], integers=[0, 0, 1, 0]
    )
    wide, fine, whole, free = (set(column) for column in np.transpose(seen))
    assert (wide, fine, whole) == ({10, 12, 14}, {0.1, 0.2, 0.3}, {-1, 0, 1, 2})
    assert len(free) > 10
    assert result.fun == -result.x.sum()


@every_method
def test_a_starting_member_is_evaluated_first(method):
    result = minimize(lambda x: squares(x - 1.25), [(-5, 5)] * 4, method, 5, 40, initial=[1.25] * 4)
    assert result.history[0] == result.fun == 0


def test_a_callback_sees_each_generation_and_can_stop():
    seen = []
    result = minimize(squares, [(-1, 1)], "woa", 5, 100, callback=lambda r: seen.append(r.nfev) or r.nfev == 15)
    assert seen == [5, 10, 15] and result.nfev == 15


def test_a_second_budget_ends_the_search():
    optimizer = Optimizer([(0, 1)], "woa", 4, 1000)
    optimizer.tell(np.ones(4), spent=0.5)
    assert not optimizer.done
    optimizer.tell(np.ones(4), spent=1.0)
    assert optimizer.done
    with pytest.raises(InputError, match="budget is spent"):
        optimizer.ask()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bounds": []}, "one .low, high. pair"),
        ({"bounds": [(0, 1), (2,)]}, "rectangular"),
        ({"bounds": [(0, 1), (3, 2)]}, r"bounds\[1\]"),
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": [(0.2, 0.8)], "integers": True}, "whole number"),
        ({"method": "whale"}, "'woa'"),
        ({"population": 2}, "population"),
        ({"max_evaluations": 0}, "max_evaluations"),
        ({"random_state": -1}, "random_state"),
        ({"steps": [-1, 0]}, r"steps\[0\]"),
        ({"steps": [1, 1, 1]}, "each of the 2"),
        ({"initial": [0.5, 2]}, "variable 1, outside"),
        ({"initial": [0.5]}, "2 values each"),
        ({"f": lambda x: None}, "one real number"),
        ({"f": lambda x: x}, "one real number"),
        ({"f": np.sum, "vectorized": True}, "one real number"),
    ],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"f": squares, "bounds": [(0, 1)] * 2, **change})
