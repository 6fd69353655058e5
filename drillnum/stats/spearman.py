"""Spearman's rank correlation, which [LC] Sections 2.3 and 3.2 use to order the inputs."""

import numpy as np
from numpy.typing import ArrayLike

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_numbers


def average_ranks(values: Array) -> Array:
    """Rank from 1 up; equal values share the mean of their ranks."""
    order = np.argsort(values)
    ascending = values[order]
    edges = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1], [True]]))
    ranks = np.empty(len(values))
    ranks[order] = np.repeat((edges[:-1] + edges[1:] + 1) / 2, np.diff(edges))
    return ranks


def spearman(X: ArrayLike, y: ArrayLike) -> Array:
    """Return the correlation of each column of X (rows, columns) with y (rows,): Pearson's, of the ranks.

    Each column is compared on the rows where neither it nor y is NaN. The result is NaN where either is constant.
    """
    table, target = as_numbers(X, "X"), as_numbers(y, "y")
    if table.ndim != 2 or target.shape != table.shape[:1]:
        raise InputError(f"X is {table.shape} and y is {target.shape}. Give X as (rows, columns) and y as (rows,).")
    known = ~np.isnan(target)
    target = target[known]
    target_ranks = _centred_ranks(target)
    rho = np.full(table.shape[1], np.nan)
    for index, column in enumerate(table.T):
        values = column[known]
        paired = ~np.isnan(values)
        a = _centred_ranks(values[paired])
        b = target_ranks if paired.all() else _centred_ranks(target[paired])
        if spread := np.sqrt((a @ a) * (b @ b)):
            rho[index] = a @ b / spread
    return rho


def strongest_first(rho: Array) -> Array:
    """Order columns by the size of their correlation, undefined ones last.

    Deviation: the paper sorts by value; a strong negative correlation is as useful as a positive one.
    """
    return np.argsort(-np.abs(rho), kind="stable")


def _centred_ranks(values: Array) -> Array:
    return average_ranks(values) - (len(values) + 1) / 2 if len(values) else values
