"""Python threads over kernels that release the GIL. No pool outlives a call, so `fork` is always safe."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from drillnum._base.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")


def resolve_jobs(n_jobs: int | None) -> int:
    """Turn `n_jobs` into a thread count: None is 1, and -1 is every core that this process may use."""
    if n_jobs == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs is None:
        return 1
    if not hasattr(n_jobs, "__index__") or n_jobs < 1:
        raise InputError(f"n_jobs is {n_jobs!r}. Give a whole number from 1 up, or -1 for every core.")
    return int(n_jobs)


def run_parallel(work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int) -> list[Result]:
    """Return `[work(task) for task in tasks]`, computed on up to `jobs` threads, the caller's among them.

    An error or Ctrl-C stops the handing out of tasks and waits for those begun, so keep each task short.
    """
    if min(jobs, len(tasks)) <= 1:
        return [work(task) for task in tasks]
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    waiting = iter(range(len(tasks)))  # next() on a range iterator is atomic under the GIL

    def drain() -> None:
        try:
            for index in waiting:
                if failures:
                    return
                results[index] = work(tasks[index])
        except BaseException as failure:
            failures.append(failure)

    threads = [threading.Thread(target=drain, daemon=True) for _ in range(min(jobs, len(tasks)) - 1)]
    for thread in threads:
        thread.start()
    drain()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(tasks))]
