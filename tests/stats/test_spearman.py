import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from drillnum._base.errors import InputError
from drillnum.stats.spearman import average_ranks, spearman, strongest_first


@given(st.lists(st.integers(-3, 3) | st.floats(allow_nan=False), min_size=1, max_size=40))
def test_ranks_equal_scipys(values):
    array = np.array(values, dtype=float)
    assert_array_equal(average_ranks(array), stats.rankdata(array))


@given(seed=st.integers(0, 2**32 - 1), rows=st.integers(30, 200), nulls=st.sampled_from([0, 0.1]))
def test_correlation_equals_scipys_with_ties_and_nulls(seed, rows, nulls):
    rng = np.random.default_rng(seed)
    table = np.round(rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 4)), 1)
    table[rng.random(table.shape) < nulls] = np.nan
    X, y = table[:, 1:], table[:, 0]
    expected = [stats.spearmanr(column, y, nan_policy="omit").statistic for column in X.T]
    assert_allclose(spearman(X, y), expected, atol=1e-12)


def test_order_is_by_size_with_constant_and_empty_columns_last():
    X = np.array([[5, 1, 4, np.nan], [5, 3, 3, np.nan], [5, 2, 2, np.nan], [5, 4, 1, np.nan]])
    rho = spearman(X, [1, 2, 3, 4])
    assert_allclose(rho, [np.nan, 0.8, -1, np.nan])
    assert_array_equal(strongest_first(rho), [2, 1, 0, 3])


def test_wrong_shape_is_refused():
    with pytest.raises(InputError, match=r"\(rows, columns\)"):
        spearman([1, 2], [1, 2])
