"""Turn the rows of one table into stamps and SI values. Files and live streams share this."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array
from drillnum.io.channels import LOG_CHANNELS, SINGLE_PUMPS
from drillnum.io.grid import is_filler
from drillnum.io.matching import Candidate, extra_names, find_candidates, label_columns, no_such_column
from drillnum.io.numbers import NumberReader, is_blank
from drillnum.io.options import Options
from drillnum.io.stamps import cell_text
from drillnum.io.table import Block, Table
from drillnum.io.units import Conversion, conversion

# Going on without one of these, for want of a unit, would quietly spoil every result.
_ESSENTIAL = ("pit_volume", "standpipe_pressure")


class Request(NamedTuple):
    """The channels that a caller wants (None is all that we know) and cannot do without."""

    channels: Collection[str] | None = None
    required: Collection[str] = ()

    def wants(self, name: str) -> bool:
        """Whether to read `name`."""
        if self.channels is None or name in self.channels or name in self.required:
            return True
        return name in SINGLE_PUMPS and self.wants("pump_rate")

    def extras(self, options: Options) -> list[str]:
        """The wanted names that are no channel of ours."""
        return extra_names("log", options, [*(self.channels or ()), *self.required])

    def stops_for(self, candidate: Candidate) -> bool:
        """Whether a doubt about this column's unit must stop the run."""
        return candidate.mapped or candidate.name in (*_ESSENTIAL, *self.required)


def make_request(channels: Collection[str] | None, required: Collection[str]) -> Request:
    """A request in which one name may stand for a list of one."""
    return Request(
        [channels] if isinstance(channels, str) else channels,
        [required] if isinstance(required, str) else required,
    )


class ValueReader:
    """Reads the wanted channels from the blocks of one table."""

    def __init__(self, table: Table, options: Options, request: Request) -> None:
        self._table, self._options = table, options
        self.numbers = NumberReader(table, options)
        found = find_candidates(table, "log", options, request.extras(options))
        self.candidates = [c for c in found if request.wants(c.name) or request.wants(c.asked_as or c.name)]
        self.numbers.expect(candidate.index for candidate in self.candidates)
        self.numbers.in_percent = {c.index for c in self.candidates if conversion("percent", c.unit) == Conversion()}
        self.simulated = is_simulated(table, options)

    def read(self, block: Block) -> list[Array]:
        """The values of each candidate, in SI where its unit is settled."""
        raw = self.numbers.read(block, {candidate.index for candidate in self.candidates})
        return [candidate.convert(raw[candidate.index]) for candidate in self.candidates]

    def tally_untimed(self, block: Block, untimed: Array, time_columns: list[int]) -> int:
        """Count the rows that are left out for having no time, passing over mere filler."""
        rows = np.flatnonzero(untimed)
        rows = rows[~np.array(is_filler(self._table, block, rows.tolist(), self._options), bool)]
        if len(rows):
            example = " ".join(cell_text(block.column(index)[rows[0]]) for index in time_columns)
            reason = "left out for a time that is missing or cannot be read"
            self._table.tally.add(reason, block.lines[rows], example.strip())
        return len(rows)


def is_simulated(table: Table, options: Options) -> bool:
    """Whether a `simulated` column marks the table."""
    return any(
        not is_blank(cell) and cell_text(cell).strip().lower() not in ("0", "false", "no")
        for index in label_columns(table, "simulated", options)
        for cell in table.sample[index][:1]
    )


def add_up_pumps(channels: dict[str, Array], request: Request) -> None:
    """Replace the single pumps by their sum, unless there is a total or they were asked for."""
    pumps = [channels[name] for name in SINGLE_PUMPS if name in channels]
    if pumps and "pump_rate" not in channels and request.wants("pump_rate"):
        channels["pump_rate"] = np.sum(pumps, axis=0)
    for name in SINGLE_PUMPS:
        if name not in (*(request.channels or ()), *request.required):
            channels.pop(name, None)


def missing_channel(origin: str, name: str, columns: str) -> str:
    """The message for a required channel that no column fits."""
    return (
        f"{origin}: no column holds {name} ({name.replace('_', ' ')}). Name it with "
        f"--map {name}=COLUMN. The columns are {columns}."
    )


def no_time_column(table: Table) -> str:
    """The message for a table that tells no time."""
    if table.format == "WITS":
        return f"{table.origin}: the frames carry no time. Pass --interval SECONDS between frames."
    return (
        f"{table.origin}: no column holds the time. Name it with --map time=COLUMN, or pass "
        f"--interval SECONDS between rows. The columns are {table.list_columns()}."
    )


def unmapped(table: Table, candidates: list[Candidate], options: Options, request: Request) -> list[str]:
    """A message for each wanted channel that the user mapped to a column that is not there."""
    found = {candidate.asked_as or candidate.name for candidate in candidates if candidate.mapped}
    return [
        no_such_column(table, name, options)
        for name in [*LOG_CHANNELS, *request.extras(options)]
        if options.columns.get(name) and request.wants(name) and name not in found
    ]
