"""One LSTM running in one direction, [LC] Eqs. (2)-(7), and its backpropagation through time.

Shapes: B windows, T steps, F inputs, H units. W is (H + F, 4H) and acts on [h, x]; b is (4H,).
Gate blocks follow the paper's order: forget, input, candidate, output.
"""

from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array


class Step(NamedTuple):
    """What one forward step computed; the backward pass reads it."""

    hx: Array
    cell_prev: Array
    f: Array
    i: Array
    c: Array
    o: Array
    cell: Array
    h: Array


def sigmoid(z: Array) -> Array:
    """1 / (1 + exp(-z)), in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * z)


def lstm_step(x: Array, h_prev: Array, cell_prev: Array, W: Array, b: Array) -> Step:
    """Advance one time step. x is (B, F); h_prev and cell_prev are (B, H)."""
    hx = np.hstack([h_prev, x])
    z_f, z_i, z_c, z_o = (hx @ W + b).reshape(len(x), 4, -1).swapaxes(0, 1)
    f = sigmoid(z_f)  # (2)
    i = sigmoid(z_i)  # (3)
    c = np.tanh(z_c)  # (4)
    cell = f * cell_prev + i * c  # (5)
    o = sigmoid(z_o)  # (6)
    h = o * np.tanh(cell)  # (7)
    return Step(hx, cell_prev, f, i, c, o, cell, h)


def lstm_step_backward(step: Step, d_h: Array, d_cell: Array) -> tuple[Array, Array]:
    """Differentiate one step: from dL/dh[t] and dL/dC[t] to dL/dz (B, 4H) and dL/dC[t-1]."""
    tanh_cell = np.tanh(step.cell)
    d_cell = d_cell + d_h * step.o * (1 - tanh_cell**2)  # (7)
    dz_o = d_h * tanh_cell * step.o * (1 - step.o)  # (7), (6)
    dz_f = d_cell * step.cell_prev * step.f * (1 - step.f)  # (5), (2)
    dz_i = d_cell * step.c * step.i * (1 - step.i)  # (5), (3)
    dz_c = d_cell * step.i * (1 - step.c**2)  # (5), (4)
    return np.hstack([dz_f, dz_i, dz_c, dz_o]), d_cell * step.f  # (5)


def lstm_forward(X: Array, W: Array, b: Array) -> list[Step]:
    """Run over X (T, B, F). Deviation: the paper gives no initial state; h and C start at zero."""
    h = cell = np.zeros((X.shape[1], len(b) // 4), X.dtype)
    steps = []
    for x in X:
        steps.append(lstm_step(x, h, cell, W, b))
        h, cell = steps[-1].h, steps[-1].cell
    return steps


def lstm_backward(steps: list[Step], d_outputs: Array, W: Array) -> tuple[Array, Array, Array]:
    """From dL/dh (T, B, H), return dL/dX (T, B, F), dL/dW and dL/db."""
    count, windows, units = d_outputs.shape
    d_X = np.empty((count, windows, len(W) - units), W.dtype)
    d_W, d_b = np.zeros_like(W), np.zeros(4 * units, W.dtype)
    d_h = d_cell = np.zeros((windows, units), W.dtype)
    for t in reversed(range(count)):
        d_z, d_cell = lstm_step_backward(steps[t], d_outputs[t] + d_h, d_cell)
        d_W += steps[t].hx.T @ d_z
        d_b += d_z.sum(axis=0)
        d_hx = d_z @ W.T
        d_h, d_X[t] = d_hx[:, :units], d_hx[:, units:]
    return d_X, d_W, d_b
