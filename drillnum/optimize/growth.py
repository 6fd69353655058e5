"""The growth optimizer that [FV] tunes its networks with, by the rules of its authors' code."""

from __future__ import annotations

import numpy as np

from drillnum._base.types import Array
from drillnum.optimize.run import Generations, Run

P1 = 5  # size of the upper and lower groups; the whole population if that is smaller
P2 = 0.001  # chance of keeping a worse candidate
P3 = 0.3  # chance that reflection changes a coordinate


def growth(run: Run, x: Array) -> Generations:
    """Learn, then reflect; an iteration costs two evaluations a member."""
    x, f = yield x
    while True:
        rank = np.argsort(f, kind="stable")
        for learning in (True, False):
            y, f_y = yield learn(run, x, f, rank) if learning else reflect(run, x, rank)
            lucky = run.rng.random(len(x)) < P2
            lucky[rank[0]] = False  # Deviation: the authors' code shields an arbitrary slot.
            accepted = (f_y < f) | lucky
            x = np.where(accepted[:, None], y, x)
            f = np.where(accepted, f_y, f)


def learn(run: Run, x: Array, f: Array, rank: Array) -> Array:
    """Step along four gaps between members, each weighted by its length."""
    members = len(x)
    group = min(P1, members)
    best = x[rank[0]]
    better = x[rank[1 + run.pick(group - 1, members)]]
    worse = x[rank[members - group + run.pick(group, members)]]
    # Two different offsets from i, neither zero, give distinct members p and q other than i.
    to_p = 1 + run.pick(members - 1, members)
    to_q = 1 + run.pick(members - 2, members)
    to_q += to_q >= to_p
    i = np.arange(members)
    p, q = (i + to_p) % members, (i + to_q) % members

    gaps = (best - better, best - worse, better - worse, x[p] - x[q])
    length = np.sqrt([np.einsum("ij,ij->i", gap, gap) for gap in gaps])
    total = length.sum(axis=0)
    LF = length / np.where(total > 0, total, 1.0)  # Deviation: no gaps, no step.
    y = x.copy()
    for share, gap in zip(self_perception(f) * LF, gaps, strict=True):
        y += share[:, None] * gap  # KA = SF LF Gap
    return y


def self_perception(f: Array) -> Array:
    """Return SF = f / max f.

    Deviation: SF = 1 where the ratio has no meaning: for a failed member, and for every member
    when any fitness is negative or all are zero.
    """
    finite = np.isfinite(f)
    worst = f.max(where=finite, initial=0.0)
    if worst == 0 or f.min() < 0:
        return np.ones(len(f))
    return np.where(finite, f / worst, 1.0)


def reflect(run: Run, x: Array, rank: Array) -> Array:
    """Move some coordinates towards the upper group's, and restart a few of those at random."""
    members, dimensions = x.shape
    AF = 0.01 + 0.09 * (1 - run.progress)
    i, j = np.divmod(np.flatnonzero(run.rng.random(x.shape) < P3), dimensions)
    stride, restart, position = run.rng.random((3, len(i)))
    R = x[rank[run.pick(min(P1, members), len(i))], j]
    y, old = x.copy(), x[i, j]
    y[i, j] = np.where(restart < AF, run.box.low[j] + position * run.box.width[j], old + stride * (R - old))
    return y
