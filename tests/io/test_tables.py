"""CSV as spreadsheets save it, workbooks, folders and frames."""

import datetime
import gzip
import subprocess
import sys
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.rig_files import epoch, log_from, xlsx

from drillnum._base.errors import InputError, MissingExtraError, RigFileError
from drillnum.io import read_log

HEAD = "Time (s),TVA (m3),Note\n"


def volumes(content, **options):
    return log_from(content, **options).channels["pit_volume"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "Time (s),TVA (m3)\r0,1234.5\r1,-2\r",
        "sep=;\nTime (s);TVA (m3)\n0;1.234,5\n1;-2\n;\n",
        "Time (s)\tTVA (m3)\n0\t1\u00a0234,5\n1\t\u22122\n",
        'Time (s), TVA (m3),\n0, "1,234.5",\n   \n1, (2),\n',
        "Well:,North 7\nDate:,2026-03-14\n\nTime,TVA\n(s),[m3]\n0,1.2345E3\n\n1,2-",
        ',Tanks\nTime (s),"TVA\n(m3)"\n0,１２３４.５\n1,-2\nTime (s),"TVA\n(m3)"\n',
        HEAD + '0,1234.5,"two\nlines, with a comma"\n1,-2,12.25" bit\n',
        HEAD + "0,1234.5\n1,-2\n",
    ],
)
def test_spreadsheet_spellings(text):
    assert volumes(text) == [1234.5, -2]
    assert log_from(text).notes == ()


@pytest.mark.parametrize(
    ("text", "mark"), [('Time (s),TVA (m3)\n0,"1,234"\n', ","), ("Time (s);TVA (m3)\n0;1.234\n", ".")]
)
def test_a_mark_that_may_be_decimal_or_thousands_is_refused(text, mark):
    with pytest.raises(RigFileError, match=r"line 2: '1.234'.*--decimal"):
        log_from(text)
    assert volumes(text, decimal="comma" if mark == "," else "point") == [1.234]
    assert volumes(text, decimal="point" if mark == "," else "comma") == [1234]


def test_other_cells_settle_the_decimal_mark():
    assert volumes("Time (s);TVA (m3);x\n0;1.234;0,5\n") == [1234]
    assert volumes("Time (s);TVA (m3);x\n0;1.234;0.5\n") == [1.234]


def test_rows_that_may_have_shifted_or_been_cut_are_listed_and_left_out():
    log = log_from(HEAD + "0,80,a\n1,80,5,b\n2,about 81,c\n3,82,d\nTotal,322,\n4,8")
    np.testing.assert_array_equal(log.channels["pit_volume"], [80, np.nan, 82])
    for fact in (
        "more cells than there are headings (line 3)",
        "(line 4; 'about 81')",
        "(line 6; 'Total')",
        "(line 7)",
    ):
        assert fact in "\n".join(log.notes)


def test_a_quote_left_open_swallows_no_rows():
    assert volumes(HEAD + '0,80,a\n1,81,"open\n2,82,b\n3,83,c\n') == [80, 81, 82, 83]


def test_line_numbers_count_the_breaks_inside_quotes():
    assert "(line 4; 'x')" in log_from(HEAD + '0,80,"a\nb"\n1,x,c\n').notes[0]


def test_headings_that_change_part_of_the_way_are_refused():
    with pytest.raises(RigFileError, match="line 3: the headings or units change"):
        log_from("Time (s),TVA (m3)\n0,80\nTime (s),TVA (bbl)\n1,500\n")


def test_units_that_disagree_are_refused():
    with pytest.raises(RigFileError, match="also said to be in 'bbl'"):
        log_from("Time (s),TVA (m3)\ns,bbl\n0,80\n")


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_not_detected(encoding):
    content = "Time (s),总池体积(m3)\n0,80\n".encode(encoding)
    assert volumes(content, encoding=encoding) == [80]
    with pytest.raises(RigFileError, match="--encoding"):
        log_from(content)


def test_a_folder_is_one_well_merged_by_instant(tmp_path):
    (tmp_path / "b.csv").write_text("Time,TVA (m3)\n01/02/2026 10:00:01,80\n01/02/2026 10:00:21,81\n")
    (tmp_path / "a.CSV.gz").write_bytes(
        gzip.compress(b"Time,SPP (bar)\n01/02/2026 10:00:21,2\n13/02/2026 10:00:01,3\n")
    )
    (tmp_path / "plot.png").write_bytes(b"\x89PNG")
    log = read_log(tmp_path)
    assert (log.name, log.time[0]) == (tmp_path.name, epoch("2026-02-01T10:00:01"))
    np.testing.assert_array_equal(list(log.channels.values()), [[80, 81, np.nan], [np.nan, 2e5, 3e5]])
    assert "plot.png" in log.notes[0]


def test_sources_that_are_not_there(tmp_path):
    for source, message in [(tmp_path, "holds no file"), (tmp_path / "no.csv", "cannot open"), (7, "Cannot read")]:
        with pytest.raises(InputError, match=message):
            read_log(source)


def test_a_workbook_with_two_tables_needs_a_sheet():
    pytest.importorskip("python_calamine")
    stamp = datetime.datetime(2026, 3, 14)
    book = xlsx(*([[], [], ["Time", "TVA (m3)"], [stamp, volume], [stamp.replace(second=5), "x"]] for volume in (1, 2)))
    log = log_from(book, sheet="S2")
    assert (log.time[0], log.channels["pit_volume"][0]) == (epoch("2026-03-14"), 2)
    assert "(row 5; 'x')" in log.notes[0]
    with pytest.raises(RigFileError, match=r"'S1', 'S2'.*--sheet"):
        log_from(book)


@pytest.mark.parametrize(
    ("module", "extra", "content"),
    [("python_calamine", "excel", xlsx([["a"]])), ("lasio", "las", "~V\n~A\n")],
    ids="ab",
)
def test_a_missing_extra_is_named(monkeypatch, module, extra, content):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=f"'{extra}' extra"):
        log_from(content)


def test_arrays_of_any_kind_are_read_and_left_untouched():
    volume = np.array([80.0, -999.25, 82.0])
    log = read_log(
        {
            "time": np.array([0, 20, 40], "timedelta64[s]"),
            "pit_volume_m3": volume,
            "SPP (bar)": [1, None, "3"],
            "RPM": np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        }
    )
    np.testing.assert_array_equal(list(log.channels.values()), [[80, np.nan, 82], [1e5, np.nan, 3e5], [1, np.nan, 3]])
    assert (log.time.tolist(), volume[1]) == ([0, 20, 40], -999.25)
    with pytest.raises(InputError, match="differ in length"):
        read_log({"time_s": [0, 1], "pit_volume_m3": [1]})


def test_frames_with_zones_and_missing_values():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    time = pandas.Series(pandas.date_range("2026-03-14 11:00", periods=2, freq="20s", tz="Etc/GMT-1"))
    first = pandas.DataFrame({"when": time, "TVA (m3)": pandas.array([80, None], dtype="Int64")})
    second = polars.DataFrame({"when": [t.to_pydatetime() for t in time.dt.tz_convert("UTC")], "TVA (m3)": [80, None]})
    for log in map(read_log, (first, second)):
        assert (log.time[0], log.clock) == (epoch("2026-03-14T10:00"), "utc")
        np.testing.assert_array_equal(log.channels["pit_volume"], [80, np.nan])


def test_reading_imports_no_frame_library_or_scipy():
    code = (
        "import sys, drillnum; drillnum.read_log({'time_s': [0], 'TVA (m3)': [1]});"
        "assert not {'pandas', 'polars', 'scipy', 'lasio', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_memory_does_not_grow_with_the_columns_left_unread(tmp_path):
    def peak(rows):
        path = tmp_path / "wide.csv"
        path.write_text("Time (s),TVA (m3)" + ",x" * 60 + "\n" + "".join(f"{i},80{',1.5' * 60}\n" for i in range(rows)))
        tracemalloc.start()
        read_log(path)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)  # loads the modules
    assert peak(20_000) - peak(10_000) < 10_000 * 120  # 62 floats would take 496 bytes a row


ODD_LINES = [
    *("", "  ", "{},80", "{},80,a,b", "{},80,a,", "{},,a", "{},80,", "{},x,a", '{},"81.5","a,b"', '{}, "82",a', ",7,a"),
    *('{},83,"a\nb"', '{},84,"open', '{},85,12" bit', "{}, 8e1 ,#", "{},-999.25,", ",,", "{},1_0,a", "{},1·234,a"),
    "Time (s),TVA (m3),Note",
]


@given(st.lists(st.sampled_from(["{},80.5,a"] * 10 + ODD_LINES), max_size=25), st.integers(1, 40), st.booleans())
def test_the_result_does_not_depend_on_where_batches_of_lines_end(lines, chunk, commas):
    """One batch goes through the standard library's reader; in small ones, NumPy's takes all that it can."""
    text = HEAD + "".join(line.format(i) + "\n" for i, line in enumerate(["{},80.5,a"] * 300 + lines))
    text = text.translate(str.maketrans(",.·", ";,." if commas else ",.."))
    whole = log_from(text)
    with mock.patch.multiple("drillnum.io.sources", _CHUNK=6000, _LINES_CHUNK=chunk):
        pieces = log_from(text)
    np.testing.assert_array_equal(
        [pieces.time, pieces.channels["pit_volume"]], [whole.time, whole.channels["pit_volume"]]
    )
    assert sorted(pieces.notes) == sorted(whole.notes)


def test_a_table_of_several_wells_is_not_merged_unless_asked():
    text = "Well,Time (s),TVA (m3)\nNorth 7,0,80\nnorth-7,1,81\nSouth 2,2,10\n"
    with pytest.raises(RigFileError, match=r"different wells \(north-7, South 2\)"):
        log_from(text)
    assert volumes(text, columns={"well": ""}) == [80, 81, 10]


def test_a_percent_sign_is_read_only_in_a_column_of_percent():
    log = log_from("Time (s),Flow Out (%),Gas (fraction)\n0,35%,2%\n")
    assert {name: values.tolist() for name, values in log.channels.items()} == {"flow_out_percent": [35]}
