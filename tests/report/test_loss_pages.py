import dataclasses
import json
import sys

import numpy as np
import pytest

from drillnum import LossForecaster
from drillnum.circulation.alarm_scoring import score_alarms
from drillnum.circulation.forecast_scoring import hold_out_wells
from drillnum.cli import loss_monitor
from drillnum.datasets import Incident, simulate_well
from drillnum.io import write_log
from drillnum.report import monitor as page
from drillnum.report import render_page, to_plain
from drillnum.report.loss import evaluation_report
from drillnum.report.monitor import RecordingMonitor


@pytest.fixture(scope="module")
def log():
    incidents = [Incident("loss", 2, 20, during="drilling"), Incident("gain", 4, 20, during="drilling")]
    return simulate_well(6, step_s=10, incidents=incidents, trips=False, transfers=False).log


@pytest.fixture(scope="module")
def model(log):
    return LossForecaster("paper", epochs=1, n_inputs=0).fit(log)


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)


def test_the_page_shows_the_monitors_alarms_and_forecast(log, model):
    monitor = RecordingMonitor(model)
    readings = monitor.replay(log)
    channels, alarms = monitor.report().sections
    raised = [reading for reading in readings.changes() if reading.state in ("loss", "gain")]
    totals, listed = alarms.items
    assert {reading.state for reading in raised} == {"loss", "gain"}
    assert [(row[1], row[3]) for row in listed.rows] == [(reading.state, reading.reason) for reading in raised]
    assert sum(row[2] for row in listed.rows) == pytest.approx(np.isin(readings.state, ["loss", "gain"]).sum() / 3)
    assert sum(row[1] for row in totals.rows) == pytest.approx(6)

    pit, _, forecast = channels.items[0].panels
    followed, change, band = forecast.series
    np.testing.assert_array_equal(np.column_stack([change.y, band.low, band.high]), readings.forecast_m3)
    np.testing.assert_allclose(followed.x[30:], change.x[:-30], atol=1e-9)
    np.testing.assert_array_equal(followed.y[30:], pit.series[0].y[30:] - pit.series[0].y[:-30])


def test_the_record_is_bounded_and_the_same_however_the_feed_is_cut(log, model, monkeypatch):
    monkeypatch.setattr(page, "MOST_BINS_KEPT", 100)
    monkeypatch.setattr(page, "MOST_ALARMS_KEPT", 1)
    whole, live = RecordingMonitor(model), RecordingMonitor(model)
    whole.replay(log)
    for row in range(0, len(log), 7):
        live.push(log.rows(slice(row, row + 7)))
    live.flush()
    assert to_plain(live.report()) == to_plain(whole.report())
    channels, alarms = live.report().sections
    hours = channels.items[0].panels[0].series[0].x
    assert 50 <= len(hours) <= 100
    assert np.ptp(np.diff(hours)) < 1e-9
    assert hours[-1] > 5.8
    assert len(alarms.items[1].rows) == 1
    assert "Only the last 1 of" in alarms.items[1].note


def test_a_well_named_as_markup_stays_text(log):
    pytest.importorskip("matplotlib")
    monitor = RecordingMonitor()
    monitor.replay(dataclasses.replace(log, name="<script>", channels={"pit_volume": log.channels["pit_volume"]}))
    html, _ = render_page(monitor.report())
    assert "<script" not in html
    assert "Simulated data: &lt;script&gt;" in html
    assert "<img" in html


def test_a_report_changes_no_line_of_a_replay(log, cli, tmp_path, no_figures):
    write_log(log, tmp_path / "well.csv")
    plain = cli("loss", "monitor", tmp_path / "well.csv")
    done = cli("loss", "monitor", tmp_path / "well.csv", "--report", tmp_path / "page.html")
    assert (done.status, done.out) == (0, plain.out)
    assert done.err.count("'plot' extra") == 1
    alarm = next(line for line in map(json.loads, done.out.splitlines()) if line["state"] == "loss")
    assert alarm["time"] in (tmp_path / "page.html").read_text()


def test_the_page_is_written_on_ctrl_c(log, cli, tmp_path, monkeypatch, no_figures):
    def feed(*_):
        yield log
        raise KeyboardInterrupt

    monkeypatch.setattr(loss_monitor, "stream_well", feed)
    done = cli("loss", "monitor", "-", "--report", tmp_path / "page.html")
    assert "interrupted" in done.err
    assert "Each alarm" in (tmp_path / "page.html").read_text()


def test_a_run_that_fails_at_once_leaves_the_last_page(cli, tmp_path):
    (tmp_path / "page.html").write_text("earlier")
    assert cli("loss", "monitor", tmp_path / "absent.csv", "--report", tmp_path / "page.html").status == 2
    assert (tmp_path / "page.html").read_text() == "earlier"


@pytest.mark.parametrize("command", ["monitor", "evaluate"])
@pytest.mark.parametrize("target", ["well.csv", "out.txt"])
def test_a_report_never_replaces_another_file(cli, tmp_path, command, target):
    (tmp_path / "well.csv").write_text("kept")
    done = cli("loss", command, tmp_path / "well.csv", "-o", tmp_path / "out.txt", "--report", tmp_path / target)
    assert (done.status, (tmp_path / "well.csv").read_text()) == (2, "kept")
    assert "Name a" in done.err


def test_the_evaluation_page_has_the_commands_figures(log, cli, tmp_path, no_figures):
    write_log(log, tmp_path / "well.csv")
    words = ("--recipe", "paper", "--epochs", 1, "--n-inputs", 0, "--json", "--report", tmp_path / "page.html")
    done = cli("loss", "evaluate", tmp_path / "well.csv", *words)
    ratio = json.loads(done.out)["forecast"]["mean"]["ridge"]["mae_ratio"]
    html = (tmp_path / "page.html").read_text()
    assert f">{ratio:.4g}<" in html
    assert html.count("<table>") == html.count("Simulated data: well") >= 2


def test_the_evaluation_page_draws_forecasts_and_alarms(log):
    pytest.importorskip("matplotlib")
    logs = [dataclasses.replace(log, name="<script>")]
    held_out = hold_out_wells(logs, LossForecaster("paper", epochs=1, n_inputs=0))
    html, _ = render_page(evaluation_report(logs, held_out, score_alarms(logs, ())))
    assert (html.count("<img"), html.count("<script")) == (2, 0)
    assert "nuisance/day" in html
