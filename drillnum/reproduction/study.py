"""What each paper's half provides: steps that compute numbers, and a function that presents them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drillnum._base.types import Progress
from drillnum._base.validation import check_choice, check_whole
from drillnum.report import Section, Source
from drillnum.reproduction.claims import Claim

SEEDS_BY_BUDGET = {"smoke": 2, "quick": 5, "paper": 10}


@dataclass(frozen=True)
class Budget:
    """How much to compute. Every budget gives every table and figure; each half scales its settings by `name`."""

    name: str = "quick"
    seed: int = 0
    jobs: int = 1  # threads; results do not depend on it

    def __post_init__(self) -> None:
        check_choice(self.name, "budget", SEEDS_BY_BUDGET)
        check_whole(self.seed, "seed", low=0)

    @property
    def seeds(self) -> tuple[int, ...]:
        """The seeds over which experiments are repeated."""
        return tuple(range(self.seed, self.seed + SEEDS_BY_BUDGET[self.name]))


@dataclass(frozen=True)
class Context:
    """What a running step may use."""

    results: Mapping[str, Any]  # of the study's earlier steps, by key
    progress: Progress  # within this step
    checkpoint: Path | None  # a file in which a long step may keep its own state; None if the run does not resume


@dataclass(frozen=True)
class Step:
    """A seeded computation. It returns numbers, text and arrays in dicts (keyed by text), lists and tuples."""

    key: str  # unique in its study, and shown as progress
    work: Callable[[Context], Any]
    seconds: float  # roughly, on one core of a current machine


@dataclass(frozen=True)
class Findings:
    """A half's part of the report. It holds no timings, so that one seed always gives the same."""

    sections: Sequence[Section]
    claims: Sequence[Claim]
    caveat: str = ""  # shown under the claims


@dataclass(frozen=True)
class Study:
    """One paper's experiments on one data set."""

    key: str  # "loss" or "filtration"
    title: str
    source: Source
    checksums: Mapping[str, str]  # `_base.archive.digest` of each well or table as it was read, by name
    settings: Mapping[str, Any]  # JSON values: what the budget came to
    steps: Sequence[Step]
    present: Callable[[Mapping[str, Any]], Findings]  # takes the steps' results, by key
