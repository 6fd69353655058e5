"""Write a simulated rig log as CSV in SI units.

The seed draws the rig, the crew's work and the noise. The log holds drilling, connections, trips, transfers
and sensor faults, and one loss or kick a day unless --loss, --kick or --calm says otherwise.
"""

import argparse
import os
from dataclasses import replace

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.records import format_times
from drillnum.cli.console import check_output, notice, open_output
from drillnum.datasets import Incident, simulate_well
from drillnum.io import write_log
from drillnum.io.events import write_events
from drillnum.io.sources import source_names

EXAMPLE = "drillnum simulate well -o well.csv --seed 1 --hours 12 --loss 9 --events events.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write the log (default: standard output)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--hours", type=float, default=24.0, help="length of the log (default: 24)")
    parser.add_argument("--step", type=float, default=5.0, metavar="SECONDS", help="between rows (default: 5)")
    for event in ("loss", "kick"):
        note = f"start a 30 min {event} in the first steady drilling from this hour on; may be repeated"
        parser.add_argument(f"--{event}", type=float, action="append", default=[], metavar="HOUR", help=note)
    parser.add_argument("--rate", type=float, default=10.0, metavar="M3_PER_H", help="of those (default: 10)")
    parser.add_argument("--calm", action="store_true", help="draw no loss or kick at random")
    parser.add_argument("--events", metavar="FILE", help="also write the true events, for `loss evaluate --events`")


def run(args: argparse.Namespace) -> None:
    check_output(args.output)
    check_output(args.events)
    if args.events and os.path.realpath(args.events) == os.path.realpath(args.output or "-"):
        raise InputError(f"The log and the events would both go to {args.events}. Name another file for one of them.")
    placed = [
        Incident(kind, hour, args.rate, during="drilling")
        for kind, hours in (("loss", args.loss), ("gain", args.kick))
        for hour in hours
    ]
    incidents = placed if placed or args.calm else None
    well = simulate_well(args.hours, step_s=args.step, random_state=args.seed, incidents=incidents)
    with open_output(args.output) as file:
        write_log(well.log, file)
    if args.events:
        # A log read from a file is known by the file's name.
        name = well.log.name if args.output in (None, "-") else source_names(args.output)[0]
        with open_output(args.events) as file:
            write_events([replace(event, well=name) for event in well.events], well.log.clock, file)
    notice(f"Simulated {args.hours:g} h in {len(well.log):,} rows.")
    for event in well.events:
        start, end = format_times(np.round([event.start, event.end]), well.log.clock)
        notice(f"Simulated {event.kind} from {start} to {end}.")
