import io
import json
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from support.pits import Pits, replay

from drillnum import LossForecaster, read_log
from drillnum.datasets import simulate_well
from drillnum.io import pieces, write_log

LOG = Pits(90, step_s=5).well(-12, 60).log()
EXPECTED = [change.as_dict("elapsed") for change in replay(LOG).changes()]


def as_csv(log):
    text = io.StringIO()
    write_log(log, text)
    return text.getvalue()


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def well(tmp_path):
    (tmp_path / "well.csv").write_text(as_csv(LOG))
    return tmp_path / "well.csv"


def test_a_replay_writes_one_line_for_each_change(cli, well):
    lines = parsed(cli("loss", "monitor", well).out)
    assert lines == EXPECTED
    assert [line["state"] for line in lines] == ["warming_up", "normal", "loss"]
    assert list(lines[-1]) == ["time", "state", "reason", "volume_m3", "rate_m3_per_h"]
    assert len(parsed(cli("loss", "monitor", well, "--every-bin").out)) == 270
    assert parsed(cli("loss", "monitor", well, "--limit", 2).out)[-1]["volume_m3"] < -2


def test_standard_input_gives_the_lines_of_the_file(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(as_csv(LOG).encode())))
    assert parsed(cli("loss", "monitor", "-").out) == EXPECTED


def test_two_runs_with_a_state_give_the_lines_of_one(cli, tmp_path, monkeypatch):
    options = ["--state", tmp_path / "rig.state", "-o", tmp_path / "alarms.jsonl"]
    (tmp_path / "first.csv").write_text(as_csv(LOG.rows(slice(730))))
    assert cli("loss", "monitor", tmp_path / "first.csv", *options).status == 0
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(as_csv(LOG.rows(slice(730, None))).encode())))
    assert cli("loss", "monitor", "-", *options).status == 0
    assert parsed((tmp_path / "alarms.jsonl").read_text()) == EXPECTED


@pytest.mark.parametrize("null", ["-999.2500", "-9999.00", "-8888"])
def test_a_null_marker_is_a_data_fault_and_no_loss(cli, tmp_path, null):
    rows = [f"{20 * row},{null if row == 60 else 500 + row % 3 / 10},2500\n" for row in range(120)]
    (tmp_path / "well.csv").write_text("".join(["Time (s),TVA (bbl),SPPA (psi)\n", *rows]))
    lines = parsed(cli("loss", "monitor", tmp_path / "well.csv").out)
    assert [line["state"] for line in lines] == ["warming_up", "normal", "no_data", "normal"]


def test_a_model_adds_its_forecast(cli, well, tmp_path):
    LossForecaster("paper", epochs=1, n_inputs=1).fit(simulate_well(3).log).save(tmp_path / "model.npz")
    first, *_, last = parsed(cli("loss", "monitor", well, "--model", tmp_path / "model.npz").out)
    assert first["forecast_m3"] is None
    assert last["forecast_low_m3"] <= last["forecast_m3"] <= last["forecast_high_m3"]
    assert last.items() > EXPECTED[-1].items()


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_large_file_is_read_in_pieces_unless_it_needs_sorting(cli, tmp_path, monkeypatch, shuffled):
    log = Pits(800, step_s=1).well(-12, 300).log()
    order = np.roll(np.arange(len(log)), -500 * shuffled)
    (tmp_path / "large.csv").write_text(as_csv(log.rows(order)))
    monkeypatch.setattr(pieces, "LARGE_BYTES", 0)
    monkeypatch.setattr(pieces, "BLOCKS_PER_PIECE", 1)
    read = list(pieces.read_pieces(str(tmp_path / "large.csv"), log.channels, [], {}))
    assert len(read) > 2
    assert [is_first for _, is_first in read] == [True] + [False] * (len(read) - 2) + [shuffled]
    whole = [change.as_dict("elapsed") for change in replay(read_log(tmp_path / "large.csv")).changes()]
    assert parsed(cli("loss", "monitor", tmp_path / "large.csv").out) == whole


def test_bad_usage_is_refused_and_nothing_is_overwritten(cli, well, tmp_path):
    (tmp_path / "no-pit.csv").write_text(as_csv(Pits(10).log(["standpipe_pressure"])))
    (tmp_path / "notes.txt").write_text("keep")
    for words, message in [
        ([tmp_path / "no-pit.csv"], "pit_volume"),
        ([well, "-o", well], "also an input"),
        ([well, "--state", tmp_path / "notes.txt"], "start afresh"),
        (["-", "--state", tmp_path / "notes.txt"], "start afresh"),
        ([well, "--state", tmp_path / "x", "-o", tmp_path / "x"], "of its own"),
        ([well, "--sensitivity", "0"], "sensitivity"),
    ]:
        result = cli("loss", "monitor", *words)
        assert (result.status, result.out) == (2, "")
        assert message in result.err
    assert (tmp_path / "notes.txt").read_text() == "keep"


@contextmanager
def running(*words):
    """The command in its own process. Yields it and a function that waits for its next line."""
    command = [sys.executable, "-m", "drillnum", "loss", "monitor", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [lines.put(json.loads(line)) for line in process.stdout])
        reader.start()
        try:
            yield process, lambda: lines.get(timeout=60)
        finally:
            process.kill()
            reader.join()


def wits_frames(log):
    rows = zip(
        log.time.astype(int).tolist(), log.channels["pit_volume"], log.channels["standpipe_pressure"], strict=True
    )
    return "".join(
        f"&&\r\n0105260314\r\n0106{time // 3600:02}{time // 60 % 60:02}{time % 60:02}\r\n"
        f"0121{pressure / 1e3:.0f}\r\n0126{pit:.3f}\r\n!!\r\n"
        for time, pit, pressure in rows
    ).encode()


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_a_tcp_feed_that_drops_mid_frame_still_rings_and_ctrl_c_keeps_the_state(tmp_path):
    frames = wits_frames(LOG)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        source = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        with running(source, "--wits-units", "metric", "--state", tmp_path / "state") as (process, next_line):
            cut = frames.index(b"\r\n0126", len(frames) // 2) + 7  # the pit volume has come as far as "7"
            with server.accept()[0] as link:
                link.sendall(frames[:cut])
            with server.accept()[0] as link:
                link.sendall(frames[cut:])
                lines = [next_line()]
                while lines[-1]["state"] not in ("loss", "gain"):
                    lines.append(next_line())
                process.send_signal(signal.SIGINT)
                process.wait(timeout=60)
            assert "Traceback" not in process.stderr.read()
    assert [line["state"] for line in lines[-3:]] == ["warming_up", "normal", "loss"]
    assert lines[-1]["time"].startswith("2026-03-14T01:0")
    assert (tmp_path / "state").exists()


@pytest.mark.parametrize("started", [False, True])
def test_a_silent_feed_is_no_data(cli, monkeypatch, started):
    from drillnum.cli import loss_monitor
    from drillnum.io.live import Silence

    silences = [Silence(seconds, 1800.0 + seconds if started else None) for seconds in range(1, 200)]
    feed = [LOG.rows(slice(360))] * started + silences + [LOG.rows(slice(420 * started, 600))]
    monkeypatch.setattr(loss_monitor, "stream_well", lambda *_: iter(feed))
    lines = parsed(cli("loss", "monitor", "-").out)
    assert [line["state"] for line in lines] == ["warming_up", "normal"] * started + ["no_data", "warming_up", "normal"]
    assert not started or lines[2]["time"] == 1820


def test_a_simulated_well_and_its_events_are_scored(cli, tmp_path):
    well, events = tmp_path / "north.csv", tmp_path / "events.csv"
    made = cli("simulate", "well", "-o", well, "--hours", 6, "--step", 10, "--kick", 4, "--events", events)
    assert "Simulated gain" in made.err
    assert read_log(well).simulated
    words = ["loss", "evaluate", well, "--events", events, "--only", "alarms"]
    ours = json.loads(cli(*words, "--json").out)["alarms"]["contenders"]["monitor"]
    assert ours["caught"] == 1
    text = cli(*words).out
    assert "simulated data" in text
    assert f"{ours['events'][0]['delay_min']:+.1f}" in text


def test_a_seed_fixes_the_simulated_file(cli):
    first, again, other = (cli("simulate", "well", "--hours", 0.1, "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other
    assert cli("simulate", "well", "--hours", 1, "--loss", 5).status == 2
