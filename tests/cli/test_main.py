"""What every command shares: help, exit statuses, and endings that leave no traceback."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from drillnum.cli.main import COMMANDS, GROUPS

DRILLNUM = [sys.executable, "-m", "drillnum"]


@pytest.fixture(scope="module")
def well(tmp_path_factory):
    path = tmp_path_factory.mktemp("main") / "well.csv"
    subprocess.run([*DRILLNUM, "simulate", "well", "-o", path, "--hours", "4"], check=True)
    return path


@pytest.mark.parametrize("command", ["", *GROUPS, *COMMANDS])
def test_every_help_has_an_example(cli, command):
    done = cli(*command.split(), "--help")
    assert done.status == 0
    assert f"drillnum {command}" in done.out.partition("example:")[2]


@pytest.mark.parametrize("words", [[], ["loss"], ["nonsense"], ["info", "--nonsense"]])
def test_bad_usage_exits_with_2(cli, words):
    done = cli(*words)
    assert (done.status, done.out) == (2, "")
    assert "usage:" in done.err


def test_numpy_loads_only_once_ctrl_c_is_handled():
    subprocess.run(
        [sys.executable, "-c", "import sys, drillnum.cli.main; assert 'numpy' not in sys.modules"], check=True
    )


def test_a_missing_file_is_one_line_and_exit_2(cli, tmp_path):
    done = cli("loss", "predict", tmp_path / "absent.npz", tmp_path / "absent.csv")
    assert done.status == 2
    assert "absent" in done.err
    assert done.err.count("\n") == 1


@pytest.mark.parametrize("command", ["convert", "loss train", "loss monitor"])
def test_an_input_is_never_overwritten(cli, well, command):
    before = well.read_bytes()
    assert cli(*command.split(), well, "-o", well).status == 2
    assert well.read_bytes() == before


def test_results_are_utf8_in_any_locale(tmp_path):
    (tmp_path / "井.csv").write_text("time_s,pit_volume_m3\n0,80\n20,81\n")
    done = subprocess.run(
        [*DRILLNUM, "inspect", tmp_path / "井.csv"],
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    )
    assert done.returncode == 0
    assert "井" in done.stdout.decode()


def test_a_closed_pipe_ends_quietly(well):
    with subprocess.Popen([*DRILLNUM, "convert", well], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["info"], ["simulate", "mud", "-o", "/dev/full"]])
def test_a_full_disk_is_one_message(words):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*DRILLNUM, *words], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.count("No space left on device") == 1
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "status", "has_lines"),
    [
        ('"$0" 2>&-', 0, True),
        ('"$0" 2>/dev/full', 0, True),
        ('"$0" -o /dev/null >&-', 0, False),
        ('"$0" >&-', 1, False),
        ("- <&-", 2, False),
        ('- -o "$0" <"$0"', 2, False),
    ],
)
def test_streams_that_are_closed_full_or_one_file(well, line, status, has_lines):
    done = subprocess.run(["sh", "-c", f'"$@" loss monitor {line}', well, *DRILLNUM], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert {text[0] for text in done.stdout.splitlines()} == ({"{"} if has_lines else set())


def test_training_shows_progress_on_a_terminal_and_ctrl_c_keeps_the_old_model(well, tmp_path):
    model = tmp_path / "model.npz"
    model.write_text("the old model")
    screen, terminal = pty.openpty()
    words = ["loss", "train", well, "-o", model, "--epochs", "300", "--jobs", "2"]
    with subprocess.Popen([*DRILLNUM, *words], stderr=terminal) as process, open(screen, "rb", buffering=0) as shown:
        os.close(terminal)
        text = b""
        while b"Training: " not in text:
            text += shown.read(4096)
        process.send_signal(signal.SIGINT)
        while b"interrupted" not in text:
            text += shown.read(4096)
    assert process.returncode == 1
    assert b"Traceback" not in text
    assert model.read_text() == "the old model"
    assert os.listdir(tmp_path) == ["model.npz"]
