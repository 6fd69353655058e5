import sys

import numpy as np
import pytest
from support.exports import fitted, network

from drillnum import InputError
from drillnum.export import export_onnx


def assert_runtime_agrees(path, model, steps):
    pytest.importorskip("onnx").checker.check_model(str(path), full_check=True)
    session = pytest.importorskip("onnxruntime").InferenceSession(str(path))
    X = np.random.default_rng(1).uniform(-1, 1, (9, steps, model.architecture_.inputs)).astype(np.float32)
    got = session.run(["prediction"], {"windows": X})[0]
    np.testing.assert_allclose(got, model.predict(X).reshape(len(X), -1), rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"hidden": (4,)},
        {"hidden": (3, 2, 9), "bidirectional": False},
        {"quantiles": (0.1, 0.9), "dtype": "float64"},
    ],
)
def test_onnx_runtime_gives_our_predictions(tmp_path, settings):
    pytest.importorskip("onnx")
    model = network(**settings)
    export_onnx(model, tmp_path / "net.onnx")
    for steps in 1, 7, 40:
        assert_runtime_agrees(tmp_path / "net.onnx", model, steps)


@pytest.mark.parametrize(
    ("kind", "output", "path"), [("field", "out", "out/network.onnx"), ("paper", "a.onnx", "a.onnx")]
)
def test_command_writes_a_loss_models_network(cli, tmp_path, kind, output, path):
    pytest.importorskip("onnx")
    fitted(kind).save(tmp_path / "model.npz")
    assert cli("export", tmp_path / "model.npz", "--format", "onnx", "-o", tmp_path / output).status == 0
    assert_runtime_agrees(tmp_path / path, fitted(kind).network_, 30)


def test_missing_extra_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    fitted("network").save(tmp_path / "model.npz")
    done = cli("export", tmp_path / "model.npz", "--format", "onnx", "-o", tmp_path / "out")
    assert done.status != 0 and "[onnx]" in done.err and not (tmp_path / "out").exists()


def test_only_our_own_file_in_a_folder_is_replaced(tmp_path):
    pytest.importorskip("onnx")
    path = export_onnx(fitted("network"), tmp_path)
    assert export_onnx(fitted("quantiles"), tmp_path) == path
    path.write_text("mine")
    with pytest.raises(InputError, match="not written by drillnum"):
        export_onnx(fitted("network"), tmp_path)
    assert path.read_text() == "mine"
