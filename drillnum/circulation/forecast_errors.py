"""The one rule by which every forecast is scored."""

from typing import Any

import numpy as np

from drillnum._base.types import Array
from drillnum.stats.metrics import coverage, mae, rmse


def forecast_errors(label: Array, change: Array, low: Array | None = None, high: Array | None = None) -> dict[str, Any]:
    """Score every bin that has a label, beside "no change", which also stands in for a missing forecast.

    The ratios are to "no change", so below 1 is skill. Coverage is over the scored bins that have an interval.
    A figure that is undefined is None.
    """
    scored = ~np.isnan(label)
    truth, forecast = label[scored], np.nan_to_num(change[scored])
    errors: dict[str, Any] = {"bins": len(truth)}
    for name, measure in (("mae", mae), ("rmse", rmse)):
        ours, naive = (measure(truth, guess) if len(truth) else None for guess in (forecast, np.zeros_like(truth)))
        ratio = ours / naive if ours is not None and naive else None
        errors |= {f"{name}_m3": ours, f"no_change_{name}_m3": naive, f"{name}_ratio": ratio}
    if low is not None and high is not None:
        banded = scored & ~np.isnan(low)
        errors["coverage"] = coverage(label[banded], low[banded], high[banded]) if banded.any() else None
        errors["width_m3"] = float(np.mean(high[banded] - low[banded])) if banded.any() else None
    return errors
