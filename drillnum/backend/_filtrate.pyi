from drillnum._base.types import Array
from drillnum.reference.filtrate import Checks, FiltrateSettings

def estimate_filtrate(
    settings: FiltrateSettings, now: Checks, last_ml: Array, last: Checks
) -> tuple[Array, Array, Array]: ...
