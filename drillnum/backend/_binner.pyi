from drillnum._base.types import Array

def push(
    state: Array, step_s: float, hold_bins: int, time: Array, columns: list[Array] | None
) -> tuple[Array, Array, Array]: ...
