"""Put the rows of one or more tables on one ascending time axis."""

import numpy as np
from numpy.typing import NDArray

from drillnum._base.types import Array
from drillnum.io.table import Lines, Table


def spread_minutes(time: Array) -> NDArray[np.intp]:
    """Spread rows whose stamps were cut to the minute evenly over it, in place; give those moved.

    Spreadsheets drop the seconds when they save. Merging by instant would lose most such rows.
    """
    none = np.empty(0, np.intp)
    if len(time) < 2 or np.any(time[:100] % 60 > 0) or np.any(time % 60 > 0):
        return none
    steps = np.diff(time)
    if np.sum(steps == 0) <= len(time) / 3:
        return none
    starts = np.flatnonzero(np.concatenate([[True], steps != 0]))
    counts = np.diff(starts, append=len(time))
    place = np.arange(len(time)) - np.repeat(starts, counts)
    if np.sum(steps < 0) > np.sum(steps > 0):  # newest first
        place = np.repeat(counts, counts) - 1 - place
        first = len(counts) - 1
    else:
        first = 0
    slots = counts.copy()
    if len(counts) > 1:  # a log begins and ends part of the way through a minute
        usual = int(np.median(counts[1:-1])) if len(counts) > 2 else counts.max()
        slots[[0, -1]] = np.maximum(counts[[0, -1]], usual)
        place[starts[first] : starts[first] + counts[first]] += slots[first] - counts[first]
    time += place * 60.0 / np.repeat(slots, counts)
    return np.flatnonzero(place)


class Timeline:
    """The distinct instants of some tables. Per channel, the last value read for one is kept."""

    def __init__(self, times: list[Array]) -> None:
        self._times = times
        joined = times[0] if len(times) == 1 else np.concatenate(times)
        self._replaced = np.zeros(len(joined), bool)
        self._order: NDArray[np.intp] | None = None
        self.time = joined
        if np.isnan(joined[:1]).any() or not np.all(joined[1:] > joined[:-1]):
            self._order = np.argsort(joined, kind="stable")[: np.isfinite(joined).sum()]
            is_new = np.diff(joined[self._order], prepend=-np.inf) > 0
            self._slots = np.cumsum(is_new) - 1
            self.time = joined[self._order[is_new]]

    def merge(self, columns: list[list[Array] | None]) -> Array:
        """One channel on the axis, from its blocks in each table; None where a table lacks it."""
        values = np.concatenate(
            [
                block
                for blocks, time in zip(columns, self._times, strict=True)
                for block in blocks or [np.full(len(time), np.nan)]
            ]
        )
        if self._order is None:
            return values
        present = ~np.isnan(values[self._order])
        rows, slots = self._order[present], self._slots[present]
        is_last = np.diff(slots, append=-1) != 0
        merged = np.full(len(self.time), np.nan)
        merged[slots[is_last]] = values[rows[is_last]]
        self._replaced[rows[values[rows] != merged[slots]]] = True
        return merged

    def describe(self, tables: list[Table], lines: list[Lines], well: str) -> list[str]:
        """What sorting and merging did, in at most one sentence."""
        if self._order is None:
            return []
        backward = np.concatenate([_against_the_run(time) for time in self._times])
        ends = np.cumsum([len(time) for time in self._times])

        def first(flags: NDArray[np.bool_]) -> str:
            row = int(np.argmax(flags))
            part = int(np.searchsorted(ends, row, side="right"))
            return tables[part].where(lines[part][row - ends[part] + len(lines[part])])

        facts = []
        if backward.any():
            facts.append(f"{backward.sum():,} out of order, sorted (first: {first(backward)})")
        if repeated := len(self._order) - len(self.time):
            facts.append(f"{repeated:,} at a repeated instant, merged")
        if self._replaced.any():
            facts.append(
                f"{self._replaced.sum():,} with values that a later row for the same instant "
                f"replaced (first: {first(self._replaced)})"
            )
        return [f"{well}: of {len(backward):,} rows, {'; '.join(facts)}"] if facts else []


def _against_the_run(time: Array) -> NDArray[np.bool_]:
    """Rows that step the other way from most; a log may well run newest first."""
    steps = np.diff(time, prepend=time[:1])
    return steps < 0 if np.sum(steps < 0) <= np.sum(steps > 0) else steps > 0
