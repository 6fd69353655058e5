"""Show how a log or a table of mud checks is understood.

Lists each column with what it was taken for and its unit, then gaps, dead channels, rows left out and whatever the
file leaves open. The exit status is 2 if the file cannot be read until something is settled.
"""

import argparse
import os
import unicodedata

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.records import Log, MudChecks, format_times
from drillnum._base.types import Array
from drillnum.cli.console import check_output, format_duration, notice, open_output
from drillnum.cli.reading import add_reader_options, survey_source
from drillnum.io.channels import LOG_CHANNELS, MUD_PROPERTIES, SINGLE_PUMPS
from drillnum.io.matching import Candidate
from drillnum.io.profiles import profile_text
from drillnum.io.survey import Survey, refuse

EXAMPLE = """
drillnum inspect rig-export.csv
drillnum inspect rig-export.csv --write-profile rig.toml
"""

_GAP_SECONDS = 120  # the longest break that the models bridge
_GAPS_SHOWN = 5
_CLOCKS = {"utc": "UTC", "local": "the file's own clock", "elapsed": "elapsed seconds"}
_SYMBOLS = {"pa": "Pa", "n": "N", "n_m": "N.m", "percent": "%", "ml": "mL"}
_UNIT_SOURCES = {"file": "", "user": " (given)", "standard": " (assumed: the trade's standard)"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("well", metavar="WELL", help="a file, a folder of one well's files, or - for standard input")
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write (default: standard output)")
    parser.add_argument("--write-profile", metavar="FILE.toml", help="also write a new profile, to edit and reuse")
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, [args.well, args.profile])
    check_output(args.write_profile)
    if args.write_profile and args.output and os.path.realpath(args.write_profile) == os.path.realpath(args.output):
        raise InputError(f"The listing and the profile would both go to {args.output}. Name two files.")
    if args.write_profile and os.path.isfile(args.write_profile):
        raise InputError(f"{args.write_profile} exists and may hold your edits. Name a new file, or delete it first.")
    survey = survey_source(args.well, args)
    with open_output(args.output) as file:
        file.write("\n".join(map(_printable, _report(survey))) + "\n")
    if args.write_profile:
        with open_output(args.write_profile) as file:
            file.write(profile_text(survey))
        for problem in survey.problems:
            notice(problem)
        notice(f"Wrote {args.write_profile}. Complete it, then pass --profile {args.write_profile}.")
    else:
        refuse(survey.problems)


def _printable(line: str) -> str:
    """A file's text must not drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in line)


def _report(survey: Survey) -> list[str]:
    record = survey.log or survey.checks
    simulated = ", simulated" if record and record.simulated else ""
    lines = [f"{survey.options.well}: {' and '.join(survey.formats)}, {survey.rows:,} rows{simulated}"]
    values: dict[str, Array] = {}
    if survey.log is not None:
        values = survey.log.channels
        lines += _describe_time(survey.log)
    elif survey.checks is not None:
        values = survey.checks.columns
        lines.append(_describe_checks(survey.checks))
    if survey.date_order:
        lines.append(f"date order: {survey.date_order}")

    rows = [["column", "taken for", "unit", "values"]]
    rows += [[heading, label, "", ""] for heading, label in survey.labels.items()]
    rows += [[c.heading, c.name, _unit(c), _describe_values(c, values)] for c in survey.used]
    rows += [[c.heading, c.name, f"{c.unit or 'none'} (not settled)", "left out"] for c in survey.unsettled]
    winners = {candidate.name: candidate.heading for candidate in survey.used + survey.unsettled}
    if "WITS" not in survey.formats:  # there, every item that we know has a column, sent or not
        for c in survey.passed_over:
            verdict = f"not used: {winners[c.name]!r} won" if c.name in winners else "dead: always null"
            rows.append([c.heading, c.name, c.unit, verdict])
    rows[1:] = sorted(rows[1:], key=lambda row: survey.headings.index(row[0]))
    lines += ["", *_align(rows), ""]
    shown = {row[0] for row in rows[1:]}
    others = [heading for heading in survey.headings if heading not in shown]
    if (further := [heading for heading in others if heading in values]) and survey.checks:
        lines.append(f"further numeric columns: {'; '.join(further)}")
    if (unread := [heading for heading in others if heading not in values]) and "WITS" not in survey.formats:
        lines.append(f"not read (see --map): {'; '.join(unread)}")
    if survey.log is not None and "pit_volume" not in winners:
        lines.append(
            "No column holds pit_volume, which forecasts and alarms need. Name it with --map pit_volume=COLUMN."
        )
    lines += [f"note: {note}" for note in survey.notes if "`drillnum inspect`" not in note]
    return lines + [f"to use it: {candidate.problem}" for candidate in survey.unsettled if not survey.problems]


def _unit(candidate: Candidate) -> str:
    approximate = " (converted approximately)" * (
        candidate.name == "funnel_viscosity" and candidate.convert.factor != 1
    )
    return candidate.unit + _UNIT_SOURCES[candidate.unit_source] + approximate


def _describe_time(log: Log) -> list[str]:
    first, last = format_times(log.time[[0, -1]], log.clock)
    lines = [f"{len(log):,} instants from {first} to {last} ({_CLOCKS[log.clock]})"]
    if len(log) > 1:
        steps = np.diff(log.time)
        usual = float(np.percentile(steps, 50, method="lower"))
        gaps = np.flatnonzero(steps > max(_GAP_SECONDS, 2 * usual))
        lines.append(
            f"usual step {usual:.4g} s; gaps over {format_duration(max(_GAP_SECONDS, 2 * usual))}: {len(gaps)}"
        )
        longest = np.sort(gaps[np.argsort(-steps[gaps], kind="stable")[:_GAPS_SHOWN]])
        for start, length in zip(format_times(log.time[longest], log.clock), steps[longest], strict=True):
            lines.append(f"  {format_duration(length)} from {start}")
    return lines


def _describe_checks(checks: MudChecks) -> str:
    wells, dated = len(set(checks.well)), checks.time[np.isfinite(checks.time)]
    span = format_times(np.array([dated.min(), dated.max()]), "local") if len(dated) else []
    when = f"from {span[0]} to {span[1]}" if span else "undated"
    return f"{len(checks):,} usable mud checks of {wells} well{'s' * (wells > 1)}, {when}"


def _describe_values(candidate: Candidate, channels: dict[str, Array]) -> str:
    if candidate.name not in channels:
        return "part of pump_rate" if candidate.name in SINGLE_PUMPS else ""
    values = channels[candidate.name]
    present = values[~np.isnan(values)]
    if not len(present):
        return "dead: always null"
    known = (LOG_CHANNELS | MUD_PROPERTIES).get(candidate.name)
    unit = f" {_SYMBOLS.get(known.suffix, known.suffix.replace('_per_', '/'))}".rstrip() if known else ""
    nulls = f", {len(values) - len(present):,} null" if len(present) < len(values) else ""
    if present.min() == present.max() and len(present) > 1:
        return f"dead: always {present[0]:.5g}{unit}{nulls}"
    return f"{present.min():.5g} to {present.max():.5g}{unit}{nulls}"


def _align(rows: list[list[str]]) -> list[str]:
    """Columns to the left, counting a Chinese character as two places."""

    def width(text: str) -> int:
        return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell + " " * (full - width(cell)) for cell, full in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
