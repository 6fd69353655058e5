"""Find the compiled bridges, which an install without a compiler lacks."""

import os
from importlib import import_module
from typing import Any

_bridges: dict[str, Any] = {}


def requested_kernel() -> str:
    """Return the user's choice of kernel table from DRILLNUM_KERNEL, or "" to take the fastest."""
    return os.environ.get("DRILLNUM_KERNEL", "").strip().lower()


def compiled(name: str) -> Any:
    """Return the bridge `name`, or None where the NumPy reference is to run instead."""
    if requested_kernel() == "numpy":
        return None
    if name not in _bridges:
        try:
            _bridges[name] = import_module(f"drillnum.backend.{name}")
        except ModuleNotFoundError:
            _bridges[name] = None
    return _bridges[name]
