"""`drillnum inspect` and `drillnum convert`."""

import io
import sys

import pytest

LOG = """Time,Pit Volume,SPP (bar),Pump Pressure (psi),Torque (amps),Casing Pressure (Pa),Remark
01/02/2026 10:00:20,500,,1,300,0,a
01/02/2026 10:00:00,1000,150,2,300,0,b
01/02/2026 10:30:00,250,140,3,300,0,c
"""
SETTLED = ("--unit", "pit_volume=L", "--date-order", "dmy")
CONVERTED = """time,pit_volume_m3,standpipe_pressure_pa,casing_pressure_pa
2026-02-01T10:00:00,1,15000000,0
2026-02-01T10:00:20,0.5,,0
2026-02-01T10:30:00,0.25,14000000,0
"""


@pytest.fixture
def log(tmp_path):
    (tmp_path / "north.csv").write_text(LOG)
    return tmp_path / "north.csv"


def test_convert_writes_si_in_ascending_time_and_reads_its_own_output(cli, log, monkeypatch):
    done = cli("convert", log, *SETTLED)
    assert (done.status, done.out) == (0, CONVERTED)
    assert "torque" in done.err
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CONVERTED.encode())))
    assert cli("convert", "-").out == CONVERTED


def test_convert_takes_named_channels_and_columns(cli, log):
    done = cli("convert", log, "--date-order", "dmy", "--channels", "casing_pressure,Torque")
    assert done.out.splitlines()[:2] == ["time,casing_pressure_pa,Torque", "2026-02-01T10:00:00,0,300"]


def test_convert_never_overwrites_its_input(cli, log):
    assert cli("convert", log, *SETTLED, "-o", log).status == 2
    assert log.read_text() == LOG


def test_inspect_shows_the_map_gaps_and_dead_channels(cli, log):
    done = cli("inspect", log, *SETTLED)
    assert done.status == 0
    for fact in ("L (given)", "0.25 to 1 m3", "'SPP (bar)' won", "dead: always 0 Pa", "30 min from 2026-02-01T10:00:20",
                 "not read (see --map): Remark", "'amps'"):  # fmt: skip
        assert fact in done.out


def test_inspect_shows_what_it_understood_when_something_is_missing(cli, log):
    done = cli("inspect", log)
    assert "standpipe_pressure" in done.out
    assert ["--unit pit_volume=" in done.err, "--date-order" in done.err] == [True, True]


def test_a_written_profile_once_completed_serves_the_rigs_other_files(cli, log, tmp_path):
    profile = tmp_path / "rig.toml"
    assert cli("inspect", log, "--write-profile", profile).status == 0
    text = profile.read_text()
    for name, value in [("date_order", "dmy"), ("pit_volume", "L"), ("torque", "N.m")]:
        text = text.replace(f'# {name} = ""', f'{name} = "{value}"')
    profile.write_text(text)
    assert "torque_n_m" in cli("convert", log, "--profile", profile).out
    assert cli("convert", log.rename(tmp_path / "south.csv"), "--profile", profile).out == CONVERTED
    assert cli("inspect", tmp_path / "south.csv", "--write-profile", profile).status == 2
    assert profile.read_text() == text


def test_a_mud_sheet_is_recognised_and_its_assumed_unit_told(cli, tmp_path):
    (tmp_path / "mud.csv").write_text("Well,MW (sg),Funnel Viscosity,API FL\n=A1,1.2,45,6\n,1.3,,6\n")
    shown = cli("inspect", tmp_path / "mud.csv").out
    assert "s/qt (assumed" in shown
    assert "no funnel_viscosity (line 3)" in shown
    assert cli("convert", tmp_path / "mud.csv").out.splitlines()[1] == "'=A1,1200,45,6"


@pytest.mark.parametrize(
    "option", [("--unit", "bbl"), ("--unit", "pit=bbl"), ("--encoding", "nope"), ("--interval", "nan")]
)
def test_bad_options_exit_with_2(cli, log, option):
    assert cli("convert", log, *option).status == 2
