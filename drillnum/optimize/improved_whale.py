"""The improved whale optimization algorithm, [LC] Eqs. (18)-(21), and an anchored variant."""

from __future__ import annotations

import math

import numpy as np

from drillnum._base.types import Array
from drillnum.optimize.run import Generations, Run
from drillnum.optimize.whale import swim

MU, PHI = 0.5, 0.0  # Deviation: Eq. (18) gives no values; these take a from 2 to 0.
W1, W2 = 0.5, 0.9  # [LC] Section 3.4, the later of its two settings


def improved_whale(run: Run, x: Array, anchored: bool = False) -> Generations:
    """Evaluate, mutate, then move; an iteration costs two evaluations a member.

    The published form drifts to zero, since Eq. (20) scales the leader by w < 1 and Eq. (21) has no base
    point. `anchored` sets w = 1 and makes the member that base point.

    Deviation: the paper has no acceptance rule; a mutant replaces its member only if better.
    """
    members = len(x)
    iterations = math.ceil(run.budget / (2 * members))
    while True:
        elapsed = run.progress  # t / T
        x, f = yield x

        r1, r2 = run.rng.random((2, members, 1))
        mutant = r1 * (run.leader - x) + r2 * (x[run.pick(members, members)] - x)  # (21)
        mutant, f_mutant = yield x + mutant if anchored else mutant
        x = np.where((f_mutant < f)[:, None], mutant, x)
        f = np.minimum(f_mutant, f)

        a = 2 - 2 * math.sin(MU * elapsed * math.pi + PHI)  # (18)
        weight = 1.0 if anchored else adaptive_weight(f, iterations)[:, None]
        x = swim(run, x, a, elapsed, weight)  # (20)


def adaptive_weight(f: Array, iterations: int) -> Array:
    """Return each member's w, [LC] Eq. (19).

    Deviation: the paper prints its first branch twice; the second is restored from the method it
    builds on. Failed members, and all members when their fitness is equal, get w2.
    """
    finite = f[np.isfinite(f)]
    if not finite.size or finite.min() == finite.max():
        return np.full(len(f), W2)
    f_min, f_avg, f_max = finite.min(), finite.mean(), finite.max()
    delta = (W2 - W1) / iterations
    better = W1 - delta * (f - f_min) / (f_max - f_min)
    worse = W2 + delta * (f - f_avg) / (f_max - f_min)
    return np.where(np.isfinite(f), np.where(f < f_avg, better, worse), W2)
