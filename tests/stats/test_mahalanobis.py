import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from drillnum._base.errors import InputError
from drillnum.stats.mahalanobis import mahalanobis_distance


@given(seed=st.integers(0, 2**32 - 1), columns=st.integers(1, 5))
def test_an_affine_map_changes_nothing(seed, columns):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((30, columns))
    rotation = np.linalg.qr(rng.standard_normal((columns, columns)))[0]
    mixed = X * rng.uniform(0.1, 10, columns) @ rotation + rng.uniform(-100, 100, columns)
    in_odd_units = mixed * 10.0 ** rng.integers(-9, 9, columns)
    np.testing.assert_allclose(mahalanobis_distance(in_odd_units), mahalanobis_distance(X), atol=1e-9)


def test_matches_scipy():
    X = np.random.default_rng(0).standard_normal((40, 3)) @ [[1, 2, 0], [0, 1, 3], [0, 0, 5]]
    expected = cdist(X, X.mean(axis=0)[None], "mahalanobis", VI=np.linalg.inv(np.cov(X.T)))[:, 0]
    np.testing.assert_allclose(mahalanobis_distance(X), expected)


def test_one_column_about_zero_is_size_over_standard_deviation():
    np.testing.assert_allclose(mahalanobis_distance([-1, 1, 3], center=0), [0.5, 0.5, 1.5])


def test_constant_and_repeated_columns_add_nothing():
    x = np.array([1.0, 2, 4, 9])
    np.testing.assert_allclose(mahalanobis_distance(np.column_stack([x, 3 * x, [0.1] * 4])), mahalanobis_distance(x))
    assert mahalanobis_distance([0.1] * 3).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("values", "center", "cause"),
    [([1.0], None, "at least 2"), ([1, np.nan], None, r"values\[1, 0\] is NaN"), ([1, 2], [0, 0], "center")],
)
def test_bad_input_is_named(values, center, cause):
    with pytest.raises(InputError, match=cause):
        mahalanobis_distance(values, center)
