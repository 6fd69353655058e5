import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from drillnum import MinMaxScaler, load, read_log
from drillnum.datasets import simulate_well
from drillnum.io import write_log

SMALL = ["--hidden", "4", "--epochs", "1", "--window", "6"]


@pytest.fixture
def wells(tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in "ab"]
    for seed, path in enumerate(paths):
        log = simulate_well(4, step_s=20, random_state=seed, channels=["pit_volume", "flow_in", "torque"]).log
        write_log(replace(log, channels={**log.channels, "Vibration": np.sin(log.time)}), path)
    return paths


@pytest.mark.parametrize("recipe", ["field", "paper"])
def test_train_then_predict(cli, wells, tmp_path, recipe):
    model = tmp_path / "pit.npz"
    trained = cli("loss", "train", wells[0], "-o", model, "--recipe", recipe, "--input", "Vibration", *SMALL)
    assert trained.status == 0
    assert "a (simulated)" in trained.out
    assert "Vibration" in load(model).channels_
    assert f"{load(model).held_out_['no_change_mae_m3']:.3f}" in trained.out.split("no change")[1]

    predicted = cli("loss", "predict", model, wells[1])
    assert "trained on simulated wells only" in predicted.err
    header, *rows = csv.reader(predicted.out.splitlines())
    assert header == ["time", "change_m3", "low_m3", "high_m3"]
    assert rows[0][0] == "2024-01-01T00:02:00Z"
    expected = load(model).predict(read_log(wells[1], channels=load(model).channels_))
    np.testing.assert_allclose(np.array(rows)[:, 1:].astype(float).T, expected[1:], atol=1e-6)


def test_evaluate_prints_the_figures_of_its_json(cli, wells):
    words = ["loss", "evaluate", *wells, "--recipe", "paper", *SMALL]
    mean = json.loads(cli(*words, "--json").out)["forecast"]["mean"]
    line = next(line for line in cli(*words).out.splitlines() if line.startswith("mean"))
    assert line.split()[2:5] == [f"{mean[name]['mae_ratio']:.3f}" for name in ("trend", "ridge", "model")]


def test_a_failed_run_leaves_the_old_model(cli, wells, tmp_path):
    model = tmp_path / "pit.npz"
    model.write_bytes(b"old")
    result = cli("loss", "train", wells[0], "-o", model, "--recipe", "paper", "--learning-rate", "1e6", *SMALL)
    assert (result.status, model.read_bytes()) == (1, b"old")
    assert "diverged" in result.err


def test_bad_input_exits_with_two(cli, wells, tmp_path):
    no_pit, other = tmp_path / "no-pit.csv", tmp_path / "scaler.npz"
    write_log(simulate_well(2, channels=["torque"]).log, no_pit)
    MinMaxScaler().fit([1, 2]).save(other)
    for words, message in [
        (["train", no_pit, "-o", tmp_path / "m.npz"], "pit_volume"),
        (["train", wells[0], "-o", wells[0]], "also an input"),
        (["train", "-o", *wells], "would replace the table"),
        (["train", wells[0], "-o", tmp_path / "m.npz", "--horizon", "0"], "horizon is 0"),
        (["predict", other, wells[0]], "holds a MinMaxScaler"),
        (["evaluate", wells[0], wells[0]], "the same log"),
    ]:
        result = cli("loss", *words)
        assert (result.status, result.out) == (2, "")
        assert message in result.err
