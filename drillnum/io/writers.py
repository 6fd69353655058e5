"""Write CSV that reads back with no options, and in which text cannot become a formula."""

import os
import re
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from drillnum._base.atomic import atomic_write
from drillnum._base.errors import InputError
from drillnum._base.records import Log, MudChecks, format_times
from drillnum.io.channels import LOG_CHANNELS, MUD_PROPERTIES, column_name

Destination = IO[str] | str | os.PathLike[str]
_BLOCK_ROWS = 8192
_NEEDS_CARE = re.compile(r'[,;"\t\r\n]|\0[\s=+@-]')  # in cells joined by NUL


def _text(value: object) -> str:
    """A cell that a spreadsheet shows as the text it is."""
    if value is None or isinstance(value, int | float | np.number):
        return "" if value is None or value != value else str(value)
    text = str(value)
    if text.lstrip()[:1] in ("=", "+", "-", "@") or text[:1] in ("\t", "\r", "\n"):
        text = "'" + text
    if any(mark in text for mark in ',;"\t\r\n'):
        text = '"' + text.replace('"', '""') + '"'
    return text


def unguarded(text: str) -> str:
    """Text without the apostrophe that `write_csv` put before it."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _cells(values: Any) -> list[str]:
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        # 15 digits hide the last-place noise of a unit conversion and lose nothing measured.
        pattern = "%.15g\n" if values.dtype.itemsize >= 8 else "%.7g\n"
        text = pattern * len(values) % tuple(values.tolist())
        return text.replace("nan", "").split("\n")[:-1]
    cells = values.tolist() if isinstance(values, np.ndarray) else list(values)
    kinds = set(map(type, cells))
    if kinds == {int} or (kinds == {str} and not _NEEDS_CARE.search("\0" + "\0".join(cells))):
        return list(map(str, cells))
    return list(map(_text, cells))


def write_csv(file: Destination, columns: Mapping[str, Any]) -> None:
    """Write columns of equal length under their headings. NaN and None are left empty.

    Text that a spreadsheet would take for a formula gets a leading apostrophe. A path is written
    atomically.
    """
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1:
        raise InputError(f"The columns to write differ in length: {sorted(lengths)}.")
    if isinstance(file, str | os.PathLike):
        with atomic_write(file, "w") as opened:
            write_csv(opened, columns)
        return
    file.write(",".join(map(_text, columns)) + "\n")
    for start in range(0, max(lengths, default=0), _BLOCK_ROWS):
        cells = [_cells(values[start : start + _BLOCK_ROWS]) for values in columns.values()]
        file.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")


def write_log(log: Log, file: Destination) -> None:
    """Write a log: `time`, then one SI column per channel. Elapsed time is headed `time_s`."""
    columns: dict[str, Any] = (
        {"time_s": log.time} if log.clock == "elapsed" else {"time": format_times(log.time, log.clock)}
    )
    columns |= {column_name(name, LOG_CHANNELS): values for name, values in log.channels.items()}
    if log.simulated:
        columns["simulated"] = np.ones(len(log.time))
    write_csv(file, columns)


def write_mud_checks(checks: MudChecks, file: Destination) -> None:
    """Write mud checks: `well`, `time` if any is dated, then each numeric column."""
    columns: dict[str, Any] = {"well": checks.well}
    dated = np.isfinite(checks.time)
    if dated.any():
        columns["time"] = np.full(len(dated), "", dtype=object)
        columns["time"][dated] = format_times(checks.time[dated], "local")
    columns |= {column_name(name, MUD_PROPERTIES): v for name, v in checks.columns.items()}
    if checks.simulated:
        columns["simulated"] = np.ones(len(dated))
    write_csv(file, columns)
