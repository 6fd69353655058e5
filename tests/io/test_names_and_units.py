import numpy as np
import pytest
from support.rig_files import log_from

from drillnum._base.errors import InputError, RigFileError
from drillnum.io.channels import LOG_CHANNELS, MUD_PROPERTIES
from drillnum.io.headings import identify
from drillnum.io.units import conversion


def one_row(headings, values, **options):
    log = log_from(f"Time (s),{headings}\n0,{values}\n", **options)
    return {name: column[0] for name, column in log.channels.items()}


@pytest.mark.parametrize(
    ("quantity", "spellings", "factor"),
    [
        ("length", "ft,feet,F", 0.3048),
        ("volume", "bbl,Barrels", 0.158987294928),
        ("volume", "gal,galUS", 0.003785411784),
        ("flow", "gpm,galUS/min,gal_per_min", 6.30901964e-5),
        ("flow", "L/min,L/M", 1 / 60000),
        ("flow", "m³/min,M3/M,m3_per_min", 1 / 60),
        ("flow", "bbl/hr,bph", 0.158987294928 / 3600),
        ("pressure", "psi", 6894.757293168361),
        ("pressure", "kgf/cm2", 98066.5),
        ("force", "klbf,klbs,KLB,kip", 4448.2216152605),
        ("force", "kkgf,tonne-force", 9806.65),
        ("force", "kdaN,KDN", 1e4),
        ("torque", "kft.lbf,kft_lb,KFLB", 1355.8179483314004),
        ("torque", "kN.m,KNM,kN_m,kN·m", 1e3),
        ("density", "pcf,lbm/ft3", 16.01846337396014),
        ("speed", "ft_per_hr,F/HR", 0.3048 / 3600),
        ("frequency", "c/s,Hz", 60),
        ("percent", "(m3/s)/(m3/s),mol/mol", 100),
        ("funnel", "s/L", 26 / 28),
    ],
)
def test_unit_factors(quantity, spellings, factor):
    for spelling in spellings.split(","):
        assert conversion(quantity, spelling).factor == pytest.approx(factor, rel=1e-14)


@pytest.mark.parametrize("case", ["pressure mPa", "force t", "force ton", "torque amps", "flow %", "volume psi"])
def test_doubtful_units_have_no_factor(case):
    assert conversion(*case.split()) is None


@pytest.mark.parametrize(("vocabulary", "table"), [("log", LOG_CHANNELS), ("mud", MUD_PROPERTIES)])
def test_no_alias_belongs_to_two_channels(vocabulary, table):
    for name, channel in table.items():
        assert {identify(alias, vocabulary).name for alias in channel.aliases.split(",")} == {name}


@pytest.mark.parametrize(
    "heading",
    ["Site Mud Volume (bbl)", "Inactive Mud Volume", "Total Mud Low Warning (barrels)", "Differential Pressure (psi)",
     "Bit RPM", "PVT Monitor Mud Gain/Loss (bbl)", "PITTOT", "Depth Bit (vert)", "STATUS", "FV"],
)  # fmt: skip
def test_look_alikes_match_nothing(heading):
    assert identify(heading, "log") is None
    assert identify(heading, "mud") is None


def test_names_match_whatever_the_case_spacing_and_decoration():
    headings = "' PIT_volume (M3) ',GS_SPPA kPa,ROP - Average [m/h],Flow Pumps L/s,钻压(KN),Total SPM 1/min"
    assert one_row(headings, "1,2,36,4,5,6") == pytest.approx(
        {"pit_volume": 1, "standpipe_pressure": 2e3, "rate_of_penetration": 0.01, "flow_in": 4e-3,
         "weight_on_bit": 5e3, "pump_rate": 6}
    )  # fmt: skip


def test_drilling_time_is_a_reciprocal_and_zero_means_not_drilling():
    log = log_from("时间(s),钻时(min/m)\n0,2\n1,0\n")
    assert log.channels["rate_of_penetration"].tolist() == [1 / 120, 0]


def test_a_paddle_is_no_flow_rate():
    assert one_row("出口流量(%)", "35") == {"flow_out_percent": 35}
    assert one_row("出口流量(L/s)", "35") == {"flow_out": 0.035}
    assert one_row("Flow Out %,Flow Out (avg)", "0,35", units={"flow_out": "%"}) == {"flow_out_percent": 35}


def test_single_pumps_are_summed_unless_there_is_a_total():
    assert one_row("SPM1,SPM2,SPM3", "50,60,") == {"pump_rate": 110}
    assert one_row("SPM1,Total SPM", "50,111") == {"pump_rate": 111}


def test_an_empty_column_loses_to_the_next_alias():
    assert one_row("HKLA (kN),HKLX (kN)", "-999.25,7") == {"hookload": 7000}
    assert one_row("HKLX (kN),HKLA (kN)", "7,6") == {"hookload": 6000}


def test_all_problems_come_in_one_message():
    with pytest.raises(RigFileError) as caught:
        log_from("Time,TVA,SPP (furlongs)\n01/02/2026 10:00:01,80,1\n", required=["flow_in"])
    for remedy in ("--unit pit_volume=", "'furlongs'", "--date-order", "--map flow_in="):
        assert remedy in str(caught.value)


def test_an_unknown_unit_stops_only_a_run_that_needs_the_channel():
    table = "Time (s),TVA (m3),Torque (amps)\n0,80,300\n"
    assert log_from(table, channels=["pit_volume"]).notes == ()
    assert list(log_from(table).channels) == ["pit_volume"]
    assert "torque" in log_from(table).notes[0]
    with pytest.raises(RigFileError, match="'amps'"):
        log_from(table, required=["torque"])


def test_any_numeric_column_can_be_asked_for():
    assert one_row("TVA (m3),Mud Temp (degF)", "80,140", channels=["mud temp"]) == {"mud temp": 140}
    assert one_row("TVA (m3),X7", "80,3", columns={"heave": "X7"}) == {"pit_volume": 80, "heave": 3}


def test_mapping_beats_aliases_and_can_leave_a_channel_out():
    options = {"columns": {"pit_volume": "Tank A", "standpipe_pressure": ""}, "units": {"pit_volume": "L"}}
    assert one_row("TVA (m3),Tank A,SPP", "80,500,1", **options) == {"pit_volume": 0.5}
    with pytest.raises(RigFileError, match=r"mapped to 'Tank B'.*'TVA \(m3\)'"):
        one_row("TVA (m3)", "80", columns={"pit_volume": "Tank B"})


def test_only_a_wells_own_table_replaces_a_stated_unit(tmp_path):
    profile = tmp_path / "rig.toml"
    profile.write_text('[unit]\npit_volume = "bbl"\n[wells.north]\nunit = { pit_volume = "L" }\n')
    assert one_row("TVA (m3)", "80", units={"pit_volume": "bbl"}) == {"pit_volume": 80}
    assert one_row("TVA (m3)", "80", profile=profile, name="south") == {"pit_volume": 80}
    assert one_row("TVA", "1", profile=profile, name="south") == pytest.approx({"pit_volume": 0.158987294928})
    assert one_row("TVA (m3)", "80", profile=profile, name="north") == {"pit_volume": 0.08}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date_ordr = 'mdy'", "unknown setting 'date_ordr'"),
        ("date_order = 'us'", "mdy, dmy, ymd"),
        ("unit = { pit_volum = 'bbl' }", "Did you mean pit_volume"),
        ("[wells.a]\nmap = 3", r"\[wells.a\]"),
        ("encoding = 'base64'", "unknown encoding"),
        ("interval = 0", "seconds"),
        ("wells = 1", "table of its own"),
        ("= nonsense", "TOML"),
    ],
)
def test_a_faulty_profile_is_refused_by_cause(tmp_path, text, message):
    (tmp_path / "rig.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        one_row("TVA (m3)", "80", profile=tmp_path / "rig.toml")


def test_nulls_are_compared_as_numbers_before_conversion():
    cells = ["-999.2500", "-999", "-9999.00", "-8888", "", "NaN", "NULL", "#N/A", "1.#INF", "inf", "999.25", "0"]
    table = "Time (s),TVA (bbl)\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells))
    log, barrel = log_from(table), 0.158987294928
    np.testing.assert_allclose(log.channels["pit_volume"], [np.nan] * 10 + [999.25 * barrel, 0])
    assert log.notes == ()
    np.testing.assert_allclose(log_from(table, nulls=[0]).channels["pit_volume"][[1, -1]], [-999 * barrel, np.nan])
