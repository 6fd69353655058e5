"""Write a table of simulated mud checks as CSV, with a column that marks it as simulated."""

import argparse

from drillnum.cli.console import check_output, open_output
from drillnum.datasets import simulate_mud
from drillnum.io import write_mud_checks

EXAMPLE = """
drillnum simulate mud -o checks.csv --seed 1
drillnum simulate mud -o today.csv --seed 2 --wells 1 --checks 12 --test-every 3
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--wells", type=int, default=17, metavar="N", help="default: 17")
    parser.add_argument("--checks", type=int, default=1260, metavar="N", help="in all wells together; default: 1260")
    parser.add_argument(
        "--test-every", type=int, default=1, metavar="N", help="leave the filtrate blank in all but every Nth check"
    )


def run(args: argparse.Namespace) -> None:
    check_output(args.output)
    checks = simulate_mud(wells=args.wells, checks=args.checks, test_every=args.test_every, random_state=args.seed)
    with open_output(args.output) as file:
        write_mud_checks(checks, file)
