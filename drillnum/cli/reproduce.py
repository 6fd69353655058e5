"""Rerun the papers' experiments and write DIR/index.html and DIR/results.json.

Without files it runs on simulated data. The paper budget keeps finished steps in DIR/steps, and resumes from them.
"""

import argparse
import os
from collections import Counter

from drillnum._base.errors import InputError
from drillnum._base.threads import resolve_jobs
from drillnum.cli.console import format_duration, notice, progress_line
from drillnum.cli.reading import add_reader_options, read_known_events, read_table, read_well
from drillnum.io.channels import LOG_CHANNELS, SINGLE_PUMPS
from drillnum.reproduction.filtration import filtration_study
from drillnum.reproduction.loss import loss_study
from drillnum.reproduction.run import Reproduction
from drillnum.reproduction.study import SEEDS_BY_BUDGET, Budget, Study

EXAMPLE = """
drillnum reproduce --budget smoke -o report
drillnum reproduce --wells well-a.csv well-b.csv --mud checks.csv -o report
"""


def _loss(args: argparse.Namespace, budget: Budget) -> Study:
    if not args.wells:
        return loss_study(None, budget)
    events = read_known_events(args)
    channels = [name for name in LOG_CHANNELS if name not in SINGLE_PUMPS]
    return loss_study([read_well(path, args, channels, ["pit_volume"]) for path in args.wells], budget, events)


def _filtration(args: argparse.Namespace, budget: Budget) -> Study:
    return filtration_study(read_table(args.mud, args) if args.mud else None, budget)


_STUDIES = {"loss": _loss, "filtration": _filtration}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--paper", choices=_STUDIES, help="default: both")
    parser.add_argument("--budget", choices=SEEDS_BY_BUDGET, default="quick", help="default: quick")
    parser.add_argument("--wells", nargs="+", metavar="WELL", help="logs for the lost-circulation paper")
    parser.add_argument("--events", metavar="FILE", help="their known losses and gains, for the figures to show")
    parser.add_argument("--mud", metavar="TABLE", help="mud checks for the filtration paper")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the first seed; default: 0")
    parser.add_argument("--jobs", type=int, default=-1, metavar="N", help="threads; default: every core")
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    if (args.wells and args.paper == "filtration") or (args.mud and args.paper == "loss"):
        raise InputError(
            f"--paper {args.paper} does not read {'--mud' if args.paper == 'loss' else '--wells'}. Leave one out."
        )
    if args.events and not args.wells:
        raise InputError("--events describes the logs of --wells. Give those too, or leave it out.")
    budget = Budget(args.budget, args.seed, resolve_jobs(args.jobs))
    studies = [plan(args, budget) for name, plan in _STUDIES.items() if args.paper in (None, name)]
    reproduction = Reproduction(studies, budget, args.output)
    notice(f"Expected time at the {budget.name} budget: about {format_duration(reproduction.expected_seconds())}.")
    with progress_line("Reproducing") as progress:
        outcome = reproduction.run(progress)
    for study in studies:
        counts = Counter(claim.verdict for claim in outcome.claims[study.key])
        print(f"{study.title}. {study.source}. {'; '.join(f'{v}: {n}' for v, n in sorted(counts.items()))}.")
    if outcome.warning:
        notice(outcome.warning)
    notice(f"Wrote {os.path.join(args.output, 'index.html')} and results.json.")
