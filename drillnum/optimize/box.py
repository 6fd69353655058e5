"""The search space: bounds, and the grid of integer and stepped variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.validation import as_numbers

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from drillnum._base.types import Array

# Rounding must not cost a grid its last point: (0.3 - 0.1) / 0.1 is just under 2.
_GRID_SLACK = 1e-9


class Box:
    """Bounds on each variable. Members move freely and are snapped only to be evaluated."""

    def __init__(self, bounds: ArrayLike, steps: ArrayLike | None = None, integers: ArrayLike | None = None) -> None:
        limits = as_numbers(bounds, "bounds")
        if limits.ndim != 2 or limits.shape[1] != 2 or not len(limits):
            raise InputError(f"bounds has shape {limits.shape}. Pass one (low, high) pair per variable.")
        self.dimensions = len(limits)
        step = self._per_variable(steps, "steps")
        whole = self._per_variable(integers, "integers") != 0
        self.low: Array = np.where(whole, np.ceil(limits[:, 0]), limits[:, 0])
        self.high: Array = np.where(whole, np.floor(limits[:, 1]), limits[:, 1])
        with np.errstate(invalid="ignore", over="ignore"):
            self.width: Array = self.high - self.low
        for j in np.flatnonzero(~(np.isfinite(self.width) & (self.width >= 0))):
            raise InputError(
                f"bounds[{j}] is {tuple(limits[j].tolist())}. Pass finite limits with low <= high"
                + (" that hold a whole number." if whole[j] else ".")
            )
        for j in np.flatnonzero(~np.isfinite(step) | (step < 0) | whole & (np.rint(step) != step)):
            raise InputError(
                f"steps[{j}] is {step[j]}. Pass a positive step (a whole one for an integer variable), or 0 for none."
            )
        step = np.where(whole & (step == 0), 1.0, step)
        self._stepped = np.flatnonzero(step)
        self._step = step[self._stepped]
        self._last = np.floor(self.width[self._stepped] / self._step + _GRID_SLACK)

    def sample(self, rng: np.random.Generator, members: int) -> Array:
        """Draw members uniformly."""
        return self.clip(self.low + rng.random((members, self.dimensions)) * self.width)

    def clip(self, x: Array) -> Array:
        """Move each coordinate to the nearest value in bounds; an overflow's NaN goes to low."""
        clipped = np.fmax(x, self.low)
        return np.minimum(clipped, self.high, out=clipped)

    def snap(self, x: Array) -> Array:
        """Return a copy of in-bounds points with stepped variables at their nearest grid value."""
        snapped = x.copy()
        if self._stepped.size:
            low, high = self.low[self._stepped], self.high[self._stepped]
            index = np.minimum(np.rint((x[..., self._stepped] - low) / self._step), self._last)
            snapped[..., self._stepped] = np.minimum(low + index * self._step, high)
        return snapped

    def starting_members(self, initial: ArrayLike, population: int) -> Array:
        """Check a caller's starting members and return them as (members, dimensions)."""
        members = np.atleast_2d(as_numbers(initial, "initial"))
        if members.shape[1:] != (self.dimensions,) or len(members) > population:
            raise InputError(
                f"initial has shape {members.shape}. Pass at most {population} members "
                f"(the population) of {self.dimensions} values each."
            )
        for i, j in np.argwhere(self.clip(members) != members):
            raise InputError(
                f"initial member {i} has {members[i, j]} for variable {j}, outside its bounds "
                f"[{self.low[j]}, {self.high[j]}]. Clip it or widen the bounds."
            )
        return members

    def _per_variable(self, values: ArrayLike | None, name: str) -> Array:
        array = as_numbers(0 if values is None else values, name)
        if array.shape not in ((), (self.dimensions,)):
            raise InputError(
                f"{name} has shape {array.shape}. Pass one value, or one for each of the {self.dimensions} variables."
            )
        return np.broadcast_to(array, self.dimensions)
