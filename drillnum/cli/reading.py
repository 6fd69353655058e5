"""The reader options that every command shares, and reading with the notes printed."""

import argparse
import sys
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from drillnum import io
from drillnum._base.errors import InputError
from drillnum._base.events import Event
from drillnum._base.records import Log, MudChecks
from drillnum.cli.console import notice
from drillnum.io.channels import LABELS, LOG_CHANNELS, MUD_PROPERTIES
from drillnum.io.options import CHOICES, ReaderArguments, resolve_options

if TYPE_CHECKING:  # the parsers load only when a command reads
    from drillnum.io.live import Silence
    from drillnum.io.survey import Survey

_MOST_NOTES = 15


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f"{text!r} must be a channel, '=' and a value, as in pit_volume=...")
    return name.strip(), value.strip()


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",") if part.strip()]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} must be numbers separated by commas") from None


def add_reader_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that say what a file leaves open."""
    add = parser.add_argument_group("reading files (`drillnum inspect FILE` shows what is needed)").add_argument
    pairs: dict[str, Any] = {"type": _pair, "action": "append", "default": []}
    add("--map", metavar="CHANNEL=COLUMN", help="the column of a channel, time, date or well; empty for none", **pairs)
    add("--unit", metavar="CHANNEL=UNIT", help="a channel's unit, where the file states none", **pairs)
    add("--date-order", choices=CHOICES["date_order"], help="for dates like 01/02/2026")
    add("--decimal", choices=CHOICES["decimal"], help="the decimal mark, for numbers like 1,234")
    add("--encoding", help="text encoding, such as cp1252, gb18030 or utf-16 (default: UTF-8)")
    add("--sheet", help="the sheet of a workbook")
    add("--wits-units", choices=CHOICES["wits_units"], help="the unit set of WITS frames")
    add("--interval", type=float, metavar="SECONDS", help="the time between rows that carry none")
    add("--nulls", type=_numbers, metavar="A,B", help="numbers that mean no value, as in --nulls=-999.25,-1")
    add("--profile", metavar="FILE.toml", help="a file that holds these options, for all wells or for each")


def reader_arguments(args: argparse.Namespace, channels: Collection[str] | None = None) -> ReaderArguments:
    """The parsed options, as keyword arguments for a reader of `channels`, or of all."""
    for name, column in args.map:
        if channels is not None and name not in (*LOG_CHANNELS, *MUD_PROPERTIES, *LABELS, *channels):
            raise InputError(
                f"--map {name}={column} would do nothing, as {name!r} is no channel or input. "
                f"Write CHANNEL=COLUMN, with one of: {', '.join(channels)}."
            )
    return ReaderArguments(
        columns=dict(args.map),
        units=dict(args.unit),
        date_order=args.date_order,
        decimal=args.decimal,
        encoding=args.encoding,
        sheet=args.sheet,
        wits_units=args.wits_units,
        interval=args.interval,
        nulls=args.nulls,
        profile=args.profile,
    )


def as_source(path: str) -> Any:
    """A path, or standard input for "-"."""
    return sys.stdin.buffer if path == "-" else path


def print_notes(notes: Collection[str]) -> None:
    """Tell on standard error what a reader left out or repaired."""
    for note in list(notes)[:_MOST_NOTES]:
        notice(note)
    if len(notes) > _MOST_NOTES:
        notice(f"... and {len(notes) - _MOST_NOTES} more notes, which `drillnum inspect` lists.")


def read_well(
    path: str, args: argparse.Namespace, channels: Collection[str] | None = None, required: Collection[str] = ()
) -> Log:
    """Read a log as `read_log` does, with the command's reader options."""
    log = io.read_log(as_source(path), channels=channels, required=required, **reader_arguments(args, channels))
    print_notes(log.notes)
    return log


def read_table(path: str, args: argparse.Namespace, required: Collection[str] = tuple(MUD_PROPERTIES)) -> MudChecks:
    """Read mud checks as `read_mud_checks` does, with the command's reader options."""
    checks = io.read_mud_checks(as_source(path), required=required, **reader_arguments(args))
    print_notes(checks.notes)
    return checks


def read_known_events(args: argparse.Namespace) -> list[Event]:
    """Read `args.events`, if given, and point out those of wells that are not among `args.wells`."""
    from drillnum.io.events import read_events
    from drillnum.io.sources import source_names

    if not args.events:
        return []
    options = {name: getattr(args, name) for name in ("date_order", "decimal", "encoding", "profile")}
    events = read_events(as_source(args.events), **options)
    wells = [source_names(as_source(path))[0] for path in args.wells]
    if others := sorted({event.well for event in events} - set(wells)):
        notice(
            f"{args.events}: the events of {', '.join(map(repr, others))} are not used, as no log has that name. "
            f"The logs are {', '.join(map(repr, wells))}."
        )
    return events


def survey_source(path: str, args: argparse.Namespace, channels: Collection[str] | None = None) -> "Survey":
    """Read a log or a table of mud checks, whichever it is, collecting problems instead of raising them."""
    from drillnum.io.either import survey_either
    from drillnum.io.samples import Request
    from drillnum.io.sources import source_names

    source = as_source(path)
    options = resolve_options(source_names(source), reader_arguments(args, channels))
    return survey_either(source, options, Request(channels, channels or ()))


def add_live_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of a command that can follow a live source."""
    parser.add_argument("--keep-alive", action="store_true", help="send the frame that Pason expects, once a second")


def stream_well(
    source: str, args: argparse.Namespace, channels: Collection[str] | None = None, required: Collection[str] = ()
) -> "Iterator[Log | Silence]":
    """Follow a live source as `stream_log` does, with the command's options."""
    from drillnum.io.live import stream_log

    return stream_log(
        source,
        channels=channels,
        required=required,
        keep_alive=args.keep_alive,
        notify=notice,
        **reader_arguments(args, channels),
    )
