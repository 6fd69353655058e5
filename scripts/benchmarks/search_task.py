"""The forecasting task and the tools that the search sections share."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

import drillnum
from benchmarks.harness import Options
from drillnum.circulation.search import Grid
from drillnum.datasets import random_rig, simulate_well
from drillnum.preprocess.binning import bin_log

CHANNELS = ("pit_volume", "flow_in", "standpipe_pressure", "hookload", "weight_on_bit", "torque", "block_position")
BIN_S = 20
TRAINING_SHARE = 0.7
_UNEVENTFUL = {"incidents": (), "trips": False, "transfers": False, "sensor_faults": False}
Rows = tuple[np.ndarray, np.ndarray]


class Remembering(ThreadPoolExecutor):
    """Trains each job once. Valid for one data set and template only."""

    def __init__(self) -> None:
        super().__init__(2)
        self.jobs: dict[Any, Future[Any]] = {}

    def submit(self, train: Any, problem: Any, job: Any) -> Future[Any]:
        if job in self.jobs:
            return super().submit(self.jobs[job].result)
        self.jobs[job] = super().submit(train, problem, job)
        return self.jobs[job]


def grid(options: Options) -> Grid:
    return Grid((2, 6, 2), (2, 6, 2), (2, 6, 2)) if options.smoke else Grid()


def pit_task(log: Any, steps: int, horizon: int) -> tuple[Rows, Rows]:
    """Forecast the pit's change `horizon` bins ahead. Validation follows training, and shares no row with it."""
    values = bin_log(log, [name for name in CHANNELS if name in log.channels], BIN_S).values
    spans = drillnum.Windows(values, np.arange(len(values) - steps - horizon), steps + horizon).to_array()
    spans = spans[np.isfinite(spans).all(axis=(1, 2))]
    spans[:, :, 0] -= spans[:, steps - 1, 0, None].copy()  # the pit's level says nothing; its changes do
    cut = int(TRAINING_SHARE * len(spans))
    X, y = spans[:, :steps], spans[:, -1, 0] / spans[:cut, -1, 0].std()
    scaler = drillnum.MinMaxScaler().fit(X[:cut].reshape(-1, X.shape[2]))
    X, y = scaler.transform(X.reshape(-1, X.shape[2])).reshape(X.shape).astype(np.float32), y.astype(np.float32)
    return (X[:cut], y[:cut]), (X[cut + steps + horizon :], y[cut + steps + horizon :])


def noisy_task(hours: float, steps: int) -> tuple[Rows, Rows]:
    """One minute ahead on a simulated well with no incidents."""
    return pit_task(simulate_well(hours, **_UNEVENTFUL).log, steps, horizon=3)


def clean_task(hours: float, steps: int) -> tuple[Rows, Rows]:
    """The next bin on such a well with an exact pit sensor. No noise sets a floor, so hyperparameters matter."""
    rig = replace(random_rig(0), pit_noise=0, pit_wander=0, heave=0, pit_resolution=1e-4)
    return pit_task(simulate_well(hours, rig=rig, **_UNEVENTFUL).log, steps, horizon=1)


def describe(training: Rows) -> str:
    return "{:,} windows of {} x {}".format(*training[0].shape)


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
