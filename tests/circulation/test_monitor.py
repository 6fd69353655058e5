import json
import tracemalloc
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.pits import WITH_RETURNS, Pits, alarms, replay, states

from drillnum import InputError, LossForecaster, Monitor, RBFRegressor
from drillnum._base.errors import ModelFileError
from drillnum.circulation.reasons import reason
from drillnum.datasets import simulate_well
from drillnum.reference.monitor import Cause

LOG = Pits(100, step_s=5).connections(20).well(-12, 60, 80).log(WITH_RETURNS)


@pytest.fixture(scope="module", params=[20, 35])
def model(request):
    return LossForecaster(epochs=1, step_s=request.param, window=8, horizon=8).fit(simulate_well(4).log)


def table(*parts):
    columns = [
        np.column_stack(
            [
                p.time,
                p.cause,
                p.volume_m3,
                p.rate_m3_per_h,
                p.changed,
                *([] if p.forecast_m3 is None else [p.forecast_m3]),
            ]
        )
        for p in parts
    ]
    return np.concatenate(columns)


@given(cuts=st.lists(st.integers(0, len(LOG)), max_size=6))
def test_how_the_samples_are_cut_changes_nothing(cuts):
    edges, monitor = [0, *sorted(cuts), len(LOG)], Monitor()
    parts = [monitor.push(LOG.rows(slice(*span))) for span in pairwise(edges)]
    np.testing.assert_array_equal(table(*parts, monitor.flush()), table(replay(LOG)))


def one_at_a_time(monitor, log):
    return [
        change
        for row, time in enumerate(log.time)
        for change in monitor.update(time, {name: values[row] for name, values in log.channels.items()})
    ]


def test_one_sample_at_a_time_is_the_replay():
    assert one_at_a_time(Monitor(), LOG) == replay(LOG).changes()


@given(row=st.integers(1, len(LOG) - 1))
def test_later_samples_change_no_earlier_reading(row):
    altered = {name: np.where(np.arange(len(LOG)) >= row, values / 2, values) for name, values in LOG.channels.items()}
    first, second = table(replay(LOG)), table(replay(replace(LOG, channels=altered)))
    early = first[:, 0] < LOG.time[row]
    np.testing.assert_array_equal(first[early], second[early])


@pytest.mark.parametrize("row", [7, 260, 831])
def test_a_restart_from_saved_state_carries_on_exactly(tmp_path, model, row):
    before, after = Monitor(model), Monitor(model)
    first = before.push(LOG.rows(slice(row)))
    before.save_state(tmp_path / "state")
    after.load_state(tmp_path / "state")
    rest = after.push(LOG.rows(slice(row, None))), after.flush()
    np.testing.assert_array_equal(table(first, *rest), table(Monitor(model).replay(LOG)))


def test_a_state_survives_a_change_of_model(tmp_path, model):
    plain, forecasting = Monitor(), Monitor(model)
    plain.push(LOG.rows(slice(850)))
    plain.save_state(tmp_path / "state")
    forecasting.load_state(tmp_path / "state")
    assert forecasting.push(LOG.rows(slice(850, 870))).state.tolist() == ["loss"] * 5


def test_a_file_that_is_no_state_is_refused(tmp_path, model):
    model.save(tmp_path / "model.npz")
    (tmp_path / "junk").write_text("junk")
    for name in ("model.npz", "junk"):
        with pytest.raises(ModelFileError, match="remove it to start afresh"):
            Monitor().load_state(tmp_path / name)


def test_a_model_adds_its_latest_forecast_and_changes_no_alarm(model):
    readings, forecast = Monitor(model).replay(LOG), model.predict(LOG)
    np.testing.assert_array_equal(readings.cause, replay(LOG).cause)
    made = readings.time >= forecast.time[0]
    latest = np.searchsorted(forecast.time, readings.time[made], side="right") - 1
    np.testing.assert_array_equal(readings.forecast_m3[made], np.column_stack(forecast[1:])[latest])
    assert np.isnan(readings.forecast_m3[~made]).all()
    assert alarms(readings)[0] in one_at_a_time(Monitor(model), LOG)


def test_silence_becomes_no_data_even_in_an_alarm():
    monitor = Monitor()
    monitor.push(LOG.rows(LOG.time <= 4200))
    assert monitor.state == "loss"
    (change,) = monitor.advance(9000).changes()
    assert (change.state, change.time) == ("no_data", 4340)
    assert json.loads(json.dumps(change.as_dict("elapsed"), allow_nan=False))["volume_m3"] is None


@pytest.mark.parametrize("jump", [-86400, -600, 600, 86400 * 365])
def test_a_clock_jump_warms_up_again_and_rings_nothing(jump):
    monitor, later = Monitor(), Pits(30, seed=1).log()
    monitor.push(Pits(30).log())
    channels = later.channels | {"pit_volume": later.channels["pit_volume"] - 5}
    readings = monitor.push(replace(later, time=later.time + 1800 + jump, channels=channels))
    assert [change.state for change in readings.changes()] == ["no_data", "warming_up", "normal"]


@pytest.mark.parametrize("value", [np.inf, 1e300, -1e300, 1e-300])
@pytest.mark.parametrize("name", [*WITH_RETURNS, "bit_depth", "hole_depth", "trip_tank_volume", "flow_out_percent"])
def test_an_absurd_reading_does_not_blind_it(name, value):
    log = Pits(150).well(-10, 120).log(WITH_RETURNS)
    log.channels.setdefault(name, np.full(len(log), np.nan))[900:960] = value
    readings = replay(log)
    assert states(readings, 100, 120) == {"normal"}
    assert states(readings, 125) == {"loss"}


def test_memory_does_not_grow_with_time():
    monitor, hour = Monitor(), Pits(60, step_s=10).log()

    def held_after(hours):
        for number in hours:
            monitor.push(replace(hour, time=hour.time + 3600 * number))
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        assert -held_after(range(3)) + held_after(range(3, 30)) < 20_000
    finally:
        tracemalloc.stop()


def test_every_cause_has_words():
    assert len({reason(cause, -1, -5) for cause in Cause}) == len(Cause)


@pytest.mark.parametrize(
    "settings",
    [
        {"sensitivity": 0},
        {"limit_m3": float("nan")},
        {"hole_diameter_m": 12.25},
        {"loss_grades_m3_per_h": (8, 2)},
        {"loss_grades_m3_per_h": 5},
        {"model": RBFRegressor()},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Monitor(**settings)


def test_a_log_without_pit_volume_is_refused_by_that_name():
    with pytest.raises(InputError, match="pit_volume"):
        replay(Pits().log(["standpipe_pressure"]))
