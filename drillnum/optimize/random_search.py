"""Random search, the baseline that every other method must beat."""

from __future__ import annotations

from drillnum._base.types import Array
from drillnum.optimize.run import Generations, Run


def random_search(run: Run, x: Array) -> Generations:
    """Draw every generation afresh."""
    while True:
        yield x
        x = run.box.sample(run.rng, len(x))
