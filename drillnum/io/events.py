"""Tables of known losses and gains: well, kind, earliest, start, end."""

import csv
import math
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum._base.events import EVENT_KINDS, Event
from drillnum._base.records import Clock, format_times
from drillnum._base.types import FilePath
from drillnum.io.stamps import has_open_order, midnights, parse_stamps
from drillnum.io.writers import write_csv

_TIMES = ("earliest", "start", "end")


def read_events(path: FilePath) -> list[Event]:
    """Read a UTF-8 CSV of events. Times are ISO 8601 or seconds, on each log's clock; `earliest` may be left out."""
    with open(path, newline="", encoding="utf-8-sig") as file:
        reader = csv.DictReader(file, restval="", skipinitialspace=True)
        try:
            reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or []]
            absent = [name for name in ("well", "kind", "start", "end") if name not in reader.fieldnames]
            if absent:
                raise RigFileError(
                    f"{path}: no column {absent[0]!r}. Begin the file with the line: well,kind,earliest,start,end"
                )
            return [_event(row, f"{path}, line {reader.line_num}") for row in reader]
        except (UnicodeDecodeError, csv.Error) as error:
            raise RigFileError(f"{path} cannot be read ({error}). Save it as CSV in UTF-8.") from None


def write_events(events: Sequence[Event], clock: Clock, file: IO[Any]) -> None:
    """Write what `read_events` reads, to the nearest second."""
    columns = {"well": [event.well for event in events], "kind": [event.kind for event in events]}
    for name in _TIMES:
        columns[name] = format_times(np.round([getattr(event, name) for event in events]), clock)
    write_csv(file, columns)


def _event(row: dict[str, str], place: str) -> Event:
    kind = row["kind"].strip().lower()
    kind = "gain" if kind == "kick" else kind
    if kind not in EVENT_KINDS:
        raise RigFileError(f"{place}: the kind is {row['kind']!r}. Write loss or gain.")
    earliest, start, end = (
        _seconds(text, place) for text in (row.get("earliest") or row["start"], row["start"], row["end"])
    )
    if not earliest <= start <= end:
        raise RigFileError(f"{place}: the times are out of order. Give earliest, then start, then end.")
    return Event(row["well"].strip(), kind, earliest, start, end)


def _seconds(text: str, place: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        stamps = parse_stamps([text.strip()])
        year_first = stamps.dates[0] > 0 and not has_open_order(stamps.dates)[0]
        seconds = float(midnights(stamps.dates, "ymd")[0] + stamps.seconds[0]) if year_first else math.nan
    if not math.isfinite(seconds):
        raise RigFileError(f"{place}: {text!r} is not a time. Write it like 2026-03-14T09:15:20, or as seconds.")
    return seconds
