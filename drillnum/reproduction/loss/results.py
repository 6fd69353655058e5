"""The steps' results, read back seed by seed, and what follows from the logs alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from drillnum._base.events import EVENT_KINDS, Event
from drillnum._base.types import Array
from drillnum.preprocess.denoising import denoise, denoise_causal, removed_rmse, snr_db
from drillnum.preprocess.scaling import MinMaxScaler
from drillnum.reference.wavelet import METHODS as THRESHOLDS
from drillnum.report import Source
from drillnum.report.channels import in_shown_units
from drillnum.reproduction.loss import printed
from drillnum.reproduction.loss.protocols import FRAMING, Protocol, Wells

STRETCH_S = 45 * 60  # shown on either side of a loss or gain
MOST_SNR_DB = 120.0  # above this, only rounding was removed
_MOST_SHOWN = 8
_FIGURE_9 = ("standpipe_pressure", "torque", "casing_pressure", "weight_on_bit", "flow_in", "flow_out", "hole_depth")


def step_key(experiment: str, protocol: Protocol | None = None) -> str:
    return f"{experiment}, {protocol.name}" if protocol else experiment


def search_key(protocol: Protocol, method: str, seed: int) -> str:
    return step_key(f"{method} search with seed {seed}", protocol)


class Stretch(NamedTuple):
    """The time around the largest loss or gain in the wells' last fifths."""

    well: int
    center: float
    labelled: bool  # whether it is a known event

    def holds(self, time: Array) -> Array:
        return np.abs(time - self.center) <= STRETCH_S


@dataclass(frozen=True)
class Results:
    wells: Wells
    events: Sequence[Event]
    source: Source
    seeds: Sequence[int]
    done: Mapping[str, Any]

    def runs(self, experiment: str, protocol: Protocol | None = None) -> list[Any]:
        return list(self.done[step_key(experiment, protocol)])

    def values(self, experiment: str, protocol: Protocol | None, *path: str) -> Array:
        """One figure under every seed; None becomes NaN."""
        return np.array([reduce(getitem, path, run) for run in self.runs(experiment, protocol)], dtype=np.float64)

    def searches(self, protocol: Protocol, method: str) -> list[Any]:
        return [self.done[search_key(protocol, method, seed)] for seed in self.seeds]

    def fitness(self, protocol: Protocol, method: str) -> Array:
        return np.array([search["fitness"] for search in self.searches(protocol, method)])

    def ranking(self, protocol: Protocol) -> dict[str, float]:
        """No seed changes it: it is made on all rows, or on the first rows of each well."""
        return dict(self.runs("inputs", protocol)[0]["ranking"])

    def on_stretch(self, protocol: Protocol, kind: str, model: str) -> list[tuple[Array, Array, Array]]:
        """Each seed's test windows around the loss or the gain: minutes from its centre, label and forecast."""
        stretch, found = self.stretches[kind], []
        for run in self.runs("models", protocol):
            rows = (run["well"] == stretch.well) & stretch.holds(run["time"])
            found.append(((run["time"][rows] - stretch.center) / 60, run["label"][rows], run["predicted"][model][rows]))
        return found

    def percent_within(self, protocol: Protocol, kind: str, model: str) -> Array:
        hits = [
            np.abs(label - forecast) < printed.TOLERANCE
            for _, label, forecast in self.on_stretch(protocol, kind, model)
        ]
        return np.array([100 * hit.mean() if len(hit) else np.nan for hit in hits])

    @cached_property
    def stretches(self) -> dict[str, Stretch]:
        """Known events come first. Otherwise the largest lasting change is taken, which may be a transfer."""
        return {kind: self._stretch(kind) for kind in EVENT_KINDS}

    def _stretch(self, kind: str) -> Stretch:
        from scipy.ndimage import median_filter

        found = []
        for index, well in enumerate(self.wells.raw):
            time = well.bins.time[well.split.test]
            size = median_filter(well.label[well.split.test], FRAMING.horizon + 1) * (1 if kind == "gain" else -1)
            known = np.zeros(len(time), dtype=bool)
            for event in self.events:
                if (event.well, event.kind) == (well.name, kind):
                    known |= (event.earliest <= time) & (time <= event.end)
            best = np.lexsort((size, known))[-1]
            found.append((bool(known[best]), size[best], index, float(time[best])))
        labelled, _, index, center = max(found)
        return Stretch(index, center, labelled)

    @cached_property
    def shown_columns(self) -> list[int]:
        """The channels of Figures 4, 8 and 9: those that vary in the loss's well, the paper's own first."""
        values = self.wells.raw[self.stretches["loss"].well].bins.values
        varies = MinMaxScaler().fit(np.where(np.isnan(values).all(axis=0), 0, values)).gain > 0
        names = dict.fromkeys(name for name in (*_FIGURE_9, *self.wells.channels[1:]) if name in self.wells.channels)
        return [0, *(column for column in map(self.wells.channels.index, names) if varies[column])][:_MOST_SHOWN]

    @cached_property
    def thresholds(self) -> dict[bool, Array]:
        """Whole-series (True) and causal: (SNR in dB, RMSE in % of the deviation), by threshold and channel.

        The hard and soft thresholds assume unit noise, so they are applied in the units of the paper's Table 1.
        """
        values = self.wells.raw[self.stretches["loss"].well].bins.values
        found = {whole: np.empty((2, len(THRESHOLDS), len(self.shown_columns))) for whole in (True, False)}
        for place, column in enumerate(self.shown_columns):
            raw = in_shown_units(self.wells.channels[column], values[:, column])
            known = np.isfinite(raw)
            for whole, scores in found.items():
                for row, threshold in enumerate(THRESHOLDS):
                    pair = raw[known], (denoise if whole else denoise_causal)(raw, threshold)[known]
                    removed = 100 * removed_rmse(*pair) / (raw[known].std() or np.inf)
                    scores[:, row, place] = min(snr_db(*pair), MOST_SNR_DB), removed
        return found
