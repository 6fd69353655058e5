"""Population optimizers for any objective over a box."""

from drillnum.optimize.core import METHODS, Optimizer, OptimizeResult
from drillnum.optimize.driver import minimize

__all__ = ["METHODS", "OptimizeResult", "Optimizer", "minimize"]
