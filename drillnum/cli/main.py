"""Parse the command line, run one command, and turn failures into one message and an exit status."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from drillnum import __version__
from drillnum._base.errors import DrillnumError, InputError
from drillnum.cli.streams import discard, notice, stand_in_for_closed_streams

# "loss train" is the module cli/loss_train.py, with a docstring, EXAMPLE, add_arguments(parser) and run(args).
COMMANDS = {
    "demo": "run both jobs on simulated data",
    "info": "show the version and the kernels in use",
    "simulate well": "write a simulated rig log",
    "simulate mud": "write simulated mud checks",
    "inspect": "show how a log or mud table is understood",
    "convert": "write a log as CSV in SI units",
    "loss train": "train a pit-volume forecaster",
    "loss predict": "forecast the change in pit volume along a log",
    "loss monitor": "warn of losses and kicks, live or in replay",
    "loss evaluate": "score forecasts and alarms on held-out wells",
    "filtration train": "train a filtrate model on mud checks",
    "filtration predict": "predict filtrate volume with an interval",
    "filtration evaluate": "score filtrate models beside their baselines",
    "export": "write a model as plain C, or as ONNX",
    "reproduce": "rerun both papers and say which claims hold",
}
GROUPS = {
    "simulate": "write simulated data",
    "loss": "pit-volume forecasts and alarms",
    "filtration": "filtrate volume from mud checks",
}
EXAMPLES = {
    "": "drillnum demo",
    "simulate": "drillnum simulate well -o well.csv --seed 1",
    "loss": "drillnum loss monitor well.csv",
    "filtration": "drillnum filtration train checks.csv -o filtrate.npz",
}
_BAD_PATH = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError, FileExistsError)


def build_parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """List every command, but import only the one that `words` names."""
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="drillnum",
        description="Pit-volume forecasts, loss and kick alarms, and filtrate volume.",
        epilog=_example(EXAMPLES[""]),
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"drillnum {__version__}")
    menus = {"": parser.add_subparsers(metavar="COMMAND", required=True)}
    for command, summary in COMMANDS.items():
        group, _, name = command.rpartition(" ")
        if group not in menus:
            menu = menus[""].add_parser(
                group, help=GROUPS[group], epilog=_example(EXAMPLES[group]), formatter_class=layout
            )
            menus[group] = menu.add_subparsers(metavar="COMMAND", required=True)
        leaf = menus[group].add_parser(name, help=summary, formatter_class=layout)
        if list(words[: command.count(" ") + 1]) == command.split():
            module = import_module(f"drillnum.cli.{command.replace(' ', '_')}")
            leaf.description, leaf.epilog = module.__doc__, _example(module.EXAMPLE)
            module.add_arguments(leaf)
            leaf.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 on success, 2 for bad input or usage, and 1 for any other failure."""
    words = sys.argv[1:] if argv is None else argv
    stand_in_for_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):  # results are UTF-8 in any locale, so that they read back
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args = build_parser(words).parse_args(words)
        args.run(args)
        sys.stdout.flush()
    except DrillnumError as error:
        return _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except BrokenPipeError:  # the reader has all that it wants, as with `| head`
        _discard_output()
        return 1
    except _BAD_PATH as error:
        return _fail(f"{error.filename}: {error.strerror}. Check the path and its permissions.", 2)
    except OSError as error:
        if error.filename is None:
            _discard_output()
        return _fail(f"{error.filename or 'input or output failed'}: {error.strerror or error}.", 1)
    except MemoryError:
        return _fail("out of memory. Use less data or a smaller model.", 1)
    except KeyboardInterrupt:
        return _fail("interrupted.", 1)
    return 0


def _example(lines: str) -> str:
    return "example:\n" + "\n".join(f"  {line.strip()}" for line in lines.strip().splitlines())


def _fail(message: str, status: int) -> int:
    notice(f"drillnum: {message}")
    return status


def _discard_output() -> None:
    """Keep Python's last flush of a dead standard output from printing a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout)
