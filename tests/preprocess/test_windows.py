import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drillnum import Log
from drillnum.circulation.wells import Framing, prepare_well
from drillnum.preprocess.windows import least_to_split, split_by_time, stack_windows

SEEDS = st.integers(0, 2**32 - 1)


def pit_well(time, pit, window=30, horizon=30):
    log = Log("well", np.asarray(time, float), {"pit_volume": np.asarray(pit, float)})
    return prepare_well(log, ["pit_volume"], Framing(20.0, window, horizon))


def test_the_label_is_the_whole_change_over_the_horizon():
    well = pit_well(20 * np.arange(100), 80 - 0.01 * np.arange(100))
    assert_allclose(well.label[:70], -0.30)
    assert np.isnan(well.label[70:]).all()
    assert_array_equal(well.origins, np.arange(29, 70))


def test_a_held_value_fills_a_window_but_is_never_a_label():
    time = 20 * np.delete(np.arange(100), np.arange(50, 56))
    well = pit_well(time, time)
    assert_array_equal(well.origins, np.r_[29:50, 56:70])
    assert np.isnan(well.label[20:26]).all()


@given(seed=SEEDS, window=st.integers(2, 12), horizon=st.integers(1, 12))
def test_no_window_spans_a_gap_or_two_wells(seed, window, horizon):
    rng = np.random.default_rng(seed)
    wells = []
    for base in (0, 5e5):  # the pit volume tells the well and the time
        steps = np.r_[np.ones(30), rng.choice([1, 4, 7, 8, 50], 200, p=[0.9, 0.03, 0.03, 0.02, 0.02])]
        time = 20 * steps.cumsum()
        wells.append(pit_well(time, base + time, window, horizon))
    windows = stack_windows([well.bins.values for well in wells], [well.origins for well in wells], window)
    X = windows.to_array()
    assert X.shape == windows.shape == (sum(len(well.origins) for well in wells), window, 1)
    assert ((np.diff(X, axis=1) >= 0) & (np.diff(X, axis=1) <= 140)).all()  # two minutes without a sample at most
    assert_array_equal(X[:, -1, 0], np.concatenate([well.bins.values[well.origins, 0] for well in wells]))
    assert all((well.label[well.origins] == 20 * horizon).all() for well in wells)


@given(seed=SEEDS, window=st.integers(2, 40), horizon=st.integers(1, 40), kept=st.sampled_from([0.5, 1.0]))
def test_no_label_reaches_a_later_parts_window(seed, window, horizon, kept):
    origins = np.flatnonzero(np.random.default_rng(seed).random(1000) < kept)
    train, validation, test = split_by_time(origins, window, horizon)
    assert train[-1] + horizon < validation[0] - window + 1
    assert validation[-1] + horizon < test[0] - window + 1
    total = len(train) + len(validation) + len(test)
    assert total >= len(origins) - 2 * (window + horizon - 1)  # and no more is purged than must be
    assert len(test) / total == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize(("spare", "divided"), [(0, True), (-1, False)])
def test_the_stated_least_length_is_exact(spare, divided):
    bins = least_to_split(30, 30) + spare
    assert bool(len(pit_well(20 * np.arange(bins), np.zeros(bins)).split.test)) == divided
