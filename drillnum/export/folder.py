"""Write an export into a folder that may hold other people's files."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from drillnum._base.atomic import atomic_write
from drillnum._base.errors import InputError

MANIFEST = "SHA256SUMS"  # in the format of sha256sum, after a first line that marks it as ours
_MARK = "# written by drillnum export"


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Write all of `files`, or none if that would replace anything but an untouched file of an earlier export."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a C export is a folder. Name a folder.")
    contents = {name: text.encode() for name, text in files.items()}
    sums = _earlier_sums(folder)
    others = [name for name in sums if name.endswith("_model.c") and name not in files and (folder / name).exists()]
    if others:
        raise InputError(f"{folder} holds the export {others[0]}, with another prefix. Give each its own folder.")
    in_the_way = [name for name, content in contents.items() if not _is_free(folder, name, content, sums.get(name))]
    if not sums and os.path.lexists(folder / MANIFEST):
        in_the_way.append(MANIFEST)
    if in_the_way:
        raise InputError(
            f"{folder} holds files that the export would replace, and that are yours or have been edited: "
            f"{', '.join(in_the_way)}. Nothing was written. Move them away, or name another folder."
        )
    sums |= {name: _sum(content) for name, content in contents.items()}
    contents[MANIFEST] = "\n".join([_MARK, *(f"{sums[name]}  {name}" for name in sorted(sums)), ""]).encode()
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / name, "wb") as file:
            file.write(content)


def _earlier_sums(folder: Path) -> dict[str, str]:
    manifest = folder / MANIFEST
    lines = manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else []
    return {line[66:]: line[:64] for line in lines[1:]} if lines[:1] == [_MARK] else {}


def _is_free(folder: Path, name: str, content: bytes, earlier_sum: str | None) -> bool:
    path = folder / name
    if os.path.lexists(path):
        return path.is_file() and _sum(path.read_bytes()) in (earlier_sum, _sum(content))
    return all(above.is_dir() or not os.path.lexists(above) for above in path.parents[: name.count("/")])


def _sum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
