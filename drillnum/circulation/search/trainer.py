"""Run batches of jobs: answer them from the journal where possible, and keep count of work and time."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, wait

from drillnum._base.errors import DrillnumError
from drillnum._base.types import Array
from drillnum.circulation.search.journal import Journal
from drillnum.circulation.search.training import Job, Problem
from drillnum.circulation.search.workers import Submit

_TICK_SECONDS = 0.25
_SAVE_SECONDS = 2.0  # between checkpoints within a generation


class Trainer:
    """Numbers jobs in the order they are asked for, which no worker count or interruption changes."""

    def __init__(self, problem: Problem, submit: Submit, journal: Journal, tick: Callable[[], None]) -> None:
        self.problem = problem
        self.jobs = 0
        self.epochs = 0.0  # passes over all the training windows
        self.work_asked = 0.0
        self.work_done = 0.0
        self.seconds_per_work = 0.0  # measured as each job ends; 0 until one has
        self._submit, self._journal, self._tick = submit, journal, tick

    def run(self, jobs: Sequence[Job]) -> list[Array]:
        """Return each job's errors."""
        journal = self._journal
        work = {self.jobs + k: self.problem.work(job) for k, job in enumerate(jobs)}
        numbered = dict(zip(work, jobs, strict=True))
        self.jobs += len(jobs)
        self.epochs += sum(job.scored_epochs[-1] / job.stride for job in jobs)
        self.work_asked += sum(work.values())
        self._credit(sum(work[serial] for serial in work if serial in journal.errors))
        running = {}
        try:
            for serial in sorted(work, key=lambda serial: -work[serial]):  # longest first, so workers end together
                if serial not in journal.errors:
                    running[self._submit(numbered[serial], len(jobs))] = serial
            while running:
                for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                    serial = running.pop(future)
                    journal.errors[serial] = future.result()
                    self._credit(work[serial])
                journal.save(_SAVE_SECONDS)
                self._tick()
        except CancelledError as error:
            raise DrillnumError("The workers dropped a training. Check that they run, and search again.") from error
        finally:
            for future in running:
                future.cancel()
        return [journal.errors[serial] for serial in work]

    def _credit(self, work: float) -> None:
        if work:
            self.work_done += work
            self.seconds_per_work = self._journal.seconds / self.work_done
