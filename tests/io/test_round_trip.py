"""One log, written in every format, dialect and unit set, reads back the same."""

import datetime
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.rig_files import as_file, frame, las, witsml, witsml_log, xlsx

from drillnum._base.records import Log
from drillnum.io import read_log, write_log
from drillnum.io.channels import LOG_CHANNELS, SINGLE_PUMPS

CHANNELS = ("pit_volume", "standpipe_pressure", "flow_in", "hookload", "density_in", "bit_depth")
MNEMONICS = ("TVA", "SPPA", "MFIA", "HKLA", "MDIA", "DBTM")
PASON = ("Total Mud Volume", "Standpipe Pressure", "Total Pump Output", "Hook Load", "Mud Density", "Bit Depth")
VOLVE = ("Tank volume (active)", "Average Standpipe Pressure", "Mud Flow In", "Average Hookload", "Mud Density In",
         "Bit Depth (MD)")  # fmt: skip
CHINESE = ("总池体积", "立压log", "入口流量", "大钩负荷", "入口密度", "钻头位置")
ITEMS = ("0126", "0121", "0130", "0114", "0132", "0108")
# The factors are written out here, not taken from the code under test.
BBL, PSI, KLBF = 0.158987294928, 6894.757293168361, 4448.2216152605
UNIT_SETS = {
    "metric": {"m3": 1, "kPa": 1e3, "L/min": 1 / 60000, "kdaN": 1e4, "kg/m3": 1, "m": 1},
    "us": {"bbl": BBL, "psi": PSI, "gal/min": 6.30901964e-5, "klbf": KLBF, "ppg": 119.82642731689663, "ft": 0.3048},
    "uk": {"barrels": BBL, "PSI": PSI, "galUK/min": 4.54609e-3 / 60, "klbs": KLBF, "lb/galUK": 99.7763726631017,
           "feet": 0.3048},
    "": {"M3": 1, "MPa": 1e6, "L/s": 1e-3, "KN": 1e3, "g/cm3": 1e3, "meters": 1},
}  # fmt: skip


class Written:
    """A log's cells in one unit set."""

    def __init__(self, times, values, unit_set):
        self.times, self.unit_set, self.units = times, unit_set, list(UNIT_SETS[unit_set])
        self.values = (values / list(UNIT_SETS[unit_set].values())).tolist()

    def rows(self, clock, null=""):
        return [
            [*(time.strftime(part) for part in clock), *(null if v != v else repr(v) for v in row)]
            for time, row in zip(self.times, self.values, strict=True)
        ]

    def headings(self, names, pattern="{} ({})"):
        return [pattern.format(name, unit) for name, unit in zip(names, self.units, strict=True)]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def pason(w):
    return "\ufeff" + text([["YYYY/MM/DD", "HH:MM:SS", *w.headings(PASON)], *w.rows(["%Y/%m/%d", "%H:%M:%S"])]), {}


def totco(w):
    rows = [["Date Time", *PASON], ["", *w.units], *w.rows(["%m/%d/%Y %I:%M:%S %p"], "-999.25")]
    return text([[f'"{cell}"' for cell in row] for row in rows], end="\r\n"), {"date_order": "mdy"}


def volve(w):
    return text([["Time s", *w.headings(VOLVE, "{} {}")], *w.rows(["%Y-%m-%d %H:%M:%S+00:00"])]), {}


def chinese(w):
    rows = [["日期", "时间", *w.headings(CHINESE, "{}（{}）")], *w.rows(["%Y-%m-%d", "%H:%M:%S"], "NULL")]
    return text(rows).encode("gb18030"), {"encoding": "gb18030"}


def spreadsheet(w):
    rows = [[row[0], *(c.replace(".", ",") for c in row[1:])] for row in w.rows(["%d.%m.%Y %H:%M:%S"], "#N/A")]
    table = [["Rig 9, daily export"], [], ["time", *w.headings(CHANNELS, "{} [{}]")], *rows, [""] * 7]
    return text(table, ";"), {"date_order": "dmy"}


def tabs_gzipped_newest_first(w):
    rows = [["Timestamp", *w.headings(MNEMONICS, "{}_{}")], *reversed(w.rows(["%d-%b-%Y %H:%M:%S"], "NaN"))]
    return gzip.compress(text(rows, "\t").encode("utf-16")), {"encoding": "utf-16"}


def workbook(w):
    pytest.importorskip("python_calamine")
    rows = [[time, *("" if v != v else v for v in row)] for time, row in zip(w.times, w.values, strict=True)]
    return xlsx([["Notes"]], [["Export"], [], ["index", *w.headings(MNEMONICS)], *rows]), {}


def las_file(w):
    pytest.importorskip("lasio")
    return las(["TIME.", *w.headings(MNEMONICS, "{}.{}")], map(" ".join, w.rows(["%d-%b-%Y %H:%M:%S"], "-999.25"))), {}


def las_wrapped(w):
    pytest.importorskip("lasio")
    rows = [f"{r[0]}\n{' '.join(r[1:4])}\n{' '.join(r[4:])}" for r in w.rows(["%d/%m/%Y-%H:%M:%S"], "-999.25")]
    curves = ["TIME.DD/MM/YYYY-HH:MM:SS", *w.headings(MNEMONICS, "{}.{}")]
    return las(curves, rows, version="VERS. 2.0 : v\nWRAP. YES : w"), {}


def witsml_141(w, version="1.4.1.1"):
    rows = map(",".join, w.rows(["%Y-%m-%dT%H:%M:%S.000Z"]))
    return witsml(witsml_log(["IDX", *MNEMONICS], ["s", *w.units], rows, version), version=version), {}


def witsml_131(w):
    return witsml_141(w, "1.3.1.1")


def wits(w):
    rows = w.rows(["%y%m%d", "%H%M%S"], "-9999.00")
    frames = (frame(*map(str.__add__, ("0105", "0106", *ITEMS), row)) for row in rows)
    options = {"wits_units": w.unit_set} if w.unit_set else {"units": dict(zip(CHANNELS, w.units, strict=True))}
    return "".join(frames), options


def arrays(w):
    columns = dict(zip(w.headings(CHANNELS), np.transpose(w.values), strict=True))
    return {"time": np.array(w.times, "datetime64[ns]"), **columns}, {}


def pandas_frame(w):
    return pytest.importorskip("pandas").DataFrame(arrays(w)[0]).set_index("time").tz_localize("UTC"), {}


def polars_frame(w):
    return pytest.importorskip("polars").DataFrame(arrays(w)[0]), {}


@st.composite
def logs(draw):
    start = draw(st.datetimes(datetime.datetime(1990, 1, 1), datetime.datetime(2060, 1, 1))).replace(microsecond=0)
    steps = draw(st.lists(st.integers(1, 90_000), min_size=1, max_size=8))
    times = [start + datetime.timedelta(seconds=int(seconds)) for seconds in np.cumsum([0, *steps])]
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    values = rng.uniform(0, 1, (len(times), 6)) * [300, 3e7, 0.06, 3e6, 2000, 6000]
    values[1:][rng.random((len(steps), 6)) < 0.2] = np.nan
    return times, values


@pytest.mark.parametrize(
    "writer",
    [pason, totco, volve, chinese, spreadsheet, tabs_gzipped_newest_first, workbook, las_file, las_wrapped, witsml_141,
     witsml_131, wits, arrays, pandas_frame, polars_frame],
)  # fmt: skip
@settings(max_examples=15)
@given(log=logs())
def test_every_format_and_unit_set_reads_back_the_same(writer, log):
    times, values = log
    for unit_set in UNIT_SETS:
        content, options = writer(Written(times, values, unit_set))
        read = read_log(as_file(content) if isinstance(content, str | bytes) else content, **options)
        assert read.time.tolist() == [time.replace(tzinfo=datetime.UTC).timestamp() for time in times]
        assert (set(read.channels), read.notes) == (set(CHANNELS), ())
        # Two roundings, and factors given to 15 digits.
        np.testing.assert_allclose(np.transpose([read.channels[name] for name in CHANNELS]), values, rtol=1e-13)


@pytest.mark.parametrize("clock", ["utc", "local", "elapsed"])
def test_what_we_write_reads_back_with_no_options(clock):
    rng = np.random.default_rng(0)
    channels = {name: rng.uniform(-5, 5, 4) for name in LOG_CHANNELS if name not in SINGLE_PUMPS}
    channels["pit_volume"][2] = np.nan
    log = Log("w", 1_700_000_000 + np.array([0, 0.25, 20, 86_400]), channels, clock, simulated=True)
    file = io.StringIO()
    write_log(log, file)
    read = read_log(io.StringIO(file.getvalue()))
    assert (read.time.tolist(), read.clock, read.simulated) == (log.time.tolist(), clock, True)
    assert list(read.channels) == list(channels)
    np.testing.assert_allclose(list(read.channels.values()), list(channels.values()), rtol=1e-14)
