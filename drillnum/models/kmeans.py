"""k-means clustering, which places the centres of the RBF network in [FV] Section 4.3."""

from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_table, check_whole, make_generator
from drillnum.backend.fitness import cluster_sums

_MAX_STEPS = 300
_SETTLED = 1e-4  # stop once the centres' squared moves sum to this share of a column's variance


def kmeans(X: Any, n_clusters: int, random_state: Any = 0) -> Array:
    """Return the (n_clusters, columns) centres found by Lloyd's algorithm from a k-means++ start.

    Fewer centres come back if X has fewer distinct rows.
    """
    table = as_table(X)
    if len(table) == 0:
        raise InputError("X has no rows. Clustering needs at least one.")
    columns = np.ascontiguousarray(table.T)
    centers = table[_spread_out(columns, check_whole(n_clusters, "n_clusters"), make_generator(random_state))]
    settled = _SETTLED * columns.var(axis=1).mean()
    for _ in range(_MAX_STEPS):
        totals = cluster_sums(columns, centers)
        sums, counts = totals[:, :-1], totals[:, -1:]
        previous, centers = centers, np.divide(sums, counts, out=centers.copy(), where=counts > 0)
        if np.square(centers - previous).sum() <= settled:
            break
    return centers


def _spread_out(columns: Array, count: int, rng: "np.random.Generator") -> list[int]:
    """k-means++: draw each row with a chance proportional to its squared distance from those drawn before."""
    chosen = [int(rng.integers(columns.shape[1]))]
    nearest = np.full(columns.shape[1], np.inf)
    while len(chosen) < count:
        gaps = columns - columns[:, chosen[-1], None]
        np.minimum(nearest, np.einsum("ji,ji->i", gaps, gaps), out=nearest)
        running = nearest.cumsum()
        if running[-1] == 0:
            break
        chosen.append(int(running.searchsorted((1 - rng.random()) * running[-1])))
    return chosen
