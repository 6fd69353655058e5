"""Where jobs run: our own threads, any executor, or a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import Any, TypeAlias

from drillnum._base.threads import resolve_jobs
from drillnum.circulation.search.settings import Search
from drillnum.circulation.search.training import Job, Problem, train

Submit: TypeAlias = Callable[[Job, int], "Future[Any]"]  # a job, and how many are being started with it


@contextmanager
def open_workers(problem: Problem, search: Search) -> Iterator[Submit]:
    """Yield a function that starts a job; the future's result is `train`'s."""
    if search.scheduler is not None:
        from drillnum.circulation.search.cluster import open_cluster

        with open_cluster(problem, search.scheduler) as submit:
            yield lambda job, _: submit(job)
    elif search.executor is not None:
        executor = search.executor
        yield lambda job, _: executor.submit(train, problem, job)
    else:
        with _open_threads(problem, resolve_jobs(search.n_jobs)) as submit:
            yield submit


@contextmanager
def _open_threads(problem: Problem, count: int) -> Iterator[Submit]:
    closing = Event()

    def stop_if_closing(done: float, total: float, note: str) -> None:
        if closing.is_set():  # or Ctrl-C would wait for the running trainings
            raise CancelledError

    with ThreadPoolExecutor(count) as pool:
        try:
            # With fewer jobs than threads, each trains on several, which changes no result.
            yield lambda job, jobs: pool.submit(train, problem, job, stop_if_closing, max(1, count // jobs))
        finally:
            closing.set()
