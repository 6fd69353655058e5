from drillnum._base.types import Array
from drillnum.reference.monitor import Settings

def new_state() -> Array: ...
def push(
    flat: Array, settings: Settings, time: Array, values: Array, status: Array
) -> tuple[Array, Array, Array, Array]: ...
