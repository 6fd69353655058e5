"""The leak-free protocol, the paper's, and the steps between them.

This is the only place where a filter, a scaler or a split may see the future. What it makes is scored and thrown
away: no `LossForecaster` can be built from it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drillnum._base.records import Log
from drillnum._base.types import Array
from drillnum.circulation.paper_recipe import ScaledWells, rank_channels, scale_wells
from drillnum.circulation.wells import Framing, Well, prepare_well
from drillnum.preprocess.denoising import denoise, denoise_causal
from drillnum.preprocess.windows import TEST_SHARE, VALIDATION_SHARE, Split, change_after

FRAMING = Framing()


@dataclass(frozen=True)
class Protocol:
    name: str
    whole_series: bool = False  # the inputs are denoised, ranked and scaled with all rows in view
    denoised_labels: bool = False
    shuffled: bool = False  # test windows are drawn at random from among overlapping ones
    fitness: str = "validation"  # the part whose error chooses the hyperparameters
    horizon: int = FRAMING.horizon


def _ladder() -> tuple[Protocol, ...]:
    rungs = [Protocol("leak-free")]
    rungs.append(replace(rungs[-1], name="+ whole-series denoising", whole_series=True))
    rungs.append(replace(rungs[-1], name="+ denoised labels", denoised_labels=True))
    rungs.append(replace(rungs[-1], name="+ shuffled windows", shuffled=True))
    rungs.append(replace(rungs[-1], name="+ training error as fitness", fitness="train"))
    rungs.append(replace(rungs[-1], name="+ a 20 s horizon", horizon=1))
    return tuple(rungs)


LADDER = _ladder()
PAPER, LEAK_FREE = PROTOCOLS = replace(LADDER[-1], name="paper's"), LADDER[0]


class Prepared(NamedTuple):
    """The wells as one protocol and seed present them to a network."""

    protocol: Protocol
    ranking: dict[str, float]
    tables: list[Array]  # each well's denoised inputs in SI units, the pit volume first
    scaled: ScaledWells

    def label(self, part: str) -> Array:
        return np.concatenate([well.label[getattr(well.split, part)] for well in self.scaled.wells])


class Wells:
    """The logs in bins, with what every protocol shares computed once."""

    def __init__(self, logs: Sequence[Log]) -> None:
        self.logs = logs
        self.channels = ["pit_volume", *sorted({name for log in logs for name in log.channels} - {"pit_volume"})]
        self.raw = [prepare_well(log, self.channels, FRAMING) for log in logs]

    @cached_property
    def whole(self) -> list[Array]:
        return [denoise(well.bins.values) for well in self.raw]

    @cached_property
    def causal(self) -> list[Array]:
        return [denoise_causal(well.bins.values) for well in self.raw]

    @cached_property
    def _next_bin(self) -> list[Well]:
        return [prepare_well(log, self.channels, FRAMING._replace(horizon=1)) for log in self.logs]

    def prepare(self, protocol: Protocol, seed: int, inputs: int, most_training: int | None) -> Prepared:
        """Label, split, rank and scale, keeping the pit volume and up to `inputs` ranked channels."""
        wells = self.raw if protocol.horizon == FRAMING.horizon else self._next_bin
        if protocol.denoised_labels:
            wells = [
                _relabel(well, whole[:, 0], protocol.horizon) for well, whole in zip(wells, self.whole, strict=True)
            ]
        if protocol.shuffled:
            rng = np.random.default_rng(seed)
            wells = [well._replace(split=_shuffle(well.origins, rng)) for well in wells]
        in_view = [_train_on(well, well.origins) for well in wells] if protocol.whole_series else wells

        ranking = rank_channels(in_view, self.channels[1:])
        columns = [0, *map(self.channels.index, list(ranking)[:inputs])]
        tables = [table[:, columns] for table in (self.whole if protocol.whole_series else self.causal)]
        stride = math.ceil(sum(len(well.split.train) for well in wells) / most_training) if most_training else 1
        thinned = [_train_on(well, well.split.train[::stride]) for well in wells]
        return Prepared(protocol, ranking, tables, scale_wells(in_view, tables)._replace(wells=thinned))


def _relabel(well: Well, pit: Array, horizon: int) -> Well:
    label = change_after(well.bins.time, pit, horizon, FRAMING.step_s)
    return well._replace(label=np.where(np.isnan(well.label), np.nan, label))


def _shuffle(origins: Array, rng: np.random.Generator) -> Split:
    cuts = np.ceil(len(origins) * np.cumsum([TEST_SHARE, VALIDATION_SHARE])).astype(int)
    test, validation, train = map(np.sort, np.split(rng.permutation(origins), cuts))
    return Split(train, validation, test)


def _train_on(well: Well, rows: Array) -> Well:
    return well._replace(split=well.split._replace(train=rows))
