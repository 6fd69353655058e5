"""Open a file, a folder or a frame, and hand it to the parser of its format."""

import gzip
import io
import os
import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

from drillnum._base.errors import InputError, RigFileError
from drillnum.io import limits
from drillnum.io.delimited import read_delimited
from drillnum.io.file_names import SUFFIXES, is_table_name
from drillnum.io.frames import read_frame
from drillnum.io.las import read_las
from drillnum.io.options import Options
from drillnum.io.table import Table
from drillnum.io.wits import read_wits, starts_frame
from drillnum.io.witsml import read_witsml
from drillnum.io.workbook import read_workbook

_CHUNK = 2**18
_LINES_CHUNK = 2**20
_PACKED_CHUNK = 2**13
_READ_AHEAD = 2 * limits.PACKING_RATIO_FROM  # so that too tight a packing shows before any parsing
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def source_names(source: Any) -> list[str]:
    """A source's name without its extensions, then the longer spellings a profile may use."""
    path = source if isinstance(source, str | os.PathLike) else None
    if isinstance(source, io.IOBase) and isinstance(getattr(source, "name", None), str):
        path = source.name  # type: ignore[attr-defined]
    if path is None:
        return ["data"]
    names = [os.path.basename(os.path.abspath(path)).strip("<>")]
    while not os.path.isdir(path) and Path(names[0]).suffix.lower() in (".gz", *SUFFIXES):
        names.insert(0, Path(names[0]).stem)
    return names


def source_origin(source: Any, options: Options) -> str:
    """A source as messages name it."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else options.well


def open_tables(
    source: Any, options: Options, notes: list[str], extras: Collection[str] = ()
) -> Generator[Table, None, None]:
    """Every table in `source`. Read each before taking the next."""
    if isinstance(source, io.TextIOBase):
        yield from _text_tables(source, options.well, options, extras)
    elif isinstance(source, io.IOBase):
        yield from _file_tables(source, options.well, options, extras)
    elif not isinstance(source, str | os.PathLike):
        yield read_frame(source, options.well)
    elif os.path.isdir(source):
        for path in _folder_files(Path(source), notes):
            yield from _file_tables(path, str(path), options, extras)
    else:
        yield from _file_tables(source, os.fspath(source), options, extras)


def _folder_files(folder: Path, notes: list[str]) -> list[Path]:
    try:
        entries = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "~$")))
    except OSError as error:
        raise InputError(f"{folder}: cannot list the folder: {error.strerror}.") from error
    files = [path for path in entries if path.is_file() and path.stat().st_size and is_table_name(path.name)]
    if not files:
        raise RigFileError(
            f"{folder}: the folder itself holds no file ending in {', '.join(SUFFIXES)}, with or "
            "without .gz. Name a file, or a folder of one well's files."
        )
    skipped = [path.name for path in sorted(set(entries) - set(files))]
    if skipped:
        notes.append(f"{folder}: not read, being empty or no table: {', '.join(skipped[:10])}")
    return files


class _Unpacked(io.RawIOBase):
    """The bytes of a file, unpacked if it is gzip, with faults and limits as our errors."""

    def __init__(self, file: IO[bytes], origin: str) -> None:
        self._origin = origin
        self._packed = _Counted(file)
        self._reader = gzip.GzipFile(fileobj=self._packed, mode="rb") if self._packed.is_gzip else self._packed
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._reader.read(len(buffer))
        except (OSError, EOFError, zlib.error) as error:
            raise RigFileError(f"{self._origin}: the file is cut or damaged ({error}). Copy it again.") from error
        self._size += len(data)
        allowed = max(limits.PACKING_RATIO_FROM, limits.MAX_PACKING_RATIO * self._packed.count)
        if self._packed.is_gzip and self._size > min(allowed, limits.MAX_UNPACKED):
            raise RigFileError(
                f"{self._origin}: the file unpacks past the limit ({limits.MAX_PACKING_RATIO} times "
                f"its size, or {limits.MAX_UNPACKED >> 30} GiB). If it is a log, unpack it first."
            )
        buffer[: len(data)] = data
        return len(data)


class _Counted(io.RawIOBase):
    """A file that may not be seekable, with its first bytes in view and a count of those read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.head = file.read(2)
        self.is_gzip = self.head == b"\x1f\x8b"
        self.count = 0

    def read(self, size: int = -1) -> bytes:
        data = self.head[self.count :][:size]
        most = _PACKED_CHUNK if self.is_gzip else size  # so that the count keeps up with the unpacking
        data += self._file.read(min(size, most) - len(data))
        self.count += len(data)
        return data


def _file_tables(source: Any, origin: str, options: Options, extras: Collection[str]) -> Iterator[Table]:
    with ExitStack() as stack:
        try:
            file = source if isinstance(source, io.IOBase) else stack.enter_context(open(source, "rb"))
            stream = io.BufferedReader(_Unpacked(file, origin), _READ_AHEAD)  # type: ignore[arg-type]
        except OSError as error:
            raise InputError(f"{origin}: cannot open the file: {error.strerror}.") from error
        head = stream.peek(1)[:1024]
        if head.startswith(b"PK") and b".npy" in head[:100]:
            raise RigFileError(f"{origin} is a saved model or NumPy archive, not a table. Check the arguments' order.")
        if head.startswith(_WORKBOOK_SIGNATURES):
            yield read_workbook(stream.read(limits.MAX_WORKBOOK_UNPACKED), origin, options)
        elif _is_xml(head, origin):
            yield from read_witsml(iter(lambda: stream.read(_CHUNK), b""), origin)
        else:
            text = io.TextIOWrapper(stream, options.encoding or "utf-8-sig", newline="")
            yield from _text_tables(text, origin, options, extras)


def _is_xml(head: bytes, origin: str) -> bool:
    """XML declares its own encoding, so it goes to its parser as bytes."""
    named = origin.lower().removesuffix(".gz").endswith((".xml", ".witsml"))
    return named or head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<?xml", b"<log", b"<!"))


def _line_batches(text: io.TextIOBase, origin: str) -> Iterator[list[str]]:
    done = 0
    try:
        while chunk := text.read(_LINES_CHUNK if done else _CHUNK // 2):
            chunk += text.readline(limits.MAX_LINE + 1)
            lines = io.StringIO(chunk if done else chunk.lstrip("\ufeff"), newline="").readlines()
            if max(map(len, lines), default=0) > limits.MAX_LINE:
                line = done + 1 + max(range(len(lines)), key=lambda i: len(lines[i]))
                raise RigFileError(
                    f"{origin}, line {line}: the line is past the limit of {limits.MAX_LINE:,} "
                    "characters. A table has one row to a line."
                )
            if not done and chunk[:200].count("\0") > 2:
                raise UnicodeError("it holds zero bytes")
            done += len(lines)
            yield lines
    except UnicodeError as error:
        raise RigFileError(
            f"{origin}: the file is not {getattr(text, 'encoding', None) or 'plain'} text "
            f"({getattr(error, 'reason', error)}). Name its encoding with --encoding, such as "
            "cp1252, gb18030 or utf-16."
        ) from error


def _text_tables(text: io.TextIOBase, origin: str, options: Options, extras: Collection[str]) -> Iterator[Table]:
    rest = _line_batches(text, origin)
    head = next(rest, [])
    batches = chain([head], rest)
    first = next((line.lstrip() for line in head if line.strip()[:1] not in "#"), "")
    if first[:2].upper() in ("~V", "~W", "~C"):
        yield read_las(batches, origin)
    elif any(map(starts_frame, head[: limits.MAX_FRAME_ITEMS])):
        yield read_wits(batches, origin, options, extras)
    else:
        yield read_delimited(batches, origin, options)
