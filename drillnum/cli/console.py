"""Where commands write: results to standard output or a file, progress and notices to standard error."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import IO, Any

from drillnum._base.atomic import atomic_write
from drillnum._base.errors import InputError
from drillnum._base.types import Progress
from drillnum.cli.streams import notice as notice
from drillnum.io.file_names import WORKBOOK_SUFFIXES, is_table_name

_REDRAW_SECONDS = 0.1


def open_output(path: str | None) -> AbstractContextManager[IO[Any]]:
    """Open `path` for text that appears whole or not at all; None and "-" mean standard output."""
    return nullcontext(sys.stdout) if path in (None, "-") else atomic_write(str(path))


def check_output(path: str | None, inputs: Sequence[str | None] = ()) -> None:
    """Refuse, before any long work, an output file that cannot be written or that is, or would become, an input."""
    if path is None or path == "-":
        return
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), folder)
    if os.path.isdir(path):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if not os.access(place := path if os.path.exists(path) else folder, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), place)
    for other in filter(os.path.exists, ["/dev/stdin" if name == "-" else name for name in inputs if name]):
        if os.path.isfile(path) and os.path.samefile(path, other):
            raise InputError(f"{path} is also an input, and writing there would destroy it. Name another output file.")
        if is_table_name(path) and os.path.samefile(folder, other):
            raise InputError(f"{path} is in {other}, whose tables are all read as one well. Write it somewhere else.")
    if path.lower().endswith((".gz", *WORKBOOK_SUFFIXES)):
        raise InputError(f"{path}: drillnum writes no workbooks or gzip. Name a plain file; a spreadsheet opens .csv.")


def check_model_output(path: str, inputs: Sequence[str | None]) -> None:
    """As `check_output`, for a model. With its name forgotten, as in `-o *.csv`, it would replace a table."""
    from zipfile import is_zipfile

    check_output(path, inputs)
    if path == "-":
        raise InputError("A model cannot go to standard output. Give -o a file name, such as model.npz.")
    if is_table_name(path) and os.path.isfile(path) and not is_zipfile(path):
        raise InputError(f"The model would replace the table {path}. Give -o another name, such as model.npz.")


def check_report(path: str | None, inputs: Sequence[str | None], outputs: Sequence[str | None]) -> None:
    """As `check_output`, for a page that must not replace the command's other outputs either."""
    check_output(path, inputs)
    if path == "-" or (path and os.path.realpath(path) in [os.path.realpath(other) for other in outputs if other]):
        raise InputError(f"The report cannot go to {path}, which takes other output. Name a file of its own.")


@contextmanager
def progress_line(title: str) -> Iterator[Progress]:
    """Yield a callback that keeps one line up to date on a terminal, and is silent elsewhere."""
    on_terminal = sys.stderr.isatty()
    began, drawn = time.monotonic(), 0.0

    def draw(done: float, total: float, note: str) -> None:
        nonlocal drawn
        now = time.monotonic()
        if not on_terminal or now - drawn < _REDRAW_SECONDS or total <= 0:
            return
        drawn = now
        left = f", {format_duration((now - began) * max(total - done, 0) / done)} left" if done > 0 else ""
        line = f"{title}: {done / total:.0%}{left}  {note}"[: shutil.get_terminal_size().columns - 1]
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def format_duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Align a table as text: the first column to the left and the rest to the right, floats to four figures."""
    cells = [list(header), *([f"{v:.4g}" if isinstance(v, float) else str(v) for v in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in cells
    )
