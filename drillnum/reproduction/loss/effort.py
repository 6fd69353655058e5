"""What each budget spends on the lost-circulation paper."""

from dataclasses import dataclass

from drillnum.circulation.search import Grid, Search


@dataclass(frozen=True)
class Effort:
    simulated_hours: float  # of each of the three wells, where no logs are given
    training_windows: int | None  # evenly spaced; None is all of them
    epochs: int  # of the (12, 16) network that climbs the ladder
    brief_epochs: int  # for each number of inputs, and for each held-out well
    grid: Grid
    population: int
    evaluations: int  # the same for every method
    thin_to: int  # the fewest windows that a search trains on


EFFORTS = {
    "smoke": Effort(8, 500, 3, 1, Grid((10, 12, 2), (10, 12, 2), (1, 2, 1)), 3, 6, 384),
    "quick": Effort(24, 6000, 40, 3, Grid((10, 30, 2), (10, 30, 2), (5, 20, 5)), 6, 36, 384),
    # 100 iterations of the improved WOA, which evaluates each of its 50 whales twice in each.
    "paper": Effort(24, None, 100, 100, Grid(), 50, 10_000, Search.thin_to),
}
