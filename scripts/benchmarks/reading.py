"""Reading each format and writing CSV, beside pandas (and lasio for LAS)."""

import gzip
import socket
import threading

import numpy as np

from benchmarks.harness import Row, best_times, check_agreement, peer, run_drillnum
from drillnum import read_log, read_mud_checks
from drillnum._base.records import Log
from drillnum.datasets import simulate_mud
from drillnum.io import write_log, write_mud_checks
from drillnum.io.live import stream_log

KNOWN = {"TVA": "m3", "SPPA": "kPa", "MFIA": "L/min", "MFOP": "%", "DBTM": "m", "DMEA": "m", "HKLA": "kN", "RPM": "rpm"}
NAMES = [*KNOWN, *(f"Sensor{i}" for i in range(21))]  # 30 columns with the time
UNITS = [KNOWN.get(name, "m") for name in NAMES]
HEADINGS = [f"{name} ({unit})" for name, unit in zip(NAMES, UNITS, strict=True)]
START = np.datetime64("2026-03-14T00:00:00")


def lines(rows, separator=",", empty=0.0):
    """Each row's stamp and its values as text. The values repeat every 5,000 rows, to be quick to make."""
    rng = np.random.default_rng(0)
    cells = np.char.mod("%.2f", rng.uniform(0, 1000, (min(rows, 5000), len(NAMES))))
    cells[rng.random(cells.shape) < empty] = ""
    texts = [separator.join(row) for row in cells]
    for start in range(0, rows, len(texts)):
        stamps = np.datetime_as_string(START + np.arange(start, min(start + len(texts), rows)))
        yield from zip(stamps.tolist(), texts, strict=False)


def write_table(path, rows, separator=",", empty=0.0, stamp=str, decimal="."):
    with gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else open(path, "w") as file:
        file.write(separator.join(["Time", *HEADINGS]) + "\n")
        file.writelines(
            f"{stamp(time)}{separator}{text.replace('.', decimal)}\n" for time, text in lines(rows, separator, empty)
        )
    return path


def beside(step, size, ours, peer_name, theirs, rounds=2):
    """`theirs` gives epoch seconds and pit volumes, and is None where the peer is not installed."""
    if theirs is None:
        return Row(step, size, *best_times(ours, rounds=rounds))
    results = {}
    seconds = best_times(lambda: results.update(ours=ours()), lambda: results.update(theirs=theirs()), rounds=rounds)
    check_agreement(results["ours"].time - results["theirs"][0], 0, 1e-6, f"{step}: times")
    check_agreement(results["ours"].channels["pit_volume"], results["theirs"][1], 1e-12, f"{step}: volumes")
    return Row(step, size, seconds[0], peer_name, seconds[1])


def from_frame(pandas, frame, time_format="ISO8601"):
    time = pandas.to_datetime(frame["Time"], format=time_format).to_numpy("datetime64[s]").astype(float)
    return time, frame[HEADINGS[0]].to_numpy()


def csv_rows(options, pandas):
    small, medium, large = (200, 300, 400) if options.smoke else (2_000, 100_000, 1_000_000)
    month_first = {"stamp": lambda t: f"{t[5:7]}/{t[8:10]}/{t[:4]} {t[11:]}"}
    cases = [
        ("CSV", small, {}, {}),
        ("CSV, gzip", medium, {}, {}),
        ("CSV, half the cells empty", medium, {"empty": 0.5}, {}),
        ("CSV, decimal commas", medium, {"separator": ";", "decimal": ","}, {"sep": ";", "decimal": ","}),
        ("CSV, month-first dates", medium, month_first, {}),
        ("CSV", medium, {}, {}),
        ("CSV", large, {}, {}),
    ]
    for step, rows, style, settings in cases:
        path = write_table(options.scratch / ("log.csv.gz" if "gzip" in step else "log.csv"), rows, **style)
        time_format = "%m/%d/%Y %H:%M:%S" if "stamp" in style else "ISO8601"
        variants = [("8 of 30", None, ["Time", *HEADINGS[:8]])]
        if (step, rows) == ("CSV", large):
            variants.append(("all 30", ["pit_volume", *HEADINGS[1:]], None))
        for kept, channels, used in variants:

            def theirs(path=path, used=used, settings=settings, time_format=time_format):
                return from_frame(pandas, pandas.read_csv(path, usecols=used, **settings), time_format)

            def ours(path=path, channels=channels):
                return read_log(path, channels=channels)

            size = f"{rows:,} rows, {kept} columns"
            yield beside(f"read {step}", size, ours, "pandas", pandas and theirs, 1 if rows == large else 2)
    seconds, peak = run_drillnum("convert", path, "--channels", "pit_volume")
    yield Row("drillnum convert", f"{large:,} rows, 1 of 30 columns", seconds, note=f"{peak:.0f} MB")


def other_formats(options, pandas):
    rows = 100 if options.smoke else 20_000
    size, folder = f"{rows:,} rows, 8 of 30 columns", options.scratch
    table = write_table(folder / "small.csv", rows)
    yield Row("drillnum inspect", size, run_drillnum("inspect", table)[0])
    if pandas:
        frame = pandas.read_csv(table, parse_dates=["Time"])
        yield Row("read a pandas frame", size, *best_times(lambda: read_log(frame)))
        log, kept = read_log(frame), frame[["Time", *HEADINGS[:8]]]
        ours, theirs = best_times(
            lambda: write_log(log, folder / "a.csv"), lambda: kept.to_csv(folder / "b.csv", index=False)
        )
        yield Row("write CSV", f"{rows:,} rows, 8 channels", ours, "pandas", theirs)
    if pandas and peer("python_calamine") and peer("openpyxl"):
        book = folder / "log.xlsx"
        frame[: rows // 4].to_excel(book, index=False)
        yield beside(
            "read .xlsx",
            f"{rows // 4:,} rows, 8 of 30 columns",
            lambda: read_log(book),
            "pandas + calamine",
            lambda: from_frame(pandas, pandas.read_excel(book, engine="calamine", usecols=range(9))),
        )
    if lasio := peer("lasio"):
        curves = "".join(f"{name}.{unit} :\n" for name, unit in zip(["TIME", *NAMES], ["s", *UNITS], strict=True))
        data = "".join(f"{i} {text}\n" for i, (_, text) in enumerate(lines(rows, " ")))
        (folder / "log.las").write_text(f"~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\n~C\n{curves}~A\n{data}")
        yield beside(
            "read LAS",
            size,
            lambda: read_log(folder / "log.las"),
            "lasio",
            lambda: lasio.read(folder / "log.las").data.T,
        )

    data = "".join(f"<data>{time}Z,{text}</data>\n" for time, text in lines(rows))
    lists = f"<mnemonicList>T,{','.join(NAMES)}</mnemonicList><unitList>s,{','.join(UNITS)}</unitList>"
    (folder / "log.xml").write_text(f"<logs><log><logData>{lists}{data}</logData></log></logs>")
    yield Row("read WITSML", size, *best_times(lambda: read_log(folder / "log.xml")))

    items = [f"01{item:02}" for item in range(8, 37)]
    frames = "".join(
        f"&&\r\n0105{t[2:4]}{t[5:7]}{t[8:10]}\r\n0106{t[11:].replace(':', '')}\r\n"
        + "".join(f"{item}{value}\r\n" for item, value in zip(items, text.split(","), strict=True))
        + "!!\r\n"
        for t, text in lines(rows)
    ).encode()
    (folder / "log.wits").write_bytes(frames)
    size = f"{rows:,} frames of 31 items"
    yield Row("read WITS", size, *best_times(lambda: read_log(folder / "log.wits", wits_units="metric"), rounds=2))
    yield Row("stream WITS", size, *best_times(lambda: stream(frames, rows), rounds=2), note="through a socket pair")

    write_mud_checks(checks := simulate_mud(), folder / "mud.csv")
    yield Row("read mud checks", f"{len(checks):,} rows", *best_times(lambda: read_mud_checks(folder / "mud.csv")))


def stream(frames, rows):
    sender, receiver = socket.socketpair()
    with sender, receiver, receiver.makefile("rb") as file:
        threading.Thread(target=lambda: (sender.sendall(frames), sender.shutdown(socket.SHUT_WR))).start()
        count = sum(len(item) for item in stream_log(file, wits_units="metric") if isinstance(item, Log))
    check_agreement(count, rows, 0, "frames sent and read")


def run(options):
    pandas = peer("pandas")
    yield from csv_rows(options, pandas)
    yield from other_formats(options, pandas)
