"""The slips that people make at the command line: each is named, and nothing is lost."""

from pathlib import Path

import pytest

from drillnum import FiltrationModel
from drillnum.datasets import simulate_mud
from drillnum.io import write_mud_checks

LOG = "time_s,pit_volume_m3,standpipe_pressure_pa,Returns (%)\n0,80,1e7,40\n20,81,1e7,41\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("north").mkdir()
    for name in ("well.csv", "north/monday.csv"):
        Path(name).write_text(LOG)
    Path("rig.toml").write_text('date_order = "dmy"\n')
    checks = simulate_mud(wells=2, checks=12)
    write_mud_checks(checks, "checks.csv")
    FiltrationModel("rbf", screen=False).fit(checks).save("mud.npz")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        *[
            (f"{command} --profile rig.toml -o rig.toml", "also an input")
            for command in (
                "inspect well.csv",
                "convert well.csv",
                "loss train well.csv",
                "loss predict pit.npz well.csv",
                "loss monitor well.csv",
                "loss evaluate well.csv",
                "filtration train checks.csv",
                "filtration predict mud.npz checks.csv",
                "filtration evaluate checks.csv",
            )
        ],
        ("convert north -o north/monday.csv", "read as one well"),
        ("convert north/ -o north/tidy.csv", "read as one well"),
        ("convert well.csv -o tidy.xlsx", "no workbooks"),
        ("simulate mud -o checks.csv.gz", "or gzip"),
        ("filtration train checks.csv -o -", "standard output"),
        ("filtration train -o well.csv checks.csv", "would replace the table"),
        ("loss train -o well.csv north", "would replace the table"),
        ("filtration predict checks.csv mud.npz", "order of the arguments"),
        ("inspect well.csv -o new.toml --write-profile new.toml", "Name two files"),
        ("loss train well.csv -o pit.npz --search go --checkpoint well.csv", "also an input"),
        ("loss monitor mud.npz", "is a saved model"),
        ("loss monitor well.csv --map Returns=flow_out", "CHANNEL=COLUMN"),
        ("loss evaluate well.csv --map flow=Returns", "would do nothing"),
    ],
)
def test_a_slip_is_named_and_no_file_changes(cli, line, words):
    before = contents()
    done = cli(*line.split())
    assert (done.status, done.out) == (2, "")
    assert words in done.err
    assert contents() == before


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(cli, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: path != "north")  # permissions do not bind root
    done = cli("filtration", "train", "absent.csv", "-o", "north/mud.npz")
    assert (done.status, "north: Permission denied" in done.err) == (2, True)


def test_what_is_no_table_may_be_written_into_a_wells_folder(cli):
    assert cli("loss", "monitor", "north", "-o", "north/alarms.jsonl").status == 0


def test_simulated_events_name_the_well_as_the_reader_does(cli):
    cli("simulate", "well", "--hours", 1, "--loss", 0.5, "-o", "day.1", "--events", "events.csv")
    assert Path("events.csv").read_text().splitlines()[1].startswith("day.1,loss,")


def test_tests_under_a_heading_that_is_not_known_are_not_passed_over_in_silence(cli):
    cli("filtration", "train", "checks.csv", "-o", "mud.npz")
    Path("today.csv").write_text("MW (ppg),Funnel,Press\n10,45,6\n10,46,\n")
    assert "--map filtrate=COLUMN" in cli("filtration", "predict", "mud.npz", "today.csv").err
    assert "--map" not in cli("filtration", "predict", "mud.npz", "today.csv", "--map", "filtrate=Press").err
