"""The network sizes that the training and prediction sections share."""

from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import best_times
from drillnum.backend.tables import select_table


class Size(NamedTuple):
    hidden: tuple[int, int]
    inputs: int = 8
    steps: int = 30

    def __str__(self) -> str:
        return f"{self.hidden}, {self.inputs} inputs, {self.steps} steps"

    def windows(self, count: int) -> tuple[Any, Any]:
        X = np.random.default_rng(0).uniform(-1, 1, (count, self.steps, self.inputs)).astype(np.float32)
        return X, X[:, -1, 0] - X[:, 0, -1]

    def operations(self, training: bool) -> int:
        """Count the operations in one window's matrix products, leaving out those that no method needs.

        Those are the products with the zero first state, and the gradient by the network's inputs.
        """
        total, inputs = 0, self.inputs
        for depth, units in enumerate(self.hidden):
            recurrent, feed = 4 * units * units * (self.steps - 1), 4 * units * inputs * self.steps
            total += 3 * recurrent + (3 if depth else 2) * feed if training else recurrent + feed
            inputs = 2 * units
        return 2 * 2 * total  # two directions; a multiply and an add


HEADLINE = [Size((12, 16)), Size((30, 30)), Size((50, 50))]
OTHERS = [
    Size((10, 10), 3, 10),
    Size((11, 47), 15, 20),
    Size((17, 23), 5, 120),
    Size((21, 13), 12, 45),
    Size((37, 41), 3, 60),
    Size((49, 33), 15, 10),
    Size((43, 50), 11, 120),
]


def measure_peak() -> float:
    """Return one core's float32 operations a second when it does nothing but fused multiply-adds."""
    table = select_table("float32", "compiled")
    (seconds,) = best_times(lambda: table.multiply_add(1_000_000), rounds=5)
    return table.multiply_add(1_000_000) / seconds
