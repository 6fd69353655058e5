"""The per-bin steps around the network: what they compute, and that C equals its twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drillnum.preprocess.inputs import FieldInputs, PaperInputs
from drillnum.reference import field_inputs, interval, paper_inputs
from drillnum.reference.field_inputs import COLUMNS

SEEDS = st.integers(0, 2**32 - 1)


def rough_bins(seed, bins=200):
    """Pit volume, five pump signals and an extra channel, with steps, dead sensors and dropouts."""
    rng = np.random.default_rng(seed)
    pit = 80 + (0.1 * rng.standard_t(1.5, bins)).cumsum()
    pumps = (np.sin(np.arange(bins) / 9) > -0.5)[:, None] + rng.normal(0, 0.05, (bins, 5))
    pumps *= np.array([2e7, 0.03, 120, 0.03, 40]) * rng.choice([0, 0.01, 1, np.nan], 5)
    values = np.column_stack([pit, pumps, rng.normal(size=bins).cumsum()])
    values[rng.random(values.shape) < 0.02] = np.nan
    return values


def field_columns(pit, pressure=np.nan, flow_in=np.nan):
    values = np.full((len(pit), 6), np.nan)
    values[:, 0], values[:, 1], values[:, 2] = pit, pressure, flow_in
    inputs = FieldInputs(20.0, 0)
    rows, units = inputs.rows(inputs.new_state(), values)
    return dict(zip(COLUMNS, rows.T, strict=True)), units


def test_a_long_ramp_by_hand():
    columns, units = field_columns(80 - 0.1 * np.arange(5000))  # 3 m3 in 10 min
    unit = np.hypot(0.3, 3)
    assert units[-1] == pytest.approx(unit)
    assert columns["rate"][-1] == pytest.approx(np.arcsinh(-3 / unit) / 2)
    assert columns["trend_3_min"][-1] == columns["trend_40_min"][-1] == pytest.approx(np.arcsinh(-3 / unit))
    assert columns["persistence_2_h"][-1] == pytest.approx(1, abs=0.02)


def test_a_tank_switched_in_is_no_trend():
    _, units = field_columns(np.repeat([40.0, 70.0], 50))
    assert units.max() < 1.5  # unclipped, the step would read as 900 m3 in 10 min


def test_inputs_ignore_the_pits_size_and_the_pumps_scale():
    rng = np.random.default_rng(0)
    pit, pumps = rng.normal(0, 0.1, 300).cumsum(), np.tile(np.repeat([1.0, 0.0], 50), 3)
    small, _ = field_columns(40 + pit, pressure=5e6 * pumps)
    for other in ({"pressure": 3e7 * pumps}, {"flow_in": 0.04 * pumps}, {"pressure": 0.0, "flow_in": 0.04 * pumps}):
        large, _ = field_columns(200 + pit, **other)
        assert_allclose(list(small.values()), list(large.values()), atol=1e-5)
    assert small["pump_change_2_min"][50] == pytest.approx(-2 * 5 / 6)


def test_the_mirror_image_is_that_of_a_falling_pit():
    values = rough_bins(0)
    values[:, 1:6] = np.nan
    inputs = FieldInputs(20.0, 1)
    rows, _ = inputs.rows(inputs.new_state(), values)
    assert_allclose(inputs.mirror(rows), inputs.rows(inputs.new_state(), -values)[0], atol=1e-6)


@given(seed=SEEDS, step=st.sampled_from([1.0, 20.0, 300.0]), cut=st.integers(0, 200))
def test_field_c_equals_its_twin(bridge, seed, step, cut):
    values, state, twin_state = rough_bins(seed), field_inputs.new_state(1), field_inputs.new_state(1)
    parts = [bridge("_forecast").field_rows(state, step, part) for part in np.split(values, [cut])]
    for ours, expected in zip(zip(*parts, strict=True), field_inputs.field_rows(twin_state, step, values), strict=True):
        assert_allclose(np.concatenate(ours), expected, rtol=1e-6, atol=1e-9)  # the rows are float32
    assert_allclose(state, twin_state, rtol=1e-10, atol=1e-12)


@given(seed=SEEDS)
def test_paper_c_equals_its_twin(bridge, seed):
    values = rough_bins(seed)[:, [0, 6]].copy()
    inputs = PaperInputs(2, np.array([80.0, 1.0]), np.array([0.1, 0.2]), np.array([0.0, 0.25]))
    rows, units = bridge("_forecast").paper_rows(inputs.new_state(), *inputs, values)
    expected_rows, expected_units = paper_inputs.paper_rows(inputs.new_state(), *inputs, values)
    assert_allclose(rows, expected_rows, rtol=1e-6, atol=1e-9)
    assert_array_equal(units, expected_units)
    assert (rows[np.isnan(values[:, 1]), 1] == 0.25).all()


@given(seed=SEEDS, horizon=st.integers(1, 30), width=st.sampled_from([1, 6]))
def test_interval_c_equals_its_twin(bridge, seed, horizon, width):
    rng = np.random.default_rng(seed)
    pit, answers = rough_bins(seed)[:, 0].copy(), rng.normal(size=(200, width))
    units = np.where(rng.random(200) < 0.01, np.nan, rng.uniform(0.3, 3, 200))
    answers[np.isnan(units) | (rng.random(200) < 0.05)] = np.nan
    arguments = 0.7, np.array([-0.2, 0.1, 0.3]), 0.01, pit, units, answers
    ours = bridge("_forecast").finish_forecasts(interval.new_state(horizon), *arguments)
    assert_allclose(ours, interval.finish_forecasts(interval.new_state(horizon), *arguments), atol=1e-12)


def test_the_mirrored_answer_is_turned_back_by_hand():
    answers = np.array([[-1.0, 0.5, 3.0, -5.0, -1.5, 0.0]])
    forecast = interval.finish_forecasts(interval.new_state(3), 1, np.zeros(3), 0.01, [80.0], np.array([2.0]), answers)
    assert_allclose(forecast, [[2, -1, 8]])


@pytest.mark.parametrize("reach", [0.3, 6.0])
def test_a_wrong_interval_recovers_its_coverage(reach):
    pit = np.random.default_rng(0).normal(0, 1 / np.sqrt(30), 6000).cumsum()  # a change of SD 1 over the horizon
    offset = np.array([-reach, 0, reach])
    _, low, high = interval.finish_forecasts(
        interval.new_state(30), 1, offset, 0.01, pit, np.ones(6000), np.zeros((6000, 1))
    )[1500:-30].T
    change = (pit[30:] - pit[:-30])[1500:]
    assert 0.77 < np.mean((low <= change) & (change <= high)) < 0.84
