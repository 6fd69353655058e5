import math

import numpy as np
import pytest
from hypothesis import given
from support.networks import TABLES, problems

from drillnum import Windows
from drillnum.backend.loader import compiled
from drillnum.backend.network import Predictor, make_trainer
from drillnum.reference.adam import adam_step, clip_gradient, cosine_rates
from drillnum.reference.network import Architecture, forward, loss_and_slope

# One unit. Rows: h, x, bias. Columns: forget, input, candidate, output.
ONWARD = [[0.11, -0.23, 0.37, 0.41], [0.53, 0.67, -0.71, 0.83], [0.97, -0.13, 0.29, -0.31]]
BACKWARD = [[-0.43, 0.59, 0.61, -0.73], [0.89, -0.17, 0.19, 0.47], [-0.79, 0.07, -0.03, 0.21]]
HEAD = [1.5, -2.5, 0.25]
SERIES = [1.0, 0.0, -2.0]


def by_hand(W, series):
    h, cell, states = 0.0, 0.0, []
    for x in series:
        z_f, z_i, z_c, z_o = (W[0][g] * h + W[1][g] * x + W[2][g] for g in range(4))
        cell = cell / (1 + math.exp(-z_f)) + math.tanh(z_c) / (1 + math.exp(-z_i))
        h = math.tanh(cell) / (1 + math.exp(-z_o))
        states.append(h)
    return states


def table(name):
    return None if name == "numpy" else compiled("_kernels").Table(name, np.float64)


def test_each_step_of_both_directions_matches_the_equations_worked_by_hand():
    weights = np.concatenate([np.ravel(ONWARD), np.ravel(BACKWARD), HEAD])
    _, [[onward, backward]] = forward(Architecture(1, (1,), 2, 1), weights, np.reshape(SERIES, (1, 3, 1)))
    assert [step.h.item() for step in onward] == pytest.approx(by_hand(ONWARD, SERIES), abs=1e-15)
    assert [step.h.item() for step in backward] == pytest.approx(by_hand(BACKWARD, SERIES[::-1]), abs=1e-15)


@pytest.mark.parametrize("name", ["numpy", *TABLES])
@pytest.mark.parametrize("copies", [1, 40])
def test_the_head_reads_each_directions_final_state(name, copies):
    weights = np.concatenate([np.ravel(ONWARD), np.ravel(BACKWARD), HEAD])
    predictor = Predictor(Architecture(1, (1,), 2, 1), weights, table(name))
    for steps in (1, 2, 3, 3):
        series = SERIES[:steps]
        expected = HEAD[0] * by_hand(ONWARD, series)[-1] + HEAD[1] * by_hand(BACKWARD, series[::-1])[-1] + HEAD[2]
        windows = Windows.from_array(np.tile(np.reshape(series, (1, steps, 1)), (copies, 1, 1)))
        assert predictor.predict(windows, 1) == pytest.approx(np.full((copies, 1), expected), abs=1e-14)


@pytest.mark.parametrize("name", ["numpy", *TABLES[:1]])
@given(problem=problems())
def test_gradient_predicts_the_change_in_loss(name, problem):
    task, weights = problem
    batch = np.arange(len(task.y))
    direction = np.random.default_rng(0).standard_normal(weights.size)
    direction /= np.linalg.norm(direction)
    eps = 1e-6  # rounding stays near 1e-10, and a pinball kink is unlikely to lie so close

    def at(offset):
        return make_trainer(task, weights + offset * direction, table(name), 1).loss_and_gradient(batch)

    assert at(0)[1] @ direction == pytest.approx((at(eps)[0] - at(-eps)[0]) / (2 * eps), abs=1e-7, rel=1e-6)


def test_losses_have_their_textbook_values():
    output, y, ones = np.array([[1.0], [-3.0]]), np.zeros(2), np.ones(2)
    assert loss_and_slope(output, y, ones, None)[0] == 5
    assert loss_and_slope(output, y, np.array([2.0, 0.0]), None)[0] == 1
    assert loss_and_slope(output, y, ones, np.array([0.9]))[0] == pytest.approx((0.1 * 1 + 0.9 * 3) / 2)


def test_two_adam_steps_match_the_rule_worked_by_hand():
    weights, mean, square = np.array([1.0]), np.zeros(1), np.zeros(1)
    adam_step(weights, np.array([2.0]), mean, square, 1, 0.1)
    assert weights[0] == pytest.approx(0.9)
    adam_step(weights, np.array([-1.0]), mean, square, 2, 0.1, decay=0.5)
    assert weights[0] == pytest.approx(0.9 - 0.1 * ((0.08 / 0.19) / math.sqrt(0.004996 / 0.001999) + 0.5 * 0.9))


def test_clipping_shortens_only_long_gradients():
    assert clip_gradient(np.array([3.0, 4.0]), 1.0) == pytest.approx([0.6, 0.8])
    assert clip_gradient(np.array([3.0, 4.0]), 6.0).tolist() == [3, 4]


def test_the_cosine_schedule_runs_from_the_first_rate_to_the_last():
    assert cosine_rates(3.0, 1.0, np.array([0, 0.5, 1])) == pytest.approx([3, 2, 1])
