"""The options of `--search`, and its checkpoint's life."""

import argparse
import os
from contextlib import suppress
from typing import Any

from drillnum._base.errors import InputError
from drillnum.circulation.search import Search
from drillnum.circulation.search.settings import DEFAULT_EVALUATIONS
from drillnum.cli.console import check_output, notice
from drillnum.optimize import METHODS

_SAVINGS = {
    "cache": "train a grid point again each time it comes up (implies --no-share-epochs)",
    "share_epochs": "train each epoch count separately",
    "prune": "train every candidate to the end",
    "thin": "search on every window",
}
_SETTINGS = ("max_evaluations", "minutes", "population", "checkpoint", "scheduler", *_SAVINGS)


def add_search_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search over layer widths, epochs and learning rate")
    group.add_argument(
        "--search",
        nargs="?",
        const=Search.method,
        choices=METHODS,
        metavar="METHOD",
        help=f"one of {', '.join(METHODS)}; {Search.method} if none is named, and the paper's is iwoa",
    )
    group.add_argument(
        "--evaluations",
        dest="max_evaluations",
        type=int,
        metavar="N",
        help=f"budget in grid points (default {DEFAULT_EVALUATIONS})",
    )
    group.add_argument("--minutes", type=float, metavar="M", help="budget in minutes")
    group.add_argument(
        "--population", type=int, metavar="N", help=f"candidates in a generation (default {Search.population})"
    )
    group.add_argument(
        "--checkpoint",
        metavar="FILE",
        help="where finished work is kept, so that the same command continues an interrupted search "
        "(default MODEL.search, which is deleted once the model is saved)",
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="train on a Dask cluster, such as tcp://127.0.0.1:8786")
    for name, meaning in _SAVINGS.items():
        group.add_argument(f"--no-{name.replace('_', '-')}", dest=name, action="store_const", const=False, help=meaning)


def search_from_args(args: argparse.Namespace) -> Search | None:
    """Return the search that the options ask for, if any. Reads the command's files, `seed` and `jobs` as well."""
    given = {name: getattr(args, name) for name in _SETTINGS if getattr(args, name) is not None}
    if args.search is None:
        if given:
            raise InputError(
                "A search's budget, savings, checkpoint and scheduler mean nothing without --search. Add it."
            )
        return None
    checkpoint = given.setdefault("checkpoint", _default_checkpoint(args))
    if os.path.realpath(checkpoint) == os.path.realpath(args.output):
        raise InputError(f"{checkpoint} is both the checkpoint and the model. Name two files.")
    check_output(checkpoint, [*args.wells, args.profile])
    search = Search(args.search, random_state=args.seed, n_jobs=args.jobs, **given)
    if os.path.exists(checkpoint):
        notice(f"Found {checkpoint}: the search will continue from it.")
    else:
        notice(f"Finished work is kept in {checkpoint}. If the search is interrupted, the same command continues it.")
    return search


def finish_search(args: argparse.Namespace, summary: dict[str, Any] | None) -> None:
    """Report the winner and delete the default checkpoint. Call this only once the model is saved."""
    if summary is None:
        return
    params = summary["params"]
    notice(
        f"Search ({summary['settings']['method']}): layers of {params['hidden'][0]} and {params['hidden'][1]} units, "
        f"{params['epochs']} epochs, learning rate {params['learning_rate']:g}; validation error "
        f"{summary['error']:.4g}. {summary['evaluations']} evaluations trained {summary['started']} networks, "
        f"{summary['pruned']} of them stopped early."
    )
    if args.checkpoint is None:
        with suppress(FileNotFoundError):
            os.unlink(_default_checkpoint(args))


def _default_checkpoint(args: argparse.Namespace) -> str:
    return f"{args.output}.search"
