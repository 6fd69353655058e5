"""Lazy imports of optional packages."""

from importlib import import_module
from typing import Any

from drillnum._base.errors import MissingExtraError


def require(module: str, extra: str, purpose: str) -> Any:
    """Import `module`, or say in one line which extra `purpose` needs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra: in drillnum's source folder, run pip install '.[{extra}]'."
        ) from error
