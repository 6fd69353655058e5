import math

import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drillnum._base.errors import InputError
from drillnum.preprocess.denoising import denoise, denoise_causal, removed_rmse, snr_db
from drillnum.reference import wavelet as twin

SEEDS = st.integers(0, 2**32 - 1)
METHODS = st.sampled_from(twin.METHODS)


def test_shrinkage_by_hand():
    details = np.array([-3.0, -1.0, 0.0, 0.5, 2.0])
    assert_array_equal(twin.shrink(details, 1.0, soft=False), [-3, 0, 0, 0, 2])
    assert_array_equal(twin.shrink(details, 1.0, soft=True), [-2, 0, 0, 0, 1])


def test_sure_threshold_by_hand():
    # Risks for squares 0.01, 0.25, 9, 100 are 2.04, 0.76, 16.26 and 105.26.
    assert twin.heuristic_sure(np.array([3.0, -0.5, 10.0, 0.1])) == pytest.approx(0.5)
    assert twin.heuristic_sure(np.array([0.3, -0.5, 1.0, 0.1])) == pytest.approx(math.sqrt(2 * math.log(4)))


def test_fixed_is_the_universal_soft_threshold():
    signal = np.random.default_rng(0).normal(size=200).cumsum()
    parts = pywt.wavedec(signal, "db4", level=3)
    threshold = np.median(np.abs(parts[-1])) / 0.6745 * np.sqrt(2 * np.log(sum(map(len, parts))))
    expected = pywt.waverec([parts[0], *(pywt.threshold(part, threshold, "soft") for part in parts[1:])], "db4")
    assert_allclose(denoise(signal), expected, atol=1e-12)


@pytest.mark.parametrize("run", [denoise, denoise_causal])
class TestEitherForm:
    def test_noise_falls(self, run):
        clean = np.sin(np.arange(1000) / 80)
        noisy = clean + np.random.default_rng(0).normal(0, 0.2, 1000)
        assert removed_rmse(clean, run(noisy)) < 0.8 * removed_rmse(clean, noisy)

    @pytest.mark.parametrize("method", twin.METHODS)
    def test_zeros_stay_zeros(self, run, method):
        assert_array_equal(run(np.zeros(30), method), np.zeros(30))

    def test_an_odd_length_ends_on_the_newest_sample(self, run):
        assert_allclose(run(np.arange(31.0)), np.arange(31.0), atol=1e-9)

    def test_one_null_spoils_only_itself(self, run):
        signal = np.where(np.arange(30) == 15, np.nan, 80.0)
        assert_allclose(run(signal), signal, atol=1e-9)

    def test_empty_and_bad_input(self, run):
        assert run(np.empty((0, 2))).shape == (0, 2)
        with pytest.raises(InputError, match="Choose one of"):
            run([1.0], "median")
        with pytest.raises(InputError, match="rows, channels"):
            run(np.zeros((2, 2, 2)))


def test_only_the_whole_series_form_reads_the_future():
    a = 80 + 0.1 * (-1.0) ** np.arange(64)
    b = a - 5 * (np.arange(64) >= 41)
    assert np.abs(denoise(a) - denoise(b))[:41].max() > 0.3
    assert_array_equal(denoise_causal(a)[:41], denoise_causal(b)[:41])


@given(seed=SEEDS, method=METHODS, t=st.integers(0, 198))
def test_later_rows_change_nothing(seed, method, t):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(200, 2)).cumsum(axis=0)
    changed = np.vstack([signal[: t + 1], rng.normal(size=(199 - t, 2))])
    assert_array_equal(denoise_causal(signal, method)[: t + 1], denoise_causal(changed, method)[: t + 1])


@given(seed=SEEDS, method=METHODS)
def test_causal_is_the_last_value_of_the_denoised_history(seed, method):
    signal = np.random.default_rng(seed).normal(0, 3, 150).cumsum()
    assert denoise_causal(signal, method)[-1] == pytest.approx(denoise(signal[-128:], method)[-1], abs=1e-9)


@given(seed=SEEDS, method=st.integers(0, 2), cut=st.integers(0, 300), noise=st.sampled_from([0.1, 1.0, 30.0]))
def test_c_equals_its_twin(bridge, seed, method, cut, noise):
    rng = np.random.default_rng(seed)
    values = rng.normal(0, noise, (300, 3)).cumsum(axis=0)
    values[:, 1] = np.round(values[:, 1] / (4 * noise))  # a coarse sensor: many equal details
    values[rng.random(values.shape) < 0.004] = np.nan
    results = []
    for form in (bridge("_forecast"), twin):
        history = np.full((3, twin.HISTORY), np.nan)
        results.append(np.vstack([form.denoise_causal(history, method, part) for part in np.split(values, [cut])]))
    # Hard shrinkage jumps at its threshold, which Stein's rule puts exactly on a coefficient; among the equal
    # coefficients of a coarse sensor, rounding then decides.
    columns = [0, 2] if method == 0 else [0, 1, 2]
    assert_allclose(results[0][:, columns], results[1][:, columns], atol=1e-8)


def test_snr_and_rmse_by_hand():
    assert removed_rmse([10, -10], [9, -9]) == 1
    assert snr_db([10, -10], [9, -9]) == pytest.approx(20)
    assert snr_db([1, 2], [1, 2]) == math.inf
    with pytest.raises(InputError, match="before and after"):
        snr_db([1, 2], [1])
