"""Which earlier check of the same well each row may look back to."""

from typing import NamedTuple

import numpy as np

from drillnum._base.records import MudChecks
from drillnum._base.types import Array

_DAY_S = 86_400.0
_MOST_STEPS_BACK = 0.25


class History(NamedTuple):
    """A table's rows arranged well by well, oldest first."""

    well: Array  # each row's well as a number from 0
    order: Array  # row numbers in that arrangement
    day: Array  # each row's reporting day, NaN if unknown

    def latest(self, available: Array, *, earlier_day: bool = False) -> Array:
        """For each row, the well's latest earlier row where `available` is true, or -1.

        With `earlier_day`, rows of the same reporting day do not count. An undated row is a day of its own.
        """
        place = np.arange(len(self.order))
        well, day = self.well[self.order], self.day[self.order]
        opens = np.ones(len(place), dtype=bool)
        if earlier_day:
            opens[1:] = (day[1:] != day[:-1]) | (well[1:] != well[:-1])
        latest_before = np.maximum.accumulate(np.append(-1, np.where(available[self.order], place, -1)))
        found = latest_before[np.maximum.accumulate(np.where(opens, place, 0))]
        rows = np.empty_like(place)
        rows[self.order] = np.where((found >= 0) & (well[found] == well), self.order[found], -1)
        return rows


def arrange(checks: MudChecks) -> History:
    """Put each well's checks in the order they were made.

    That is the table's order, because typed dates hold slips such as a wrong year. Only where over a quarter of
    the changes of day run backwards (a table sorted newest first, or by something else) do the dates decide.
    In a table of one day, the times of day stand in for the days.
    """
    well = np.unique(checks.well, return_inverse=True)[1]
    order = np.argsort(well, kind="stable")
    day = np.ceil(checks.time / _DAY_S)  # a daily report ends with its 24:00 check
    dated = order[np.isfinite(day[order])]
    day_steps, time_steps = (np.diff(values[dated])[np.diff(well[dated]) == 0] for values in (day, checks.time))
    steps = day_steps if day_steps.any() else time_steps
    back, forward = np.sum(steps < 0), np.sum(steps > 0)
    if back > _MOST_STEPS_BACK * (back + forward):
        ties = np.arange(len(well)) * (-1 if back > forward else 1)
        order = np.lexsort((ties, checks.time, well))
    return History(well, order, day)
