"""What every model shares: settings held by the constructor, and saving and loading without pickle."""

import inspect
import sys
from typing import Any, ClassVar, Self

import numpy as np

import drillnum
from drillnum._base.archive import read_archive, write_archive
from drillnum._base.errors import InputError, NotFittedError
from drillnum._base.types import FilePath


class Model:
    """A constructor only stores its arguments; `fit` sets the attributes that `_saved` names.

    Saved attributes are JSON values, tuples, arrays and other public models, nested freely. Their names are part
    of the file format. `trained_on_`, a dict that describes the training data, is among them in every predictor.
    """

    _saved: ClassVar[tuple[str, ...]]
    _layout: ClassVar[dict[str, str]] = {}  # written into the file for whoever reads its arrays without drillnum

    def _check_saved(self) -> None:
        """Raise InputError unless the loaded attributes agree with the settings and with each other."""
        raise NotImplementedError

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change constructor arguments; they take effect at the next `fit`."""
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise InputError(f"Invalid parameter {name!r} for {type(self).__name__}. It has: {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def copy_with(self, **params: Any) -> Self:
        """Return an unfitted model with the same settings, but for `params`."""
        return type(self)(**self.get_params()).set_params(**params)

    def save(self, path: FilePath) -> None:
        """Write the fitted model to `path`, atomically. `drillnum.load` opens it."""
        write_archive(path, {"written_by": f"drillnum {drillnum.__version__}", "model": _pack(self)})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._saved[0])

    def _check_fitted(self) -> None:
        if not hasattr(self, self._saved[0]):
            # scikit-learn's tools catch only its own class, so raise that one where it is in use.
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first, or load a saved model.")

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(defaults[k].default))
        return f"{type(self).__name__}({', '.join(changed)})"


def load(path: FilePath) -> Any:
    """Open a model written by `save`. Its checksum, version and shapes are checked first."""
    return read_archive(path, lambda content: _unpack(content["model"]))


def _pack(value: Any) -> Any:
    if isinstance(value, Model):
        value._check_fitted()
        kind = next(cls.__name__ for cls in type(value).__mro__ if cls.__name__ in drillnum.__all__)
        fitted = {name: getattr(value, name) for name in value._saved}
        packed = {"$model": kind, "settings": _pack(value.get_params()), "fitted": _pack(fitted)}
        return packed | ({"layout": value._layout} if value._layout else {})
    if isinstance(value, dict):
        return {key: _pack(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(_pack(item) for item in value)
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None  # a generator given as random_state has been used up: no seed describes it
    return value


def _unpack(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_unpack(item) for item in value)
    if not isinstance(value, dict):
        return value
    if "$model" not in value:
        return {key: _unpack(item) for key, item in value.items()}
    kind = getattr(drillnum, value["$model"], None)
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise InputError(f"it holds a {value['$model']!r}, which this drillnum does not know")
    model = kind(**_unpack(value["settings"]))
    for name in kind._saved:
        setattr(model, name, _unpack(value["fitted"][name]))
    model._check_saved()
    return model
