"""The last step of a filtrate prediction: from the regressor's output to a volume, an interval and a range flag.

This is the twin of csrc/runtime/filtrate.c. It goes beyond [FV], which has no intervals and uses no earlier tests.
A *level* is ln(1 + filtrate in mL): errors grow with the volume, and a test may read zero.
"""

from typing import NamedTuple

import numpy as np

from drillnum._base.types import Array

BASES = ("no_test", "test_alone", "tracked")
NO_TEST, TEST_ALONE, TRACKED = range(3)
MAX_CHANGE = 2.0  # in usual changes: beyond it the linear terms would extrapolate


class FiltrateSettings(NamedTuple):
    """The fields of `dn_filtrate_settings`, for n inputs."""

    as_published: bool  # the regressor gives mL and a last test is not used; otherwise it gives a level
    input_low: Array  # (n,) range of the training data
    input_high: Array  # (n,)
    level_low: float  # range of the training levels
    level_high: float
    mean_level: float  # level of the mean training filtrate
    trust: float  # 0 answers with that mean, 1 with the regressor
    change_scale: Array  # (n,) 1 / the usual change between tests
    change_weight: Array  # (n + 3,) one for each column of `change_terms`
    gap_weight_alone: float  # weight of the gap when the mud at the last test is unknown
    still_width: float  # interval for an unchanged mud, as a share of that for a changed one
    half_width: Array  # (3,) of the interval, in levels, by basis


class Checks(NamedTuple):
    """Mud checks as the step takes them."""

    inputs: Array  # (rows, n)
    regression: Array  # (rows,) the regressor's output; NaN where the check is unknown


def regressed_level(s: FiltrateSettings, regression: Array) -> Array:
    """The regressor's answer as a level."""
    return np.log1p(np.maximum(regression, 0)) if s.as_published else np.clip(regression, s.level_low, s.level_high)


def untested_level(s: FiltrateSettings, regression: Array) -> Array:
    """The level for a well with no test: the regressor's, drawn towards the mean."""
    return s.mean_level + s.trust * (regressed_level(s, regression) - s.mean_level)


def change_terms(s: FiltrateSettings, now: Checks, last_level: Array, last: Checks) -> tuple[Array, Array]:
    """Return the (rows, n + 3) terms that move the level away from the last test, and the mud's movement in [0, 1).

    The gap is how far that test lay below what an untested well would have been given. It closes as the mud moves.
    """
    change = np.clip((now.inputs - last.inputs) * s.change_scale, -MAX_CHANGE, MAX_CHANGE)
    movement = np.tanh(np.sqrt(np.mean(change**2, axis=1)))
    gap = untested_level(s, last.regression) - last_level
    regressed_change = regressed_level(s, now.regression) - regressed_level(s, last.regression)
    return np.column_stack([change, gap, gap * movement, regressed_change]), movement


def _excess(values: Array, low: Array | float, high: Array | float) -> Array:
    """How far values lie outside [low, high], in widths of that range, up to 1."""
    beyond = np.maximum(low - values, values - high)
    return np.where(beyond > 0, np.minimum(beyond / (high - low), 1), 0)


def estimate_filtrate(s: FiltrateSettings, now: Checks, last_ml: Array, last: Checks) -> tuple[Array, Array, Array]:
    """Return (rows, 3) filtrate, low and high in mL, the range flags, and each row's index into BASES.

    `last_ml` is NaN where the well has no test. An unusable row gets NaN volumes and is flagged.
    """
    tested = ~np.isnan(last_ml) & (not s.as_published)
    usable = np.isfinite(now.inputs).all(axis=1) & np.isfinite(now.regression)
    usable &= ~tested | (np.isfinite(last_ml) & (last_ml >= 0))
    basis = np.where(tested & usable, np.where(np.isfinite(last.regression), TRACKED, TEST_ALONE), NO_TEST)

    with np.errstate(invalid="ignore", divide="ignore"):  # each basis is worked out for all rows, then one is chosen
        untested, last_level = untested_level(s, now.regression), np.log1p(last_ml)
        terms, movement = change_terms(s, now, last_level, last)
        alone = last_level + s.gap_weight_alone * (untested - last_level)
        level = np.maximum(np.choose(basis, [untested, alone, last_level + terms @ s.change_weight]), 0)

        excess = _excess(now.inputs, s.input_low, s.input_high).max(axis=1)
        excess = np.maximum(excess, np.where(tested, _excess(last_level, s.level_low, s.level_high), 0))
        width = np.where(basis == TRACKED, s.still_width + (1 - s.still_width) * movement, 1) * (1 + excess)
        levels = level[:, None] + np.outer(width * s.half_width[basis], [0, -1, 1])
        volumes = np.where(usable[:, None], np.expm1(np.maximum(levels, 0)), np.nan)
    return volumes, (excess > 0) | ~usable, basis
