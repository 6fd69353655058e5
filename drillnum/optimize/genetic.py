"""A real-coded genetic algorithm, one of the two rivals in [LC] Section 3.4.

Deviation: the paper names the method but gives no operators or rates; these are textbook ones.
"""

from __future__ import annotations

import numpy as np

from drillnum._base.types import Array
from drillnum.optimize.run import Generations, Run

CROSSOVER_RATE = 0.9
BLEND = 0.5  # a child may lie this share of its parents' distance beyond either
MUTATION_SCALE = 0.1  # standard deviation at the start, as a share of the range


def genetic(run: Run, x: Array) -> Generations:
    """Binary tournaments, blend crossover, shrinking Gaussian mutation; the fittest survive."""
    members, dimensions = x.shape
    x, f = yield x
    while True:
        one, other = run.pick(members, (2, 2, members))
        mother, father = x[np.where(f[one] <= f[other], one, other)]

        share = run.rng.uniform(-BLEND, 1 + BLEND, x.shape)
        crossed = run.rng.random((members, 1)) < CROSSOVER_RATE
        children = mother + crossed * share * (father - mother)

        mutated = run.rng.random(x.shape) < 1 / dimensions
        spread = MUTATION_SCALE * (1 - run.progress) * run.box.width
        children, f_children = yield children + mutated * spread * run.rng.standard_normal(x.shape)

        x, f = np.concatenate([children, x]), np.concatenate([f_children, f])
        survivors = np.argsort(f, kind="stable")[:members]
        x, f = x[survivors], f[survivors]
