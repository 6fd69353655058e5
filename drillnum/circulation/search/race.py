"""Score grid points with as little training as the savings allow: caching, shared epochs and pruning."""

import math
import statistics
from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass, field

from drillnum.circulation.search.settings import Search
from drillnum.circulation.search.trainer import Trainer
from drillnum.circulation.search.training import Candidate, Job

RUNGS = (1 / 36, 1 / 12, 1 / 4)  # as shares of the grid's longest training: epochs 6, 17 and 50 of 200
KEEP = 1 / 3  # of the runs that ever reached a rung, the share that may go on


@dataclass(eq=False)
class Run:
    """One network's training, as far as it has been taken."""

    candidate: Candidate
    early: dict[int, float] = field(default_factory=dict)  # error by rung
    errors: dict[int, float] = field(default_factory=dict)  # error by epoch count; empty until trained to the end
    lag: float = 1.0  # if stopped: its error at that rung, over the last error that went on

    @property
    def standing(self) -> tuple[float, float, Candidate]:
        """A sort key: minus the rung reached, the error there, and the grid point."""
        if not self.errors:
            rung = max(self.early)
            return -rung, self.early[rung], self.candidate
        error, epochs = min((error, epochs) for epochs, error in self.errors.items())
        return -math.inf, error, self.candidate._replace(epochs=epochs)


class Race:
    """Successive halving, a generation at a time.

    A rung is decided only when all the generation's runs have reached it, so the outcome does not depend on which
    worker ends first. A run that goes on starts again from its seed, which leaves workers with no state to lose.
    """

    def __init__(
        self, trainer: Trainer, search: Search, stride: int, rungs: Sequence[float] = RUNGS, looks: int = 1
    ) -> None:
        """A run's error at a rung is the lowest of its last `looks` epochs."""
        self.runs: list[Run] = []
        self._looks = looks
        self._trainer, self._stride, self._cache = trainer, stride, search.cache
        self._epoch_counts = tuple(search.grid.epoch_counts)
        # A decaying rate depends on the epoch count, so there a short training is not the start of a long one.
        self._shared = search.cache and search.share_epochs and trainer.problem.template.final_learning_rate is None
        self._answers: list[float] = []  # the true errors given out
        self._latest: dict[Candidate, Run] = {}
        self._rungs: dict[int, list[float]] = {  # every error seen at each rung, ascending
            math.ceil(share * self._epoch_counts[-1]): [] for share in rungs if search.prune
        }

    def score(self, candidates: Sequence[Candidate]) -> list[float]:
        """Return each candidate's validation error, or for a stopped one an estimate that cannot be the best."""
        runs = [self._run_for(candidate) for candidate in candidates]
        going = [run for run in dict.fromkeys(runs) if not run.errors]
        for rung in self._rungs:
            going = self._survivors(going, rung)
        jobs = [self._final_job(run.candidate) for run in going]
        for run, job, errors in zip(going, jobs, self._trainer.run(jobs), strict=True):
            run.errors = dict(zip(job.scored_epochs, errors.tolist(), strict=True))

        asked = list(zip(runs, candidates, strict=True))
        self._answers += [run.errors[candidate.epochs] for run, candidate in asked if run.errors]
        # Scaling a typical true error keeps the stopped runs in their order, for the optimizer to steer by.
        typical = (statistics.median(self._answers) if self._answers else 0.0) or math.inf
        return [run.errors[candidate.epochs] if run.errors else typical * run.lag for run, candidate in asked]

    def expected_work(self, candidates: Sequence[Candidate]) -> float:
        """Estimate the work of scoring `candidates` as the first generation."""
        jobs = []
        for rung in self._rungs:
            jobs += [self._early_job(candidate, rung) for candidate in candidates]
            candidates = candidates[: math.ceil(KEEP * len(candidates))]
        return sum(map(self._trainer.problem.work, [*jobs, *map(self._final_job, candidates)]))

    def leaders(self, count: int) -> list[Candidate]:
        """Return the best networks' grid points: finished ones first, then by how far each got."""
        standings = sorted({run.standing for run in self.runs})
        return [candidate for _, error, candidate in standings if error < math.inf][:count]

    def winner(self) -> tuple[float, Candidate] | None:
        """Return the lowest error of a finished run, and its grid point."""
        finished = [run.standing[1:] for run in self.runs if run.errors]
        return min((entry for entry in finished if entry[0] < math.inf), default=None)

    def _early_job(self, candidate: Candidate, rung: int) -> Job:
        return Job(candidate, self._stride, tuple(range(1, rung + 1)[-self._looks :]))

    def _final_job(self, candidate: Candidate) -> Job:
        if self._shared:
            return Job(candidate._replace(epochs=self._epoch_counts[-1]), self._stride, self._epoch_counts)
        return Job(candidate, self._stride, (candidate.epochs,))

    def _run_for(self, candidate: Candidate) -> Run:
        key = self._final_job(candidate).candidate
        if not self._cache or key not in self._latest:
            self._latest[key] = Run(key)
            self.runs.append(self._latest[key])
        return self._latest[key]

    def _survivors(self, runs: list[Run], rung: int) -> list[Run]:
        seen = self._rungs[rung]
        judged = [run for run in runs if rung < run.candidate.epochs]
        new = [run for run in judged if rung not in run.early]
        jobs = [self._early_job(run.candidate, rung) for run in new]
        for run, errors in zip(new, self._trainer.run(jobs), strict=True):
            run.early[rung] = float(errors.min())
            insort(seen, run.early[rung])
        if not judged:
            return runs
        bar = seen[math.ceil(KEEP * len(seen)) - 1]
        stopped = {run for run in judged if run.early[rung] > bar or run.early[rung] == math.inf}
        for run in stopped:
            run.lag = run.early[rung] / bar if 0 < bar < math.inf else math.inf
        return [run for run in runs if run not in stopped]
