"""Every kernel table that this processor runs, against the NumPy reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.networks import TABLES, learnable, problems

from drillnum import BiLSTMRegressor, DrillnumError, InputError, Windows
from drillnum.backend.network import Predictor, make_trainer
from drillnum.backend.tables import select_table
from drillnum.reference.network import Architecture

every_table = pytest.mark.parametrize("name", TABLES)
both_types = pytest.mark.parametrize("dtype", [np.float32, np.float64])
TOLERANCE = {np.float32: 5e-5, np.float64: 1e-12}  # rounding, compounded over up to 3 x 67 steps


@every_table
@both_types
@settings(max_examples=20)
@given(data=st.data())
def test_outputs_and_gradients_match_numpy(bridge, name, dtype, data):
    task, weights = data.draw(problems(dtype))
    table, close = bridge("_kernels").Table(name, dtype), {"atol": TOLERANCE[dtype], "rtol": TOLERANCE[dtype]}
    ours = Predictor(task.shape, weights, table).predict(task.windows, 1)
    np.testing.assert_allclose(ours, Predictor(task.shape, weights, None).predict(task.windows, 1), **close)
    batch = np.arange(len(task.y))
    loss, gradient = make_trainer(task, weights, table, 1).loss_and_gradient(batch)
    expected_loss, expected_gradient = make_trainer(task, weights, None, 1).loss_and_gradient(batch)
    np.testing.assert_allclose(loss, expected_loss, **close)
    np.testing.assert_allclose(gradient, expected_gradient, **close)


@every_table
@settings(max_examples=8)
@given(problem=problems())
def test_epochs_match_numpy(bridge, name, problem):
    task, weights = problem
    order = np.random.default_rng(0).permutation(len(task.y))
    rates = np.linspace(0.01, 0.002, -(-len(order) // task.batch_size))
    trainers = [make_trainer(task, weights, table, 2) for table in (bridge("_kernels").Table(name, np.float64), None)]
    for _ in range(2):
        ours, expected = (trainer.run_epoch(order, rates, lambda done: None) for trainer in trainers)
        assert ours == pytest.approx(expected, rel=1e-8)
    # Adam divides by the gradient's size, which magnifies rounding in gradients near its epsilon.
    np.testing.assert_allclose(trainers[0].weights(), trainers[1].weights(), atol=1e-8)


@every_table
@both_types
@settings(max_examples=10)
@given(data=st.data())
def test_a_window_gives_the_same_bits_alone_and_in_a_batch(bridge, name, dtype, data):
    task, weights = data.draw(problems(dtype))
    predictor = Predictor(task.shape, weights, bridge("_kernels").Table(name, dtype))
    alone = [predictor.predict(task.windows[k : k + 1], 1)[0] for k in range(len(task.y))]
    np.testing.assert_array_equal(predictor.predict(task.windows, 1), alone)


@every_table
@pytest.mark.parametrize("hidden", [(50, 37), (64,), (130, 3)])
def test_wide_layers_match_numpy(monkeypatch, name, hidden):
    monkeypatch.setenv("DRILLNUM_KERNEL", name)
    X, y = learnable(40)
    ours, expected = (
        BiLSTMRegressor(hidden, epochs=2, dtype="float64", backend=b).fit(X, y) for b in ("auto", "numpy")
    )
    np.testing.assert_allclose(ours.predict(X), expected.predict(X), atol=1e-9)
    np.testing.assert_allclose(ours.predict(X[:1]), expected.predict(X[:1]), atol=1e-9)


@every_table
@pytest.mark.parametrize(("dtype", "bound"), [(np.float32, 2e-7), (np.float64, 5e-16)])
def test_activations_keep_their_stated_bound(bridge, name, dtype, bound):
    far = np.geomspace(1e-30, 1e30, 2001)
    x = np.concatenate([np.linspace(-40, 40, 400_001), far, -far, [np.inf, -np.inf]]).astype(dtype)
    sigmoid, tanh = bridge("_kernels").Table(name, dtype).activations(x)
    exact = x.astype(np.longdouble)
    assert np.abs(tanh - np.tanh(exact)).max() < bound
    assert np.abs(sigmoid - (1 + np.tanh(exact / 2)) / 2).max() < bound


@every_table
@both_types
def test_nan_survives_the_activations_and_stays_in_its_window(bridge, name, dtype):
    table = bridge("_kernels").Table(name, dtype)
    assert np.isnan(table.activations([np.nan, -np.nan])).all()
    shape = Architecture(2, (3,), 2, 1)
    X = np.ones((40, 4, 2), dtype)
    X[7, 2, 1] = np.nan
    output = Predictor(shape, np.full(shape.size(), 0.1, dtype), table).predict(Windows.from_array(X), 1)
    assert np.flatnonzero(np.isnan(output)).tolist() == [7]


@every_table
@pytest.mark.parametrize("batch_size", [5, 64, 700])
def test_the_thread_count_changes_nothing(monkeypatch, name, batch_size):
    monkeypatch.setenv("DRILLNUM_KERNEL", name)
    X, y = learnable(900)
    one, three = (BiLSTMRegressor((4, 5), epochs=2, batch_size=batch_size, n_jobs=n).fit(X, y) for n in (1, 3))
    np.testing.assert_array_equal(one.weights_, three.weights_)
    assert one.loss_curve_ == three.loss_curve_
    long = learnable(1500, steps=200)[0]  # several pieces
    np.testing.assert_array_equal(one.predict(long), three.predict(long))


def test_kernels_leave_denormals_switched_on(bridge):
    bridge("_kernels")
    X, y = learnable()
    BiLSTMRegressor(epochs=1).fit(X, y).predict(X)
    assert float(np.float32(1e-38) / np.float32(16)) > 0


def test_the_bridge_refuses_windows_outside_the_rows(bridge):
    shape = Architecture(1, (2,), 1, 1)
    predictor = Predictor(shape, np.zeros(shape.size()), bridge("_kernels").Table(TABLES[0], np.float64))
    for start in (-1, 3):
        with pytest.raises(ValueError, match="outside the rows"):
            predictor.predict(Windows(np.zeros((5, 1)), np.array([start]), 3), 1)


def test_the_environment_chooses_the_table(monkeypatch, cli):
    for name in TABLES:
        monkeypatch.setenv("DRILLNUM_KERNEL", name)
        assert select_table(np.float32).name == name
        assert f"kernel: {name} (compiled" in cli("info").out
    monkeypatch.setenv("DRILLNUM_KERNEL", "numpy")
    assert select_table(np.float32) is None
    assert "kernel: numpy" in cli("info").out
    with pytest.raises(DrillnumError, match="DRILLNUM_KERNEL is 'numpy'"):
        select_table(np.float32, "compiled")
    monkeypatch.setenv("DRILLNUM_KERNEL", "mmx")
    with pytest.raises(InputError, match="'mmx', which does not run here"):
        select_table(np.float32)
