"""Predict filtrate volume with an 80% interval, for a table of mud checks or for one check.

In a table, each row starts from its well's latest earlier test, so rows with a blank filtrate are filled in. A row's
own test is shown as measured_ml and is never used for that row.
"""

import argparse
from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.model import load
from drillnum._base.records import MudChecks, format_times
from drillnum.cli.console import check_output, notice, open_output
from drillnum.cli.reading import add_reader_options, read_table
from drillnum.filtration.inputs import BASIC_INPUTS, LastTest, single_check
from drillnum.filtration.model import FiltrationModel
from drillnum.io import write_csv

EXAMPLE = """
drillnum filtration predict filtrate.npz today.csv
drillnum filtration predict filtrate.npz --density 9.2ppg --funnel 45
drillnum filtration predict filtrate.npz --density 9.2ppg --funnel 45 --last-filtrate 6.5 --last-density 9.1ppg
"""
_UNITS = {"density": " kg/m3", "funnel_viscosity": " s/qt"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="from `drillnum filtration train`")
    parser.add_argument("table", nargs="?", metavar="TABLE", help="mud checks; the filtrate may be blank or absent")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    one = parser.add_argument_group("one check, instead of a table")
    one.add_argument("--density", metavar="VALUE", help="with its unit: 9.2ppg, 69pcf, 1.1sg or 1100kg/m3")
    one.add_argument("--funnel", type=float, metavar="SECONDS", help="Marsh funnel viscosity, s/qt")
    one.add_argument(
        "--input", type=_named_value, action="append", default=[], metavar="COLUMN=VALUE", help="each further input"
    )
    last = parser.add_argument_group("the well's last test, if it is not in the table")
    last.add_argument("--last-filtrate", type=float, metavar="ML", help="its result")
    last.add_argument("--last-density", metavar="VALUE", help="the density then, with its unit")
    last.add_argument("--last-funnel", type=float, metavar="SECONDS", help="the funnel viscosity then")
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, [args.model, args.table, args.profile])
    model = load(args.model)
    if not isinstance(model, FiltrationModel):
        raise InputError(f"{args.model} holds a {type(model).__name__}. Give a model from `drillnum filtration train`.")
    checks = _checks(model, args)
    predicted = model.predict(checks, _last_test(args))
    unanswered = np.isnan(predicted.filtrate_ml)

    columns = _row_labels(checks) if args.table else {}
    columns |= {name: getattr(predicted, name).round(3) for name in ("filtrate_ml", "low_ml", "high_ml")}
    columns["out_of_range"] = predicted.out_of_range.astype(np.float64)
    columns["basis"] = np.where(unanswered, "", predicted.basis)
    if checks.simulated or model.trained_on_["simulated"]:
        columns["simulated"] = np.ones(len(checks))
    with open_output(args.output) as file:
        write_csv(file, columns)

    uses_tests = args.table and not model.settings_["as_published"]
    if uses_tests and args.last_filtrate is None and np.isnan(checks.columns["filtrate"]).all():
        notice(f"{args.table} has no filtrate tests to start from. If it should, pass --map filtrate=COLUMN.")
    if unanswered.any():
        notice(f"{unanswered.sum()} of {len(checks)} checks lack a density or a funnel viscosity, and are left blank.")
    if outside := np.sum(predicted.out_of_range & ~unanswered):
        notice(f"{outside} of {len(checks)} checks lie outside the training data ({_training_ranges(model)}).")


def _named_value(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    try:
        return name, float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=NUMBER") from None


def _checks(model: FiltrationModel, args: argparse.Namespace) -> MudChecks:
    typed = [args.density is not None, args.funnel is not None]
    if args.table is None and all(typed):
        return single_check(model.inputs_, args.density, args.funnel, dict(args.input))
    if args.table is None or any(typed) or args.input:
        raise InputError("Give either a TABLE, or both --density and --funnel.")
    checks = read_table(args.table, args, required=())  # so that every row comes back, and every test counts
    for name in BASIC_INPUTS:
        if np.isnan(checks.columns[name]).all():
            raise InputError(
                f"{args.table} has no usable {name}. Name its column with --map {name}=COLUMN, or give its unit "
                f"with --unit {name}=UNIT; `drillnum inspect` shows what is missing."
            )
    return checks


def _last_test(args: argparse.Namespace) -> LastTest | None:
    if args.last_filtrate is not None:
        return LastTest(args.last_filtrate, args.last_density, args.last_funnel)
    if args.last_density is not None or args.last_funnel is not None:
        raise InputError(
            "--last-density and --last-funnel describe the last test. Give its result with --last-filtrate."
        )
    return None


def _row_labels(checks: MudChecks) -> dict[str, Any]:
    dated, times = np.isfinite(checks.time), np.full(len(checks), "", dtype=object)
    times[dated] = format_times(checks.time[dated], "local")
    return {"line": checks.line, "well": checks.well, "time": times, "measured_ml": checks.columns["filtrate"]}


def _training_ranges(model: FiltrationModel) -> str:
    s = model.settings_
    ranges = [
        f"{name} {low:.4g} to {high:.4g}{_UNITS.get(name, '')}"
        for name, low, high in zip(model.inputs_, s["input_low"], s["input_high"], strict=True)
    ]
    if not s["as_published"]:
        ranges.append(f"last test {max(np.expm1(s['level_low']), 0):.1f} to {np.expm1(s['level_high']):.1f} mL")
    return ", ".join(ranges)
