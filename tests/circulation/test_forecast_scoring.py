import numpy as np
import pytest
from numpy.testing import assert_allclose

from drillnum import InputError, Log, LossForecaster, read_log
from drillnum.circulation.baselines import ridge_forecast, ridge_moments
from drillnum.circulation.forecast_errors import forecast_errors
from drillnum.circulation.forecast_scoring import RIG_STATES, hold_out_wells, rig_states, summarize_forecasts
from drillnum.circulation.wells import Framing, prepare_well
from drillnum.reference.field_inputs import CHANNELS

QUICK = LossForecaster("paper", hidden=(2,), epochs=1, window=5, horizon=10)


def ramp(name, per_bin, rows=400, **channels):
    return Log(name, 20.0 * np.arange(rows), {"pit_volume": 80 + per_bin * np.arange(rows), **channels})


def test_errors_by_hand():
    label, change = np.array([1, -2, 3, np.nan]), np.array([1, np.nan, 2, 9])
    assert forecast_errors(label, change, change - 0.5, change + 0.5) == pytest.approx(
        {
            "bins": 3,
            "mae_m3": 1,  # the missing forecast counts as no change
            "no_change_mae_m3": 2,
            "mae_ratio": 0.5,
            "rmse_m3": np.sqrt(5 / 3),
            "no_change_rmse_m3": np.sqrt(14 / 3),
            "rmse_ratio": np.sqrt(5 / 14),
            "coverage": 0.5,
            "width_m3": 1,
        }
    )


def test_a_still_pit_has_no_ratio():
    assert forecast_errors(np.zeros(3), np.ones(3))["mae_ratio"] is None


def test_ridge_equals_the_textbook_solution():
    rng = np.random.default_rng(0)
    values, label, rows = rng.normal(size=(200, 2)).cumsum(axis=0) * [1, 1e6], rng.normal(size=200), np.arange(3, 200)
    X = np.array([(values[row - 3 : row] - values[row]).ravel() for row in rows])
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = label[rows].mean() + X @ np.linalg.solve(X.T @ X + np.eye(6), X.T @ label[rows])
    moments = [ridge_moments(values, part, label, 4) for part in np.split(rows, [70])]
    assert_allclose(ridge_forecast(moments, values, rows, 4)[3:], expected, atol=1e-10)


def test_each_well_is_held_out_and_every_label_is_scored():
    results = hold_out_wells([ramp("a", 0.01), ramp("b", -0.02), ramp("c", 0.03)], QUICK)
    trained_on = [[well["name"] for well in result.model.trained_on_["wells"]] for result in results]
    assert trained_on == [["b", "c"], ["a", "c"], ["a", "b"]]
    summary = summarize_forecasts(results)
    first = summary["wells"][0]["errors"]
    assert {errors["bins"] for errors in first.values()} == {390}
    assert first["no_change"]["mae_m3"] == pytest.approx(0.1)
    assert summary["mean"]["no_change"]["mae_m3"] == pytest.approx(0.2)
    assert summary["mean"]["trend"]["mae_ratio"] == pytest.approx(10 / 390)  # exact once it has a horizon behind it
    assert summary["mean"]["ridge"]["mae_ratio"] == pytest.approx(4 / 390, abs=1e-3)
    assert list(summary["by_state"]) == ["pumps_unknown"]


def test_a_lone_well_is_scored_after_its_training_rows():
    (result,) = hold_out_wells([ramp("a", 0.01)], QUICK)
    assert result.model.trained_on_["wells"][0]["bins"] == np.flatnonzero(~np.isnan(result.label))[0] - 4


def test_a_well_given_twice_is_refused():
    with pytest.raises(InputError, match="a and copy are the same log"):
        hold_out_wells([ramp("a", 0.01), ramp("copy", 0.01)], QUICK)


def test_rig_states_follow_the_pumps():
    log = ramp("a", 0.01, standpipe_pressure=np.repeat([2e7, 0, 1e7, np.nan], 100))
    states = np.array(RIG_STATES)[rig_states(prepare_well(log, CHANNELS, Framing()), 30)]
    expected = ["pumps_steady", "pumps_changing", "pumps_off", "pumps_changing", "pumps_steady", "pumps_unknown"]
    assert states[[99, 128, 129, 200, 229, 399]].tolist() == expected


def test_the_default_beats_no_change_on_a_real_well(real_data):
    *training, unseen = (read_log(real_data / f"wells/kick-{n}.xlsx", date_order="mdy") for n in ("06", "19", "08"))
    well = prepare_well(unseen, CHANNELS, Framing())
    errors = forecast_errors(well.label, *LossForecaster().fit(training).stream().push(well.bins)[1:])
    assert errors["mae_ratio"] < 0.95
    assert 0.73 < errors["coverage"] < 0.87
