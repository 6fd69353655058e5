"""Squared distances and the costly half of a k-means step."""

import numpy as np

from drillnum._base.types import Array

_BLOCK_CELLS = 1 << 16  # distances held at once, to stay in cache


def squared_distances(X: Array, centers: Array) -> Array:
    """Return |x - c|^2. Shapes: X (n, d); centers (..., k, d); result (..., n, k)."""
    columns = np.ascontiguousarray(np.swapaxes(centers, -1, -2))
    total = X[:, 0, None] - columns[..., :1, :]
    total *= total
    for j in range(1, X.shape[1]):
        gap = X[:, j, None] - columns[..., j : j + 1, :]
        gap *= gap
        total += gap
    return total


def cluster_sums(columns: Array, centers: Array) -> Array:
    """Return, for each centre (k, d), the sum of the points nearest to it and then their number. columns is (d, n)."""
    step = max(1, _BLOCK_CELLS // len(centers))
    blocks = (columns.T[first : first + step] for first in range(0, columns.shape[1], step))
    nearest = np.concatenate([squared_distances(block, centers).argmin(axis=1) for block in blocks])
    return np.column_stack([np.bincount(nearest, column, len(centers)) for column in (*columns, None)])
