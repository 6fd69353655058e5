"""LAS, WITSML and WITS level 0."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.rig_files import epoch, frame, las, log_from, witsml, witsml_log

from drillnum._base.errors import RigFileError
from drillnum.io.table import Tally
from drillnum.io.wits import FrameParser

CURVES = ["TIME.", "TVA.m3", "SPPA.kPa"]
BBL = 0.158987294928


def assert_channel(log, name, expected):
    np.testing.assert_allclose(log.channels[name], expected, rtol=1e-14)


class TestLas:
    @pytest.fixture(autouse=True)
    def _needs_lasio(self):
        pytest.importorskip("lasio")

    def test_a_stamp_with_a_space_shifts_no_column(self):
        rows = [
            "01-Mar-2024 10:00:00 80.0 15000",
            "01-Mar-2024 10:00:20 -999.25 15010",
            "01-Mar-2024 10:00:40 79.0 15020",
        ]
        log = log_from(las(CURVES, rows))
        assert (log.time - epoch("2024-03-01T10:00")).tolist() == [0, 20, 40]
        assert_channel(log, "pit_volume", [80, np.nan, 79])
        assert_channel(log, "standpipe_pressure", [15e6, 15.01e6, 15.02e6])

    @pytest.mark.parametrize("place", [0, 1])
    def test_a_row_short_of_a_value_is_left_out_by_line(self, place):
        rows = ["01-Mar-2024 10:00:00 80.0 15000", "01-Mar-2024 10:00:40 79.0 15020"]
        rows.insert(place, "01-Mar-2024 10:00:20 15010")
        log = log_from(las(CURVES, rows))
        assert_channel(log, "standpipe_pressure", [15e6, 15.02e6])
        assert f"line {11 + place}" in log.notes[0]

    def test_colons_in_a_header_value_leave_the_stamp_whole(self):
        well = "STRT.DateTime 2024-03-01T10:00:00+08:00 : first row\nNULL. -1 : null"
        log = log_from(
            las(["TIME.DateTime", "TVA.m3"], ["2024-03-01T10:00:00+08:00 80", "2024-03-01T02:00:20Z -1"], well)
        )
        assert (log.time[0], log.clock) == (epoch("2024-03-01T02:00"), "utc")
        assert_channel(log, "pit_volume", [80, np.nan])

    def test_the_usual_nulls_apply_beside_the_declared_one(self):
        rows = [f"2024-03-01T10:00:0{i} {volume}" for i, volume in enumerate(["500", "-999.2500", "500"])]
        log = log_from(las(["TIME.", "TVA.bbl"], rows, "NULL. -999.00 : null"))
        assert_channel(log, "pit_volume", [500 * BBL, np.nan, 500 * BBL])

    def test_separate_date_and_time_fused_fields_and_decimal_commas(self):
        rows = ["091520 14-Mar-26 81,2-999,25 5", "091540 14-Mar-26 81,250 2,5 6"]
        log = log_from(las(["TIME.HHMMSS", "DATE.D", "TVA.m3", "TQA.kN.m", "TVA.m3"], rows))
        assert log.time[0] == epoch("2026-03-14T09:15:20")
        assert_channel(log, "pit_volume", [81.2, 81.25])
        assert_channel(log, "torque", [np.nan, 2500])

    def test_version_3_with_commas(self):
        text = las(["ETIM.min", "TVA.m3"], ["0, 80", "1,"], version="VERS. 3.0 : v\nWRAP. NO : w\nDLM. COMMA : d")
        log = log_from(text.replace("~Curve", "~Log_Definition").replace("~A", "~Log_Data | Log_Definition"))
        assert log.time.tolist() == [0, 60]
        assert_channel(log, "pit_volume", [80, np.nan])

    def test_a_wrapped_row_that_loses_a_value_is_refused(self):
        with pytest.raises(RigFileError, match="line 14: a wrapped row"):
            log_from(las(["TIME.s", *CURVES[1:]], ["0", "80", "1", "81 15000"], version="VERS. 2.0 :\nWRAP. YES :"))

    def test_a_depth_log_is_refused_as_such(self):
        with pytest.raises(RigFileError, match="indexed by depth"):
            log_from(las(["DEPT.m", "TVA.m3"], ["1000 80"]))


class TestWitsml:
    def test_logs_merge_and_a_curves_null_beats_the_logs(self):
        header = "<indexType>date time</indexType><nullValue>-1</nullValue><dataDelimiter>|</dataDelimiter>"
        rows = ["2026-03-14T08:15:40Z|-1|-1", "2026-03-14T09:15:20+01:00|7|-2"]
        first = witsml_log(["T0", "HKLD", "TVCA"], ["", "t", "m3"], rows, header=header)
        first = first.replace("<mnemonic>TVCA</mnemonic>", "<mnemonic>TVCA</mnemonic><nullValue>-2</nullValue>")
        second = witsml_log(["T0", "TVA"], ["s", "m3"], ["2026-03-14T08:15:20Z,80"])
        depth = witsml_log(["MD", "TVA"], ["m", "m3"], ["1,5"], header="<indexType>measured depth</indexType>")
        log = log_from(witsml(first, depth, second))
        assert (log.time - epoch("2026-03-14T08:15")).tolist() == [20, 40]
        assert_channel(log, "hookload", [7 * 9806.65, np.nan])
        assert_channel(log, "gain_loss", [np.nan, -1])
        assert_channel(log, "pit_volume", [80, np.nan])
        assert "not indexed by time" in log.notes[0]

    def test_elapsed_time(self):
        log = witsml_log(["E", "TVA"], ["min", "m3"], ["1,80"], header="<indexType>elapsed time</indexType>")
        assert log_from(witsml(log)).time.tolist() == [60]

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            (
                witsml(witsml_log(["MD"], ["m"], ["1"], header="<indexType>measured depth</indexType>")),
                "measured depth",
            ),
            ('<?xml version="1.0"?><Log xmlns="http://www.energistics.org/energyml/data/witsmlv2"/>', "WITSML 2"),
            ('<!DOCTYPE logs [<!ENTITY a "b">]><logs/>', "DTD"),
            ("<logs><log>", "cut or damaged"),
            (
                witsml(
                    *(witsml_log(["T", "TVA"], ["s", "m3"], ["1,8"], header=f"<nameWell>{n}</nameWell>") for n in "AB")
                ),
                r"different wells \(A, B\)",
            ),
        ],
        ids=range(5),
    )
    def test_refusals_name_their_cause(self, text, cause):
        with pytest.raises(RigFileError, match=cause):
            log_from(text)


class TestWits:
    def test_null_markers_are_no_readings(self):
        text = frame("0126500", "0130100") + frame("0126-9999.00", "0130-8888") + frame("0126500")
        log = log_from(text, wits_units="us", interval=20)
        assert_channel(log, "pit_volume", [500 * BBL, np.nan, 500 * BBL])
        assert_channel(log, "flow_in", [100 * 6.30901964e-5, np.nan, np.nan])

    def test_the_unit_set_and_a_missing_clock_must_be_stated(self):
        with pytest.raises(RigFileError, match=r"(?s)--interval.*--wits-units"):
            log_from(frame("012680"))

    def test_short_times_are_padded_and_foreign_items_skipped(self):
        text = frame("1984PASON/EDR", "0105260314.00", "010620", "011512", "01311300", "01321200", "0101North 7")
        log = log_from(text, wits_units="metric")
        assert log.time.tolist() == [epoch("2026-03-14T00:00:20")]
        assert {name: v[0] for name, v in log.channels.items()} == {
            "hookload": 12e4,
            "density_in": 1200,
            "density_out": 1300,
        }

    def test_any_item_can_be_mapped_in_any_unit(self):
        options = {"columns": {"pit_volume": "0143"}, "units": {"pit_volume": "L", "standpipe_pressure": "bar"}}
        log = log_from(frame("012680", "0143500", "01212"), wits_units="us", interval=1, **options)
        assert {name: v[0] for name, v in log.channels.items()} == {"pit_volume": 0.5, "standpipe_pressure": 2e5}

    @given(st.lists(st.integers(0, 14)))
    def test_frames_are_the_same_however_the_lines_are_batched(self, cuts):
        lines = ("26\n!!\n" + frame("01261") + "&&\n01262\n" + frame("01263", "0121") + "&&\n").splitlines()
        parser = FrameParser(Tally("x"))
        edges = [0, *sorted(cuts), len(lines)]
        frames = [found for a, b in zip(edges, edges[1:], strict=False) for found in parser.feed(lines[a:b])]  # noqa: RUF007
        assert frames == [(3, {"0126": "1"}), (8, {"0126": "3", "0121": ""})]
