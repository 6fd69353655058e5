"""Score forecasts and alarms beside their baselines.

Forecasts are scored on wells held out in turn, beside no change, the last trend and ridge regression. Every bin that
has a measured change in pit volume is scored, and a missing forecast counts as no change. Given one well, its last
fifth is held out.

Alarms are scored beside fixed 5 and 10 bbl limits and a cumulative sum, on the known events and on losses and gains
injected into the pit volume. Without --events, every alarm on the logs as they stand counts as a nuisance.
"""

import argparse
import json
from typing import Any

from drillnum.circulation.alarm_scoring import score_alarms
from drillnum.circulation.alarm_tables import alarm_tables
from drillnum.circulation.forecast_scoring import hold_out_wells, summarize_forecasts
from drillnum.cli.console import check_output, check_report, format_table, notice, open_output, progress_line
from drillnum.cli.forecast_options import add_forecaster_options, forecaster_from_args, read_training_wells
from drillnum.cli.forecast_tables import format_forecast_scores
from drillnum.cli.reading import add_reader_options, read_known_events
from drillnum.reference.balance import CHANNELS
from drillnum.report import write_page
from drillnum.report.loss import evaluation_report

EXAMPLE = "drillnum loss evaluate well-a.csv well-b.csv well-c.csv --events events.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wells", nargs="+", metavar="WELL", help="log files, or folders of one well's files")
    parser.add_argument("--events", metavar="CSV", help="known losses and gains: well,kind,earliest,start,end")
    parser.add_argument("--only", choices=("forecasts", "alarms"), help="score one half; alarms need no training")
    parser.add_argument("--json", action="store_true", help="write JSON instead of tables")
    parser.add_argument("--report", metavar="FILE.html", help="also write a page with the tables and figures")
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write (default: standard output)")
    add_forecaster_options(parser)
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    inputs = [*args.wells, args.events, args.profile]
    check_output(args.output, inputs)
    check_report(args.report, inputs, [args.output])
    forecaster = forecaster_from_args(args)
    events = read_known_events(args)
    logs = read_training_wells(args, also=CHANNELS)
    scores: dict[str, Any] = {}
    held_out = []
    if args.only != "forecasts":
        with progress_line("Alarms") as progress:
            scores["alarms"] = score_alarms(logs, events, random_state=args.seed, progress=progress)
    if args.only != "alarms":
        with progress_line("Forecasts") as progress:
            held_out = hold_out_wells(logs, forecaster, progress)
        scores["forecast"] = summarize_forecasts(held_out)
    with open_output(args.output) as file:
        print(json.dumps(scores, indent=2) if args.json else _as_text(scores), file=file)
    if args.report:
        page = evaluation_report(logs, held_out, scores.get("alarms"))
        notice(write_page(page, args.report) or f"Wrote {args.report}.")


def _as_text(scores: dict[str, Any]) -> str:
    parts = [format_forecast_scores(scores["forecast"])] if "forecast" in scores else []
    tables = alarm_tables(scores["alarms"]) if "alarms" in scores else []
    return "\n\n".join(parts + [f"{table.title}\n{format_table(table.header, table.rows)}" for table in tables])
