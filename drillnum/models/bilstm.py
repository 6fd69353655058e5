"""The stacked BiLSTM regressor of [LC] Sections 2.4-2.7."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np

from drillnum._base.archive import digest
from drillnum._base.errors import DivergedError, InputError
from drillnum._base.estimator import Regressor
from drillnum._base.threads import resolve_jobs
from drillnum._base.types import Array, Progress
from drillnum._base.validation import (
    as_numbers,
    as_target,
    check_choice,
    check_positive,
    check_shape,
    check_whole,
    make_generator,
)
from drillnum.backend.network import Predictor, make_trainer
from drillnum.backend.tables import select_table
from drillnum.models.window_input import as_importance, as_windows
from drillnum.reference.adam import cosine_rates
from drillnum.reference.network import Architecture, initial_weights, loss_and_slope
from drillnum.reference.training import Task

MAX_UNITS = 1024
RUNAWAY = 100  # a loss this many times that of an untrained network is divergence, even while it is finite


class BiLSTMRegressor(Regressor):
    """Stacked (Bi)LSTM layers and a linear head, trained by Adam for exactly `epochs` epochs.

    X is (windows, steps, channels), already scaled, or `Windows`; a 2-D X is (windows, steps) of one channel.

    hidden: units per direction in each layer.
    quantiles: None minimises squared error. A tuple minimises the pinball loss, and `predict` returns a column
        for each; (0.5,) is the absolute loss.
    final_learning_rate: the rate falls to this along a cosine; None keeps it constant.
    clip_norm: longer gradients are shortened to this; None never clips.
    weight_decay: each step also shrinks the weights by this share of the rate.
    warm_start: `fit` starts from the present weights.
    backend: "compiled", "numpy", or "auto" for compiled where it is installed.
    n_jobs: threads; the results do not depend on it.

    Fitted: `weights_` (flat and read-only; `architecture_.blocks` cuts it up) and `loss_curve_`.
    """

    _saved = ("weights_", "sizes_", "quantiles_", "n_features_in_", "flat_input_", "loss_curve_", "trained_on_")
    _layout: ClassVar[dict[str, str]] = {
        "blocks": "one for each layer and direction, forward first, with rows h, x and bias; then the head",
        "gate_order": "forget, input, candidate, output",
        "head_reads": "the forward state after the newest step, then the backward state after the oldest",
    }
    weights_: Array
    sizes_: dict[str, Any]
    quantiles_: tuple[float, ...] | None
    flat_input_: bool
    loss_curve_: list[float]

    def __init__(
        self,
        hidden: Sequence[int] = (12, 16),
        bidirectional: bool = True,
        epochs: int = 100,
        learning_rate: float = 3e-3,
        batch_size: int = 64,
        dtype: str = "float32",
        backend: str = "auto",
        n_jobs: int | None = 1,
        random_state: Any = 0,
        quantiles: Sequence[float] | None = None,
        final_learning_rate: float | None = None,
        clip_norm: float | None = 1.0,
        weight_decay: float = 0.0,
        warm_start: bool = False,
    ) -> None:
        self.hidden = hidden
        self.bidirectional = bidirectional
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.dtype = dtype
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.quantiles = quantiles
        self.final_learning_rate = final_learning_rate
        self.clip_norm = clip_norm
        self.weight_decay = weight_decay
        self.warm_start = warm_start

    @property
    def architecture_(self) -> Architecture:
        return Architecture(**self.sizes_)

    def fit(self, X: Any, y: Any, importance: Any = None, progress: Progress | None = None) -> Self:
        """Train on windows X and one target each. `importance` multiplies each window's loss.

        `progress` is called many times a second; an exception that it raises stops the training.
        """
        for _ in self.iter_fit(X, y, importance, progress):
            pass
        return self

    def iter_fit(self, X: Any, y: Any, importance: Any = None, progress: Progress | None = None) -> Iterator[float]:
        """Train as `fit` does, yielding each epoch's mean loss. Between epochs the model can predict or be saved.

        At a constant learning rate, the model after epoch k is the one that `epochs=k` gives.
        """
        epochs, rate = check_whole(self.epochs, "epochs"), check_positive(self.learning_rate, "learning_rate")
        final = rate if self.final_learning_rate is None else self.final_learning_rate
        final = check_positive(final, "final_learning_rate", or_zero=True)
        task, flat = self._task(X, y, importance)
        count, dtype = len(task.y), task.y.dtype
        rng = make_generator(self.random_state)
        weights = self._starting_weights(task.shape, rng, dtype)
        trainer = make_trainer(task, weights, select_table(dtype, self.backend), resolve_jobs(self.n_jobs))
        fitted = {
            "sizes_": task.shape._asdict(),
            "quantiles_": None if self.quantiles is None else tuple(map(float, self.quantiles)),
            "n_features_in_": task.windows.steps if flat else task.shape.inputs,
            "flat_input_": flat,
            "trained_on_": {
                "shape": task.windows.shape,
                "sha256": digest(task.windows.rows, task.windows.starts, task.y),
            },
        }
        limit = RUNAWAY * (_loss(np.zeros((count, task.shape.outputs)), task) + float(task.importance.mean()))
        batches = math.ceil(count / task.batch_size)
        curve: list[float] = []

        def heartbeat(done: int) -> None:
            if progress:
                progress(len(curve) + done / batches, epochs, f"loss {curve[-1]:.4g}" if curve else "")

        for epoch in range(epochs):
            rates = cosine_rates(rate, final, (epoch + np.arange(batches) / batches) / epochs)
            loss = worst = trainer.run_epoch(rng.permutation(count), rates, heartbeat)
            weights = trainer.weights()
            if epoch + 1 == epochs:  # no later batch will show what the last step did
                worst = max(loss, self._probe_loss(task, weights))
            if not (worst <= limit and np.isfinite(weights).all()):
                raise DivergedError(
                    f"Training diverged in epoch {epoch + 1}: the loss reached {worst:.3g}. "
                    f"Lower learning_rate (now {rate:g}), and scale X and y to about [-1, 1]."
                )
            curve.append(loss)
            weights.flags.writeable = False
            vars(self).update(fitted, weights_=weights, loss_curve_=curve)
            heartbeat(0)
            yield loss

    def predict(self, X: Any) -> Array:
        """Return one value per window, or with `quantiles` (windows, quantiles). Windows may be of any length."""
        self._check_fitted()
        windows, flat = as_windows(X, self.weights_.dtype)
        if flat and not self.flat_input_:
            raise InputError(
                f"X has shape {windows.shape[:2]}, but this network was fitted on "
                f"(windows, steps, {self.n_features_in_}). Reshape your data; for one window, pass X[None]."
            )
        if flat:
            self._check_width(windows.steps)
        elif windows.rows.shape[1] != self.sizes_["inputs"]:
            raise InputError(
                f"X has shape {windows.shape}, but this network was fitted on "
                f"(windows, steps, {self.sizes_['inputs']}). Pass the same channels, in the same order."
            )
        output = self._predictor().predict(windows, resolve_jobs(self.n_jobs))
        return output[:, 0] if self.quantiles_ is None else output

    def to_torch_state(self) -> dict[str, Array]:
        """Return the state of modules `lstm0`, `lstm1`, ... (one-layer torch.nn.LSTM) and `head` (torch.nn.Linear)."""
        self._check_fitted()
        shape, state = self.architecture_, {}
        for depth, layer in enumerate(shape.layers(self.weights_)):
            units = shape.hidden[depth]
            for block, suffix in zip(layer, ("", "_reverse"), strict=False):
                forget, enter, candidate, output = np.split(block, 4, axis=1)
                rows = np.hstack([enter, forget, candidate, output]).T  # PyTorch's gate order
                state[f"lstm{depth}.weight_ih_l0{suffix}"] = rows[:, units:-1].copy()
                state[f"lstm{depth}.weight_hh_l0{suffix}"] = rows[:, :units].copy()
                state[f"lstm{depth}.bias_ih_l0{suffix}"] = rows[:, -1].copy()
                state[f"lstm{depth}.bias_hh_l0{suffix}"] = np.zeros(4 * units, block.dtype)
        head = shape.blocks(self.weights_)[-1]
        return {**state, "head.weight": head[:-1].T.copy(), "head.bias": head[-1].copy()}

    def _task(self, X: Any, y: Any, importance: Any) -> tuple[Task, bool]:
        check_choice(self.dtype, "dtype", ("float32", "float64", np.float32, np.float64))
        check_choice(self.bidirectional, "bidirectional", (True, False))
        if np.ndim(self.hidden) != 1 or not len(self.hidden):
            raise InputError(f"hidden is {self.hidden!r}. Give each layer's units, such as (12, 16) or (32,).")
        hidden = tuple(check_whole(units, "a size in hidden", high=MAX_UNITS) for units in self.hidden)
        quantiles = None if self.quantiles is None else as_numbers(self.quantiles, "quantiles", self.dtype)
        if quantiles is not None and not (
            quantiles.ndim == 1 and len(quantiles) and (abs(quantiles - 0.5) < 0.5).all()
        ):
            raise InputError(f"quantiles is {self.quantiles!r}. Give numbers between 0 and 1, such as (0.1, 0.5, 0.9).")
        windows, flat = as_windows(X, self.dtype)
        outputs = 1 if quantiles is None else len(quantiles)
        return Task(
            shape=Architecture(windows.shape[2], hidden, 2 if self.bidirectional else 1, outputs),
            windows=windows,
            y=as_target(y, len(windows), dtype=self.dtype),
            importance=as_importance(importance, len(windows), self.dtype),
            quantiles=quantiles,
            batch_size=check_whole(self.batch_size, "batch_size"),
            clip_norm=math.inf if self.clip_norm is None else check_positive(self.clip_norm, "clip_norm"),
            weight_decay=check_positive(self.weight_decay, "weight_decay", or_zero=True),
        ), flat

    def _starting_weights(self, shape: Architecture, rng: "np.random.Generator", dtype: Any) -> Array:
        if not (self.warm_start and self.__sklearn_is_fitted__()):
            return initial_weights(shape, rng, dtype)
        if shape != self.architecture_:
            raise InputError(f"warm_start has weights for {self.architecture_}, not {shape}. Set warm_start=False.")
        return self.weights_.astype(dtype)

    def _probe_loss(self, task: Task, weights: Array) -> float:
        """Return a few windows' part of the mean loss, which the mean itself cannot be below."""
        few = slice(16)
        output = Predictor(task.shape, weights, select_table(weights.dtype, self.backend)).predict(task.windows[few], 1)
        part = task._replace(y=task.y[few], importance=task.importance[few])
        return _loss(output, part) * len(output) / len(task.y)

    def _predictor(self) -> Predictor:
        """Lay the weights out for the kernels once, and again only when they or the back end change."""
        weights, backend, predictor = _predictors.get(self, (None, None, None))
        if predictor is None or weights is not self.weights_ or backend != self.backend:
            predictor = Predictor(self.architecture_, self.weights_, select_table(self.weights_.dtype, self.backend))
            _predictors[self] = self.weights_, self.backend, predictor
        return predictor

    def _point_prediction(self, X: Any) -> Array:
        output = self.predict(X)
        return output if self.quantiles_ is None else output[:, np.argmin(np.abs(np.subtract(self.quantiles_, 0.5)))]

    def _check_saved(self) -> None:
        shape = self.architecture_
        for size in (shape.inputs, len(shape.hidden), *shape.hidden):
            check_whole(size, "a size of the network")
        check_whole(shape.directions, "the number of directions", high=2)
        check_choice(shape.outputs, "the number of outputs", [1 if self.quantiles_ is None else len(self.quantiles_)])
        dtype = np.float32 if self.weights_.dtype == np.float32 else np.float64
        check_shape(self.weights_, "the network's weights", (shape.size(),), dtype)
        self.weights_.flags.writeable = False


# Kept outside the models, so that predicting leaves a model's attributes, and so its pickle, as they were.
_predictors: "WeakKeyDictionary[BiLSTMRegressor, tuple[Array, str, Predictor]]" = WeakKeyDictionary()


def _loss(output: Array, task: Task) -> float:
    with np.errstate(all="ignore"):
        return loss_and_slope(output.astype(np.float64), task.y, task.importance, task.quantiles)[0]
