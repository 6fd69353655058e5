"""Stacked LSTM and BiLSTM networks ([LC] Section 2.5): their weights, output, loss and gradient.

Deviation: the paper leaves the read-out and the loss open. A linear head reads each direction's final state in the
last layer: the forward one after the newest step, then the backward one after the oldest. The loss is squared error.
"""

from typing import Any, NamedTuple

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.lstm import Step, lstm_backward, lstm_forward

_ORDERS = (slice(None), slice(None, None, -1))  # how the forward and the backward direction read time


class Architecture(NamedTuple):
    """The sizes that fix a network, and with them the layout of its flat weight vector.

    The vector holds one row-major block per layer and direction (forward first), then the head's block.
    A layer's block is (H + F + 1, 4H): rows for h, rows for x, then the bias. The head's is (states + 1, outputs).
    """

    inputs: int
    hidden: tuple[int, ...]
    directions: int
    outputs: int

    def block_shapes(self) -> list[tuple[int, int]]:
        widths = [self.inputs, *(self.directions * units for units in self.hidden)]
        layers = [(units + width + 1, 4 * units) for units, width in zip(self.hidden, widths[:-1], strict=True)]
        return [*(shape for shape in layers for _ in range(self.directions)), (widths[-1] + 1, self.outputs)]

    def size(self) -> int:
        return sum(rows * columns for rows, columns in self.block_shapes())

    def blocks(self, weights: Array) -> list[Array]:
        """Cut a flat vector into views of its blocks."""
        views, start = [], 0
        for rows, columns in self.block_shapes():
            views.append(weights[start : start + rows * columns].reshape(rows, columns))
            start += rows * columns
        return views

    def layers(self, weights: Array) -> list[list[Array]]:
        """Return the views of `blocks`, without the head, as [layer][direction]."""
        views = self.blocks(weights)[:-1]
        return [views[first : first + self.directions] for first in range(0, len(views), self.directions)]


def initial_weights(shape: Architecture, rng: "np.random.Generator", dtype: Any = np.float64) -> Array:
    """Draw weights uniformly within 1 / sqrt(units). Forget biases start near 1, so that cells begin by remembering."""
    weights = rng.uniform(-1, 1, shape.size())
    *lstms, head = shape.blocks(weights)
    for block in lstms:
        units = block.shape[1] // 4
        block /= np.sqrt(units)
        block[-1, :units] += 1
    head /= np.sqrt(len(head) - 1)
    return weights.astype(dtype)


def forward(shape: Architecture, weights: Array, X: Array) -> tuple[Array, list[list[list[Step]]]]:
    """Map windows (B, T, F) to outputs (B, outputs); also return every step, as [layer][direction][step]."""
    sequence, runs = X.swapaxes(0, 1), []
    for layer in shape.layers(weights):
        runs.append([lstm_forward(sequence[_ORDERS[d]], block[:-1], block[-1]) for d, block in enumerate(layer)])
        states = [np.stack([step.h for step in run])[_ORDERS[d]] for d, run in enumerate(runs[-1])]
        sequence = np.concatenate(states, axis=2)
    head = shape.blocks(weights)[-1]
    return _final_states(runs) @ head[:-1] + head[-1], runs


def backward(shape: Architecture, weights: Array, runs: list[list[list[Step]]], d_output: Array) -> Array:
    """From dL/d(output), return the gradient of the flat weight vector."""
    gradient = np.zeros_like(weights)
    d_head = shape.blocks(gradient)[-1]
    d_head[:-1], d_head[-1] = _final_states(runs).T @ d_output, d_output.sum(axis=0)
    d_final = np.split(d_output @ shape.blocks(weights)[-1][:-1].T, shape.directions, axis=1)
    d_states = [np.zeros((len(runs[0][0]), *part.shape), weights.dtype) for part in d_final]
    for d, part in enumerate(d_final):
        d_states[d][_ORDERS[d]][-1] = part
    layers = list(zip(shape.layers(weights), shape.layers(gradient), runs, strict=True))
    for depth, (layer, d_layer, layer_runs) in reversed(list(enumerate(layers))):
        d_inputs = []
        for d, block in enumerate(layer):
            d_X, d_layer[d][:-1], d_layer[d][-1] = lstm_backward(layer_runs[d], d_states[d][_ORDERS[d]], block[:-1])
            d_inputs.append(d_X[_ORDERS[d]])
        if depth:
            d_states = np.split(np.sum(d_inputs, axis=0), shape.directions, axis=2)
    return gradient


def loss_and_slope(output: Array, y: Array, importance: Array, quantiles: Array | None) -> tuple[float, Array]:
    """Return the mean loss over windows and outputs, and its derivative by `output` (B, outputs).

    The loss is squared error, or with `quantiles` the pinball loss, which each output's own quantile minimises.
    `importance` (B,) multiplies each window's loss.
    """
    error = output - y[:, None]
    share = importance[:, None] / error.size
    if quantiles is None:
        return float(np.sum(share * error**2)), 2 * share * error
    slope = share * ((error > 0) - quantiles)
    return float(np.sum(slope * error)), slope.astype(output.dtype)


def _final_states(runs: list[list[list[Step]]]) -> Array:
    return np.hstack([run[-1].h for run in runs[-1]])
