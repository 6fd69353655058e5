"""Score filtrate models on random rows and on held-out wells, beside the mean and the repeated last test."""

import argparse
import json

from drillnum.cli.console import check_output, check_report, format_table, notice, open_output, progress_line
from drillnum.cli.filtration_options import MODEL_HELP, add_training_options, model_from_args
from drillnum.cli.reading import read_table
from drillnum.filtration.evaluation import evaluate
from drillnum.filtration.training import MODELS
from drillnum.report import write_page
from drillnum.report.filtration import evaluation_report, scores_table

EXAMPLE = """
drillnum filtration evaluate checks.csv
drillnum filtration evaluate checks.csv --model default --model rbf --report scores.html
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", choices=MODELS, action="append", help=f"{MODEL_HELP}; may be repeated")
    parser.add_argument("--json", action="store_true", help="write the scores as JSON")
    parser.add_argument("--report", metavar="FILE.html", help="also write a page with figures and each well's scores")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    add_training_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, [args.table, args.profile])
    check_report(args.report, [args.table, args.profile], [args.output])
    checks = read_table(args.table, args)
    models = {name: model_from_args(name, args) for name in args.model or ["default"]}
    with progress_line("Evaluating") as progress:
        evaluation = evaluate(checks, models, random_state=args.seed, progress=progress)

    with open_output(args.output) as file:
        if args.json:
            data = {"table": checks.name, "simulated": checks.simulated, "wells": evaluation.wells, "seed": args.seed}
            print(json.dumps({**data, "protocols": evaluation.scores()}, indent=2), file=file)
        else:
            table = scores_table(evaluation)
            rows = [[f"{c:.2f}" if isinstance(c, float) else c or "-" for c in row] for row in table.rows]
            print(table.source, format_table(table.header, rows), table.note, sep="\n\n", file=file)
    if args.report:
        notice(write_page(evaluation_report(evaluation), args.report) or f"Wrote {args.report}.")
