"""Small invented regression tables."""

import numpy as np

from drillnum.reference.distinct import DistinctRows, merge_repeats


def repeating_table(rng, rows=60, inputs=2):
    """Inputs in [-1, 1], many of them repeated with different targets."""
    pool = rng.uniform(-1, 1, (max(1, 2 * rows // 3), inputs))
    X = pool[rng.integers(len(pool), size=rows)]
    return X, np.sin(3 * X[:, 0]) + X[:, -1] ** 2 + 0.1 * rng.standard_normal(rows)


def repeating_rows(rng, rows=60, inputs=2):
    return merge_repeats(*repeating_table(rng, rows, inputs))


def unmerged(X, y):
    return DistinctRows(X, y, np.ones(len(y)), np.zeros(len(y)))


def mud_table(rows=200, seed=0, noise=0.2):
    """Density in kg/m3 and funnel seconds, with a filtrate in mL that is curved in both."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.uniform(1050, 1900, rows), rng.uniform(33, 78, rows)])
    return X, 8 + 4 * np.sin(X[:, 0] / 130) * np.cos(X[:, 1] / 12) + noise * rng.standard_normal(rows)
