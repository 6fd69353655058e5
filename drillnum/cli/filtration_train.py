"""Train a filtrate model on a table of mud checks. Give it several wells: it is calibrated by holding wells out."""

import argparse
import textwrap

from drillnum.cli.console import check_model_output, notice, progress_line
from drillnum.cli.filtration_options import MODEL_HELP, add_training_options, model_from_args
from drillnum.cli.reading import read_table
from drillnum.filtration.calibration import MIN_PAIRS
from drillnum.filtration.model import FiltrationModel
from drillnum.filtration.training import MODELS

EXAMPLE = """
drillnum filtration train checks.csv -o filtrate.npz
drillnum filtration train checks.csv -o paper.npz --model rbf-go
"""
_MOST_LINES_LISTED = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument("--model", choices=MODELS, default="default", help=MODEL_HELP)
    add_training_options(parser)


def run(args: argparse.Namespace) -> None:
    check_model_output(args.output, [args.table, args.profile])
    checks = read_table(args.table, args)
    with progress_line("Training") as progress:
        model = model_from_args(args.model, args).fit(checks, progress)
    model.save(args.output)
    for line in _describe(model):
        notice(textwrap.fill(line, 100, subsequent_indent="  "))
    notice(f"Saved {args.output}.")


def _describe(model: FiltrationModel) -> list[str]:
    data, settings = model.trained_on_, model.settings_
    kind, wells = "simulated checks" if data["simulated"] else "checks", len(data["wells"])
    lines = [f"Trained on {data['checks']} {kind} from {wells} well{'s' * (wells != 1)}."]
    if len(dropped := data["screened_lines"]):
        listed = ", ".join(map(str, dropped[:_MOST_LINES_LISTED]))
        more = ', and more: see trained_on_["screened_lines"]' if len(dropped) > _MOST_LINES_LISTED else ""
        lines.append(f"The screen left {len(dropped)} out of the network's fit, at lines {listed}{more}.")
    if wells == 1:
        lines.append(
            "With one well, the intervals are calibrated on stretches of it and may be too narrow for another."
        )
    if not settings["as_published"]:
        trust = settings["trust"]
        lines.append(
            f"With no test from a well, the answer is {trust:.0%} the network's and {1 - trust:.0%} the mean: "
            "that is what held-out checks support."
        )
        if data["test_pairs"] < MIN_PAIRS:
            lines.append("Too few checks follow an earlier day's test to learn from, so a last test will be repeated.")
    return lines
