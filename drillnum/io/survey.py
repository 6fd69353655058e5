"""What a reader understood of a source, and what stands in the way of reading it."""

from dataclasses import dataclass, field

from drillnum._base.errors import RigFileError
from drillnum._base.records import Log, MudChecks
from drillnum.io.matching import Candidate
from drillnum.io.options import Options


@dataclass
class Survey:
    """Filled in as far as the source allows, so that `inspect` can show it even with problems."""

    options: Options
    log: Log | None = None
    checks: MudChecks | None = None
    formats: list[str] = field(default_factory=list)
    rows: int = 0
    headings: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # heading -> "time" or "well"
    date_order: str | None = None
    used: list[Candidate] = field(default_factory=list)
    unsettled: list[Candidate] = field(default_factory=list)  # left out for want of a unit
    passed_over: list[Candidate] = field(default_factory=list)  # empty, or beaten by another column
    missing: list[str] = field(default_factory=list)  # required, and in no column
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def refuse(problems: list[str]) -> None:
    """Raise all the problems found, if any, as one error."""
    if len(problems) > 1:
        raise RigFileError("\n  ".join([f"{len(problems)} things need settling:", *problems]))
    if problems:
        raise RigFileError(problems[0])
