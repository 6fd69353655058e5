"""Write a model as plain C99, or its network as ONNX.

The C is the whole chain, from raw readings to the answer; a loss model brings the monitor with it. The folder gets a
Makefile, an example and test vectors: `make -C DIR check` runs them. Files of your own there are never replaced.
ONNX holds the bare network, without binning, features, scaling or alarms.
"""

import argparse
import os
import shlex

from drillnum._base.errors import InputError
from drillnum._base.model import load
from drillnum.circulation.forecaster import LossForecaster
from drillnum.circulation.monitor import Monitor
from drillnum.cli.console import check_output, notice
from drillnum.cli.monitor_options import add_limit_options, limits_from_args
from drillnum.export import export_c, export_onnx
from drillnum.export.c_export import PRECISIONS

EXAMPLE = """
drillnum export loss.npz -o rig --prefix rig
drillnum export loss.npz --format onnx -o network.onnx
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a saved loss model, filtration model or regressor")
    parser.add_argument(
        "-o", "--output", metavar="DIR", required=True, help="a folder; for ONNX it may be a .onnx file"
    )
    parser.add_argument("--format", choices=("c", "onnx"), default="c", help="(default: c)")
    parser.add_argument("--prefix", metavar="NAME", help="starts every C name of this model (default: drillnum)")
    parser.add_argument("--precision", choices=PRECISIONS, help="the C type of the weights (default: the model's own)")
    add_limit_options(parser)


def run(args: argparse.Namespace) -> None:
    options = {name: value for name in ("prefix", "precision") if (value := getattr(args, name)) is not None}
    limits = limits_from_args(args)
    if args.output in ("", "-"):
        raise InputError("An export cannot go to standard output. Name a folder with -o.")
    model = load(args.model)
    if args.format == "onnx":
        if options or limits:
            raise InputError("The prefix, the precision and the monitor's limits belong to C. Leave them out for ONNX.")
        if os.path.isfile(args.output):
            check_output(args.output, [args.model])
        notice(f"Wrote the bare network to {export_onnx(model, args.output)}.")
        return
    if limits and not isinstance(model, LossForecaster):
        raise InputError(f"The monitor's limits need a loss model, and {args.model} is not one. Leave them out.")
    size = export_c(Monitor(model, **limits) if limits else model, args.output, **options)
    notice(
        f"Wrote {args.output}. On a Cortex-M4F it takes at most {size.flash:,} bytes of flash, {size.ram:,} of RAM "
        f"and {size.stack:,} of stack.\nTest it with: make -C {shlex.quote(args.output)} check"
    )
