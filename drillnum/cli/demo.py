"""Run both jobs on simulated data: catch a mud loss, forecast the pit volume, and predict a filtrate."""

import argparse

import numpy as np

from drillnum._base.atomic import atomic_write
from drillnum._base.errors import MissingExtraError
from drillnum._base.types import Array
from drillnum.circulation.alarm_contenders import GAIN, LOSS, Contender, FixedLimit, MudBalance
from drillnum.circulation.alarm_scoring import alarm_starts, score_alarms
from drillnum.circulation.forecast_errors import forecast_errors
from drillnum.circulation.forecaster import LossForecaster
from drillnum.circulation.monitor import Monitor
from drillnum.circulation.wells import Framing, prepare_well
from drillnum.cli.console import check_output, format_table, notice, progress_line
from drillnum.datasets import Incident, SimulatedWell, simulate_mud, simulate_well
from drillnum.filtration.model import FiltrationModel
from drillnum.preprocess.binning import bin_log
from drillnum.reference.balance import CHANNELS, PIT
from drillnum.report.document import Figure, Source
from drillnum.report.drawing import draw_figure
from drillnum.report.panels import Band, Line, Panel, Points

EXAMPLE = "drillnum demo -o picture.png"

_LOSS = Incident("loss", at_h=6, rate_m3_per_h=9, minutes=40, during="drilling")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", default="drillnum-demo.png", metavar="PNG", help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    check_output(args.output)
    print("Everything below is SIMULATED data. The manual gives the figures on real wells.")
    well = simulate_well(8, incidents=[_LOSS], trips=False, transfers=False)
    panels = [_show_alarms(well), _show_forecast(well), _show_filtrate()]
    try:
        picture = draw_figure(Figure("Demo", panels, Source("demo", simulated=True), columns=1), "png")
    except MissingExtraError as error:
        notice(str(error))
        return
    with atomic_write(args.output, "wb") as file:
        file.write(picture)
    print(f"\nThe picture is in {args.output}.")


def _show_alarms(well: SimulatedWell) -> Panel:
    bins, (event,) = bin_log(well.log, CHANNELS), well.events
    hours, pit = _hours(well, bins.time), bins.values[:, PIT]
    rules: dict[str, Contender] = {"fixed 5 bbl limit": FixedLimit(5), "drillnum": MudBalance()}
    scores = score_alarms([well.log], well.events, contenders=rules, injections=0)["contenders"]
    rows, marks = [], []
    for name, rule in rules.items():
        delay, state = scores[name]["events"][0]["delay_min"], rule.push(bins)[0]
        caught = "missed" if delay is None else f"{delay:.1f} min, {delay / 60 * _LOSS.rate_m3_per_h:.2f} m3 lost"
        rows.append([name, scores[name]["by_well"][0]["nuisance_alarms"], caught])
        rings = np.isin(bins.time, np.concatenate([alarm_starts(bins.time, state == kind) for kind in (GAIN, LOSS)]))
        marks.append(Points(f"Alarm: {name}", hours[rings], pit[rings]))
    story = f"a loss of {_LOSS.rate_m3_per_h:g} m3/h begins at {_hours(well, event.start):.2f} h"
    print(f"\n1. While drilling, {story}.\n")
    print(format_table(["alarm", "false alarms before it", "rang after"], rows))
    for reading in Monitor().replay(well.log).changes():
        if reading.state in ("gain", "loss"):
            print(f'\nAt {_hours(well, reading.time):.2f} h drillnum said: "{reading.reason}"')
    title = f"Simulated well: {story}"
    return Panel("Time (h)", "Pit volume (m³)", [Line("Pit volume", hours, pit, "faint"), *marks], title)


def _show_forecast(well: SimulatedWell) -> Panel:
    with progress_line("Training on two other wells") as progress:
        logs = [simulate_well(12, random_state=seed).log for seed in (1, 2)]
        model = LossForecaster(epochs=1, n_jobs=-1).fit(logs, progress=progress)
    forecast, truth = model.predict(well.log), prepare_well(well.log, ["pit_volume"], Framing())
    happened = truth.label[np.isin(truth.bins.time, forecast.time)]
    errors = forecast_errors(happened, forecast.change, forecast.low, forecast.high)
    print("\n2. A BiLSTM trained on other wells forecasts this well's pit change over the next 10 min.\n")
    print(f'Mean error {errors["mae_m3"]:.2f} m3, against {errors["no_change_mae_m3"]:.2f} m3 for "no change".')
    print(f"The 80% interval covered {errors['coverage']:.0%}.")
    hours = _hours(well, forecast.time)
    series: list[Line | Band] = [
        Line("What happened", hours, happened, "faint"),
        Line("Forecast", hours, forecast.change),
        Band("80% interval", hours, forecast.low, forecast.high),
    ]
    return Panel("Time of the forecast (h)", "Change in 10 min (m³)", series, "The same simulated well: forecast")


def _show_filtrate() -> Panel:
    checks = simulate_mud()
    new = checks.well == checks.well[-1]
    model, unseen = FiltrationModel().fit(checks.rows(~new)), checks.rows(new)
    predicted, columns = model.predict(unseen, same_day=False), unseen.columns
    print("\n3. A filtrate model predicts a new well's last mud check from its readings and the day before's test.\n")
    print(
        f"Density {columns['density'][-1]:.0f} kg/m3, funnel {columns['funnel_viscosity'][-1]:.0f} s: "
        f"{predicted.filtrate_ml[-1]:.1f} mL (80% interval {predicted.low_ml[-1]:.1f} to {predicted.high_ml[-1]:.1f}). "
        f"The filter press gave {columns['filtrate'][-1]:.1f} mL."
    )
    days = (unseen.time - unseen.time[0]) / 86400
    series: list[Line | Band | Points] = [
        Line("Predicted", days, predicted.filtrate_ml),
        Band("80% interval", days, predicted.low_ml, predicted.high_ml),
        Points("Filter press", days, columns["filtrate"]),
    ]
    return Panel("Time (days)", "Filtrate (mL)", series, "Simulated mud checks: a well that the model has not seen")


def _hours(well: SimulatedWell, time: Array | float) -> Array:
    return (time - well.log.time[0]) / 3600
