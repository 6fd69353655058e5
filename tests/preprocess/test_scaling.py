import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from drillnum import InputError, MinMaxScaler

tables = arrays(np.float64, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.floats(-1e12, 1e12))


def test_scaling_is_equation_1():
    assert MinMaxScaler().fit([10, 20, 50]).transform([10, 20, 50, 70]) == pytest.approx([-1, -0.5, 1, 2])


@given(tables)
def test_training_values_stay_within_bounds_and_come_back(X):
    scaler = MinMaxScaler().fit(X)
    scaled = scaler.transform(X)
    assert np.abs(scaled).max() <= 1
    varies = scaler.gain > 0
    assert (scaled.min(axis=0)[varies] == -1).all()
    assert (scaled.max(axis=0)[varies] == 1).all()
    # A column counts as constant when it varies by 1e-12 of its size, or by a denormal.
    assert (np.abs(scaler.inverse_transform(scaled) - X) <= 2e-12 * np.abs(X).max(axis=0) + 1e-300).all()


def test_a_column_that_varies_only_by_rounding_is_constant():
    scaler = MinMaxScaler().fit([[1.2], [1.2000000000000002]])
    assert scaler.transform([[1.21]]).tolist() == [[0]]
    assert scaler.inverse_transform([[0.7]])[0, 0] == pytest.approx(1.2)


def test_new_data_does_not_move_the_range():
    scaler = MinMaxScaler().fit([1, 2, 3])
    assert scaler.transform([100]).tolist() == [98]
    assert scaler.high_ == 3


def test_nan_is_skipped_but_an_empty_column_is_named():
    assert MinMaxScaler().fit([0, np.nan, 2]).transform([2]).tolist() == [1]
    with pytest.raises(InputError, match="Column 1"):
        MinMaxScaler().fit([[1, np.nan], [2, np.nan]])
