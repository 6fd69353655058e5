"""The paper recipe's network inputs: the twin of csrc/runtime/paper_inputs.c."""

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.wavelet import denoise_causal

_ABSURD = 1e6  # half-ranges from the training data: no reading, and it could overflow the network


def scaled_rows(denoised: Array, center: Array, gain: Array, fill: Array) -> Array:
    """Apply [LC] Eq. (1), with `fill` in place of what is missing."""
    scaled = (denoised - center) * gain  # (1)
    return np.where(np.abs(scaled) <= _ABSURD, scaled, fill).astype(np.float32)


def paper_rows(
    history: Array, method: int, center: Array, gain: Array, fill: Array, values: Array
) -> tuple[Array, Array]:
    """Return the rows for `values` (bins, channels), and each bin's unit: 1, or NaN without a pit volume."""
    rows = scaled_rows(denoise_causal(history, method, values), center, gain, fill)
    return rows, np.where(np.isfinite(values[:, 0]), 1.0, np.nan)
