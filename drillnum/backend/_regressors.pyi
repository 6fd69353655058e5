from collections.abc import Sequence

from drillnum._base.types import Array

def rbf_predict(
    X: Array, center: Array, gain: Array, centers: Array, widths: Array, weights: Array, intercept: float
) -> Array: ...
def melm_predict(
    X: Array, center: Array, gain: Array, hidden_weights: Array, hidden: Sequence[int], weights: Array, intercept: float
) -> Array: ...
def gp_predict(
    X: Array, center: Array, gain: Array, points: Array, lengths: Array, weights: Array, intercept: float
) -> Array: ...
