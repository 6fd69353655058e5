"""Dates and times of day in their usual spellings.

Cells are grouped by shape (every digit made 0). A regular expression reads each shape once and
NumPy then takes the digits of all its cells together. The order of day and month is left open
until a whole well has been seen.
"""

import datetime
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drillnum._base.errors import RigFileError
from drillnum._base.types import Array
from drillnum.io.numbers import is_blank
from drillnum.io.table import Cells

DAY = 86400.0
# A date is kept as its three numbers in written order, four decimal digits to each.
Dates = NDArray[np.int64]
NO_DATE, UNREADABLE, EPOCH_DATE = 0, -1, 1970_0001_0001

_LONGEST_STAMP = 64
_ZEROS = str.maketrans("123456789", "0" * 9)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_ZONE = r" *(?P<utc>z|utc|gmt)? *(?:(?P<sign>[+-])(?P<zh>00?)(?::?(?P<zm>00))?)?"
_HALF = r"(?P<half>[ap])\.?m\.?"
_CLOCKS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?:(?P<noon>[上下])午 *)?(?<!0)(?P<h>00?)[:时](?P<m>00?)(?:[:分](?P<s>00?)"
        rf"(?:[.,](?P<f>0{{1,9}}))?秒?)?(?!0) *(?:{_HALF}|hrs?\.?|hours|h)?{_ZONE}",
        rf"(?<=^0{{8}})[t _]?(?P<h>00)(?P<m>00)(?P<s>00)(?:\.(?P<f>0{{1,9}}))?{_ZONE}$",
        r"(?<![0.])(?P<h>00?)[.h]?(?P<m>00) *(?:hrs?\.?|hours|h)$",
        rf"(?<![0.])(?P<h>00?)(?:\.(?P<m>00))? *{_HALF}$",
    )
)
_DATES = tuple(
    re.compile(rf"[ ,'-]*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[ ,.]+)?{pattern}[ ,t_-]*")
    for pattern in (
        r"(?P<a>0000)[-/.年] ?(?P<b>00?)[-/.月] ?(?P<c>00?)日?",
        r"(?P<a>00?)[-/.](?P<b>00?)[-/.](?P<c>0000|00)",
        r"(?P<a>0000)(?P<b>00)(?P<c>00)",
        rf"(?P<c>00?)(?:st|nd|rd|th)?[-/. ]*{_MONTH}[-/., ]*(?P<a>0000|00)",
        rf"{_MONTH}[-/. ]*(?P<c>00?)(?:st|nd|rd|th)?[-/., ]+(?P<a>0000|00)",
        rf"(?P<a>0000)[-/. ]*{_MONTH}[-/. ]*(?P<c>00?)",
    )
)


class Stamps(NamedTuple):
    """Parsed cells whose day/month order may still be open."""

    dates: Dates
    seconds: Array  # since that date began, less any zone offset; NaN with no time of day
    zoned: NDArray[np.bool_]


def join_stamps(parts: Sequence[Stamps]) -> Stamps:
    """Put the stamps of several blocks end to end."""
    return Stamps(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def stamps_from_seconds(seconds: Array, date: int, zoned: bool = False) -> Stamps:
    """Stamps for seconds counted from `date`, or from any start where it is NO_DATE."""
    readable = np.abs(seconds) < 2.5e11  # within the years that ISO 8601 can write
    blank = np.where(np.isnan(seconds), NO_DATE, UNREADABLE)
    return Stamps(np.where(readable, date, blank), np.where(readable, seconds, np.nan), readable & zoned)


def parse_stamps(cells: Cells) -> Stamps:
    """Read cells that hold a date, a time of day or both."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
        since = cells.astype("datetime64[us]") - np.datetime64(0, "us")
        return stamps_from_seconds(since / np.timedelta64(1, "s"), EPOCH_DATE)
    count = len(cells)
    stamps = Stamps(np.zeros(count, np.int64), np.full(count, np.nan), np.zeros(count, np.bool_))
    texts = [cell if type(cell) is str else cell_text(cell) for cell in cells]
    shapes = "\0".join(texts).translate(_ZEROS).split("\0")
    if len(shapes) != count:
        shapes = [text.translate(_ZEROS) for text in texts]
    if count and shapes.count(shapes[0]) == count:
        _parse_alike(shapes[0], texts, slice(None), stamps)
        return stamps
    groups: dict[str, list[int]] = {}
    for row, shape in enumerate(shapes):
        groups.setdefault(shape, []).append(row)
    for shape, rows in groups.items():
        _parse_alike(shape, [texts[row] for row in rows], rows, stamps)
    return stamps


def cell_text(cell: object) -> str:
    """A cell as text; a whole number loses the ".0" that a workbook gives it."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


@lru_cache(maxsize=1024)
def _layout(shape: str) -> tuple[re.Match[str] | None, re.Match[str] | None] | None:
    """Where the date and the time of day stand in a shape; None if it holds anything else."""
    text = re.sub(r"\s", " ", shape.lower()).replace("\uff1a", ":")
    if len(text) != len(shape):
        return None
    clock = next(filter(None, (pattern.search(text) for pattern in _CLOCKS)), None)
    if clock:
        text = text[: clock.start()] + " " * len(clock[0]) + text[clock.end() :]
    date = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    return (date, clock) if date or (clock and not text.strip(" 't")) else None


def _parse_alike(shape: str, texts: list[str], rows: list[int] | slice, stamps: Stamps) -> None:
    layout = _layout(shape) if len(shape) <= _LONGEST_STAMP else None
    if layout is None:
        stamps.dates[rows] = NO_DATE if is_blank(shape) else UNREADABLE
        return
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), "<i4").reshape(len(texts), -1)

    def number(match: re.Match[str], group: str) -> NDArray[np.int64]:
        start, end = match.span(group) if group in match.re.groupindex else (0, 0)
        value = np.zeros(len(texts), np.int64)
        for place in range(start, end):
            value = value * 10 + (codes[:, place] - ord("0"))
        return value

    date, clock = layout
    dates = np.zeros(len(texts), np.int64)
    if date:
        a, b, c = (number(date, group) for group in "abc")
        if "month" in date.re.groupindex:
            a, b = _full_year(a), b + _MONTHS.index(date["month"]) + 1
        dates = np.where(b > 0, a * 10**8 + b * 10**4 + c, UNREADABLE)
        if clock:  # spreadsheets put a bare time of day on their first date
            dates[(a == 1899) | (a == 1900) | (c == 1899) | (c == 1900)] = NO_DATE
    if clock:
        words = clock.groupdict()
        hour, minute, second = (number(clock, group) for group in "hms")
        valid = (minute < 60) & (second <= 60) & (hour * 3600 + minute * 60 + second <= DAY)
        half = words.get("half") or words.get("noon")
        if half:
            valid &= (hour <= 12) | (half in "p下")
            hour = hour % 12 + 12 * (half in "p下")
        fraction = number(clock, "f") / 10.0 ** len(words.get("f") or "")
        offset = number(clock, "zh") * 3600 + number(clock, "zm") * 60
        valid &= offset <= 14 * 3600
        offset *= -1 if words.get("sign") == "-" else 1
        seconds = hour * 3600 + minute * 60 + second - offset + fraction
        stamps.seconds[rows] = np.where(valid, seconds, np.nan)
        stamps.zoned[rows] = bool(words.get("utc") or words.get("sign"))
        dates[~valid] = UNREADABLE
    stamps.dates[rows] = dates


def _full_year(year: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.where(year >= 100, year, year + np.where(year < 69, 2000, 1900))  # as POSIX does


def has_open_order(dates: Dates) -> NDArray[np.bool_]:
    """Which dates do not begin with a four-digit year."""
    return (dates > 0) & (dates < 100 * 10**8)


def in_order(dates: Dates, order: str) -> Dates:
    """Rewrite as year, month, day the dates whose order is open and can be `order`."""
    a, b, c = dates // 10**8, dates // 10**4 % 10**4, dates % 10**4
    year, month, day = {"mdy": (c, a, b), "dmy": (c, b, a), "ymd": (a, b, c)}[order]
    applies = has_open_order(dates) & (day < 100)
    return np.where(applies, _full_year(year) * 10**8 + month * 10**4 + day, dates)


def _midnight(date: int) -> float:
    try:
        day = datetime.date(date // 10**8, date // 10**4 % 10**4, date % 10**4)
    except ValueError:
        return np.nan
    return (day - datetime.date(1970, 1, 1)).days * DAY if 1900 < day.year < 2200 else np.nan


def midnights(dates: Dates, order: str) -> Array:
    """Epoch seconds at which each date begins; NaN where there is no such date."""
    starts = np.flatnonzero(np.concatenate([[True], dates[1:] != dates[:-1]]))[: len(dates)]  # of runs of one date
    distinct, inverse = np.unique(dates[starts], return_inverse=True)
    days = np.array([_midnight(date) for date in in_order(distinct, order).tolist()])
    return np.repeat(days[inverse], np.diff(starts, append=len(dates)))


def settle_order(stamps: Stamps, stated: str | None, origin: str, *, sparse: bool = False) -> str | None:
    """The day/month order: as stated, or as the dates prove. None where no date depends on it.

    `sparse` dates, such as those of events, may well lie years apart.
    """
    is_open = has_open_order(stamps.dates)
    dates = np.unique(stamps.dates[is_open])
    days = {order: midnights(dates, order) for order in ("mdy", "dmy", "ymd")}
    possible = np.any([np.isfinite(day) for day in days.values()], axis=0)
    if not possible.any():
        return stated
    fitting = [order for order, day in days.items() if np.isfinite(day[possible]).all()]
    if stated in fitting:
        return stated
    if stated or not fitting:
        order = stated or max(days, key=lambda order: np.isfinite(days[order]).sum())
        raise RigFileError(
            f"{origin}: the date {_written(dates[possible & np.isnan(days[order])][0])} cannot be "
            f"in {order} order" + (f". Pass --date-order {fitting[0]}." if fitting else ", as the others are. Fix it.")
        )
    differ = np.any([days[order] != days[fitting[0]] for order in fitting], axis=0) & possible
    if not differ.any():
        return fitting[0] if len(fitting) == 1 else None
    # Nobody logs once a year, so 14/03/26 then 15/03/26 do not begin with the year.
    yearly = [order for order in fitting if np.diff(np.sort(days[order][possible])).min(initial=np.inf) > 300 * DAY]
    fitting = [order for order in fitting if sparse or order not in yearly] or fitting
    unbroken = {order: _midnights_crossed(stamps, order) for order in fitting}
    best = [order for order in fitting if unbroken[order] == max(unbroken.values())]
    if len(best) > 1:
        raise RigFileError(
            f"{origin}: the date {_written(dates[differ][0])} does not show whether the day or the "
            f"month comes first. Pass {' or '.join(f'--date-order {order}' for order in best)}."
        )
    return best[0]


def _midnights_crossed(stamps: Stamps, order: str) -> int:
    """How often the log runs from one date into the next with less than an hour's break."""
    days = midnights(stamps.dates, order)
    by_time = np.argsort(days + stamps.seconds, kind="stable")
    days, times = days[by_time], (days + stamps.seconds)[by_time]
    return int(np.sum((np.diff(days) == DAY) & (np.diff(times) <= 3600)))


def _written(date: int) -> str:
    return f"{date // 10**8:02}/{date // 10**4 % 10**4:02}/{date % 10**4:02}"
