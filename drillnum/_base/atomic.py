"""Replace a file all at once, so that a crash or a full disk leaves the old one whole."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from drillnum._base.types import FilePath


@contextmanager
def atomic_write(path: FilePath, mode: str = "w") -> Iterator[IO[Any]]:
    """Open a draft beside `path` ("w" for UTF-8 text, "wb" for bytes) that takes its place on success."""
    text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must not be replaced
        with open(path, mode, **text) as file:
            yield file
        return
    target = os.path.realpath(path)
    draft = f"{target}.{os.urandom(4).hex()}.part"
    try:
        with open(draft, mode, **text) as file:
            if os.path.exists(target):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.filename in (None, draft):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            os.unlink(draft)
