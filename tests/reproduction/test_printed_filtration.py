"""The paper's derived numbers follow from its printed inputs, under our reading of its formulas."""

import pytest

from drillnum.reproduction.filtration import printed
from drillnum.stats import metrics

MODELS = list(printed.OFI)


@pytest.mark.parametrize("subset", ["train", "test"])
@pytest.mark.parametrize("model", MODELS)
def test_performance_index(subset, model):
    _, _, rrmse, r_squared, pi, _ = printed.MEASURES[subset][model]
    assert metrics.performance_index(rrmse, r_squared**0.5) == pytest.approx(pi, abs=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_overfitting_index_needs_the_rows_before_the_screen(model):
    pis = [printed.MEASURES[subset][model][4] for subset in ("train", "test")]
    assert round(metrics.overfitting_index(*pis, printed.TRAINING_ROWS, printed.TEST_ROWS), 4) == printed.OFI[model]
    screened = printed.TRAINING_ROWS - printed.OUTLIERS
    assert abs(metrics.overfitting_index(*pis, screened, printed.TEST_ROWS) - printed.OFI[model]) > 1e-4


def test_scores_match_but_for_the_training_are():
    ours = {}
    for subset, table in printed.MEASURES.items():
        rows = [dict(zip(metrics.SCORED_MEASURES, table[model], strict=True)) for model in MODELS]
        ours[subset] = [tuple(scores.values()) for scores in metrics.rank_scores(rows)]
    assert ours["test"] == [printed.SCORES["test"][model] for model in MODELS]
    assert [row[1:] for row in ours["train"]] == [printed.SCORES["train"][model][1:] for model in MODELS]
    assert [row[0] for row in ours["train"]] == [2, 3, 3, 4]  # the paper prints 1 for all four
    assert [sum(a + b) for a, b in zip(ours["train"], ours["test"], strict=True)] == [17, 31, 33, 46]
