"""Each known cause of a false alarm stays quiet, and a true event under the same cause still rings."""

import numpy as np
import pytest
from support.pits import BASIC, WITH_RETURNS, Pits, alarms, between, reason_at, replay, states

from drillnum.datasets import Incident, simulate_well

BOTH_SETS = pytest.mark.parametrize("channels", [BASIC, WITH_RETURNS], ids=["basic", "returns"])


def only_alarm(readings, state, start, end):
    (alarm,) = alarms(readings)
    assert alarm.state == state
    assert start < alarm.time / 60 <= end
    return alarm


def test_a_calm_rig_warms_up_and_stays_normal():
    changes = replay(Pits(600).log()).changes()
    assert [(change.time, change.state) for change in changes] == [(20, "warming_up"), (320, "normal")]


@BOTH_SETS
@pytest.mark.parametrize("rate", [-30, -10, -4, 4, 10, 30])
def test_an_event_rings_once_with_its_volume_and_rate(channels, rate):
    readings = replay(Pits().well(rate, 60, 80).log(channels))
    alarm = only_alarm(readings, "gain" if rate > 0 else "loss", 60, 60 + 60 * 0.55 / abs(rate))
    assert alarm.volume_m3 == pytest.approx(rate * (alarm.time / 3600 - 1), abs=0.12)
    assert alarm.rate_m3_per_h == pytest.approx(rate, rel=0.4)
    assert f"{abs(alarm.volume_m3):.1f} m3" in alarm.reason
    last = readings[int(np.searchsorted(readings.time, 80 * 60))]
    assert (last.volume_m3, last.rate_m3_per_h) == pytest.approx((rate / 3, rate), rel=0.12)
    assert states(readings, 100) == {"normal"}


@BOTH_SETS
@pytest.mark.parametrize("rate", [-108, -60, 60, 150])
def test_a_violent_event_is_no_transfer(channels, rate):
    readings = replay(Pits().well(rate, 60, 75).log(channels))
    alarm = only_alarm(readings, "gain" if rate > 0 else "loss", 60, 61.4)
    assert states(readings, 62, 75) == {alarm.state}
    assert ("return flow" in alarm.reason) == (channels == WITH_RETURNS)


def test_a_severe_loss_from_the_moment_the_pumps_restart_is_no_transfer():
    readings = replay(Pits(180).connections(30, 70, 110).well(-70, 117, 140).log(WITH_RETURNS))
    only_alarm(readings, "loss", 117, 122)
    assert states(readings, 122, 140) == {"loss"}


def test_a_stuck_flow_sensor_cannot_explain_a_loss_away():
    log = Pits().well(-70, 60, 75).log(WITH_RETURNS)
    log.channels["flow_out"][log.time > 1800] = 0.027
    assert states(replay(log), 62, 75) == {"loss"}


def test_loss_grades_are_settable():
    log = Pits().well(-5, 60).log()
    assert reason_at(replay(log), 80).startswith("Partial loss")
    assert reason_at(replay(log, loss_grades_m3_per_h=(8, 16)), 80).startswith("Seepage loss")
    assert reason_at(replay(log, loss_grades_m3_per_h=(1, 3)), 80).startswith("Severe loss")


def test_the_limit_and_the_sensitivity_move_the_alarm():
    log = Pits().well(6, 60).log()
    volumes = [alarms(replay(log, **s))[0].volume_m3 for s in ({"sensitivity": 2}, {}, {"limit_m3": 1.0})]
    assert volumes[0] < volumes[1] < 1 < volumes[2] < 1.5


@BOTH_SETS
@pytest.mark.parametrize("flowback", [0.3, 2, 8])
def test_connections_are_explained_from_the_first(channels, flowback):
    rig = Pits(300).connections(30, 80, 130, 180, 230)
    rig.flowback = flowback
    readings = replay(rig.log(channels))
    assert not alarms(readings)
    assert "lines are draining" in reason_at(readings, 181)
    assert states(readings, 205, 229) == {"normal"}


@BOTH_SETS
def test_a_kick_during_a_connection_rings_before_the_pumps_restart(channels):
    readings = replay(Pits(260).connections(30, 80, 130, 180).well(15, 180, 187).log(channels))
    assert "pumps off" in only_alarm(readings, "gain", 180, 187).reason


def test_a_kick_during_the_first_connection_ever_seen_rings():
    only_alarm(replay(Pits().connections(30).well(12, 30, 60).log()), "gain", 30, 48)


@pytest.mark.parametrize("seed", range(6))
def test_a_kick_during_a_simulated_connection_is_caught(seed):
    kick = Incident("gain", 6, 10, 25, "connection")
    well = simulate_well(12, random_state=seed, incidents=[kick], trips=False, transfers=False, channels=BASIC)
    (event,) = well.events
    assert any(a.state == "gain" and event.start < a.time <= event.end for a in alarms(replay(well.log)))


@BOTH_SETS
def test_pump_rate_changes_are_explained(channels):
    readings = replay(Pits(200).pumps(30, 70, 0.6).pumps(100, 150, 1.2).log(channels))
    assert not alarms(readings)
    assert "Pump rate has changed" in reason_at(readings, 71)


@pytest.mark.parametrize("rate", [-150, 80])
def test_a_fast_transfer_is_told_by_the_returns_and_the_pits_are_watched_after_it(rate):
    readings = replay(Pits().surface(rate, 40, 48).well(-8, 60).log(WITH_RETURNS))
    only_alarm(readings, "loss", 60, 64)
    moving = readings[int(np.searchsorted(readings.time, 48 * 60))]
    assert moving.reason.startswith("Mud transfer")
    assert moving.volume_m3 == pytest.approx(rate * 8 / 60, rel=0.15)
    assert not readings.monitored[between(readings, 42, 48)].any()


def test_in_a_long_stop_a_fast_gain_is_a_transfer_only_if_the_flowline_is_dry():
    rig = Pits(160).pumps(30, np.inf).surface(100, 70, 76).well(100, 120, 126)
    only_alarm(replay(rig.log(WITH_RETURNS)), "gain", 120, 122)


def test_a_transfer_that_never_ends_rings():
    rig = Pits().surface(60, 40)
    only_alarm(replay(rig.log(WITH_RETURNS)), "gain", 65, 80)


def test_the_operator_can_flag_a_slow_transfer():
    rig = Pits().surface(10, 40, 60)
    only_alarm(replay(rig.log()), "gain", 40, 44)
    rig.extra["transfer"] = rig.during(40, 60).astype(float)
    readings = replay(rig.log())
    assert not alarms(readings)
    assert "operator" in reason_at(readings, 50)
    assert states(readings, 64) == {"normal"}


def test_pits_worked_up_and_down_ring_once_and_then_only_for_a_large_change():
    rig = Pits(200)
    for start in range(30, 150, 12):
        rig.surface(-35, start, start + 6).surface(35, start + 6, start + 12)
    readings = replay(rig.log(WITH_RETURNS))
    only_alarm(readings, "loss", 30, 32)
    assert "mixing or displacing" in reason_at(readings, 100)
    assert "loss" in states(replay(rig.surface(-20, 80).log(WITH_RETURNS)), 80, 115)


@pytest.mark.parametrize("size", [-25, -1.5, 1.5, 25])
@pytest.mark.parametrize("second", [0, 4, 10, 18])
def test_a_tank_switched_in_or_out_is_a_step(size, second):
    rig = Pits()
    rig.added += size * rig.during(40 + second / 60)
    readings = replay(rig.well(8, 60).log())
    only_alarm(readings, "gain", 60, 64)
    (step,) = (change for change in readings.changes() if change.state == "explained")
    assert "tank" in step.reason
    assert step.volume_m3 == pytest.approx(size, abs=0.3)


def test_zeroing_the_gain_loss_display_changes_nothing():
    rig = Pits()
    rig.extra["gain_loss"] = np.where(rig.during(60), 0.0, -4.0)
    assert states(replay(rig.log()), 6) == {"normal"}


def drilling(rig, metres_per_hour, diameter=0.311):
    depth = 2000 + metres_per_hour * rig.minute / 60
    rig.added -= 1.2 * np.pi / 4 * diameter**2 * (depth - 2000)
    return {"hole_depth": depth, "bit_depth": depth}


@pytest.mark.parametrize("rate", [-5, 5])
def test_making_hole_is_allowed_for_and_hides_no_event(rate):
    rig = Pits(400)
    rig.extra = drilling(rig, 35)
    only_alarm(replay(rig.well(rate, 300).log()), "gain" if rate > 0 else "loss", 300, 308)


def test_a_larger_hole_is_settable():
    rig = Pits(300)
    rig.extra = drilling(rig, 30, diameter=0.445)
    assert alarms(replay(rig.log()))
    assert not alarms(replay(rig.log(), hole_diameter_m=0.445))


def test_without_depth_fast_drilling_rings_less_and_less_and_says_why():
    rig = Pits(720).connections(*range(50, 700, 57))
    rig.added -= 2.2 * np.cumsum(rig.share) * rig.step_s / 3600
    rung = alarms(replay(rig.log()))
    assert 1 <= len(rung) <= 4
    assert "no hole depth" in rung[0].reason


@pytest.mark.parametrize("depths", [False, True])
def test_a_slow_loss_is_never_learnt_as_normal(depths):
    rig = Pits(720)
    if depths:
        rig.extra = drilling(rig, 3, diameter=0.216)
    rig.added -= np.cumsum(np.clip((rig.minute - 60) / 240, 0, 1)) * 2 * rig.step_s / 3600  # to 2 m3/h over 4 h
    readings = replay(rig.log())
    only_alarm(readings, "loss", 150, 330)
    assert states(readings, 330) == {"loss"}


def trip_in(rig):
    """From minute 60 on, a stand of closed-end pipe every 4 min. Returns the bit depth."""
    rig.pumps(30, np.inf)
    run = 28 * np.cumsum(rig.during(60) & (rig.minute % 4 < 1)) * rig.step_s / 60
    rig.added += 0.0127 * run
    return 1000 + run


def test_a_trip_is_allowed_for_by_bit_depth_and_a_kick_in_it_rings():
    rig = Pits(240)
    rig.extra["bit_depth"] = trip_in(rig)
    readings = replay(rig.well(10, 180).log())
    only_alarm(readings, "gain", 180, 198)
    assert reason_at(readings, 120).startswith("Tripping")


@pytest.mark.parametrize("dead_channel", [False, True])
def test_a_trip_without_bit_depth_is_reported_as_not_fully_monitored(dead_channel):
    rig = Pits(160)
    trip_in(rig)
    rig.extra = {"bit_depth": np.zeros_like(rig.time)} if dead_channel else {}
    readings = replay(rig.well(25, 130).log())
    only_alarm(readings, "gain", 130, 137)
    assert states(readings, 52, 130) == {"explained"}
    assert not readings.monitored[between(readings, 52, 130)].any()


def test_a_flow_check_on_the_trip_tank_is_watched_and_emptying_it_is_not_a_gain():
    rig = Pits(200).connections(30, 70, 110).pumps(150, 168)
    emptied = np.clip((rig.minute - 90) / 6, 0, 1) * 2
    rig.added += emptied
    rig.extra["trip_tank_volume"] = 4 - emptied + np.clip(rig.minute - 155, 0, 13) * 8 / 60
    only_alarm(replay(rig.log()), "gain", 155, 166)


@pytest.mark.parametrize("period", [6, 13, 19, 21])
def test_heave_does_not_alias_into_an_alarm(period):
    rig = Pits(240, step_s=1)
    rig.added += 0.6 * np.sin(2 * np.pi * rig.time / period)
    only_alarm(replay(rig.well(15, 200).log()), "gain", 200, 207)


def test_ballooning_is_learnt_with_the_flowback():
    rig = Pits(400).connections(*range(30, 380, 50))
    rig.added -= 1.0 * rig.lagged_share(240)
    assert not alarms(replay(rig.log()))


def test_warming_mud_and_a_centrifuge_do_not_ring():
    rig = Pits(400).surface(0.5, 30, 150).surface(-0.8, 200)
    rig.added -= 0.15 * rig.during(200)
    assert states(replay(rig.log()), 6) == {"normal"}


@pytest.mark.parametrize("size", [-30, -3, 0.8, 30])
def test_spikes_do_not_ring(size):
    rig = Pits()
    for minute in np.arange(20, 110, 7.1):
        rig.added += size * rig.during(minute, minute + 0.1)
    assert not alarms(replay(rig.log()))


@pytest.mark.parametrize(("fault", "noticed"), [(np.nan, 0.7), (0.0, 0.7), (-158.9, 0.7), ("frozen", 3)])
def test_a_bad_pit_sensor_is_no_data_and_its_return_is_no_alarm(fault, noticed):
    log = Pits().surface(-60, 45, 50).log()
    pit, bad = log.channels["pit_volume"], (log.time > 2400) & (log.time <= 3600)
    pit[bad] = pit[bad][0] if fault == "frozen" else fault
    readings = replay(log)
    assert states(readings, 40 + noticed, 60) == {"no_data"}
    assert np.isnan(readings.volume_m3[between(readings, 44, 60)]).all()
    assert [change.state for change in readings.changes()][-2:] == ["warming_up", "normal"]
    assert not alarms(readings)


def test_a_coarse_sensor_that_rests_for_minutes_is_not_stuck():
    log = Pits(300, noise=0.0).surface(-0.6, 0).log()
    log.channels["pit_volume"][:] = log.channels["pit_volume"].round(1)
    assert states(replay(log), 6) == {"normal"}


def test_one_null_is_a_fault_and_not_a_loss():
    log = Pits(step_s=20).log()
    log.channels["pit_volume"][100] = np.nan
    assert [change.state for change in replay(log).changes()] == ["warming_up", "normal", "no_data", "normal"]


def test_a_short_dropout_does_not_end_an_alarm():
    log = Pits().well(-10, 40).log()
    log.channels["pit_volume"][(log.time > 3600) & (log.time < 3690)] = np.nan
    assert states(replay(log), 45) == {"loss"}


@pytest.mark.parametrize("step_s", [13, 30, 60])
def test_a_log_slower_than_the_bins_is_monitored(step_s):
    readings = replay(Pits(step_s=step_s, noise=0.02).well(10, 60).log())
    assert states(readings, 7, 60) == {"normal"}
    only_alarm(readings, "gain", 60, 64)


def test_without_any_pump_signal_it_is_no_data_but_a_large_loss_rings():
    readings = replay(Pits().well(-30, 60).log(["pit_volume"]))
    assert states(readings, 0, 60) == {"no_data"}
    only_alarm(readings, "loss", 75, 82)


@pytest.mark.parametrize("channel", ["standpipe_pressure", "flow_in"])
@pytest.mark.parametrize("reading", [0.0, np.nan])
def test_one_dead_pump_signal_leaves_the_other(channel, reading):
    log = Pits(240).connections(20, 120).well(-10, 200).log(WITH_RETURNS)
    log.channels[channel][log.time > 3000] = reading
    only_alarm(replay(log), "loss", 200, 204)


def test_a_gap_is_no_data_and_what_moved_in_it_is_no_rate():
    log = Pits().surface(60, 42, 48).log()
    readings = replay(log.rows((log.time < 2400) | (log.time > 3000)))
    assert [change.state for change in readings.changes()] == [
        "warming_up",
        "normal",
        "no_data",
        "warming_up",
        "normal",
    ]
