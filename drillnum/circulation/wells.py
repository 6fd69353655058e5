"""A log made ready for training or scoring: its bins, raw labels and purged split."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.records import Log, check_record
from drillnum._base.types import Array
from drillnum.preprocess.binning import HOLD_S, Bins, bin_log
from drillnum.preprocess.windows import Split, change_after, full_windows, measured_pit, split_by_time

_LARGEST_PIT_M3 = 1e6


class Framing(NamedTuple):
    """Bins of `step_s` seconds; a forecast reads `window` of them and looks `horizon` ahead."""

    step_s: float = 20.0
    window: int = 30
    horizon: int = 30

    def minutes(self, bins: int) -> str:
        return f"{bins * self.step_s / 60:.3g} min"


class Well(NamedTuple):
    """`label` is the raw change in pit volume over the horizon; `origins` are the rows with one and a full window."""

    name: str
    channels: tuple[str, ...]
    bins: Bins
    label: Array
    origins: Array
    split: Split

    def select(self, channels: Sequence[str]) -> Bins:
        """Return the bins of some channels."""
        columns = [self.channels.index(name) for name in channels]
        return Bins(self.bins.time, self.bins.values[:, columns], self.bins.status[:, columns])


def require_pit(log: Log) -> None:
    """Refuse what is not a log with a pit volume."""
    check_record(log, Log)
    if not np.isfinite(log.channels.get("pit_volume", np.nan)).any():
        raise InputError(
            f"{log.name} has no pit_volume, the one channel that a forecast needs. "
            "If the file has it under another name, give --map pit_volume=COLUMN."
        )


def too_short(log: Log, framing: Framing, bins: int) -> InputError:
    """The error for a log that lacks `bins` unbroken bins of pit volume."""
    return InputError(
        f"{log.name} is too short: it needs {framing.minutes(bins)} of pit volume with no gap over "
        f"{HOLD_S / 60:g} min. Give a longer log or, if its samples are further apart than that, a longer step."
    )


def prepare_well(log: Log, channels: Sequence[str], framing: Framing) -> Well:
    """Bin `channels`, of which the first is the pit volume, and label and split the bins."""
    require_pit(log)
    if not (np.diff(log.time) >= 0).all():
        raise InputError(f"{log.name}: the times are not in ascending order. Sort the rows by time.")
    if (largest := np.fmax.reduce(np.abs(log.channels["pit_volume"]))) > _LARGEST_PIT_M3:
        raise InputError(
            f"{log.name} has a pit volume of {largest:g} m3. If that number marks a null, give it with --nulls; "
            "otherwise check the unit."
        )
    bins = bin_log(log, channels, framing.step_s)
    label = change_after(bins.time, measured_pit(bins), framing.horizon, framing.step_s)
    origins = np.flatnonzero(full_windows(bins.values[:, 0], framing.window) & ~np.isnan(label))
    if not len(origins):
        raise too_short(log, framing, framing.window + framing.horizon)
    split = split_by_time(origins, framing.window, framing.horizon)
    return Well(log.name, tuple(channels), bins, label, origins, split)
