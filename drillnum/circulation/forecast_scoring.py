"""Hold each well out in turn, and score the forecaster beside the naive forecasts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.records import Log
from drillnum._base.types import Array, Progress
from drillnum.circulation.baselines import ridge_forecast, ridge_moments, trend_forecast
from drillnum.circulation.forecast_errors import forecast_errors
from drillnum.circulation.forecaster import LossForecaster
from drillnum.circulation.stream import Forecast
from drillnum.circulation.wells import Framing, Well, prepare_well, too_short
from drillnum.preprocess.binning import bin_log
from drillnum.preprocess.windows import full_windows, least_to_split
from drillnum.reference.field_inputs import CHANNELS, PUMP_FLOORS

CONTENDERS = ("no_change", "trend", "ridge", "model")
RIG_STATES = ("pumps_steady", "pumps_changing", "pumps_off", "pumps_unknown")
_AVERAGED = ("mae_m3", "rmse_m3", "mae_ratio", "rmse_ratio", "coverage", "width_m3")
_RIDGE_CHANNELS = ("pit_volume", "standpipe_pressure", "flow_out", "flow_out_percent")


@dataclass(frozen=True)
class HeldOutWell:
    """One row per bin of a well that `model` did not train on. `label` is NaN where a bin is not scored."""

    log: Log
    model: LossForecaster
    label: Array
    state: Array  # indices into RIG_STATES
    forecast: Forecast
    baselines: dict[str, Array]

    def errors(self, state: str | None = None) -> dict[str, dict[str, Any]]:
        """Score each contender, on all bins or on those of one rig state."""
        label = self.label if state is None else np.where(self.state == RIG_STATES.index(state), self.label, np.nan)
        scores = {name: forecast_errors(label, change) for name, change in self.baselines.items()}
        return {**scores, "model": forecast_errors(label, *self.forecast[1:])}


def hold_out_wells(
    logs: Sequence[Log], forecaster: LossForecaster, progress: Progress | None = None
) -> list[HeldOutWell]:
    """Train a copy of `forecaster` without each well, and forecast that well. Of a lone well, the last fifth."""
    framing = forecaster.check_settings()
    wells = [prepare_well(log, CHANNELS, framing) for log in logs]
    _refuse_repeats(wells)
    if len(logs) == 1:
        log, well = logs[0], wells[0]
        if not len(well.split.test):
            raise too_short(log, framing, 2 * least_to_split(framing.window, framing.horizon))
        first = well.split.test[0]
        earlier = log.rows(log.time <= well.bins.time[first - framing.window])
        moments = _moments(prepare_well(earlier, CHANNELS, framing), framing)
        well = well._replace(label=np.where(np.arange(len(well.label)) >= first, well.label, np.nan))
        return [_held_out(log, well, forecaster.copy_with().fit(earlier, progress=progress), [moments], framing)]

    results: list[HeldOutWell] = []
    all_moments = [_moments(well, framing) for well in wells]

    def report(done: float, total: float, _: str) -> None:
        if progress:
            progress(len(results) + done / total, len(logs), f"without {logs[len(results)].name}")

    for index, (log, well) in enumerate(zip(logs, wells, strict=True)):
        model = forecaster.copy_with().fit([*logs[:index], *logs[index + 1 :]], progress=report)
        results.append(_held_out(log, well, model, all_moments[:index] + all_moments[index + 1 :], framing))
    return results


def summarize_forecasts(results: Sequence[HeldOutWell]) -> dict[str, Any]:
    """Return the scores as JSON values: by well, their mean over wells, and by rig state with the wells pooled."""
    scores = [result.errors() for result in results]
    pooled = HeldOutWell(
        results[0].log,
        results[0].model,
        np.concatenate([result.label for result in results]),
        np.concatenate([result.state for result in results]),
        Forecast(*map(np.concatenate, zip(*(result.forecast for result in results), strict=True))),
        {name: np.concatenate([result.baselines[name] for result in results]) for name in results[0].baselines},
    )
    states = {state: pooled.errors(state) for state in RIG_STATES}
    return {
        "recipe": pooled.model.recipe_,
        "horizon_s": pooled.model.horizon_ * pooled.model.step_s_,
        "held_out": "each well in turn" if len(results) > 1 else "the last fifth of the well",
        "wells": [
            {"name": result.log.name, "simulated": result.log.simulated, "errors": errors}
            for result, errors in zip(results, scores, strict=True)
        ],
        "mean": {
            name: {key: _mean(well[name][key] for well in scores) for key in _AVERAGED if key in scores[0][name]}
            for name in CONTENDERS
        },
        "by_state": {state: errors for state, errors in states.items() if errors["model"]["bins"]},
    }


def rig_states(well: Well, window: int) -> Array:
    """Class each bin by the first working pump signal over its window. This only sorts the scores.

    The pumps are off below a tenth of the well's high level, and steady while they stay within a quarter.
    """
    state = np.full(len(well.label), RIG_STATES.index("pumps_unknown"))
    for name, floor in reversed(PUMP_FLOORS.items()):
        signal = well.select([name]).values[:, 0]
        if not np.fmax.reduce(signal) > floor / 4:
            continue
        recent = np.lib.stride_tricks.sliding_window_view(np.r_[np.full(window - 1, np.nan), signal], window)
        low, high = np.fmin.reduce(recent, axis=1), np.fmax.reduce(recent, axis=1)
        off = high < max(np.nanquantile(signal, 0.95), floor) / 10
        kind = np.where(off, RIG_STATES.index("pumps_off"), RIG_STATES.index("pumps_changing"))
        kind[~off & (low >= 0.75 * high)] = RIG_STATES.index("pumps_steady")
        state = np.where(np.isnan(signal), state, kind)
    return state


def _held_out(log: Log, well: Well, model: LossForecaster, moments: Sequence[Array], framing: Framing) -> HeldOutWell:
    ready = np.flatnonzero(full_windows(well.bins.values[:, 0], framing.window))
    baselines = {
        "no_change": np.zeros(len(well.label)),
        "trend": trend_forecast(well.bins, framing.horizon, framing.step_s),
        "ridge": ridge_forecast(moments, well.select(_RIDGE_CHANNELS).values, ready, framing.window),
    }
    forecast = model.stream().push(bin_log(log, model.channels_, framing.step_s))
    return HeldOutWell(log, model, well.label, rig_states(well, framing.window), forecast, baselines)


def _moments(well: Well, framing: Framing) -> Array:
    return ridge_moments(well.select(_RIDGE_CHANNELS).values, well.origins, well.label, framing.window)


def _refuse_repeats(wells: Sequence[Well]) -> None:
    if not wells:
        raise InputError("There is no log to evaluate on. Give at least one.")
    seen: dict[bytes, Well] = {}
    for well in wells:
        twin = seen.setdefault(well.bins.values[:, 0].tobytes(), well)
        if twin is not well:
            raise InputError(
                f"{twin.name} and {well.name} are the same log, so neither can be held out. Give each well once."
            )


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
