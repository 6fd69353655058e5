"""The checkpoint: every finished job's errors, by the job's serial number.

A search is a deterministic function of its settings and those errors. So resuming is running it again from the start
with the recorded jobs answered at once, and no optimizer state is ever saved.
"""

import os
import time
from typing import Any

import numpy as np

import drillnum
from drillnum._base.archive import read_archive, write_archive
from drillnum._base.errors import InputError, ModelFileError
from drillnum._base.types import Array
from drillnum.circulation.search.settings import Search
from drillnum.circulation.search.training import Problem

_REPLACED_PARAMS = ("hidden", "epochs", "learning_rate", "n_jobs", "warm_start")


class Journal:
    """What a search has learned so far, kept in `search.checkpoint` if there is one."""

    def __init__(self, problem: Problem, search: Search) -> None:
        self.errors: dict[int, Array] = {}
        self.time_shares: list[float] = []  # of the budget in minutes, as each generation ended
        self._path = search.checkpoint
        self._began = self._saved_at = time.monotonic()
        self._saved_size = (-1, -1)
        if self._path is None:
            return
        self._identity = _identity(problem, search)
        if os.path.exists(self._path):
            self._load()
        self.save()  # a path that cannot be written fails now, not after an hour

    @property
    def seconds(self) -> float:
        """Time spent on the search, before interruptions too."""
        return time.monotonic() - self._began

    def save(self, min_interval_s: float = 0.0) -> None:
        """Write the checkpoint, unless nothing is new or the last write was very recent."""
        size = (len(self.errors), len(self.time_shares))
        if self._path is None or size == self._saved_size or time.monotonic() - self._saved_at < min_interval_s:
            return
        content = {
            "search": self._identity,
            "seconds": self.seconds,
            "time_shares": np.array(self.time_shares),
            "jobs": np.array(list(self.errors), dtype=np.int64),
            "counts": np.array([len(errors) for errors in self.errors.values()], dtype=np.int64),
            "errors": np.concatenate([np.empty(0), *self.errors.values()]),
        }
        write_archive(self._path, content)
        self._saved_size, self._saved_at = size, time.monotonic()

    def _load(self) -> None:
        assert self._path is not None
        remedy = "Delete it to start afresh, or name another checkpoint file."
        try:
            identity, content = read_archive(self._path, lambda content: (content["search"], content))
        except ModelFileError as error:
            raise InputError(f"{self._path} is damaged, or is not a search checkpoint. {remedy}") from error
        if not len(content["jobs"]):  # left by a search that failed at once, so it holds nothing to protect
            return
        differences = [
            f"other {name}" if name.endswith(" data") else f"{name} {identity.get(name)!r}, now {value!r}"
            for name, value in self._identity.items()
            if identity.get(name) != value
        ]
        if differences:
            raise InputError(f"{self._path} is the checkpoint of another search ({'; '.join(differences)}). {remedy}")
        pieces = np.split(content["errors"], np.cumsum(content["counts"]))[:-1]
        self.errors = dict(zip(content["jobs"].tolist(), pieces, strict=True))
        self.time_shares = content["time_shares"].tolist()
        self._began -= content["seconds"]


def _identity(problem: Problem, search: Search) -> dict[str, Any]:
    network = {
        f"network {name}": str(np.asarray(value).tolist())
        for name, value in problem.template.get_params().items()
        if name not in _REPLACED_PARAMS
    }
    return {
        "drillnum version": drillnum.__version__,
        "training data": problem.training.digest(),
        "validation data": problem.validation.digest(),
        **search.decisive(),
        **network,
    }
