"""All that the monitor carries from one bin to the next. Twin of the structs in csrc/runtime/monitor.h."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from drillnum.reference.balance import Balance


@dataclass(slots=True)
class Test:
    ceiling: float = 0.0
    origin: float = 0.0  # the level that the ceiling last rested on
    age_s: float = 0.0


@dataclass(slots=True)
class Side:
    """Levels here carry the side's sign, so that up is always towards its alarm."""

    tests: tuple[Test, Test] = field(default_factory=lambda: (Test(), Test()))
    recent: float = 0.0
    settled: float = 0.0
    score: float = 0.0  # the last bin's excess, in limits
    departure: float = 0.0  # the level when the score was last low
    departure_s: float = 0.0
    backed_s: float = 0.0  # counts down from when the returns last pointed this way
    moved_s: float = 0.0  # counts down from when the pits last moved fast this way


@dataclass(slots=True)
class Alarm:
    cause: float = 0.0  # 0 while there is none
    side: float = 0.0
    origin: float = 0.0
    mark: float = 0.0  # the level to pass for the event to count as going on
    age_s: float = 0.0
    quiet_s: float = 0.0
    wait_s: float = 0.0
    patience: float = 0.0  # added to the slow loss limit each time that new hole may have rung it


@dataclass(slots=True)
class Handling:
    """Mud being moved at surface."""

    transfer_s: float = 0.0  # counts down
    lasted_s: float = 0.0
    volume: float = 0.0
    worked_s: float = 0.0  # counts down
    run: float = 0.0  # bins of fast movement in a row, with its sign
    was_wide: float = 0.0
    step_s: float = 0.0  # counts down
    tripping_s: float = 0.0  # counts down


@dataclass(slots=True)
class Feed:
    time: float = math.nan  # of the last good pit volume; NaN while the record is broken
    age_s: float = 0.0
    warm_s: float = 0.0
    usual_gap_s: float = 0.0
    reading: float = 0.0
    flat: float = 0.0  # bins in a row with that reading
    lively: float = 0.5  # share of bins in which the reading changes
    cause: float = 0.0
    volume: float = 0.0
    rate: float = 0.0


@dataclass(slots=True)
class State:
    """Floats only, in the order of dn_monitor, so that one flat array serves both forms."""

    balance: Balance = field(default_factory=Balance)
    sides: tuple[Side, Side] = field(default_factory=lambda: (Side(), Side()))
    alarm: Alarm = field(default_factory=Alarm)
    handling: Handling = field(default_factory=Handling)
    feed: Feed = field(default_factory=Feed)


def slots(part: Any) -> Iterator[tuple[Any, str]]:
    """Every float of a state, in order, as its owner and its name."""
    for entry in fields(part):
        value = getattr(part, entry.name)
        if isinstance(value, tuple) or is_dataclass(value):
            for inner in value if isinstance(value, tuple) else (value,):
                yield from slots(inner)
        else:
            yield part, entry.name
