import csv
import io
import json

import pytest

from drillnum import FiltrationModel, MinMaxScaler
from drillnum.datasets import simulate_mud

TODAY = """well,date,density (ppg),funnel viscosity (s/qt),API filtrate (mL)
=A,2024-05-01,10.5,45,8
=A,2024-05-02,10.5,45,
=A,2024-05-03,69,45,
B,2024-05-03,24,45,
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("filtration") / "model.npz"
    FiltrationModel(screen=False).fit(simulate_mud()).save(path)
    return path


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_simulate_train_and_predict(cli, tmp_path):
    table, saved = tmp_path / "checks.csv", tmp_path / "model.npz"
    assert cli("simulate", "mud", "-o", table, "--wells", 5, "--checks", 150, "--test-every", 2).status == 0
    trained = cli("filtration", "train", table, "-o", saved)
    assert trained.status == 0
    assert "simulated checks from 5 wells" in trained.err
    assert "at lines" in trained.err
    predicted = rows(cli("filtration", "predict", saved, table).out)
    assert len(predicted) == 150
    assert all(0 <= float(r["low_ml"]) < float(r["filtrate_ml"]) < float(r["high_ml"]) for r in predicted)
    assert {row["simulated"] for row in predicted} == {"1"}


def test_every_row_of_a_table_comes_back(cli, model, tmp_path):
    (tmp_path / "today.csv").write_text(TODAY)
    done = cli("filtration", "predict", model, tmp_path / "today.csv")
    first, filled, mistyped, heavy = rows(done.out)
    assert (first["well"], first["measured_ml"], first["basis"]) == ("'=A", "8", "no_test")
    last = ("--last-filtrate", 8, "--last-density", "10.5ppg", "--last-funnel", 45)
    (typed,) = rows(cli("filtration", "predict", model, "--density", "10.5ppg", "--funnel", 45, *last).out)
    assert typed.items() <= filled.items()
    assert (mistyped["filtrate_ml"], heavy["out_of_range"], heavy["basis"]) == ("", "1", "no_test")
    assert "line 4" in done.err
    assert "1 of 4 checks lie outside the training data" in done.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "Give either a TABLE"),
        (("--density", "9.2", "--funnel", 45), "not a number and a unit"),
        (("--density", "69ppg", "--funnel", 45), "a density outside"),
        (("--density", "9ppg", "--funnel", 45, "--last-funnel", 44), "--last-filtrate"),
        (("--density", "9ppg", "--funnel", 45, "--last-filtrate", -1), "negative filtrate"),
        (("--density", "9ppg", "--funnel", 45, "--input", "solids"), "not COLUMN=NUMBER"),
    ],
)
def test_bad_requests_exit_with_2(cli, model, words, cause):
    done = cli("filtration", "predict", model, *words)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_another_kind_of_model_is_refused(cli, tmp_path):
    MinMaxScaler().fit([[1.0], [2.0]]).save(tmp_path / "other.npz")
    assert "holds a MinMaxScaler" in cli("filtration", "predict", tmp_path / "other.npz", "x.csv").err


def test_evaluate_prints_the_protocols_side_by_side(cli, tmp_path):
    table = tmp_path / "checks.csv"
    table.write_text(cli("simulate", "mud", "--wells", 3, "--checks", 45).out.replace("SIM-01", "<script>"))
    text = cli("filtration", "evaluate", table, "--no-screen", "--report", tmp_path / "page.html").out
    scores = json.loads(cli("filtration", "evaluate", table, "--no-screen", "--json").out)["protocols"]
    assert text.startswith("Simulated data")
    line = next(line for line in text.splitlines() if line.startswith("RMSE (mL): default"))
    assert line.split()[-3:] == [f"{protocol['default']['rmse_ml']:.2f}" for protocol in scores.values()]
    assert "RMSE (mL): last test" in text
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
