"""Gaussian-process regression with the ARD exponential kernel of [FV] Section 4.2.

    k(x, x') = signal^2 exp(-r),  r = sqrt(sum_j (x_j - x'_j)^2 / length_j^2)

Q = K + diag(noise^2 / count) is the covariance of the distinct rows' mean targets, and the
constant mean is c = 1'inv(Q)y / 1'inv(Q)1. The prediction is c + k'inv(Q)(y - c).

Deviation: the paper only names the kernel. This is MATLAB's kernel of that name (Matern 1/2).
"""

from collections.abc import Iterator

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.kmeans import squared_distances

_STRIP_ROWS = 64


def correlation(distances: Array) -> Array:
    """Return exp(-r), held above exp(-100) because denormal products are very slow."""
    exponent = np.maximum(-distances, -100.0)
    return np.exp(exponent, out=exponent)


def scaled_distances(X: Array, points: Array, lengths: Array) -> Array:
    """Return r between every row of X (n, d) and of points (m, d)."""
    squares = squared_distances(X / lengths, points / lengths)
    return np.sqrt(squares, out=squares)


def upper_strips(points: Array, lengths: Array) -> Iterator[tuple[slice, slice, Array]]:
    """Yield rows, columns and r of strips that cover the upper triangle. A strip stays in cache."""
    for first in range(0, len(points), _STRIP_ROWS):
        strip, onward = slice(first, first + _STRIP_ROWS), slice(first, None)
        yield strip, onward, scaled_distances(points[strip], points[onward], lengths)


def covariance_root(points: Array, counts: Array, lengths: Array, signal: float, noise: float) -> Array:
    """Return the lower Cholesky factor of Q, zero above the diagonal."""
    from scipy.linalg import cholesky

    Q = np.zeros((len(points), len(points)))
    for strip, onward, r in upper_strips(points, lengths):
        np.multiply(signal**2, correlation(r), out=Q[strip, onward])
    Q.flat[:: len(Q) + 1] += noise**2 / counts
    return cholesky(Q.T, lower=True, overwrite_a=True, check_finite=False)


def mean_and_weights(root: Array, y: Array) -> tuple[float, Array]:
    """Return c and inv(Q)(y - c)."""
    from scipy.linalg import cho_solve

    sides = np.column_stack([y, np.ones_like(y)])
    of_y, of_ones = cho_solve((root, True), sides, check_finite=False).T
    mean = float(of_y.sum() / of_ones.sum())
    return mean, of_y - mean * of_ones


def negative_log_likelihood(log_settings: Array, rows: DistinctRows) -> tuple[float, Array]:
    """Return -log p(y) of the unmerged rows, less a constant, and its gradient.

    `log_settings` is log(length_1, ..., length_d, signal, noise).
    """
    from scipy.linalg.lapack import dpotri

    settings = np.exp(log_settings)
    lengths, signal, noise = settings[:-2], settings[-2], settings[-1]
    root = covariance_root(rows.X, rows.counts, lengths, signal, noise)
    mean, alpha = mean_and_weights(root, rows.y)
    repeats, scatter = rows.counts.sum() - len(rows.y), rows.scatter.sum()
    value = 0.5 * (rows.y - mean) @ alpha + np.log(root.diagonal()).sum()
    value += 0.5 * scatter / noise**2 + repeats * np.log(noise)  # repeats about their own mean

    # Each derivative is sum(G * dQ) / 2 with G = inv(Q) - alpha alpha'; c is optimal, so it adds nothing.
    inverse = dpotri(root, lower=True, overwrite_c=True)[0].T  # the upper triangle only
    G_diagonal = inverse.diagonal() - alpha**2
    by_noise = noise**2 * (G_diagonal / rows.counts).sum() + repeats - scatter / noise**2
    by_signal, by_lengths = signal**2 * G_diagonal.sum(), np.zeros(len(lengths))
    for strip, onward, r in upper_strips(rows.X, lengths):
        GK = inverse[strip, onward] - np.outer(alpha[strip], alpha[onward])
        GK *= correlation(r)
        GK[:, : len(r)] = np.triu(GK[:, : len(r)], 1)  # each pair once, standing for two entries
        by_signal += 2 * signal**2 * GK.sum()
        GK /= np.maximum(r, 1e-150, out=r)
        for j, z in enumerate((rows.X / lengths).T):
            # dk/dlog(length_j) = k (z_j - z'_j)^2 / r with z = x / length, and 0 at r = 0.
            # Not a dot product: NumPy's BLAS threads would then fight SciPy's, which is many times slower.
            by_lengths[j] += signal**2 * np.einsum("ij,ij", GK, np.square(z[strip, None] - z[onward], out=r))
    return float(value), np.array([*by_lengths, by_signal, by_noise])


def gp_predict(X: Array, points: Array, lengths: Array, weights: Array, mean: float) -> Array:
    """Return the posterior mean, where `weights` is signal^2 inv(Q)(y - c)."""
    return correlation(scaled_distances(X, points, lengths)) @ weights + mean


def gp_deviation(X: Array, points: Array, lengths: Array, signal: float, noise: float, root: Array) -> Array:
    """Return the standard deviation of a new measurement: sqrt(signal^2 + noise^2 - k'inv(Q)k)."""
    from scipy.linalg import solve_triangular

    k = signal**2 * correlation(scaled_distances(X, points, lengths))
    explained = (solve_triangular(root, k.T, lower=True, check_finite=False) ** 2).sum(axis=0)
    deviation: Array = np.sqrt(np.maximum(signal**2 - explained, 0) + noise**2)
    return deviation
