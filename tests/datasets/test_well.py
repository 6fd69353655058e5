import dataclasses

import numpy as np
import pytest

from drillnum._base.errors import InputError
from drillnum.datasets import Incident, random_rig, simulate_well
from drillnum.datasets.well_sensors import CHANNELS, lag

CLEAN = {"trips": False, "transfers": False, "sensor_faults": False}


def noiseless(seed, **changes):
    silent = {"pit_noise": 0, "pit_wander": 0, "heave": 0, "pit_resolution": 1e-6, "ballooning": 0}
    return dataclasses.replace(random_rig(seed), **{**silent, **changes})


def pit_at(well, time):
    return np.interp(time, well.log.time, well.log.channels["pit_volume"])


def test_a_seed_fixes_the_well_and_rigs_differ_by_seed():
    first, again, other = (simulate_well(2, random_state=seed) for seed in (1, 1, 2))
    assert first.log.simulated
    assert tuple(first.log.channels) == CHANNELS
    for name in CHANNELS:
        np.testing.assert_array_equal(first.log.channels[name], again.log.channels[name])
    assert first.events == again.events
    assert first.rig.flowback != other.rig.flowback


def test_leaving_channels_out_changes_no_other():
    whole, part = simulate_well(2), simulate_well(2, channels=["flow_out"])
    np.testing.assert_array_equal(whole.log.channels["flow_out"], part.log.channels["flow_out"])


@pytest.mark.parametrize("kind", ["loss", "gain"])
def test_nothing_announces_an_event(kind):
    calm = simulate_well(5, incidents=())
    well = simulate_well(5, incidents=[Incident(kind, 3, during="drilling")])
    before = well.log.time <= well.events[0].start
    for name in CHANNELS:
        np.testing.assert_allclose(well.log.channels[name][before], calm.log.channels[name][before], rtol=1e-12)


@pytest.mark.parametrize(("kind", "change"), [("loss", -2), ("gain", 2), ("transfer", 2)])
def test_an_incident_moves_the_pits_by_rate_times_duration(kind, change):
    options = {"rig": noiseless(0), **CLEAN}
    calm = simulate_well(4, incidents=(), **options)
    well = simulate_well(4, incidents=[Incident(kind, 0, 12, 10, "drilling")], **options)
    end = well.log.time[-1]
    assert pit_at(well, end) - pit_at(calm, end) == pytest.approx(change, abs=0.02)


def test_a_total_loss_stops_the_returns():
    well = simulate_well(2, incidents=[Incident("loss", 0, 1000, 5, "drilling")], **CLEAN)
    returns = np.interp(well.events[0].end, well.log.time, well.log.channels["flow_out"])
    assert returns < 0.02 * well.rig.flow


def test_a_connection_flows_back_and_can_hold_a_kick():
    kick = Incident("gain", 1, 1e-6, during="connection")
    well = simulate_well(8, incidents=[kick], rig=noiseless(3, flowback=2, flowback_time=40), **CLEAN)
    start = well.events[0].start
    (stop,) = (op for op in well.operations if op.start < start < op.end)
    assert stop.kind == "connection"
    assert 1.4 < pit_at(well, stop.start + 220) - pit_at(well, stop.start) < 2.4


def test_a_month_stays_physical_and_holds_every_operation():
    well = simulate_well(720, step_s=60, random_state=4)
    kinds = {op.kind for op in well.operations}
    assert kinds == {"drilling", "circulating", "connection", "trip", "transfer"}
    assert {event.kind for event in well.events} == {"loss", "gain"}
    channels = well.log.channels
    assert np.nanmin(channels["pit_volume"]) > 5
    assert np.isnan(channels["pit_volume"]).any()
    assert np.nanmax(channels["bit_depth"] - channels["hole_depth"]) < 0.02


def test_lag_is_the_plain_recurrence():
    values = np.random.default_rng(0).normal(size=300)
    keep, level, expected = np.exp(-5 / 40), values[0], []
    for value in values:
        level = keep * level + (1 - keep) * value
        expected.append(level)
    np.testing.assert_allclose(lag(values, 40, 5), expected, atol=1e-10)


@pytest.mark.parametrize(
    "options",
    [
        {"hours": 0},
        {"hours": float("nan")},
        {"step_s": 1e-6},
        {"random_state": -1},
        {"channels": ["pit"]},
        {"incidents": [Incident("leak", 1)]},
        {"incidents": [Incident("loss", 30)]},
        {"incidents": [Incident("loss", 1, -5)]},
    ],
)
def test_bad_requests_are_refused(options):
    with pytest.raises(InputError):
        simulate_well(**options)
