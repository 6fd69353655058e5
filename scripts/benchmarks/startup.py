"""Start-up beside `import numpy`, and saving and loading beside pickle."""

import compileall
import pickle
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import drillnum
from benchmarks.harness import Options, Row, best_times, run_process
from benchmarks.networks import HEADLINE
from drillnum.datasets import simulate_mud, simulate_well

PROGRAM = """
import sys, numpy as np, drillnum
drillnum.load(sys.argv[1]).{call}
assert "scipy" not in sys.modules
"""


def run(options: Options) -> Iterator[Row]:
    compileall.compile_dir(Path(drillnum.__file__).parent, quiet=1)  # as pip does on installing
    X, y = HEADLINE[0].windows(64)
    log = "drillnum.Log('w', np.arange(0., 1200, 20), {'pit_volume': np.full(60, 80.)})"
    cases = [
        (drillnum.BiLSTMRegressor(epochs=1).fit(X, y), "predict(np.zeros((1, 30, 8)))"),
        (drillnum.RBFRegressor(28).fit(X[:, 0, :2], y), "predict(np.zeros((1, 2)))"),
        (drillnum.LossForecaster(epochs=1).fit(simulate_well(6).log), f"predict({log})"),
        (drillnum.FiltrationModel().fit(simulate_mud(wells=4, checks=120)), "predict_check('9.2 ppg', 45)"),
    ]
    path = options.scratch / "model.npz"
    for model, call in cases:
        name = type(model).__name__
        save, load = best_times(partial(model.save, path), partial(drillnum.load, path))
        size = f"{name}, {path.stat().st_size / 1000:.0f} kB"
        (unpickle,) = best_times(partial(pickle.loads, pickle.dumps(model)))
        yield Row("save", size, save, note="includes a flush to disk")
        yield Row("load", size, load, "pickle, from memory and unchecked", unpickle)
        yield beside_numpy("import, load, predict once", name, options, "-c", PROGRAM.format(call=call), path)
    yield beside_numpy("drillnum info", "", options, "-m", "drillnum", "info")


def beside_numpy(step: str, size: str, options: Options, *arguments: object) -> Row:
    runs = [
        (run_process(sys.executable, *arguments), run_process(sys.executable, "-c", "import numpy"))
        for _ in range(1 if options.smoke else 15)
    ]
    (seconds, memory), (base_seconds, base_memory) = map(min, zip(*runs, strict=True))
    note = f"{seconds / base_seconds:.2f}x its time, {memory - base_memory:.0f} MB more"
    return Row(step, size, seconds, "`import numpy` alone", base_seconds, note)
