"""The monitor's limits as options, shared by `loss monitor` and `export`."""

import argparse
from typing import Any

_SETTINGS = {
    "sensitivity": ("--sensitivity", "X", "divides the limits: 2 rings sooner and more often (default: 1)"),
    "limit_m3": ("--limit", "M3", "the tightest limit, however quiet the pits (default: 0.2)"),
    "wide_limit_m3": ("--wide-limit", "M3", "the limit while mud is being mixed or a trip is unseen (default: 8)"),
    "transfer_rate_m3_per_h": (
        "--transfer-rate",
        "M3_PER_H",
        "faster, with returns unchanged, is a transfer (default: 48)",
    ),
    "hole_diameter_m": ("--hole-diameter", "METRES", "the largest hole being drilled (default: 0.311)"),
}


def add_limit_options(parser: argparse.ArgumentParser) -> None:
    limits = parser.add_argument_group("alarm limits")
    for name, (flag, metavar, note) in _SETTINGS.items():
        limits.add_argument(flag, dest=name, type=float, metavar=metavar, help=note)


def limits_from_args(args: argparse.Namespace) -> dict[str, Any]:
    """The limits that were given, as keyword arguments for `Monitor`."""
    return {name: getattr(args, name) for name in _SETTINGS if getattr(args, name) is not None}
