"""Each recipe's step from bins to network inputs. Both are causal and carry a small state between calls."""

from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array
from drillnum.backend.loader import compiled
from drillnum.reference import field_inputs, paper_inputs
from drillnum.reference.wavelet import HISTORY


class PaperInputs(NamedTuple):
    """Causal denoising, then [LC] Eq. (1). The fields are those of `dn_paper_settings`."""

    method: int
    center: Array
    gain: Array
    fill: Array

    @property
    def columns(self) -> int:
        return len(self.center)

    def new_state(self) -> Array:
        return np.full((self.columns, HISTORY), np.nan)

    def rows(self, state: Array, values: Array) -> tuple[Array, Array]:
        """Return a row for each bin and the unit of the network's answer there, NaN without a pit volume."""
        return (compiled("_forecast") or paper_inputs).paper_rows(state, *self, np.ascontiguousarray(values))

    def views(self, rows: Array) -> list[Array]:
        """The versions of the rows that the network reads."""
        return [rows]


class FieldInputs(NamedTuple):
    """Trends and pump changes relative to the rig's own recent past. The fields are those of `dn_field_settings`."""

    step_s: float
    extras: int

    @property
    def columns(self) -> int:
        return len(field_inputs.COLUMNS) + self.extras

    def new_state(self) -> Array:
        return field_inputs.new_state(self.extras)

    def rows(self, state: Array, values: Array) -> tuple[Array, Array]:
        """Return a row for each bin and the unit of the network's answer there, NaN without a pit volume."""
        return (compiled("_forecast") or field_inputs).field_rows(state, self.step_s, np.ascontiguousarray(values))

    def mirror(self, rows: Array) -> Array:
        """The rows of a well in which everything that rose fell instead."""
        return rows * np.where(np.arange(self.columns) < field_inputs.UNSIGNED, 1, -1).astype(rows.dtype)

    def views(self, rows: Array) -> list[Array]:
        """The versions of the rows that the network reads."""
        return [rows, self.mirror(rows)]
