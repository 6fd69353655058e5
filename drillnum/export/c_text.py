"""Numbers and names as C source. Text that a user chose gets into C only through `string` and `identifier`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from drillnum._base.types import Array

C_TYPES = {"float32": "float", "float64": "double", "int32": "int32_t", "uint64": "size_t"}
_NOT_FINITE = {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}
_PER_LINE = {4: 8, 8: 5}  # numbers on a line, by their bytes
_FIELD_BYTES = 8  # the most that a field or a pointer takes


def literals(values: Array) -> list[str]:
    """Spell each value with the fewest digits that read back as exactly that value."""
    suffix = "f" if values.dtype == np.float32 else ""
    with np.printoptions(legacy=False):  # a caller's legacy mode would drop digits
        return [_NOT_FINITE.get(text) or text + suffix for text in values.ravel().astype(str).tolist()]


def string(text: str) -> str:
    """Quote any text. All but letters, digits and a few safe marks is escaped, so trigraphs cannot form either."""
    escaped = re.sub(rb"[^\w ().-]", lambda match: b"\\%03o" % match[0][0], text.encode(errors="backslashreplace"))
    return f'"{escaped.decode()}"'


def identifier(text: str) -> str:
    """Reduce any text to capitals, digits and underscores."""
    return "_".join(re.findall("[A-Z0-9]+", text.upper()))[:40]


class Source:
    """Definitions for one generated file, and the bytes that they will take in flash."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self.bytes = 0

    def __str__(self) -> str:
        return "\n".join(self._lines)

    def line(self, text: str) -> None:
        self._lines.append(text)

    def define(self, **macros: object) -> None:
        self._lines += [f"#define {name} {value}" for name, value in macros.items()]

    def enum(self, stem: str, names: Sequence[str], count: str) -> None:
        """Number `names` as STEM_NAME; one that reduces to nothing, or to an earlier one, ends in its index."""
        members: list[str] = []
        for index, name in enumerate(map(identifier, names)):
            members.append(name if name and name not in members else f"{name}_at{index}".lstrip("_"))
        self._lines += ["", "enum {", *(f"    {stem}_{member}," for member in members), f"    {count}", "};"]

    def strings(self, name: str, texts: Sequence[str]) -> None:
        self._lines += ["", f"const char *const {name}[] = {{", *(f"    {string(text)}," for text in texts), "};"]
        self.bytes += sum(len(text.encode(errors="backslashreplace")) + 1 + _FIELD_BYTES for text in texts)

    def array(self, name: str, values: Array) -> str:
        """Define a flat array of the values' own type, and return its name. A table's rows start new lines."""
        cells, most = literals(values), _PER_LINE[values.itemsize]
        width = values.shape[-1]
        rows = (cells[first : first + width] for first in range(0, len(cells), width))
        lines = (f"    {', '.join(row[first : first + most])}," for row in rows for first in range(0, width, most))
        self._lines += ["", f"static const {C_TYPES[values.dtype.name]} {name}[{values.size}] = {{", *lines, "};"]
        self.bytes += values.nbytes
        return name

    def struct(self, kind: str, name: str, fields: Mapping[str, Any]) -> None:
        """Define a struct. An array becomes a pointer to a new array, a tuple an array field, and a dict a struct."""
        lines = [f"    .{field} = {self._initializer(f'{name}_{field}', value)}," for field, value in fields.items()]
        self._lines += ["", f"static const {kind} {name} = {{", *lines, "};"]

    def _initializer(self, name: str, value: Any) -> str:
        if isinstance(value, Mapping):
            return "{" + ", ".join(f".{k} = {self._initializer(f'{name}_{k}', v)}" for k, v in value.items()) + "}"
        if isinstance(value, tuple):
            return "{" + ", ".join(self._initializer(name, item) for item in value) + "}"
        self.bytes += _FIELD_BYTES
        if np.ndim(value):
            return self.array(name, value)
        return str(int(value)) if isinstance(value, int | np.integer) else literals(np.array(float(value)))[0]
