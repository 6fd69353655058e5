"""Where jobs run: our own threads, any executor, or a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from threading import Event, Thread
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
        yield partial(search.executor.submit, train, problem)
    else:
        with _open_threads(problem, resolve_jobs(search.n_jobs)) as submit:
            yield submit


@contextmanager
def _open_threads(problem: Problem, count: int) -> Iterator[Submit]:
    """ThreadPoolExecutor would make Ctrl-C wait for the running epochs, which on a long log take many seconds."""
    waiting: SimpleQueue[tuple[Job, Future[Any]] | None] = SimpleQueue()
    closed = Event()

    def serve() -> None:
        for job, future in iter(waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(train(problem, job, closed.is_set))
                except BaseException as error:
                    future.set_exception(error)

    def submit(job: Job) -> Future[Any]:
        future: Future[Any] = Future()
        waiting.put((job, future))
        return future

    threads = [Thread(target=serve, daemon=True) for _ in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield submit
    finally:
        closed.set()
        for _ in threads:
            waiting.put(None)
    for thread in threads:  # reached only without an error, when all are idle
        thread.join()
