from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drillnum import FiltrationModel, InputError, RBFRegressor
from drillnum.datasets import simulate_mud
from drillnum.filtration.analysis import noise_robustness, split_sensitivity, verify_on_well
from drillnum.filtration.interpret import partial_dependence, shapley_values


def tangled(X):
    return np.sin(X).sum(axis=1) + X.prod(axis=1) + X[:, 0] ** 2


@given(seed=st.integers(0, 2**32 - 1), inputs=st.integers(1, 5), rows=st.integers(1, 12))
def test_shapley_values_add_up(seed, inputs, rows):
    X, background = np.random.default_rng(seed).standard_normal((2, rows, inputs)).round()  # rounded, so rows repeat
    values, base = shapley_values(tangled, X, background)
    assert base == pytest.approx(tangled(background).mean())
    assert base + values.sum(axis=1) == pytest.approx(tangled(X), abs=1e-9)


def test_shapley_values_are_mean_gains_over_all_orders():
    row, *background = np.random.default_rng(0).standard_normal((8, 4))
    expected = np.zeros(4)
    for order in permutations(range(4)):
        mixed = np.array(background)
        for column in order:
            before = tangled(mixed).mean()
            mixed[:, column] = row[column]
            expected[column] += (tangled(mixed).mean() - before) / 24
    assert shapley_values(tangled, [row], background).values[0] == pytest.approx(expected)


def test_too_many_inputs_are_refused_at_once():
    with pytest.raises(InputError, match="limited to 12"):
        shapley_values(tangled, np.zeros((2, 40)))


def test_partial_dependence_averages_the_other_inputs():
    X = np.array([[0, 0, 1], [0, 0, 1], [2, 4, 4]])
    line = partial_dependence(lambda X: X[:, 0] * X[:, 2] + X[:, 1], X, 0, points=3)
    assert line.values == pytest.approx(np.array([0, 1, 2]) * 2 + 4 / 3)
    assert line.support.tolist() == [2, 0, 1]
    surface = partial_dependence(lambda X: X[:, 0] * X[:, 2] + X[:, 1], X, (1, 0), points=2)
    assert surface.values.tolist() == [[0, 4], [4, 8]]


def test_analyses_take_a_filtration_model():
    checks = simulate_mud(wells=6, checks=300)
    model = FiltrationModel(screen=False).fit(checks)
    X = np.column_stack([checks.columns[name] for name in model.inputs_])[:20]
    values, base = shapley_values(model, X)
    assert base + values[0].sum() == pytest.approx(model.predict_check(*X[0]).filtrate_ml)


def test_noise_is_a_share_of_the_training_spread():
    X = np.random.default_rng(0).normal(size=(2000, 1))
    found = noise_robustness(lambda X: X[:, 0], X, X[:, 0], [[-3], [3]], levels=(0, 0.1))
    assert found["rmse"] == pytest.approx([0, 0.3], rel=0.03)


def test_splitting_by_well_removes_the_leak():
    rng = np.random.default_rng(0)
    wells = np.repeat(np.arange(10), 10)
    X, y = rng.normal(size=(10, 2))[wells], rng.normal(size=10)[wells]
    by_row, by_well = (split_sensitivity(RBFRegressor(10, None), X, y, wells=w) for w in (None, wells))
    assert by_row["test"].shape == (3, 5)
    assert by_row["test"].mean() < 0.1 * by_well["test"].mean()


def test_verification_reports_the_baseline_and_the_range():
    found = verify_on_well(lambda X: X[:, 0], [[1], [5]], [1, 3], [[0], [4]], [0, 4])
    assert (found["measures"]["rmse"], found["mean_rmse"]) == pytest.approx((2**0.5, 1))
    assert found["out_of_range"].tolist() == [False, True]
    assert found["statistics"][-1]["mean"] == 2
