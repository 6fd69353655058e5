"""What a simulated rig's sensors report, given the true state of the well."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from drillnum._base.types import Array
from drillnum.datasets.well_rig import Rig

GRAVITY = 9.81
CHANNELS = (
    "pit_volume", "standpipe_pressure", "casing_pressure", "flow_in", "flow_out", "bit_depth",
    "hole_depth", "block_position", "hookload", "weight_on_bit", "torque", "rotary_speed",
    "rate_of_penetration", "pump_rate", "density_in", "density_out", "trip_tank_volume", "gas",
    "choke_position", "overpull", "pore_pressure", "fracture_pressure",
)  # fmt: skip


def lag(values: Array, time_constant: float, step_s: float) -> Array:
    """First-order lag, at rest on the first value. The recurrence is summed by doubling."""
    keep = float(np.exp(-step_s / time_constant))
    lagged = (1 - keep) * (values - values[0])
    shift = 1
    while shift < len(values) and keep**shift > 1e-12:
        lagged[shift:] += keep**shift * lagged[:-shift]
        shift *= 2
    return np.asarray(lagged + values[0])


@dataclass(frozen=True)
class Truth:
    """The well as it really is, at each time."""

    time: Array
    step_s: float
    control: Callable[[str], Array]
    pit_volume: Array
    trip_tank_volume: Array
    flow_out: Array
    influx: Array  # m3/s from the formation; negative for a loss


class Sensors:
    """One method per channel. Each has its own noise, so leaving one out changes no other."""

    def __init__(self, rig: Rig, truth: Truth, seed: int) -> None:
        self._rig, self._truth, self._seed = rig, truth, seed
        self._control = truth.control
        self._share = truth.control("flow") / rig.flow
        self._rng = np.random.default_rng(seed)

    def read(self, channels: Sequence[str], faults: bool) -> dict[str, Array]:
        """The readings of each channel, with dropouts and spikes if `faults`."""
        readings = {}
        for name in channels:
            self._rng = np.random.default_rng([self._seed, zlib.crc32(name.encode())])
            readings[name] = getattr(self, f"_{name}")()
            if faults:
                self._spoil(name, readings[name])
        return readings

    def _spoil(self, name: str, values: Array) -> None:
        step_s, rng = self._truth.step_s, self._rng
        days = len(values) * step_s / 86400
        for start in rng.integers(0, len(values), rng.poisson(3 * days)):
            values[start : start + int(np.ceil(rng.exponential(40) / step_s))] = np.nan
        if name == "pit_volume":
            spikes = rng.integers(0, len(values), rng.poisson(6 * days))
            values[spikes] += rng.normal(0, 3, len(spikes))

    def _noise(self, size: float) -> Array:
        return self._rng.normal(0, size, len(self._share))

    def _wander(self, size: float, seconds: float) -> Array:
        """Noise of standard deviation `size` that takes `seconds` to change."""
        step_s = self._truth.step_s
        white = self._noise(size / np.sqrt(np.tanh(step_s / seconds / 2)))
        white[0] = 0
        return lag(white, seconds, step_s)

    def _pit_volume(self) -> Array:
        rig, truth = self._rig, self._truth
        swell = rig.heave * np.sin(2 * np.pi * truth.time / rig.heave_period)
        volume = truth.pit_volume + swell * (1 + self._wander(0.3, 120))
        volume += self._noise(rig.pit_noise) + self._wander(rig.pit_wander, 150)
        return np.maximum(np.round(volume / rig.pit_resolution) * rig.pit_resolution, 0)

    def _standpipe_pressure(self) -> Array:
        rig, truth = self._rig, self._truth
        # The annulus carries about a tenth of the friction, and only on the mud that returns.
        returning = np.maximum(self._share + truth.influx / rig.flow, 0) * (self._share > 0)
        friction = 0.9 * self._share**1.8 + 0.1 * returning**1.8
        friction *= 1 + 0.04 * self._control("on_bottom") + self._wander(0.01, 900)
        pressure = rig.pressure * lag(friction, 8, truth.step_s)
        return np.maximum(pressure + 1e5 + self._noise(4e4), 0)

    def _casing_pressure(self) -> Array:
        through_choke = 4e5 * (self._truth.flow_out / self._rig.flow) ** 2
        return np.maximum(through_choke + self._noise(1e4), 0)

    def _choke_position(self) -> Array:
        return np.clip(85 + self._wander(4, 3600), 0, 100)

    def _flow_in(self) -> Array:
        return self._rig.flow * self._share * (1 + self._noise(0.004))

    def _pump_rate(self) -> Array:
        return np.round(self._rig.flow * self._share * 60 / 0.016)  # 16 L a stroke

    def _flow_out(self) -> Array:
        rig = self._rig
        error = self._wander(rig.flow_out_noise, 10) + self._wander(0.015, 3600)
        return np.maximum(self._truth.flow_out * rig.flow_out_gain * (1 + error), 0)

    def _bit_depth(self) -> Array:
        return np.round(self._control("bit_depth"), 2)

    def _hole_depth(self) -> Array:
        return np.round(self._control("hole_depth"), 2)

    def _block_position(self) -> Array:
        return self._control("block") + self._noise(0.01)

    def _rate_of_penetration(self) -> Array:
        return np.asarray(np.gradient(self._control("hole_depth"), self._truth.step_s))

    def _weight_on_bit(self) -> Array:
        return self._control("on_bottom") * (1e5 + self._wander(1.2e4, 120))

    def _overpull(self) -> Array:
        rising = np.gradient(self._control("bit_depth")) < 0
        return np.asarray(rising * np.abs(6e4 + self._wander(2e4, 30)))

    def _hookload(self) -> Array:
        rig = self._rig
        buoyed = 1.3 * rig.steel_area * (7850 - rig.density) * GRAVITY * self._control("bit_depth")
        hanging = buoyed - 1e5 * self._control("on_bottom")
        return 2e5 + hanging * (1 - self._control("in_slips")) + self._noise(5e3)

    def _rotary_speed(self) -> Array:
        return self._control("rotating") * (90 + self._wander(8, 3600) + self._noise(1.5))

    def _torque(self) -> Array:
        drag = 2.0 * self._control("bit_depth") + 4e3 * self._control("on_bottom")
        return self._control("rotating") * drag * (1 + self._wander(0.08, 20))

    def _density_in(self) -> Array:
        return self._rig.density + self._wander(4, 1800) + self._noise(1)

    def _gas_at_surface(self) -> Array:
        """Formation fluid as a share of the returns. It arrives one bottoms-up late."""
        rig, truth = self._rig, self._truth
        bottoms_up = 0.7 * rig.hole_area * rig.start_depth / rig.flow
        arrived = np.interp(truth.time - bottoms_up, truth.time, np.maximum(truth.influx, 0))
        return lag(arrived / rig.flow, 300, truth.step_s)

    def _density_out(self) -> Array:
        cut = 1 - 0.3 * np.minimum(self._gas_at_surface(), 1)
        return (self._rig.density + 10) * cut + self._wander(5, 900) + self._noise(2)

    def _gas(self) -> Array:
        background = 0.005 * np.exp(self._wander(0.4, 1200))
        return np.minimum(background + self._gas_at_surface(), 1)

    def _trip_tank_volume(self) -> Array:
        return self._truth.trip_tank_volume + self._noise(0.005)

    # Both are the well plan's smooth estimates: neither knows where the events are.
    def _pore_pressure(self) -> Array:
        return 0.92 * self._rig.density * GRAVITY * self._control("hole_depth")

    def _fracture_pressure(self) -> Array:
        return 1.2 * self._rig.density * GRAVITY * self._control("hole_depth")
