"""WITSML 1.3.1 and 1.4.1 logs, parsed incrementally by expat."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple
from xml.parsers import expat

from drillnum._base.errors import RigFileError
from drillnum.io.limits import MAX_LINE, MAX_XML_DEPTH
from drillnum.io.table import Block, Column, Table, Tally, block_of_rows, check_width

_TIME_INDEXES = ("date time", "elapsed time")
_LONGEST_TAG = 8 * MAX_LINE


class _Layout(NamedTuple):
    columns: tuple[Column, ...]
    well: str


@dataclass
class _Log:
    """What has been read of one `log` element."""

    fields: dict[str, str] = field(default_factory=dict)
    curves: list[dict[str, str]] = field(default_factory=list)
    index_column: str = ""
    layout: _Layout | None = None


def _null(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


class _Reader:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.index_types: list[str] = []
        self.finished: list[tuple[_Layout, Block]] = []
        self._path: list[str] = []
        self._text = ""
        self._log = _Log()
        self._rows: list[list[str]] = []
        self._numbers: list[int] = []
        self._row_count = 0
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._refuse_dtd
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters

    def error(self, text: str) -> RigFileError:
        return RigFileError(f"{self.tally.origin}, line {self.parser.CurrentLineNumber}: {text}")

    def _refuse_dtd(self, *_: object) -> None:
        raise self.error("XML with a DTD is refused. WITSML needs none; delete the <!DOCTYPE>.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        namespace, _, tag = name.rpartition(" ")
        self._path.append(tag)
        self._text = ""
        if tag == "data":
            return
        if len(self._path) > MAX_XML_DEPTH:
            raise self.error(f"elements nest past the limit of {MAX_XML_DEPTH}; this is no log.")
        if "witsmlv2" in namespace:
            raise self.error("this is WITSML 2. Export the log as WITSML 1.4.1, 1.3.1 or CSV.")
        if tag == "log":
            self._log = _Log()
        elif tag == "logCurveInfo":
            self._log.curves.append({})
            check_width(len(self._log.curves), self.tally.origin)
        elif tag == "indexCurve":
            self._log.index_column = attributes.get("columnIndex", "")

    def _characters(self, text: str) -> None:
        self._text += text
        if len(self._text) > MAX_LINE:
            raise self.error(f"an element's text is past the limit of {MAX_LINE:,} characters.")

    def _end(self, _: str) -> None:
        tag, text, log = self._path.pop(), self._text, self._log
        self._text = ""
        parent = self._path[-1] if self._path else ""
        if parent == "logData" and tag == "data":
            self._add_row(text.strip(" \r\n"))
        elif parent == "logCurveInfo" and log.curves:
            log.curves[-1][tag] = text.strip()
        elif tag == "logData":
            self.flush()
            log.layout = None
        elif tag == "log":
            self.index_types.append(log.fields.get("indexType", "date time"))
        elif parent in ("log", "logData"):
            log.fields[tag] = text if tag == "dataDelimiter" else " ".join(text.split())

    def _add_row(self, text: str) -> None:
        log = self._log
        self._row_count += 1
        if log.fields.get("indexType", "date time") not in _TIME_INDEXES:
            self.tally.add("left out, in a log that is not indexed by time", [self._row_count])
            return
        log.layout = log.layout or self._layout()
        cells = text.split(log.fields.get("dataDelimiter") or ",")
        if len(cells) == len(log.layout.columns):
            self._rows.append(cells)
            self._numbers.append(self._row_count)
        else:
            self.tally.add("left out for not having one value to a curve", [self._row_count])

    def _layout(self) -> _Layout:
        log = self._log
        if "mnemonicList" in log.fields:
            by_name = {curve.get("mnemonic"): curve for curve in reversed(log.curves)}
            names = [name.strip() for name in log.fields.pop("mnemonicList").split(",")]
            units = [unit.strip() for unit in log.fields.pop("unitList", "").split(",")]
            units = units if len(units) == len(names) else [""] * len(names)
            curves = [
                {**by_name.get(name, {}), "mnemonic": name} | ({"unit": unit} if unit else {})
                for name, unit in zip(names, units, strict=True)
            ]
        else:
            by_place = {curve.get("columnIndex"): curve for curve in log.curves}
            curves = [by_place.get(str(i + 1), {}) for i in range(len(log.curves))]
            if not curves or not all(curves):
                raise self.error("the log has no mnemonicList, nor a columnIndex for every curve.")
        names = [curve.get("mnemonic", "") for curve in curves]
        places = [curve.get("columnIndex") for curve in curves]
        if log.fields.get("indexCurve") in names:
            index = names.index(log.fields["indexCurve"])
        else:
            index = places.index(log.index_column) if log.index_column in places else 0
        names[index] = "time"  # the index curve may have any name
        columns = [
            Column(
                name,
                curve.get("unit", ""),
                _null(curve.get("nullValue", log.fields.get("nullValue", ""))),
            )
            for name, curve in zip(names, curves, strict=True)
        ]
        return _Layout(tuple(columns), log.fields.get("nameWell", ""))

    def flush(self) -> None:
        if self._rows and self._log.layout:
            width = len(self._log.layout.columns)
            self.finished.append((self._log.layout, block_of_rows(self._numbers, self._rows, width)))
        self._rows, self._numbers = [], []


def _blocks(chunks: Iterable[bytes], tally: Tally) -> Iterator[tuple[_Layout, Block]]:
    reader = _Reader(tally)
    fed, found = 0, False
    try:
        for chunk in chunks:
            reader.parser.Parse(chunk, False)
            fed += len(chunk)
            if fed - reader.parser.CurrentByteIndex > _LONGEST_TAG:
                raise reader.error(f"a tag or comment is past the limit of {_LONGEST_TAG:,} bytes.")
            reader.flush()
            found = found or bool(reader.finished)
            yield from reader.finished
            reader.finished.clear()
        reader.parser.Parse(b"", True)
    except RigFileError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise RigFileError(
            f"{tally.origin}: the XML is cut or damaged ({error}). Export it again, in UTF-8."
        ) from error
    yield from reader.finished
    if not found and not reader.finished:
        others = [kind for kind in reader.index_types if kind not in _TIME_INDEXES]
        cause = f"the log is indexed by {others[0]}" if others else "there are no WITSML log rows"
        raise RigFileError("\n".join([f"{tally.origin}: {cause}. Export a log indexed by time.", *tally.take()]))


def read_witsml(chunks: Iterable[bytes], origin: str) -> Iterator[Table]:
    """A table for each run of rows with the same curves. Read each before taking the next."""
    tally = Tally(origin, "data row")
    for layout, group in groupby(_blocks(chunks, tally), key=lambda pair: pair[0]):
        blocks = (block for _, block in group)
        yield Table("WITSML", list(layout.columns), blocks, tally, decimal=".", well=layout.well)
