"""The claims of [LC], each as a margin that is positive when it is true."""

from collections.abc import Iterator

import numpy as np

from drillnum._base.events import EVENT_KINDS
from drillnum._base.types import Array
from drillnum.reference.wavelet import METHODS as THRESHOLDS
from drillnum.report import Spread
from drillnum.reproduction.claims import Claim
from drillnum.reproduction.loss import printed
from drillnum.reproduction.loss.experiments import BASELINES, BEST, MODELS
from drillnum.reproduction.loss.protocols import PROTOCOLS, Protocol
from drillnum.reproduction.loss.results import Results

_STRONGEST = "standpipe_pressure"


def claims(r: Results) -> list[Claim]:
    """Each claim under the paper's protocol, followed by the same under the leak-free one."""
    found = [claim for protocol in PROTOCOLS for claim in _claims(r, protocol)]
    order = [claim.statement for claim in found]
    return sorted(found, key=lambda claim: order.index(claim.statement))


def _claims(r: Results, protocol: Protocol) -> Iterator[Claim]:
    def above(statement: str, measure: str, theirs: float | str | None, ours: Array | float, bar: float = 0.0) -> Claim:
        by_seed = np.broadcast_to(ours, len(r.seeds))
        return Claim(statement, protocol.name, measure, theirs, Spread(by_seed), by_seed - bar)

    def score(model: str, measure: str = "rmse", part: str = "test") -> Array:
        return r.values("models", protocol, part, model, measure)

    def gap(model: str) -> Array:
        return score(model, "r2", "train") - score(model, "r2")

    train, test = printed.MEASURES["train"], printed.MEASURES["test"]
    best, fall = MODELS[BEST], "Fall in test RMSE (%)"
    yield above(f"{best} is as accurate as printed", "Test R²", test[BEST][1], score(BEST, "r2"), test[BEST][1])
    yield above(f'{best} beats "no change"', fall, None, _percent_below(score(BEST), score("no_change")))
    naive = np.min([score(baseline) for baseline in BASELINES], axis=0)
    yield above(f"{best} beats every naive forecast", fall, None, _percent_below(score(BEST), naive))
    for better, worse in ((BEST, "lstm"), (BEST, "bilstm"), (BEST, "woa"), ("bilstm", "lstm")):
        theirs = round(100 * (1 - test[better][0] / test[worse][0]), 1)
        yield above(
            f"{MODELS[better]} beats {MODELS[worse]}", fall, theirs, _percent_below(score(better), score(worse))
        )
    yield above(
        "Tuning lessens overfitting",
        "BiLSTM's gap between training and test R², less the tuned one's",
        train["bilstm"][1] - test["bilstm"][1] - (train[BEST][1] - test[BEST][1]),
        gap("bilstm") - gap(BEST),
    )
    for rivals, names, theirs_lead in ((("ga", "pso"), "GA and PSO", "above 0"), (("random",), "random search", None)):
        rival = np.min([r.fitness(protocol, method) for method in rivals], axis=0)
        lead = _percent_below(r.fitness(protocol, BEST), rival)
        yield above(f"The improved WOA ends lower than {names}", "Its lead in fitness (%)", theirs_lead, lead)
    for kind in EVENT_KINDS:
        share = printed.PERCENT_WITHIN[kind]
        statement = f"On a {kind}, as many errors as printed are within {printed.TOLERANCE} m³"
        yield above(statement, "Share of test windows (%)", share, r.percent_within(protocol, kind, BEST), share)

    # These two cannot be put to logs that lack the channels.
    strengths = {name: abs(rho) for name, rho in r.ranking(protocol).items()}
    if _STRONGEST in strengths and len(strengths) > 1:
        their_lead = printed.SPEARMAN[_STRONGEST] - printed.SPEARMAN["torque"]
        ours = strengths.pop(_STRONGEST) - max(strengths.values())
        yield above("Standpipe pressure correlates most", "Its lead in |Spearman|", their_lead, ours)
    errors = r.values("inputs", protocol, "rmse")
    if errors.shape[1] > printed.INPUTS + 1:
        lead = _percent_below(errors[:, printed.INPUTS], np.delete(errors, printed.INPUTS, axis=1).min(axis=1))
        yield above("Seven inputs give the lowest error", "Their lead in validation RMSE (%)", "above 0", lead)

    snr = r.thresholds[protocol.whole_series][0]
    fixed = THRESHOLDS.index("fixed")
    wins = 100 * float(np.mean(snr[fixed] > np.delete(snr, fixed, axis=0).max(axis=0)))
    yield above("The fixed threshold mostly has the best SNR", "Share of channels (%)", "above 50", wins, 50)


def _percent_below(error: Array, other: Array) -> Array:
    return 100 * (1 - np.divide(error, other, out=np.full(len(error), np.nan), where=other > 0))
