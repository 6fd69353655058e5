"""Time-indexed LAS.

lasio reads the header. The rows are split here and counted one by one, because lasio reshapes a
flat list of values: one stamp with a space in it would shift every column after it.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from drillnum._base.errors import RigFileError
from drillnum._base.extras import require
from drillnum.io.headings import identify
from drillnum.io.limits import MAX_COLUMNS
from drillnum.io.table import Block, Column, Table, Tally, block_of_rows
from drillnum.io.units import conversion

_MOST_HEADER_LINES = 4 * MAX_COLUMNS
_DATA_SECTION = re.compile(r"\s*~(a|log_data)", re.IGNORECASE)
_CLOCK = re.compile(r"\d\d?:\d\d")
_DATE = re.compile(r"\d[-/.]\w+[-/.]\d")
_FUSED = re.compile(r"-?\d+[.,]\d+(?:-\d+(?:[.,]\d+)?)+")


def read_las(batches: Iterator[list[str]], origin: str) -> Table:
    """The table in batches of a LAS file's lines."""
    header: list[str] = []
    rest = None
    for lines in batches:
        end = next((i for i, line in enumerate(lines) if _DATA_SECTION.match(line)), None)
        header += lines[:end]
        if end is not None:
            rest = lines[end + 1 :]
        if rest is not None or len(header) > _MOST_HEADER_LINES:
            break
    if rest is None:
        raise RigFileError(f"{origin}: no ~A section follows the LAS header, so there is no data.")
    las = _read_header(header, origin)
    try:
        null = float(_value(las.well, "NULL").replace(",", "."))
    except ValueError:
        null = None
    columns = [Column(c.original_mnemonic, _unit(c, header), null) for c in las.curves]
    if not columns:
        raise RigFileError(f"{origin}: the LAS header has no ~C section that lists the curves.")
    labels = {match.name for column in columns if (match := identify(column.heading, "label"))}
    timed = "time" in labels
    if not timed and conversion("length", columns[0].unit):
        raise RigFileError(f"{origin}: the log is indexed by depth. Export one indexed by time.")
    if not timed and conversion("duration", columns[0].unit):
        columns[0] = columns[0]._replace(heading="time")
    tally = Tally(origin)
    blocks = _blocks(
        chain([rest], batches),
        len(header) + 1,
        len(columns),
        {"COMMA": ",", "TAB": "\t"}.get(_value(las.version, "DLM").upper()),
        _value(las.version, "WRAP").upper() == "YES",
        not {"time", "date"} <= labels,
        tally,
    )
    return Table("LAS", columns, blocks, tally, thousands="", well=_value(las.well, "WELL"))


def _read_header(lines: list[str], origin: str) -> Any:
    lasio = require("lasio", "las", "Reading LAS files")
    # Only these sections are needed, and LAS 3 lists its curves under another title.
    text = re.sub(r"(?im)^\s*~log_definition.*", "~Curve", "\n".join(map(str.strip, lines)))
    sections = [part for part in re.split(r"(?m)^(?=~)", text + "\n") if re.match("(?i)~[vwc]", part)]
    try:
        return lasio.read(io.StringIO("".join(sections)), ignore_data=True, mnemonic_case="upper")
    except Exception as error:  # lasio raises many kinds
        raise RigFileError(
            f"{origin}: the LAS header cannot be read ({str(error).strip()[-200:]}). "
            "Each line must be MNEM.UNIT value : description."
        ) from error


def _value(section: Any, mnemonic: str) -> str:
    return str(section[mnemonic].value).strip() if mnemonic in section.keys() else ""  # noqa: SIM118


def _unit(curve: Any, header: list[str]) -> str:
    """A curve's unit, which runs to the first space. lasio cuts some at a dot or a colon."""
    if not curve.unit:
        return ""
    start = re.compile(rf"\s*{re.escape(curve.original_mnemonic)}\s*\.(\S+)", re.IGNORECASE)
    written = (match[1] for line in header if (match := start.match(line)))
    whole = next((unit for unit in written if unit.startswith(curve.unit)), curve.unit)
    return str(whole if re.search(r"(?i)h:m", whole) else curve.unit)


def _join_stamps(tokens: list[str], surplus: int) -> list[str]:
    """Join AM or PM to its time, and, while there are tokens to spare, a time to its date."""
    joined: list[str] = []
    surplus -= sum(token.upper() in ("AM", "PM") for token in tokens)
    for token in tokens:
        follows_date = surplus > 0 and _CLOCK.match(token)
        if joined and (follows_date or token.upper() in ("AM", "PM")):
            joined[-1] += " " + token
            surplus -= bool(follows_date)
        else:
            joined.append(token)
    return joined


def _split_fused(tokens: list[str]) -> list[str]:
    """Part numbers that fill their fields, as in 81.2-999.25."""
    return [
        part for token in tokens for part in (re.split(r"(?<=\d)(?=-)", token) if _FUSED.fullmatch(token) else [token])
    ]


def _tokens(line: str, separator: str | None) -> list[str]:
    if separator is None and '"' not in line:
        return line.split()
    return next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))


def _blocks(
    batches: Iterator[list[str]],
    line_number: int,
    width: int,
    separator: str | None,
    wrapped: bool,
    one_stamp: bool,
    tally: Tally,
) -> Iterator[Block]:
    reason = "left out for not having one value to a curve"
    row: list[str] = []
    start = 0
    for lines in batches:
        numbers: list[int] = []
        rows: list[list[str]] = []
        for raw in lines:
            line_number += 1
            line = raw.strip(" \r\n\x1a" if separator else None)
            if not line or line[0] in "#\x1a":
                continue
            tokens = _tokens(line, separator)
            if not row:
                start = line_number
            if wrapped:
                row += _split_fused(tokens) if row else _join_stamps(tokens, len(tokens) - 1)
                if len(row) > width or (start == line_number and 1 < len(row) < width):
                    raise RigFileError(
                        f"{tally.origin}, line {line_number}: a wrapped row must be its index alone "
                        f"on a line, then {width - 1} values. Export the log with WRAP. NO."
                    )
                if len(row) < width:
                    continue
            else:
                row = tokens
                if one_stamp and len(row) > 1 and _CLOCK.match(row[1]) and _DATE.search(row[0]):
                    row[:2] = [f"{row[0]} {row[1]}"]  # even if the count is right: a value may be missing
                if len(row) != width:
                    row = _split_fused(row)
                    row = _join_stamps(row, len(row) - width)
            if len(row) == width:
                numbers.append(start)
                rows.append(row)
            else:
                tally.add(reason, [start])
            row = []
        yield block_of_rows(numbers, rows, width)
    if row:
        tally.add(reason, [start])
