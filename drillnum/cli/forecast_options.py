"""The forecaster's options and its table of errors, shared by `loss train` and `loss evaluate`."""

import argparse
from collections.abc import Collection
from typing import Any

from drillnum._base.errors import InputError
from drillnum._base.model import load
from drillnum._base.records import Log
from drillnum.circulation.forecaster import RECIPES, LossForecaster
from drillnum.cli.console import notice
from drillnum.cli.reading import read_well
from drillnum.io.channels import LOG_CHANNELS, SINGLE_PUMPS
from drillnum.reference.field_inputs import CHANNELS
from drillnum.reference.wavelet import METHODS


def add_forecaster_options(parser: argparse.ArgumentParser) -> None:
    default = LossForecaster()
    add = parser.add_argument_group("the forecaster").add_argument
    add("--recipe", choices=RECIPES, default=default.recipe, help="field (the default), or the paper's chain")
    add("--input", action="append", default=[], metavar="NAME", help="a further channel or column to use; repeatable")
    add("--step", type=float, default=default.step_s, metavar="SECONDS", help="length of a bin (default %(default)g)")
    add(
        "--window", type=int, default=default.window, metavar="BINS", help="what a forecast reads (default %(default)s)"
    )
    add("--horizon", type=int, default=default.horizon, metavar="BINS", help="how far ahead (default %(default)s)")
    add("--hidden", type=_widths, metavar="A,B", help="units in each layer (default: the recipe's)")
    add("--epochs", type=int, metavar="N", help="passes over the examples (default: the recipe's)")
    add("--learning-rate", type=float, metavar="RATE", help="Adam's first step size (default: the recipe's)")
    add("--n-inputs", type=int, metavar="N", help="paper recipe: ranked channels to take (default: by validation)")
    add("--denoising", choices=METHODS, default=default.denoising, help="paper recipe: threshold (default %(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="random seed (default 0)")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: every core); results do not depend on it")


def forecaster_from_args(args: argparse.Namespace) -> LossForecaster:
    """Return the unfitted forecaster, having refused bad settings before any log is read."""
    forecaster = LossForecaster(
        args.recipe,
        inputs=tuple(args.input),
        step_s=args.step,
        window=args.window,
        horizon=args.horizon,
        hidden=args.hidden,
        epochs=args.epochs,
        learning_rate=args.learning_rate,
        n_inputs=args.n_inputs,
        denoising=args.denoising,
        n_jobs=args.jobs,
        random_state=args.seed,
    )
    forecaster.check_settings()
    return forecaster


def read_training_wells(args: argparse.Namespace, also: Collection[str] = ()) -> list[Log]:
    """Read `args.wells` with the channels that the recipe can use, and `also`."""
    usable = CHANNELS if args.recipe == "field" else [name for name in LOG_CHANNELS if name not in SINGLE_PUMPS]
    channels = list(dict.fromkeys([*usable, *args.input, *also]))
    return [read_well(path, args, channels, required=["pit_volume"]) for path in args.wells]


def load_forecaster(path: str) -> LossForecaster:
    model = load(path)
    if not isinstance(model, LossForecaster):
        raise InputError(f"{path} holds a {type(model).__name__}. Give a model from `drillnum loss train`.")
    if all(well["simulated"] for well in model.trained_on_["wells"]):
        notice(f"{path} was trained on simulated wells only.")
    return model


def figure(errors: dict[str, Any], key: str) -> str:
    """Spell one of the figures of `forecast_errors`."""
    value = errors.get(key)
    return "-" if value is None else f"{value:.1%}" if key == "coverage" else f"{value:.3f}"


def _widths(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} must be whole numbers separated by commas, as in 12,16") from None
