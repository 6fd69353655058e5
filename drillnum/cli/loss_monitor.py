"""Warn of losses and kicks: one JSON line for each change of state.

SOURCE is a log to replay, or a live feed of WITS level 0 frames or CSV lines: - (standard input),
tcp://host:port or serial://device. It needs the pit volume, and standpipe pressure or flow in; flow out and
depths make it better. No model is needed. It only advises: keep the rig's own alarms on.
"""

import argparse
import json
import math
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from drillnum._base.errors import InputError
from drillnum._base.records import Clock
from drillnum.circulation.monitor import Monitor, Reading, Readings
from drillnum.circulation.reasons import LOSS_GRADES, reason
from drillnum.cli.console import check_output, check_report, notice, open_output
from drillnum.cli.forecast_options import load_forecaster
from drillnum.cli.monitor_options import add_limit_options, limits_from_args
from drillnum.cli.reading import add_live_options, add_reader_options, print_notes, reader_arguments, stream_well
from drillnum.io.live import Silence, is_live
from drillnum.io.pieces import read_pieces
from drillnum.reference.monitor import Cause

EXAMPLE = """
drillnum loss monitor well.csv
drillnum loss monitor tcp://192.168.1.20:5000 --wits-units metric --state rig.state -o alarms.jsonl
"""

_PATIENCE_S = 5.0  # a feed may stall this long without its clock being run on
_SAVE_EVERY_S = 10.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE")
    parser.add_argument("--model", help="a model from `loss train`, whose forecast is added to each line")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the lines here; a live feed appends to it")
    parser.add_argument("--every-bin", action="store_true", help="write a line every 20 s, changed or not")
    parser.add_argument("--state", metavar="FILE", help="carry on from this file if it exists, and keep it up to date")
    parser.add_argument("--report", metavar="FILE.html", help="at the end, or on Ctrl-C, write a page of figures")
    add_live_options(parser)
    add_limit_options(parser)
    parser.add_argument(
        "--loss-grades",
        default=LOSS_GRADES,
        type=float,
        nargs=2,
        metavar=("PARTIAL", "SEVERE"),
        help="the m3/h from which a loss is called so (default: 1.6 and 7.9, or 10 and 50 bbl/h)",
    )
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    inputs = [args.source, args.model, args.profile]
    check_output(args.output, inputs)
    check_output(args.state, inputs)
    if args.state and os.path.realpath(args.state) == os.path.realpath(args.output or "-"):
        raise InputError(f"The state cannot go to {args.state}, where the lines go. Name a file of its own.")
    given = {**limits_from_args(args), "loss_grades_m3_per_h": args.loss_grades}
    model = load_forecaster(args.model) if args.model else None
    watch = _follow if is_live(args.source) else _replay
    if not args.report:
        return watch(Monitor(model, **given), args)
    from drillnum.report import write_page
    from drillnum.report.monitor import RecordingMonitor

    check_report(args.report, inputs, [args.output, args.state])
    monitor = RecordingMonitor(model, **given)
    try:
        watch(monitor, args)
    finally:
        if monitor.bins_seen:
            notice("Drawing the report.")  # it takes a moment, and a second Ctrl-C would lose it
            notice(write_page(monitor.report(), args.report) or f"Wrote {args.report}.")
        else:
            notice(f"No 20 s bin was finished, so {args.report} was not written.")


def _start(monitor: Monitor, args: argparse.Namespace) -> None:
    monitor.reset()
    if args.state and os.path.exists(args.state):
        monitor.load_state(args.state)


def _line(reading: Reading, clock: Clock) -> str:
    return json.dumps(reading.as_dict(clock)) + "\n"


def _lines(readings: Readings, clock: Clock, args: argparse.Namespace) -> Iterator[str]:
    chosen = map(readings.__getitem__, range(len(readings))) if args.every_bin else readings.changes()
    return (_line(reading, clock) for reading in chosen)


def _replay(monitor: Monitor, args: argparse.Namespace) -> None:
    options = reader_arguments(args, monitor.channels)
    with SpooledTemporaryFile(2**20, "w+", encoding="utf-8") as lines:
        for piece, is_first in read_pieces(args.source, monitor.channels, ["pit_volume"], options):
            if is_first:
                _start(monitor, args)
                lines.seek(0)
                lines.truncate()
            lines.writelines(_lines(monitor.push(piece), piece.clock, args))
        print_notes(piece.notes)
        if piece.simulated:
            notice(f"{piece.name} is simulated.")
        if not {"standpipe_pressure", "flow_in"} & piece.channels.keys():
            notice("Alarms need standpipe_pressure or flow_in. Name one with --map, or give its --unit.")
        if not args.state:  # with a state, the next run finishes the open bin
            lines.writelines(_lines(monitor.flush(), piece.clock, args))
        lines.seek(0)
        with open_output(args.output) as file:
            shutil.copyfileobj(lines, file)
    if args.state:
        monitor.save_state(args.state)


def _open_live_output(path: str | None) -> AbstractContextManager[IO[Any]]:
    """A live run never ends well enough to replace a file whole, and must not wipe the alarms of an earlier one."""
    return nullcontext(sys.stdout) if path in (None, "-") else open(str(path), "a", encoding="utf-8")


def _follow(monitor: Monitor, args: argparse.Namespace) -> None:
    _start(monitor, args)
    feed = stream_well(args.source, args, monitor.channels, ["pit_volume"])
    clock: Clock = "utc"
    saved = time.monotonic()
    with _open_live_output(args.output) as file:
        try:
            for item in feed:
                before = monitor.state
                if not isinstance(item, Silence):
                    clock = item.clock
                    file.writelines(_lines(monitor.push(item), clock, args))
                elif item.seconds < _PATIENCE_S:
                    continue
                elif item.time is not None:
                    file.writelines(_lines(monitor.advance(item.time), clock, args))
                elif monitor.state != "no_data":  # the feed's own clock is not known yet
                    monitor.state = "no_data"
                    silent = Reading(round(time.time()), "no_data", reason(Cause.NO_PIT), math.nan, math.nan)
                    file.write(_line(silent, "utc"))
                file.flush()
                if args.state and (monitor.state != before or time.monotonic() - saved >= _SAVE_EVERY_S):
                    monitor.save_state(args.state)
                    saved = time.monotonic()
            if not args.state:
                file.writelines(_lines(monitor.flush(), clock, args))
        finally:
            if args.state:
                monitor.save_state(args.state)
