"""Ways to split a table's rows for validation."""

import numpy as np

from drillnum._base.types import Array
from drillnum.filtration.history import History

_STRETCHES = 5


def held_out_units(history: History, least_wells: int = 2) -> Array:
    """Number what can stand in for an unseen well: the wells, or with too few, five stretches of the checks."""
    if history.well.max() + 1 >= least_wells:
        return history.well
    rows = len(history.order)
    units = np.empty(rows, dtype=np.intp)
    units[history.order] = np.arange(rows) * min(_STRETCHES, rows) // rows
    return units


def deal_folds(units: Array, folds: int, rng: "np.random.Generator") -> list[Array]:
    """Deal whole units at random into at most `folds` folds, and return each fold's row mask."""
    fold_of_row = (rng.permutation(units.max() + 1) % folds)[units]
    return [fold_of_row == fold for fold in np.unique(fold_of_row)]


def random_split(units: Array, test_share: float, rng: "np.random.Generator") -> Array:
    """Return a mask of test rows made of whole units drawn at random; neither side is empty."""
    distinct, unit_of_row = np.unique(units, return_inverse=True)
    count = len(distinct)
    return (rng.permutation(count) < np.clip(round(count * test_share), 1, count - 1))[unit_of_row]
