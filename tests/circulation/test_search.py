import itertools
from concurrent.futures import Executor, Future

import numpy as np
import pytest
from support.search import GRID, PLAIN, TRAINING, VALIDATION, run_search, wave

from drillnum import BiLSTMRegressor, InputError
from drillnum._base.errors import DivergedError
from drillnum.circulation.search import Grid, Search
from drillnum.optimize import METHODS, minimize


class Scripted(Executor):
    """Answers each job from `error(candidate, epoch)` without training, and keeps the jobs."""

    def __init__(self, error):
        self.error, self.jobs = error, []

    def submit(self, train, problem, job):
        self.jobs.append(job)
        future = Future()
        future.set_result(np.array([self.error(job.candidate, epoch) for epoch in job.scored_epochs]))
        return future


def bowl(candidate, epoch):
    widths = abs(candidate.first - 36) / 41 + abs(candidate.second - 24) / 43
    return 1 + widths + 97 * abs(candidate.learning_rate - 0.004) + abs(epoch - 150) / 151


def rmse(network, X, y):
    return np.sqrt(np.mean((network.predict(X) - y) ** 2))


def test_the_default_grid_is_table_2():
    jobs = Scripted(bowl)
    run_search(grid=Grid(), method="random", population=50, max_evaluations=1000, executor=jobs, **PLAIN)
    first, second, epochs, rate = map(set, zip(*(job.candidate for job in jobs.jobs), strict=True))
    assert first == second == set(range(10, 51, 2))
    assert epochs == set(range(50, 201, 5))
    assert rate == {k / 2000 for k in range(2, 21)}


def test_fixed_settings_are_not_searched():
    grid = Grid().fixing({"hidden": (7, 9), "epochs": 3, "n_jobs": 2})
    found = run_search(grid=grid, max_evaluations=120, executor=Scripted(bowl))
    assert found.params == {"hidden": (7, 9), "epochs": 3, "learning_rate": 0.004}
    with pytest.raises(InputError, match="two layers"):
        Grid().fixing({"hidden": (8,)})


@pytest.mark.parametrize("method", METHODS)
def test_the_plain_search_is_minimize_with_one_full_training_an_evaluation(method):
    jobs = Scripted(bowl)
    found = run_search(grid=Grid(), method=method, max_evaluations=60, executor=jobs, **PLAIN)
    Candidate = type(jobs.jobs[0].candidate)
    bounds, steps = [(10, 50), (10, 50), (50, 200), (0.001, 0.01)], [2, 2, 5, 0.0005]
    direct = minimize(lambda x: bowl(Candidate(*x), x[2]), bounds, method, 6, 60, 7, steps=steps)
    assert found.history == pytest.approx(direct.history)
    assert found.error == found.history[-1]
    assert len(jobs.jobs) == found.started == found.evaluations == 60
    assert all(job.stride == 1 and job.scored_epochs == (job.candidate.epochs,) for job in jobs.jobs)


def test_caching_and_shared_epochs_save_trainings_and_change_no_answer():
    plain = run_search(**PLAIN)
    cached = run_search(**{**PLAIN, "cache": True})
    shared = run_search(**{**PLAIN, "cache": True, "share_epochs": True})
    assert plain.history.tolist() == cached.history.tolist() == shared.history.tolist()
    assert plain.started > cached.started > shared.started
    assert shared.error <= cached.error == plain.error


@pytest.mark.parametrize("savings", list(itertools.product([False, True], repeat=4)))
def test_the_winner_scores_as_reported_when_trained_afresh(savings):
    found = run_search(max_evaluations=12, **dict(zip(PLAIN, savings, strict=True)))
    assert found.network.get_params().items() >= found.params.items()
    assert rmse(found.network.fit(*TRAINING), *VALIDATION) == pytest.approx(found.error, rel=1e-6)
    assert found.error < 0.5 * np.std(VALIDATION[1])
    assert (found.stride, found.pruned > 0) == (2 if savings[3] else 1, savings[2])


def test_a_decaying_rate_is_trained_for_each_epoch_count():
    found = run_search(BiLSTMRegressor(final_learning_rate=1e-4), max_evaluations=12)
    assert rmse(found.network.fit(*TRAINING), *VALIDATION) == pytest.approx(found.error, rel=1e-6)


def test_quantile_networks_are_scored_by_weighted_pinball_loss():
    X, y = VALIDATION
    weight = np.arange(len(y)) % 3
    found = run_search(BiLSTMRegressor(quantiles=(0.1, 0.5)), validation=(X, y, weight), max_evaluations=6)
    low, middle = (y[:, None] - found.network.fit(*TRAINING).predict(X)).T
    loss = (np.where(low > 0, 0.1 * low, -0.9 * low) + 0.5 * abs(middle)) / 2
    assert found.error == pytest.approx(np.average(loss, weights=weight), rel=1e-6)


def test_arrays_and_windows_give_the_same_search():
    arrays = [(X.to_array(), y) for X, y in (TRAINING, VALIDATION)]
    assert run_search(None, *arrays).summary() == run_search().summary()


def test_pruning_finds_the_same_optimum_with_a_fraction_of_the_training():
    full, pruned = (
        run_search(grid=Grid(), population=20, max_evaluations=600, executor=Scripted(bowl), thin=False, prune=prune)
        for prune in (False, True)
    )
    assert pruned.params == full.params == {"hidden": (36, 24), "epochs": 150, "learning_rate": 0.004}
    assert pruned.epochs_trained < 0.5 * full.epochs_trained


def test_a_stopped_candidate_never_leads_even_where_training_longer_overfits():
    jobs = Scripted(lambda candidate, epoch: bowl(candidate, 150) * epoch)
    found = run_search(grid=Grid(), max_evaluations=120, executor=jobs, thin=False)
    true = {jobs.error(job.candidate, e) for job in jobs.jobs if len(job.scored_epochs) > 1 for e in job.scored_epochs}
    assert found.pruned > 0
    assert set(found.history) <= true
    assert found.error == min(true)


def test_the_finals_rescue_a_network_that_thinning_underrates():
    class Misleading(Scripted):
        def submit(self, train, problem, job):
            sign = 1 if job.stride == 1 else -1
            self.error = lambda candidate, epoch: 9 + sign * bowl(candidate, epoch)
            return super().submit(train, problem, job)

    jobs = Misleading(None)
    found = run_search(grid=Grid(), population=9, max_evaluations=9, executor=jobs)
    best = min((job.candidate for job in jobs.jobs), key=lambda candidate: bowl(candidate, 150))
    assert found.params == best._replace(epochs=150).params


def test_thinning_leaves_enough_windows_and_no_gaps():
    strides = [run_search(training=wave(count, 0), executor=Scripted(bowl)).stride for count in (100, 1200, 9000)]
    assert strides == [1, 3, 4]  # windows are four steps long


@pytest.mark.parametrize("prune", [False, True])
def test_diverged_candidates_are_counted_and_never_win(prune):
    jobs = Scripted(lambda candidate, epoch: np.inf if candidate.learning_rate > 0.005 else bowl(candidate, epoch))
    found = run_search(grid=Grid(), executor=jobs, prune=prune)
    assert found.params["learning_rate"] <= 0.005
    assert found.failures > 0


def test_a_search_in_which_all_training_diverges_is_an_error():
    with pytest.raises(DivergedError, match="Every candidate"):
        run_search(grid=Grid(GRID.first, GRID.second, GRID.epochs, (1e30, 2e30, 1e30)))


def test_a_budget_in_minutes_ends_the_search():
    found = run_search(minutes=1e-9, max_evaluations=None)
    assert found.evaluations == 6 and np.isfinite(found.error)
    assert run_search(minutes=60).summary()["history"] == run_search().summary()["history"]


def test_progress_runs_to_the_end():
    calls = []
    run_search(progress=lambda *call: calls.append(call))
    assert all(0 <= done <= total for done, total, _ in calls)
    assert any("12 evaluations, best" in note and done < total for done, total, note in calls)
    assert calls[-1][0] == pytest.approx(calls[-1][1], rel=0.5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Search(method="whale"), "method"),
        (lambda: Search(minutes=0), "minutes"),
        (lambda: Search(max_evaluations=0), "max_evaluations"),
        (lambda: Search(executor=Scripted(bowl), scheduler="tcp://127.0.0.1:1"), "Choose one"),
        (lambda: Grid(epochs=(10, 5, 1)), "low <= high"),
        (lambda: Grid(first=(2.5, 5, 1)), "grid.first"),
        (lambda: Grid(learning_rate=0.1), "low, high, step"),
        (lambda: run_search(training=TRAINING[0]), "windows, labels"),
        (lambda: run_search(training=(TRAINING[0], TRAINING[1][1:])), "training data: y has shape"),
        (lambda: run_search(validation=(np.empty((0, 4, 1)), [])), "validation data: X has 0 samples"),
        (lambda: run_search(validation=(np.ones((2, 4, 3)), [1, 2])), "same way"),
        (lambda: run_search(validation=(np.full((2, 4, 1), np.nan), [1, 2])), "NaN"),
        (lambda: run_search(BiLSTMRegressor(batch_size=0)), "batch_size"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
