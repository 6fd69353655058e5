"""The tables of [LC], the paper's values beside ours, and those that go beyond it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from drillnum._base.events import EVENT_KINDS
from drillnum.report import Spread, Table
from drillnum.report.channels import channel_label, channel_name, in_shown_units
from drillnum.reproduction.loss import printed
from drillnum.reproduction.loss.effort import EFFORTS, Effort
from drillnum.reproduction.loss.experiments import BASELINES, BEST, METHODS, MODELS
from drillnum.reproduction.loss.protocols import LADDER, PROTOCOLS
from drillnum.reproduction.loss.results import Results

_MOVING_BASELINES = ("trend", "ridge")  # the R² of "no change" is always about 0


def statistics(r: Results) -> Table:
    values, rows = np.concatenate([well.bins.values for well in r.wells.raw]), []
    for name in dict.fromkeys([*printed.STATISTICS, *r.wells.channels]):
        ours: tuple[Any, ...] = (None,) * 3
        if name in r.wells.channels:
            column = in_shown_units(name, values[:, r.wells.channels.index(name)])
            if len(column := column[np.isfinite(column)]):
                ours = column.min(), column.max(), column.mean()
        label = channel_name(name) if ours[0] is None else channel_label(name)
        rows.append((label, *ours, *printed.STATISTICS.get(name, (None,) * 4)))
    header = ("Channel", "Min", "Max", "Mean", "Paper: unit", "Paper: min", "Paper: max", "Paper: mean")
    note = "Ours are over the 20 s bins of all wells. Each of the paper's means is the midpoint of its range."
    return Table("Table 1. The channels", header, rows, r.source, note)


def search_settings(r: Results, effort: Effort) -> Table:
    def cells(of: Effort) -> list[object]:
        axes = of.grid.first, of.grid.second, of.grid.epochs, of.grid.learning_rate
        spans = [f"{low:g} to {high:g}, step {step:g}" for low, high, step in axes]
        return [*spans, str(of.population), str(of.evaluations), str(of.training_windows or "all")]

    names = ["First layer (units)", "Second layer (units)", "Epochs", "Learning rate"]
    names += ["Population", "Evaluations", "Training windows, at most"]
    rows = list(zip(names, cells(EFFORTS["paper"]), cells(effort), strict=True))
    note = (
        "The paper prints the epochs and the learning rate under each other's heading. Candidates train on evenly "
        "spaced windows, and those that trail early are stopped; each method's winner then trains on all."
    )
    return Table("Table 2. The search", ("Setting", "Paper", "This run"), rows, r.source, note)


def search_results(r: Results) -> Table:
    rows = []
    for protocol in PROTOCOLS:
        for method, name in METHODS.items():
            searches = r.searches(protocol, method)
            reached = [search["evaluations"][np.argmin(search["history"])] for search in searches]
            theirs = printed.BEST_FITNESS if method == BEST else None
            fitness = Spread(r.fitness(protocol, method))
            rows.append((protocol.name, name, theirs, fitness, Spread(reached), _settings(searches[0]["params"])))
    header = ("Protocol", "Method", "Paper", "Winner's fitness (m³)", "Evaluations to its best", "Winner, first seed")
    note = (
        "The fitness is the training RMSE under the paper's protocol, and the validation RMSE under the leak-free "
        "one. The paper gives no unit for its own."
    )
    return Table("What each method found", header, rows, r.source, note)


def errors(r: Results) -> Table:
    rows = []
    for protocol in PROTOCOLS:
        for model, name in {**MODELS, **BASELINES}.items():
            cells: list[object] = []
            for part in ("train", "test"):
                for measure, theirs in zip(
                    ("rmse", "r2"), printed.MEASURES[part].get(model, (None, None)), strict=True
                ):
                    cells += [Spread(r.values("models", protocol, part, model, measure)), theirs]
            rows.append((protocol.name, name, *cells))
    header = ["Protocol", "Model"]
    for heading in ("Training RMSE (m³)", "Training R²", "Test RMSE (m³)", "Test R²"):
        header += [heading, "Paper"]
    note = (
        "R² is 1 - SSE/SST. The label is the denoised change over 20 s under the paper's protocol, and the raw change "
        "over 10 min under the leak-free one, so compare RMSEs within a protocol. The paper's RMSE has no unit. "
        "LSTM and BiLSTM take hyperparameters drawn at random from Table 2, as in the paper."
    )
    return Table("Table 3. The four networks, and the naive forecasts", header, rows, r.source, note)


def hit_rates(r: Results) -> Table:
    compared = {BEST: MODELS[BEST], **BASELINES}
    rows = [
        (
            protocol.name,
            kind,
            printed.PERCENT_WITHIN[kind],
            *(Spread(r.percent_within(protocol, kind, model)) for model in compared),
        )
        for protocol in PROTOCOLS
        for kind in EVENT_KINDS
    ]
    title = f"Errors within {printed.TOLERANCE} m³ (% of the test windows of Figure 11)"
    note = "The paper calls this share its accuracy. It mostly measures how little the pit moves over the horizon."
    return Table(title, ("Protocol", "Around the", "Paper", *compared.values()), rows, r.source, note)


def ladder(r: Results) -> Table:
    rows: list[tuple[object, ...]] = []
    below = None
    for rung in LADDER:
        score = {name: r.values("ladder", rung, "test", name, "r2") for name in ("model", *_MOVING_BASELINES)}
        model, naive = (r.values("ladder", rung, "test", name, "rmse") for name in ("model", "no_change"))
        gained = None if below is None else Spread(score["model"] - below)
        others = (Spread(score[name]) for name in _MOVING_BASELINES)
        epochs = Spread(r.values("ladder", rung, "epochs"))
        rows.append((rung.name, Spread(score["model"]), gained, *others, Spread(model), Spread(naive), epochs))
        below = score["model"]
    rows.append(("The paper prints", printed.MEASURES["test"][BEST][1], *(None,) * 6))
    header = ("Step", "BiLSTM R²", "Gained", *(f"{BASELINES[name]} R²" for name in _MOVING_BASELINES))
    header += ("BiLSTM RMSE (m³)", "No change RMSE (m³)", "Epochs")
    note = (
        "Test scores of one (12, 16) network, against each step's own label. Each step keeps those above it, so its "
        "gain depends on the order; the last is the paper's protocol. The fitness here chooses only the epoch count."
    )
    return Table("From the leak-free protocol to the paper's", header, rows, r.source, note)


def held_out_wells(r: Results, effort: Effort) -> Table:
    runs = r.runs("held-out wells")
    by_well = [(well["name"], [run["wells"][k]["errors"] for run in runs]) for k, well in enumerate(runs[0]["wells"])]
    rows = []
    for name, seeds in [*by_well, ("Mean", [run["mean"] for run in runs])]:
        ratios = np.array([errors["model"]["mae_ratio"] for errors in seeds], dtype=np.float64)
        naive = (seeds[0][baseline]["mae_ratio"] for baseline in ("trend", "ridge"))
        rows.append((name, seeds[0]["no_change"]["mae_m3"], *naive, Spread(ratios)))
    note = (
        f"The forecaster's paper recipe, trained for {effort.brief_epochs} epoch(s) and forecasting 10 min ahead. "
        'Ratios are to the MAE of "no change", so below 1 is skill.'
    )
    header = ("Well", "No change MAE (m³)", "Last trend (ratio)", "Ridge (ratio)", "Paper recipe (ratio)")
    return Table(f"Holding out {runs[0]['held_out']}", header, rows, r.source, note)


def _settings(params: Mapping[str, Any]) -> str:
    return f"{tuple(params['hidden'])}, {params['epochs']} epochs, rate {params['learning_rate']:g}"
