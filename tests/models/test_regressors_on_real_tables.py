"""Held-out accuracy on the public mud tables. The `regressor_accuracy` benchmark section runs more fold seeds."""

import numpy as np
import pytest

from drillnum import GaussianProcessRegressor, MELMRegressor, RBFRegressor
from drillnum.stats.metrics import rmse

TABLES = {
    "niger-delta.csv": ("density_ppg", "funnel_s", "api_filtrate_ml"),
    "marun-rheology.csv": ("density_pcf", "funnel_s", "pv_cp"),
}


def held_out_rmse(model, folder, name, folds):
    table = np.genfromtxt(folder / "mud" / name, delimiter=",", names=True, usecols=TABLES[name])
    values = np.column_stack([table[column] for column in TABLES[name]])
    values = values[np.isfinite(values).all(axis=1)]
    X, y = values[:, :2], values[:, 2]
    fold_of_row, predicted = np.random.default_rng(0).permutation(len(y)) % folds, np.empty(len(y))
    for fold in range(folds):
        held = fold_of_row == fold
        predicted[held] = model.fit(X[~held], y[~held]).predict(X[held])
    return rmse(y, predicted)


def test_rbf_hybrid_is_within_five_percent_of_the_gaussian_process(real_data):
    process = held_out_rmse(GaussianProcessRegressor(), real_data, "niger-delta.csv", 10)
    assert process < 2.0
    assert held_out_rmse(RBFRegressor(), real_data, "niger-delta.csv", 10) < 1.05 * process


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("hybrid", [RBFRegressor(), RBFRegressor(28), MELMRegressor()], ids=repr)
def test_a_hybrid_beats_its_plain_model(real_data, name, hybrid):
    plain = hybrid.copy_with(optimizer=None)
    assert held_out_rmse(hybrid, real_data, name, 10) < held_out_rmse(plain, real_data, name, 10)
