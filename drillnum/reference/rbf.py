"""The radial basis function network of [FV] Section 3.2.

    y = w0 + sum_k w_k exp(-|x - c_k|^2 / (2 s_k^2))

A member, the vector that a search moves, is the centres row by row and then log(s).

Deviation: the paper gives neither the basis nor a width rule. The basis is Gaussian, there is
an intercept, and output weights are solved rather than searched, since no search beats the solve.
"""

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.distinct import DistinctRows
from drillnum.reference.kmeans import squared_distances
from drillnum.reference.ridge import output_mse_gradient, output_rmse


def rbf_pack(centers: Array, widths: Array) -> Array:
    """Return the member with these centres (k, d) and widths (k,)."""
    return np.concatenate([centers.ravel(), np.log(widths)])


def rbf_unpack(members: Array, inputs: int) -> tuple[Array, Array]:
    """Return the centres (..., k, d) and widths (..., k) of one member or many."""
    k = members.shape[-1] // (inputs + 1)
    return members[..., :-k].reshape(*members.shape[:-1], k, inputs), np.exp(members[..., -k:])


def neighbour_widths(centers: Array) -> Array:
    """Return each centre's root-mean-square distance to its two nearest others; 1 if alone."""
    if len(centers) == 1:
        return np.ones(1)
    widths: Array = np.sqrt(np.sort(squared_distances(centers, centers))[:, 1:3].mean(axis=1))
    return widths


def rbf_hidden(X: Array, centers: Array, widths: Array) -> Array:
    """Return the basis values, (..., n, k)."""
    H = squared_distances(X, centers)
    H *= -0.5 / widths[..., None, :] ** 2
    # Below exp(-100) a value no longer counts, and denormal products would be very slow.
    np.maximum(H, -100.0, out=H)
    return np.exp(H, out=H)


def rbf_predict(X: Array, centers: Array, widths: Array, weights: Array, intercept: float) -> Array:
    """Return the network's output for scaled inputs X (n, d)."""
    return rbf_hidden(X, centers, widths) @ weights + intercept


def rbf_fitness(members: Array, ridges: Array, rows: DistinctRows, leave_one_out: bool) -> Array:
    """Return each member's RMSE with its output weights solved."""
    H = rbf_hidden(rows.X, *rbf_unpack(members, rows.X.shape[1]))
    return output_rmse(H, rows, ridges, leave_one_out)


def rbf_gradient(member: Array, ridge: float, rows: DistinctRows, leave_one_out: bool) -> tuple[float, Array, float]:
    """Return the mean squared error and its derivatives by the member and by log(ridge)."""
    centers, widths = rbf_unpack(member, rows.X.shape[1])
    H = rbf_hidden(rows.X, centers, widths)
    mse, by_H, by_log_ridge = output_mse_gradient(H, rows, ridge, leave_one_out)
    G = by_H * H / widths**2
    by_centers = G.T @ rows.X - G.sum(axis=0)[:, None] * centers  # dH/dc = H (x - c) / s^2
    by_log_widths = (G * squared_distances(rows.X, centers)).sum(axis=0)  # H |x - c|^2 / s^2
    return mse, np.concatenate([by_centers.ravel(), by_log_widths]), by_log_ridge


def stretched_gradient(
    log_stretch: Array, ridge: float, rows: DistinctRows, leave_one_out: bool, centers: Array, widths: Array
) -> tuple[float, Array, float]:
    """As `rbf_gradient`, but by the logarithm of a factor that multiplies each input and the centres with it."""
    X, centers = rows.X * np.exp(log_stretch), centers * np.exp(log_stretch)
    H = rbf_hidden(X, centers, widths)
    mse, by_H, by_log_ridge = output_mse_gradient(H, rows, ridge, leave_one_out)
    G = by_H * H / widths**2
    # dH/dlog(stretch_j) = -H (x_j - c_j)^2 / s^2, with the square multiplied out.
    by_log_stretch = 2 * (X * (G @ centers)).sum(axis=0) - G.sum(axis=1) @ X**2 - G.sum(axis=0) @ centers**2
    return mse, by_log_stretch, by_log_ridge
