import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drillnum import InputError, Log, LossForecaster, load
from drillnum._base.errors import DivergedError, ModelFileError
from drillnum.circulation.forecast_errors import forecast_errors
from drillnum.circulation.search import Grid, Search
from drillnum.circulation.training import Training
from drillnum.circulation.wells import Framing, prepare_well
from drillnum.datasets import simulate_well
from drillnum.reference import field_inputs

CHANNELS = ("pit_volume", "standpipe_pressure", "flow_in", "torque")
SMALL = {"hidden": (6,), "epochs": 1, "window": 8}


def simulated(seed, hours=8):
    return simulate_well(hours, step_s=10, random_state=seed, channels=CHANNELS).log


def with_channels(log, **channels):
    return replace(log, channels={**log.channels, **channels})


def assert_same(a, b):
    for ours, theirs in zip(a, b, strict=True):
        assert_array_equal(ours, theirs)


@pytest.fixture(scope="module")
def field():
    return LossForecaster(inputs=["torque"], **{**SMALL, "epochs": 2}).fit([simulated(1), simulated(2)])


@pytest.fixture(scope="module")
def paper():
    return LossForecaster("paper", n_inputs=3, **SMALL).fit([simulated(1), simulated(2)])


@pytest.fixture(params=["field", "paper"], scope="module")
def model(request):
    return request.getfixturevalue(request.param)


def test_the_first_forecast_comes_with_the_first_full_window(model):
    log = simulated(3).rows(slice(16))
    forecast = model.predict(log)
    assert_array_equal(forecast.time, [log.time[-1]])
    assert forecast.low < forecast.change < forecast.high


def test_the_field_recipe_beats_no_change_on_other_rigs(field):
    scores = []
    for log in (simulated(seed, hours=24) for seed in (3, 4, 5)):
        well = prepare_well(log, field.channels_, Framing(20.0, 8, 30))
        scores.append(forecast_errors(well.label, *field.stream().push(well.bins)[1:]))
    assert np.mean([score["mae_ratio"] for score in scores]) < 0.97
    assert all(0.73 < score["coverage"] < 0.87 for score in scores)


@settings(max_examples=15)
@given(seed=st.integers(0, 2**32 - 1), row=st.integers(30, 600))
def test_later_rows_change_no_forecast(model, seed, row):
    log, rng = simulated(3, hours=2), np.random.default_rng(seed)
    later = np.arange(len(log)) > row
    noise = {name: rng.choice([np.nan, 0, 1, 5], len(log)) * values for name, values in log.channels.items()}
    changed = with_channels(log, **{name: np.where(later, noise[name], log.channels[name]) for name in noise})
    a, b = model.predict(log), model.predict(changed)
    assert_same([part[a.time <= log.time[row]] for part in a], [part[b.time <= log.time[row]] for part in b])


@settings(max_examples=15)
@given(cuts=st.lists(st.integers(0, 600), max_size=6))
def test_chunks_and_restarts_give_the_replays_forecasts(model, cuts):
    log = simulated(3, hours=2).rows(np.r_[:300, 400:700])
    stream, parts = model.stream(), []
    for rows in np.split(np.arange(600), sorted(cuts)):
        parts.append(stream.push_log(log.rows(rows)))
        state, stream = stream.get_state(), model.stream()
        stream.set_state(state)
    live = [np.concatenate(part) for part in zip(*parts, stream.flush(), strict=True)]
    assert_same([part[~np.isnan(live[1])] for part in live], model.predict(log))


def test_a_gap_stops_forecasts_for_one_window(model):
    log = simulated(3, hours=2).rows(np.r_[:300, 400:700])
    time = model.predict(log).time
    (before,) = np.flatnonzero(np.diff(time) > 20)
    assert (time[before], time[before + 1]) == (log.time[299] + 120, log.time[301] + 7 * 20)


def test_silence_ends_in_no_forecast(model):
    log, stream = simulated(3, hours=1), model.stream()
    stream.push_log(log)
    assert np.isnan(stream.advance(log.time[-1] + 1e6).change).tolist() == [False] * 7 + [True]


def test_missing_and_dying_channels_do_not_stop_it(model):
    log = simulated(3)
    dies = {name: np.where(np.arange(len(log)) < 999, log.channels[name], np.nan) for name in CHANNELS[1:]}
    alone = replace(log, channels={"pit_volume": log.channels["pit_volume"]})
    for poorer in (with_channels(log, **dies), alone):
        forecast = model.predict(poorer)
        assert_array_equal(forecast.time, model.predict(log).time)
        assert np.isfinite(forecast).all()
    assert model.lacking_channels(log) == []
    assert set(CHANNELS[1:]) <= set(model.lacking_channels(alone))


def test_a_still_pit_is_forecast_to_stay(field):
    forecast = field.predict(Log("still", 20.0 * np.arange(100), {"pit_volume": np.full(100, 80.0)}))
    assert_array_equal(forecast.change, np.zeros(93))


def test_numpy_gives_the_compiled_forecasts(model, monkeypatch, bridge):
    bridge("_forecast")
    log = simulated(3, hours=3)
    expected = model.predict(log)
    monkeypatch.setenv("DRILLNUM_KERNEL", "numpy")
    assert_allclose(copy.deepcopy(model).predict(log)[1:], expected[1:], atol=1e-4)


def test_a_saved_model_forecasts_alike_whatever_its_settings_become(model, tmp_path):
    copy.copy(model).set_params(window=99, recipe="other").save(tmp_path / "model.npz")
    opened = load(tmp_path / "model.npz")
    assert_same(opened.predict(simulated(3)), model.predict(simulated(3)))
    assert opened.held_out_ == model.held_out_
    assert [well["simulated"] for well in opened.trained_on_["wells"]] == [True, True]


@pytest.mark.parametrize("damage", ["channels_", "horizon_", "recipe_"])
def test_a_model_whose_parts_disagree_is_refused(model, tmp_path, damage):
    broken = copy.copy(model)
    other = {"field": "paper", "paper": "field"}[model.recipe_]
    setattr(broken, damage, {"channels_": model.channels_[:-1], "horizon_": 0, "recipe_": other}[damage])
    broken.save(tmp_path / "model.npz")
    with pytest.raises(ModelFileError):
        load(tmp_path / "model.npz")


def test_another_models_state_is_refused(field, paper):
    with pytest.raises(InputError, match="another model"):
        field.stream().set_state(paper.stream().get_state())


def spoiled_from(log, part):
    """The log with wild values from the first window of its validation or test part on."""
    well = prepare_well(log, ["pit_volume"], Framing(20.0, 8, 30))
    later = log.time > well.bins.time[getattr(well.split, part)[0] - 8]
    return with_channels(log, **{name: np.where(later, 100 * v + 7, v) for name, v in log.channels.items()})


def test_the_paper_recipe_is_fitted_on_training_rows_alone():
    a, b = (
        LossForecaster("paper", n_inputs=2, **SMALL).fit(log)
        for log in (simulated(1), spoiled_from(simulated(1), "validation"))
    )
    assert a.trained_on_["spearman"] == b.trained_on_["spearman"]
    assert_array_equal(a.calibration_["scaler"].high_, b.calibration_["scaler"].high_)
    assert_array_equal(a.network_.weights_, b.network_.weights_)


def test_the_number_of_inputs_is_chosen_without_the_test_rows():
    a, b = (LossForecaster("paper", **SMALL).fit(log) for log in (simulated(1), spoiled_from(simulated(1), "test")))
    errors = a.trained_on_["validation_rmse_by_count"]
    assert errors == b.trained_on_["validation_rmse_by_count"]
    assert a.calibration_["reach_m3"] == b.calibration_["reach_m3"]
    assert a.channels_[1:] == tuple(name for name, _ in a.trained_on_["spearman"][: np.argmin(errors)])


def test_the_field_score_comes_from_a_network_blind_to_the_test_rows():
    framing, settings = Framing(20.0, 8, 30), {"hidden": (2,), "epochs": 1, "random_state": 0}
    a, b = (
        Training([prepare_well(log, field_inputs.CHANNELS, framing)], framing, settings, None, None).field_recipe()
        for log in (simulated(1), spoiled_from(simulated(1), "test"))
    )
    assert_array_equal(a.checked_network.weights_, b.checked_network.weights_)
    assert not np.array_equal(a.network.weights_, b.network.weights_)


def test_a_telling_column_ranks_first_and_a_dead_one_not_at_all():
    rng, rows = np.random.default_rng(0), 1500
    pit = 80 + rng.normal(0, 0.05, rows).cumsum()
    channels = {"pit_volume": pit, "noise": rng.normal(size=rows), "dead": rng.normal(3883.2, 1e-12, rows)}
    channels["omen"] = pit - np.roll(pit, -30)
    model = LossForecaster("paper", n_inputs=1, **{**SMALL, "epochs": 15})
    model.fit(Log("well", 20.0 * np.arange(rows), channels))
    assert [name for name, _ in model.trained_on_["spearman"]] == ["omen", "noise"]
    assert model.held_out_["mae_ratio"] < 0.6


@pytest.mark.parametrize("recipe", ["field", "paper"])
def test_a_random_walk_shows_no_skill(recipe):
    rng = np.random.default_rng(0)
    channels = {"pit_volume": 80 + rng.normal(0, 0.05, 8000).cumsum(), "torque": rng.normal(size=8000)}
    errors = LossForecaster(recipe, **SMALL).fit(Log("walk", 20.0 * np.arange(8000), channels)).held_out_
    changes = channels["pit_volume"][30:] - channels["pit_volume"][:-30]
    assert errors["no_change_mae_m3"] == pytest.approx(np.abs(changes[-errors["bins"] :]).mean())
    assert errors["mae_ratio"] > 0.97


@pytest.mark.parametrize("recipe", ["field", "paper"])
def test_a_search_sets_the_network(recipe):
    grid = Grid(first=(2, 4, 2), second=(2, 2, 1), epochs=(1, 3, 1))
    search = Search("random", population=3, max_evaluations=3, grid=grid)
    model = LossForecaster(recipe, window=4, epochs=1).fit(simulated(1, hours=3), search)
    assert tuple(model.trained_on_["search"]["params"]["hidden"]) == model.network_.architecture_.hidden
    assert len(model.network_.loss_curve_) == 1  # a setting that was given is not searched


def test_the_step_and_horizon_are_settable_and_threads_change_nothing():
    log = simulated(1)
    a, b = (LossForecaster(step_s=60, horizon=1, n_jobs=jobs, **SMALL).fit(log).predict(log) for jobs in (1, 2))
    assert np.diff(a.time).min() == 60
    assert_same(a, b)


@pytest.mark.parametrize(
    ("settings", "make", "message"),
    [
        ({}, lambda log: replace(log, channels={"torque": log.channels["torque"]}), "has no pit_volume"),
        ({}, lambda log: with_channels(log, pit_volume=np.full(len(log), np.nan)), "has no pit_volume"),
        ({}, lambda log: log.rows(slice(100)), "too short: it needs 20 min"),
        ({}, lambda log: log.rows(slice(300)), "too short: it needs 62.3 min"),
        ({}, lambda log: log.rows(slice(None, None, 30)), "a longer step"),
        ({}, lambda log: log.rows(slice(None, None, -1)), "not in ascending order"),
        ({}, lambda log: with_channels(log, flow_in=np.zeros(3)), r"flow_in has shape \(3,\)"),
        ({}, lambda log: with_channels(log, pit_volume=np.full(len(log), 1e30)), "marks a null"),
        ({}, lambda log: "well.csv", "read_log"),
        ({}, lambda log: [], "no log"),
        ({"inputs": ["torqe"]}, lambda log: log, "'torqe' has no values"),
        ({"inputs": "torque"}, lambda log: log, "list of names"),
        ({"recipe": "best"}, lambda log: log, "Choose one of"),
        ({"window": 10**6}, lambda log: log, "from 2 to 720"),
        ({"step_s": 0.001}, lambda log: log, "from 1 to 600"),
        ({"n_inputs": 2}, lambda log: log, "belong to the paper recipe"),
        ({"recipe": "paper", "n_inputs": 9}, lambda log: log, "only 3 other channels"),
    ],
)
def test_bad_input_gets_one_clear_error(settings, make, message):
    with pytest.raises(InputError, match=message):
        LossForecaster(**settings).fit(make(simulated(1)))


def test_predict_refuses_a_short_log_and_an_unfitted_model(model):
    with pytest.raises(InputError, match="too short"):
        model.predict(simulated(3).rows(slice(14)))
    with pytest.raises(ValueError, match="not fitted"):
        LossForecaster().predict(simulated(3))


def test_a_diverging_run_says_so_and_keeps_the_fitted_model(paper):
    model = copy.copy(paper).set_params(learning_rate=1e6)
    with pytest.raises(DivergedError, match="Lower learning_rate"):
        model.fit(simulated(4))
    assert_same(model.predict(simulated(3)), paper.predict(simulated(3)))
