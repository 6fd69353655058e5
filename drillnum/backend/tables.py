"""Choose the kernel table: the fastest that this processor runs, unless DRILLNUM_KERNEL names another."""

from typing import TYPE_CHECKING, Any

from drillnum._base.errors import DrillnumError, InputError
from drillnum._base.validation import check_choice
from drillnum.backend.loader import compiled, requested_kernel

if TYPE_CHECKING:
    from drillnum.backend._kernels import Table


def available_tables() -> tuple[str, ...]:
    """Name the compiled tables that run here, fastest first; none where NumPy is in use."""
    bridge = compiled("_kernels")
    return bridge.TABLES if bridge else ()


def select_table(dtype: Any, backend: str = "auto") -> "Table | None":
    """Return the table for `dtype`, or None where the NumPy reference is to run."""
    check_choice(backend, "backend", ("auto", "compiled", "numpy"))
    if backend == "numpy":
        return None
    tables, requested = available_tables(), requested_kernel()
    if requested not in ("", "numpy", *tables):
        choices = ", ".join((*tables, "numpy"))
        raise InputError(
            f"DRILLNUM_KERNEL is {requested!r}, which does not run here. Unset it, or use one of: {choices}."
        )
    if tables:
        return compiled("_kernels").Table(requested or tables[0], dtype)
    if backend == "compiled":
        cause = "DRILLNUM_KERNEL is 'numpy'" if requested else "drillnum was installed without a C compiler"
        raise DrillnumError(f"backend is 'compiled', but {cause}. Change that, or use backend='auto'.")
    return None
