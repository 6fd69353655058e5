import dataclasses

import numpy as np
import pytest
from support.mud import mud_table, unrelated_wells

from drillnum import FiltrationModel, InputError, read_mud_checks
from drillnum.datasets import simulate_mud
from drillnum.filtration.evaluation import evaluate

UNSCREENED = {"default": FiltrationModel(screen=False)}


def test_the_default_beats_the_mean_where_the_relation_carries():
    scores = evaluate(simulate_mud(), UNSCREENED).scores()
    untested, tracked = scores["new_well"], scores["new_well_tracked"]
    assert untested["default"]["rmse_ml"] < 0.7 * untested["mean"]["rmse_ml"]
    assert tracked["default"]["rmse_ml"] < min(tracked["last test"]["rmse_ml"], untested["default"]["rmse_ml"])
    assert all(0.73 <= protocol["default"]["coverage"] <= 0.87 for protocol in (untested, tracked))


def test_random_rows_flatter_a_model_that_has_only_learned_the_wells():
    models = {"rbf": FiltrationModel("rbf", screen=False), **UNSCREENED}
    scores = evaluate(unrelated_wells(wells=8, checks=20), models).scores()
    random, new = ({name: s["rmse_ml"] for name, s in scores[p].items()} for p in ("random_rows", "new_well"))
    assert random["rbf"] < 0.7 * random["mean"]
    assert new["rbf"] > 2 * random["rbf"]
    assert new["default"] < 1.05 * new["mean"]


def test_a_held_out_wells_tests_reach_only_its_later_days():
    checks = simulate_mud(wells=4, checks=80)
    first = np.flatnonzero(checks.well == "SIM-01")
    filtrate = checks.columns["filtrate"].copy()
    filtrate[first[6:]] *= 2  # from the first check of the third day
    changed = dataclasses.replace(checks, columns={**checks.columns, "filtrate": filtrate})
    before, after = (evaluate(table).predictions for table in (checks, changed))
    np.testing.assert_array_equal(before["new_well"]["default"][first], after["new_well"]["default"][first])
    for name in ("default", "last test"):
        was, now = before["new_well_tracked"][name][first, 0], after["new_well_tracked"][name][first, 0]
        np.testing.assert_array_equal(was[:9], now[:9])
        assert np.isnan(now[:3]).all()
        assert now[9] > was[9]


def test_too_little_data_is_refused():
    with pytest.raises(InputError, match="has 5 complete checks"):
        evaluate(mud_table(1200, np.arange(40, 45), 6))
    with pytest.raises(InputError, match="largest well held out"):
        evaluate(mud_table(1200, np.arange(40, 52), 6, ["A"] * 11 + ["B"]))


def test_real_wells(real_data):
    scores = evaluate(read_mud_checks(real_data / "mud" / "niger-delta.csv")).scores()
    untested, tracked = scores["new_well"], scores["new_well_tracked"]
    assert untested["mean"]["rmse_ml"] == pytest.approx(3.22, abs=0.005)
    assert tracked["last test"]["rmse_ml"] == pytest.approx(1.46, abs=0.005)
    assert untested["default"]["rmse_ml"] <= 3.25
    assert tracked["default"]["rmse_ml"] <= 1.35
    assert all(0.73 <= protocol["default"]["coverage"] <= 0.87 for protocol in (untested, tracked))
