"""What the user tells the readers, from arguments and from a profile."""

import codecs
import difflib
import math
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from drillnum._base.errors import InputError
from drillnum.io.channels import LABELS, LOG_CHANNELS, MUD_PROPERTIES

CHOICES = {
    "date_order": ("mdy", "dmy", "ymd"),
    "decimal": ("point", "comma"),
    "wits_units": ("metric", "us", "uk"),
}
DEFAULT_NULLS = (-999.25, -999.0, -9999.0, -9999.25, -8888.0)
SETTINGS = (*CHOICES, "encoding", "sheet", "interval", "nulls")
_NAMES = (*LOG_CHANNELS, *MUD_PROPERTIES, *LABELS)


class ReaderArguments(TypedDict, total=False):
    """The keyword arguments that every reader takes."""

    columns: Mapping[str, str] | None  # channel -> column; "" leaves the channel out
    units: Mapping[str, str] | None  # channel -> unit, where the file states none
    date_order: str | None
    decimal: str | None
    encoding: str | None
    sheet: str | None
    wits_units: str | None
    interval: float | None  # seconds between rows that carry no time
    nulls: Sequence[float] | None  # replaces DEFAULT_NULLS
    profile: str | os.PathLike[str] | None


@dataclass
class Options:
    """The options in force for one well."""

    well: str
    columns: dict[str, str] = field(default_factory=dict)
    usual_columns: dict[str, str] = field(default_factory=dict)  # a profile's, for any well
    units: dict[str, str] = field(default_factory=dict)  # fill in a missing unit
    own_units: dict[str, str] = field(default_factory=dict)  # replace a stated unit too
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    wits_units: str | None = None
    interval: float | None = None
    nulls: Sequence[float] = DEFAULT_NULLS

    @property
    def named_columns(self) -> list[str]:
        """Every column that the user has named."""
        return [name for name in (self.usual_columns | self.columns).values() if name]


def resolve_options(names: Sequence[str], arguments: ReaderArguments) -> Options:
    """Combine a profile's general part, the arguments and the well's own table; later ones win.

    `names` are the well's name and any other spellings by which a profile may know it.
    """
    given = {key: value for key, value in arguments.items() if value is not None}
    unknown = given.keys() - ReaderArguments.__annotations__.keys()
    if unknown:
        raise TypeError(f"unknown reader option {sorted(unknown)[0]!r}")
    path = arguments.get("profile")
    given.pop("profile", None)
    given["map"], given["unit"] = given.pop("columns", {}), given.pop("units", {})
    _check(given, "")
    general, wells = _load_profile(path) if path is not None else ({}, {})
    own = next((wells[name] for name in names if name in wells), {})
    layers: list[dict[str, Any]] = [general, given, own]
    return Options(
        well=names[0],
        columns={**layers[1]["map"], **own.get("map", {})},
        usual_columns=general.get("map", {}),
        units={**general.get("unit", {}), **layers[1]["unit"]},
        own_units=own.get("unit", {}),
        **{key: layer[key] for layer in layers for key in SETTINGS if key in layer},
    )


def _load_profile(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            general = tomllib.loads(file.read())
    except OSError as error:
        raise InputError(f"{path}: cannot read the profile: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path}: the profile must be TOML in UTF-8: {error}.") from error
    wells = general.pop("wells", {})
    if not isinstance(wells, dict) or not all(isinstance(own, dict) for own in wells.values()):
        raise InputError(f"{path}: give each well a table of its own, such as [wells.north-7].")
    _check(general, f"{path}: ")
    for name, own in wells.items():
        _check(own, f"{path}, [wells.{name}]: ")
    return general, wells


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _check(settings: Mapping[str, Any], where: str) -> None:
    for key, value in settings.items():
        if key in ("map", "unit"):
            _check_names(key, value, where)
        elif key not in SETTINGS:
            raise InputError(
                f"{where}unknown setting {key!r}. Use map, unit, {', '.join(SETTINGS)}. "
                'A well name with a dot needs quotes: [wells."a.b"].'
            )
        elif key in CHOICES and value not in CHOICES[key]:
            raise InputError(f"{where}{key} is {value!r}; use one of {', '.join(CHOICES[key])}.")
        elif key == "interval" and not (_is_number(value) and 1e-3 <= value <= 86400):
            raise InputError(f"{where}interval is {value!r}; give seconds from 0.001 to 86400.")
        elif key == "nulls" and not (isinstance(value, list | tuple) and all(map(_is_number, value))):
            raise InputError(f"{where}nulls is {value!r}; give a list of numbers.")
        elif key == "sheet" and not isinstance(value, str):
            raise InputError(f"{where}sheet is {value!r}; give the sheet's name in quotes.")
        elif key == "encoding":
            _check_encoding(value, where)


def _check_encoding(name: Any, where: str) -> None:
    try:
        "a".encode(codecs.lookup(name).name)  # also refuses codecs that are not for text
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{where}unknown encoding {name!r}. Usual ones are cp1252, gb18030 and utf-16.") from error


def _check_names(key: str, table: object, where: str) -> None:
    if not isinstance(table, Mapping) or not all(isinstance(text, str) for pair in table.items() for text in pair):
        raise InputError(f'{where}{key} must pair channels with text, as in {{ flow_in = "..." }}.')
    for name in table:
        if name in _NAMES:
            continue
        # A new name may be mapped to any column, but a near miss is a typing slip.
        close = difflib.get_close_matches(name.lower(), _NAMES, 1, 0.85)
        if close or key == "unit":
            remedy = f"Did you mean {close[0]}?" if close else f"Use: {', '.join(_NAMES)}."
            raise InputError(f"{where}{key} names {name!r}, which is no channel. {remedy}")
