"""Descriptive statistics of table columns, as in [FV] Table 1 and Figure 4."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from drillnum._base.types import Array
from drillnum.stats.metrics import pearson


def summary_statistics(values: ArrayLike) -> dict[str, float]:
    """Count, maximum, minimum, mean, skewness and excess kurtosis of the values that are not null.

    Deviation: [FV] prints "kurtosis"; its Table 7 has negative values, so it is the excess over 3.
    The moments are plain ones, with no small-sample correction. What is undefined is NaN.
    """
    x = np.asarray(values, dtype=np.float64)
    x = x[np.isfinite(x)]
    names = ("maximum", "minimum", "mean", "skewness", "excess_kurtosis")
    result = {"count": x.size, **dict.fromkeys(names, float("nan"))}
    if x.size:
        result.update(maximum=float(x.max()), minimum=float(x.min()), mean=float(x.mean()))
    if result["maximum"] > result["minimum"]:
        z = (x - x.mean()) / x.std()
        squared = z * z
        result["skewness"] = float(np.mean(squared * z))
        result["excess_kurtosis"] = float(np.mean(squared * squared) - 3)
    return result


def correlation_matrix(columns: Mapping[str, ArrayLike]) -> Array:
    """Pearson's R for each pair of columns, over the rows where neither is null."""
    data = [np.asarray(column, dtype=np.float64) for column in columns.values()]
    matrix = np.full((len(data), len(data)), np.nan)
    for i, first in enumerate(data):
        for j, second in enumerate(data[: i + 1]):
            both = np.isfinite(first) & np.isfinite(second)
            if both.any():
                matrix[i, j] = matrix[j, i] = pearson(first[both], second[both])
    return matrix
