"""Score forecasts on wells held out in turn, beside no change, the last trend and ridge regression.

Every bin that has a measured change in pit volume is scored, and a missing forecast counts as no change. Given one
well, its last fifth is held out.
"""

import argparse
import json

from drillnum.circulation.forecast_scoring import hold_out_wells, summarize_forecasts
from drillnum.cli.console import check_output, open_output, progress_line
from drillnum.cli.forecast_options import add_forecaster_options, forecaster_from_args, read_training_wells
from drillnum.cli.forecast_tables import format_forecast_scores
from drillnum.cli.reading import add_reader_options

EXAMPLE = "drillnum loss evaluate well-a.csv well-b.csv well-c.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wells", nargs="+", metavar="WELL", help="log files, or folders of one well's files")
    parser.add_argument("--json", action="store_true", help="write JSON instead of tables")
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write (default: standard output)")
    add_forecaster_options(parser)
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.wells)
    forecaster = forecaster_from_args(args)
    logs = read_training_wells(args)
    with progress_line("Forecasts") as progress:
        held_out = hold_out_wells(logs, forecaster, progress)
    scores = {"forecast": summarize_forecasts(held_out)}
    with open_output(args.output) as file:
        print(json.dumps(scores, indent=2) if args.json else format_forecast_scores(scores["forecast"]), file=file)
