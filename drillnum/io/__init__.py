"""Readers for rig logs and mud checks, and the CSV writers. Each loads when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from drillnum.io.logs import read_log
    from drillnum.io.mud import read_mud_checks
    from drillnum.io.writers import write_csv, write_log, write_mud_checks

__all__ = ["read_log", "read_mud_checks", "write_csv", "write_log", "write_mud_checks"]

_MODULES = {
    "read_log": "logs",
    "read_mud_checks": "mud",
    "write_csv": "writers",
    "write_log": "writers",
    "write_mud_checks": "writers",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
