"""Simulated mud checks, with columns distributed roughly as in [FV] Table 1.

The relation between the columns is invented: filtrate rises with density and falls with funnel viscosity. It is the
same in every well, apart from an offset for the well and a slow drift for its treatment. Real wells need not share
such a relation, so a score on this data says nothing about them.
"""

from typing import Any

import numpy as np

from drillnum._base.records import MudChecks
from drillnum._base.types import Array
from drillnum._base.validation import check_whole, make_generator
from drillnum.io.units import KG_M3_PER_PCF

MAX_CHECKS = 5_000_000
_FIRST_CHECK = 1_704_088_800.0  # 2024-01-01 06:00
_CHECK_INTERVAL_S = 8 * 3600.0
_MEMORY_CHECKS = 8  # how long a drift in the mud lasts


def simulate_mud(*, wells: int = 17, checks: int = 1260, test_every: int = 1, random_state: Any = 0) -> MudChecks:
    """Return `checks` rows in all from `wells` wells, three a day, marked as simulated.

    Every third well crosses a high-pressure section with heavy mud. Only one check in `test_every` has a
    filter-press test; the others' filtrate is NaN.
    """
    wells = check_whole(wells, "wells", high=MAX_CHECKS // 50)
    checks = check_whole(checks, "checks", low=wells, high=MAX_CHECKS)
    test_every = check_whole(test_every, "test_every")
    rng = make_generator(random_state)
    sizes = 1 + rng.multinomial(checks - wells, rng.dirichlet(np.full(wells, 20.0)))
    density_pcf, funnel_s, filtrate_ml = np.hstack([_well(rng, size, k % 3 == 1) for k, size in enumerate(sizes)])
    position = np.concatenate([np.arange(size) for size in sizes])
    filtrate_ml[position % test_every != 0] = np.nan
    return MudChecks(
        name="simulated mud checks",
        columns={"density": density_pcf * KG_M3_PER_PCF, "funnel_viscosity": funnel_s, "filtrate": filtrate_ml},
        well=np.repeat([f"SIM-{k + 1:02d}" for k in range(wells)], sizes),
        time=_FIRST_CHECK + position * _CHECK_INTERVAL_S,
        line=np.arange(checks) + 2,
        simulated=True,
    )


def _well(rng: np.random.Generator, size: int, overpressured: bool) -> Array:
    """Return density (pcf), funnel viscosity (s/qt) and filtrate (mL), rounded as a rig reads them."""
    depth = (np.arange(size) + 0.5) / size
    density = rng.normal(73.5, 1.5) + rng.uniform(6, 16) * depth + 1.5 * _drift(rng, size)
    if overpressured:
        top = rng.uniform(0.3, 0.5)
        section = (depth - top) / 0.26
        heavy = rng.uniform(112, 126) + 22 * section + 2 * _drift(rng, size)
        density = np.where((section >= 0) & (section < 1), heavy, density)
    density = np.clip(density, 70, 148)

    thickening = 0.1 * rng.standard_normal() + 0.26 * _drift(rng, size) + 0.08 * rng.standard_normal(size)
    funnel = np.clip(28 + (16 + 0.24 * (density - 79)) * np.exp(thickening), 33, 78)

    relation = np.log(5.6) + 2.5 * np.tanh((density - 79) / 48) - 0.6 * thickening
    unexplained = 0.12 * rng.standard_normal() + 0.15 * _drift(rng, size) + 0.05 * rng.standard_normal(size)
    filtrate = np.clip(np.exp(relation + unexplained), 0.4, 75.5)
    return np.stack([np.round(density * 2) / 2, np.round(funnel), np.round(filtrate, 1)])


def _drift(rng: np.random.Generator, size: int) -> Array:
    """Smoothed noise of unit variance."""
    kernel = np.exp(-np.arange(4 * _MEMORY_CHECKS) / _MEMORY_CHECKS)
    return np.convolve(rng.standard_normal(size + kernel.size - 1), kernel / np.linalg.norm(kernel), mode="valid")
