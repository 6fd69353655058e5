"""The order of work in training each recipe: what is fitted on which rows, and what is held out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array, Progress
from drillnum._base.validation import make_generator
from drillnum.circulation import field_recipe, paper_recipe
from drillnum.circulation.wells import Framing, Well
from drillnum.models.bilstm import BiLSTMRegressor
from drillnum.preprocess.denoising import denoise_causal
from drillnum.preprocess.inputs import FieldInputs
from drillnum.preprocess.windows import Examples
from drillnum.reference.field_inputs import CHANNELS
from drillnum.reference.interval import QUANTILES

if TYPE_CHECKING:
    from drillnum.circulation.search import Search

_TRIAL_EPOCH_SHARE = 20  # each number of inputs is tried for this fraction of the epochs


@dataclass
class Trained:
    """The outcome of a recipe."""

    channels: tuple[str, ...]
    network: BiLSTMRegressor
    checked_network: BiLSTMRegressor  # one that has not seen the test rows
    calibration: dict[str, Any]


@dataclass
class Training:
    """One run of a recipe. `notes` collects the choices made, for the model's record."""

    wells: Sequence[Well]
    framing: Framing
    network_settings: dict[str, Any]  # those that the user gave; the recipe has the rest
    search: "Search | None"
    progress: Progress | None
    notes: dict[str, Any] = field(default_factory=dict)

    def field_recipe(self) -> Trained:
        """Train one network without the test rows, to be scored on them, and then the one to keep on every row."""
        wells, framing = self.wells, self.framing
        network = BiLSTMRegressor(**{**field_recipe.NETWORK, **self.network_settings})
        inputs = FieldInputs(framing.step_s, len(wells[0].channels) - len(CHANNELS))
        rng = make_generator(network.random_state)
        simulated = field_recipe.simulated_tables(inputs, rng)
        self.notes["simulated_rigs"] = len(simulated)

        def examples(ends: Sequence[int | None]) -> Examples:
            tables = [well.bins.values[:end] for well, end in zip(wells, ends, strict=True)]
            return field_recipe.training_examples(tables, simulated, inputs, framing, rng)

        def before(part: Array) -> int | None:
            return part[0] - framing.window + 1 if len(part) else None

        if self.search:
            from drillnum.circulation.search import Grid

            if self.search.grid == Grid():
                self.search = replace(self.search, grid=Grid(epochs=field_recipe.SEARCH_EPOCHS))
            training = examples([before(well.split.validation) for well in wells])
            network = self._searched(network, training, field_recipe.validation_examples(wells, inputs, framing))
        checked = network.copy_with()
        checked.fit(*examples([before(well.split.test) for well in wells]), self._stage(0, 0.45, "without test rows"))
        network.fit(*examples([None] * len(wells)), self._stage(0.45, 1, "on all rows"))
        return Trained(wells[0].channels, network, checked, {})

    def paper_recipe(self, named: Sequence[str], count: int | None, denoising: str) -> Trained:
        """Take the pit volume, the `named` channels and the `count` best ranked others; None lets validation say."""
        wells, window = self.wells, self.framing.window
        network = BiLSTMRegressor(**{**paper_recipe.NETWORK, **self.network_settings})
        always = ["pit_volume", *named]
        ranking = paper_recipe.rank_channels(wells, [name for name in wells[0].channels if name not in always])
        if count is not None and count > len(ranking):
            raise InputError(f"n_inputs is {count}, but only {len(ranking)} other channels are alive. Ask for fewer.")
        channels = [*always, *list(ranking)[: paper_recipe.MOST_RANKED if count is None else count]]
        tables = [denoise_causal(well.select(channels).values, denoising) for well in wells]
        self.notes["spearman"] = list(ranking.items())

        begun = 0.0
        if count is None and ranking:
            trial = network.copy_with(epochs=max(network.epochs // _TRIAL_EPOCH_SHARE, 1))
            work = trial.epochs * (len(channels) - len(always) + 1)
            begun = work / (work + network.epochs)
            scaled = paper_recipe.scale_wells(wells, tables)
            errors = paper_recipe.errors_by_count(scaled, len(always), window, trial, self._stage(0, begun, "choosing"))
            channels = channels[: len(always) + int(np.argmin(errors))]
            self.notes["validation_rmse_by_count"] = errors

        scaled = paper_recipe.scale_wells(wells, [table[:, : len(channels)] for table in tables])
        training, validation = scaled.examples("train", window), scaled.examples("validation", window)
        if self.search:
            network = self._searched(network, training, validation)
        network.fit(*training, self._stage(begun, 1, "training"))
        low, _, high = np.quantile(scaled.residuals(network, validation), QUANTILES)
        calibration = {
            "denoising": denoising,
            "scaler": scaled.scaler,
            "fill": scaled.fill,
            "target_scaler": scaled.target_scaler,
            "reach_m3": float(high - low) / 2,  # centred, as the bias on a later stretch need not be this one's
        }
        return Trained(tuple(channels), network, network, calibration)

    def _searched(self, network: BiLSTMRegressor, training: Examples, validation: Examples) -> BiLSTMRegressor:
        from drillnum.circulation.search import search_network

        assert self.search is not None
        search = replace(self.search, grid=self.search.grid.fixing(self.network_settings))
        result = search_network(network, training, validation, search, self.progress)
        self.notes["search"] = result.summary()
        return result.network

    def _stage(self, begin: float, end: float, title: str) -> Progress:
        def report(done: float, total: float, note: str) -> None:
            if self.progress:
                self.progress(begin + (end - begin) * done / total, 1, f"{title}; {note}" if note else title)

        return report
