"""Gaussian-process regression with the ARD exponential kernel of [FV] Section 4.2.

    k(x, x') = signal^2 exp(-r),  r = sqrt(sum_j (x_j - x'_j)^2 / length_j^2)

Q = K + diag(noise^2 / count) is the covariance of the distinct rows' mean targets, and the
constant mean is c = 1'inv(Q)y / 1'inv(Q)1. The prediction is c + k'inv(Q)(y - c).

Deviation: the paper only names the kernel. This is MATLAB's kernel of that name (Matern 1/2).
"""

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.kmeans import squared_distances


def correlation(distances: Array) -> Array:
    """Return exp(-r), held above exp(-100) because denormal products are very slow."""
    exponent = np.maximum(-distances, -100.0)
    return np.exp(exponent, out=exponent)


def scaled_distances(X: Array, points: Array, lengths: Array) -> Array:
    """Return r between every row of X (n, d) and of points (m, d)."""
    squares = squared_distances(X / lengths, points / lengths)
    return np.sqrt(squares, out=squares)


def covariance(points: Array, lengths: Array, signal: float) -> Array:
    """Return K."""
    return signal**2 * correlation(scaled_distances(points, points, lengths))


def covariance_root(K: Array, noise: float, count: Array) -> Array:
    """Return the lower Cholesky factor of Q, zero above the diagonal."""
    from scipy.linalg import cholesky

    Q = K.copy()
    Q.flat[:: len(Q) + 1] += noise**2 / count
    root: Array = cholesky(Q.T, lower=True, overwrite_a=True, check_finite=False)
    return root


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
    r = scaled_distances(rows.X, rows.X, lengths)
    K = correlation(r)
    K *= signal**2
    root = covariance_root(K, noise, rows.count)
    mean, alpha = mean_and_weights(root, rows.y)
    repeats, scatter = rows.count.sum() - len(rows.y), rows.scatter.sum()
    value = 0.5 * (rows.y - mean) @ alpha + np.log(root.diagonal()).sum()
    value += 0.5 * scatter / noise**2 + repeats * np.log(noise)  # repeats about their own mean

    # Each derivative is sum((inv(Q) - alpha alpha') * dQ) / 2; c is optimal, so it adds nothing.
    # dpotri fills one triangle and dQ is symmetric, so that triangle counts twice.
    G = dpotri(root, lower=True, overwrite_c=True)[0].T
    inverse_diagonal = G.diagonal().copy()
    G *= 2
    np.fill_diagonal(G, inverse_diagonal)
    G -= np.outer(alpha, alpha)
    by_noise = noise**2 * ((inverse_diagonal - alpha**2) / rows.count).sum()
    by_noise += repeats - scatter / noise**2
    G *= K
    by_signal = G.sum()
    # dk/dlog(length_j) = k (z_j - z'_j)^2 / r with z = x / length, and 0 at r = 0.
    r[r == 0] = np.inf
    G /= r
    by_lengths = [0.5 * np.vdot(G, np.square(np.subtract.outer(z, z, out=r), out=r)) for z in (rows.X / lengths).T]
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
