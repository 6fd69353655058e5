"""The two kinds of data that the models take: a rig's time log and a table of mud checks."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array

Clock: TypeAlias = Literal["utc", "local", "elapsed"]

# What a liquid mud can measure, as (low, high, the fault). Anything else is a typing slip or a wrong unit.
MUD_LIMITS = {
    "density": (500.0, 3600.0, "a density outside 500-3600 kg/m3 (4.2-30 ppg)"),
    "funnel_viscosity": (25.5, np.inf, "a funnel time under 25.5 s/qt, faster than water"),
    "filtrate": (0.0, np.inf, "a negative filtrate"),
}


@dataclass(frozen=True, eq=False)
class Log:
    """One well's samples in SI units.

    `time` is float64 seconds, strictly ascending: since 1970 in UTC or on the file's own clock, or elapsed.
    Each channel has one float64 per instant, NaN where it is null.
    """

    name: str
    time: Array
    channels: dict[str, Array]
    clock: Clock = "elapsed"
    simulated: bool = False
    notes: tuple[str, ...] = ()  # what its reader left out or repaired

    def __len__(self) -> int:
        return len(self.time)

    def rows(self, index: slice | Array) -> "Log":
        """Return the samples that a slice, mask or ascending index selects."""
        channels = {name: values[index] for name, values in self.channels.items()}
        return Log(self.name, self.time[index], channels, self.clock, self.simulated)


@dataclass(frozen=True, eq=False)
class MudChecks:
    """Mud checks in the order of their table.

    `columns` holds `density` (kg/m3), `funnel_viscosity` (s/qt), `filtrate` (mL, NaN if untested) and any
    further numeric columns. `well` names each row's well, `time` is seconds since 1970 (NaN if unknown),
    and `line` is the row's line in its file.
    """

    name: str
    columns: dict[str, Array]
    well: Array
    time: Array
    line: Array
    simulated: bool = False
    notes: tuple[str, ...] = ()  # what its reader left out or repaired

    def __len__(self) -> int:
        return len(self.line)

    def rows(self, index: slice | Array) -> "MudChecks":
        """Return the checks that a slice, mask or index selects."""
        columns = {name: values[index] for name, values in self.columns.items()}
        return MudChecks(self.name, columns, self.well[index], self.time[index], self.line[index], self.simulated)


def check_record(value: object, kind: type[Log | MudChecks]) -> None:
    """Refuse a path, a frame or anything else that has not been through its reader."""
    if not isinstance(value, kind):
        wanted, reader = ("a Log", "read_log") if kind is Log else ("MudChecks", "read_mud_checks")
        raise InputError(
            f"Expected {wanted}, not {type(value).__name__}. Pass a file, a frame or a dict through drillnum.{reader}."
        )


def format_times(time: Array, clock: Clock) -> list[str]:
    """Spell instants in ISO 8601 (with Z when in UTC), or as seconds on an elapsed clock."""
    if clock == "elapsed":
        return [np.format_float_positional(seconds, trim="-") for seconds in time]
    micro = np.round(np.asarray(time) * 1e6).astype(np.int64)
    unit: Literal["s", "ms", "us"] = "us" if (micro % 1_000).any() else "ms" if (micro % 1_000_000).any() else "s"
    zone: Literal["UTC", "naive"] = "UTC" if clock == "utc" else "naive"
    return np.datetime_as_string(micro.astype("datetime64[us]"), unit=unit, timezone=zone).tolist()
