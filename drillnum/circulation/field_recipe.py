"""Training examples for the field recipe.

A few days of logs hold only some dozens of independent ramps and flowbacks, which a network would learn by heart.
So it sees each well many times over, played faster or slower, with a larger or smaller pit, and mirrored, beside at
least as many examples from simulated rigs.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from drillnum._base.types import Array
from drillnum.circulation.wells import Framing, Well
from drillnum.datasets import simulate_well
from drillnum.preprocess.inputs import FieldInputs
from drillnum.preprocess.windows import Examples, full_windows, stack_windows
from drillnum.reference.field_inputs import CHANNELS, answer_gain
from drillnum.reference.interval import QUANTILES

NETWORK = {"hidden": (16,), "epochs": 2, "learning_rate": 8e-3, "final_learning_rate": 0.0, "quantiles": QUANTILES}
SEARCH_EPOCHS = (1, 6, 1)  # the paper's 50 to 200 would overfit
SIMULATED_RIGS = 48
DRAWS_PER_BIN = 4  # examples in an epoch for each bin of a log

_DAY = 4320  # bins of 20 s: the length of a simulated log, and of the pieces that long logs are cut into
_LEAST_SIMULATED = 128_000  # examples, so that one short log still gives a sound model
_ROW_BUDGET = 500_000  # of all copies together
# The least, then the greatest, factors on (speed, volume). Simulated rigs differ already, but their crews are brisk.
_LOG_FACTORS = np.array([[1 / 4, 1 / 5], [4, 5]])
_SIMULATED_FACTORS = np.array([[1 / 5, 1 / 1.5], [1.5, 1.5]])
_PIT_ONLY_SHARE = 0.1  # of copies, so that losing the other channels is nothing new


def simulated_tables(inputs: FieldInputs, rng: "np.random.Generator") -> list[Array]:
    """Return bins of the recipe's channels from different simulated rigs, each with one pump signal.

    Every second rig has further mud movements laid over its pit volume.
    """
    tables = []
    for index, seed in enumerate(rng.integers(2**31, size=SIMULATED_RIGS)):
        signal = str(rng.choice(["standpipe_pressure", "flow_in", "flow_out"], p=[0.8, 0.1, 0.1]))
        hours = _DAY * inputs.step_s / 3600
        log = simulate_well(hours, step_s=inputs.step_s, random_state=int(seed), channels=("pit_volume", signal)).log
        table = np.full((len(log), len(CHANNELS) + inputs.extras), np.nan)
        for name, values in log.channels.items():
            table[:, CHANNELS.index(name)] = values
        if index % 2:
            table[:, 0] += _mud_movements(len(log), inputs.step_s, rng)
        tables.append(table)
    return tables


def training_examples(
    tables: Sequence[Array],
    simulated: Sequence[Array],
    inputs: FieldInputs,
    framing: Framing,
    rng: "np.random.Generator",
) -> Examples:
    """Draw one epoch of examples from altered copies of `tables` (bins, channels) and from the simulated rigs."""
    bins = sum(map(len, tables))
    copies = min(max(_ROW_BUDGET // bins, 4), 24)
    each_rig = max(DRAWS_PER_BIN * bins, _LEAST_SIMULATED) // len(simulated)

    def sources() -> Iterator[tuple[Array, int, Array]]:
        for table in tables:
            for piece in np.array_split(table, max(len(table) // _DAY, 1)):
                for _ in range(copies):
                    yield piece, math.ceil(DRAWS_PER_BIN * len(piece) / copies), _LOG_FACTORS
        for table in simulated:
            yield table, each_rig, _SIMULATED_FACTORS

    parts = []
    for index, (table, draws, factors) in enumerate(sources()):
        speed, size = np.exp(rng.uniform(*np.log(factors)))
        copy = _replayed(table, speed)
        copy[:, 0] *= size
        if rng.random() < _PIT_ONLY_SHARE:
            copy[:, 1:] = np.nan
        ends = np.flatnonzero(full_windows(copy[:, 0], framing.window + framing.horizon))
        if len(ends):
            origins = np.sort(rng.choice(ends, draws)) - framing.horizon
            change = copy[origins + framing.horizon, 0] - copy[origins, 0]
            rows, units = inputs.rows(inputs.new_state(), copy)
            if index % 2:
                rows, change = inputs.mirror(rows), -change
            parts.append((rows, origins, change, units[origins]))
    return _examples(parts, framing)


def validation_examples(wells: Sequence[Well], inputs: FieldInputs, framing: Framing) -> Examples:
    """Return the wells' validation parts, unaltered."""
    parts = []
    for well in wells:
        rows, units = inputs.rows(inputs.new_state(), well.bins.values)
        origins = well.split.validation
        parts.append((rows, origins, well.label[origins], units[origins]))
    return _examples(parts, framing)


def _mud_movements(bins: int, step_s: float, rng: "np.random.Generator") -> Array:
    """The volume moved by a busy crew: steady ramps and pauses, lasting minutes on some rigs and an hour on others.

    A simulated rig alone moves mud so seldom that a network would trust every ramp to go on.
    """
    usual_s = math.exp(rng.uniform(math.log(200), math.log(2400)))
    lasting_s = usual_s * rng.lognormal(0, 0.8, bins)
    ends = np.cumsum(np.maximum(lasting_s, step_s))
    m3_per_s = rng.choice([-1, 0, 0, 1], bins) * rng.lognormal(math.log(9 / 3600), 1, bins) * np.sqrt(600 / lasting_s)
    return step_s * m3_per_s[np.searchsorted(ends, step_s * np.arange(bins))].cumsum()


def _replayed(table: Array, speed: float) -> Array:
    """Resample the rows as if time ran `speed` times as fast. No gap in the pit volume is skipped over."""
    rows, positions = np.arange(len(table)), np.arange(0, len(table) - 1, speed)
    copy = np.full((len(positions), table.shape[1]), np.nan)
    for column in np.flatnonzero(~np.isnan(table).all(axis=0)):
        copy[:, column] = np.interp(positions, rows, table[:, column])
    gaps = np.isnan(table[:, 0]).cumsum()[positions.astype(np.intp)]
    copy[np.diff(gaps, prepend=0) > 0, 0] = np.nan
    return copy


def _examples(parts: Sequence[tuple[Array, Array, Array, Array]], framing: Framing) -> Examples:
    """Put each label in its bin's unit, and weight it by that unit so that the loss is still in m3."""
    rows, origins, changes, units = zip(*parts, strict=True)
    unit = np.concatenate(units) * answer_gain(framing.horizon * framing.step_s)
    return Examples(stack_windows(rows, origins, framing.window), np.concatenate(changes) / unit, unit / unit.mean())
