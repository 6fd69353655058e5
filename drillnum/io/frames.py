"""Tables already in memory: pandas and polars frames and dicts of arrays, importing neither."""

import datetime
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum.io.table import Block, Cells, Column, Table, Tally


def plain_cell(cell: object) -> float | str:
    """Any Python value as the float or text that the readers work on."""
    if isinstance(cell, int | float | np.integer | np.floating | np.bool_):
        return float(cell)
    if isinstance(cell, datetime.timedelta):  # how a spreadsheet holds 24:00
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return cell.decode("ascii", "replace") if isinstance(cell, bytes) else str(cell)


def read_frame(frame: Any, origin: str) -> Table:
    """The table in a frame, a mapping of arrays or a structured array."""
    if isinstance(frame, Mapping):
        series = list(frame.items())
    elif hasattr(frame, "get_columns"):
        series = [(column.name, column) for column in frame.get_columns()]
    elif hasattr(frame, "columns") and hasattr(frame, "index"):
        series = list(frame.items())
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        series += [(level.name or "index", level) for level in levels if level.name or level.dtype.kind in "MmO"]
    elif isinstance(frame, np.ndarray) and frame.dtype.names:
        series = [(name, frame[name]) for name in frame.dtype.names]
    else:
        raise InputError(
            f"Cannot read a {type(frame).__name__}. Pass a path, an open binary file, a pandas or "
            "polars frame, or a dict of arrays."
        )
    arrays = [_array(name, values) for name, values in series]
    lengths = {str(name): len(array) for (name, _), (array, _) in zip(series, arrays, strict=True)}
    if len(set(lengths.values())) > 1:
        raise InputError(f"{origin}: the columns differ in length: {lengths}.")

    @cache
    def column(index: int) -> Cells:
        array = arrays[index][0]
        return array if array.dtype.kind in "biufM" else list(map(plain_cell, array))

    columns = [Column(str(name), unit) for (name, _), (_, unit) in zip(series, arrays, strict=True)]
    block = Block(np.arange(1, max(lengths.values(), default=0) + 1), column)
    return Table("frame", columns, iter([block]), Tally(origin, "row"))


def _array(name: object, values: Any) -> tuple[Any, str]:
    """A column as a NumPy array, and the unit that its type implies."""
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "tz", None) is not None:
        return values.to_numpy(dtype="datetime64[us]"), "UTC"
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    is_list = isinstance(values, list | tuple)
    array = np.asarray(values, dtype=object if is_list else None)
    if array.ndim != 1:
        raise InputError(f"Column {name!r} has shape {array.shape}; give one value to a row.")
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "s"), "s"
    return array, "UTC" if getattr(dtype, "time_zone", None) else ""
