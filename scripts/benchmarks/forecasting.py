"""The steps around the pit forecaster's network, and `loss train` and `loss predict` as a whole."""

import sys
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from benchmarks.harness import Options, Row, best_times, check_agreement, peer, run_drillnum, run_process
from drillnum import Log, LossForecaster, load
from drillnum.datasets import simulate_well
from drillnum.io import write_log
from drillnum.preprocess.binning import bin_log
from drillnum.preprocess.denoising import denoise, denoise_causal
from drillnum.preprocess.windows import full_windows, stack_windows
from drillnum.stats.spearman import spearman

CHANNELS = (
    *("pit_volume", "standpipe_pressure", "flow_in", "flow_out"),
    *("hole_depth", "hookload", "weight_on_bit", "torque"),
)
PAPER_EPOCHS = 10  # a tenth of the recipe's, so its share outside the network is overstated

# Runs the command line, and writes the seconds that it spent in BiLSTMRegressor.fit to the file named first.
_TIMED_FIT = """
import pathlib, sys, time
from drillnum import BiLSTMRegressor
from drillnum.cli.main import main
fit, spent = BiLSTMRegressor.fit, []
def timed(*args, **kwargs):
    began = time.perf_counter()
    result = fit(*args, **kwargs)
    spent.append(time.perf_counter() - began)
    return result
BiLSTMRegressor.fit = timed
status = main(sys.argv[2:])
pathlib.Path(sys.argv[1]).write_text(str(sum(spent)))
sys.exit(status)
"""


def simulated_log(rows: int, step_s: float, faults: bool = True) -> Log:
    hours = rows * step_s / 3600
    return simulate_well(hours, step_s=step_s, random_state=7, channels=CHANNELS, sensor_faults=faults).log


def binning_rows(rows: int) -> Iterator[Row]:
    log = simulated_log(rows, 1, faults=False)
    stamps = (log.time * 1000).astype("datetime64[ms]")
    peers = {}
    if pandas := peer("pandas"):
        frame = pandas.DataFrame(log.channels, index=stamps)
        peers["pandas resample"] = lambda: frame.resample("20s", closed="right", label="right").mean().ffill(limit=6)
    if polars := peer("polars"):
        table = polars.DataFrame({"time": stamps, **log.channels}).set_sorted("time")
        groups = table.group_by_dynamic("time", every="20s", closed="right", label="right")
        peers["polars group_by_dynamic"] = lambda: (
            groups.agg(polars.all().mean()).drop("time").fill_null(strategy="forward", limit=6)
        )
    ours = partial(bin_log, log, CHANNELS)
    for call in peers.values():
        check_agreement(ours().values, call().to_numpy(), 1e-9, "bins")
    seconds, *others = best_times(ours, *peers.values())
    best, name = min(zip(others, peers, strict=True), default=(None, ""))
    yield Row("binning, 1 s to 20 s", f"{rows:,} x 8", seconds, name, best)


def pywt_fixed(signals: np.ndarray) -> np.ndarray:
    """The fixed threshold along the last axis, with PyWavelets' own shrinkage."""
    parts = pywt.wavedec(signals, "db4", level=3)
    noise = np.median(np.abs(parts[-1]), axis=-1, keepdims=True) / 0.6745
    threshold = np.maximum(noise * np.sqrt(2 * np.log(sum(part.shape[-1] for part in parts))), 1e-300)
    with np.errstate(divide="ignore"):
        return pywt.waverec([parts[0], *(pywt.threshold(part, threshold, "soft") for part in parts[1:])], "db4")


def pywt_causal(table: np.ndarray) -> np.ndarray:
    """Every 128-row history, a thousand to a call so that they stay in cache."""
    histories = sliding_window_view(np.pad(table.T, ((0, 0), (127, 0)), mode="edge"), 128, axis=1)
    blocks = range(0, len(table), 128)
    return np.hstack([pywt_fixed(histories[:, first : first + 128].copy())[..., -1] for first in blocks]).T


def table_rows(rows: int) -> Iterator[Row]:
    table = np.column_stack(list(simulated_log(rows, 20, faults=False).channels.values()))
    table /= table.std(axis=0)
    size, label = f"{rows:,} x 8", np.diff(table[:, 0], append=0)
    single = table.astype(np.float32)
    contests = {
        "denoising, whole series": (partial(denoise, table), "PyWavelets", lambda: pywt_fixed(table.T.copy()).T),
        "Spearman": (
            partial(spearman, table, label),
            "SciPy spearmanr",
            lambda: stats.spearmanr(table, label).statistic[-1, :-1],
        ),
    }
    for step, (ours, name, theirs) in contests.items():
        check_agreement(ours(), theirs(), 1e-9, step)
        seconds, other = best_times(ours, theirs)
        yield Row(step, size, seconds, name, other)

    check_agreement(denoise_causal(table[:1000]), pywt_causal(table[:1000]), 1e-9, "causal denoisers")
    seconds, other = best_times(partial(denoise_causal, table), partial(pywt_causal, table), rounds=1)
    yield Row("denoising, causal", size, seconds, "PyWavelets", other)

    def windows():
        return stack_windows([single], [np.flatnonzero(full_windows(table[:, 0], 30))], 30)

    def copied():
        return sliding_window_view(single, 30, axis=0).transpose(0, 2, 1).copy()

    check_agreement(windows()[:500].to_array(), copied()[:500], 0, "windows")
    seconds, other = best_times(windows, copied)
    yield Row("30-step windows", size, seconds, "NumPy, copied out", other, "ours are start rows, not copies")


def chain_rows(rows: int, options: Options, in_python: bool) -> Iterator[Row]:
    log, size = simulated_log(rows, 20), f"{rows:,} x 8"
    well, saved, spent = (options.scratch / name for name in ("well.csv", "pit.npz", "spent"))
    write_log(log, well)
    for recipe, epochs in (("field", None), ("paper", PAPER_EPOCHS)):
        epochs = 1 if options.smoke else epochs
        title = f"{recipe} recipe" + (f", {epochs} epochs" if epochs else "")
        if in_python:
            began = time.perf_counter()
            LossForecaster(recipe, epochs=epochs).fit(log)
            yield Row(f"LossForecaster.fit, {title}", size, time.perf_counter() - began)
        words = ["loss", "train", well, "-o", saved, "--recipe", recipe, *(["--epochs", epochs] if epochs else [])]
        seconds, peak = run_process(sys.executable, "-c", _TIMED_FIT, spent, *words)
        outside = 1 - float(spent.read_text()) / seconds
        yield Row(f"loss train, {title}", size, seconds, note=f"{peak:.0f} MB; {outside:.0%} outside the network")
        model = load(saved)
        yield Row(f"LossForecaster.predict, {recipe} recipe", size, *best_times(partial(model.predict, log), rounds=2))
        seconds, peak = run_drillnum("loss", "predict", saved, well)
        yield Row(f"loss predict, {recipe} recipe", size, seconds, note=f"{peak:.0f} MB")


def run(options: Options) -> Iterator[Row | str]:
    sizes = (1_440,) if options.smoke else (14_400, 144_000)
    for rows in sizes:
        yield from binning_rows(6 * rows)
        yield from table_rows(rows)
    for rows in sizes:
        yield from chain_rows(rows, options, in_python=rows == sizes[0])
    yield (
        "`fit` trains on one thread, and `loss train` on every core. The paper recipe's default is 100 epochs, "
        "which leaves the work outside the network as it is here."
    )
