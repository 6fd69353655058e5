"""The monitor, and the forecaster that it carries, as C constants and test vectors."""

import copy
import math
from typing import Any

import numpy as np

from drillnum._base.records import Log
from drillnum.backend.monitor import Detector
from drillnum.circulation.monitor import Monitor
from drillnum.circulation.stream import Chain, ForecastStream
from drillnum.datasets import Incident, simulate_well
from drillnum.export.estimators import add_network
from drillnum.export.plan import Plan
from drillnum.io.channels import LOG_CHANNELS, column_name
from drillnum.preprocess.binning import MAX_TIME_S, Binner, log_samples
from drillnum.preprocess.inputs import PaperInputs
from drillnum.reference.balance import CHANNELS
from drillnum.reference.monitor import STATES, STEP_S, Cause

TOLERANCE_M3 = 1e-4
_DOUBLE = 8


def plan_loss(plan: Plan, monitor: Monitor) -> None:
    chain = monitor.model.chain() if monitor.model else None
    binner, causes = Binner(len(CHANNELS), STEP_S), [cause.name.lower() for cause in Cause]
    plan.runtime += ["runtime/binner.c", "runtime/balance.c", "runtime/monitor.c"]
    plan.constants.define(MAX_TIME_S=MAX_TIME_S)
    plan.constants.struct("dn_binner_settings", "monitor_binning", _binning(binner))
    plan.constants.struct("dn_monitor_settings", "monitor_settings", monitor.settings._asdict())
    plan.constants.strings(f"{plan.prefix}_input_names", [column_name(n, LOG_CHANNELS) for n in monitor.channels])
    plan.constants.strings(f"{plan.prefix}_state_names", STATES)
    plan.constants.strings(f"{plan.prefix}_cause_names", causes)
    # Two doubles more are the last state and the forecaster's place. The C asserts that its memory fits.
    plan.ram_bytes = binner.get_state().nbytes + Detector(monitor.settings).memory.nbytes + 2 * _DOUBLE
    plan.code_bytes, plan.stack_bytes = 22_500, 1400
    if chain:
        _add_forecaster(plan, chain, monitor.channels)

    plan.publish(HORIZON_S=chain.horizon * chain.step_s if chain else 0.0)
    plan.publish(MOST_READINGS=binner.hold_bins + 2, RAM_BYTES=plan.ram_bytes)  # the open bin, those held, one missing
    plan.declarations.enum(plan.macro("INPUT"), monitor.channels, plan.macro("INPUTS"))
    plan.declarations.enum(plan.macro("STATE"), STATES, plan.macro("STATES"))
    plan.declarations.enum(plan.macro("CAUSE"), causes, plan.macro("CAUSES"))
    _add_vectors(plan, monitor, _simulated_log(monitor.channels, chain))


def _binning(binner: Binner) -> dict[str, Any]:
    return {"step_s": binner.step_s, "hold_bins": binner.hold_bins, "channels": binner.channels}


def _add_forecaster(plan: Plan, chain: Chain, inputs: tuple[str, ...]) -> None:
    constants, columns = plan.constants, chain.inputs.columns
    if isinstance(chain.inputs, PaperInputs):
        constants.define(PAPER_RECIPE=1)
        constants.struct("dn_paper_settings", "recipe", {"channels": columns, **chain.inputs._asdict()})
        plan.runtime += ["runtime/denoiser.c", "runtime/paper_inputs.c"]
        plan.code_bytes += 4000
        plan.stack_bytes += 3500
    else:
        constants.define(FIELD_RECIPE=1)
        constants.struct("dn_field_settings", "recipe", chain.inputs._asdict())
        plan.runtime.append("runtime/field_inputs.c")
        plan.code_bytes += 6000
    plan.runtime.append("runtime/interval.c")
    plan.stack_bytes += 17 * len(chain.channels)
    answers = len(chain.inputs.views(np.empty((0, columns)))) * chain.network.architecture_.outputs
    constants.define(FORECAST_CHANNELS=len(chain.channels), COLUMNS=columns, ANSWERS=answers)
    constants.define(WINDOW=chain.window, HORIZON=chain.horizon)
    constants.array("forecast_inputs", np.array([inputs.index(name) for name in chain.channels], np.int32))
    constants.struct("dn_binner_settings", "forecast_binning", _binning(Binner(len(chain.channels), chain.step_s)))
    interval = {"horizon": chain.horizon, "answers": answers, "gain": chain.gain, "offset": tuple(chain.offset)}
    constants.struct("dn_interval_settings", "interval_settings", {**interval, "rate": chain.adaptation_rate})

    reals = chain.window * columns + add_network(plan, chain.network, chain.window)
    state = ForecastStream(chain).get_state()
    doubles = sum(state[part].size for part in ("binner", "inputs", "interval")) + 6  # see forecaster.inc.h
    plan.ram_bytes += _DOUBLE * (doubles + math.ceil(reals * plan.dtype.itemsize / _DOUBLE))


def _simulated_log(channels: tuple[str, ...], chain: Chain | None) -> Log:
    """Simulate a loss, nulls and a gap, with values that a float holds. No training data is used."""
    hours = max(3.0, 2 * (chain.window + chain.horizon) * chain.step_s / 3600 if chain else 0)
    loss = Incident("loss", hours / 2, rate_m3_per_h=15, minutes=20)
    log = simulate_well(hours, step_s=15, random_state=0, incidents=[loss], trips=False, transfers=False).log
    made_up = log.channels["torque"] / np.nanmax(log.channels["torque"])  # stands in for a column of the user's own
    values = {name: log.channels.get(name, np.nan * made_up if name in CHANNELS else made_up) for name in channels}
    if chain and isinstance(chain.inputs, PaperInputs):  # far from its training range, the network would saturate
        for name, center, gain in zip(chain.channels, chain.inputs.center, chain.inputs.gain, strict=True):
            if np.isfinite(values[name]).any():
                low, high = np.nanmin(values[name]), np.nanmax(values[name])
                stretch = 1 if name == "pit_volume" or not gain * (high - low) else 2 / (gain * (high - low))
                values[name] = center + (values[name] - (low + high) / 2) * stretch
    nulls = np.random.default_rng(0).random((len(channels), len(log))) < 0.02
    samples = np.where(nulls, np.nan, list(values.values())).astype(np.float32).astype(np.float64)
    after_gap = log.time - log.time[0] - 0.8 * hours * 3600
    return Log(log.name, log.time, dict(zip(channels, samples, strict=True))).rows((after_gap < -400) | (after_gap > 0))


def _add_vectors(plan: Plan, monitor: Monitor, log: Log) -> None:
    got = copy.copy(monitor).replay(log)  # a replay resets, and the caller's monitor may be running
    forecasts = np.full((len(got), 3), np.nan) if got.forecast_m3 is None else got.forecast_m3
    states = [STATES.index(state) for state in got.state]
    columns = got.time, forecasts, got.volume_m3, got.rate_m3_per_h, states, got.cause, got.changed
    plan.vectors.define(SAMPLES=len(log), READINGS=len(got), TOLERANCE=TOLERANCE_M3)
    plan.vectors.array("times", log.time)
    plan.vectors.array("samples", log_samples(log, monitor.channels).astype(np.float32))
    plan.vectors.array("expected", np.column_stack(columns))
