"""Unit spellings and their factors to drillnum's units, derived from the exact definitions."""

import unicodedata
from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array

_INCH = 0.0254
_FOOT = 12 * _INCH
_POUND = 0.45359237
_GRAVITY = 9.80665
_LBF = _POUND * _GRAVITY
_GALLON = 231 * _INCH**3
_UK_GALLON = 4.54609e-3
KG_M3_PER_PCF = _POUND / _FOOT**3

# Spellings are separated by spaces. The first of each group is the one that messages show.
_LENGTH = {"m meter meters metre metres 米": 1.0, "ft feet foot f": _FOOT, "cm": 0.01, "mm": 1e-3}
_VOLUME = {
    "m3 cum cubicmeters cubicmetres 方 立方米": 1.0,
    "bbl bbls barrel barrels": 42 * _GALLON,
    "gal galUS USgal gals gallons": _GALLON,
    "galUK UKgal": _UK_GALLON,
    "L lt ltr liter liters litre litres dm3": 1e-3,
    "ft3 cuft": _FOOT**3,
}
_DURATION = {
    "s sec secs second seconds 秒": 1.0,
    "min mins minute minutes": 60.0,
    "h hr hrs hour hours": 3600.0,
    "d day days": 86400.0,
}


def _per(top: dict[str, float], bottom: dict[str, float]) -> dict[str, float]:
    return {
        " ".join(f"{a}/{b}" for a in above.split() for b in below.split()): x / y
        for above, x in top.items()
        for below, y in bottom.items()
    }


_FACTORS: dict[str, dict[str, float]] = {
    "length": _LENGTH,
    "volume": _VOLUME,
    "flow": {
        "gpm USgpm": _GALLON / 60,
        "lpm L/M": 1e-3 / 60,
        "bpm": 42 * _GALLON / 60,
        **_per(_VOLUME, _DURATION),
        "M3/M": 1 / 60,
        "lps": 1e-3,
        "bph": 42 * _GALLON / 3600,
    },
    "pressure": {
        "psi psig lbf/in2": _LBF / _INCH**2,
        "kPa kPag": 1e3,
        "MPa": 1e6,
        "bar barg bars": 1e5,
        "Pa": 1.0,
        "kgf/cm2 kg/cm2": _GRAVITY * 1e4,
        "atm": 101325.0,
        "kpsi ksi": 1e3 * _LBF / _INCH**2,
    },
    "force": {
        "klbf klbs klb klbm kip kips 1000lbf 1000lbs": 1e3 * _LBF,
        "kN": 1e3,
        "kdaN KDN": 1e4,
        "daN": 10.0,
        "N": 1.0,
        "tonne tonnes tonne-force kkgf 1000kgf tf 吨": 1e3 * _GRAVITY,
        "lbf lb lbs": _LBF,
        "kgf kg": _GRAVITY,
    },
    "torque": {
        "kN.m": 1e3,
        "N.m": 1.0,
        "kft.lbf kft.lb kft.lbs KFLB klbf.ft klb.ft klbs.ft 1000ft.lbf": 1e3 * _FOOT * _LBF,
        "ft.lbf ft.lb ft.lbs lbf.ft lb.ft lbs.ft": _FOOT * _LBF,
        "daN.m": 10.0,
        "kdaN.m": 1e4,
        "kgf.m": _GRAVITY,
    },
    "density": {
        "ppg lbm/galUS lb/galUS lb/gal lbs/gal lbm/gal": _POUND / _GALLON,
        "pcf lbm/ft3 lb/ft3 lbs/ft3 lb/cuft": KG_M3_PER_PCF,
        "sg g/cm3 g/cc gr/cc g/mL kg/L kg/dm3 t/m3": 1e3,
        "kg/m3 g/L KGM3": 1.0,
        "lb/galUK lbm/galUK": _POUND / _UK_GALLON,
    },
    "speed": {"m/h": 1 / 3600, "ft/h fph": _FOOT / 3600, **_per(_LENGTH, _DURATION)},
    "frequency": {
        "rpm spm 1/min r/min rev/min c/min stk/min str/min strokes/min min-1 次/分 冲/分": 1.0,
        "1/s c/s Hz rev/s rps": 60.0,
        "rad/s": 30 / np.pi,
    },
    "percent": {
        "% percent pct flow_percent": 1.0,
        "fraction Euc m3/m3 mol/mol (m3/s)/(m3/s) v/v": 100.0,
        "ppm": 1e-4,
    },
    # Deviation: a funnel time has no exact conversion. Water takes 26 s/qt and 28 s/L.
    "funnel": {"s/qt s sec secs seconds sec/qt secs/qt s/quart sec/quart spq 秒": 1.0,
               "s/L sec/L": 26 / 28},
    "filtrate": {"mL cc cm3 mL/30min cc/30min cm3/30min mL/30mins 毫升": 1.0},
    "duration": {**_DURATION, "ms msec": 1e-3},
    "flag": {"flag status bool": 1.0},
    # No channel is measured in these; knowing them lets a heading be split into name and unit.
    "other": {"degC degF °C °F cP mPa.s lbf/100ft2 lb/100ft2 mg/L ppb amps A deg degrees": 1.0},
}  # fmt: skip
# Time per length, as mud loggers give the rate of penetration.
_RECIPROCALS = {"speed": _per(_DURATION, {"m": 1.0, "ft": _FOOT})}
_NO_UNIT = frozenset({"", "unitless", "none", "na", "null", "unknown"})


class Conversion(NamedTuple):
    """How to turn a column's values into drillnum's unit."""

    factor: float = 1.0
    reciprocal: bool = False

    def __call__(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            scaled = values * self.factor
            if self.reciprocal:  # a drilling time of 0 means "not drilling"
                np.divide(1.0, scaled, out=scaled, where=scaled != 0)
        scaled[np.isinf(scaled)] = np.nan
        return scaled


_PUNCTUATION = str.maketrans("", "", " ._-·*^/()[]\t\r\n")


def unit_key(spelling: str) -> str:
    """Reduce a spelling to what identifies it: `M3_per_Min` and `m³/min` both give `m3min`."""
    text = unicodedata.normalize("NFKC", spelling).strip()
    if text == "mPa":  # the one spelling whose case changes its meaning
        return text
    return text.lower().replace("_", " ").replace(" per ", "/").translate(_PUNCTUATION)


_CONVERSIONS = {
    (quantity, unit_key(spelling)): Conversion(factor, table is _RECIPROCALS)
    for table in (_RECIPROCALS, _FACTORS)
    for quantity, factors in table.items()
    for spellings, factor in factors.items()
    for spelling in spellings.split()
}
_KNOWN = frozenset(key for _, key in _CONVERSIONS)


def conversion(quantity: str, spelling: str) -> Conversion | None:
    """The conversion from `spelling`, or None where it is no unit of `quantity`."""
    return _CONVERSIONS.get((quantity, unit_key(spelling)))


def is_unit(spelling: str) -> bool:
    """Whether `spelling` is a unit of any quantity."""
    return unit_key(spelling) in _KNOWN


def states_no_unit(spelling: str) -> bool:
    """Whether `spelling` is blank or a word for "no unit"."""
    return unit_key(spelling) in _NO_UNIT


def usual_spellings(quantity: str) -> str:
    """The commonest units of `quantity`, for a message."""
    return ", ".join(list(dict.fromkeys(group.split()[0] for group in _FACTORS[quantity]))[:6])
