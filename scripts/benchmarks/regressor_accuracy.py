"""Held-out RMSE of the table regressors on the real mud tables in $DRILLNUM_DATA/mud."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Options, peer
from benchmarks.regressors import peer_process
from drillnum import GaussianProcessRegressor, MELMRegressor, RBFRegressor
from drillnum.stats.metrics import rmse

LONG = True
TABLES = {  # two inputs, the target, and the group that is held out
    "niger-delta.csv": ("density_ppg", "funnel_s", "api_filtrate_ml", "well"),
    "marun-rheology.csv": ("density_pcf", "funnel_s", "pv_cp", "site"),
}
MODELS = {
    "`GaussianProcessRegressor()`": GaussianProcessRegressor(),
    "`RBFRegressor()`": RBFRegressor(),
    "`RBFRegressor(optimizer=None)`": RBFRegressor(optimizer=None),
    "`RBFRegressor(28)`": RBFRegressor(28),
    "`RBFRegressor(28, optimizer=None)`": RBFRegressor(28, None),
    "`RBFRegressor.as_published()`": RBFRegressor.as_published(),
    "`RBFRegressor.as_published(None)`": RBFRegressor.as_published(None),
    "`MELMRegressor()`": MELMRegressor(),
    "`MELMRegressor(optimizer=None)`": MELMRegressor(optimizer=None),
    "`MELMRegressor.as_published()`": MELMRegressor.as_published(),
    "`MELMRegressor.as_published(None)`": MELMRegressor.as_published(None),
}
PEER_ROWS = 1000  # scikit-learn's Gaussian process does not merge repeats, and would take an hour on more


def run(options: Options) -> Iterator[str]:
    pandas = peer("pandas")
    if not (pandas and peer("sklearn") and os.environ.get("DRILLNUM_DATA")):
        yield "This section needs pandas, scikit-learn and DRILLNUM_DATA."
        return
    from sklearn.dummy import DummyRegressor
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    protocols = {}
    for name, columns in TABLES.items():
        table = pandas.read_csv(Path(os.environ["DRILLNUM_DATA"], "mud", name))[list(columns)].dropna()
        table = table.sample(20, random_state=0) if options.smoke else table
        X, y, groups = table.iloc[:, :2].to_numpy(), table.iloc[:, 2].to_numpy(), table.iloc[:, 3]
        seeds, folds = (1, 2) if options.smoke else (5, 10)
        protocols[f"{name}, random"] = X, y, [KFold(folds, shuffle=True, random_state=seed) for seed in range(seeds)]
        protocols[f"{name}, by {columns[3]}"] = (
            X,
            y,
            [list(GroupKFold(min(groups.nunique(), 2 * folds)).split(X, y, groups))],
        )

    def error(model: Any, X: np.ndarray, y: np.ndarray, splits: list[Any]) -> str:
        if model is theirs and len(y) > PEER_ROWS:
            return "not run"
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return f"{np.mean([rmse(y, cross_val_predict(model, X, y, cv=split)) for split in splits]):.2f}"

    theirs = make_pipeline(StandardScaler(), peer_process(2))
    lines = [["Model", *protocols], ["---"] * (1 + len(protocols))]
    for name, model in {"Mean": DummyRegressor(), "scikit-learn's Gaussian process": theirs, **MODELS}.items():
        lines.append([name, *(error(model, *protocol) for protocol in protocols.values())])
    yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
