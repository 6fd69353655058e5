import json

import numpy as np
import pytest
from support.pits import Pits, alarms, replay

from drillnum import InputError, read_log
from drillnum._base.events import Event
from drillnum.circulation.alarm_contenders import GAIN, LOSS, OURS, FixedLimit, MudBalance
from drillnum.circulation.alarm_scoring import alarm_starts, score_alarms
from drillnum.circulation.alarm_tables import alarm_tables
from drillnum.datasets import simulate_well
from drillnum.io.events import read_events
from drillnum.reference.balance import CHANNELS


class Scripted:
    """In a given state between given minutes, and not monitoring for the first half hour."""

    def __init__(self, *spans):
        self.spans = spans

    def push(self, bins):
        state = np.zeros(len(bins.time), int)
        for code, start, end in self.spans:
            state[(bins.time >= 60 * start) & (bins.time < 60 * end)] = code
        return state, bins.time > 1800


def score(log, rule, events=(), **options):
    return score_alarms([log], events, contenders={"rule": rule}, **options)["contenders"]["rule"]


def test_an_alarm_within_five_minutes_of_the_same_state_is_the_same_alarm():
    time = 20.0 * np.arange(100)
    assert alarm_starts(time, np.isin(time, [0, 20, 320, 640, 1900])).tolist() == [0, 640, 1900]
    assert alarm_starts(time, np.zeros(100, bool)).tolist() == []


def test_a_hand_worked_day():
    event = Event("invented", "loss", 360 * 60, 390 * 60, 400 * 60)
    rule = Scripted(
        (GAIN, 60, 69), (LOSS, 70, 79), (LOSS, 82, 100), (GAIN, 370, 375), (LOSS, 385, 410), (LOSS, 450, 460)
    )
    result = score(Pits(480).log(), rule, [event], injections=0)
    assert result["nuisance_per_day"] == pytest.approx(2 * 4)
    assert result["share_in_alarm"] == pytest.approx(36 / 360)
    assert result["share_not_monitored"] == pytest.approx(30 / 360, abs=0.002)
    assert (result["caught"], result["events"][0]["delay_min"]) == (1, -5)


@pytest.mark.parametrize("span", [(LOSS, 350, 400), (GAIN, 380, 400), (LOSS, 401, 420)])
def test_an_early_late_or_opposite_alarm_catches_nothing(span):
    event = Event("invented", "loss", 360 * 60, 390 * 60, 400 * 60)
    assert score(Pits(480).log(), Scripted(span), [event], injections=0)["caught"] == 0


def test_a_fixed_limit_catches_injected_events_at_its_limit():
    by_rate = score(Pits(600, noise=0).log(), FixedLimit(5), injections=140)["injected_by_rate"]
    assert by_rate[0]["share_caught"] < 0.7  # 2 m3/h is often zeroed away
    assert by_rate[-1]["share_caught"] == 1
    assert 0.795 < by_rate[-1]["median_volume_m3"] < 0.795 + 30 * 30 / 3600


def test_an_alarm_already_ringing_catches_no_injected_event():
    assert score(Pits(300).log(), Scripted((GAIN, 0, 300)), injections=70)["injected"]["share_caught"] == 0


def test_injections_need_forty_steady_minutes_before_the_event():
    assert score_alarms([Pits(300).connections(*range(30, 300, 40)).log()])["injections"] == 0
    event = Event("invented", "loss", 3600, 3600, 4000)
    assert score_alarms([Pits(300).log()], [event], injections=7)["steady_hours"] == pytest.approx(1)


def test_the_scored_detector_is_the_monitor():
    well = simulate_well(12, random_state=3)
    (event,) = well.events
    first = next(alarm for alarm in alarms(replay(well.log)) if alarm.time >= event.start)
    assert score(well.log, MudBalance(), well.events, injections=0)["events"][0]["delay_min"] == pytest.approx(
        (first.time - event.start) / 60
    )


def test_the_result_is_json_and_its_tables_say_simulated():
    well = simulate_well(8, random_state=3)
    result = json.loads(json.dumps(score_alarms([well.log], well.events, injections=14), allow_nan=False))
    tables = alarm_tables(result)
    assert len(tables) == 3
    assert "simulated" in tables[0].title
    assert all(len(row) == len(table.header) for table in tables for row in table.rows)


@pytest.mark.parametrize(
    ("event", "words"),
    [(Event("other", "loss", 0, 0, 9), "other"), (Event("invented", "loss", 1e6, 1e6, 2e6), "outside")],
)
def test_events_that_fit_no_log_are_refused(event, words):
    with pytest.raises(InputError, match=words):
        score_alarms([Pits().log()], [event])


@pytest.mark.parametrize("channels", [CHANNELS[:2], (*CHANNELS[:4], "bit_depth", "hole_depth", "trip_tank_volume")])
def test_rigs_never_used_for_tuning(channels):
    logs = [simulate_well(random_state=seed, incidents=(), channels=channels).log for seed in range(1000, 1008)]
    rules = {"fixed": FixedLimit(5), "ours": MudBalance()}
    fixed, ours = score_alarms(logs, contenders=rules, injections=70)["contenders"].values()
    assert ours["nuisance_per_day"] <= min(5, fixed["nuisance_per_day"] / 8)
    assert ours["injected"]["share_caught"] >= 0.9


@pytest.mark.parametrize("depth", [{"bit_depth": "m"}, {}], ids=["with bit depth", "without"])
def test_the_real_wells(real_data, depth):
    units = {"pit_volume": "bbl", "standpipe_pressure": "psi", "flow_in": "gal/min", "flow_out": "%", **depth}
    wells, options = real_data / "wells", {"channels": CHANNELS, "date_order": "mdy"}
    logs = [read_log(path, **options) for path in sorted(wells.glob("kick-*.xlsx"))]
    logs.append(read_log(wells / "loss-2019", columns={"flow_out": "Mud Flow Out (avg)"}, units=units, **options))
    rules = {"5": FixedLimit(5), "10": FixedLimit(10), OURS: MudBalance()}
    five, ten, ours = score_alarms(logs, read_events(wells / "events.csv"), contenders=rules)["contenders"].values()

    assert (round(five["nuisance_per_day"]), five["caught"], round(five["events"][-1]["delay_min"])) == (66, 5, 7)
    assert (round(ten["nuisance_per_day"]), ten["caught"], round(ten["events"][-1]["delay_min"])) == (34, 3, 9)
    assert ours["nuisance_per_day"] <= 4
    assert ours["share_in_alarm"] <= 0.05
    caught = {event["well"] for event in ours["events"] if event["caught"]}
    assert caught > {"loss-2019", "kick-08", "kick-29"}
    assert ours["events"][-1]["alarm_time"] < "2019-03-01T21:14"
    assert ours["injected"]["share_caught"] >= 0.9
    assert ours["injected"]["median_volume_m3"] <= 0.5


def test_ordinary_drilling_with_large_flowbacks_rings_nothing(real_data):
    assert not alarms(replay(read_log(real_data / "rig-files" / "energistics-b.xml.gz", channels=CHANNELS)))
