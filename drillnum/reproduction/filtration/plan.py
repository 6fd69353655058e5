"""The filtration study: which trials each budget runs, and the order in which they are presented."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from drillnum._base.archive import digest
from drillnum._base.errors import InputError
from drillnum._base.records import MudChecks
from drillnum.datasets import simulate_mud
from drillnum.filtration.inputs import complete_rows
from drillnum.report import Section, Source
from drillnum.reproduction.filtration import figures, tables
from drillnum.reproduction.filtration.results import Results
from drillnum.reproduction.filtration.trial import LEAK_FREE, LEAST_WELLS, PAPER, PROTOCOLS, TEST_SHARE, run_trial
from drillnum.reproduction.filtration.verdicts import claims
from drillnum.reproduction.study import Budget, Findings, Step, Study

MIN_CHECKS, _MIN_CHECKS_IN_A_WELL = 30, 3
# By budget and model, what differs from the paper's settings. hidden=None turns the structure search on.
_CHANGES: dict[str, dict[str, dict[str, Any]]] = {
    "smoke": {
        "rbf-go": {"population": 8, "iterations": 4},
        "melm-go": {"hidden": None, "population": 8, "iterations": 4, "structure_iterations": 2},
    },
    "quick": {"rbf-go": {}, "melm-go": {"hidden": None}},
    "paper": {"rbf-go": {}, "melm-go": {"hidden": None}},
}
_TRIAL_SECONDS = {"smoke": 1.0, "quick": 2.0, "paper": 2.0}  # for 1,000 checks
_TIMED_CHECKS = (300, 3000)  # below, overhead sets the time; above, searches and the screen work on subsamples


def filtration_study(checks: MudChecks | None, budget: Budget) -> Study:
    """Plan the paper's experiments on a table of mud checks, or on simulated ones if there is none."""
    table = simulate_mud(random_state=budget.seed) if checks is None else _usable(checks)
    changes = _CHANGES[budget.name]
    seconds = _TRIAL_SECONDS[budget.name] * float(np.clip(len(table), *_TIMED_CHECKS)) / 1000

    def step(protocol: str, seed: int) -> Step:
        return Step(_key(protocol, seed), lambda _: run_trial(table, protocol, seed, changes, budget.jobs), seconds)

    def present(done: Mapping[str, Any]) -> Findings:
        results = Results(table, {p: [done[_key(p, seed)] for seed in budget.seeds] for p in PROTOCOLS})
        return Findings(_sections(results, changes), claims(results))

    columns = (table.columns[name] for name in ("density", "funnel_viscosity", "filtrate"))
    return Study(
        key="filtration",
        title="Filtration volume (Applied Sciences 2024, 14, 9035)",
        source=Source(table.name, table.simulated),
        checksums={table.name: digest(*columns, table.time, table.well.tolist())},
        settings={"checks": len(table), "changes from the paper's settings": changes},
        steps=[step(protocol, seed) for protocol in PROTOCOLS for seed in budget.seeds],
        present=present,
    )


def _key(protocol: str, seed: int) -> str:
    return f"{protocol} protocol, seed {seed}"


def _usable(checks: MudChecks) -> MudChecks:
    """Keep the complete checks of the wells that have enough of them to train on."""
    table = checks.rows(complete_rows(checks))
    _, well, sizes = np.unique(table.well, return_inverse=True, return_counts=True)
    table = table.rows(sizes[well] >= _MIN_CHECKS_IN_A_WELL)
    if len(table) < MIN_CHECKS:
        raise InputError(
            f"{checks.name} has {len(table)} complete checks in wells with at least {_MIN_CHECKS_IN_A_WELL}. "
            f"The paper's experiments need {MIN_CHECKS}."
        )
    return table


def _sections(r: Results, changes: Mapping[str, Any]) -> list[Section]:
    protocols = (
        f"Each seed first sets one well aside as the unseen well. The paper's protocol then tests on a random "
        f"{TEST_SHARE[PAPER]:.0%} of the other rows, so a well's near-identical checks fall on both sides, and it adds "
        f"noise to and explains training rows. The leak-free protocol tests on {TEST_SHARE[LEAK_FREE]:.0%} of the "
        "other wells, whole, and examines those. Both screen and scale on training rows only and fit the same four "
        "models. Figures of single checks show the first seed."
    )
    if len(np.unique(r.checks.well)) < LEAST_WELLS:
        protocols += (
            f" This table has fewer than {LEAST_WELLS} wells, so five stretches of it stand in for wells, "
            "and nothing here shows how a model does on another well."
        )
    if r.checks.simulated:
        protocols += " The simulator is built to resemble Table 1, so agreement with that table is no finding."
    parts: dict[str, list[Any]] = {
        "data": [
            protocols,
            tables.statistics(r),
            figures.correlations(r),
            figures.split_ratios(r),
            figures.outliers(r),
            tables.preprocessing(r),
        ],
        "models": [
            tables.baselines(r),
            tables.tuning(r, changes),
            figures.structure_search(r),
            figures.cross_plots(r, "train"),
            figures.convergence(r),
            tables.errors(r, "train"),
            figures.cross_plots(r, "test"),
            tables.errors(r, "test"),
        ],
        "scores and interpretation": [
            tables.overfitting(r),
            tables.scores(r),
            figures.score_radar(r),
            figures.noise(r),
            figures.shapley(r),
            figures.dependence(r),
        ],
        "an unseen well": [tables.unseen_statistics(r), figures.unseen_well(r), tables.unseen_errors(r)],
    }
    return [Section(f"Filtration: {title}", items) for title, items in parts.items()]
