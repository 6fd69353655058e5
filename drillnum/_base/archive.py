"""The file format of models and checkpoints: an .npz of plain arrays and one checksummed JSON header."""

import hashlib
import json
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np

from drillnum._base.atomic import atomic_write
from drillnum._base.errors import InputError, ModelFileError
from drillnum._base.types import Array, FilePath

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2**30
_HEADER = "header"


def digest(*parts: Any) -> str:
    """Return the SHA-256 of arrays (type, shape and bytes) and JSON values."""
    sha = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            sha.update(f"{part.dtype.str}{part.shape}".encode())
            sha.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            sha.update(json.dumps(part, sort_keys=True).encode())
    return sha.hexdigest()


def write_archive(path: FilePath, content: Any) -> None:
    """Write nested dicts, lists, tuples, JSON scalars and arrays, atomically."""
    arrays: dict[str, Any] = {}
    tree = _encode(content, "", arrays)
    header = {"format_version": FORMAT_VERSION, "content": tree, "sha256": _checksum(tree, arrays)}
    arrays[_HEADER] = np.frombuffer(json.dumps(header, indent=1).encode(), np.uint8)
    with atomic_write(path, "wb") as file:
        np.savez(file, **arrays)


def read_archive(
    path: FilePath,
    build: Callable[[Any], Any] = lambda content: content,
    remedy: str = "Copy it again from its source, or train anew.",
) -> Any:
    """Return `build` of what `write_archive` stored. A fault in either becomes one ModelFileError."""
    with open(path, "rb") as file:
        try:
            arrays = _read_arrays(file)
            header = json.loads(arrays.pop(_HEADER).tobytes())
            if header["format_version"] > FORMAT_VERSION:
                raise ModelFileError(
                    f"{path} has format version {header['format_version']}, and this drillnum reads up to "
                    f"version {FORMAT_VERSION}. Upgrade drillnum."
                )
            if header["sha256"] != _checksum(header["content"], arrays):
                raise InputError("its checksum does not match, so it was altered after saving")
            return build(_decode(header["content"], arrays))
        except ModelFileError:
            raise
        except Exception as error:  # damaged bytes fail in the ZIP, NumPy and JSON readers in many ways
            cause = (
                str(error).rstrip(".")
                if isinstance(error, InputError)
                else f"it is cut short, damaged or another kind of file ({error!r})"
            )
            raise ModelFileError(f"{path} cannot be opened: {cause}. {remedy}") from error


def _read_arrays(file: Any) -> dict[str, Array]:
    if file.read(2) != b"PK":
        raise InputError("it is not a file that drillnum saved; check the order of the arguments")
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError("it unpacks to more than 1 GiB")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
        }


def _checksum(tree: Any, arrays: dict[str, Array]) -> str:
    return digest(tree, *(arrays[name] for name in sorted(arrays)))


def _encode(value: Any, place: str, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            raise InputError(f"{place} is an array of Python objects, which a model file cannot hold.")
        name = f"{len(arrays)}{place}"
        arrays[name] = np.asarray(value, order="C")
        return {"$array": name}
    if isinstance(value, dict):
        return {
            "$dict": {
                key: _encode(item, f".{key}" if key.isascii() and key.isidentifier() else place, arrays)
                for key, item in value.items()
            }
        }
    if isinstance(value, tuple):
        return {"$tuple": _encode(list(value), place, arrays)}
    if isinstance(value, list):
        return [_encode(item, place, arrays) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"{place.lstrip('.')} is a {type(value).__name__}, which a model file cannot hold. Set it to a plain value."
    )


def _decode(tree: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(tree, list):
        return [_decode(item, arrays) for item in tree]
    if not isinstance(tree, dict):
        return tree
    if "$array" in tree:
        return arrays[tree["$array"]]
    if "$tuple" in tree:
        return tuple(_decode(tree["$tuple"], arrays))
    return {key: _decode(item, arrays) for key, item in tree["$dict"].items()}
