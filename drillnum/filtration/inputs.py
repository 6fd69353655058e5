"""Turn mud checks, or one check typed by hand, into a model's inputs."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.records import MUD_LIMITS, MudChecks
from drillnum._base.types import Array
from drillnum.filtration.history import arrange

BASIC_INPUTS = ("density", "funnel_viscosity")
_NOT_FINITE = "which is not a finite number"


class LastTest(NamedTuple):
    """A well's last filter-press test and, if known, the mud that it was run on.

    `density` is text such as "9.2 ppg", or kg/m3. If only one of the two readings is given, the other counts as
    unchanged, as further inputs always do.
    """

    filtrate_ml: float
    density: str | float | None = None
    funnel_viscosity: float | None = None

    def checked_filtrate(self) -> float:
        return _reading("filtrate", self.filtrate_ml, "The last test's")

    def inputs_like(self, now: Array) -> Array:
        """Return the inputs at the time of this test, for each row of `now`; NaN if the mud is unknown."""
        given = (self.density, self.funnel_viscosity)
        then = np.full_like(now, np.nan) if given == (None, None) else now.copy()
        for column, (name, value) in enumerate(zip(BASIC_INPUTS, given, strict=True)):
            if value is not None:
                then[:, column] = _reading(name, value, "The last test's")
        return then


def input_names(further: Sequence[str]) -> tuple[str, ...]:
    names = (*BASIC_INPUTS, *([further] if isinstance(further, str) else further))
    if len({*names, "filtrate"}) <= len(names):
        raise InputError(
            f"The further inputs are {list(names[2:])}. Name each once, and leave out density and funnel_viscosity, "
            "which are always inputs, and filtrate, which is the answer."
        )
    return names


def complete_rows(checks: MudChecks) -> Array:
    """Mark the checks that have a density, a viscosity and a filtrate."""
    return np.logical_and.reduce([np.isfinite(_column(checks, name)) for name in (*BASIC_INPUTS, "filtrate")])


def filtrate_column(checks: MudChecks) -> Array:
    return _column(checks, "filtrate") if "filtrate" in checks.columns else np.full(len(checks), np.nan)


def without_tests(checks: MudChecks) -> MudChecks:
    return dataclasses.replace(checks, columns={**checks.columns, "filtrate": np.full(len(checks), np.nan)})


def typical_inputs(checks: MudChecks, names: Sequence[str]) -> Array:
    """Return each input's median."""
    columns = [_column(checks, name) for name in names]
    for name, values in zip(names, columns, strict=True):
        if np.isnan(values).all():
            raise InputError(f"{checks.name}: column {name!r} has no values. Leave it out of the inputs.")
    return np.nanmedian(columns, axis=1)


def input_table(checks: MudChecks, names: Sequence[str], typical: Array) -> Array:
    """Return (rows, inputs). A further input is measured less often, so a blank takes the well's latest earlier
    value, or else the `typical` one. A blank density or viscosity stays NaN."""
    table = np.column_stack([_column(checks, name) for name in names])
    further = table[:, len(BASIC_INPUTS) :]
    if np.isnan(further).any():
        history = arrange(checks)
        for values, fallback in zip(further.T, typical[len(BASIC_INPUTS) :], strict=True):
            blank = np.isnan(values)
            source = history.latest(~blank)[blank]
            values[blank] = np.where(source >= 0, values[source], fallback)
    return table


def single_check(names: Sequence[str], density: str | float, funnel: float, further: Mapping[str, float]) -> MudChecks:
    """Return a table of one untested check."""
    wanted = names[len(BASIC_INPUTS) :]
    if set(further) != set(wanted):
        raise InputError(
            f"This model's further inputs are {list(wanted)}, but {list(further)} were given. Give a value for each."
        )
    values = {"density": density, "funnel_viscosity": funnel, **further}
    columns = {name: np.array([_reading(name, value, "The check's")]) for name, value in values.items()}
    return MudChecks("the check", columns, np.array([""]), np.array([np.nan]), np.array([1]))


def _column(checks: MudChecks, name: str) -> Array:
    if name not in checks.columns:
        raise InputError(f"{checks.name} has no numeric column {name!r}. It has: {', '.join(checks.columns)}.")
    values = np.asarray(checks.columns[name], dtype=np.float64)
    low, high, fault = _limits(name)
    impossible = (values < low) | (values > high) | np.isinf(values)
    if impossible.any():
        row = np.argmax(impossible)
        raise InputError(
            f"{checks.name}, line {checks.line[row]}: {name} is {values[row]:g}, "
            f"{fault if np.isfinite(values[row]) else _NOT_FINITE}. Correct the value or its unit, or leave it blank."
        )
    return values


def _limits(name: str) -> tuple[float, float, str]:
    return MUD_LIMITS.get(name, (-np.inf, np.inf, ""))


def _reading(name: str, given: str | float, whose: str) -> float:
    """Return one typed value in drillnum's unit."""
    value = _density_kg_m3(given) if name == "density" and isinstance(given, str) else given
    low, high, fault = _limits(name)
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise InputError(f"{whose} {name} is {given!r}, {_NOT_FINITE}. Correct it.")
    if not low <= float(value) <= high:
        remedy = "Correct it, and write its unit as in '9.2ppg'" if name == "density" else "Correct it"
        raise InputError(f"{whose} {name} is {given!r}, {fault}. {remedy}.")
    return float(value)


def _density_kg_m3(text: str) -> float:
    from drillnum.io.units import conversion

    parts = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([^\d\s.,].*)", text)
    convert = conversion("density", parts[2]) if parts else None
    if parts is None or convert is None:
        raise InputError(f"Density {text!r} is not a number and a unit. Write it as 9.2ppg, 69pcf, 1.1sg or 1100kg/m3.")
    return float(parts[1]) * convert.factor
