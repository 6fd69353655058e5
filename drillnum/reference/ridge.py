"""The linear output layer of the RBF and MELM networks, its error, and that error's gradient.

With P = [H, 1] the hidden outputs and an intercept, C = diag(count) and
A = P'CP + ridge * diag(1, ..., 1, 0), the output weights are b = inv(A) P'C y.
Leaving one row out multiplies its residual by 1 / (1 - h), h = p' inv(A) p.

Deviation: [FV] minimises the training RMSE. On repeated inputs that rewards huge weights,
so the leave-one-out RMSE is offered too.
"""

import numpy as np

from drillnum._base.types import Array
from drillnum.reference.distinct import DistinctRows

MIN_SLACK = 1e-9  # floor of 1 - h, which is 0 for a table of one row
_BLOCK_ROWS = 8192  # keeps temporaries small on long tables


def _solve(H: Array, rows: DistinctRows, ridge: Array) -> tuple[Array, Array, Array]:
    """Return P, inv(L) for A = LL', and b. H may have leading population axes."""
    P = np.concatenate([H, np.ones((*H.shape[:-1], 1))], axis=-1)
    weighted = np.swapaxes(P, -1, -2) * rows.counts
    A = weighted @ P
    units = np.arange(H.shape[-1])
    A[..., units, units] += ridge[..., None]
    root = np.linalg.inv(np.linalg.cholesky(A))
    return P, root, np.swapaxes(root, -1, -2) @ (root @ (weighted @ rows.y)[..., None])


def output_rmse(H: Array, rows: DistinctRows, ridge: Array, leave_one_out: bool) -> Array:
    """Return each member's RMSE. Shapes: H (members, n, units); ridge (members,)."""
    P, root, b = _solve(H, rows, ridge)
    squares = rows.counts * (rows.y - (P @ b)[..., 0]) ** 2 + rows.scatter
    if leave_one_out:
        whitened = P @ np.swapaxes(root, -1, -2)
        squares /= np.maximum(1 - np.einsum("...k,...k", whitened, whitened), MIN_SLACK) ** 2
    rmse: Array = np.sqrt(squares.sum(axis=-1) / rows.counts.sum())
    return rmse


def output_mse_gradient(H: Array, rows: DistinctRows, ridge: float, leave_one_out: bool) -> tuple[float, Array, float]:
    """Return the mean squared error and its derivatives by H (n, units) and by log(ridge)."""
    P, root, b = _solve(H, rows, np.asarray(ridge))
    b = b[:, 0]
    Z = P @ root.T @ root  # P inv(A)
    CP = rows.counts[:, None] * P
    r = rows.y - P @ b
    squares = rows.counts * r**2 + rows.scatter
    slack = np.maximum(1 - (Z * P).sum(axis=1), MIN_SLACK) if leave_one_out else np.ones_like(r)

    # Through the residuals: dr = -dP b - P db, with A db = dP'C r - P'C dP b - dridge b.
    by_r = 2 * rows.counts * r / slack**2
    u = Z.T @ by_r
    by_P = np.outer(CP @ u - by_r, b) - np.outer(rows.counts * r, u)
    by_ridge = u[:-1] @ b[:-1]
    if leave_one_out:
        # Through the leverages: dh = 2 z'dp - z' dA z.
        by_h_Z = (2 * squares / slack**3)[:, None] * Z
        M = Z.T @ by_h_Z
        by_P += 2 * (by_h_Z - CP @ M)
        by_ridge -= np.trace(M[:-1, :-1])
    total = rows.counts.sum()
    return (squares / slack**2).sum() / total, by_P[:, :-1] / total, ridge * by_ridge / total


def best_ridge(H: Array, rows: DistinctRows, ridges: Array) -> tuple[float, float, Array, float]:
    """Solve for the ridge with the least leave-one-out error.

    One eigendecomposition of the centred Gram matrix serves every candidate.
    Returns that RMSE, the ridge, the output weights and the intercept.
    """
    total = rows.counts.sum()
    H_mean, y_mean = rows.counts @ H / total, rows.counts @ rows.y / total
    blocks = [slice(first, first + _BLOCK_ROWS) for first in range(0, len(H), _BLOCK_ROWS)]
    gram, moment = np.zeros((len(H_mean), len(H_mean))), np.zeros(len(H_mean))
    for block in blocks:
        centred = H[block] - H_mean
        weighted = centred.T * rows.counts[block]
        gram += weighted @ centred
        moment += weighted @ (rows.y[block] - y_mean)
    values, vectors = np.linalg.eigh(gram)
    shrink = 1 / (np.maximum(values, 0)[:, None] + ridges)  # (units, ridges)
    coordinates = (vectors.T @ moment)[:, None] * shrink

    errors = np.zeros(len(ridges))
    for block in blocks:
        rotated = (H[block] - H_mean) @ vectors
        r = rows.y[block, None] - y_mean - rotated @ coordinates
        slack = np.maximum(1 - 1 / total - rotated**2 @ shrink, MIN_SLACK)
        squares = rows.counts[block, None] * r**2 + rows.scatter[block, None]
        errors += (squares / slack**2).sum(axis=0)
    best = int(np.argmin(errors))
    weights = vectors @ coordinates[:, best]
    rmse = float(np.sqrt(errors[best] / total))
    return rmse, float(ridges[best]), weights, float(y_mean - H_mean @ weights)
