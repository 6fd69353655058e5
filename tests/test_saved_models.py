"""A model file that a release saved must open, and answer the same, in every later release.

tests/data/models/vN holds small models of format version N, trained on simulated data, with `inputs.npz` and the
`answers.npz` that they gave then. Never regenerate these files.
"""

from pathlib import Path

import numpy as np
import pytest

import drillnum
from drillnum._base.archive import FORMAT_VERSION
from drillnum._base.model import Model

MODELS = Path(__file__).parent / "data" / "models"
FILES = sorted(MODELS.glob("v*/*-model.npz"))


def answer(model, inputs):
    if isinstance(model, drillnum.LossForecaster):
        channels = dict(zip(inputs["log_channels"].tolist(), inputs["log_values"], strict=True))
        return np.array(model.predict(drillnum.Log("well", inputs["log_time"], channels)))[1:]
    if isinstance(model, drillnum.FiltrationModel):
        columns = dict(zip(("density", "funnel_viscosity", "filtrate"), inputs["mud_values"], strict=True))
        rows = np.arange(len(columns["density"]))
        checks = drillnum.MudChecks("mud", columns, np.full(len(rows), "A"), 86400.0 * rows, rows)
        return np.array(model.predict(checks)[:4])
    if isinstance(model, drillnum.BiLSTMRegressor):
        return model.predict(inputs["windows"])
    return (model.transform if isinstance(model, drillnum.MinMaxScaler) else model.predict)(inputs["table"])


@pytest.mark.parametrize("kernel", ["", "numpy"])
@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_file_answers_as_it_did(path, kernel, monkeypatch, tmp_path):
    monkeypatch.setenv("DRILLNUM_KERNEL", kernel)
    drillnum.load(path).save(tmp_path / "again.npz")
    with np.load(path.with_name("inputs.npz")) as inputs, np.load(path.with_name("answers.npz")) as answers:
        for model in (drillnum.load(path), drillnum.load(tmp_path / "again.npz")):
            np.testing.assert_allclose(answer(model, inputs), answers[path.stem], atol=1e-4)  # float32 rounding


def test_every_kind_of_model_has_a_file_of_the_present_format():
    public = [getattr(drillnum, name) for name in drillnum.__all__]
    kinds = {kind for kind in public if isinstance(kind, type) and issubclass(kind, Model)}
    assert {type(drillnum.load(path)) for path in FILES if path.parent.name == f"v{FORMAT_VERSION}"} == kinds
