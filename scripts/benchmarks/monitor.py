"""The monitor on simulated 1 Hz logs: replay through Python and the command line, and one sample at a time.

No library does this job, so the only peer is pandas, for the reading and binning that come before any alarm.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Options, Row, best_times, check_agreement, peer, run_drillnum, run_process
from drillnum import Log, LossForecaster, Monitor
from drillnum.datasets import simulate_well
from drillnum.io import write_log
from drillnum.preprocess.binning import bin_log

CHANNELS = ("pit_volume", "standpipe_pressure", "flow_in", "flow_out", "bit_depth", "hole_depth")
_PANDAS = "import pandas, sys; pandas.read_csv(sys.argv[1], index_col=0, parse_dates=True).resample('20s').mean()"
_PIPED = (
    "import subprocess, sys; "
    "sys.exit(subprocess.call([sys.executable, '-m', 'drillnum', 'loss', 'monitor', '-'], stdin=open(sys.argv[1])))"
)


def run(options: Options) -> Iterator[Row]:
    model = LossForecaster(epochs=1).fit(simulate_well(3, channels=CHANNELS).log)
    for days in (0.1,) if options.smoke else (1, 30):
        log = simulate_well(24 * days, step_s=1, channels=CHANNELS).log
        size = f"{days:g} d at 1 Hz"
        yield from _python(log, size, model)
        yield from _command_line(log, size, options.scratch / "well.csv")
    yield from _samples(log.rows(slice(2000)), model)


def _python(log: Log, size: str, model: LossForecaster) -> Iterator[Row]:
    pandas = peer("pandas")
    calls = [lambda: Monitor().replay(log).changes(), lambda: Monitor(model).replay(log).changes()]
    if pandas:
        frame = pandas.DataFrame(log.channels, index=pandas.to_datetime(log.time, unit="s"))
        calls.append(lambda: frame.resample("20s", closed="right", label="right").mean())
        theirs = calls[-1]().to_numpy()
        known = ~np.isnan(theirs)
        check_agreement(bin_log(log, CHANNELS).values[known], theirs[known], 1e-9, "bins")
    plain, forecasting, *binning = best_times(*calls, rounds=2)
    yield Row("Monitor.replay", size, plain, *(("pandas, binning alone", *binning) if pandas else ()))
    yield Row("Monitor.replay with a model", size, forecasting)


def _command_line(log: Log, size: str, path: Path) -> Iterator[Row]:
    # A rig's file has a few decimals, not fifteen.
    channels = {name: values.round(5 if name.startswith("flow") else 2) for name, values in log.channels.items()}
    write_log(Log(log.name, log.time, channels, log.clock, log.simulated), path)
    seconds, megabytes = run_drillnum("loss", "monitor", path)
    rival = (
        ("pandas, reading and binning alone", run_process(sys.executable, "-c", _PANDAS, path)[0])
        if peer("pandas")
        else ()
    )
    yield Row("loss monitor FILE", size, seconds, *rival, note=f"{megabytes:.0f} MB")
    seconds, megabytes = run_process(sys.executable, "-c", _PIPED, path)
    yield Row("loss monitor -", size, seconds, note=f"{megabytes:.0f} MB")


def _samples(log: Log, model: LossForecaster) -> Iterator[Row]:
    rows = np.column_stack(list(log.channels.values())).tolist()
    samples = [
        (time, dict(zip(log.channels, row, strict=True))) for time, row in zip(log.time.tolist(), rows, strict=True)
    ]

    def feed(monitor: Monitor) -> None:
        for time, sample in samples:
            monitor.update(time, sample)

    plain, forecasting = best_times(lambda: feed(Monitor()), lambda: feed(Monitor(model)))
    yield Row("Monitor.update", "one sample", plain / len(samples))
    yield Row("Monitor.update with a model", "one sample", forecasting / len(samples))
