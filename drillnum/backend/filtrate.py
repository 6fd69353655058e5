"""Run the filtrate step in C where that is built, and in NumPy otherwise."""

from drillnum._base.types import Array
from drillnum.backend.loader import compiled
from drillnum.reference import filtrate as reference
from drillnum.reference.filtrate import Checks, FiltrateSettings


def estimate_filtrate(
    settings: FiltrateSettings, now: Checks, last_ml: Array, last: Checks
) -> tuple[Array, Array, Array]:
    """See `reference.filtrate.estimate_filtrate`. Arrays must be C-ordered float64."""
    return (compiled("_filtrate") or reference).estimate_filtrate(settings, now, last_ml, last)
