"""The hyperparameter search on two threads against one."""

from collections.abc import Iterator

from benchmarks.harness import Options, Row
from benchmarks.search_task import describe, grid, noisy_task
from drillnum import BiLSTMRegressor
from drillnum.circulation.search import Search, search_network


def run(options: Options) -> Iterator[Row | str]:
    training, validation = noisy_task(hours=2 if options.smoke else 8, steps=10)
    two, one = (
        search_network(
            BiLSTMRegressor(), training, validation, Search(max_evaluations=80, grid=grid(options), n_jobs=jobs)
        )
        for jobs in (2, 1)
    )
    if two.summary() != one.summary():
        raise RuntimeError("the search's result depends on the number of threads")
    size = f"{describe(training)}, {one.evaluations} evaluations"
    yield Row("search, 2 threads", size, two.seconds, "1 thread", one.seconds, "identical results")
