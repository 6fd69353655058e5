"""A paper's claims, with verdicts computed from the spread of a result over seeds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from drillnum.report import Spread

Verdict: TypeAlias = Literal["holds", "does not hold", "within noise"]

CONFIDENCE = 0.95
RULE = (
    "Each claim is turned into a margin that is positive when it is true, and measured under every seed. It holds if "
    f"the mean margin is above zero with {CONFIDENCE:.0%} confidence (one-sided Student t), does not hold if the mean "
    "is below zero with that confidence, and is within noise otherwise. The seeds share one data set, so a verdict "
    "is about this data, not about the papers' own, which are not public."
)


@dataclass(frozen=True)
class Claim:
    """One statement of a paper, tested under one protocol."""

    statement: str  # in our words
    protocol: str  # "paper's" or "leak-free"
    measure: str  # what the next two are, with its unit
    printed: float | str | None  # the paper's value
    ours: Spread  # ours, seed by seed
    margins: ArrayLike  # seed by seed, positive where the claim is true

    @property
    def verdict(self) -> Verdict:
        return judge(self.margins)


def judge(margins: ArrayLike) -> Verdict:
    """Apply RULE. One seed, or a margin that is undefined, shows nothing either way."""
    from scipy.special import stdtrit

    values = np.asarray(margins, dtype=np.float64)
    if values.size < 2 or not np.isfinite(values).all():
        return "within noise"
    noise = stdtrit(values.size - 1, CONFIDENCE) * values.std(ddof=1) / np.sqrt(values.size)
    if abs(values.mean()) <= noise:
        return "within noise"
    return "holds" if values.mean() > 0 else "does not hold"
