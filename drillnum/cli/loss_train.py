"""Train a forecaster of the change in pit volume, and print its held-out error beside "no change".

Name each WELL by its log, or by its folder of logs. Only the pit volume is required. The last fifth of each log is
held out for the score; `drillnum loss evaluate` holds out whole wells.
"""

import argparse

from drillnum.circulation.forecaster import LossForecaster
from drillnum.cli.console import check_model_output, format_table, notice, progress_line
from drillnum.cli.forecast_options import add_forecaster_options, figure, forecaster_from_args, read_training_wells
from drillnum.cli.reading import add_reader_options
from drillnum.cli.search_options import add_search_options, finish_search, search_from_args

EXAMPLE = """
drillnum loss train well-a.csv well-b.xlsx -o pit.npz
drillnum loss train well-a.csv -o paper.npz --recipe paper --search iwoa --minutes 10
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wells", nargs="+", metavar="WELL", help="logs to train on")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    add_forecaster_options(parser)
    add_search_options(parser)
    add_reader_options(parser)


def run(args: argparse.Namespace) -> None:
    check_model_output(args.output, [*args.wells, args.profile])
    model, search = forecaster_from_args(args), search_from_args(args)
    logs = read_training_wells(args)
    with progress_line("Training") as progress:
        model.fit(logs, search, progress)
    model.save(args.output)
    finish_search(args, model.trained_on_.get("search"))
    print(describe(model))
    notice(f"Saved {args.output}.")


def describe(model: LossForecaster) -> str:
    wells, errors = model.trained_on_["wells"], model.held_out_
    names = ", ".join(well["name"] + (" (simulated)" if well["simulated"] else "") for well in wells)
    present = [name for name in model.channels_ if any(name in well["channels"] for well in wells)]
    rows = [
        ["model", figure(errors, "mae_m3"), figure(errors, "rmse_m3")],
        ["no change", figure(errors, "no_change_mae_m3"), figure(errors, "no_change_rmse_m3")],
        ["ratio", figure(errors, "mae_ratio"), figure(errors, "rmse_ratio")],
    ]
    lines = [
        f"Trained the {model.recipe_} recipe on {names}.",
        f"Channels: {', '.join(present)}.",
        f"Change in pit volume over {model.horizon_ * model.step_s_ / 60:.3g} min, "
        f"on {errors['bins']:,} held-out bins at the end of the logs:",
        format_table(["", "MAE (m3)", "RMSE (m3)"], rows),
        f"The 80% interval covered {figure(errors, 'coverage')}.",
    ]
    if errors["mae_m3"] >= errors["no_change_mae_m3"]:
        lines.append('The model did not beat "no change" there.')
    if model.recipe_ == "field":
        lines.append("The saved network was then trained afresh on every row.")
    return "\n".join(lines)
