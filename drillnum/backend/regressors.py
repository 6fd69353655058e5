"""Prediction by the table regressors: the C runtime where it is built, else its NumPy twin."""

from collections.abc import Callable
from typing import Any

import numpy as np

from drillnum._base.types import Array
from drillnum.backend.loader import compiled

_BLOCK_CELLS = 1 << 19


def in_blocks(work: Callable[[Array], Array], X: Array, cells_per_row: int) -> Array:
    """Apply `work` to X some rows at a time, which bounds temporaries and lets Ctrl-C in."""
    step = max(1, _BLOCK_CELLS // cells_per_row)
    if len(X) <= step:
        return work(X) if len(X) else np.empty(0)
    head = work(X[:step])
    result = np.empty((len(X), *head.shape[1:]))
    result[:step] = head
    for first in range(step, len(X), step):
        result[first : first + step] = work(X[first : first + step])
    return result


def predict(twin: Callable[..., Array], X: Array, center: Array, gain: Array, *model: Any) -> Array:
    """Return `twin((X - center) * gain, *model)`, by the C function of the same name if there is one."""
    bridge = compiled("_regressors")
    if bridge is None:
        return in_blocks(lambda rows: twin((rows - center) * gain, *model), X, model[0].size)
    kernel = getattr(bridge, twin.__name__)
    return in_blocks(lambda rows: kernel(rows, center, gain, *model), X, model[0].size)
