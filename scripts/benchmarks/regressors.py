"""Population fitness, k-means, the outlier screen, and the table regressors' fit and predict, on one thread."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.cluster.vq import kmeans2, vq
from scipy.linalg import lapack
from scipy.spatial.distance import cdist

from benchmarks.harness import Options, Row, best_times, check_agreement, one_thread, peer, run_process
from drillnum import GaussianProcessRegressor, MELMRegressor, RBFRegressor
from drillnum.backend.fitness import melm_fitness, rbf_fitness
from drillnum.filtration.screening import screen_outliers
from drillnum.models.kmeans import kmeans
from drillnum.reference import melm, rbf
from drillnum.reference.distinct import DistinctRows, merge_repeats
from drillnum.stats.metrics import rmse


def table(rows: int, inputs: int = 2, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A curved surface with noise. No input repeats, so merging repeats saves drillnum nothing."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows, inputs))
    return X, 8 + 4 * np.sin(3 * X[:, 0]) * np.cos(2 * X[:, -1]) + 0.5 * rng.standard_normal(rows)


def blas_rbf_fitness(members: np.ndarray, ridges: np.ndarray, rows: DistinctRows, leave_one_out: bool) -> np.ndarray:
    """The quickest form found without C: a member at a time, in cache, with even the distances left to BLAS."""
    X, y = rows.X, rows.y
    centers, widths = rbf.rbf_unpack(members, X.shape[1])
    falloff = -0.5 / widths[..., None] ** 2
    factors = np.concatenate([-2 * centers, np.ones_like(falloff), (centers**2).sum(-1, keepdims=True)], -1) * falloff
    powers = np.vstack([X.T, (X**2).sum(axis=1), np.ones(len(X))])
    P, units, result = np.ones((widths.shape[1] + 1, len(X))), np.arange(widths.shape[1]), np.empty(len(members))
    for m, ridge in enumerate(ridges):
        np.exp(np.matmul(factors[m], powers, out=P[:-1]), out=P[:-1])
        A = P @ P.T
        A[units, units] += ridge
        root, weights, _ = lapack.dposv(A, P @ y)
        residuals = y - weights @ P
        if leave_one_out:
            whitened = np.triu(lapack.dtrtri(root)[0]).T @ P
            residuals /= 1 - np.einsum("ki,ki->i", whitened, whitened)
        result[m] = np.sqrt(residuals @ residuals / len(y))
    return result


def one_at_a_time(fitness: Any, members: np.ndarray, ridges: np.ndarray, *settings: Any) -> np.ndarray:
    return np.concatenate([fitness(members[[m]], ridges[[m]], *settings) for m in range(len(members))])


def fitness_rows(step: str, size: str, ours: Any, twin: Any, arguments: Any, tuned: Any = None) -> Iterator[Row]:
    """Time the kernel beside its vectorised twin, on the whole population or in turn, and beside a tuned form."""
    peers = [twin, partial(one_at_a_time, twin), *([tuned] if tuned else [])]
    for other in peers:
        check_agreement(ours(*arguments), other(*arguments), 1e-7, "fitnesses")
    np.testing.assert_array_equal(ours(*arguments), ours(*arguments, jobs=2))
    calls = (partial(call, *arguments) for call in (ours, partial(ours, jobs=2), *peers))
    one, two, *others = best_times(*calls, rounds=5, at_least=0.02)
    yield Row(step, size, one, "vectorised NumPy", min(others[:2]), f"two threads: {one / two:.2f}x")
    if tuned:
        yield Row(step, size, one, "BLAS and LAPACK calls, tuned", others[2])


def fitness(smoke: bool) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for count, inputs, units in [(50, 2, 5)] if smoke else [(1086, 2, 28), (190, 2, 13), (2000, 7, 57)]:
        rows = merge_repeats(*table(count, inputs))
        members = np.hstack([rng.uniform(-1, 1, (30, units * inputs)), rng.uniform(-1.5, 0.5, (30, units))])
        for leave_one_out, name in ((False, "training"), (True, "leave-one-out")):
            size = f"30 members, {count} x {inputs}, {units} centres"
            arguments = (members, np.full(30, 0.01), rows, leave_one_out)
            yield from fitness_rows(
                f"RBF fitness, {name} error", size, rbf_fitness, rbf.rbf_fitness, arguments, blas_rbf_fitness
            )
    for count, inputs, hidden in [(50, 2, (3,))] if smoke else [(1086, 2, (4, 6, 4)), (2000, 7, (11, 9))]:
        members = rng.uniform(-4, 4, (50, melm.melm_size(inputs, hidden)))
        arguments = (members, np.full(50, 0.01), merge_repeats(*table(count, inputs)), True, hidden)
        size = f"50 members, {count} x {inputs}, {hidden}"
        yield from fitness_rows("MELM fitness, leave-one-out error", size, melm_fitness, melm.melm_fitness, arguments)


def clustering(smoke: bool) -> Iterator[Row]:
    cluster = peer("sklearn.cluster")
    for count, inputs, clusters in [(100, 2, 5)] if smoke else [(1086, 2, 28), (50_000, 5, 40)]:
        X, _ = table(count, inputs)
        calls = {
            "drillnum": partial(kmeans, X, clusters),
            "SciPy kmeans2, 10 steps": lambda X=X, k=clusters: kmeans2(X, k, minit="++", seed=0)[0],
        }
        if cluster:
            calls["scikit-learn"] = lambda X=X, k=clusters: (
                cluster.KMeans(k, n_init=1, random_state=0).fit(X).cluster_centers_
            )
        ours, *others = best_times(*calls.values(), rounds=2)
        spread, *spreads = (np.mean(vq(X, call())[1] ** 2) for call in calls.values())
        for name, seconds, theirs in zip(list(calls)[1:], others, spreads, strict=True):
            check_agreement(spread / theirs, 1, 0.2 if smoke else 0.06, "k-means inertias")
            note = f"inertia {spread / theirs:.3f} of the peer's"
            yield Row("k-means", f"{count} x {inputs}, {clusters} centres", ours, name, seconds, note)


def peer_process(inputs: int) -> Any:
    """scikit-learn's Gaussian process with drillnum's kernel."""
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    kernel = kernels.ConstantKernel() * kernels.Matern(np.ones(inputs), nu=0.5) + kernels.WhiteKernel(0.5)
    return GaussianProcessRegressor(kernel, normalize_y=True)


def peer_screen(X: np.ndarray, y: np.ndarray, warm_start: bool) -> np.ndarray:
    """The residuals of `screen_outliers`, on the same folds."""
    fold_of_row, residuals = np.random.default_rng(0).permutation(len(y)) % 10, np.empty(len(y))
    process = peer_process(X.shape[1])
    for fold in range(10):
        held = fold_of_row == fold
        residuals[held] = y[held] - process.fit(X[~held], y[~held]).predict(X[held])
        if warm_start:
            process.kernel = process.kernel_
    return residuals


def once(call: Any) -> tuple[Any, float]:
    """Return the result and the seconds of a call that is too slow to repeat."""
    results = []
    seconds = best_times(lambda: results.append(call()), rounds=1, at_least=0)[0]
    return results[0], seconds


def screening(smoke: bool) -> Iterator[Row]:
    for count in [40] if smoke else [300, 1086]:
        X, y = table(count)
        screen, ours = once(partial(screen_outliers, X, y))
        residuals, theirs = once(partial(peer_screen, X, y, warm_start=True))
        errors = screen.residuals.std(), residuals.std()
        check_agreement(errors[0] / errors[1], 1, 0.1 if smoke else 0.005, "residual errors")
        note = "residual SD {:.4f} against {:.4f}".format(*errors)
        yield Row(
            "10-fold screen", f"{count} x 2", ours, "scikit-learn GP, each fold started from the last", theirs, note
        )


class PeerRBF:
    """The plain RBF network from scikit-learn's and SciPy's parts."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "PeerRBF":
        from sklearn.cluster import KMeans
        from sklearn.linear_model import RidgeCV

        self.centers = KMeans(28, n_init=1, random_state=0).fit(X).cluster_centers_
        self.falloff = -0.5 / rbf.neighbour_widths(self.centers) ** 2
        self.ridge = RidgeCV(np.logspace(-6, 3, 28)).fit(self.hidden(X), y)
        return self

    def hidden(self, X: np.ndarray) -> np.ndarray:
        return np.exp(cdist(X, self.centers, "sqeuclidean") * self.falloff)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.ridge.predict(self.hidden(X))


def models(smoke: bool) -> Iterator[Row]:
    from sklearn.neural_network import MLPRegressor

    perceptron = MLPRegressor(
        hidden_layer_sizes=(4, 6, 4), activation="logistic", solver="lbfgs", max_iter=300, random_state=0
    )
    small, large = (40, 80) if smoke else (1086, 20_000)
    new, truth = table(large, seed=1)
    for name, ours, peer_name, theirs, counts in [
        ("RBF, 28 centres", RBFRegressor(28, None), "KMeans + RidgeCV", PeerRBF(), (small, large)),
        ("RBF-GO", RBFRegressor(), "scikit-learn GP", peer_process(2), (small,)),
        ("MELM-GO (4, 6, 4)", MELMRegressor((4, 6, 4)), "scikit-learn MLP", perceptron, (small, large)),
        ("Gaussian process", GaussianProcessRegressor(), "scikit-learn GP", peer_process(2), (small,)),
    ]:
        for model in (ours, theirs):
            model.fit(*table(40))  # imports happen at the first fit
        for count in counts:
            fits = best_times(*(partial(model.fit, *table(count)) for model in (ours, theirs)), rounds=1)
            note = f"new-row RMSE {rmse(truth, ours.predict(new)):.3f} against {rmse(truth, theirs.predict(new)):.3f}"
            yield Row(f"{name}: fit", f"{count} x 2", fits[0], peer_name, fits[1], note)
        for X in (new[:1], new):
            times = best_times(partial(ours.predict, X), partial(theirs.predict, X), rounds=2)
            yield Row(f"{name}: predict", f"{len(X)} x 2", times[0], peer_name, times[1])


_LONG_TABLE = """
import sys, numpy as np, drillnum
from drillnum.filtration.screening import screen_outliers
rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (int(sys.argv[1]), 2))
y = np.sin(3 * X[:, 0]) * X[:, 1] + 0.1 * rng.standard_normal(len(X))
keep = screen_outliers(X, y).keep
drillnum.RBFRegressor().fit(X[keep], y[keep])
"""


def run(options: Options) -> Iterator[Row | str]:
    sklearn_errors = peer("sklearn.exceptions")
    with one_thread():
        yield from fitness(options.smoke)
        yield from clustering(options.smoke)
        if sklearn_errors:
            with warnings.catch_warnings(action="ignore", category=sklearn_errors.ConvergenceWarning):
                yield from models(options.smoke)
                yield from screening(options.smoke)
    count = 50 if options.smoke else 100_000
    seconds, megabytes = run_process(sys.executable, "-c", _LONG_TABLE, count)
    yield Row("screen, then RBF-GO, in a new process", f"{count} x 2", seconds, note=f"peak {megabytes:.0f} MB")
