"""Small fitted models of every kind, and ways to build and run their exports."""

import functools
import io
import shutil
import subprocess

import numpy as np
import pytest

from drillnum import (
    BiLSTMRegressor,
    FiltrationModel,
    GaussianProcessRegressor,
    LossForecaster,
    MELMRegressor,
    Monitor,
    RBFRegressor,
)
from drillnum.datasets import simulate_mud, simulate_well

STRICT = "-Wall -Wextra -Werror -pedantic"
SANITIZED = f"{STRICT} -fsanitize=address,undefined -fno-sanitize-recover=all"


def table():
    """Pressures of up to 3e7 Pa scale by 6.67e-8, which six decimals would print as zero."""
    X = np.random.default_rng(0).uniform([0, 1], [3e7, 2], (80, 2))
    return X, np.sin(X[:, 0] / 1e7) + X[:, 1]


def network(**settings):
    X = np.random.default_rng(0).uniform(-1, 1, (64, 7, 3))
    return BiLSTMRegressor(**{"hidden": (5, 3), "epochs": 3, "learning_rate": 0.05, **settings}).fit(X, X[:, 2, 0])


def forecaster(recipe, **settings):
    return LossForecaster(recipe, epochs=1, **settings).fit(simulate_well(8, step_s=10, random_state=1).log)


def filtration(model="default", **settings):
    return FiltrationModel(model, **settings).fit(simulate_mud(wells=4, checks=120))


_MODELS = {
    "rbf": lambda: RBFRegressor(6, ridge=1e-3).fit(*table()),
    "melm": lambda: MELMRegressor((4, 3), optimizer=None, ridge=1e-3).fit(*table()),
    "gp": lambda: GaussianProcessRegressor().fit(*table()),
    "network": network,
    "quantiles": lambda: network(hidden=(3, 2, 9), bidirectional=False, quantiles=(0.1, 0.9), dtype="float64"),
    "filtration": filtration,
    "published": lambda: filtration("melm"),
    "monitor": lambda: Monitor(sensitivity=2),
    "field": lambda: forecaster("field"),
    "paper": lambda: forecaster("paper", hidden=(12, 16), n_inputs=11),
    "small field": lambda: forecaster("field", hidden=(3,), inputs=["torque"], step_s=50, window=5, horizon=4),
    "small paper": lambda: forecaster("paper", hidden=(2, 3), n_inputs=2, denoising="soft", step_s=15, window=6),
}


@functools.cache
def fitted(kind):
    return _MODELS[kind]()


def need(tool):
    return tool if shutil.which(tool) else pytest.skip(f"{tool} is not installed")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(folder, *words):
    need("cc")
    return run(need("make"), "-s", "-C", folder, *words)


def run_example(folder, text):
    """Return the built example's output by heading: numbers where a column is numeric."""
    header, *rows = (line.split(",") for line in run(folder / "build/example", input=text).splitlines())
    columns = dict(zip(header, map(np.array, zip(*rows, strict=True)), strict=True))
    for name in columns.keys() - {"time", "state", "cause", "basis"}:
        columns[name] = np.array([float(cell or "nan") for cell in columns[name]])
    return columns


def as_csv(write, data):
    file = io.StringIO()
    write(data, file)
    return file.getvalue()
