"""Warn of losses and kicks from a rig's samples, live or in replay."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from drillnum._base.archive import digest, read_archive, write_archive
from drillnum._base.errors import InputError
from drillnum._base.records import Clock, Log, check_record, format_times
from drillnum._base.types import Array, FilePath
from drillnum._base.validation import check_positive
from drillnum.backend.monitor import Detector
from drillnum.circulation.reasons import LOSS_GRADES, reason
from drillnum.io.channels import LOG_CHANNELS, column_name
from drillnum.preprocess.binning import Binner, Bins, log_samples
from drillnum.reference.balance import CHANNELS
from drillnum.reference.monitor import STATES, STEP_S, Cause, Settings, is_monitored

if TYPE_CHECKING:
    from drillnum.circulation.forecaster import LossForecaster
    from drillnum.circulation.stream import Forecast

_MUD_PER_ROCK = 1.3  # new hole takes its own volume, and the cuttings carry more away
_STATE_NAMES = np.array(STATES)
_BLOCK = 2**16  # samples binned at once, which bounds the memory and the wait for Ctrl-C


class Reading(NamedTuple):
    """The monitor's verdict at one time. Gains are positive; a figure that is not known is NaN."""

    time: float
    state: str  # "normal", "gain", "loss", "explained", "warming_up" or "no_data"
    reason: str
    volume_m3: float
    rate_m3_per_h: float
    forecast_m3: tuple[float, float, float] | None = None  # with a model: change, low, high

    def as_dict(self, clock: Clock) -> dict[str, Any]:
        """Plain values for JSON, with the time spelled on the log's clock."""
        figures = {"volume_m3": self.volume_m3, "rate_m3_per_h": self.rate_m3_per_h}
        if self.forecast_m3:
            figures |= zip(("forecast_m3", "forecast_low_m3", "forecast_high_m3"), self.forecast_m3, strict=True)
        return {
            "time": self.time if clock == "elapsed" else format_times(np.array([self.time]), clock)[0],
            "state": self.state,
            "reason": self.reason,
            **{name: round(value, 2) + 0.0 if math.isfinite(value) else None for name, value in figures.items()},
        }


@dataclass(frozen=True, eq=False)
class Readings:
    """One row per finished 20 s bin. Indexing gives a `Reading`."""

    time: Array
    state: Array  # of text
    cause: Array  # reference.monitor.Cause
    volume_m3: Array
    rate_m3_per_h: Array
    forecast_m3: Array | None  # (bins, 3): change, low, high; NaN where there is none yet
    changed: Array  # whether the state differs from that of the bin before
    loss_grades: tuple[float, float]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, row: int) -> Reading:
        volume, rate = float(self.volume_m3[row]), float(self.rate_m3_per_h[row])
        words = reason(Cause(self.cause[row]), volume, rate, self.loss_grades)
        forecast = None if self.forecast_m3 is None else tuple(self.forecast_m3[row].tolist())
        return Reading(float(self.time[row]), str(self.state[row]), words, volume, rate, forecast)

    @property
    def monitored(self) -> Array:
        """Whether a small loss or kick would have rung in each bin."""
        return is_monitored(self.cause)

    def changes(self) -> list[Reading]:
        """The first reading of each new state."""
        return [self[row] for row in np.flatnonzero(self.changed).tolist()]


class Monitor:
    """Loss and kick alarms from the mud volume balance. It is advisory, and needs no training.

    It needs `pit_volume` and either `standpipe_pressure` or `flow_in`, and uses whichever others of `channels`
    arrive. How the samples are cut into calls never changes the readings.

    model: a fitted `LossForecaster`, whose forecast is reported beside each reading. It raises no alarm.
    sensitivity: divides the limits, which otherwise follow the noise of this rig's pits.
    limit_m3: the tightest limit, however quiet the pits. Raise it for fewer and later alarms.
    wide_limit_m3: the limit while mud is being mixed, or pipe may be moving unseen.
    transfer_rate_m3_per_h: a faster change that the return flow does not show is taken for a transfer.
    hole_diameter_m: the largest hole that may be being drilled.
    loss_grades_m3_per_h: the rates from which a loss is called partial, and severe.
    """

    def __init__(
        self,
        model: "LossForecaster | None" = None,
        *,
        sensitivity: float = 1.0,
        limit_m3: float = 0.2,
        wide_limit_m3: float = 8.0,
        transfer_rate_m3_per_h: float = 48.0,
        hole_diameter_m: float = 0.311,
        loss_grades_m3_per_h: tuple[float, float] = LOSS_GRADES,
    ) -> None:
        if check_positive(hole_diameter_m, "hole_diameter_m") > 1.5:
            raise InputError(f"hole_diameter_m is {hole_diameter_m!r}. Give it in metres: 12.25 in is 0.311.")
        grades = [check_positive(rate, "a loss grade") for rate in np.ravel(loss_grades_m3_per_h).tolist()]
        if len(grades) != 2 or grades[0] > grades[1]:
            raise InputError(f"The loss grades are {grades}. Give two rates in m3/h, the lower first.")
        if model is not None and not hasattr(model, "stream"):
            raise InputError(
                f"The model is a {type(model).__name__}. Give a LossForecaster from `loss train`, or none."
            )
        self.settings = Settings(
            check_positive(sensitivity, "sensitivity"),
            check_positive(limit_m3, "limit_m3"),
            check_positive(wide_limit_m3, "wide_limit_m3"),
            check_positive(transfer_rate_m3_per_h, "transfer_rate_m3_per_h"),
            _MUD_PER_ROCK * math.pi / 4 * hole_diameter_m**2,
        )
        self.model = model
        self.channels = tuple(dict.fromkeys([*CHANNELS, *(model.chain().channels if model else ())]))
        self._loss_grades = grades[0], grades[1]
        self.reset()

    def reset(self) -> None:
        """Forget everything, as for another well."""
        self.state = ""  # of the latest bin
        self._binner = Binner(len(CHANNELS), STEP_S)
        self._detector = Detector(self.settings)
        self._stream = self.model.stream() if self.model else None
        self._forecast = np.array([-np.inf, np.nan, np.nan, np.nan])  # the latest: time, change, low, high

    def replay(self, log: Log) -> Readings:
        """Judge a whole log from a fresh start."""
        check_record(log, Log)
        if "pit_volume" not in log.channels:
            raise InputError(f"{log.name} has no pit_volume, which alarms need. Name its column when reading the log.")
        self.reset()
        return _join([self.push(log), self.flush()])

    def push(self, log: Log) -> Readings:
        """Add samples, and judge the bins that they finish. A channel that the log lacks is missing."""
        check_record(log, Log)
        if len(log) > _BLOCK:
            return _join([self.push(log.rows(slice(row, row + _BLOCK))) for row in range(0, len(log), _BLOCK)])
        bins = self._binner.push(log.time, log_samples(log, CHANNELS))
        return self._judge(bins, self._stream.push_log(log) if self._stream else None)

    def update(self, time: float, sample: Mapping[str, float | None]) -> list[Reading]:
        """Add one sample, in seconds and SI units by channel. Return the changes of state that it brings."""
        if not self.state:  # only at the start: a stray name must never stop a running monitor
            self._check_names(sample.keys())
        if self._stream:
            channels = {name: np.array([sample[name]], np.float64) for name in self.channels if name in sample}
            return self.push(Log("live", np.array([time], np.float64), channels)).changes()
        bins = self._binner.push(time, np.array([sample.get(name) for name in CHANNELS], np.float64))
        return self._judge(bins, None).changes() if len(bins.time) else []

    def advance(self, time: float) -> Readings:
        """Let the clock reach `time` with no sample. Call it while a feed is silent, to get "no_data"."""
        return self._judge(self._binner.advance(time), self._stream.advance(time) if self._stream else None)

    def flush(self) -> Readings:
        """Judge the open bin, as at the end of a log."""
        return self._judge(self._binner.flush(), self._stream.flush() if self._stream else None)

    def save_state(self, path: FilePath) -> None:
        """Write what the monitor has learnt and any alarm in progress, atomically. Settings are not saved."""
        saved = {"state": self.state, "binner": self._binner.get_state(), "detector": self._detector.memory}
        if self._stream:
            saved |= {"model": self._model_digest(), "stream": self._stream.get_state(), "forecast": self._forecast}
        write_archive(path, {"monitor": saved})

    def load_state(self, path: FilePath) -> None:
        """Carry on from `save_state`. With another model than before, only the forecast starts afresh."""
        read_archive(path, self._restore, remedy="Name the file that the monitor wrote, or remove it to start afresh.")

    def _check_names(self, names: Collection[str]) -> None:
        """Refuse a channel under its CSV heading, such as flow_out_m3_per_s, which would pass for a dead sensor."""
        for channel in self.channels:
            if channel not in names and (heading := column_name(channel, LOG_CHANNELS)) in names:
                raise InputError(f"The sample has {heading!r}, which is no channel. Name it {channel!r}.")

    def _restore(self, content: Any) -> None:
        saved = content.get("monitor", {})
        if np.shape(saved.get("detector")) != self._detector.memory.shape:
            raise InputError("it is not the state of this version's monitor")
        self.reset()
        self._binner.set_state(saved["binner"])
        self._detector.memory[:] = saved["detector"]
        self.state = str(saved["state"])
        if self._stream and saved.get("model") == self._model_digest():
            self._stream.set_state(saved["stream"])
            self._forecast[:] = saved["forecast"]

    def _model_digest(self) -> str:
        return digest(self._stream.chain.network.weights_) if self._stream else ""

    def _judge(self, bins: Bins, forecast: "Forecast | None") -> Readings:
        verdicts = self._detector.push(*bins)
        state = _STATE_NAMES[verdicts.state]
        changed = np.ones(len(state), bool)
        if len(state):
            changed[0], changed[1:] = state[0] != self.state, verdicts.state[1:] != verdicts.state[:-1]
            self.state = str(state[-1])
        forecasts = None if forecast is None else self._latest_forecasts(bins.time, forecast)
        return Readings(bins.time, state, *verdicts[1:], forecasts, changed, self._loss_grades)

    def _latest_forecasts(self, time: Array, forecast: "Forecast") -> Array:
        """The forecast in force at each time; a model may have a step other than the monitor's."""
        assert self._stream is not None
        rows = np.vstack([self._forecast, np.column_stack(forecast)])
        self._forecast = rows[-1]
        rows = rows[np.argsort(rows[:, 0], kind="stable")]  # the clock may have been set back
        latest = rows[np.searchsorted(rows[:, 0], time, side="right") - 1]
        age = time - latest[:, 0]
        return np.where(((age >= 0) & (age < self._stream.chain.step_s))[:, None], latest[:, 1:], np.nan)


def _join(parts: list[Readings]) -> Readings:
    def column(name: str) -> Array:
        return np.concatenate([getattr(part, name) for part in parts])

    forecasts = None if parts[0].forecast_m3 is None else column("forecast_m3")
    columns = {name: column(name) for name in ("time", "state", "cause", "volume_m3", "rate_m3_per_h", "changed")}
    return Readings(**columns, forecast_m3=forecasts, loss_grades=parts[0].loss_grades)
