"""Particle swarm optimization, one of the two rivals in [LC] Section 3.4.

Deviation: the paper names the method but gives no coefficients; these are the usual constricted
ones.
"""

from __future__ import annotations

import numpy as np

from drillnum._base.types import Array
from drillnum.optimize.run import Generations, Run

INERTIA = 0.7298
PULL = 1.49618  # towards a particle's own best, and towards the swarm's
SPEED_LIMIT = 0.2  # per generation, as a share of the range


def particle_swarm(run: Run, x: Array) -> Generations:
    """Fly each particle towards its own best point and the swarm's."""
    limit = SPEED_LIMIT * run.box.width
    velocity = np.zeros_like(x)
    x, f_own = yield x
    own = x
    while True:
        r1, r2 = run.rng.random((2, *x.shape))
        velocity = INERTIA * velocity + PULL * (r1 * (own - x) + r2 * (run.leader - x))
        velocity = np.minimum(np.maximum(velocity, -limit), limit)
        target = x + velocity
        x, f = yield target
        velocity[x != target] *= -0.5  # rebound, or the swarm sticks to a wall it has hit
        own = np.where((f < f_own)[:, None], x, own)
        f_own = np.minimum(f, f_own)
