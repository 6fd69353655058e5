"""Training on a Dask cluster. Importing this module needs the `cluster` extra."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from drillnum._base.errors import DrillnumError, InputError
from drillnum._base.extras import require
from drillnum._base.types import Array
from drillnum.circulation.search.training import Job, Problem, train

distributed = require("distributed", "cluster", "A search on a Dask scheduler")


class SharedProblem(distributed.WorkerPlugin):  # type: ignore[name-defined,misc]
    """Carries the data to each worker once. Unlike scattered data, it also reaches workers that join or restart."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def _train_shared(name: str, job: Job) -> Array:
    plugins = distributed.get_worker().plugins

    def stop_if_withdrawn(done: float, total: float, note: str) -> None:
        if name not in plugins:  # the search was interrupted, and Dask cannot stop a running task
            raise DrillnumError("The search has ended.")

    return train(plugins[name].problem, job, stop_if_withdrawn)


@contextmanager
def open_cluster(problem: Problem, address: str) -> Iterator[Callable[[Job], Future[Any]]]:
    """Yield a function that starts a job on the cluster. The scheduler reruns the jobs of a worker that dies."""
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
    name = f"drillnum-search-{uuid.uuid4().hex}"
    with client:
        try:
            client.register_plugin(SharedProblem(problem), name=name)
        except Exception as error:  # the scheduler and workers pass on whatever they raised while unpickling
            raise DrillnumError(
                f"The cluster at {address} cannot load the search ({error!r}). "
                "Install this version of drillnum on the scheduler and on every worker."
            ) from error
        try:
            yield partial(client.get_executor(pure=False).submit, _train_shared, name)
        except distributed.KilledWorker as error:
            raise DrillnumError(
                f"Workers at {address} keep dying on one candidate. Give them more memory and run the search again."
            ) from error
        finally:
            if client.status == "running":
                with suppress(OSError):  # a scheduler that is gone holds nothing to free
                    client.unregister_worker_plugin(name)
