import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tables import repeating_rows

from drillnum.backend import fitness
from drillnum.backend.tables import available_tables
from drillnum.reference import kmeans, melm, rbf

seeds = st.integers(0, 2**32 - 1)
# The normal equations square the condition number, and 1 - h loses more when units outnumber rows.
TOLERANCE = {"rtol": 1e-7, "atol": 1e-9}


@pytest.fixture(params=[*available_tables(), "numpy"])
def each_table(request, monkeypatch):
    monkeypatch.setenv("DRILLNUM_KERNEL", request.param)


def rbf_population(rng, members, count, inputs):
    centers = rng.uniform(-1, 1, (members, count * inputs))
    return np.hstack([centers, rng.uniform(-5, 0.7, (members, count))]), 10 ** rng.uniform(-3, 2, members)


@given(seed=seeds, rows=st.integers(3, 1500), inputs=st.integers(1, 5), count=st.integers(1, 70), loo=st.booleans())
def test_rbf_fitness_matches_the_reference(each_table, seed, rows, inputs, count, loo):
    rng = np.random.default_rng(seed)
    arguments = (*rbf_population(rng, 3, count, inputs), repeating_rows(rng, rows, inputs), loo)
    np.testing.assert_allclose(fitness.rbf_fitness(*arguments), rbf.rbf_fitness(*arguments), **TOLERANCE)


@given(
    seed=seeds,
    rows=st.integers(3, 1500),
    inputs=st.integers(1, 5),
    hidden=st.lists(st.integers(1, 35), min_size=1, max_size=4),
    loo=st.booleans(),
)
def test_melm_fitness_matches_the_reference(each_table, seed, rows, inputs, hidden, loo):
    rng = np.random.default_rng(seed)
    members = rng.uniform(-4, 4, (3, melm.melm_size(inputs, hidden)))
    arguments = (members, 10 ** rng.uniform(-3, 2, 3), repeating_rows(rng, rows, inputs), loo, hidden)
    np.testing.assert_allclose(fitness.melm_fitness(*arguments), melm.melm_fitness(*arguments), **TOLERANCE)


@given(seed=seeds, points=st.integers(1, 200), inputs=st.integers(1, 5), count=st.integers(1, 30))
def test_cluster_sums_match_the_reference_even_in_ties(each_table, seed, points, inputs, count):
    rng = np.random.default_rng(seed)
    columns, centers = rng.integers(0, 6, (inputs, points)) / 2, rng.integers(0, 6, (count, inputs)) / 2
    np.testing.assert_array_equal(fitness.cluster_sums(columns, centers), kmeans.cluster_sums(columns, centers))


@pytest.mark.parametrize("loo", [False, True])
def test_threads_give_the_same_bits(each_table, loo):
    rng = np.random.default_rng(0)
    arguments = (*rbf_population(rng, 31, 28, 2), repeating_rows(rng, 2000), loo)
    np.testing.assert_array_equal(fitness.rbf_fitness(*arguments, jobs=3), fitness.rbf_fitness(*arguments))


@pytest.mark.parametrize("loo", [False, True])
def test_a_nan_member_spoils_only_its_own_fitness(bridge, loo):
    bridge("_kernels")
    rng = np.random.default_rng(0)
    (members, ridges), rows = rbf_population(rng, 3, 5, 2), repeating_rows(rng)
    expected = fitness.rbf_fitness(members, ridges, rows, loo)
    members[1, 0] = expected[1] = np.nan
    np.testing.assert_array_equal(fitness.rbf_fitness(members, ridges, rows, loo), expected)


def test_the_bridge_refuses_sizes_that_disagree(bridge):
    bridge("_kernels")
    rows = repeating_rows(np.random.default_rng(0))
    with pytest.raises(ValueError, match="members of 70 values"):
        fitness.melm_fitness(np.zeros((2, 69)), np.ones(2), rows, True, (4, 6, 4))
    with pytest.raises(ValueError, match="differ in length"):
        fitness.rbf_fitness(np.zeros((2, 6)), np.ones(2), rows._replace(y=rows.y[1:]), True)
    with pytest.raises(ValueError, match="as wide as the points"):
        fitness.cluster_sums(np.zeros((2, 9)), np.zeros((4, 3)))
