"""The search itself: an optimizer proposes grid points, a race scores them, and the finalists train in full."""

from __future__ import annotations

import time
from dataclasses import astuple, dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from drillnum._base.errors import DivergedError, InputError
from drillnum.circulation.search.journal import Journal
from drillnum.circulation.search.race import KEEP, Race
from drillnum.circulation.search.settings import Search
from drillnum.circulation.search.trainer import Trainer
from drillnum.circulation.search.training import Candidate, Problem, Rows
from drillnum.circulation.search.workers import Submit, open_workers
from drillnum.optimize import Optimizer

if TYPE_CHECKING:
    from drillnum._base.types import Array, Progress
    from drillnum.models.bilstm import BiLSTMRegressor

# Thinned windows rank networks only roughly, so the finalists are picked from a longer list by a short training on all
# windows. A high learning rate makes the error jump between epochs, so that training is judged by more than its last.
FINAL_RUNGS, FINAL_LOOKS = (1 / 12,), 5


@dataclass(frozen=True, eq=False)
class SearchResult:
    """The winner of a search, and what finding it took."""

    network: BiLSTMRegressor  # unfitted: the template with `params`
    params: dict[str, Any]  # hidden, epochs and learning_rate
    error: float  # the validation error of `network` once fitted to all the training windows
    history: Array  # the best error asked about so far, after each generation; on thinned windows if stride > 1
    history_evaluations: Array  # the evaluations spent at each entry of `history`
    evaluations: int
    failures: int  # evaluations whose training diverged
    started: int  # networks that began training, the finalists' second training aside
    pruned: int  # those of them that were stopped early
    stride: int  # the search trained on every stride-th window
    epochs_trained: float  # all the training done, in passes over every training window
    seconds: float
    settings: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        """Return the result as plain values that a model file can hold; the same for every run of one search."""
        plain = {name: value for name, value in vars(self).items() if name not in ("network", "seconds")}
        return {**plain, "history": self.history.tolist(), "history_evaluations": self.history_evaluations.tolist()}


def search_network(
    template: BiLSTMRegressor,
    training: tuple[Any, ...],
    validation: tuple[Any, ...],
    search: Search | None = None,
    progress: Progress | None = None,
) -> SearchResult:
    """Find the two layer widths, epoch count and learning rate with the lowest validation error.

    Args:
        template: Gives every other setting of the network, and the seed that all candidates share.
        training: (windows, labels) or (windows, labels, importance), scaled and in time order. The windows are a
            (windows, steps, channels) array or `Windows`.
        validation: Likewise. Passing the training rows again gives the paper's fitness, the training error.
        search: The method, budget, savings, workers and checkpoint.
        progress: Gets the seconds since this call began, the estimated seconds in all, and a note.
    """
    search = search or Search()
    if not isinstance(template.random_state, Integral):
        template = template.copy_with(random_state=search.random_state)
    dtype = np.float32 if template.dtype in ("float32", np.float32) else np.float64  # converted once, not for each job
    problem = Problem(
        template, Rows.checked(training, "training", dtype), Rows.checked(validation, "validation", dtype)
    )
    if problem.training.X.shape[1:] != problem.validation.X.shape[1:]:
        raise InputError(
            f"Training windows are (steps, channels) = {problem.training.X.shape[1:]}, but validation windows are "
            f"{problem.validation.X.shape[1:]}. Build both the same way."
        )
    journal = Journal(problem, search)
    try:
        with open_workers(problem, search) as submit:
            return _Searcher(problem, search, journal, submit, progress).run()
    finally:
        journal.save()


class _Searcher:
    def __init__(
        self, problem: Problem, search: Search, journal: Journal, submit: Submit, progress: Progress | None
    ) -> None:
        self.problem, self.search, self.journal, self.progress = problem, search, journal, progress
        windows, steps, _ = problem.training.X.shape
        self.stride = max(1, min(int(steps), windows // search.thin_to)) if search.thin else 1
        axes = astuple(search.grid)
        self.optimizer = Optimizer(
            [axis[:2] for axis in axes],
            search.method,
            search.population,
            search.budget,
            search.random_state,
            steps=[axis[2] for axis in axes],
        )
        self.trainer = Trainer(problem, submit, journal, self.report)
        self.race = Race(self.trainer, search, self.stride)
        self.finals = Race(self.trainer, search, 1, FINAL_RUNGS, FINAL_LOOKS)
        self.began = time.monotonic()
        self.generations = 0
        self.search_work = 0.0  # done by the generations that have ended
        self.finals_work = 0.0  # what the present finalists would need

    def run(self) -> SearchResult:
        while not self.optimizer.done:
            self.run_generation()
        if self.stride > 1:
            self.finals.score(self.shortlist())
        winner = (self.finals if self.stride > 1 else self.race).winner()
        if winner is None:
            raise DivergedError("Every candidate's training diverged. Scale the data, or lower the learning rates.")
        error, point = winner
        found = self.optimizer.result()
        return SearchResult(
            network=self.problem.template.copy_with(**point.params),
            params=point.params,
            error=error,
            history=found.history,
            history_evaluations=found.history_nfev,
            evaluations=found.nfev,
            failures=found.failures,
            started=len(self.race.runs),
            pruned=sum(not run.errors for run in self.race.runs),
            stride=self.stride,
            epochs_trained=self.trainer.epochs,
            seconds=self.journal.seconds,
            settings=self.search.decisive(),
        )

    def run_generation(self) -> None:
        candidates = [
            Candidate(int(first), int(second), int(epochs), float(f"{rate:.12g}"))  # 0.0045, not 0.0045000000000000005
            for first, second, epochs, rate in self.optimizer.ask()
        ]
        errors = self.race.score(candidates)
        trained = self.trainer.work_done > self.search_work
        self.search_work = self.trainer.work_done
        if self.stride > 1:
            self.finals_work = self.finals.expected_work(self.shortlist())
        self.optimizer.tell(errors, self.time_share())
        self.generations += 1
        if trained:
            self.journal.save()
        self.report()

    def shortlist(self) -> list[Candidate]:
        count = round(self.search.finalists / KEEP) if self.search.prune else self.search.finalists
        return self.race.leaders(count)

    def time_share(self) -> float:
        """Return the share spent of the minutes that the finals leave. It is recorded, as the optimizer acts on it."""
        if self.search.minutes is None:
            return 0.0
        shares = self.journal.time_shares
        if self.generations == len(shares):
            available = 60 * self.search.minutes - self.finals_work * self.trainer.seconds_per_work
            shares.append(self.journal.seconds / available if available > 0 else 1.0)
        return shares[self.generations]

    def report(self) -> None:
        if self.progress is None:
            return
        trainer, optimizer, search = self.trainer, self.optimizer, self.search
        if optimizer.done:
            note = "training the finalists on all windows" if self.stride > 1 else "done"
            work_in_all = self.search_work + self.finals_work
        else:
            note = f"{optimizer.nfev} evaluations" + (f", best {optimizer.best:.4g}" if optimizer.nfev else "")
            work_each = (self.search_work or trainer.work_asked) / (optimizer.nfev or search.population)
            work_in_all = work_each * search.budget + self.finals_work
        left = (max(work_in_all, trainer.work_asked) - trainer.work_done) * trainer.seconds_per_work
        if search.minutes is not None and not optimizer.done:
            left = min(left, max(0.0, 60 * search.minutes - self.journal.seconds))
        elapsed = time.monotonic() - self.began
        self.progress(*((elapsed, elapsed + left) if trainer.work_done else (0.0, 1.0)), note)
