"""The chain of [LC] Section 3: rank the channels, choose how many, denoise, scale, window.

Deviation: the paper does each step on all of its data. Here each is fitted on training rows, denoising is causal,
and the labels stay raw.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array, Progress
from drillnum.circulation.wells import Well
from drillnum.models.bilstm import BiLSTMRegressor
from drillnum.preprocess.scaling import CONSTANT_RANGE, MinMaxScaler
from drillnum.preprocess.windows import Examples, stack_windows
from drillnum.reference.paper_inputs import scaled_rows
from drillnum.stats.metrics import rmse
from drillnum.stats.spearman import spearman, strongest_first

NETWORK = {"hidden": (12, 16), "epochs": 100, "learning_rate": 3e-3}
MOST_RANKED = 15  # as in the paper's Table 1


class ScaledWells(NamedTuple):
    """Network rows for each well, with the scaling that was fitted on their training parts."""

    wells: Sequence[Well]
    rows: list[Array]
    scaler: MinMaxScaler
    fill: Array  # each channel's scaled training mean, which stands in where it is missing
    target_scaler: MinMaxScaler

    def examples(self, part: str, window: int) -> Examples:
        """Return the windows and scaled labels of "train", "validation" or "test"."""
        origins = [getattr(well.split, part) for well in self.wells]
        label = np.concatenate([well.label[rows] for well, rows in zip(self.wells, origins, strict=True)])
        return Examples(stack_windows(self.rows, origins, window), self.target_scaler.transform(label), None)

    def residuals(self, network: BiLSTMRegressor, examples: Examples) -> Array:
        """Return label less forecast, in m3."""
        unscale = self.target_scaler.inverse_transform
        return unscale(examples.y) - unscale(network.predict(examples.X))


def rank_channels(wells: Sequence[Well], candidates: Sequence[str]) -> dict[str, float]:
    """Return Spearman's correlation with the coming change in pit volume, strongest first, on training rows.

    Only channels that vary in at least half of the wells are ranked.
    """
    tables = [well.select(candidates).values[well.split.train] for well in wells]
    alive = np.mean([_varies(table) for table in tables], axis=0) >= 0.5
    rho = spearman(np.concatenate(tables), np.concatenate([well.label[well.split.train] for well in wells]))
    return {candidates[k]: float(rho[k]) for k in strongest_first(rho) if alive[k] and not np.isnan(rho[k])}


def scale_wells(wells: Sequence[Well], tables: Sequence[Array]) -> ScaledWells:
    """Scale each well's table (bins, channels), already denoised, and its labels by [LC] Eq. (1)."""
    training = np.concatenate([table[well.split.train] for well, table in zip(wells, tables, strict=True)])
    scaler = MinMaxScaler().fit(training)
    fill = scaler.transform(np.nanmean(training, axis=0))
    target_scaler = MinMaxScaler().fit(np.concatenate([well.label[well.split.train] for well in wells]))
    rows = [scaled_rows(table, scaler.center, scaler.gain, fill) for table in tables]
    return ScaledWells(wells, rows, scaler, fill, target_scaler)


def errors_by_count(
    scaled: ScaledWells, always: int, window: int, network: BiLSTMRegressor, progress: Progress | None = None
) -> list[float]:
    """Return the validation RMSE in m3 with the first `always` columns and 0, 1, 2, ... more: [LC] Figure 6."""
    counts = range(always, len(scaled.fill) + 1)
    errors: list[float] = []

    def report(done: float, total: float, _: str) -> None:
        if progress:
            progress(len(errors) + done / total, len(counts), f"trying {always + len(errors)} inputs")

    for count in counts:
        subset = scaled._replace(rows=[rows[:, :count] for rows in scaled.rows])
        trial = network.copy_with().fit(*subset.examples("train", window), progress=report)
        residuals = subset.residuals(trial, subset.examples("validation", window))
        errors.append(rmse(residuals, np.zeros_like(residuals)))
    return errors


def _varies(table: Array) -> Array:
    """Mark the columns that change by more than the rounding of a constant's bin means."""
    return np.fmax.reduce(table) - np.fmin.reduce(table) > CONSTANT_RANGE * np.fmax.reduce(np.abs(table))
