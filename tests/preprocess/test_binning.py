import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from drillnum._base.errors import InputError
from drillnum._base.records import Log
from drillnum.preprocess.binning import HELD, MEASURED, MISSING, Binner, bin_log
from drillnum.reference import binning as twin


def pit_log(time, pit):
    channels = {"pit_volume": np.asarray(pit, float)}
    return Log("well", np.asarray(time, float), channels, "elapsed", True)


def rough_feed(seed, rows=120):
    """Samples with nulls, repeats, late arrivals, gaps and clock jumps both ways."""
    rng = np.random.default_rng(seed)
    steps = [0, 1, 7.5, 20, 70, -30, 130, 150, -500, 1e7]
    time = np.cumsum(rng.choice(steps, rows, p=[0.05, 0.3, 0.3, 0.15, 0.05] + [0.03] * 5))
    values = rng.normal(80, 5, (rows, 3))
    values[rng.random(values.shape) < [0.0, 0.3, 0.9]] = np.nan
    return time, values


def test_a_drop_first_shows_in_the_bin_that_ends_after_it():
    time = np.arange(-19, 41)
    bins = bin_log(pit_log(time, np.where(time < 15, 80, 70)), ["pit_volume"])
    assert_array_equal(bins.time, [0, 20, 40])
    assert_array_equal(bins.values[:, 0], [80, 77, 70])


def test_a_gap_is_held_for_two_minutes_and_then_costs_one_bin():
    bins = bin_log(pit_log([20, 1e9], [80, 60]), ["pit_volume"])
    assert_array_equal(bins.time, [*range(20, 161, 20), 1e9])
    assert_array_equal(bins.values[:, 0], [80] * 7 + [np.nan, 60])
    assert_array_equal(bins.status[:, 0], [MEASURED] + [HELD] * 6 + [MISSING, MEASURED])


def test_nulls_are_left_out_and_an_absent_channel_is_missing():
    bins = bin_log(pit_log([1, 2, 3, 4], [80, np.nan, np.inf, 82]), ["pit_volume", "torque"])
    assert_array_equal(bins.values, [[81, np.nan]])
    assert_array_equal(bins.status, [[MEASURED, MISSING]])


def test_a_clock_set_back_breaks_the_series():
    bins = Binner(1).push([3600, 10, 30], [[80], [70], [70]])
    assert_array_equal(bins.time, [3600, 3620, 20])
    assert_array_equal(bins.values[:, 0], [80, np.nan, 70])


def test_a_slightly_late_sample_joins_the_open_bin():
    bins = Binner(1).push([30, 19, 41], [[80], [70], [0]])
    assert (bins.time.tolist(), bins.values.tolist()) == ([40], [[75]])


def test_silence_gives_the_bins_a_later_sample_would():
    live = Binner(1)
    live.push(5, [80])
    heard = [live.advance(now) for now in range(6, 1000)] + [live.push([1000, 1001], [[1], [2]])]
    stored = Binner(1).push([5, 1000, 1001], [[80], [1], [2]])
    for parts, expected in zip(zip(*heard, strict=True), stored, strict=True):
        assert_array_equal(np.concatenate(parts), expected)


@given(seed=st.integers(0, 2**32 - 1), cut=st.integers(0, 120))
def test_chunks_and_a_restart_change_nothing(seed, cut):
    time, values = rough_feed(seed)
    first, second = Binner(3), Binner(3)
    before = first.push(time[:cut], values[:cut])
    second.set_state(first.get_state().tolist())
    after = second.push(time[cut:], values[cut:])
    for a, b, whole in zip(before, after, Binner(3).push(time, values), strict=True):
        assert_array_equal(np.concatenate([a, b]), whole)


@given(seed=st.integers(0, 2**32 - 1))
def test_time_breaks_only_after_an_all_missing_bin(seed):
    bins = Binner(3).push(*rough_feed(seed))
    assert (bins.status[:-1][np.diff(bins.time) != 20] == MISSING).all()


@given(seed=st.integers(0, 2**32 - 1), step=st.sampled_from([1.0, 20.0, 300.0]))
def test_c_equals_its_twin(bridge, seed, step):
    time, values = rough_feed(seed, rows=40)
    hold = int(120 // step)
    states = twin.new_state(3, hold), twin.new_state(3, hold)
    ours = bridge("_binner").push(states[0], step, hold, time, [*values.T])
    for got, expected in zip(ours, twin.push(states[1], step, hold, time, [*values.T]), strict=True):
        assert_array_equal(got, expected)
    assert_array_equal(*states)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Binner(1).push([1, np.nan], [[1], [2]]), "A sample has the time nan"),
        (lambda: Binner(1).push(1e18, [1]), "Times are seconds"),
        (lambda: Binner(2).push([1], [[1]]), r"values \(n, 2\)"),
        (lambda: Binner(1, step_s=0), "step_s"),
        (lambda: Binner(2).set_state(Binner(1).get_state()), "2 channels"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
