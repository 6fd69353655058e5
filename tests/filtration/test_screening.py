import numpy as np
import pytest
from support.tables import mud_table

from drillnum._base.errors import InputError
from drillnum.filtration.screening import screen_outliers


def test_planted_outliers_are_listed():
    X, y = mud_table(200)
    y[[7, 90, 150]] += [9, -9, 9]
    screen = screen_outliers(X, y)
    assert set(screen.distances.argsort()[-3:]) == {7, 90, 150} <= set(screen.dropped)
    assert screen.keep.sum() >= 192  # an outlier also pulls the predictions of its closest neighbours
    assert np.sign(screen.residuals[[7, 90, 150]]).tolist() == [1, -1, 1]
    np.testing.assert_allclose(screen.distances, np.abs(screen.residuals) / screen.residuals.std(ddof=1))
    assert screen_outliers(X, y, threshold=50).keep.all()


def test_residuals_are_out_of_fold():
    X, _ = mud_table(200)
    noise = np.random.default_rng(1).standard_normal(200)
    screen = screen_outliers(X, noise)
    assert screen.residuals.std() > 0.98 * noise.std()  # a fit that saw the row would explain some of it
    assert 0.02 <= 1 - screen.keep.mean() <= 0.08  # 4.6% of normal errors lie beyond two deviations


def test_the_seed_decides_the_folds():
    X, y = mud_table(40)
    first, again, other = (screen_outliers(X, y, random_state=seed).residuals for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("X", "y"), [mud_table(9), (mud_table(30)[0], np.full(30, 6.1))])
def test_a_tiny_table_or_a_constant_target_loses_no_row(X, y):
    assert screen_outliers(X, y).keep.tolist() == [True] * len(y)


def test_a_missing_value_is_named():
    X, y = mud_table(30)
    y[12] = np.nan
    with pytest.raises(InputError, match=r"y\[12\] is NaN"):
        screen_outliers(X, y)
