import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from support.mud import mud_table, unrelated_wells

from drillnum import FiltrationModel, InputError, load
from drillnum.datasets import simulate_mud
from drillnum.filtration import LastTest
from drillnum.filtration.inputs import without_tests
from drillnum.stats.metrics import rmse


@pytest.fixture(scope="module")
def model():
    return FiltrationModel(screen=False).fit(simulate_mud())


@pytest.fixture(scope="module")
def well():
    return simulate_mud(wells=1, checks=60, random_state=5)


def with_filtrate(checks, filtrate):
    return dataclasses.replace(checks, columns={**checks.columns, "filtrate": filtrate})


def test_density_may_be_given_in_any_unit(model):
    answers = [
        model.predict_check(d, 45)[:3] for d in ("10ppg", "74.80519 pcf", "1.198264sg", "1198.264 kg/m3", 1198.264)
    ]
    assert np.array(answers) == pytest.approx(np.tile(answers[0], (5, 1)), rel=1e-4)


@pytest.mark.parametrize(
    ("density", "funnel", "cause"),
    [
        ("69ppg", 45, "density is '69ppg'"),
        (9.2, 45, "write its unit"),
        ("9.2", 45, "not a number and a unit"),
        ("9,2ppg", 45, "not a number and a unit"),
        ("9.2psi", 45, "not a number and a unit"),
        ("9.2ppg", 4, "faster than water"),
        ("9.2ppg", np.nan, "not a finite number"),
    ],
)
def test_impossible_readings_are_refused(model, density, funnel, cause):
    with pytest.raises(InputError, match=cause):
        model.predict_check(density, funnel)


def test_a_density_of_69_ppg_in_a_table_names_its_line():
    with pytest.raises(InputError, match="line 4: density is 8268"):
        FiltrationModel().fit(mud_table([1100, 1150, 8268, 1200], 45, 6))


def test_a_row_never_sees_its_own_test_or_a_later_one(model, well):
    changed = well.columns["filtrate"].copy()
    changed[30:] *= 3
    before, after = model.predict(well), model.predict(with_filtrate(well, changed))
    np.testing.assert_array_equal(np.array(before[:3])[:, :31], np.array(after[:3])[:, :31])
    assert after.filtrate_ml[31] > 1.5 * before.filtrate_ml[31]


def test_blank_rows_are_filled_from_the_last_test(model, well):
    filtrate = well.columns["filtrate"].copy()
    filtrate[11:] = np.nan
    predicted = model.predict(with_filtrate(well, filtrate))
    density, funnel = well.columns["density"], well.columns["funnel_viscosity"]
    by_hand = model.predict_check(density[15], funnel[15], LastTest(filtrate[10], density[10], funnel[10]))
    assert [column[15] for column in predicted[:3]] == pytest.approx(by_hand[:3])
    assert list(predicted.basis[:2]) == ["no_test", "tracked"]


def test_the_answer_starts_from_the_last_test_and_moves_with_the_mud(model):
    last = LastTest(7.0, "80pcf", 45)
    unchanged = model.predict_check("80pcf", 45, last)
    assert unchanged.filtrate_ml == pytest.approx(7, rel=0.05)
    assert model.predict_check("88pcf", 45, last).filtrate_ml > 1.1 * unchanged.filtrate_ml
    assert model.predict_check("80pcf", 55, last).filtrate_ml < 0.95 * unchanged.filtrate_ml
    alone = model.predict_check("80pcf", 45, LastTest(12.0))
    assert alone.basis == "test_alone"
    assert model.predict_check("80pcf", 45).filtrate_ml < alone.filtrate_ml < 12


def test_without_a_relation_across_wells_it_answers_with_the_mean_and_a_wide_interval():
    checks = unrelated_wells()
    model = FiltrationModel().fit(checks)
    untested, tracked = model.predict_check(1200, 60), model.predict_check(1200, 60, LastTest(7, 1205, 61))
    assert untested.filtrate_ml == pytest.approx(checks.columns["filtrate"].mean())
    assert untested.high_ml - untested.low_ml > 4 * (tracked.high_ml - tracked.low_ml)


def test_rows_outside_the_training_data_are_flagged_and_widened(model):
    assert not model.predict(simulate_mud()).out_of_range.any()
    inside, outside = model.predict_check("140pcf", 60), model.predict_check("190pcf", 60)
    assert (inside.out_of_range, outside.out_of_range) == (False, True)
    assert (outside.high_ml + 1) / (outside.low_ml + 1) > 1.2 * (inside.high_ml + 1) / (inside.low_ml + 1)
    assert model.predict_check("80pcf", 45, LastTest(200)).out_of_range


def test_a_check_without_a_density_is_blank_but_its_test_counts(model):
    predicted = model.predict(mud_table([np.nan, 1300], 45, [9, np.nan]))
    assert np.isnan(predicted.filtrate_ml[0])
    assert predicted.filtrate_ml[1] == pytest.approx(model.predict_check(1300, 45, LastTest(9)).filtrate_ml)
    assert len(model.predict(mud_table([], [], [])).basis) == 0


@pytest.mark.parametrize("name", ["default", "rbf", "rbf-go", "melm"])
def test_a_constant_target_and_a_near_constant_input(name):
    model = FiltrationModel(name).fit(mud_table([1200, 1200.0000000000002, 1200], [45, 45, 50], 6))
    answer = model.predict_check(1210, 45)
    assert answer.filtrate_ml == pytest.approx(6)
    assert answer.out_of_range
    assert answer.low_ml < 6 < answer.high_ml


def test_repeated_inputs_and_fewer_rows_than_centres():
    model = FiltrationModel("rbf").fit(mud_table([1281, 1281, 1442], [45, 45, 50], [5, 7, 10]))
    assert model.predict_check(1281, 45).filtrate_ml == pytest.approx(6, abs=0.3)
    with pytest.raises(InputError, match="has 2 checks with a density"):
        FiltrationModel().fit(mud_table([1281, 1281, 1442], 45, [5, 7, np.nan]))


@pytest.mark.parametrize("name", ["default", "rbf", "melm"])
def test_volumes_are_ordered_and_never_negative(name):
    rng = np.random.default_rng(0)
    density = rng.uniform(1000, 2000, 80)
    checks = mud_table(density, rng.uniform(30, 90, 80), np.maximum(density / 20 - 75, 0), rng.integers(5, size=80))
    far = mud_table(rng.uniform(600, 3500, 500), rng.uniform(26, 300, 500), rng.choice([0, 1, 400], 500))
    filtrate, low, high, *_ = FiltrationModel(name, screen=False).fit(checks).predict(far)
    assert np.all((low >= 0) & (low <= filtrate) & (filtrate <= high))


def test_a_further_input_is_used_and_carried_over_blanks():
    rng = np.random.default_rng(0)
    solids = np.repeat(rng.uniform(2, 20, 100), 2)
    typed = np.where(np.arange(200) % 2, np.nan, solids)
    checks = mud_table(rng.normal(1200, 5, 200), 45, 2 + solids, np.arange(200) // 20, solids=typed)
    model = FiltrationModel(further_inputs=["solids"], screen=False).fit(checks)
    assert rmse(2 + solids, model.predict(without_tests(checks)).filtrate_ml) < 0.2 * solids.std()
    assert model.predict_check(1200, 45, further={"solids": 10}).filtrate_ml == pytest.approx(12, rel=0.1)
    with pytest.raises(InputError, match="further inputs are"):
        model.predict_check(1200, 45)
    with pytest.raises(InputError, match="which is the answer"):
        FiltrationModel(further_inputs=["filtrate"]).fit(checks)


def test_the_screen_lists_the_lines_that_it_dropped():
    checks = simulate_mud(wells=4, checks=120)
    checks.columns["filtrate"][10] *= 10
    assert checks.line[10] in FiltrationModel().fit(checks).trained_on_["screened_lines"]
    assert len(FiltrationModel(screen=False).fit(checks).trained_on_["screened_lines"]) == 0


def test_a_lost_decimal_point_does_not_move_the_mean():
    checks = unrelated_wells(wells=8, checks=20)
    mean = checks.columns["filtrate"].mean()
    checks.columns["filtrate"][10] *= 100
    assert np.expm1(FiltrationModel().fit(checks).settings_["mean_level"]) == pytest.approx(mean, rel=0.01)


def test_the_papers_models_take_no_last_test(well):
    model = FiltrationModel("rbf", screen=False).fit(well)
    X = np.column_stack([well.columns["density"], well.columns["funnel_viscosity"]])
    assert model.predict(well).filtrate_ml == pytest.approx(model.regressor_.predict(X))
    with pytest.raises(InputError, match="do not use a last test"):
        model.predict_check(1200, 45, LastTest(6))


def test_one_last_test_cannot_serve_several_wells(model):
    with pytest.raises(InputError, match="several wells"):
        model.predict(simulate_mud(wells=2, checks=10), LastTest(6))


def test_a_saved_model_predicts_the_same_without_scipy(model, well, tmp_path):
    model.save(tmp_path / "model.npz")
    np.testing.assert_array_equal(load(tmp_path / "model.npz").predict(well)[:3], model.predict(well)[:3])
    code = "import sys, drillnum; drillnum.load(sys.argv[1]).predict_check('10ppg', 45); print('scipy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "model.npz"], capture_output=True, text=True)
    assert done.stdout.strip() == "False", done.stderr


def test_a_file_whose_shapes_disagree_is_refused(model, tmp_path):
    model.save(tmp_path / "model.npz")
    broken = load(tmp_path / "model.npz")
    broken.settings_["change_weight"] = np.zeros(2)
    broken.save(tmp_path / "model.npz")
    with pytest.raises(InputError, match="change_weight"):
        load(tmp_path / "model.npz")
