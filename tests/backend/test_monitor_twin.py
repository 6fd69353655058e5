"""The C monitor and its Python twin give the same verdicts and the same state."""

import numpy as np
from support.pits import WITH_RETURNS, Pits

from drillnum import Monitor
from drillnum.datasets import simulate_well
from drillnum.preprocess.binning import bin_log
from drillnum.reference import monitor as twin
from drillnum.reference.balance import CHANNELS


def eventful_logs():
    for seed, left_out in enumerate(
        [(), ("bit_depth", "hole_depth"), ("flow_in", "flow_out"), ("standpipe_pressure",)]
    ):
        channels = [name for name in CHANNELS if name not in (*left_out, "transfer", "flow_out_percent")]
        yield simulate_well(30, step_s=10 + 10 * (seed % 3), random_state=seed, channels=channels).log

    rig = Pits(900, step_s=5).connections(30, 80, 130).well(15, 130, 140).well(-60, 170, 180).well(40, 220, 225)
    rig.surface(10, 250, 260).surface(-2.2, 500).pumps(560, 567).pumps(600, 607).pumps(640, 647).surface(8, 20, 26)
    rig.added += 9 * rig.during(280)
    for start in range(300, 340, 12):
        rig.surface(-35, start, start + 6).surface(35, start + 6, start + 12)
    rig.extra["transfer"] = rig.during(255, 260).astype(float)
    log = rig.log(WITH_RETURNS)
    log.channels["flow_out_percent"] = np.where(rig.during(200), 1000 * log.channels["flow_out"], 0)
    log.channels["pit_volume"][rig.during(370, 380)] = 70
    log.channels["pit_volume"][rig.during(450, 451)] = 1e300
    log.channels["flow_in"][rig.during(390, 440)] = 0
    for name in ("flow_in", "standpipe_pressure"):
        log.channels[name][rig.during(460, 470)] = np.nan
    yield log


def test_c_follows_the_twin_through_every_cause(bridge):
    fast, settings, causes = bridge("_monitor"), Monitor().settings, set()
    np.testing.assert_array_equal(fast.new_state(), twin.new_state())
    for log in eventful_logs():
        bins, ours, theirs = bin_log(log, CHANNELS), fast.new_state(), twin.new_state()
        state, cause, *figures = fast.push(ours, settings, *bins)
        expected_state, expected_cause, *expected_figures = twin.push(theirs, settings, *bins)
        np.testing.assert_array_equal(cause, expected_cause)
        np.testing.assert_array_equal(state, expected_state)
        # Only fused multiply-adds and the last bit of exp may differ.
        np.testing.assert_allclose(figures, expected_figures, rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-9)
        causes.update(cause.tolist())
    assert causes == set(twin.Cause)
