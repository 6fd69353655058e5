"""Public logs and mud tables, which the project does not ship."""

import ast

import numpy as np
import pytest
from support.rig_files import log_from

from drillnum._base.errors import RigFileError
from drillnum.io import read_log, read_mud_checks


@pytest.mark.parametrize(
    ("path", "options", "channel", "rows"),
    [
        ("wells/kick-06.xlsx", {"date_order": "mdy"}, "pit_volume", 17_280),
        ("wells/kick-08.xlsx", {}, "pit_volume", 6_399),
        ("wells/kick-19.xlsx", {"date_order": "mdy"}, "pit_volume", 17_250),
        ("wells/kick-29.xlsx", {}, "pit_volume", 16_348),
        ("wells/loss-2019", {"units": {"pit_volume": "bbl"}}, "pit_volume", 83_432),
        ("rig-files/volve-f9", {}, "pit_volume", 4_044),
        ("rig-files/volve-f9", {}, "standpipe_pressure", 8_084),
        ("rig-files/pason-names-no-pit.csv.gz", {}, "standpipe_pressure", 5_000),
        ("rig-files/time-and-date-curves.las", {}, "hole_depth", 2),
    ],
)
def test_logs_read_to_their_row_counts(real_data, path, options, channel, rows):
    log = read_log(real_data / path, channels=[channel], **options)
    assert np.isfinite(log.channels[channel]).sum() == rows


def test_a_log_in_decreasing_time(real_data):
    log = read_log(real_data / "rig-files/energistics-b.xml.gz", required=["pit_volume", "hookload"])
    assert (len(log), log.clock, log.notes) == (4_548, "utc", ())


def test_a_log_with_no_pit_is_refused_by_that_name(real_data):
    with pytest.raises(RigFileError, match="no column holds pit_volume"):
        read_log(real_data / "rig-files/pason-names-no-pit.csv.gz", required=["pit_volume"])


def test_captured_wits_frames(real_data):
    printed = (real_data / "rig-files/wits0-frames.txt").read_text().splitlines()
    frames = [ast.literal_eval(line.strip()) for line in printed if line.startswith("[")]
    log = log_from("".join("\r\n".join(lines) for lines in frames), wits_units="metric")
    stamps = {next(item[4:] for item in lines if item[2:4] == "06") for lines in frames}
    assert "of 66 rows" in log.notes[-1]
    assert len(log) == len(stamps)
    assert log.channels["pit_volume"][0] == float(next(item[4:] for item in frames[0] if item.startswith("0126")))


def test_the_sheet_as_typed_gives_the_tidied_checks(real_data):
    typed, tidy = (read_mud_checks(real_data / f"mud/niger-delta{kind}.csv") for kind in ("-as-typed", ""))
    assert (len(typed), len(set(typed.well))) == (544, 18)
    for ours, theirs in [(typed.line, tidy.columns["source_line"]), (typed.well, tidy.well), (typed.time, tidy.time)]:
        np.testing.assert_array_equal(ours, theirs)
    for name in ("density", "funnel_viscosity", "filtrate"):
        np.testing.assert_array_equal(typed.columns[name], tidy.columns[name])


def test_other_mud_tables(real_data):
    assert len(read_mud_checks(real_data / "mud/forge-16a.csv")) == 64
    assert len(read_mud_checks(real_data / "mud/marun-rheology.csv", required=["density", "funnel_viscosity"])) == 2_668
