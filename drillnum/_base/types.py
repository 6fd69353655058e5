"""Type names shared by all layers."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
FilePath: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[float, float, str], None]  # work done, work in all, a short note
