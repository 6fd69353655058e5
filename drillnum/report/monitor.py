"""The report of `drillnum loss monitor`: channels, forecast and alarms, from a record of bounded size."""

from collections import Counter, deque
from typing import TYPE_CHECKING

import numpy as np

from drillnum._base.events import EVENT_KINDS
from drillnum._base.records import Clock, Log, format_times
from drillnum._base.types import Array
from drillnum.circulation.monitor import Monitor, Reading, Readings
from drillnum.preprocess.binning import Bins
from drillnum.reference.balance import CHANNELS
from drillnum.reference.monitor import STATES, STEP_S
from drillnum.report.channels import channel_label, in_shown_units
from drillnum.report.document import Document, Figure, Item, Section, Source, Table
from drillnum.report.panels import Band, Line, Mark, Panel

if TYPE_CHECKING:
    from drillnum.circulation.stream import Forecast

MOST_BINS_KEPT = 8192  # 45 h in full
MOST_ALARMS_KEPT = 500
_COLUMNS = ("time", *CHANNELS, "volume", "forecast", "low", "high", "change")


class RecordingMonitor(Monitor):
    """A `Monitor` that remembers enough for `report`: evenly spaced bins, the newest alarms, and totals."""

    def reset(self) -> None:
        super().reset()
        self.bins_seen = 0
        self._source = Source("the feed", simulated=False)
        self._clock: Clock = "utc"
        self._kept, self._stride = np.empty((0, len(_COLUMNS))), 1
        self._horizon_s = self.model.horizon_ * self.model.step_s_ if self.model else 0.0
        self._recent = np.empty((0, 2))  # time and pit volume, a horizon back
        self._bins_in: Counter[str] = Counter()
        self._entries: Counter[str] = Counter()
        self._alarms: deque[tuple[Reading, float]] = deque(maxlen=MOST_ALARMS_KEPT)  # with its last bin's time
        self._last_state = ""  # unlike `state`, this never comes from a saved run

    def push(self, log: Log) -> Readings:
        self._source, self._clock = Source(log.name, log.simulated), log.clock
        return super().push(log)

    def report(self) -> Document:
        """Describe everything since the last reset. `bins_seen` must be above zero."""
        columns = dict(zip(_COLUMNS, self._kept.T, strict=True))
        (start,) = format_times(columns["time"][:1], self._clock)
        states = [(state, self._bins_in[state] * STEP_S / 3600, self._entries[state]) for state in STATES]
        totals = Table("Time in each state", ("State", "Hours", "Times entered"), states, self._source)
        return Document(
            f"Loss and kick monitor: {self._source.name}",
            [Section("Channels", self._figures(columns, start)), Section("Alarms", [totals, self._alarm_table()])],
            "The monitor only advises: keep the rig's own alarms on. Gains are positive.",
        )

    def _judge(self, bins: Bins, forecast: "Forecast | None") -> Readings:
        readings = super()._judge(bins, forecast)
        if len(readings):
            self._keep_bins(bins, readings)
            self._keep_states(readings)
        return readings

    def _keep_bins(self, bins: Bins, readings: Readings) -> None:
        forecasts = np.full((len(readings), 3), np.nan) if readings.forecast_m3 is None else readings.forecast_m3
        rows = np.column_stack([bins.time, bins.values, readings.volume_m3, forecasts, self._past_change(bins)])
        kept = np.vstack([self._kept, rows[-self.bins_seen % self._stride :: self._stride]])
        while len(kept) > MOST_BINS_KEPT:
            kept, self._stride = kept[::2].copy(), 2 * self._stride
        self._kept = kept
        self.bins_seen += len(rows)

    def _past_change(self, bins: Bins) -> Array:
        """The change in pit volume over the horizon that ends at each bin: what an earlier forecast was of."""
        back = round(self._horizon_s / STEP_S)
        now = np.column_stack([bins.time, bins.values[:, 0]])
        rows = np.vstack([np.full((back - len(self._recent), 2), np.nan), self._recent, now])
        self._recent = rows[len(now) :].copy()
        elapsed, change = (now - rows[: len(now)]).T
        return np.where(elapsed == back * STEP_S, change, np.nan)

    def _keep_states(self, readings: Readings) -> None:
        firsts = np.flatnonzero(np.r_[True, readings.changed[1:]]).tolist()
        for first, stop in zip(firsts, [*firsts[1:], len(readings)], strict=True):
            state = str(readings.state[first])
            entered, self._last_state = state != self._last_state, state
            self._bins_in[state] += stop - first
            self._entries[state] += entered
            if state in EVENT_KINDS:
                began = readings[first] if entered else self._alarms.pop()[0]
                self._alarms.append((began, float(readings.time[stop - 1])))

    def _figures(self, columns: dict[str, Array], start: str) -> list[Item]:
        origin = columns["time"][0]
        hours, axis = (columns["time"] - origin) / 3600, f"Time from {start} (h)"
        began = {kind: [(a.time - origin) / 3600 for a, _ in self._alarms if a.state == kind] for kind in EVENT_KINDS}
        marks = [Mark(f"{kind.capitalize()} alarm", times) for kind, times in began.items()]

        def channel(name: str) -> Panel:
            return Panel(
                axis, channel_label(name), [Line("Measured", hours, in_shown_units(name, columns[name])), *marks]
            )

        balance = Panel(
            axis, "Volume gained (m³)", [Line("As the monitor counts it", hours, columns["volume"]), *marks]
        )
        panels = [channel("pit_volume"), balance]
        if self.model:
            series: list[Line | Band] = [
                Line("What followed", hours - self._horizon_s / 3600, columns["change"], "faint"),
                Line("Forecast", hours, columns["forecast"]),
                Band("80% interval", hours, columns["low"], columns["high"]),
            ]
            panels.append(Panel(axis, f"Change over the next {self._horizon_s / 60:.3g} min (m³)", series))
        note = f"One bin in {self._stride} is drawn." if self._stride > 1 else ""
        figures: list[Item] = [Figure("The pits", panels, self._source, note, columns=1)]
        if others := [channel(name) for name in CHANNELS[1:] if np.isfinite(columns[name]).any()]:
            figures.append(Figure("The other channels", others, self._source, note))
        return figures

    def _alarm_table(self) -> Item:
        if not self._alarms:
            return "No alarm was raised."
        starts = format_times(np.array([began.time for began, _ in self._alarms]), self._clock)
        rows = [
            (start, began.state, (last - began.time + STEP_S) / 60, began.reason)
            for start, (began, last) in zip(starts, self._alarms, strict=True)
        ]
        raised = sum(self._entries[kind] for kind in EVENT_KINDS)
        note = f"Only the last {len(rows)} of {raised} are listed and drawn." if raised > len(rows) else ""
        header = ("Began", "Kind", "Lasted (min)", "Reason")
        return Table("Each alarm", header, rows, self._source, note)
