"""The claims of [FV], each as a margin that is positive when it is true."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from drillnum._base.types import Array
from drillnum.filtration.analysis import NOISE_LEVELS
from drillnum.filtration.training import PAPER_MODELS
from drillnum.report import Spread
from drillnum.reproduction.claims import Claim
from drillnum.reproduction.filtration import printed
from drillnum.reproduction.filtration.results import MEAN, Results
from drillnum.reproduction.filtration.trial import BEST, PROTOCOLS
from drillnum.stats.metrics import pearson

_NOISE = NOISE_LEVELS.index(0.25)


def claims(r: Results) -> list[Claim]:
    """Each claim under the paper's protocol, followed by the same under the leak-free one."""
    by_protocol = (_claims(r, protocol) for protocol in PROTOCOLS)
    return [claim for pair in zip(*by_protocol, strict=True) for claim in pair]


def _claims(r: Results, protocol: str) -> Iterator[Claim]:
    def above(statement: str, measure: str, theirs: float | str | None, ours: Array, bar: float = 0.0) -> Claim:
        return Claim(statement, protocol, measure, theirs, Spread(ours), ours - bar)

    def rmse(model: str) -> Array:
        return r.measure(protocol, "test", model, "rmse")

    def their_rmse(model: str) -> float:
        return printed.MEASURES["test"][model][1]

    def noise_loss(model: str) -> Array:
        curve = r.values(protocol, "noise", model)
        return curve[:, 0] - curve[:, _NOISE]

    yield above(
        "RBFNN-GO predicts better than the mean",
        "The mean's test RMSE less its own (mL)",
        None,
        rmse(MEAN) - rmse(BEST),
    )
    yield above(
        f"RBFNN-GO predicts almost exactly (R² of {printed.UNSEEN_R2} or more, its lowest in the paper)",
        "Test R² (Pearson)",
        printed.MEASURES["test"][BEST][3],
        r.measure(protocol, "test", BEST, "pearson_r2"),
        printed.UNSEEN_R2,
    )
    yield above(
        "RBFNN-GO is the most accurate of the four", "Its lead in test RMSE (mL)", _lead(their_rmse), _lead(rmse)
    )
    for plain in ("rbf", "melm"):
        tuned = f"{plain}-go"
        statement = f"The growth optimizer improves {PAPER_MODELS[plain]}"
        yield above(
            statement, "Fall in test RMSE (mL)", their_rmse(plain) - their_rmse(tuned), rmse(plain) - rmse(tuned)
        )
    ofi = _lead(lambda model: r.overfitting_index(protocol, model))
    yield above("RBFNN-GO has the lowest overfitting index", "Its lead in OFI", _lead(printed.OFI.get), ofi)
    score = _lead(lambda model: -r.total_score(protocol, model))
    yield above(
        "RBFNN-GO has the highest total score", "Its lead in points", _lead(lambda m: -printed.TOTAL_SCORE[m]), score
    )
    yield above("RBFNN-GO loses least to noise", "Its lead in R² lost at 25% noise", "above 0", _lead(noise_loss))

    by_ratio = r.values(protocol, "splits", "test").mean(axis=2)
    yield above(
        "90/10 is the best split",
        "Its lead in test RMSE (mL)",
        "above 0",
        by_ratio[:, :-1].min(axis=1) - by_ratio[:, -1],
    )
    training = [trial["rows"]["screened"] for trial in r.trials[protocol]]
    weaker = np.array([np.min([pearson(column, r.y[rows]) for column in r.X[rows].T]) for rows in training])
    yield above(
        "Filtrate rises with both density and viscosity", "The lower Pearson R, training rows", "above 0", weaker
    )
    density, viscosity = r.importance(protocol).T
    yield above(
        "Viscosity matters more than density", "Difference in mean |Shapley value| (mL)", "above 0", viscosity - density
    )
    corner = np.array([_depth_in_corner(surface) for surface in r.values(protocol, "dependence", "values")])
    yield above(
        "Predicted filtrate peaks at high density and low viscosity",
        "The peak's depth in that quadrant (share of range)",
        "above 0",
        corner,
    )

    unseen_gain = r.values(protocol, "unseen", "mean_rmse") - r.values(protocol, "unseen", "measures", "rmse")
    yield above("On an unseen well RBFNN-GO beats the mean", "The mean's RMSE less its own (mL)", None, unseen_gain)
    yield above(
        "On an unseen well RBFNN-GO is as accurate as printed",
        "R² (Pearson) on the well",
        printed.UNSEEN_R2,
        r.values(protocol, "unseen", "measures", "pearson_r2"),
        printed.UNSEEN_R2,
    )


def _lead(cost: Callable[[str], Any]) -> Any:
    """By how much RBFNN-GO's cost lies below that of the best other model."""
    return np.min([cost(model) for model in PAPER_MODELS if model != BEST], axis=0) - cost(BEST)


def _depth_in_corner(surface: Array) -> float:
    density, viscosity = np.divide(np.unravel_index(np.argmax(surface), surface.shape), np.subtract(surface.shape, 1))
    return float(min(density - 0.5, 0.5 - viscosity))
