"""The default search against Optuna (TPE, successive halving) driving PyTorch, both on two cores.

For each seed our search runs first. Optuna then runs on the same data, grid and starting weights until it matches our
validation error, or for five times as long as we took. Its two processes have one thread each, which trains these
small networks faster than two threads on one trial; their start-up is not counted.
"""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager, get_context
from typing import Any

import numpy as np

from benchmarks import torch_network
from benchmarks.harness import Options, Row, check_agreement, peer
from benchmarks.search_task import Rows, clean_task, describe, grid
from drillnum import BiLSTMRegressor
from drillnum.circulation.search import Grid, Search, search_network

LONG = True
CORES = 2
ALLOWANCE = 5
HOURS, STEPS = 16, 10  # search_savings shows how far this task's best and median grid points differ


def run(options: Options) -> Iterator[Row | str]:
    optuna = peer("optuna")
    if optuna is None or peer("torch") is None:
        return
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    training, validation = clean_task(2 if options.smoke else HOURS, STEPS)
    axes, errors = grid(options), []
    for seed in range(1 if options.smoke else 3):
        search = Search(random_state=seed, grid=axes, n_jobs=CORES)
        ours = search_network(BiLSTMRegressor(random_state=seed), training, validation, search)
        path = str(options.scratch / f"study-{seed}.log")
        study = optuna.create_study(study_name="search", storage=_storage(path))
        with Manager() as manager, ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
            task = (path, seed, training, validation, axes, ALLOWANCE * ours.seconds, ours.error)
            signals = (manager.Barrier(CORES), manager.Event())
            seconds = min(job.result() for job in [pool.submit(_work, k, *task, *signals) for k in range(CORES)])
        finished = [trial for trial in study.trials if trial.state == optuna.trial.TrialState.COMPLETE]
        theirs = min((trial.value for trial in finished), default=math.inf)
        at_any_epoch = min((trial.user_attrs["best epoch's error"] for trial in finished), default=math.inf)
        errors.append((ours.error, theirs))
        note = (
            f"validation RMSE {ours.error:.3f} against {theirs:.3f} ({at_any_epoch:.3f} at its trials' best epochs); "
            f"{len(study.trials)} trials, {len(finished)} to the end; "
            + ("Optuna matched ours" if theirs <= ours.error else "Optuna was stopped before it matched ours")
        )
        yield Row(f"default search, seed {seed}", describe(training), ours.seconds, "Optuna + PyTorch", seconds, note)
    yield "Mean validation RMSE over the seeds: ours {:.3f}, Optuna's {:.3f}.".format(*np.mean(errors, axis=0))
    yield f'"No change" scores {np.sqrt(np.mean(validation[1] ** 2)):.3f}.'


def _storage(path: str) -> Any:
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    return JournalStorage(JournalFileBackend(path))


def _work(
    worker: int,
    path: str,
    seed: int,
    training: Rows,
    validation: Rows,
    axes: Grid,
    seconds: float,
    target: float,
    start: Any,
    matched: Any,
) -> float:
    """Run trials until the time is up or either process reaches `target`; return the seconds used."""
    import optuna
    import torch

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    X, y = training
    X_held, y_held = map(torch.from_numpy, validation)

    def untrained(hidden: tuple[int, int]) -> BiLSTMRegressor:
        return BiLSTMRegressor(hidden, epochs=1, learning_rate=1e-30, random_state=seed).fit(X[:1], y[:1])

    def objective(trial: Any) -> float:
        first, second, epochs = (
            trial.suggest_int(name, low, high, step=step)
            for name, (low, high, step) in (("first", axes.first), ("second", axes.second), ("epochs", axes.epochs))
        )
        rate = trial.suggest_float("rate", *axes.learning_rate[:2], step=axes.learning_rate[2])
        network, errors = torch_network.from_drillnum(untrained((first, second))), []
        for epoch in torch_network.iter_fit(network, X, y, epochs, 64, rate):
            if time.perf_counter() - began > seconds or matched.is_set():
                study.stop()
                raise optuna.TrialPruned
            if epoch in (6, 18, 54, 162) or epoch in axes.epoch_counts:
                with torch.inference_mode():
                    error = float((network(X_held)[:, 0] - y_held).square().mean().sqrt())
                errors += [error] * (epoch in axes.epoch_counts)
                trial.report(error, epoch)
                if epoch < epochs and trial.should_prune():
                    raise optuna.TrialPruned
        trial.set_user_attr("best epoch's error", min(errors))
        if errors[-1] <= target:
            matched.set()
        return errors[-1]

    model = untrained((12, 16))
    network = torch_network.from_drillnum(model)
    check_agreement(model.predict(validation[0]), network(X_held).detach()[:, 0], 1e-4, "PyTorch and ours")
    torch_network.fit(network, X[:64], y[:64], 1, 64, 1e-3)
    study = optuna.load_study(
        study_name="search",
        storage=_storage(path),
        sampler=optuna.samplers.TPESampler(seed=CORES * seed + worker, constant_liar=True),
        pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=6, reduction_factor=3),
    )
    start.wait(timeout=300)
    began = time.perf_counter()
    study.optimize(objective)
    return time.perf_counter() - began
