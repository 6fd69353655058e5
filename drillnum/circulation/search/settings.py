"""What to search, how, and where to train."""

from __future__ import annotations

from dataclasses import astuple, dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from drillnum._base.errors import InputError
from drillnum._base.threads import resolve_jobs
from drillnum._base.validation import check_choice, check_positive, check_whole
from drillnum.optimize import METHODS
from drillnum.optimize.core import MIN_POPULATION

if TYPE_CHECKING:
    from collections.abc import Mapping
    from concurrent.futures import Executor

    from drillnum._base.types import FilePath

DEFAULT_EVALUATIONS = 200
TIMED_EVALUATIONS = 10_000  # the cap when only minutes are given: 50 whales, 100 iterations, two evaluations each


@dataclass(frozen=True)
class Grid:
    """Each hyperparameter's (low, high, step). The defaults are [LC] Table 2.

    Deviation: the table prints the epochs and learning-rate columns swapped.
    """

    first: tuple[int, int, int] = (10, 50, 2)  # L1, units in each direction of the first layer
    second: tuple[int, int, int] = (10, 50, 2)  # L2
    epochs: tuple[int, int, int] = (50, 200, 5)  # T
    learning_rate: tuple[float, float, float] = (0.001, 0.01, 0.0005)  # Ir

    def __post_init__(self) -> None:
        for field in fields(self):
            axis, name = getattr(self, field.name), f"grid.{field.name}"
            if not isinstance(axis, tuple | list) or len(axis) != 3:
                raise InputError(f"{name} is {axis!r}. Give (low, high, step).")
            check = check_positive if field.name == "learning_rate" else check_whole
            low, high, step = (check(value, f"A value of {name}") for value in axis)
            if low > high:
                raise InputError(f"{name} is {axis!r}. Give (low, high, step) with low <= high.")
            object.__setattr__(self, field.name, (low, high, step))

    def fixing(self, network_settings: Mapping[str, Any]) -> Grid:
        """Return this grid with `hidden`, `epochs` and `learning_rate` held at the values given for them, if any."""
        fixed = {name: network_settings[name] for name in ("epochs", "learning_rate") if name in network_settings}
        if "hidden" in network_settings:
            hidden = network_settings["hidden"]
            if len(hidden) != 2:
                raise InputError(f"hidden is {hidden!r}, but the search tunes two layers. Give two widths, or none.")
            fixed |= {"first": hidden[0], "second": hidden[1]}
        axes: dict[str, Any] = {name: (value, value, 1) for name, value in fixed.items()}
        return replace(self, **axes)

    @property
    def epoch_counts(self) -> range:
        low, high, step = self.epochs
        return range(low, high + 1, step)


@dataclass(frozen=True)
class Search:
    """Settings of `search_network`. With the four savings off, every evaluation is one full training, as in [LC].

    Attributes:
        method: One of `drillnum.optimize.METHODS`. The paper's is "iwoa".
        population: Candidates in a generation.
        max_evaluations: Grid points to ask about, repeats included; 200, or up to 10,000 if `minutes` is given.
        minutes: Wall-clock budget. The first generation and the finalists' training always finish.
        cache: Never train the same grid point twice.
        share_epochs: Let one training answer every epoch count. Needs `cache` and a constant learning rate.
        prune: Stop candidates that trail early in training.
        thin: Search on evenly spaced windows, then train the `finalists` best on all of them.
        thin_to: Thinning leaves at least this many windows, and no gap between them. Fewer rank networks poorly.
        n_jobs: Threads that train candidates side by side; -1 is every core.
        executor: Trains the candidates instead of our own threads.
        scheduler: The address of a Dask scheduler, whose workers train the candidates.
        checkpoint: A file that records finished trainings. If it exists, the search continues from it.
    """

    method: str = "pso"
    population: int = 20
    max_evaluations: int | None = None
    minutes: float | None = None
    random_state: int = 0
    grid: Grid = Grid()
    cache: bool = True
    share_epochs: bool = True
    prune: bool = True
    thin: bool = True
    thin_to: int = 2048
    finalists: int = 4
    n_jobs: int | None = -1
    executor: Executor | None = None
    scheduler: str | None = None
    checkpoint: FilePath | None = None

    def __post_init__(self) -> None:
        check_choice(self.method, "method", METHODS)
        check_whole(self.population, "population", MIN_POPULATION)
        check_whole(self.budget, "max_evaluations")
        check_whole(self.random_state, "random_state", 0)
        check_whole(self.thin_to, "thin_to")
        check_whole(self.finalists, "finalists")
        resolve_jobs(self.n_jobs)
        if self.minutes is not None:
            check_positive(self.minutes, "minutes")
        if self.executor is not None and self.scheduler is not None:
            raise InputError("Both an executor and a scheduler are given. Choose one place to train.")

    @property
    def budget(self) -> int:
        """The most evaluations that the search may make."""
        if self.max_evaluations is not None:
            return self.max_evaluations
        return DEFAULT_EVALUATIONS if self.minutes is None else TIMED_EVALUATIONS

    def decisive(self) -> dict[str, Any]:
        """Return the settings that the result depends on, as plain values. Where candidates train is not one."""
        return {
            "method": self.method,
            "population": int(self.population),
            "max_evaluations": int(self.budget),
            "minutes": None if self.minutes is None else float(self.minutes),
            "random_state": int(self.random_state),
            "grid": astuple(self.grid),
            "cache": bool(self.cache),
            "share_epochs": bool(self.share_epochs),
            "prune": bool(self.prune),
            "thin": bool(self.thin),
            "thin_to": int(self.thin_to),
            "finalists": int(self.finalists),
        }
