"""What the savings cost in accuracy: the same small search with all four on and all four off.

The task is simulated, and each of --wells adds a real one. Nothing is timed; work is counted in epochs.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.harness import Options, check_agreement
from benchmarks.search_task import CHANNELS, Remembering, Rows, clean_task, describe, grid, markdown, pit_task
from drillnum import BiLSTMRegressor, read_log
from drillnum.circulation.search import Search, search_network

LONG = True
EVALUATIONS, POPULATION, STEPS = 24, 8, 10
HOURS = 16, 34  # the task of search_optuna, and one with enough windows for thinning to apply
HEADER = ["Task", "Seed", "Savings: RMSE", "Plain: RMSE", "Ratio", "Median candidate", "No change", "Epochs saved"]


def compare(name: str, training: Rows, validation: Rows, seed: int, options: Options) -> list[str]:
    search = Search(population=POPULATION, max_evaluations=EVALUATIONS, random_state=seed, grid=grid(options))
    template = BiLSTMRegressor(random_state=seed)
    saving = search_network(template, training, validation, search)
    with Remembering() as store:
        off = replace(search, cache=False, share_epochs=False, prune=False, thin=False, executor=store)
        plain = search_network(template, training, validation, off)
    X, y = validation
    retrained = np.sqrt(np.mean((saving.network.fit(*training).predict(X) - y) ** 2))
    check_agreement(retrained, saving.error, 1e-5, "the winner's reported and retrained errors")
    median = np.median([job.result() for job in store.jobs.values()])
    errors = (retrained, plain.error, retrained / plain.error, median, np.sqrt(np.mean(y**2)))
    saved = f"{1 - saving.epochs_trained / plain.epochs_trained:.0%}"
    return [f"{name}, {describe(training)}", str(seed), *(f"{value:.3f}" for value in errors), saved]


def run(options: Options) -> Iterator[str]:
    tasks = {f"simulated, {hours} h": clean_task(hours, STEPS) for hours in ((2,) if options.smoke else HOURS)}
    for path in options.wells:
        log = read_log(path, channels=CHANNELS, required=["pit_volume"], profile=options.profile)
        tasks[log.name] = pit_task(log, STEPS, horizon=30)
    seeds = range(1 if options.smoke else 3)
    yield markdown(HEADER, [compare(name, *task, seed, options) for name, task in tasks.items() for seed in seeds])
