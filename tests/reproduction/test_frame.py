import json

import numpy as np
import pytest

from drillnum.report import Section, Source, Spread, Table
from drillnum.reproduction.claims import Claim, judge
from drillnum.reproduction.run import Reproduction
from drillnum.reproduction.study import Budget, Findings, Step, Study


@pytest.mark.parametrize(
    ("margins", "verdict"),
    [
        ([1, 2, 3], "holds"),  # t = 3.46, above the 2.92 of two degrees of freedom
        ([0.5, 1.5, 2.5], "within noise"),  # t = 2.60
        ([-1, -2, -3], "does not hold"),
        ([0, 0], "within noise"),
        ([5], "within noise"),
        ([5, 5, np.nan], "within noise"),
    ],
)
def test_verdicts(margins, verdict):
    assert judge(margins) == verdict


def toy_study(calls, checksum="abc", stop_at=None):
    def step(number):
        def work(context):
            if number == stop_at:
                raise KeyboardInterrupt
            calls.append(number)
            return {"values": np.array([number + len(context.results), np.nan])}

        return Step(f"step {number}", work, 10.0)

    def present(results):
        values, source = [result["values"][0] + 5 for result in results.values()], Source("toy", True)
        table = Table("Values", ["a", "b"], [list(result["values"]) for result in results.values()], source)
        return Findings([Section("Toy", [table])], [Claim("Positive", "paper's", "m", 1.0, Spread(values), values)])

    return Study("toy", "Toy", Source("toy", True), {"toy": checksum}, {}, [step(n) for n in range(3)], present)


def results(folder):
    found = json.loads((folder / "results.json").read_text())
    assert len(found.pop("timings_s")["toy"]) == 3
    return found


def test_the_paper_budget_resumes_to_the_same_results(tmp_path):
    calls, budget = [], Budget("paper")
    with pytest.raises(KeyboardInterrupt):
        Reproduction([toy_study(calls, stop_at=2)], budget, tmp_path / "a").run()
    resumed = Reproduction([toy_study(calls)], budget, tmp_path / "a")
    assert resumed.expected_seconds() == 10
    resumed.run()
    assert calls == [0, 1, 2]
    Reproduction([toy_study([])], budget, tmp_path / "b").run()
    assert results(tmp_path / "a") == results(tmp_path / "b")
    assert results(tmp_path / "a")["papers"]["toy"]["claims"][0]["verdict"] == "holds"


def test_other_data_or_another_seed_starts_afresh(tmp_path):
    Reproduction([toy_study([])], Budget("paper"), tmp_path).run()
    assert Reproduction([toy_study([], "xyz")], Budget("paper"), tmp_path).expected_seconds() == 30
    assert Reproduction([toy_study([])], Budget("paper", seed=1), tmp_path).expected_seconds() == 30
