"""Mahalanobis distance, [FV] Eq. (2)."""

from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_numbers, as_table

_NO_SPREAD = 1e-12  # a spread below this share of the values' size is rounding noise


def mahalanobis_distance(values: Any, center: Any = None) -> Array:
    """Return each row's sqrt((x - center)' inv(Cov) (x - center)), Cov being the rows' sample covariance.

    `values` is (rows,) or (rows, columns), and `center` defaults to their mean. A direction in which the rows do not
    vary, such as a constant or repeated column, adds nothing.
    """
    array = as_numbers(values, "values")
    table = as_table(array[:, None] if array.ndim == 1 else array, "values")
    if len(table) < 2:
        raise InputError(f"values has {len(table)} row(s), but a covariance needs at least 2.")
    mean = table.mean(axis=0)
    origin = mean if center is None else as_numbers(center, "center")
    if origin.shape not in ((), mean.shape) or not np.isfinite(origin).all():
        raise InputError(f"center is {center!r}. Give one finite number, or one for each of the {len(mean)} columns.")
    # Dividing by each column's size first keeps the test for no spread independent of units.
    size = np.abs(table).max(axis=0)
    size[size == 0] = 1
    _, singular, axes = np.linalg.svd((table - mean) / size, full_matrices=False)
    deviations = singular / np.sqrt(len(table) - 1)
    varies = deviations > _NO_SPREAD
    return np.linalg.norm((table - origin) / size @ axes[varies].T / deviations[varies], axis=1)  # (2)
