"""The whale optimization algorithm, [LC] Eqs. (8)-(17)."""

from __future__ import annotations

import numpy as np

from drillnum._base.types import Array
from drillnum.optimize.run import Generations, Run


def whale(run: Run, x: Array) -> Generations:
    """Evaluate, then move every whale; an iteration costs one evaluation a member."""
    while True:
        elapsed = run.progress  # t / T
        x, _ = yield x
        a = 2 - 2 * elapsed  # (12)
        x = swim(run, x, a, elapsed, weight=1.0)


def swim(run: Run, x: Array, a: float, elapsed: float, weight: Array | float) -> Array:
    """Move each whale by one of the three rules; `weight` is w of [LC] Eq. (20).

    Deviation: where the paper and the method's original code differ, this follows the code.
    r1 and r2 are scalars, l's lower end falls from -1 to -2, the random whale is redrawn for each
    coordinate, b = 1, and |A| >= 1 chooses the random search that Eq. (17) leaves out.
    """
    members, dimensions = x.shape
    r1, r2, r3, p = run.rng.random((4, members, 1))
    A = 2 * a * r1 - a  # (10)
    C = 2 * r2  # (11)
    turn = 1 - (2 + elapsed) * r3  # l
    coil = np.exp(turn) * np.cos(2 * np.pi * turn)

    # Encircling and the spiral have one form, w X* + gain D, and p chooses between them: (17), (20).
    encircles = p < 0.5
    moved = np.abs(x - np.where(encircles, C, 1.0) * run.leader)  # D (13) or D' (16)
    moved *= np.where(encircles, -A, coil)  # (14) or (15)
    moved += weight * run.leader

    i = np.flatnonzero(encircles & (np.abs(A) >= 1))
    x_rand = x[run.pick(members, (len(i), dimensions)), np.arange(dimensions)]
    moved[i] = x_rand - A[i] * np.abs(x[i] - C[i] * x_rand)  # (8), (9)
    return moved
