import math

import numpy as np
import pytest
from scipy import stats

from drillnum._base.errors import InputError
from drillnum.stats import metrics
from drillnum.stats.summary import correlation_matrix, summary_statistics

MEASURED, PREDICTED = [2.0, 4.0, 5.0, 9.0], [3.0, 4.0, 4.0, 7.0]


def test_measures_match_a_hand_calculation():
    # Errors -1, 0, 1, 2; SSE 6; SST 26; centred cross product 15; centred predictions' squares 9.
    r = 15 / math.sqrt(26 * 9)
    assert metrics.mae(MEASURED, PREDICTED) == 1
    assert metrics.error_measures(MEASURED, PREDICTED) == pytest.approx(
        {
            "are": (-1 / 2 + 1 / 5 + 2 / 9) / 4,
            "rmse": math.sqrt(1.5),
            "rrmse": math.sqrt(1.5) / 5,
            "pearson_r2": r * r,
            "pi": math.sqrt(1.5) / 5 / (1 + r),
            "a20": 0.5,
            "r2": 1 - 6 / 26,
        }
    )


def test_only_one_r2_sees_a_bias():
    biased = np.add(MEASURED, 10)
    assert metrics.pearson_r2(MEASURED, biased) == pytest.approx(1)
    assert metrics.r2(MEASURED, biased) == pytest.approx(1 - 400 / 26)


def test_undefined_measures_are_nan():
    assert math.isnan(metrics.r2([0.1] * 3, [1, 2, 3]))
    assert math.isnan(metrics.pearson([1, 2, 3], [0.1] * 3))
    assert math.isnan(metrics.relative_error([0, 2], [1, 1])[0])
    assert metrics.average_relative_error([0, 2], [1, 1]) == 0.5


def test_coverage_includes_the_ends():
    assert metrics.coverage([1, 2, 3, 4], [1, 0, 4, 0], [2, 2, 5, 3]) == 0.5


@pytest.mark.parametrize("pair", [([1, 2], [[1], [2]]), ([], [])])
def test_unpaired_values_are_refused(pair):
    with pytest.raises(InputError, match="one prediction for each"):
        metrics.rmse(*pair)


def test_summary_agrees_with_scipy_and_skips_nulls():
    x = np.random.default_rng(0).lognormal(size=200)
    summary = summary_statistics([*x, np.nan])
    assert summary["count"] == 200
    assert summary["skewness"] == pytest.approx(stats.skew(x))
    assert summary["excess_kurtosis"] == pytest.approx(stats.kurtosis(x))
    assert math.isnan(summary_statistics([6, 6, 6])["skewness"])


def test_correlations_use_the_rows_both_columns_have():
    matrix = correlation_matrix({"a": [1, 2, 3, 9], "b": [6, 4, 2, np.nan]})
    assert matrix == pytest.approx(np.array([[1, -1], [-1, 1]]))
