import numpy as np
import pytest
from support.rig_files import epoch, log_from

from drillnum._base.errors import RigFileError

MOMENT = epoch("2026-03-14T21:05:09")


def read(*stamps, heading="Time", **options):
    return log_from(f"{heading};TVA (m3)\n" + "".join(f"{s};{i}\n" for i, s in enumerate(stamps)), **options)


@pytest.mark.parametrize(
    "stamp",
    ["2026-03-14T21:05:09", "2026/3/14 21:05:09.000", "14.03.2026 21:05:09", "3/14/2026 9:05:09 PM",
     "03/14/26, 21:05:09", "14-Mar-26 21:05:09", "March 14, 2026 9:05:09 p.m.", "Sat, 14 Mar 2026 21:05:09",
     "14/03/2026-21:05:09", "21:05:09 14/03/2026", "20260314T210509", "20260314210509", "2026年3月14日 21:05:09",
     "2026/3/14 下午9:05:09"],
)  # fmt: skip
def test_usual_spellings(stamp):
    log = read(stamp)
    assert (log.time[0], log.clock) == (MOMENT, "local")


@pytest.mark.parametrize(
    "stamp",
    ["2026-03-14T21:05:09Z", "2026-03-15T02:35:09+05:30", "2026-03-14 16:05:09-0500", "2026-03-14 21:05:09 UTC"],
)
def test_a_zone_gives_utc(stamp):
    log = read(stamp)
    assert (log.time[0], log.clock) == (MOMENT, "utc")


def test_twelve_o_clock_and_the_end_of_the_day():
    log = read("2026-03-14 12:00:01 AM", "2026-03-14 12:00:01 PM", "2026-03-14 24:00:00", "2026-03-16")
    assert (log.time - epoch("2026-03-14")).tolist() == [1, 43201, 86400, 172800]


def test_day_and_month_are_settled_by_the_file_or_the_user_and_never_guessed():
    assert read("01/02/2026 10:00:01", "13/02/2026 10:00:01").time[0] == epoch("2026-02-01T10:00:01")
    assert read("01/02/2026 23:59:59", "01/03/2026 00:00:04").time[0] == epoch("2026-01-02T23:59:59")
    assert read("01/02/2026 10:00:01", heading="Time (dd/mm/yyyy hh:mm:ss)").time[0] == epoch("2026-02-01T10:00:01")
    assert read("01/02/2026 10:00:01", date_order="mdy").time[0] == epoch("2026-01-02T10:00:01")
    assert read("14/03/26 10:00:01", "15/03/26 10:00:01").time[0] == epoch("2026-03-14T10:00:01")
    assert read("26/03/14 10:00:01", "26/03/15 10:00:01").time[0] == epoch("2026-03-14T10:00:01")
    assert read("02/02/2026 10:00:01").time[0] == epoch("2026-02-02T10:00:01")
    with pytest.raises(RigFileError, match=r"01/02/2026.*--date-order mdy or --date-order dmy"):
        read("01/02/2026 10:00:01", "01/03/2026 10:00:01")
    with pytest.raises(RigFileError, match="13/02/2026 cannot be in mdy"):
        read("13/02/2026 10:00:01", date_order="mdy")
    with pytest.raises(RigFileError, match="cannot be"):
        read("13/02/2026 10:00:01", "02/14/2026 10:00:01")


@pytest.mark.parametrize(
    ("unit", "number", "seconds", "clock"),
    [("min", 1.5, 90, "elapsed"), ("epoch", MOMENT, MOMENT, "utc"), ("epoch_ms", MOMENT * 1e3, MOMENT, "utc"),
     ("excel", MOMENT / 86400 + 25569, MOMENT, "local")],
)  # fmt: skip
def test_a_numeric_time_goes_by_its_unit(unit, number, seconds, clock):
    log = read(number, units={"time": unit})
    assert (log.time[0], log.clock) == (seconds, clock)
    with pytest.raises(RigFileError, match="--unit time=UNIT"):
        read(number)


def test_times_of_day_alone_count_on_through_midnight():
    log = read("23:59:50", "00:00:10")
    assert (log.time.tolist(), log.clock) == ([86390, 86410], "elapsed")


def test_a_date_given_once_holds_for_the_rows_below():
    log = log_from("Date,Time,TVA (m3)\n2026-03-14,21:05:09,1\n,21:05:29,2\n")
    assert log.time.tolist() == [MOMENT, MOMENT + 20]


def test_rows_with_no_time_need_an_interval():
    assert log_from("TVA (m3),SPP (bar)\n1,2\n3,4\n", interval=5).time.tolist() == [0, 5]
    with pytest.raises(RigFileError, match="--interval"):
        log_from("TVA (m3),SPP (bar)\n1,2\n3,4\n")
    with pytest.raises(RigFileError, match="no time of day"):
        read("2026-03-14", "2026-03-14", heading="Date")


def test_an_unnamed_column_of_instants_is_the_time():
    assert read("2026-03-14 21:05:09", heading="").time[0] == MOMENT


def test_stamps_cut_to_the_minute_lose_no_rows():
    log = read(*["3/14/26 10:00"] * 2, *["3/14/26 10:01"] * 6, *["3/14/26 10:02"] * 3)
    assert (log.time - epoch("2026-03-14T10:00")).tolist() == list(range(40, 150, 10))
    assert log.channels["pit_volume"].tolist() == list(range(11))
    assert "spread" in log.notes[0]


def test_rows_are_sorted_and_merged_per_channel():
    log = log_from("t (s),TVA (m3),SPP (Pa)\n2,20,\n1,10,5\n2,,6\n3,30,7\n3,31,\n")
    assert log.time.tolist() == [1, 2, 3]
    np.testing.assert_array_equal(list(log.channels.values()), [[10, 20, 31], [5, 6, 7]])
    for fact in ("1 out of order", "line 3", "2 at a repeated instant", "replaced (first: data, line 5)"):
        assert fact in log.notes[0]


def test_a_few_unreadable_times_are_listed_and_many_are_refused():
    log = read("2026-03-14 10:00:01", "2026-03-14 25:00:01", "2026-02-30 10:00:01", "2026-03-14 10:00:02")
    assert log.channels["pit_volume"].tolist() == [0, 3]
    assert ["line 3" in log.notes[0], "line 4" in log.notes[1]] == [True, True]
    with pytest.raises(RigFileError, match=r"lines 8-11.*half past"):
        read(*["2026-03-14 10:00:01"] * 6, *["half past"] * 4)


def test_zoned_and_unzoned_times_do_not_mix():
    with pytest.raises(RigFileError, match="zone"):
        read("2026-03-14T10:00:01Z", "2026-03-14T10:00:02")
