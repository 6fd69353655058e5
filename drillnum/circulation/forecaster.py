"""Forecast the change in pit volume from a rig's log."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from drillnum._base.archive import digest
from drillnum._base.errors import InputError
from drillnum._base.model import Model
from drillnum._base.records import Log
from drillnum._base.types import Progress
from drillnum._base.validation import check_choice, check_positive, check_shape, check_whole
from drillnum.circulation.stream import Chain, Forecast, ForecastStream
from drillnum.circulation.wells import Framing, Well, prepare_well, require_pit, too_short
from drillnum.models.bilstm import BiLSTMRegressor
from drillnum.preprocess.binning import bin_log
from drillnum.preprocess.inputs import FieldInputs, PaperInputs
from drillnum.preprocess.scaling import MinMaxScaler
from drillnum.preprocess.windows import least_to_split
from drillnum.reference.field_inputs import CHANNELS, PUMP_FLOORS, answer_gain
from drillnum.reference.interval import QUANTILES
from drillnum.reference.wavelet import METHODS

if TYPE_CHECKING:
    from drillnum.circulation.search import Search

RECIPES = ("field", "paper")
MOST_BINS = 720  # in a window or a horizon
STEP_LIMITS_S = 1, 600


class LossForecaster(Model):
    """A BiLSTM and the chain around it: logs in, the change in pit volume `horizon` bins later out.

    recipe: "field" reads trends and pump changes relative to the rig, and carries over to other wells. "paper" is
        the chain of [LC], made causal. Only the pit volume is required; other channels may be absent or die.
    inputs: channels or columns to use besides those that the recipe takes.
    step_s, window, horizon: a forecast reads `window` bins of `step_s` seconds.
    hidden, epochs, learning_rate: None takes the recipe's.
    n_inputs, denoising: for the paper recipe, how many ranked channels to take (None chooses by validation error)
        and the threshold: "fixed", "hard" or "soft".

    Fitted: `channels_`, `network_`, and `held_out_`, the errors on the last fifth of each log beside "no change".
    """

    _saved = (
        "network_",
        "recipe_",
        "channels_",
        "step_s_",
        "window_",
        "horizon_",
        "calibration_",
        "held_out_",
        "trained_on_",
    )
    network_: BiLSTMRegressor
    recipe_: str
    channels_: tuple[str, ...]
    step_s_: float
    window_: int
    horizon_: int
    calibration_: dict[str, Any]
    held_out_: dict[str, Any]
    trained_on_: dict[str, Any]

    def __init__(
        self,
        recipe: str = "field",
        *,
        inputs: Sequence[str] = (),
        step_s: float = 20.0,
        window: int = 30,
        horizon: int = 30,
        hidden: Sequence[int] | None = None,
        bidirectional: bool = True,
        epochs: int | None = None,
        learning_rate: float | None = None,
        n_inputs: int | None = None,
        denoising: str = "fixed",
        n_jobs: int | None = 1,
        random_state: Any = 0,
    ) -> None:
        self.recipe = recipe
        self.inputs = inputs
        self.step_s = step_s
        self.window = window
        self.horizon = horizon
        self.hidden = hidden
        self.bidirectional = bidirectional
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.n_inputs = n_inputs
        self.denoising = denoising
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, logs: Log | Sequence[Log], search: "Search | str | None" = None, progress: Progress | None = None
    ) -> Self:
        """Train on one log or several. `search`, or the name of its method, first tunes the network by validation."""
        from drillnum.circulation.forecast_errors import forecast_errors
        from drillnum.circulation.training import Training

        logs = list(logs) if isinstance(logs, Sequence) and not isinstance(logs, str) else [logs]
        framing = self.check_settings()
        wells = self._prepare(logs, framing)
        if isinstance(search, str):
            from drillnum.circulation.search import Search

            seed = self.random_state if isinstance(self.random_state, int) else 0
            search = Search(search, random_state=seed, n_jobs=self.n_jobs)
        names = "hidden", "bidirectional", "epochs", "learning_rate", "n_jobs"
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        training = Training(wells, framing, {**given, "random_state": self.random_state}, search, progress)
        if self.recipe == "field":
            trained = training.field_recipe()
        else:
            trained = training.paper_recipe(self._named(["pit_volume"]), self.n_inputs, self.denoising)

        check = _chain(self.recipe, trained.channels, framing, trained.checked_network, trained.calibration)
        tests = [
            (well.label[rows], *(part[rows] for part in ForecastStream(check).push(well.select(check.channels))[1:]))
            for well in wells
            if len(rows := well.split.test)
        ]
        self.held_out_ = forecast_errors(*map(np.concatenate, zip(*tests, strict=True)))
        self.recipe_, self.channels_, self.calibration_ = self.recipe, trained.channels, trained.calibration
        self.step_s_, self.window_, self.horizon_ = framing
        self.trained_on_ = {"wells": list(map(_describe, logs, wells)), **training.notes}
        self.network_ = trained.network
        return self

    def predict(self, log: Log) -> Forecast:
        """Forecast at every bin that ends a full window. Each row uses only the samples up to its own time."""
        stream = self.stream()
        require_pit(log)
        forecast = stream.push(bin_log(log, self.channels_, self.step_s_))
        made = ~np.isnan(forecast.change)
        if not made.any():
            raise too_short(log, self._framing(), self.window_)
        return Forecast(*(part[made] for part in forecast))

    def lacking_channels(self, log: Log) -> list[str]:
        """Name the inputs that `log` has no values for. Any one pump signal serves the field recipe."""
        self._check_fitted()
        lacking = [name for name in self.channels_ if np.isnan(log.channels.get(name, np.nan)).all()]
        if self.recipe_ == "field" and not set(PUMP_FLOORS) <= set(lacking):
            return [name for name in lacking if name not in PUMP_FLOORS]
        return lacking

    def stream(self) -> ForecastStream:
        """Start a forecaster that takes samples or bins as they come."""
        return ForecastStream(self.chain())

    def chain(self) -> Chain:
        """Return the fitted steps and their constants."""
        self._check_fitted()
        return _chain(self.recipe_, self.channels_, self._framing(), self.network_, self.calibration_)

    def check_settings(self) -> Framing:
        """Refuse settings that cannot be trained with, and return the step, window and horizon."""
        check_choice(self.recipe, "recipe", RECIPES)
        check_choice(self.denoising, "denoising", METHODS)
        if isinstance(self.inputs, str) or not all(isinstance(name, str) for name in self.inputs):
            raise InputError(f"inputs is {self.inputs!r}. Give a list of names, such as ['torque'].")
        if self.epochs is not None:
            check_whole(self.epochs, "epochs")
        if self.n_inputs is not None:
            check_whole(self.n_inputs, "n_inputs", low=0)
        if self.recipe == "field" and (self.n_inputs is not None or self.denoising != "fixed"):
            raise InputError("n_inputs and denoising belong to the paper recipe. Choose it, or leave them out.")
        return _checked_framing(self.step_s, self.window, self.horizon)

    def _framing(self) -> Framing:
        return Framing(self.step_s_, self.window_, self.horizon_)

    def _named(self, taken: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(self.inputs) if name not in taken]

    def _prepare(self, logs: Sequence[Log], framing: Framing) -> list[Well]:
        if not logs:
            raise InputError("There is no log to train on. Give at least one.")
        for log in logs:
            require_pit(log)
        taken = list(CHANNELS)
        if self.recipe == "paper":
            taken = ["pit_volume", *sorted({name for log in logs for name in log.channels} - {"pit_volume"})]
        wells = [prepare_well(log, [*taken, *self._named(taken)], framing) for log in logs]
        if not any(len(well.split.test) for well in wells):
            longest = max(zip(logs, wells, strict=True), key=lambda pair: len(pair[1].origins))[0]
            raise too_short(longest, framing, least_to_split(framing.window, framing.horizon))
        for name in self.inputs:
            if all(np.isnan(well.select([name]).values[well.split.train]).all() for well in wells):
                known = ", ".join(sorted({name for log in logs for name in log.channels}))
                raise InputError(f"The input {name!r} has no values in the training rows. The logs have: {known}.")
        return wells

    def _check_saved(self) -> None:
        check_choice(self.recipe_, "the recipe", RECIPES)
        _checked_framing(*self._framing())
        first = CHANNELS if self.recipe_ == "field" else ("pit_volume",)
        if self.channels_[: len(first)] != first or not all(isinstance(name, str) for name in self.channels_):
            raise InputError(f"its channels must begin with {', '.join(first)}")
        if self.recipe_ == "paper":
            calibration = self.calibration_
            check_choice(calibration["denoising"], "the denoising", METHODS)
            check_positive(calibration["reach_m3"], "the interval's reach", or_zero=True)
            check_shape(calibration["fill"], "the fill values", (len(self.channels_),))
            for name, shape in (("scaler", (len(self.channels_),)), ("target_scaler", ())):
                if not isinstance(calibration[name], MinMaxScaler) or calibration[name].low_.shape != shape:
                    raise InputError(f"its {name} does not match its channels")
        quantiles = QUANTILES if self.recipe_ == "field" else None
        if not (
            isinstance(self.network_, BiLSTMRegressor)
            and self.network_.sizes_["inputs"] == self.chain().inputs.columns
            and self.network_.quantiles_ == quantiles
        ):
            raise InputError("its network does not match its recipe and channels")


def _checked_framing(step_s: float, window: int, horizon: int) -> Framing:
    low, high = STEP_LIMITS_S
    if not low <= check_positive(step_s, "step_s") <= high:
        raise InputError(f"step_s is {step_s!r}. Give a number of seconds from {low} to {high}.")
    return Framing(
        float(step_s),
        check_whole(window, "window", low=2, high=MOST_BINS),
        check_whole(horizon, "horizon", high=MOST_BINS),
    )


def _chain(
    recipe: str, channels: tuple[str, ...], framing: Framing, network: BiLSTMRegressor, calibration: dict[str, Any]
) -> Chain:
    if recipe == "field":
        inputs = FieldInputs(framing.step_s, len(channels) - len(CHANNELS))
        return Chain(channels, *framing, inputs, network, answer_gain(framing.horizon * framing.step_s), np.zeros(3))
    scaler, target = calibration["scaler"], calibration["target_scaler"]
    steps = PaperInputs(METHODS.index(calibration["denoising"]), scaler.center, scaler.gain, calibration["fill"])
    offset = target.center + calibration["reach_m3"] * np.array([-1.0, 0.0, 1.0])
    return Chain(channels, *framing, steps, network, float(target.high_ - target.low_) / 2, offset)


def _describe(log: Log, well: Well) -> dict[str, Any]:
    present = np.count_nonzero(well.bins.status, axis=0)
    return {
        "name": log.name,
        "simulated": bool(log.simulated),
        "bins": len(well.label),
        "channels": [name for name, has_values in zip(well.channels, present, strict=True) if has_values],
        "sha256": digest(well.bins.time, well.bins.values),
    }
