"""Checks on arrays and settings. Some wording is fixed by scikit-learn's estimator checks."""

import math
import sys
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array


def as_numbers(values: Any, name: str, dtype: Any = np.float64) -> Array:
    """Return `values` as a C-ordered floating-point array, without a copy where it already is one."""
    if type(values) is np.ndarray and values.dtype == dtype:
        flags = values.flags
        return values if flags.c_contiguous and flags.aligned else values.copy()
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is sparse, and sparse input is not supported. Pass {name}.toarray().")
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):  # naming its class would import numpy.ma
        values = np.ma.filled(values.astype(np.float64), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind != "c":
            with np.errstate(over="ignore"):  # a value too large for the type becomes inf, which is refused later
                return np.require(array, dtype, ["C", "A"])
    except ValueError as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}.") from None
    raise InputError(f"Complex data not supported: {name} is complex. Pass its real part.")


def check_finite(array: Array, name: str) -> Array:
    """Refuse NaN and infinity, naming the first."""
    finite = np.isfinite(array)
    if np.count_nonzero(finite) < finite.size:  # on one window this is several times quicker than all()
        place = np.unravel_index(np.argmin(finite), array.shape)
        value = "NaN" if np.isnan(array[place]) else f"infinity, or too large for {array.dtype}"
        raise InputError(
            f"{name}[{', '.join(map(str, place))}] is {value}. Fill in or drop the rows that lack a value."
        )
    return array


def as_table(X: Any, name: str = "X", dtype: Any = np.float64) -> Array:
    """Return `X` as a finite (rows, columns) array with at least one column."""
    table = as_numbers(X, name, dtype)
    if table.ndim != 2:
        raise InputError(
            f"{name} has shape {table.shape}, but (rows, columns) is needed. Reshape your data: "
            f"{name}.reshape(-1, 1) for one column, {name}.reshape(1, -1) for one row."
        )
    if table.shape[1] == 0:
        raise InputError(f"{name} has 0 feature(s) (shape={table.shape}) while a minimum of 1 is required.")
    return check_finite(table, name)


def as_target(y: Any, rows: int, name: str = "y", dtype: Any = np.float64) -> Array:
    """Return `y` as one finite number for each of at least one training row."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    target = as_numbers(y, name, dtype)
    if target.shape == (rows, 1):
        category = getattr(sys.modules.get("sklearn.exceptions"), "DataConversionWarning", UserWarning)
        warnings.warn("A column-vector y was passed when a 1d array was expected.", category, stacklevel=3)
        target = target.ravel()
    if target.shape != (rows,):
        raise InputError(f"{name} has shape {target.shape}, but X has {rows} rows. Give one value per row.")
    if rows == 0:
        raise InputError("X has 0 samples. Fitting needs at least one.")
    return check_finite(target, name)


def check_whole(value: Any, name: str, low: int = 1, high: float = math.inf) -> int:
    """Return a setting that must be a whole number in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"from {low} up" if high == math.inf else f"from {low} to {high}"
        raise InputError(f"{name} is {value!r}. Give a whole number {span}.")
    return int(value)


def check_positive(value: Any, name: str, *, or_zero: bool = False) -> float:
    """Return a setting that must be a finite number above zero (or equal to it)."""
    if not isinstance(value, Real) or not math.isfinite(value) or value < 0 or (value == 0 and not or_zero):
        raise InputError(f"{name} is {value!r}. Give a number {'from 0 up' if or_zero else 'above 0'}.")
    return float(value)


def check_choice(value: Any, name: str, choices: Collection[Any]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if value not in list(choices):
        raise InputError(f"{name} is {value!r}. Choose one of: {', '.join(map(repr, choices))}.")


def check_shape(array: Any, name: str, shape: tuple[int, ...], dtype: Any = np.float64) -> None:
    """Refuse a saved array that is not finite, or not of the shape and type that the model's settings imply."""
    if not isinstance(array, np.ndarray) or array.shape != shape or array.dtype != dtype:
        found = f"{array.dtype} of shape {array.shape}" if isinstance(array, np.ndarray) else type(array).__name__
        raise InputError(f"{name} is {found}, but the model needs {np.dtype(dtype)} of shape {shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds a value that is not finite")


def make_generator(random_state: Any) -> "np.random.Generator":
    """Turn a seed, a NumPy generator of either kind, or None (fresh entropy) into a generator."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_whole(random_state, "random_state", low=0)
    return np.random.default_rng(random_state)
