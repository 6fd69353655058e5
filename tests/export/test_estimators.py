"""The examples of the estimators and of the filtration model give Python's answers on the user's own data."""

import copy
import dataclasses
import math

import numpy as np
import pytest
from support.exports import as_csv, fitted, make, run_example, table

from drillnum import BiLSTMRegressor, FiltrationModel, InputError
from drillnum.datasets import simulate_mud
from drillnum.export import export_c
from drillnum.io import write_mud_checks


def built(model, folder, **options):
    export_c(model, folder, **options)
    make(folder, "CFLAGS=")
    return folder


def rows_as_csv(rows):
    return "".join(",".join(map(str, row)) + "\r\n" for row in [range(len(rows[0])), *rows])


@pytest.mark.parametrize("kind", ["rbf", "melm", "gp"])
def test_regressor_takes_raw_units(tmp_path, kind):
    X, _ = table()
    got = run_example(built(fitted(kind), tmp_path), rows_as_csv([*X, [np.nan, 1], [1, 1]]).replace("nan", '""'))
    np.testing.assert_allclose(got["prediction"][:-2], fitted(kind).predict(X), rtol=1e-10)
    assert np.isnan(got["prediction"][-2])


def test_float_is_refused_when_rounding_would_spoil_the_model(tmp_path):
    model = copy.copy(fitted("rbf"))
    model.centers_, model.widths_ = np.array([[0.1, 0.1], [0.1 + 1e-7, 0.1]]), np.ones(2)
    model.weights_ = np.array([1e7, -1e7])
    with pytest.raises(InputError, match="precision double"):
        export_c(model, tmp_path, precision="float")
    assert not any(tmp_path.iterdir())


def test_one_unit_agrees_with_a_hand_calculation_in_both_directions(tmp_path):
    steps = [1.0, 0.0, -2.0]
    model = BiLSTMRegressor((1,), epochs=1, dtype="float64").fit([steps, steps], [0, 1])
    model.weights_ = np.sin(np.arange(27.0) + 1)
    blocks, head = model.weights_[:24].reshape(2, 3, 4), model.weights_[24:]

    def final_state(block, inputs):
        h = cell = 0.0
        for x in inputs:
            f, i, c, o = block[0] * h + block[1] * x + block[2]
            cell = cell / (1 + math.exp(-f)) + math.tanh(c) / (1 + math.exp(-i))
            h = math.tanh(cell) / (1 + math.exp(-o))
        return h

    by_hand = head @ [final_state(blocks[0], steps), final_state(blocks[1], steps[::-1]), 1]
    got = run_example(built(model, tmp_path), rows_as_csv([[x] for x in steps * 2]))["output_1"]
    assert got[0] == got[3] == pytest.approx(by_hand, abs=1e-14) == model.predict([steps])[0]


@pytest.mark.parametrize("precision", ["float", "double"])
def test_filtration_follows_each_wells_tests(tmp_path, precision):
    def with_solids(checks):
        solids = np.where(np.arange(len(checks)) % 5 < 3, np.nan, checks.columns["density"] / 100)
        wells = np.char.add(checks.well.astype(str), ', "north"')
        return dataclasses.replace(checks, columns={**checks.columns, "solids": solids}, well=wells)

    training = with_solids(simulate_mud(wells=4, checks=120))
    model = FiltrationModel(further_inputs=["solids"]).fit(training)
    folder = built(model, tmp_path, precision=precision)
    unseen = with_solids(simulate_mud(wells=6, checks=150, test_every=3, random_state=5))
    unseen.columns["density"][[9, 10]] = np.nan
    got, wanted = run_example(folder, as_csv(write_mud_checks, unseen)), model.predict(unseen)
    for name in "filtrate_ml", "low_ml", "high_ml":
        np.testing.assert_allclose(got[name], getattr(wanted, name), rtol=1e-5 if precision == "float" else 1e-10)
    assert got["out_of_range"].tolist() == wanted.out_of_range.tolist()
    assert got["basis"].tolist() == wanted.basis.tolist()
    assert set(got["basis"]) == {"no_test", "test_alone", "tracked"} and 0 < got["out_of_range"].mean() < 1


def test_float_does_not_flag_the_ends_of_the_training_range(tmp_path):
    model, training = fitted("filtration"), simulate_mud(wells=4, checks=120)
    rows = np.column_stack([training.columns[name] for name in ("density", "funnel_viscosity", "filtrate")])
    text = rows_as_csv(rows).replace("0,1,2", "density_kg_per_m3,funnel_viscosity_s_per_qt,filtrate_ml", 1)
    got = run_example(built(model, tmp_path, precision="float"), text)
    assert not got["out_of_range"].any()


def test_filtration_gives_no_volume_for_an_impossible_mud(tmp_path):
    text = "density_kg_per_m3,funnel_viscosity_s_per_qt\n9.2,45\n1100,10\n1100,inf\n1100,45\n"
    got = run_example(built(fitted("filtration"), tmp_path), text)
    assert np.isnan(got["filtrate_ml"]).tolist() == [True, True, True, False]
    assert got["out_of_range"][:3].all()


def test_vectors_hold_no_training_row(tmp_path):
    export_c(fitted("gp"), tmp_path)
    vectors = (tmp_path / "check/vectors.h").read_text()
    assert not any(str(value) in vectors for value in table()[0].ravel())
