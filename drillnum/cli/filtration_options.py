"""The options that `filtration train` and `filtration evaluate` share."""

import argparse

from drillnum.cli.reading import add_reader_options
from drillnum.filtration.model import FiltrationModel

MODEL_HELP = "default tracks each well's last test; the others are the paper's, as published"


def add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="mud checks with density, funnel viscosity and filtrate")
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a further input, such as solids; may be repeated",
    )
    parser.add_argument("--no-screen", action="store_true", help="skip the outlier screen")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="threads of the growth optimizer; -1 for all")
    add_reader_options(parser)


def model_from_args(name: str, args: argparse.Namespace) -> FiltrationModel:
    return FiltrationModel(
        name, further_inputs=args.input, screen=not args.no_screen, n_jobs=args.jobs, random_state=args.seed
    )
