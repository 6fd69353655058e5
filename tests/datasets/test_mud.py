import numpy as np
import pytest

from drillnum.datasets import simulate_mud
from drillnum.io.units import KG_M3_PER_PCF
from drillnum.reproduction.filtration.printed import TABLE_1
from drillnum.stats.summary import summary_statistics


@pytest.mark.parametrize("seed", range(4))
def test_columns_are_distributed_near_the_papers_table_1(seed):
    checks = simulate_mud(random_state=seed)
    assert (len(checks), len(set(checks.well)), checks.simulated) == (1260, 17, True)
    for values, unit, row in zip(checks.columns.values(), (KG_M3_PER_PCF, 1, 1), TABLE_1, strict=True):
        ours, (maximum, minimum, mean, skewness, _) = summary_statistics(values / unit), row
        assert minimum - 1e-9 <= ours["minimum"] < ours["maximum"] <= maximum + 1e-9
        assert ours["mean"] == pytest.approx(mean, rel=0.1)
        assert ours["skewness"] == pytest.approx(skewness, rel=0.25)


def test_the_seed_decides_the_data_and_untested_checks_are_blank():
    full, sparse, other = (
        simulate_mud(wells=1, checks=9, test_every=n, random_state=s) for n, s in ((1, 0), (3, 0), (1, 1))
    )
    np.testing.assert_array_equal(sparse.columns["filtrate"][::3], full.columns["filtrate"][::3])
    assert np.isnan(sparse.columns["filtrate"]).sum() == 6
    assert not np.array_equal(full.columns["filtrate"], other.columns["filtrate"])
