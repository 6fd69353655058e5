"""Drilling-fluid prediction from scratch: pit-volume forecasts, loss and kick alarms, and filtrate volume.

Citations in the source: [LC] is the lost-circulation paper (Processes 2023, 11, 2763) and [FV] the
filtration-volume paper (Applied Sciences 2024, 14, 9035).
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name's module is imported on first use, so a program pays only for what it runs.
_HOMES = {
    "BiLSTMRegressor": "models.bilstm",
    "RBFRegressor": "models.rbf",
    "MELMRegressor": "models.melm",
    "GaussianProcessRegressor": "models.gaussian_process",
    "MinMaxScaler": "preprocess.scaling",
    "LossForecaster": "circulation.forecaster",
    "Monitor": "circulation.monitor",
    "FiltrationModel": "filtration.model",
    "read_log": "io",
    "read_mud_checks": "io",
    "Log": "_base.records",
    "MudChecks": "_base.records",
    "Windows": "_base.windows",
    "load": "_base.model",
    "DrillnumError": "_base.errors",
    "InputError": "_base.errors",
    "DivergedError": "_base.errors",
    "MissingExtraError": "_base.errors",
    "ModelFileError": "_base.errors",
    "RigFileError": "_base.errors",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from drillnum._base.errors import DivergedError as DivergedError
    from drillnum._base.errors import DrillnumError as DrillnumError
    from drillnum._base.errors import InputError as InputError
    from drillnum._base.errors import MissingExtraError as MissingExtraError
    from drillnum._base.errors import ModelFileError as ModelFileError
    from drillnum._base.errors import RigFileError as RigFileError
    from drillnum._base.model import load as load
    from drillnum._base.records import Log as Log
    from drillnum._base.records import MudChecks as MudChecks
    from drillnum._base.windows import Windows as Windows
    from drillnum.circulation.forecaster import LossForecaster as LossForecaster
    from drillnum.circulation.monitor import Monitor as Monitor
    from drillnum.filtration.model import FiltrationModel as FiltrationModel
    from drillnum.io import read_log as read_log
    from drillnum.io import read_mud_checks as read_mud_checks
    from drillnum.models.bilstm import BiLSTMRegressor as BiLSTMRegressor
    from drillnum.models.gaussian_process import GaussianProcessRegressor as GaussianProcessRegressor
    from drillnum.models.melm import MELMRegressor as MELMRegressor
    from drillnum.models.rbf import RBFRegressor as RBFRegressor
    from drillnum.preprocess.scaling import MinMaxScaler as MinMaxScaler


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'drillnum' has no attribute {name!r}")
    return getattr(import_module(f"drillnum.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
