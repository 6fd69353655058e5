"""What a worker does: train one candidate and measure its validation error."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from drillnum._base.archive import digest
from drillnum._base.errors import DivergedError, InputError
from drillnum._base.types import Array, Progress
from drillnum._base.validation import as_target
from drillnum._base.windows import Windows
from drillnum.models.bilstm import BiLSTMRegressor
from drillnum.models.window_input import as_importance, as_windows
from drillnum.reference.network import loss_and_slope

MIN_VALIDATION_WINDOWS = 512  # thinning leaves at least this many: scoring is cheap, and noise in it misleads


class Candidate(NamedTuple):
    """A point of the grid."""

    first: int
    second: int
    epochs: int
    learning_rate: float

    @property
    def params(self) -> dict[str, Any]:
        return {"hidden": (self.first, self.second), "epochs": self.epochs, "learning_rate": self.learning_rate}


class Job(NamedTuple):
    """Train `candidate` on every `stride`-th window, score it after each of `scored_epochs`, and stop at the last."""

    candidate: Candidate
    stride: int
    scored_epochs: tuple[int, ...]


@dataclass(frozen=True)
class Rows:
    """Windows in time order, their labels, and the factor on each one's loss."""

    X: Windows
    y: Array
    importance: Array

    @classmethod
    def checked(cls, parts: tuple[Any, ...], name: str, dtype: Any) -> Rows:
        if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
            raise InputError(f"{name} must be (windows, labels) or (windows, labels, importance).")
        X, y, importance = (*parts, None)[:3]
        try:
            X, _ = as_windows(X, dtype)
            return cls(X, as_target(y, len(X)), as_importance(importance, len(X), np.float64))
        except InputError as error:
            raise InputError(f"In the {name} data: {error}") from None

    def thinned(self, stride: int) -> Rows:
        """Keep every stride-th of the windows that count."""
        if stride <= 1:
            return self
        kept = np.flatnonzero(self.importance)[::stride]
        return Rows(self.X[kept], self.y[kept], self.importance[kept])

    def digest(self) -> str:
        return digest(self.X.rows, self.X.starts, self.X.steps, self.y, self.importance)


@dataclass(frozen=True)
class Problem:
    """Everything that a worker needs besides its job."""

    template: BiLSTMRegressor
    training: Rows
    validation: Rows

    def work(self, job: Job) -> float:
        """Return a number proportional to the job's multiplications."""
        first, second = job.candidate.first, job.candidate.second
        windows, _, channels = self.training.X.shape
        directions = 2 if self.template.bidirectional else 1
        weights = first * (channels + first) + second * (directions * first + second)
        return weights * job.scored_epochs[-1] * windows / job.stride


def train(problem: Problem, job: Job, progress: Progress | None = None, threads: int = 1) -> Array:
    """Return the validation error after each of the job's scored epochs; infinite from where training diverged.

    Deviation: [LC] Section 2.7 scores candidates by training error, which rewards overfitting.
    """
    training = problem.training.thinned(job.stride)
    validation = problem.validation.thinned(min(job.stride, len(problem.validation.y) // MIN_VALIDATION_WINDOWS))
    network = problem.template.copy_with(**job.candidate.params, n_jobs=threads, warm_start=False)
    epochs = islice(network.iter_fit(training.X, training.y, training.importance, progress), job.scored_epochs[-1])
    errors = np.full(len(job.scored_epochs), np.inf)
    with suppress(DivergedError):
        for epoch, _ in enumerate(epochs, start=1):
            if epoch in job.scored_epochs:
                errors[job.scored_epochs.index(epoch)] = validation_error(network, validation)
    return np.where(np.isfinite(errors), errors, np.inf)


def validation_error(network: BiLSTMRegressor, rows: Rows) -> float:
    """Score by the loss that the network trains on: RMSE, or the mean pinball loss over its quantiles."""
    output = network.predict(rows.X).reshape(len(rows.y), -1)
    quantiles = None if network.quantiles is None else np.asarray(network.quantiles)
    loss, _ = loss_and_slope(output, rows.y, rows.importance / rows.importance.mean(), quantiles)
    return math.sqrt(loss) if quantiles is None else loss
