"""The paper's search at its full budget, 50 whales for 100 iterations, with the savings on and two threads.

It runs on the first of --wells, or on a simulated day if none is given.
"""

import time
from collections.abc import Iterator

from benchmarks.harness import Options, Row
from benchmarks.search_task import grid
from drillnum import LossForecaster, read_log
from drillnum.circulation.search import Search
from drillnum.datasets import simulate_well

LONG = True


def run(options: Options) -> Iterator[Row | str]:
    log = read_log(options.wells[0], profile=options.profile) if options.wells else simulate_well().log
    population, iterations = (4, 2) if options.smoke else (50, 100)
    search = Search("iwoa", population, 2 * population * iterations, grid=grid(options), n_jobs=2)
    began = time.perf_counter()
    model = LossForecaster("paper", n_jobs=2).fit(log, search)
    seconds, found = time.perf_counter() - began, model.trained_on_["search"]
    note = (
        f"{found['evaluations']:,} evaluations started {found['started']:,} networks and stopped {found['pruned']:,}; "
        f"{found['epochs_trained']:,.0f} epochs in all; winner {found['params']}"
    )
    size = f"{log.name}, {(log.time[-1] - log.time[0]) / 3600:.0f} h, {'simulated' if log.simulated else 'real'}"
    yield Row(f"paper recipe with a {population} x {iterations} search", size, seconds, note=note)
