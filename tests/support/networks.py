"""Random networks and training tasks of any size."""

import math

import numpy as np
from hypothesis import strategies as st

from drillnum import Windows
from drillnum.backend.tables import available_tables
from drillnum.reference.network import Architecture, initial_weights
from drillnum.reference.training import Task

TABLES = available_tables()


@st.composite
def problems(draw, dtype=np.float64, losses=(None, (0.5,), (0.1, 0.5, 0.9))):
    """A task and weights. Sizes cross every block edge of the kernels: tiles, register blocks and panels."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    hidden = tuple(draw(st.lists(st.integers(1, 19), min_size=1, max_size=3)))
    steps = draw(st.integers(1, 8) | st.sampled_from([33, 67]))
    count, inputs = draw(st.integers(1, 70)), draw(st.integers(1, 9))
    quantiles = draw(st.sampled_from(losses))
    shape = Architecture(inputs, hidden, draw(st.integers(1, 2)), len(quantiles or [0]))
    rows = rng.standard_normal((count + steps, inputs)).astype(dtype)
    task = Task(
        shape=shape,
        windows=Windows(rows, rng.integers(0, count + 1, count), steps),
        y=rng.standard_normal(count).astype(dtype),
        importance=rng.uniform(0, 2, count).astype(dtype),
        quantiles=None if quantiles is None else np.array(quantiles, dtype),
        batch_size=draw(st.sampled_from([7, 24, 64])),
        clip_norm=draw(st.sampled_from([0.05, math.inf])),
        weight_decay=draw(st.sampled_from([0.0, 0.1])),
    )
    return task, 2 * initial_weights(shape, rng, dtype)


def learnable(count=200, steps=6, channels=3, seed=0):
    """Windows whose target needs both their oldest and their newest step."""
    X = np.random.default_rng(seed).uniform(-1, 1, (count, steps, channels))
    return X, X[:, -1, 0] - X[:, 0, 1]
