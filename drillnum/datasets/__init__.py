"""Seeded, simulated data for the demo, the tests and first trials. All of it is labelled simulated."""

from drillnum.datasets.mud import simulate_mud
from drillnum.datasets.well import Incident, SimulatedWell, simulate_well
from drillnum.datasets.well_rig import Rig, random_rig

__all__ = ["Incident", "Rig", "SimulatedWell", "random_rig", "simulate_mud", "simulate_well"]
