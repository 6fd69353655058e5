"""The exported loss chain gives Python's forecasts and alarms from raw samples."""

import ctypes
import functools

import numpy as np
import pytest
from support.exports import STRICT, as_csv, fitted, make, need, run, run_example

from drillnum import Log, Monitor, read_log
from drillnum._base.records import format_times
from drillnum.datasets import Incident, simulate_well
from drillnum.export import export_c
from drillnum.io import write_log
from drillnum.preprocess.binning import log_samples
from drillnum.reference.balance import CHANNELS
from drillnum.reference.monitor import STATES, Cause


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    @functools.cache
    def build(kind):
        folder = tmp_path_factory.mktemp("export")
        export_c(fitted(kind), folder)
        make(folder, f"CFLAGS=-O2 {STRICT}")
        return folder

    return build


def assert_replays_alike(folder, model, log):
    got, wanted = run_example(folder, as_csv(write_log, log)), Monitor(model).replay(log)
    assert got["time"].tolist() == format_times(wanted.time, log.clock)
    assert got["state"].tolist() == wanted.state.tolist()
    assert got["cause"].tolist() == [Cause(cause).name.lower() for cause in wanted.cause]
    forecasts = np.column_stack([got["change_m3"], got["low_m3"], got["high_m3"]])
    np.testing.assert_allclose(forecasts, wanted.forecast_m3, rtol=0, atol=1e-4)
    np.testing.assert_allclose(got["volume_m3"], wanted.volume_m3, rtol=0, atol=1e-6)
    np.testing.assert_allclose(got["rate_m3_per_h"], wanted.rate_m3_per_h, rtol=0, atol=1e-6)
    assert np.isfinite(forecasts).mean() > 0.7
    return got


@pytest.mark.parametrize("kind", ["field", "paper"])
def test_simulated_day_with_gaps_and_nulls(example, kind):
    incidents = [Incident("loss", 6, 20, during="drilling"), Incident("gain", 15, 20, during="drilling")]
    log = simulate_well(24, random_state=3, incidents=incidents, trips=False).log
    rng, rows = np.random.default_rng(0), np.arange(len(log))
    for values in log.channels.values():
        values[(rng.random(len(log)) < 0.05) | (abs(rows - rng.integers(len(log))) < 40)] = np.nan
    log = log.rows((abs(rows - 2000) > 8) & (abs(rows - 8000) > 200))
    got = assert_replays_alike(example(kind), fitted(kind), log)
    assert set(got["state"]) == set(STATES)
    made = np.isfinite(got["change_m3"])
    np.testing.assert_allclose(got["change_m3"][made], fitted(kind).predict(log).change, rtol=0, atol=1e-4)


@pytest.fixture(scope="module")
def real_day(real_data):
    units = {"pit_volume": "bbl", "standpipe_pressure": "psi", "flow_in": "gal/min", "flow_out": "%", "bit_depth": "m"}
    columns = {"flow_out": "Mud Flow Out (avg)"}
    return read_log(real_data / "wells/loss-2019", channels=CHANNELS, columns=columns, units=units, date_order="mdy")


@pytest.mark.parametrize("kind", ["field", "paper"])
def test_real_day(example, real_day, kind):
    assert "loss" in assert_replays_alike(example(kind), fitted(kind), real_day)["state"]


@pytest.mark.parametrize(("clock", "start"), [("elapsed", -500.5), ("local", 951_780_000), ("utc", 1_700_000_000)])
def test_example_reads_every_clock_and_keeps_stamps_apart(example, clock, start):
    """The local log crosses into 29 February 2000. In float32 the stamps of the last would be 128 s apart."""
    well = simulate_well(1.5, step_s=20, incidents=(), sensor_faults=False).log
    channels = {name: well.channels[name] for name in ("pit_volume", "flow_in")}
    assert_replays_alike(example("field"), fitted("field"), Log("", well.time - well.time[0] + start, channels, clock))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: a row of headings"),
        ("time_s,pit_volume_bbl\n", "no column is headed pit_volume_m3"),
        ("time_s,pit_volume_m3\n0,1\n1\n", "line 3: give one cell for each heading"),
        ("time_s,pit_volume_m3\n0,full\n", "line 2: this is not a number: full"),
        ("time_s,pit_volume_m3\n,1\n", "line 2: this is not a usable time"),
        ("time,pit_volume_m3\n2024-03-01T10:00:00+08:00,1\n", "line 2: write times as"),
    ],
)
def test_example_names_the_line_of_bad_input(example, text, message):
    with pytest.raises(AssertionError, match=message):
        run_example(example("field"), text)


class Library:
    """An export's own functions, called through ctypes."""

    READING = np.dtype([("time", "f8"), ("forecast", "f8", 3), ("balance", "f8", 2), ("verdict", "i4", 3)], align=True)

    def __init__(self, model, folder):
        self.state = ctypes.create_string_buffer(export_c(model, folder).ram)
        run(need("cc"), "-shared", "-fPIC", "drillnum_model.c", "-o", "model.so", "-lm", cwd=folder)
        self.functions = ctypes.CDLL(folder / "model.so")
        self.functions.drillnum_reset(self.state)

    def call(self, name, time, *sample):
        readings = np.zeros(8, self.READING)
        arrays = (array.ctypes for array in (*map(np.ascontiguousarray, sample), readings))
        count = getattr(self.functions, f"drillnum_{name}")(self.state, ctypes.c_double(time), *arrays)
        return None if count < 0 else readings[:count]


@pytest.mark.parametrize("kind", ["small field", "small paper"])
def test_live_feed_with_silence_a_clock_set_back_bad_times_and_a_restart(tmp_path, kind):
    monitor, library = Monitor(fitted(kind)), Library(fitted(kind), tmp_path)
    log = simulate_well(2, step_s=10, incidents=()).log
    log.time[300:] += 900
    log.time[500:] -= 3000
    states = set()

    def compare(got, wanted):
        assert got["time"].tolist() == wanted.time.tolist()
        assert [STATES[state] for state in got["verdict"][:, 0]] == wanted.state.tolist()
        assert got["verdict"][:, 2].tolist() == wanted.changed.tolist()
        np.testing.assert_allclose(got["forecast"], wanted.forecast_m3, rtol=0, atol=1e-4)
        states.update(wanted.state)

    for row, sample in enumerate(log_samples(log, monitor.channels)):
        if row == 300:
            for now in log.time[299] + np.arange(1, 400, 7):
                compare(library.call("advance", now), monitor.advance(now))
            assert "no_data" in states
        if row == 400:
            assert all(library.call("push", time, sample) is None for time in (np.nan, np.inf, 1.7e12))
            library.state = ctypes.create_string_buffer(library.state.raw)
        compare(library.call("push", log.time[row], sample), monitor.push(log.rows(slice(row, row + 1))))


def test_export_leaves_a_running_monitor_as_it_was(tmp_path):
    log = simulate_well(2, step_s=10).log
    monitors = Monitor(fitted("small field")), Monitor(fitted("small field"))
    for monitor in monitors:
        monitor.push(log.rows(slice(400)))
    export_c(monitors[0], tmp_path)
    exported, untouched = (monitor.push(log.rows(slice(400, None))) for monitor in monitors)
    np.testing.assert_array_equal(exported.volume_m3, untouched.volume_m3)
    np.testing.assert_array_equal(exported.forecast_m3, untouched.forecast_m3)
