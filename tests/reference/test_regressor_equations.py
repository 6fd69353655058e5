import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from support.tables import repeating_rows, repeating_table, unmerged

from drillnum.reference.distinct import merge_repeats
from drillnum.reference.gaussian_process import gp_predict, negative_log_likelihood
from drillnum.reference.melm import melm_fitness, melm_gradient, melm_predict, melm_size
from drillnum.reference.rbf import (
    neighbour_widths,
    rbf_fitness,
    rbf_gradient,
    rbf_hidden,
    rbf_pack,
    rbf_predict,
    stretched_gradient,
)
from drillnum.reference.ridge import best_ridge, output_rmse

seeds = st.integers(0, 2**32 - 1)


def assert_slope(value, gradient, point, rng):
    direction = rng.standard_normal(len(point))
    direction /= np.linalg.norm(direction)
    eps = 1e-5  # truncation and rounding both stay below 1e-7
    rise = value(point + eps * direction) - value(point - eps * direction)
    assert gradient @ direction == pytest.approx(rise / (2 * eps), rel=1e-5, abs=1e-7)


def assert_network_gradient(fitness, gradient, member, rng, *settings):
    def mse(point):
        return fitness(point[None, :-1], np.exp(point[-1:]), *settings)[0] ** 2

    point = np.append(member, rng.uniform(-4, 1))
    value, by_member, by_log_ridge = gradient(member, np.exp(point[-1]), *settings)
    assert value == pytest.approx(mse(point))
    assert_slope(mse, np.append(by_member, by_log_ridge), point, rng)


@given(seed=seeds, inputs=st.integers(1, 4), count=st.integers(1, 9), leave_one_out=st.booleans())
def test_rbf_gradient_predicts_change_in_error(seed, inputs, count, leave_one_out):
    rng = np.random.default_rng(seed)
    member = rbf_pack(rng.uniform(-1, 1, (count, inputs)), rng.uniform(0.2, 1.5, count))
    assert_network_gradient(rbf_fitness, rbf_gradient, member, rng, repeating_rows(rng, 60, inputs), leave_one_out)


@given(seed=seeds, inputs=st.integers(1, 4), count=st.integers(1, 9), leave_one_out=st.booleans())
def test_stretch_gradient_predicts_change_in_error(seed, inputs, count, leave_one_out):
    rng = np.random.default_rng(seed)

    def fitness(log_stretch, ridges, rows, leave_one_out, centers, widths):
        member = rbf_pack(centers * np.exp(log_stretch), widths)
        return rbf_fitness(member[None], ridges, rows._replace(X=rows.X * np.exp(log_stretch)), leave_one_out)

    network = rng.uniform(-1, 1, (count, inputs)), rng.uniform(0.2, 1.5, count)
    rows = repeating_rows(rng, 60, inputs)
    assert_network_gradient(fitness, stretched_gradient, rng.uniform(-1, 1, inputs), rng, rows, leave_one_out, *network)


@given(
    seed=seeds,
    inputs=st.integers(1, 4),
    hidden=st.lists(st.integers(1, 6), min_size=1, max_size=4),
    leave_one_out=st.booleans(),
)
def test_melm_gradient_predicts_change_in_error(seed, inputs, hidden, leave_one_out):
    rng = np.random.default_rng(seed)
    member, rows = rng.uniform(-3, 3, melm_size(inputs, hidden)), repeating_rows(rng, 60, inputs)
    assert_network_gradient(melm_fitness, melm_gradient, member, rng, rows, leave_one_out, hidden)


@given(seed=seeds, inputs=st.integers(1, 4))
def test_gaussian_process_gradient_predicts_change_in_likelihood(seed, inputs):
    rng = np.random.default_rng(seed)
    rows, point = repeating_rows(rng, rng.integers(2, 200), inputs), rng.uniform(-2, 1, inputs + 2)
    gradient = negative_log_likelihood(point, rows)[1]
    assert_slope(lambda moved: negative_log_likelihood(moved, rows)[0], gradient, point, rng)


def test_likelihood_of_merged_rows_is_the_normal_density_of_all_rows():
    X, y = repeating_table(np.random.default_rng(0), 200)
    rows = merge_repeats(X, y)
    lengths, signal, noise = np.array([0.5, 2.0]), 0.8, 0.3
    Q = signal**2 * np.exp(-cdist(X / lengths, X / lengths)) + noise**2 * np.eye(len(y))
    of_ones = np.linalg.solve(Q, np.ones(len(y)))
    density = multivariate_normal(np.full(len(y), of_ones @ y / of_ones.sum()), Q).logpdf(y)
    constant = 0.5 * len(y) * np.log(2 * np.pi) + 0.5 * np.log(rows.counts).sum()
    value, _ = negative_log_likelihood(np.log([*lengths, signal, noise]), rows)
    assert len(rows.y) < len(y)
    assert value + constant == pytest.approx(-density)


def test_kernel_is_the_exponential_of_a_euclidean_distance():
    k = gp_predict(np.array([[3.0, 8.0]]), np.zeros((1, 2)), np.array([1.0, 2.0]), np.ones(1), 0.0)
    assert k[0] == pytest.approx(np.exp(-5))


def test_leave_one_out_error_equals_refitting_without_each_row():
    rng = np.random.default_rng(1)
    X, y = repeating_table(rng, 30)
    centers, widths, ridge = rng.uniform(-1, 1, (5, 2)), np.full(5, 0.6), np.array([0.05])
    errors = []
    for left_out in range(len(y)):
        others = np.arange(len(y)) != left_out
        _, _, weights, intercept = best_ridge(
            rbf_hidden(X[others], centers, widths), unmerged(X[others], y[others]), ridge
        )
        errors.append(y[left_out] - rbf_predict(X[[left_out]], centers, widths, weights, intercept)[0])
    rows = merge_repeats(X, y)
    H, expected = rbf_hidden(rows.X, centers, widths), np.sqrt(np.mean(np.square(errors)))
    assert output_rmse(H[None], rows, ridge, True)[0] == pytest.approx(expected)
    assert best_ridge(H, rows, ridge)[0] == pytest.approx(expected)


def test_output_weights_are_ridge_regression_with_a_free_intercept():
    rng = np.random.default_rng(2)
    H, y = rng.random((9000, 3)), rng.random(9000) + 50  # more than one block of rows
    design = np.block([[H, np.ones((len(H), 1))], [np.sqrt(7) * np.eye(3, 4)]])
    expected = np.linalg.lstsq(design, np.append(y, np.zeros(3)), rcond=None)[0]
    _, _, weights, intercept = best_ridge(H, unmerged(H, y), np.array([7.0]))
    np.testing.assert_allclose([*weights, intercept], expected)
    training_rmse = np.sqrt(np.mean((y - H @ weights - intercept) ** 2))
    assert output_rmse(H[None], unmerged(H, y), np.array([7.0]), False)[0] == pytest.approx(training_rmse)


def test_networks_match_a_calculation_by_hand():
    x = np.array([[1.0, 2.0]])
    rbf = rbf_predict(x, np.array([[0.0, 0.0], [1.0, 2.0]]), np.array([2.0, 0.1]), np.array([3.0, -1.0]), 0.5)
    assert rbf[0] == pytest.approx(0.5 + 3 * np.exp(-5 / 8) - 1)
    first = 1 / (1 + np.exp(-(1 * 0.5 + 2 * -1 + 0.25)))
    second = 1 / (1 + np.exp(-(first * 2 - 3)))
    melm = melm_predict(x, np.array([0.5, -1, 0.25, 2, -3]), (1, 1), np.array([4.0]), 1.0)
    assert melm[0] == pytest.approx(1 + 4 * second)
    assert melm_size(2, (4, 6, 4)) == 70


def test_width_is_the_rms_distance_to_the_two_nearest_centres():
    np.testing.assert_allclose(neighbour_widths(np.array([[0.0], [1], [3], [7]])) ** 2, [5, 2.5, 6.5, 26])
