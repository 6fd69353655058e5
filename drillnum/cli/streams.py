"""Standard streams that may be closed or full. It imports nothing slow, as it loads before Ctrl-C is handled."""

import os
import sys
from typing import IO, Any


def notice(text: str) -> None:
    """Tell on standard error. If that is full or gone, the work goes on: a monitor must outlive its log."""
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: IO[Any]) -> None:
    """Send a dead stream to the null device, so that Python's last flush of it does not fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def stand_in_for_closed_streams() -> None:
    """A service may be started with none. Input is then empty and notices are dropped, but results must fail."""
    for name, access, mode in (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))
