"""The lost-circulation study: its steps, their cost, and the order in which they are presented."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple
from functools import partial
from typing import Any

from drillnum._base.archive import digest
from drillnum._base.errors import InputError
from drillnum._base.events import Event
from drillnum._base.records import Log
from drillnum._base.types import Progress
from drillnum.circulation.paper_recipe import MOST_RANKED
from drillnum.circulation.wells import too_short
from drillnum.datasets import Incident, simulate_well
from drillnum.preprocess.windows import least_to_split
from drillnum.report import Item, Section
from drillnum.report.loss import wells_source
from drillnum.reproduction.loss import figures, printed, tables
from drillnum.reproduction.loss.effort import EFFORTS, Effort
from drillnum.reproduction.loss.experiments import METHODS, MODELS, Experiments
from drillnum.reproduction.loss.protocols import FRAMING, LADDER, LEAK_FREE, PROTOCOLS, Protocol, Wells
from drillnum.reproduction.loss.results import Results, search_key, step_key
from drillnum.reproduction.loss.verdicts import claims
from drillnum.reproduction.study import Budget, Context, Findings, Step, Study

_SIMULATED_WELLS = 3  # as in the paper
# As shares of a well's length, so that training rows and test rows each hold both kinds.
_INCIDENTS = (("loss", 0.15), ("gain", 0.35), ("loss", 0.55), ("gain", 0.84), ("loss", 0.93))
_WINDOWS_PER_S = 110_000  # trained and scored by the (12, 16) network on one core
_UNPRUNED_SHARE = 0.15  # of a search's epochs
_SHORTENED = (
    "This budget searches and trains far less than the paper (see Table 2). Shuffled windows reward a network for "
    "remembering its training rows, so the paper budget may score higher under the paper's protocol."
)


def loss_study(logs: Sequence[Log] | None, budget: Budget, events: Sequence[Event] = ()) -> Study:
    """Plan the paper's experiments on logs, or on simulated wells if there are none.

    `events` only choose the loss and the gain that the figures show.
    """
    effort = EFFORTS[budget.name]
    if logs is None:
        logs, events = _simulate(effort.simulated_hours, budget.seed)
    if not logs:
        raise InputError("There is no log to run on. Give at least one, or None for simulated wells.")
    wells, least = Wells(logs), 2 * least_to_split(FRAMING.window, FRAMING.horizon)
    for log, well in zip(logs, wells.raw, strict=True):
        if len(well.origins) < least - FRAMING.window - FRAMING.horizon:
            raise too_short(log, FRAMING, least)
    source = wells_source(logs)
    settings = {"windows": sum(len(well.origins) for well in wells.raw), **FRAMING._asdict(), **asdict(effort)}
    del settings["simulated_hours"]  # it says nothing of given logs, and the checksums cover simulated ones

    def present(done: Mapping[str, Any]) -> Findings:
        results = Results(wells, events, source, budget.seeds, done)
        return Findings(_sections(results, effort), claims(results), _SHORTENED if effort.training_windows else "")

    return Study(
        key="loss",
        title="Lost circulation (Processes 2023, 11, 2763)",
        source=source,
        checksums={
            f"well {number}, {log.name}": digest(log.time, list(log.channels), *log.channels.values())
            for number, log in enumerate(logs, start=1)
        },
        settings=settings,
        steps=list(_steps(Experiments(wells, effort, budget.jobs), budget)),
        present=present,
    )


def _simulate(hours: float, seed: int) -> tuple[list[Log], list[Event]]:
    incidents = [Incident(kind, share * hours) for kind, share in _INCIDENTS]
    first = _SIMULATED_WELLS * seed
    wells = [simulate_well(hours, random_state=first + k, incidents=incidents) for k in range(_SIMULATED_WELLS)]
    return [well.log for well in wells], [event for well in wells for event in well.events]


def _steps(run: Experiments, budget: Budget) -> Iterator[Step]:
    effort, seeds = run.effort, budget.seeds
    available = sum(len(well.split.train) for well in run.wells.raw)
    windows = min(available, effort.training_windows or available)
    counts = min(len(run.wells.channels), MOST_RANKED + 1)
    widths, _, (fewest, most, _), _ = astuple(effort.grid)
    # The cost grows a little slower than the weights; this is a typical candidate's, in (12, 16) networks.
    size = ((widths[0] + widths[1]) / 28) ** 1.75

    def each_seed(key: str, work: Callable[[int, Progress], Any], passes: float) -> Step:
        seconds = len(seeds) * passes / _WINDOWS_PER_S / min(budget.jobs, len(seeds))
        return Step(key, lambda context: run.side_by_side(work, seeds, context.progress), seconds)

    def models(protocol: Protocol, context: Context) -> Any:
        def work(seed: int, progress: Progress) -> Any:
            found = {name: context.results[search_key(protocol, name, seed)] for name in MODELS if name in METHODS}
            return run.models(protocol, seed, {name: search["params"] for name, search in found.items()}, progress)

        return run.side_by_side(work, seeds, context.progress)

    folds = max(len(run.wells.raw) - 1, 1)
    trials = counts * max(effort.brief_epochs // 20, 1)
    yield each_seed(step_key("held-out wells"), run.held_out_wells, folds * available * (effort.brief_epochs + trials))
    for rung in LADDER:
        yield each_seed(step_key("ladder", rung), partial(run.rung, rung), windows * effort.epochs)
    searched = min(windows, max(effort.thin_to, windows / FRAMING.window))
    search_passes = size * most * (windows + _UNPRUNED_SHARE * effort.evaluations * searched / budget.jobs)
    for protocol in PROTOCOLS:
        passes = counts * windows * effort.brief_epochs
        yield each_seed(step_key("inputs", protocol), partial(run.input_counts, protocol), passes)
        for seed in seeds:
            for method in METHODS:
                work = partial(run.search, protocol, method, seed)
                yield Step(search_key(protocol, method, seed), work, search_passes / _WINDOWS_PER_S)
        passes = len(seeds) * len(MODELS) * size * windows * (fewest + most) / 2 / min(budget.jobs, len(seeds))
        yield Step(step_key("models", protocol), partial(models, protocol), passes / _WINDOWS_PER_S)


def _sections(r: Results, effort: Effort) -> list[Section]:
    protocols = (
        "The paper's protocol denoises, ranks and scales whole series, takes its label from the denoised pit volume, "
        "draws test windows at random, tunes on the training error and forecasts the next 20 s bin. The leak-free "
        "protocol denoises causally, ranks and scales on training rows, keeps the label raw, tests on the last fifth "
        "of each well, tunes on the tenth before that and forecasts 10 min ahead. Under both, a network reads 10 min "
        f"of the pit volume and of the {printed.INPUTS} best ranked channels."
    )
    if (ranked := len(r.ranking(LEAK_FREE))) <= printed.INPUTS:
        protocols += f" These logs have {ranked} to rank, so the claim that seven is the best number is not tested."
    parts: dict[str, list[Item]] = {
        "data": [
            protocols,
            tables.statistics(r),
            figures.raw_channels(r),
            figures.spearman(r),
            figures.input_counts(r),
        ],
        "denoising": [figures.thresholds(r), figures.denoised_channels(r)],
        "the search": [tables.search_settings(r, effort), figures.convergence(r), tables.search_results(r)],
        "forecasts": [figures.forecasts(r), tables.errors(r), figures.forecast_errors(r), tables.hit_rates(r)],
        "beyond the paper": [
            tables.ladder(r),
            figures.ladder(r),
            tables.held_out_wells(r, effort),
        ],
    }
    return [Section(f"Lost circulation: {title}", items) for title, items in parts.items()]
