"""The experiments of the filtration paper [FV]."""

from drillnum.reproduction.filtration.plan import filtration_study

__all__ = ["filtration_study"]
