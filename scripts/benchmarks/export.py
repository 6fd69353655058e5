"""The exported C, one call at a time, beside the same calls from Python; and the time to export."""

import ctypes
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Options, Row, best_times, run_drillnum
from benchmarks.prediction import onnx_predict
from drillnum import BiLSTMRegressor, FiltrationModel, LossForecaster, Monitor
from drillnum.datasets import simulate_mud, simulate_well
from drillnum.export import export_c
from drillnum.filtration.inputs import LastTest

FORMS = {"plain C99": [], "-DDN_SIMD -march=native": ["-DDN_SIMD", "-march=native"]}
PYTHON = "drillnum in Python"


def build(model: Any, folder: Path, flags: list[str]) -> tuple[Callable[[], None], int]:
    """Return a call that runs the export's test vectors and checks them against Python, and the inputs in them."""
    export_c(model, folder)
    command = ["cc", "-O2", "-std=c99", "-ffp-contract=off", *flags, "-shared", "-fPIC", "-o", "vectors.so"]
    subprocess.run([*command, "check/run.c", "drillnum_model.c", "-lm"], cwd=folder, check=True)
    run_vectors = ctypes.CDLL(str(folder / "vectors.so")).run_vectors

    def call() -> None:
        result = (ctypes.c_long * 5)()
        run_vectors(result)
        if result[1]:
            raise AssertionError(f"{result[1]} values from {folder} differ from Python's")

    return call, int(re.findall(r"(?:ROWS|SAMPLES) (\d+)", (folder / "check/vectors.h").read_text())[0])


def networks(options: Options) -> Iterator[Row]:
    X = np.random.default_rng(0).uniform(-1, 1, (64, 30, 12)).astype(np.float32)
    for hidden in [(3, 4)] if options.smoke else [(12, 16), (64, 64)]:
        model = BiLSTMRegressor(hidden, epochs=1).fit(X, X[:, -1, 0])
        theirs = onnx_predict(model, X[:1], 1)
        for form, flags in FORMS.items():
            call, count = build(model, options.scratch / f"network {hidden} {form}", flags)
            ours, python, *seconds = best_times(call, partial(model.predict, X[:1]), *filter(None, [theirs]))
            peer, note = "ONNX Runtime" if theirs else "", f"{PYTHON}: {python * 1e6:.0f} us"
            yield Row(f"one window, {form}", str(hidden), ours / count, peer, min(seconds, default=None), note)


def feed(monitor: Monitor, samples: list[tuple[float, dict[str, float]]]) -> None:
    monitor.reset()
    for time, sample in samples:
        monitor.update(time, sample)


def chains(options: Options) -> Iterator[Row]:
    training = simulate_well(8, step_s=10, random_state=1).log
    log = simulate_well(1 if options.smoke else 3, step_s=15).log  # as long as the vectors, at their rate
    samples = [(time, {name: v[row] for name, v in log.channels.items()}) for row, time in enumerate(log.time)]
    field = LossForecaster("field", epochs=1).fit(training)
    models = {"monitor alone": None, "field recipe": field}
    if not options.smoke:
        models["paper recipe, 12 channels"] = LossForecaster("paper", epochs=1, n_inputs=11).fit(training)
    for name, model in models.items():
        monitor = Monitor(model)
        for form, flags in list(FORMS.items())[: 2 if model else 1]:
            call, count = build(monitor, options.scratch / f"{name} {form}", flags)
            ours, python = best_times(call, partial(feed, monitor, samples))
            yield Row(f"one sample of a 15 s feed, {form}", name, ours / count, PYTHON, python / len(samples))
    field.save(options.scratch / "field.npz")
    seconds, memory = run_drillnum("export", options.scratch / "field.npz", "-o", options.scratch / "command")
    yield Row("`drillnum export`", "field recipe", seconds, note=f"{memory:.0f} MB")


def run(options: Options) -> Iterator[Row]:
    yield from networks(options)
    yield from chains(options)
    model = FiltrationModel().fit(simulate_mud(wells=4, checks=120) if options.smoke else simulate_mud())
    call, count = build(model, options.scratch / "filtration", [])
    ours, python = best_times(call, partial(model.predict_check, 1100.0, 45.0, LastTest(6.0, 1090.0, 44.0)))
    yield Row("one mud check, plain C99", "default filtration model", ours / count, PYTHON, python)
