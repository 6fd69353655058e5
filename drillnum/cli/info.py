"""Show the version, and which kernels are in use. DRILLNUM_KERNEL chooses another table, or "numpy"."""

import argparse
import platform

import numpy as np

from drillnum import __version__
from drillnum._base.threads import resolve_jobs
from drillnum.backend.loader import requested_kernel
from drillnum.backend.tables import available_tables, select_table

EXAMPLE = "DRILLNUM_KERNEL=scalar drillnum info"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command takes no arguments."""


def run(args: argparse.Namespace) -> None:
    table = select_table(np.float32)
    print(f"drillnum {__version__} on Python {platform.python_version()}, NumPy {np.__version__}")
    if table:
        print(f"kernel: {table.name} (compiled; this processor runs {', '.join(available_tables())})")
    elif requested_kernel() == "numpy":
        print("kernel: numpy (chosen by DRILLNUM_KERNEL)")
    else:
        print("kernel: numpy (the C extension is not built; reinstall with a C compiler for full speed)")
    print(f"cores: {resolve_jobs(-1)}")
