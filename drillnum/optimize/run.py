"""What an algorithm may read while it runs."""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from drillnum._base.types import Array
from drillnum.optimize.box import Box


@dataclass
class Run:
    """The state that the core keeps current for an algorithm."""

    box: Box
    rng: np.random.Generator
    budget: int  # evaluations in all
    leader: Array  # X*, the best point seen so far
    progress: float = 0.0  # share of the budget spent

    def pick(self, count: int, shape: int | tuple[int, ...]) -> Array:
        """Draw indices uniformly from range(count); quicker than `integers` on small shapes."""
        return (self.rng.random(shape) * count).astype(np.intp)


# An algorithm is an endless generator. It yields a generation (members, dimensions) and is sent
# back that generation clipped to the box, with its fitness; a failed evaluation is +inf.
#
# Deviation: every candidate of a generation is built from the population as the generation
# began. The methods' authors replace members one at a time, which cannot be run side by side.
Generations = Generator[Array, tuple[Array, Array], None]
Algorithm = Callable[[Run, Array], Generations]
