"""Write a log as CSV in SI units: time, then one column per channel.

There is one row per instant, in ascending time, and a null is left empty. The result reads back with no options.
A table of mud checks is written tidy, one row per usable check.
"""

import argparse

from drillnum import io
from drillnum.cli.console import check_output, open_output
from drillnum.cli.reading import add_reader_options, print_notes, survey_source
from drillnum.io.survey import refuse

EXAMPLE = """
drillnum convert rig-export.xlsx -o well.csv
drillnum convert hourly-files/ --unit pit_volume=bbl --date-order mdy --channels pit_volume,flow_in
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("well", metavar="WELL", help="a file, a folder of one well's files, or - for standard input")
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write (default: standard output)")
    parser.add_argument(
        "--channels",
        metavar="A,B",
        type=lambda text: [name.strip() for name in text.split(",") if name.strip()],
        help="write just these channels or columns (default: every channel that drillnum knows)",
    )
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, [args.well, args.profile])
    survey = survey_source(args.well, args, args.channels)
    refuse(survey.problems)
    print_notes(survey.notes)
    with open_output(args.output) as file:
        if survey.checks is not None:
            io.write_mud_checks(survey.checks, file)
        elif survey.log is not None:
            io.write_log(survey.log, file)
