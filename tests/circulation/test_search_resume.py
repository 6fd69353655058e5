"""The result depends neither on where candidates train nor on interruptions."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from support.search import TRAINING, VALIDATION, run_search, wave

from drillnum import BiLSTMRegressor, InputError
from drillnum.optimize import METHODS


class Counting(ThreadPoolExecutor):
    """Counts jobs, and acts like Ctrl-C when asked for more than `limit`."""

    def __init__(self, limit=None):
        super().__init__(2)
        self.limit, self.count = limit, 0

    def submit(self, *call):
        if self.count == self.limit:
            raise KeyboardInterrupt
        self.count += 1
        return super().submit(*call)


@pytest.fixture(scope="module")
def expected():
    return run_search().summary()


@pytest.fixture
def checkpoint(tmp_path):
    return tmp_path / "run.search"


@pytest.mark.parametrize("method", METHODS)
def test_one_worker_three_workers_and_a_resume_agree(method, checkpoint):
    alone = run_search(method=method).summary()
    assert run_search(method=method, n_jobs=3).summary() == alone
    with Counting(limit=12) as pool, pytest.raises(KeyboardInterrupt):
        run_search(method=method, executor=pool, checkpoint=checkpoint)
    assert run_search(method=method, checkpoint=checkpoint).summary() == alone


def test_a_search_interrupted_again_and_again_loses_no_finished_batch(expected, checkpoint):
    for _ in range(20):
        with Counting(limit=10) as pool:  # one more than the largest batch
            try:
                found = run_search(executor=pool, checkpoint=checkpoint)
                break
            except KeyboardInterrupt:
                found = None
    assert found.summary() == expected
    with Counting() as pool:
        assert run_search(executor=pool, checkpoint=checkpoint).summary() == expected
    assert pool.count == 0


def test_a_killed_process_is_continued(expected, checkpoint):
    script = (
        "import sys, time; from support.search import run_search\n"
        "def stall(done, total, note):\n"
        "    if note.startswith('12 '): print(flush=True); time.sleep(60)\n"
        "run_search(checkpoint=sys.argv[1], progress=stall)"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script, checkpoint], stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout.readline()
        child.kill()
    with Counting() as resumed, Counting() as fresh:
        assert run_search(executor=resumed, checkpoint=checkpoint).summary() == expected
        run_search(executor=fresh)
    assert 0 < resumed.count <= fresh.count - 6


def test_a_timed_search_replays_the_clock_that_it_acted_on(checkpoint):
    settings = {"method": "woa", "minutes": 0.003, "max_evaluations": None, "checkpoint": checkpoint}
    first = run_search(progress=lambda *_: time.sleep(0.002), **settings)
    again = run_search(**settings)
    assert again.summary() == first.summary()
    assert first.evaluations < 10_000


def test_processes_give_the_same_result(expected):
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        assert run_search(executor=pool).summary() == expected


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"training": wave(768, 5)}, "other training data"),
        ({"validation": (VALIDATION[0], -VALIDATION[1])}, "other validation data"),
        ({"method": "woa"}, "method '.*', now 'woa'"),
        ({"random_state": 8}, "random_state 7, now 8"),
        ({"prune": False}, "prune True, now False"),
        ({"template": BiLSTMRegressor(batch_size=32)}, "network batch_size '128', now '32'"),
    ],
)
def test_another_searchs_checkpoint_is_refused_by_name_and_kept(change, named, checkpoint):
    run_search(max_evaluations=3, checkpoint=checkpoint)
    before = checkpoint.read_bytes()
    with pytest.raises(InputError, match=rf"run\.search is the checkpoint of another search \({named}\)"):
        run_search(max_evaluations=3, checkpoint=checkpoint, **change)
    assert checkpoint.read_bytes() == before


def test_a_file_that_is_no_checkpoint_is_never_overwritten(checkpoint):
    BiLSTMRegressor(epochs=1).fit(*TRAINING).save(checkpoint)
    for content in (checkpoint.read_bytes(), b"time,pit\n"):
        checkpoint.write_bytes(content)
        with pytest.raises(InputError, match="not a search checkpoint"):
            run_search(checkpoint=checkpoint)
        assert checkpoint.read_bytes() == content


def test_a_search_that_never_began_does_not_block_the_corrected_one(expected, checkpoint):
    with pytest.raises(InputError, match="batch_size"):
        run_search(BiLSTMRegressor(batch_size=0), checkpoint=checkpoint)
    assert run_search(checkpoint=checkpoint).summary() == expected
