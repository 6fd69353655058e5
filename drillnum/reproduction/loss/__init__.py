"""The experiments of the lost-circulation paper [LC]."""

from drillnum.reproduction.loss.plan import loss_study

__all__ = ["loss_study"]
