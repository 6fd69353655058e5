"""Forecast the change in pit volume along a log.

Writes CSV: time (when the forecast is made), change_m3, and low_m3 and high_m3, the 80% interval. Each row uses only
the samples up to its own time. There is no row until a whole window has a pit volume.
"""

import argparse

import numpy as np

from drillnum._base.records import format_times
from drillnum.cli.console import check_output, notice, open_output
from drillnum.cli.forecast_options import load_forecaster
from drillnum.cli.reading import add_reader_options, read_well
from drillnum.io import write_csv

EXAMPLE = "drillnum loss predict pit.npz well-c.csv -o forecast.csv"
_DECIMALS = 6  # a millilitre


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model from `drillnum loss train`")
    parser.add_argument("well", metavar="WELL", help="one log, or the folder that holds a well's logs")
    parser.add_argument("-o", "--output", metavar="FILE", help="the CSV file to write (default: standard output)")
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, [args.model, args.well, args.profile])
    model = load_forecaster(args.model)
    log = read_well(args.well, args, model.channels_, required=["pit_volume"])
    forecast = model.predict(log)
    if lacking := model.lacking_channels(log):
        notice(f"{log.name} has no {', '.join(lacking)}, so the forecast may be less accurate.")
    if log.simulated:
        notice(f"{log.name} is simulated.")
    volumes = {"change_m3": forecast.change, "low_m3": forecast.low, "high_m3": forecast.high}
    rounded = {heading: np.round(values, _DECIMALS) + 0.0 for heading, values in volumes.items()}  # no -0.0
    with open_output(args.output) as file:
        write_csv(file, {"time": format_times(forecast.time, log.clock), **rounded})
