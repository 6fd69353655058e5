import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drillnum.reference.filtrate import Checks, FiltrateSettings, estimate_filtrate


def test_the_step_matches_a_hand_calculation():
    half_width = np.array([0.5, 0.3, 0.1])
    weights = np.array([0.05, 0.1, 0.2, 0.3])
    s = FiltrateSettings(
        False, np.zeros(1), np.array([10.0]), 0, 5, 2, 0.5, np.array([0.25]), weights, 0.4, 0.2, half_width
    )
    now = Checks(np.array([[6.0], [6], [6], [15]]), np.full(4, 3.0))
    last = Checks(np.full((4, 1), 2.0), np.array([np.nan, np.nan, 1, np.nan]))
    volumes, flags, bases = estimate_filtrate(s, now, np.array([np.nan, math.e - 1, math.e - 1, np.nan]), last)

    movement, gap = math.tanh(1), 1.5 - 1
    tracked, width = 1 + 0.05 + (0.1 + 0.2 * movement) * gap + 0.3 * 2, 0.2 + 0.8 * movement
    levels = [[2.5, 2, 3], [1.6, 1.3, 1.9], [tracked, tracked - 0.1 * width, tracked + 0.1 * width], [2.5, 1.75, 3.25]]
    assert volumes == pytest.approx(np.expm1(levels))
    assert (flags.tolist(), bases.tolist()) == ([False, False, False, True], [0, 1, 2, 0])


@given(seed=st.integers(0, 2**32 - 1), n=st.integers(1, 5), rows=st.integers(0, 60), as_published=st.booleans())
def test_c_agrees_with_numpy(bridge, seed, n, rows, as_published):
    rng = np.random.default_rng(seed)

    def spoiled(values, faults):
        return np.where(rng.random(values.shape) < 0.1, rng.choice(faults, values.shape), values)

    low, high = -rng.integers(3, size=n).astype(float), rng.integers(3, size=n).astype(float)
    trust, alone, still = rng.random(3)
    half_width = rng.random(3)
    s = FiltrateSettings(
        as_published,
        low,
        high,
        0.5,
        3.0,
        2.0,
        trust,
        rng.random(n) * 2,
        rng.normal(0, 0.3, n + 3),
        alone,
        still,
        half_width,
    )
    now = Checks(
        spoiled(rng.normal(size=(rows, n)), [np.nan, np.inf, 0]), spoiled(rng.normal(2, 2, rows), [np.nan, np.inf])
    )
    last = Checks(rng.normal(size=(rows, n)), spoiled(rng.normal(2, 2, rows), [np.nan]))
    last_ml = spoiled(spoiled(rng.uniform(0, 30, rows), [np.nan]), [-2, 0, np.inf])
    for compiled, twin in zip(
        *(f(s, now, last_ml, last) for f in (bridge("_filtrate").estimate_filtrate, estimate_filtrate)), strict=True
    ):
        np.testing.assert_allclose(compiled, twin, rtol=1e-12, atol=1e-12)
