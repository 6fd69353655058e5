"""The multilayer extreme learning machine of [FV] Section 3.2.

    H_0 = X;  H_k = logistic(H_{k-1} W_k + b_k);  y = w0 + H_L w

A member, the vector that a search moves, holds each layer in turn: W_k row by row, then b_k.

Deviation: the paper's appendix is unavailable. Its unequal widths and searched weights imply
this plain stack. The logistic function and the intercept are our choices.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.ridge import output_mse_gradient, output_rmse


def melm_size(inputs: int, hidden: Sequence[int]) -> int:
    """Return the length of a member: 70 for two inputs and the paper's (4, 6, 4)."""
    return sum((below + 1) * units for below, units in pairwise((inputs, *hidden)))


def melm_layers(members: Array, inputs: int, hidden: Sequence[int]) -> list[tuple[Array, Array]]:
    """Return views W (..., below, units) and b (..., 1, units) of each layer."""
    layers, first = [], 0
    for below, units in pairwise((inputs, *hidden)):
        last = first + (below + 1) * units
        block = members[..., first:last].reshape(*members.shape[:-1], below + 1, units)
        layers.append((block[..., :-1, :], block[..., -1:, :]))
        first = last
    return layers


def melm_activations(X: Array, members: Array, hidden: Sequence[int]) -> list[Array]:
    """Return H_0 to H_L, each (..., n, units)."""
    H = [X]
    for W, b in melm_layers(members, X.shape[1], hidden):
        H.append(0.5 + 0.5 * np.tanh(0.5 * (H[-1] @ W + b)))  # logistic, free of overflow
    return H


def melm_predict(X: Array, member: Array, hidden: Sequence[int], weights: Array, intercept: float) -> Array:
    """Return the network's output for scaled inputs X (n, d)."""
    return melm_activations(X, member, hidden)[-1] @ weights + intercept


def melm_fitness(
    members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool, hidden: Sequence[int]
) -> Array:
    """Return each member's RMSE with its output weights solved."""
    return output_rmse(melm_activations(rows.X, members, hidden)[-1], rows, ridges, leave_one_out)


def melm_gradient(
    member: Array, ridge: float, rows: DistinctRows, leave_one_out: bool, hidden: Sequence[int]
) -> tuple[float, Array, float]:
    """Return the mean squared error and its derivatives by the member and by log(ridge)."""
    H = melm_activations(rows.X, member, hidden)
    mse, by_H, by_log_ridge = output_mse_gradient(H[-1], rows, ridge, leave_one_out)
    layers = melm_layers(member, rows.X.shape[1], hidden)
    pieces: list[Array] = []
    for k in reversed(range(len(hidden))):
        by_z = by_H * H[k + 1] * (1 - H[k + 1])
        pieces = [(H[k].T @ by_z).ravel(), by_z.sum(axis=0), *pieces]
        by_H = by_z @ layers[k][0].T
    return mse, np.concatenate(pieces), by_log_ridge
