"""Population fitness of the RBF network and the MELM, and the k-means step."""

from collections.abc import Sequence

from drillnum._base.types import Array
from drillnum.reference import kmeans, melm, rbf
from drillnum.reference.distinct import DistinctRows


def rbf_fitness(members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool, jobs: int = 1) -> Array:
    return rbf.rbf_fitness(members, ridges, rows, leave_one_out)


def melm_fitness(
    members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool, hidden: Sequence[int], jobs: int = 1
) -> Array:
    return melm.melm_fitness(members, ridges, rows, leave_one_out, hidden)


lloyd_step = kmeans.lloyd_step
