import pickle
import tracemalloc

import numpy as np
import pytest
from support.tables import mud_table

from drillnum import GaussianProcessRegressor, MELMRegressor, RBFRegressor, load
from drillnum._base.errors import InputError, ModelFileError
from drillnum.stats.metrics import rmse

QUICK = {"population": 6, "iterations": 2, "polish": 10}
MODELS = [
    RBFRegressor(**QUICK),
    RBFRegressor(28, None),
    MELMRegressor(**QUICK, structure_iterations=1),
    MELMRegressor(optimizer=None),
    GaussianProcessRegressor(),
]


@pytest.fixture(params=MODELS, ids=["rbf-go", "rbf", "melm-go", "melm", "gp"])
def model(request):
    return request.param.copy_with()


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore:Skipping check")
def test_passes_scikit_learns_estimator_checks(model):
    checks = pytest.importorskip("sklearn.utils.estimator_checks").check_estimator(model)
    assert sum(check["status"] == "passed" for check in checks) > 40


def test_works_in_a_pipeline_and_a_grid_search():
    pytest.importorskip("sklearn")
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    pipeline = Pipeline([("scale", StandardScaler()), ("net", RBFRegressor())])
    grid = [
        {"net": [RBFRegressor(optimizer=None)], "net__n_centers": [1, 40]},
        {"net": [MELMRegressor(optimizer=None)], "net__hidden": [(1,), (2, 2)]},
        {"net": [GaussianProcessRegressor()], "net__max_points": [3]},
    ]
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(*mud_table())
    assert search.best_params_["net__n_centers"] == 40


def test_saved_and_pickled_models_predict_the_same(model, tmp_path):
    X, y = mud_table(60)
    expected = model.fit(X, y).predict(X)
    model.save(tmp_path / "model.npz")
    for copy in (load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(X), expected)
        assert copy.get_params() == model.get_params()


def test_a_file_whose_shapes_disagree_is_refused(model, tmp_path):
    model.fit(*mud_table(60))
    used_by_c = [
        "weights_",
        "centers_",
        "widths_",
        "stretch_",
        "hidden_weights_",
        "hidden_",
        "points_",
        "lengths_",
        "counts_",
    ]
    damage = {name: getattr(model, name)[:-1] for name in used_by_c if hasattr(model, name)}
    for name, value in {**damage, "n_features_in_": 3, "intercept_": "6", "scaler_": None}.items():
        broken = pickle.loads(pickle.dumps(model))
        setattr(broken, name, value)
        broken.save(tmp_path / "model.npz")
        with pytest.raises(ModelFileError):
            load(tmp_path / "model.npz")


def test_numpy_and_compiled_predictions_agree(model, bridge, monkeypatch):
    bridge("_regressors")
    X, y = mud_table(60)
    new = np.vstack([mud_table(6000, seed=1)[0], [[1e6, -1e6]]])
    compiled = model.fit(X, y).predict(new)
    monkeypatch.setenv("DRILLNUM_KERNEL", "numpy")
    np.testing.assert_allclose(compiled, model.predict(new), rtol=1e-10, atol=1e-10)


def test_a_constant_target_is_predicted_exactly(model):
    X, _ = mud_table(30)
    assert model.fit(X, np.full(30, 6.1)).predict(X + 1).tolist() == [6.1] * 30


def test_one_row_is_enough(model):
    assert model.fit([[1200, 45]], [7.0]).predict([[1200, 45], [1300, 60]]).tolist() == [7, 7]


def test_a_column_that_differs_only_by_rounding_is_ignored(model):
    X, y = mud_table(40)
    X[:, 0] = np.tile([1.2, 1.2000000000000002], 20)
    at_training, moved = model.fit(X, y).predict([[1.2, 50], [1.21, 50]])
    assert at_training == moved
    assert y.min() < moved < y.max()


def test_repeated_inputs_and_fewer_rows_than_centres_fit(model):
    repeated, other = model.fit([[80, 45], [80, 45], [90, 50]], [6, 7, 12]).predict([[80, 45], [90, 50]])
    assert 6 <= repeated <= other <= 12.01


def test_identical_inputs_give_the_mean(model):
    assert model.fit([[80, 45]] * 3, [5, 6, 10]).predict([[80, 45]])[0] == pytest.approx(7)


def test_the_targets_unit_does_not_matter_until_squares_leave_the_float_range(model):
    X, y = mud_table(40)
    expected = model.fit(X, y).predict(X)
    np.testing.assert_allclose(model.fit(X, y * 2.0**-90).predict(X) * 2.0**90, expected)
    for factor in (1e-200, 1e200):
        with pytest.raises(InputError, match=rf"y\[{y.argmax()}\] is .* other units"):
            model.fit(X, y * factor)


def test_odd_arrays_are_taken(model):
    X, y = mud_table(40)
    X = X.round()
    expected = model.fit(X, y).predict(X)
    frozen = X.copy()
    frozen.flags.writeable = False
    for same in (X.astype(np.int32), X.astype(np.float16), np.asfortranarray(X), np.repeat(X, 2, 0)[::2], frozen):
        np.testing.assert_array_equal(model.predict(same), expected)
    assert model.predict(np.empty((0, 2))).shape == (0,)


def test_row_order_does_not_matter(model):
    X, y = mud_table(40)
    np.testing.assert_array_equal(model.fit(X, y).predict(X), model.fit(X[::-1], y[::-1]).predict(X))


def test_a_failed_fit_keeps_the_previous_one(model):
    X, y = mud_table(40)
    expected = model.fit(X, y).predict(X)
    with pytest.raises(InputError, match="random_state"):
        model.set_params(random_state=-1).fit(np.hstack([X, X]), y)
    np.testing.assert_array_equal(model.predict(X), expected)


@pytest.mark.parametrize(
    ("unusable", "named"),
    [
        (RBFRegressor(0), "n_centers"),
        (RBFRegressor(10**6), "n_centers"),
        (RBFRegressor(optimizer="adam"), "optimizer"),
        (RBFRegressor(criterion="test"), "criterion"),
        (RBFRegressor(ridge=0), "ridge"),
        (RBFRegressor(ridge=1e-12), "ridge"),
        (MELMRegressor(()), "hidden"),
        (MELMRegressor((4, 0)), "hidden"),
        (MELMRegressor(weight_limit=np.nan), "weight_limit"),
        (GaussianProcessRegressor(max_points=10**6), "max_points"),
    ],
)
def test_a_bad_setting_is_named(unusable, named):
    with pytest.raises(InputError, match=named):
        unusable.fit(*mud_table(20))


@pytest.mark.parametrize("hybrid", [RBFRegressor(), RBFRegressor(14), MELMRegressor(), MELMRegressor((4, 6, 4))])
def test_a_hybrid_beats_its_plain_model_on_new_rows(hybrid):
    training, (X, y) = mud_table(300), mud_table(seed=1, noise=0)
    tuned, plain = (rmse(y, net.fit(*training).predict(X)) for net in (hybrid, hybrid.copy_with(optimizer=None)))
    assert tuned < 0.9 * plain
    assert tuned < 0.25 * y.std()


@pytest.mark.parametrize("kind", [RBFRegressor, MELMRegressor])
def test_published_search_reports_its_training_error(kind):
    X, y = mud_table()
    net = kind.as_published(iterations=10).fit(X, y)
    assert len(net.history_) == 11
    assert (np.diff(net.history_) <= 0).all()
    assert net.history_[0] > net.history_[-1] == pytest.approx(rmse(y, net.predict(X)))
    assert rmse(y, net.set_params(polish=20).fit(X, y).predict(X)) < net.history_[-1]


def test_rbf_hybrid_shrinks_inputs_that_do_not_matter():
    X, y = mud_table(300)
    padded = np.column_stack([X, np.random.default_rng(5).random((300, 3))])
    net = RBFRegressor(28).fit(padded[:250], y[:250])
    assert net.stretch_[2:].max() < 0.5 * net.stretch_[:2].min()
    assert net.score(padded[250:], y[250:]) > 0.95


def test_structure_search_runs_only_when_no_layers_are_given():
    X, y = mud_table()
    searched = MELMRegressor(**QUICK, structure_iterations=4).fit(X, y)
    assert len(searched.structure_history_) == 5
    assert searched.structure_history_[-1] < searched.structure_history_[0]
    given = MELMRegressor([3, 2], **QUICK).fit(X, y)
    assert (given.hidden_, len(given.structure_history_)) == ((3, 2), 0)


@pytest.mark.parametrize("net", [RBFRegressor(28, **QUICK), MELMRegressor((20, 20), **QUICK)])
def test_threads_do_not_change_a_fit(net):
    X, y = mud_table(1200)
    np.testing.assert_array_equal(net.fit(X, y).predict(X), net.copy_with(n_jobs=3).fit(X, y).predict(X))


def test_gaussian_process_matches_scikit_learn_with_the_same_settings():
    peer = pytest.importorskip("sklearn.gaussian_process")
    (X, y), (new, _) = mud_table(50), mud_table(20, seed=1)
    X[40:] = X[:10]
    ours = GaussianProcessRegressor().fit(X, y)
    kernel = ours.signal_**2 * peer.kernels.Matern(ours.lengths_, nu=0.5) + peer.kernels.WhiteKernel(ours.noise_**2)
    theirs = peer.GaussianProcessRegressor(kernel, optimizer=None).fit(ours.scaler_.transform(X), y - ours.intercept_)
    mean, deviation = theirs.predict(ours.scaler_.transform(new), return_std=True)
    np.testing.assert_allclose(ours.predict(new, return_std=True), (mean + ours.intercept_, deviation), rtol=1e-7)


def test_gaussian_process_finds_the_noise_and_the_input_that_matters():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (250, 2))
    process = GaussianProcessRegressor().fit(X, 100 * np.sin(6 * X[:, 0]) + 30 * rng.standard_normal(250))
    assert process.noise_ == pytest.approx(30, rel=0.15)
    assert process.lengths_[1] > 20 * process.lengths_[0]


@pytest.mark.parametrize(
    "large", [RBFRegressor(28, **QUICK), MELMRegressor(**QUICK), GaussianProcessRegressor(max_points=300)]
)
def test_a_long_table_fits_in_little_memory(large):
    X, y = mud_table(100_000)
    tracemalloc.start()
    large.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert large.score(X[:2000], y[:2000]) > 0.8
