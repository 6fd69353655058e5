"""Overlapping windows of a table, held as start rows so that no row is copied."""

import numpy as np

from drillnum._base.types import Array


class Windows:
    """Window k is `rows[starts[k] : starts[k] + steps]`; `rows` is (rows, channels)."""

    def __init__(self, rows: Array, starts: Array, steps: int) -> None:
        self.rows = rows
        self.starts = starts
        self.steps = steps

    @classmethod
    def from_array(cls, X: Array) -> "Windows":
        """View a (windows, steps, channels) array as windows laid end to end."""
        count, steps, channels = X.shape
        return cls(X.reshape(count * steps, channels), np.arange(0, count * steps, steps, dtype=np.int64), steps)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.starts), self.steps, self.rows.shape[1]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: slice | Array) -> "Windows":
        return Windows(self.rows, self.starts[index], self.steps)

    def to_array(self) -> Array:
        """Copy the windows out as (windows, steps, channels)."""
        return self.rows[self.starts[:, None] + np.arange(self.steps)]
