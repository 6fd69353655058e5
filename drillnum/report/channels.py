"""A log's channels in the units that a reader expects, which are those of [LC] Table 1."""

from drillnum._base.types import Array
from drillnum.io.channels import LOG_CHANNELS
from drillnum.io.units import conversion

_UNITS = {
    "volume": "m³",
    "pressure": "MPa",
    "flow": "L/min",
    "percent": "%",
    "length": "m",
    "force": "kN",
    "torque": "kN·m",
    "frequency": "1/min",
    "speed": "m/h",
    "density": "g/cm³",
}


def channel_name(channel: str) -> str:
    """A known channel in words; any other column keeps its name."""
    return channel.replace("_percent", " paddle").replace("_", " ").capitalize() if channel in LOG_CHANNELS else channel


def channel_label(channel: str) -> str:
    """The name with the unit of `in_shown_units`."""
    known = LOG_CHANNELS.get(channel)
    return f"{channel_name(channel)} ({_UNITS.get(known.quantity if known else '', 'as logged')})"


def in_shown_units(channel: str, values: Array) -> Array:
    quantity = LOG_CHANNELS[channel].quantity if channel in LOG_CHANNELS else ""
    to_si = conversion(quantity, _UNITS.get(quantity, ""))
    return values / to_si.factor if to_si else values
