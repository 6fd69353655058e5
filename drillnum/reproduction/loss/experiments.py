"""The computations of the study. Each is seeded, and returns numbers and never a model."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import astuple
from typing import Any, TypeVar

import numpy as np

from drillnum._base.threads import run_parallel
from drillnum._base.types import Array, Progress
from drillnum.circulation.baselines import ridge_forecast, ridge_moments, trend_forecast
from drillnum.circulation.forecast_scoring import hold_out_wells, summarize_forecasts
from drillnum.circulation.forecaster import LossForecaster
from drillnum.circulation.paper_recipe import MOST_RANKED, NETWORK, errors_by_count
from drillnum.circulation.search import Grid, Search, search_network
from drillnum.models.bilstm import BiLSTMRegressor
from drillnum.reproduction.loss import printed
from drillnum.reproduction.loss.effort import Effort
from drillnum.reproduction.loss.protocols import FRAMING, Prepared, Protocol, Wells
from drillnum.reproduction.study import Context
from drillnum.stats.metrics import r2, rmse

METHODS = {"ga": "GA", "pso": "PSO", "woa": "WOA", "iwoa": "Improved WOA", "random": "Random search"}
MODELS = {"lstm": "LSTM", "bilstm": "BiLSTM", "woa": "WOA-BiLSTM", "iwoa": "Improved WOA-BiLSTM"}
BASELINES = {"no_change": "No change", "trend": "Last trend", "ridge": "Ridge"}
BEST = "iwoa"
_CHECKS = 5  # epoch counts among which the ladder's fitness chooses

Task = TypeVar("Task")


class Experiments:
    def __init__(self, wells: Wells, effort: Effort, jobs: int) -> None:
        self.wells, self.effort, self.jobs = wells, effort, jobs

    def held_out_wells(self, seed: int, progress: Progress) -> dict[str, Any]:
        """The package's own paper recipe, on each well without training on it."""
        forecaster = LossForecaster("paper", epochs=self.effort.brief_epochs, random_state=seed)
        return summarize_forecasts(hold_out_wells(self.wells.logs, forecaster, progress))

    def input_counts(self, protocol: Protocol, seed: int, progress: Progress) -> dict[str, Any]:
        """[LC] Figures 5 and 6."""
        prepared = self.wells.prepare(protocol, seed, MOST_RANKED, self.effort.training_windows)
        network = _network(seed, epochs=self.effort.brief_epochs)
        errors = errors_by_count(prepared.scaled, 1, FRAMING.window, network, progress)
        return {"ranking": list(prepared.ranking.items()), "rmse": errors}

    def rung(self, protocol: Protocol, seed: int, progress: Progress) -> dict[str, Any]:
        """Train one network, stop where the protocol's fitness is best, and score it beside the baselines."""
        prepared, epochs = self._prepare(protocol, seed), self.effort.epochs
        network, checks = _network(seed, epochs=epochs), []
        training = prepared.scaled.examples("train", FRAMING.window)
        for epoch, _ in enumerate(network.iter_fit(*training, progress), start=1):
            if (epochs - epoch) % max(epochs // _CHECKS, 1) == 0:
                fitness = rmse(prepared.label(protocol.fitness), _predict(network, prepared, protocol.fitness))
                checks.append((fitness, epoch, _predict(network, prepared, "test")))
        _, epoch, predicted = min(checks, key=lambda check: check[0])
        forecasts = {"model": predicted, **_baselines(prepared, "test")}
        return {"epochs": epoch, "test": _scores(prepared.label("test"), forecasts)}

    def search(self, protocol: Protocol, method: str, seed: int, context: Context) -> dict[str, Any]:
        """[LC] Section 3.4. The fitness is returned as an RMSE in m3."""
        scaled, effort = self._prepare(protocol, seed).scaled, self.effort
        settings = Search(
            method,
            effort.population,
            effort.evaluations,
            random_state=seed,
            grid=effort.grid,
            thin_to=effort.thin_to,
            finalists=1,  # the method's own winner, so that nothing else improves on it
            n_jobs=self.jobs,
            checkpoint=context.checkpoint,
        )
        training, fitness = (scaled.examples(part, FRAMING.window) for part in ("train", protocol.fitness))
        found = search_network(_network(seed), training, fitness, settings, context.progress)
        unit_m3 = float(scaled.target_scaler.high_ - scaled.target_scaler.low_) / 2
        return {
            "params": found.params,
            "fitness": unit_m3 * found.error,
            "history": unit_m3 * found.history,
            "evaluations": found.history_evaluations,
        }

    def models(
        self, protocol: Protocol, seed: int, tuned: Mapping[str, Mapping[str, Any]], progress: Progress
    ) -> dict[str, Any]:
        """[LC] Table 3. As in the paper, the two untuned networks take hyperparameters drawn at random."""
        prepared = self._prepare(protocol, seed)
        drawn = _draw(self.effort.grid, seed)
        params = {"lstm": {**drawn, "bidirectional": False}, "bilstm": drawn, **tuned}
        training = prepared.scaled.examples("train", FRAMING.window)
        forecasts = {part: _baselines(prepared, part) for part in ("train", "test")}
        for place, (name, settings) in enumerate(params.items()):
            network = _network(seed, **settings).fit(*training, _share(progress, place, len(params)))
            for part, by_name in forecasts.items():
                by_name[name] = _predict(network, prepared, part)
        wells = prepared.scaled.wells
        return {
            **{part: _scores(prepared.label(part), by_name) for part, by_name in forecasts.items()},
            "params": params,
            "well": np.repeat(np.arange(len(wells)), [len(well.split.test) for well in wells]),
            "time": np.concatenate([well.bins.time[well.split.test] for well in wells]),
            "label": prepared.label("test"),
            "predicted": forecasts["test"],
        }

    def side_by_side(self, work: Callable[[Task, Progress], Any], tasks: Sequence[Task], progress: Progress) -> Any:
        """Run long tasks on the threads. An error or Ctrl-C in one stops the others at their next report."""
        stopped, shares = threading.Event(), [0.0] * len(tasks)
        results: list[Any] = [None] * len(tasks)

        def run(place: int) -> None:
            def report(done: float, total: float, _: str) -> None:
                if stopped.is_set():
                    raise CancelledError
                shares[place] = done / total
                progress(sum(shares), len(tasks), "")

            try:
                results[place] = work(tasks[place], report)
            except CancelledError:
                pass  # the error that stopped this task is the one to raise
            except BaseException:
                stopped.set()
                raise

        try:
            run_parallel(run, range(len(tasks)), self.jobs)
        finally:
            stopped.set()
        return results

    def _prepare(self, protocol: Protocol, seed: int) -> Prepared:
        return self.wells.prepare(protocol, seed, printed.INPUTS, self.effort.training_windows)


def _network(seed: int, **changes: Any) -> BiLSTMRegressor:
    return BiLSTMRegressor(**{**NETWORK, **changes}, random_state=seed)


def _draw(grid: Grid, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng([seed, 1])  # not the stream that starts the searches
    first, second, epochs, rate = (
        low + step * int(rng.integers(round((high - low) / step) + 1)) for low, high, step in astuple(grid)
    )
    return {"hidden": (first, second), "epochs": epochs, "learning_rate": round(rate, 12)}


def _share(progress: Progress, place: int, count: int) -> Progress:
    return lambda done, total, note: progress(place + done / total, count, note)


def _predict(network: BiLSTMRegressor, prepared: Prepared, part: str) -> Array:
    scaled = prepared.scaled
    return scaled.target_scaler.inverse_transform(network.predict(scaled.examples(part, FRAMING.window).X))


def _baselines(prepared: Prepared, part: str) -> dict[str, Array]:
    """The naive forecasts, from the same denoised inputs and training rows as the networks have."""
    pairs, window = list(zip(prepared.scaled.wells, prepared.tables, strict=True)), FRAMING.window
    moments = [ridge_moments(table, well.split.train, well.label, window) for well, table in pairs]
    trend, ridge = [], []
    for well, table in pairs:
        rows = getattr(well.split, part)
        trend.append(trend_forecast(well.bins._replace(values=table), prepared.protocol.horizon, FRAMING.step_s)[rows])
        ridge.append(ridge_forecast(moments, table, rows, window)[rows])
    return {
        "no_change": np.zeros(sum(map(len, trend))),
        "trend": np.nan_to_num(np.concatenate(trend)),
        "ridge": np.concatenate(ridge),
    }


def _scores(label: Array, forecasts: Mapping[str, Array]) -> dict[str, dict[str, float]]:
    return {name: {"rmse": rmse(label, forecast), "r2": r2(label, forecast)} for name, forecast in forecasts.items()}
