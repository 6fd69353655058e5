"""A real Dask cluster of two worker processes, started here on loopback."""

import os
import signal
import socket
import threading

import pytest
from support.search import run_search

from drillnum import InputError

distributed = pytest.importorskip("distributed")


def test_killing_a_worker_in_mid_training_changes_nothing(tmp_path):
    trap = tmp_path / "trap"

    def watch(dask_worker):
        """Log each arrival of the data. The worker that springs the trap is killed as it begins a training."""
        from drillnum.circulation.search import cluster

        train = cluster.train

        def arrive(problem, state):
            vars(problem).update(state)
            with open(tmp_path / f"data-{os.getpid()}", "a") as log:
                log.write("x")

        def train_or_die(*args, **kwargs):
            try:
                trap.rename(tmp_path / "sprung")
            except FileNotFoundError:
                return train(*args, **kwargs)
            os.kill(os.getpid(), signal.SIGKILL)

        cluster.train, cluster.SharedProblem.__setstate__ = train_or_die, arrive

    once = threading.Lock()

    def set_trap(done, total, note):
        if note.startswith("6 ") and once.acquire(blocking=False):
            trap.touch()

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **loopback) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        first_workers = client.run(os.getpid).values()
        client.run(watch)
        found = run_search(scheduler=cluster.scheduler_address, progress=set_trap)

        assert (tmp_path / "sprung").exists()
        assert found.summary() == run_search().summary()
        assert [(tmp_path / f"data-{pid}").read_text() for pid in first_workers] == ["x", "x"]
        assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("drillnum")]


def test_a_scheduler_that_does_not_answer_is_named():
    import dask

    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at '{address}'"):
            run_search(scheduler=address)
