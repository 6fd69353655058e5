"""A known loss or gain: what the simulator reports and what alarms are scored against."""

from dataclasses import dataclass

EVENT_KINDS = ("loss", "gain")


@dataclass(frozen=True)
class Event:
    """One event, in seconds on its log's own clock.

    `earliest` is the first moment at which an alarm counts as catching it. It lies before `start`
    where the label is known to trail the event.
    """

    well: str
    kind: str
    earliest: float
    start: float
    end: float
