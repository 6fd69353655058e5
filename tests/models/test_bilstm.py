import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.networks import learnable

from drillnum import BiLSTMRegressor, InputError, Windows, load
from drillnum._base.archive import read_archive
from drillnum._base.errors import DivergedError

both_backends = pytest.mark.parametrize("backend", ["auto", "numpy"])


@pytest.fixture(scope="module")
def fitted():
    return BiLSTMRegressor((4, 5), epochs=3).fit(*learnable())


@both_backends
def test_it_learns_a_rule_that_spans_the_window(backend):
    model = BiLSTMRegressor((8,), epochs=40, learning_rate=0.02, backend=backend).fit(*learnable(400))
    assert model.score(*learnable(seed=1)) > 0.95
    assert len(model.loss_curve_) == 40


def test_quantile_outputs_cover_their_share():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (4000, 2, 1))
    y = X[:, -1, 0] + rng.normal(0, 0.3, 4000)
    model = BiLSTMRegressor((4,), epochs=12, learning_rate=0.03, final_learning_rate=0, quantiles=(0.1, 0.5, 0.9))
    below = y[2000:, None] < model.fit(X[:2000], y[:2000]).predict(X[2000:])
    assert below.mean(axis=0) == pytest.approx([0.1, 0.5, 0.9], abs=0.04)


def test_windows_of_no_importance_do_not_matter():
    X, y = learnable()
    importance = np.arange(len(y)) % 2
    one, other = (BiLSTMRegressor(epochs=2).fit(X, target, importance) for target in (y, np.where(importance, y, 0.5)))
    np.testing.assert_array_equal(one.weights_, other.weights_)


def test_one_run_answers_every_epoch_count():
    X, y = learnable()
    model = BiLSTMRegressor((4,), epochs=5)
    after = [model.predict(X) for _ in model.iter_fit(X, y)]
    np.testing.assert_array_equal(after[2], BiLSTMRegressor((4,), epochs=3).fit(X, y).predict(X))


def test_a_warm_start_goes_on_from_the_fitted_weights():
    X, y = learnable()
    model = BiLSTMRegressor((4,), epochs=10, learning_rate=0.02, warm_start=True)
    first = model.fit(X, y).loss_curve_[0]
    assert model.fit(X, y).loss_curve_[0] < first / 2
    with pytest.raises(InputError, match="warm_start"):
        model.set_params(hidden=(5,)).fit(X, y)


def test_windows_by_start_row_equal_their_copies_and_skip_gaps():
    rows = np.random.default_rng(0).standard_normal((60, 2))
    rows[30] = np.nan
    windows, y = Windows(rows, np.r_[0:26, 31:56], 5), np.linspace(-1, 1, 51)
    one, other = (BiLSTMRegressor(epochs=2).fit(X, y) for X in (windows, windows.to_array()))
    np.testing.assert_array_equal(one.predict(windows), other.predict(windows.to_array()))
    with pytest.raises(InputError, match=r"X.rows\[26:\]\[4, 0\] is NaN"):
        one.predict(Windows(rows, np.array([3, 26]), 5))
    with pytest.raises(InputError, match="rows 56 to 60"):
        one.predict(Windows(rows, np.array([56]), 5))


def test_odd_arrays_are_handled(fitted):
    X = np.round(3 * learnable(9)[0])
    expected = fitted.predict(X)
    frozen = X.astype(np.float32)
    frozen.flags.writeable = False
    strided = np.repeat(X.astype(np.float32), 2, axis=2)[:, :, ::2]
    unaligned = np.frombuffer(b"\0" + frozen.tobytes(), np.float32, offset=1).reshape(X.shape)
    for odd in (
        frozen,
        strided,
        unaligned,
        np.asfortranarray(X),
        X.astype(np.float16),
        X.astype(np.int8),
        X.astype(">f4"),
    ):
        np.testing.assert_array_equal(fitted.predict(odd), expected)
    assert fitted.predict(X[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.where(np.arange(24).reshape(4, 3, 2) == 9, np.nan, 0), np.zeros(4), r"X\[1, 1, 1\] is NaN"),
        (np.full((4, 3, 2), 1e300), np.zeros(4), "too large for float32"),
        (np.zeros((4, 3, 2)), [0, 0, np.inf, 0], r"y\[2\] is infinity"),
        (np.zeros((4, 3, 2)), np.zeros(5), r"y has shape \(5,\), but X has 4 rows"),
        (np.zeros(4), np.zeros(4), r"\(windows, steps, channels\) is needed"),
        (np.zeros((4, 0, 2)), np.zeros(4), "a step and a channel or more"),
        (np.zeros((0, 3, 2)), np.zeros(0), "0 samples"),
    ],
)
def test_bad_training_data_is_named(X, y, message):
    with pytest.raises(InputError, match=message):
        BiLSTMRegressor(epochs=1).fit(X, y)


@pytest.mark.parametrize(
    "setting",
    [
        {"hidden": ()},
        {"hidden": 12},
        {"hidden": (4, 0)},
        {"hidden": (10**6,)},
        {"epochs": 0},
        {"batch_size": 2.5},
        {"learning_rate": -1},
        {"dtype": "int8"},
        {"backend": "gpu"},
        {"n_jobs": 0},
        {"quantiles": (0.5, 1)},
        {"random_state": -1},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        BiLSTMRegressor(**setting).fit(*learnable(4))


def test_a_wrong_shape_at_prediction_names_the_right_one(fitted):
    for X in (np.zeros((6, 3)), np.zeros((1, 6, 4))):
        with pytest.raises(InputError, match=r"fitted on \(windows, steps, 3\)"):
            fitted.predict(X)


@both_backends
@pytest.mark.parametrize(("rate", "count"), [(100, 200), (1e30, 200), (1e6, 10)])
def test_a_diverging_run_is_one_error_and_leaves_no_model(backend, rate, count):
    model = BiLSTMRegressor(epochs=1, learning_rate=rate, backend=backend)
    with pytest.raises(DivergedError, match="Lower learning_rate"):
        model.fit(*learnable(count))
    assert not hasattr(model, "weights_")


@both_backends
def test_progress_is_heard_inside_an_epoch_and_can_stop_it(backend):
    X, y = learnable(4000, steps=30)
    heard = []

    def stop(done, total, note):
        heard.append(done)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        BiLSTMRegressor((40, 40), n_jobs=2, backend=backend).fit(X, y, progress=stop)
    assert len(heard) == 1
    assert heard[0] < 1


def test_saved_and_pickled_models_predict_the_same(fitted, tmp_path):
    X = learnable()[0]
    expected = fitted.predict(X)
    fitted.save(tmp_path / "model.npz")
    for copy in (load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(fitted))):
        np.testing.assert_array_equal(copy.predict(X), expected)
        assert copy.get_params() == fitted.get_params()
        assert copy.trained_on_["shape"] == (200, 6, 3)


def test_the_file_states_the_gate_order_and_what_the_head_reads(fitted, tmp_path):
    fitted.save(tmp_path / "model.npz")
    layout = read_archive(tmp_path / "model.npz")["model"]["layout"]
    assert layout["gate_order"] == "forget, input, candidate, output"
    assert layout["head_reads"].endswith("the backward state after the oldest")


def test_threads_may_share_a_model(fitted):
    X = learnable()[0]
    expected = fitted.predict(X)
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(lambda count: fitted.predict(X[:count]), range(1, 200))
    for part in parts:
        np.testing.assert_allclose(part, expected[: len(part)], atol=1e-6)


def threaded_fit():
    return BiLSTMRegressor(epochs=2, n_jobs=2).fit(*learnable()).predict(learnable(2000, steps=40)[0])


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_again_after_fork():
    expected = threaded_fit()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(int((threaded_fit() != expected).any()))
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
def test_it_passes_scikit_learns_checks():
    checks = pytest.importorskip("sklearn.utils.estimator_checks")
    results = checks.check_estimator(BiLSTMRegressor((8,), epochs=30, learning_rate=0.03), on_skip=None)
    assert len(results) > 40


def test_it_works_in_a_pipeline_and_a_grid_search():
    pytest.importorskip("sklearn")
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X = learnable()[0][:, :, 0]
    pipeline = make_pipeline(StandardScaler(), BiLSTMRegressor((4,), learning_rate=0.02))
    search = GridSearchCV(pipeline, {"bilstmregressor__epochs": [1, 20]}, cv=2).fit(50 * X, X[:, -1])
    assert search.best_params_ == {"bilstmregressor__epochs": 20}
