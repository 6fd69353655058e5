"""The forecast scores of `loss evaluate` as text."""

from typing import Any

from drillnum.cli.console import format_table
from drillnum.cli.forecast_options import figure

_COMPARED = ("trend", "ridge", "model")
_HEADER = [
    "no change MAE",
    *(f"{name} MAE" for name in _COMPARED),
    "no change RMSE",
    *(f"{name} RMSE" for name in _COMPARED),
    "covered",
]


def format_forecast_scores(summary: dict[str, Any]) -> str:
    """Lay out the result of `summarize_forecasts`."""
    wells = [
        _row(well["name"] + (" (simulated)" if well["simulated"] else ""), well["errors"]) for well in summary["wells"]
    ]
    states = [_row(state.replace("_", " "), errors) for state, errors in summary["by_state"].items()]
    return "\n".join(
        [
            f"Change in pit volume over {summary['horizon_s'] / 60:.3g} min: {summary['recipe']} recipe, "
            f"holding out {summary['held_out']}.",
            '"No change" is in m3 and the others are ratios to it. "Covered" is by the 80% interval.',
            "",
            format_table(["well", "bins", *_HEADER], [*wells, _row("mean", summary["mean"])]),
            "",
            format_table(["rig state", "bins", *_HEADER], states),
        ]
    )


def _row(title: str, errors: dict[str, dict[str, Any]]) -> list[str]:
    cells = [title, str(errors["model"].get("bins", ""))]
    for measure in ("mae", "rmse"):
        cells += [figure(errors["no_change"], f"{measure}_m3")]
        cells += [figure(errors[name], f"{measure}_ratio") for name in _COMPARED]
    return [*cells, figure(errors["model"], "coverage")]
