"""Population fitness of the RBF network and the MELM, and the k-means step: compiled, or by their NumPy twins."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from drillnum._base.types import Array
from drillnum.backend.loader import compiled
from drillnum.backend.tables import select_table
from drillnum.reference import kmeans, melm, rbf
from drillnum.reference.distinct import DistinctRows

# Work is counted in multiply-adds, of which one exponential is worth about this many.
_EXP_WORK = 25
_THREAD_WORK = 4e6  # less than this is done sooner than a thread starts
_KERNEL_CALL_WORK = 5e8  # more than this would keep Ctrl-C waiting
_NUMPY_CALL_WORK = 8e6  # more than this would push NumPy's temporaries out of cache


def rbf_fitness(members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool, jobs: int = 1) -> Array:
    """`reference.rbf.rbf_fitness` on up to `jobs` threads, with the same bits for any number of them."""
    return _fitness(members, ridges, rows, leave_one_out, (), jobs)


def melm_fitness(
    members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool, hidden: Sequence[int], jobs: int = 1
) -> Array:
    """`reference.melm.melm_fitness` on up to `jobs` threads, with the same bits for any number of them."""
    return _fitness(members, ridges, rows, leave_one_out, hidden, jobs)


def _fitness(
    members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool, hidden: Sequence[int], jobs: int
) -> Array:
    members, ridges = np.ascontiguousarray(members), np.ascontiguousarray(ridges)
    units = hidden or (members.shape[1] // (rows.X.shape[1] + 1),)
    work = len(members) * len(rows.y) * (members.shape[1] + _EXP_WORK * sum(units) + units[-1] ** 2)
    table = select_table(np.float64)
    if table is None:
        score = partial(melm.melm_fitness, hidden=hidden) if hidden else partial(rbf.rbf_fitness)
        calls = 1 + int(work / _NUMPY_CALL_WORK)  # on one thread: BLAS stays out of workers
    else:
        threads = min(jobs, 1 + int(work / _THREAD_WORK))
        score = partial(compiled("_kernels").population_fitness, table, hidden=hidden, threads=threads)
        calls = 1 + int(work / threads / _KERNEL_CALL_WORK)
    calls = min(calls, len(members))
    parts = [slice(*edges) for edges in pairwise(len(members) * k // calls for k in range(calls + 1))]
    return np.concatenate([score(members[part], ridges[part], rows, leave_one_out) for part in parts])


def cluster_sums(columns: Array, centers: Array) -> Array:
    """`reference.kmeans.cluster_sums`."""
    table = select_table(np.float64)
    if table is None:
        return kmeans.cluster_sums(columns, centers)
    return compiled("_kernels").cluster_sums(table, columns, centers)
