"""Timing tools shared by the benchmark's sections."""

import ctypes
import math
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Options:
    """What the user passed to scripts/benchmark.py."""

    scratch: Path  # an empty folder, removed afterwards
    smoke: bool = False  # tiny sizes: checks that a section runs, and measures nothing
    wells: Sequence[str] = ()  # real logs, for the sections that can use them
    profile: str | None = None  # their reader profile
    mealpy_python: str | None = None  # an interpreter that has mealpy


@dataclass(frozen=True)
class Row:
    """One step on one input: our seconds, and the fastest peer's if one runs here."""

    step: str
    size: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""

    @property
    def speedup(self) -> float | None:
        return None if self.peer_seconds is None else self.peer_seconds / self.seconds


def keep_freed_memory() -> None:
    """Stop glibc from returning freed memory to the system, which costs PyTorch a third of its speed."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(most_mappings, 0)


def one_thread() -> AbstractContextManager[Any]:
    """Keep the BLAS and OpenMP libraries that are already loaded to one thread."""
    control = peer("threadpoolctl")
    return control.threadpool_limits(1) if control else nullcontext()


def peer(module: str) -> Any:
    """Import a peer, or return None and say that it is missing."""
    try:
        return import_module(module)
    except ImportError:
        print(f"{module} is not installed, so it is not compared", file=sys.stderr)
        return None


def best_times(*calls: Callable[[], object], rounds: int = 3, at_least: float = 0.03) -> list[float]:
    """Return each call's best seconds. The calls take turns, so that all meet the same machine.

    A quick call is repeated until a round lasts `at_least` seconds.
    """
    best = [math.inf] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            count, began = 0, time.perf_counter()
            while True:
                call()
                count += 1
                elapsed = time.perf_counter() - began
                if elapsed >= at_least:
                    break
            best[index] = min(best[index], elapsed / count)
    return best


def check_agreement(ours: Any, theirs: Any, tolerance: float, what: str) -> None:
    """Stop unless two contenders give the same answer: a faster wrong answer is no result."""
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=f"{what} disagree")


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


# A child starts with its parent's peak memory, so a small process in between starts and measures it.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def run_process(*command: object) -> tuple[float, float]:
    """Run a program with its output discarded; return its seconds and its peak memory in MB."""
    done = subprocess.run([sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:{os.linesep}{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def run_drillnum(*words: object) -> tuple[float, float]:
    """Run a drillnum command in a new process; return its seconds and its peak memory in MB."""
    return run_process(sys.executable, "-m", "drillnum", *words)
