"""Repeated inputs merged into weighted rows, which changes no least-squares or likelihood value."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array


class DistinctRows(NamedTuple):
    """One row per distinct input.

    The squared error of a prediction p over the rows merged into one is
    ``counts * (y - p)**2 + scatter``.
    """

    X: Array  # (n, d)
    y: Array  # (n,) mean target
    counts: Array  # (n,) rows merged, as floats
    scatter: Array  # (n,) sum of squares of their targets about the mean

    def subsample(self, limit: int, rng: np.random.Generator) -> DistinctRows:
        """Return these rows, or a random `limit` of them if there are more."""
        if len(self.y) <= limit:
            return self
        kept = np.sort(rng.choice(len(self.y), limit, replace=False))
        return DistinctRows(*(column[kept] for column in self))


def merge_repeats(X: Array, y: Array) -> DistinctRows:
    """Merge rows with equal inputs. The result is sorted, so row order does not matter."""
    order = np.lexsort((y, *X.T[::-1]))
    X, y = X[order], y[order]
    is_first = np.concatenate([[True], (X[1:] != X[:-1]).any(axis=1)])
    group = np.cumsum(is_first) - 1
    count = np.bincount(group).astype(np.float64)
    mean = np.bincount(group, y) / count
    return DistinctRows(X[is_first], mean, count, np.bincount(group, (y - mean[group]) ** 2))
