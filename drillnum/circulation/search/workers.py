"""Where jobs run: our own threads, any executor, or a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import Any, TypeAlias

from drillnum._base.threads import resolve_jobs
from drillnum.circulation.search.settings import Search
from drillnum.circulation.search.training import Job, Problem, train

Submit: TypeAlias = Callable[[Job], "Future[Any]"]


@contextmanager
def open_workers(problem: Problem, search: Search) -> Iterator[Submit]:
    """Yield a function that starts a job; the future's result is `train`'s."""
    if search.scheduler is not None:
        from drillnum.circulation.search.cluster import open_cluster

        with open_cluster(problem, search.scheduler) as submit:
            yield submit
    elif search.executor is not None:
        executor = search.executor
        yield lambda job: executor.submit(train, problem, job)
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
            yield lambda job: pool.submit(train, problem, job, stop_if_closing)
        finally:
            closing.set()
