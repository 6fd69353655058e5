"""One iteration of each paper's method, worked a scalar at a time from the same draws."""

import math

import numpy as np
import pytest

from drillnum.optimize import Optimizer
from drillnum.optimize import growth as go
from drillnum.optimize.improved_whale import adaptive_weight

N, D, LOW, HIGH = 12, 3, 2.0, 9.0
SEEDS = range(8)


def cost(point):
    return sum((value - 4.5) ** 2 for value in point)


def clip(point):
    return [min(max(value, LOW), HIGH) for value in point]


class Driven:
    """An optimizer, and a second generator that repeats its draws."""

    def __init__(self, method, seed, budget):
        self.optimizer = Optimizer([(LOW, HIGH)] * D, method, N, budget, seed)
        self.draw = np.random.default_rng(seed).random
        self.start = (LOW + self.draw((N, D)) * (HIGH - LOW)).tolist()
        self.leader = self.start[0]

    def expect(self, points):
        np.testing.assert_allclose(self.optimizer.ask(), points, rtol=1e-12)
        values = [cost(point) for point in points]
        self.optimizer.tell(values)
        self.leader = min([self.leader, *points], key=cost)
        return values


def whale_move(run, x, a, elapsed, w, rules):
    r1, r2, r3, p = run.draw((4, N))
    moved = []
    for i in range(N):
        A, C, turn = a * (2 * r1[i] - 1), 2 * r2[i], 1 - (2 + elapsed) * r3[i]
        point = []
        for j, best in enumerate(run.leader):
            if p[i] >= 0.5:
                rules.add("spiral")
                point.append(w[i] * best + abs(best - x[i][j]) * math.exp(turn) * math.cos(2 * math.pi * turn))
            elif abs(A) < 1:
                rules.add("encircle")
                point.append(w[i] * best - A * abs(C * best - x[i][j]))
            else:
                rules.add("search")
                z = x[int(run.draw() * N)][j]
                point.append(z - A * abs(C * z - x[i][j]))
        moved.append(clip(point))
    return moved


def test_whale_iterations():
    rules, T = set(), 4
    for seed in SEEDS:
        run = Driven("woa", seed, N * T)
        x = run.start
        for t in range(T):
            run.expect(x)
            x = whale_move(run, x, 2 - 2 * t / T, t / T, [1] * N, rules)
        assert run.optimizer.done
    assert rules == {"spiral", "encircle", "search"}


@pytest.mark.parametrize("method", ["iwoa", "iwoa-anchored"])
def test_improved_whale_iterations(method):
    rules, T, anchored = set(), 4, method == "iwoa-anchored"
    for seed in SEEDS:
        run = Driven(method, seed, 2 * N * T)
        x = run.start
        for t in range(T):
            f = run.expect(x)
            (r1, r2), partner = run.draw((2, N)), run.draw(N)
            mutants = [
                clip(
                    anchored * x[i][j]
                    + r1[i] * (run.leader[j] - x[i][j])
                    + r2[i] * (x[int(partner[i] * N)][j] - x[i][j])
                    for j in range(D)
                )
                for i in range(N)
            ]
            for i, value in enumerate(run.expect(mutants)):
                if value < f[i]:
                    rules.add("mutant kept")
                    x[i], f[i] = mutants[i], value
            mean, scale = sum(f) / N, (0.9 - 0.5) / T / (max(f) - min(f))
            w = [0.5 - scale * (v - min(f)) if v < mean else 0.9 + scale * (v - mean) for v in f]
            x = whale_move(run, x, 2 - 2 * math.sin(math.pi * t / T / 2), t / T, [1] * N if anchored else w, rules)
        assert run.optimizer.done
    assert rules == {"spiral", "encircle", "search", "mutant kept"}


def growth_learning(run, x, f, order):
    upper, lower, first, second = (run.draw(N) for _ in range(4))
    candidates = []
    for i in range(N):
        b, g, w = x[order[0]], x[order[1:5][int(upper[i] * 4)]], x[order[-5:][int(lower[i] * 5)]]
        others = [(i + k) % N for k in range(1, N)]
        p = others.pop(int(first[i] * (N - 1)))
        q = others[int(second[i] * (N - 2))]
        pairs = [(b, g), (b, w), (g, w), (x[p], x[q])]
        total = sum(math.dist(*pair) for pair in pairs)
        SF = f[i] / max(f)
        step = [sum(SF * math.dist(u, v) / total * (u[j] - v[j]) for u, v in pairs) for j in range(D)]
        candidates.append(clip(x[i][j] + step[j] for j in range(D)))
    return candidates


def growth_reflection(run, x, order, spent, rules):
    changed = np.argwhere(run.draw((N, D)) < 0.3)
    candidates = [list(member) for member in x]
    for (i, j), stride, restart, position, guide in zip(changed, *run.draw((4, len(changed))), strict=True):
        candidates[i][j] += stride * (x[order[int(guide * 5)]][j] - x[i][j])
        if restart < 0.01 + 0.09 * (1 - spent):
            rules.add("restart")
            candidates[i][j] = LOW + position * (HIGH - LOW)
    return candidates


@pytest.mark.parametrize("luck", [0.001, 0.5])
def test_growth_iterations(luck, monkeypatch):
    assert go.P2 == 0.001
    monkeypatch.setattr(go, "P2", luck)  # at the true value, a worse candidate is hardly ever kept
    rules, T = set(), 3
    budget = N * (1 + 2 * T)
    for seed in SEEDS:
        run = Driven("go", seed, budget)
        x = run.start
        f = run.expect(x)
        for phase in range(2 * T):
            if phase % 2 == 0:
                order = sorted(range(N), key=f.__getitem__)
                y = growth_learning(run, x, f, order)
            else:
                y = growth_reflection(run, x, order, N * (1 + phase) / budget, rules)
            for i, (value, chance) in enumerate(zip(run.expect(y), run.draw(N), strict=True)):
                if value < f[i] or (chance < luck and i != order[0]):
                    x[i], f[i] = y[i], value
        assert run.optimizer.done
    assert rules == {"restart"}


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        ([1, 2, 4], [0.25, 0.5, 1]),
        ([0, 0, 0], [1, 1, 1]),
        ([-1, 2, 4], [1, 1, 1]),
        ([1, np.inf, 4], [0.25, 1, 1]),
        ([np.inf] * 3, [1, 1, 1]),
    ],
)
def test_self_perception(f, expected):
    assert go.self_perception(np.array(f, float)).tolist() == expected


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        ([0, 1, 3, 8], [0.5, 0.495, 0.9, 0.925]),
        ([2, 2, 2], [0.9, 0.9, 0.9]),
        ([0, np.inf, 2], [0.5, 0.9, 0.92]),
    ],
)
def test_adaptive_weight(f, expected):
    assert adaptive_weight(np.array(f, float), iterations=10) == pytest.approx(expected)
