"""What differs from one simulated rig to the next."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Rig:
    """The fixed properties of a simulated rig, in SI. Change one with `dataclasses.replace`."""

    start_depth: float
    hole_area: float
    steel_area: float  # of the pipe's wall: the mud that one metre of open pipe displaces
    penetration_rate: float  # at the start depth
    flow: float  # while drilling
    pressure: float  # at the standpipe, at that flow
    density: float
    pit_volume: float
    flowback: float  # mud held in the lines and shakers at that flow
    flowback_time: float  # time constant of its draining
    ballooning: float  # mud that the formation takes with pumps on and gives back with pumps off
    has_trip_tank: bool  # without one, a trip's displacement goes straight to the active pits
    pit_noise: float  # from one reading to the next
    pit_wander: float  # agitators and foam, over minutes
    pit_resolution: float
    heave: float  # amplitude of the swell as the pit sensors see it; zero on land
    heave_period: float
    flow_out_gain: float  # return-flow meters are never calibrated like the pumps
    flow_out_noise: float  # as a share of the reading


def random_rig(random_state: int = 0) -> Rig:
    """Draw a rig. The ranges span land rigs in slim hole to floaters in 12.25 in hole."""
    rng = np.random.default_rng([random_state, 0])

    def spread(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    diameter = float(rng.choice([6.0, 8.5, 8.5, 12.25])) * 0.0254
    hole_area = np.pi / 4 * diameter**2
    flow = diameter * rng.uniform(0.10, 0.16)
    floating = rng.random() < 0.25
    flowback = flow * (spread(90, 200) if floating else spread(25, 110))
    return Rig(
        start_depth=rng.uniform(900, 4000),
        hole_area=hole_area,
        steel_area=0.0024 if diameter < 0.2 else 0.0036,
        penetration_rate=spread(8, 30) / 3600,
        flow=flow,
        pressure=rng.uniform(10e6, 28e6),
        density=rng.uniform(1100, 1900),
        pit_volume=rng.uniform(60, 120) * (2 if floating else 1),
        flowback=flowback,
        flowback_time=spread(70, 150) if floating else spread(35, 110),
        ballooning=rng.uniform(0.3, 1.2) if rng.random() < 0.15 else 0.0,
        has_trip_tank=bool(rng.random() < 0.6),
        pit_noise=spread(0.02, 0.12),
        pit_wander=spread(0.02, 0.09) * (1.5 if floating else 1),
        pit_resolution=float(rng.choice([0.001, 0.01, 0.1])),
        heave=rng.uniform(0.1, 0.4) if floating else 0.0,
        heave_period=rng.uniform(6, 18),
        flow_out_gain=rng.uniform(0.85, 1.15),
        flow_out_noise=spread(0.01, 0.12),
    )
