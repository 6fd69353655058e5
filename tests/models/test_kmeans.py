import numpy as np
import pytest

from drillnum._base.errors import InputError
from drillnum.models.kmeans import kmeans


def test_separate_clusters_give_their_means():
    rng = np.random.default_rng(0)
    clusters = np.array([[0, 0], [50, 0], [100, 80]])[:, None] + rng.standard_normal((3, 41, 2))
    centers = kmeans(clusters.reshape(-1, 2), 3)
    np.testing.assert_allclose(centers[centers[:, 0].argsort()], clusters.mean(axis=1))


def test_no_more_centres_than_distinct_rows_come_back():
    assert sorted(kmeans([[1, 2], [1, 2], [3, 4], [1, 2]], 28).tolist()) == [[1, 2], [3, 4]]


def test_the_seed_decides_the_result():
    X = np.random.default_rng(0).random((200, 3))
    np.testing.assert_array_equal(kmeans(X, 9, 4), kmeans(X, 9, 4))
    assert not np.array_equal(kmeans(X, 9, 4), kmeans(X, 9, 5))


@pytest.mark.parametrize(("X", "count", "cause"), [(np.empty((0, 2)), 1, "no rows"), ([[1.0]], 0, "n_clusters")])
def test_bad_input_is_named(X, count, cause):
    with pytest.raises(InputError, match=cause):
        kmeans(X, count)
