"""A search small enough to run many times: forecast a noisy wave."""

from dataclasses import replace

import numpy as np

from drillnum import BiLSTMRegressor, Windows
from drillnum.circulation.search import Grid, Search, search_network

STEPS = 4
GRID = Grid(first=(2, 6, 2), second=(2, 6, 2), epochs=(4, 12, 4), learning_rate=(0.001, 0.031, 0.01))
SMALL = Search(population=6, max_evaluations=24, random_state=7, grid=GRID, thin_to=384, finalists=3, n_jobs=1)
PLAIN = {"cache": False, "share_epochs": False, "prune": False, "thin": False}


def wave(count, seed):
    rng = np.random.default_rng(seed)
    signal = np.sin(0.5 * np.arange(count + STEPS)) + 0.1 * rng.standard_normal(count + STEPS)
    return Windows(signal[:, None], np.arange(count), STEPS), signal[STEPS:]


TRAINING, VALIDATION = wave(768, 0), wave(60, 1)


def run_search(template=None, training=TRAINING, validation=VALIDATION, progress=None, **changes):
    template = template or BiLSTMRegressor(batch_size=128)
    return search_network(template, training, validation, replace(SMALL, **changes), progress)
