"""Filtration: the filtrate model, outlier screening and the analyses of [FV]."""

from drillnum.filtration.inputs import LastTest

__all__ = ["LastTest"]
