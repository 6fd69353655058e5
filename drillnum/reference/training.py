"""Mini-batch training of a network in NumPy. csrc/train.inc.h is its compiled form."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array
from drillnum._base.windows import Windows
from drillnum.reference.adam import adam_step, clip_gradient
from drillnum.reference.network import Architecture, backward, forward, loss_and_slope


class Task(NamedTuple):
    """What to fit and how. All arrays are in the network's floating-point type."""

    shape: Architecture
    windows: Windows
    y: Array
    importance: Array
    quantiles: Array | None
    batch_size: int
    clip_norm: float
    weight_decay: float


class Trainer:
    """Holds the weights and Adam's state from epoch to epoch."""

    def __init__(self, task: Task, weights: Array) -> None:
        self._task, self._weights = task, weights.copy()
        self._mean, self._square, self._step = np.zeros_like(weights), np.zeros_like(weights), 0

    def weights(self) -> Array:
        return self._weights.copy()

    def loss_and_gradient(self, batch: Array) -> tuple[float, Array]:
        """Return the mean loss of the windows that `batch` indexes, and its gradient."""
        task = self._task
        output, runs = forward(task.shape, self._weights, task.windows[batch].to_array())
        loss, slope = loss_and_slope(output, task.y[batch], task.importance[batch], task.quantiles)
        return loss, backward(task.shape, self._weights, runs, slope)

    def run_epoch(self, order: Array, rates: Array, heartbeat: Callable[[int], None]) -> float:
        """Take one Adam step per batch of `order`, at that batch's rate; return the mean loss met on the way.

        `heartbeat` hears how many batches are done, and may raise to stop the epoch.
        """
        task, total = self._task, 0.0
        with np.errstate(all="ignore"):  # the caller reports a diverging run
            for done, rate in enumerate(rates.tolist()):
                heartbeat(done)
                batch = order[done * task.batch_size : (done + 1) * task.batch_size]
                loss, gradient = self.loss_and_gradient(batch)
                total += loss * len(batch)
                self._step += 1
                gradient = clip_gradient(gradient, task.clip_norm)
                adam_step(self._weights, gradient, self._mean, self._square, self._step, rate, task.weight_decay)
        return total / len(order)
