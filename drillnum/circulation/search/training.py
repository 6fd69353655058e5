"""What a worker does: train one candidate and measure its validation error."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from drillnum._base.archive import digest
from drillnum._base.errors import DivergedError, InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_numbers, as_target
from drillnum._base.windows import Windows

if TYPE_CHECKING:
    from drillnum.models.bilstm import BiLSTMRegressor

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
    """Windows in time order, with their labels and optional weights."""

    X: Windows
    y: Array
    weight: Array | None

    @classmethod
    def checked(cls, parts: tuple[Any, ...], name: str) -> Rows:
        if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
            raise InputError(f"{name} must be (windows, labels) or (windows, labels, weights).")
        X, y, weight = (*parts, None)[:3]
        if not isinstance(X, Windows):
            X = as_numbers(X, f"{name} windows", np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64)
            if X.ndim != 3:
                raise InputError(f"{name} windows have shape {X.shape}. Give (windows, steps, channels).")
            X = Windows.from_array(X)
        if not len(X):
            raise InputError(f"There are no {name} windows. Give a longer log.")
        if weight is not None:
            weight = as_target(weight, len(X), f"{name} weights")
            if weight.min() < 0 or not weight.any():
                raise InputError(f"{name} weights must be 0 or more, and not all 0.")
        rows = cls(X, as_target(y, len(X), f"{name} labels"), weight)
        return rows if weight is None else rows[np.flatnonzero(weight)]  # or thinning might keep only the weightless

    def __getitem__(self, index: slice | Array) -> Rows:
        return Rows(self.X[index], self.y[index], None if self.weight is None else self.weight[index])

    def digest(self) -> str:
        return digest(self.X.rows, self.X.starts, int(self.X.steps), self.y, self.weight)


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


def train(problem: Problem, job: Job, abandoned: Callable[[], bool] = bool) -> Array:
    """Return the validation error after each of the job's scored epochs; infinite from where training diverged.

    Deviation: [LC] Section 2.7 scores candidates by training error, which rewards overfitting.
    """
    training = problem.training[:: job.stride]
    validation = problem.validation[:: max(1, min(job.stride, len(problem.validation.y) // MIN_VALIDATION_WINDOWS))]
    network = problem.template.copy_with(**job.candidate.params, n_jobs=1, warm_start=False)
    errors = np.full(len(job.scored_epochs), np.inf)
    try:
        for epoch, _ in enumerate(network.iter_fit(training.X, training.y, training.weight), start=1):
            if epoch in job.scored_epochs:
                errors[job.scored_epochs.index(epoch)] = validation_error(network, validation)
            if epoch == job.scored_epochs[-1] or abandoned():
                break
    except DivergedError:
        pass  # the epochs not reached stay infinite, so they never win
    return np.where(np.isfinite(errors), errors, np.inf)


def validation_error(network: BiLSTMRegressor, rows: Rows) -> float:
    """Score by the loss that the network trains on: RMSE, or the mean pinball loss over its quantiles."""
    residual = rows.y[:, None] - network.predict(rows.X).reshape(len(rows.y), -1)
    if network.quantiles is None:
        return float(np.sqrt(np.average(residual[:, 0] ** 2, weights=rows.weight)))
    level = np.asarray(network.quantiles)
    return float(np.average(np.maximum(level * residual, (level - 1) * residual).mean(axis=1), weights=rows.weight))
