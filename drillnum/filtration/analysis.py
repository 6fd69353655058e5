"""The checks that [FV] runs on a model: split ratio, noise and an unseen well. Any regressor will do."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum._base.validation import as_table, as_target, check_positive, check_whole, make_generator
from drillnum.filtration.folds import random_split
from drillnum.filtration.interpret import as_function
from drillnum.stats.metrics import error_measures, rmse
from drillnum.stats.summary import summary_statistics

TEST_SHARES = (0.3, 0.2, 0.1)
NOISE_LEVELS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


def split_sensitivity(
    regressor: Any,
    X: Any,
    y: Any,
    test_shares: Sequence[float] = TEST_SHARES,
    repeats: int = 5,
    wells: Any = None,
    random_state: Any = 0,
) -> dict[str, Array]:
    """Refit copies of `regressor` on random splits of the rows, [FV] Figure 5, or of the `wells` that they are from.

    Returns the "train" and "test" RMSE, and that of the training "mean" on the test rows, each (shares, repeats).
    """
    table = as_table(X)
    target, rng = as_target(y, len(table)), make_generator(random_state)
    units = np.arange(len(target)) if wells is None else np.asarray(wells)
    if units.shape != target.shape or len(np.unique(units)) < 2:
        raise InputError("A split needs at least two rows, or two wells with one name given for each row.")
    if not all(0 < share < 1 for share in test_shares):
        raise InputError(f"test_shares is {test_shares!r}. Give shares between 0 and 1.")
    shape = len(test_shares), check_whole(repeats, "repeats")
    errors = {name: np.empty(shape) for name in ("train", "test", "mean")}
    for cell in np.ndindex(shape):
        test = random_split(units, test_shares[cell[0]], rng)
        predicted = type(regressor)(**regressor.get_params(deep=False)).fit(table[~test], target[~test]).predict(table)
        errors["train"][cell] = rmse(target[~test], predicted[~test])
        errors["test"][cell] = rmse(target[test], predicted[test])
        errors["mean"][cell] = rmse(target[test], np.full(test.sum(), target[~test].mean()))
    return errors


def noise_robustness(
    model: Any,
    X: Any,
    y: Any,
    X_train: Any,
    levels: Sequence[float] = NOISE_LEVELS,
    repeats: int = 5,
    random_state: Any = 0,
) -> dict[str, Array]:
    """Add Gaussian noise to the inputs, [FV] Figure 12. Returns each of `error_measures` by level, over all repeats.

    Deviation: the paper does not say what its percentages are of. Here the noise's standard deviation is the level
    times that of the column in `X_train`. The paper perturbs its training rows; pass held-out ones as `X`.
    """
    predict, table = as_function(model), as_table(X)
    target = np.tile(as_target(y, len(table)), check_whole(repeats, "repeats"))
    table = np.tile(table, (repeats, 1))
    # One draw serves every level, so that the curve shows the level and not the luck of the draw.
    noise = make_generator(random_state).standard_normal(table.shape) * as_table(X_train, "X_train").std(axis=0)
    sizes = [check_positive(level, "A noise level", or_zero=True) for level in levels]
    rows = [error_measures(target, predict(table + size * noise)) for size in sizes]
    return {name: np.array([row[name] for row in rows]) for row in rows[:1] for name in row}


def verify_on_well(model: Any, X: Any, y: Any, X_train: Any, y_train: Any) -> dict[str, Any]:
    """Score a well that took no part in training, [FV] Table 7 and Figure 15.

    Returns "predicted", "measures", the training mean's RMSE as "mean_rmse", the "statistics" of each input and
    then of the target, and "out_of_range", true for each row with an input outside the training range.
    """
    table, seen = as_table(X), as_table(X_train, "X_train")
    target = as_target(y, len(table))
    predicted = np.asarray(as_function(model)(table))
    return {
        "predicted": predicted,
        "measures": error_measures(target, predicted),
        "mean_rmse": rmse(target, np.full(len(target), as_target(y_train, len(seen), "y_train").mean())),
        "statistics": [summary_statistics(column) for column in (*table.T, target)],
        "out_of_range": ((table < seen.min(axis=0)) | (table > seen.max(axis=0))).any(axis=1),
    }
