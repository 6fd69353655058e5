"""What a fitted model has learned: exact Shapley values and partial dependence, [FV] Sections 5.4 and 5.5."""

from collections.abc import Callable, Sequence
from math import comb
from typing import Any, NamedTuple

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_table, check_whole

MAX_SHAPLEY_INPUTS = 12
_ROWS_PER_CALL = 2**14


class ShapleyValues(NamedTuple):
    """`base + values.sum(axis=1)` is each row's prediction."""

    values: Array  # (rows, inputs)
    base: float  # the mean prediction over the background


class PartialDependence(NamedTuple):
    grids: tuple[Array, ...]  # one for each chosen input
    values: Array  # mean prediction at each grid point, one axis per input
    support: Array  # how many rows lie nearest to that point; where none do, the model is guessing


def as_function(model: Any) -> Callable[[Array], Array]:
    """Return the inputs-to-prediction function of a fitted regressor, a FiltrationModel or a plain function."""
    return getattr(model, "predict_untested", None) or getattr(model, "predict", model)


def shapley_values(model: Any, X: Any, background: Any = None) -> ShapleyValues:
    """Split each prediction among the inputs, exactly, by enumerating every coalition.

    Deviation: [FV] names no background. Absent inputs are averaged over `background`, by default the rows of `X`.
    The cost is up to rows x background rows x 2^inputs predictions.
    """
    predict, rows = as_function(model), as_table(X)
    others = rows if background is None else as_table(background, "background")
    n = rows.shape[1]
    if others.shape[1] != n or not len(others) or not len(rows):
        raise InputError(f"X has shape {rows.shape} and background {others.shape}. Give both rows of the same inputs.")
    if n > MAX_SHAPLEY_INPUTS:
        raise InputError(f"X has {n} inputs; exact Shapley values are limited to {MAX_SHAPLEY_INPUTS}. Use fewer.")

    base = float(np.mean(predict(others)))
    values = np.full(rows.shape, -base / n)
    for coalition in range(1, 2**n):
        present = [j for j in range(n) if coalition >> j & 1]
        absent = [j for j in range(n) if j not in present]
        worth = _average_over(predict, others, present, rows[:, present])[:, None]
        # A coalition S adds v(S) to each member, as S without it plus it, and takes v(S) from each outsider.
        values[:, present] += worth / (n * comb(n - 1, len(present) - 1))
        if absent:
            values[:, absent] -= worth / (n * comb(n - 1, len(present)))
    return ShapleyValues(values, base)


def partial_dependence(model: Any, X: Any, inputs: int | Sequence[int], points: int = 40) -> PartialDependence:
    """Average the prediction over the rows of `X` while one or two of its columns sweep their range."""
    rows = as_table(X)
    chosen = [check_whole(j, "inputs", low=0, high=rows.shape[1] - 1) for j in np.atleast_1d(inputs).tolist()]
    if len(chosen) not in (1, 2) or len(set(chosen)) < len(chosen) or not len(rows):
        raise InputError(f"inputs is {inputs!r} and X has {len(rows)} rows. Choose one column or two different ones.")
    points = check_whole(points, "points", low=2, high=1000)
    grids = tuple(np.linspace(rows[:, j].min(), rows[:, j].max(), points) for j in chosen)
    mesh = np.stack(np.meshgrid(*grids, indexing="ij"), axis=-1)
    values = _average_over(as_function(model), rows, chosen, mesh.reshape(-1, len(chosen)))

    support = np.zeros(mesh.shape[:-1], dtype=np.int64)
    nearest = (np.searchsorted((g[1:] + g[:-1]) / 2, rows[:, j]) for g, j in zip(grids, chosen, strict=True))
    np.add.at(support, tuple(nearest), 1)
    return PartialDependence(grids, values.reshape(support.shape), support)


def _average_over(predict: Callable[[Array], Array], background: Array, fixed: list[int], settings: Array) -> Array:
    """For each row of `settings`, the mean prediction over `background` with its `fixed` columns set to that row."""
    # Rig readings are rounded and repeat, so each distinct combination is predicted once.
    settings, setting_of_row, _ = _distinct(settings)
    blanked = background.copy()
    blanked[:, fixed] = 0
    others, _, counts = _distinct(blanked)
    means = np.empty(len(settings))
    step = max(1, _ROWS_PER_CALL // len(others))
    for start in range(0, len(settings), step):
        part = settings[start : start + step]
        mixed = np.tile(others, (len(part), 1, 1))
        mixed[:, :, fixed] = part[:, None, :]
        predicted = np.asarray(predict(mixed.reshape(-1, background.shape[1]))).reshape(len(part), -1)
        means[start : start + step] = predicted @ counts / len(background)
    return means[setting_of_row]


def _distinct(rows: Array) -> tuple[Array, Array, Array]:
    """As np.unique with axis=0, inverse and counts, which is many times slower."""
    order = np.lexsort(rows.T)
    rows = rows[order]
    is_first = np.append(True, (rows[1:] != rows[:-1]).any(axis=1))
    inverse = np.empty_like(order)
    inverse[order] = np.cumsum(is_first) - 1
    return rows[is_first], inverse, np.bincount(inverse)
