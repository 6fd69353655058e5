import datetime
import io

import numpy as np
import pytest
from support.rig_files import checks_from, epoch, xlsx

from drillnum._base.errors import RigFileError
from drillnum.io import read_mud_checks, write_mud_checks

PPG = 119.82642731689663
SHEET = """Daily mud record
Rig 9

Well,Date,Time,Mud Weight (ppg),Marsh Funnel,Water Loss (cc),Sand %
Kestrel - 2,5/13/2025,6:00HRS,9.4,48,7.2,0.5
,,1800,9.5,51,6.8,TRACE
,,24:00HRS,9.5,52,6.6,0.3
,5/14/2025,6:00HRS,95,52,6.6,0.3
,,noon,9.6,53,6.4,
,,24:00HRS,9.6,,6.4,

KESTREL \u2013 2,5/15/2025,6am,9.6,20,6.4,
,,6pm,9.7,55,TRACE,
Merlin 1,,6:00HRS,10.2,60,5,0.2
Average,,,9.6,52,6.5,
"""


def test_a_sheet_as_typed():
    checks = checks_from(SHEET)
    assert checks.line.tolist() == [5, 6, 7, 9, 14]
    assert checks.well.tolist() == ["Kestrel-2"] * 4 + ["Merlin 1"]
    np.testing.assert_array_equal((checks.time - epoch("2025-05-13")) / 3600, [6, 18, 24, 24, np.nan])
    np.testing.assert_allclose(checks.columns["density"], np.array([9.4, 9.5, 9.5, 9.6, 10.2]) * PPG)
    assert checks.columns["funnel_viscosity"].tolist() == [48, 51, 52, 53, 60]
    assert checks.columns["filtrate"].tolist() == [7.2, 6.8, 6.6, 6.4, 5]
    np.testing.assert_array_equal(checks.columns["Sand %"], [0.5, np.nan, 0.3, np.nan, 0.2])


@pytest.mark.parametrize(
    "reason",
    ["ppg) (line 8; '95')", "no funnel_viscosity (line 10)", "faster than water (line 12", "no filtrate (line 13)",
     "(line 13; 'TRACE')", "total or average (line 15)", "date alone (line 9)"],
)  # fmt: skip
def test_each_row_left_out_is_listed_with_its_reason(reason):
    assert reason in "\n".join(checks_from(SHEET).notes)


def test_checks_with_no_filtrate_are_kept_for_prediction():
    inputs = ("density", "funnel_viscosity")
    assert 13 in checks_from(SHEET, required=inputs).line
    assert np.isnan(checks_from("MW (sg),Vis\n1.2,45\n", required=inputs).columns["filtrate"]).all()


def test_fv_is_never_mapped_unaided():
    table = "FD (pcf),MFV,FV\n80,45,6\n"
    with pytest.raises(RigFileError, match="--map filtrate=FV"):
        checks_from(table)
    assert checks_from(table, columns={"filtrate": "FV"}).columns["filtrate"].tolist() == [6]


def test_a_density_needs_its_unit_and_a_wrong_one_is_told():
    table = "MW,Vis (s/L),API FL\n9.5,56,6\n"
    with pytest.raises(RigFileError, match="--unit density="):
        checks_from(table)
    with pytest.raises(RigFileError, match="no row is a usable check"):
        checks_from(table, units={"density": "sg"})
    assert checks_from(table, units={"density": "ppg"}).columns["funnel_viscosity"] == pytest.approx([52])


def test_any_numeric_column_can_be_the_target_and_any_column_the_group():
    frame = {"site": [4, 4, 7], "density_pcf": [70, 71, 72], "funnel_s": [40, 41, 42], "pv_cp": [9, None, 11]}
    checks = read_mud_checks(frame, required=["density", "funnel_viscosity", "PV"], columns={"well": "site"})
    assert (checks.well.tolist(), checks.columns["PV"].tolist()) == (["4", "7"], [9, 11])


def test_a_mistyped_year_is_pointed_out_and_kept():
    rows = "".join(f"{year}-05-{day},9.5,50,6\n" for day, year in enumerate([2025, 2025, 2052, 2025, 2025], 10))
    checks = checks_from("Date,MW (ppg),Vis,WL\n" + rows)
    assert len(checks) == 5
    assert "kept as typed (line 4)" in checks.notes[0]


def test_a_workbook_with_its_own_dates_and_times():
    pytest.importorskip("python_calamine")
    day, zero = datetime.datetime(2025, 5, 13), datetime.datetime(1899, 12, 30)
    rows = [
        [day, zero + datetime.timedelta(hours=6), 1.2, 50, 6],
        ["", zero + datetime.timedelta(hours=24), 1.2, 50, 6],
    ]
    checks = checks_from(xlsx([["日期", "时间", "密度(g/cm3)", "漏斗粘度(s)", "失水(mL)"], *rows]))
    assert ((checks.time - epoch("2025-05-13")) / 3600).tolist() == [6, 24]


def test_written_checks_read_back_with_no_options():
    checks, file = checks_from(SHEET.replace("Merlin 1", "=Merlin")), io.StringIO()
    write_mud_checks(checks, file)
    again = checks_from(file.getvalue())
    assert (again.well.tolist(), list(again.columns)) == (checks.well.tolist(), list(checks.columns))
    np.testing.assert_array_equal(again.time, checks.time)
    np.testing.assert_allclose(list(again.columns.values()), list(checks.columns.values()), rtol=1e-14)
