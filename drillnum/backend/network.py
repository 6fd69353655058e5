"""Train and run a network on a kernel table, or on the NumPy reference where there is none."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from drillnum._base.threads import run_parallel
from drillnum._base.types import Array
from drillnum._base.windows import Windows
from drillnum.backend.loader import compiled
from drillnum.reference import adam, training
from drillnum.reference.network import Architecture, forward

if TYPE_CHECKING:
    from drillnum.backend._kernels import Table

# Weights x steps x tiles in one piece of a prediction: small, so that threads share evenly and Ctrl-C is heard.
_PIECE_WORK = 2_000_000


class Predictor:
    """A network with fixed weights. Any number of threads may share one."""

    def __init__(self, shape: Architecture, weights: Array, table: "Table | None") -> None:
        self._shape, self._weights, self._size = shape, weights, shape.size()
        self._kernel = compiled("_kernels").Predictor(table, shape, weights) if table else None
        self._tile = table.tile_windows if table else 64

    def predict(self, windows: Windows, threads: int) -> Array:
        """Return (windows, outputs). Pieces do not depend on `threads`, so neither does the result."""
        out = np.empty((len(windows.starts), self._shape.outputs), self._weights.dtype)
        piece = self._tile * max(1, _PIECE_WORK // (self._size * windows.steps))
        if len(out) > piece:
            parts = [slice(first, first + piece) for first in range(0, len(out), piece)]
            run_parallel(lambda part: self._fill(windows[part], out[part]), parts, threads)
        elif len(out):
            self._fill(windows, out)
        return out

    def _fill(self, windows: Windows, out: Array) -> None:
        if self._kernel:
            self._kernel.predict(windows.rows, windows.starts, windows.steps, out)
        else:
            with np.errstate(all="ignore"):  # as in C; the caller checks the outputs
                out[:] = forward(self._shape, self._weights, windows.to_array())[0]


class CompiledTrainer:
    """`reference.training.Trainer` on a kernel table."""

    def __init__(self, task: training.Task, weights: Array, table: "Table", threads: int) -> None:
        constants = adam.BETA1, adam.BETA2, adam.EPSILON
        self._kernel = compiled("_kernels").Trainer(table, task, weights, constants, threads)

    def weights(self) -> Array:
        return self._kernel.weights()

    def loss_and_gradient(self, batch: Array) -> tuple[float, Array]:
        return self.run_epoch(batch, None, lambda done: None), self._kernel.gradient()

    def run_epoch(self, order: Array, rates: Array | None, heartbeat: Callable[[int], None]) -> float:
        kernel, caller = self._kernel, threading.get_ident()
        kernel.begin(order, rates, heartbeat)
        threads = range(kernel.threads)
        run_parallel(lambda thread: kernel.work(thread, threading.get_ident() == caller), threads, len(threads))
        return kernel.finish()


def make_trainer(
    task: training.Task, weights: Array, table: "Table | None", threads: int
) -> training.Trainer | CompiledTrainer:
    return CompiledTrainer(task, weights, table, threads) if table else training.Trainer(task, weights)
