"""WITS level 0: frames of four-digit items between `&&` and `!!`, from a file or a live stream."""

import re
from collections.abc import Collection, Iterable, Iterator

from drillnum._base.errors import RigFileError
from drillnum.io.limits import MAX_FRAME_ITEMS
from drillnum.io.options import CHOICES, Options
from drillnum.io.table import Block, Column, Table, Tally, block_of_rows

# Items, and their units in the metric, US and UK sets. The channels are in channels.py.
_UNITS = {
    "0108 0110 0112": ("m", "ft", "ft"),
    "0113": ("m/h", "ft/h", "ft/h"),
    "0114 0115 0116 0117": ("kdaN", "klbf", "klbf"),
    "0118 0119": ("kN.m", "kft.lbf", "kft.lbf"),
    "0120 0123 0124 0125": ("1/min", "1/min", "1/min"),
    "0121 0122": ("kPa", "psi", "psi"),
    "0126 0127 " + " ".join(map(str, [*range(1110, 1114), *range(1115, 1131)])): (
        "m3", "bbl", "bbl"
    ),
    "0128 0140": ("%", "%", "%"),
    "0129 0130": ("L/min", "gal/min", "galUK/min"),
    "0131 0132": ("kg/m3", "ppg", "lb/galUK"),
}  # fmt: skip
_ITEM = re.compile(r"[0-9]{4}")
LINK_LOST = "\f\n"  # stands for the lines that a live link lost; to CSV it is an empty row


def is_item(line: str) -> bool:
    """Whether a line could be an item of a frame, and is no row of a table."""
    return bool(_ITEM.match(line)) and not any(separator in line for separator in ",;\t|")


def starts_frame(line: str) -> bool:
    """Whether a line opens a WITS frame."""
    return line.strip() in ("&&", "!!&&")


class FrameParser:
    """Collects lines into frames. Lines may arrive in batches of any size."""

    def __init__(self, tally: Tally, *, live: bool = False) -> None:
        self._tally = tally
        self._live = live
        self._items: dict[str, str] | None = None
        self._line = self._start = 0

    def feed(self, lines: Iterable[str]) -> list[tuple[int, dict[str, str]]]:
        """The frames that these lines finish, each with the number of its first line."""
        frames = []
        for raw in lines:
            self._line += 1
            line = raw.strip()
            if line.startswith("!!") and self._items is not None:
                frames.append((self._start, self._items))
                self._items = None
            if line.endswith("&&"):
                self.abandon()
                self._items, self._start = {}, self._line
            elif raw == LINK_LOST:
                self.abandon()
            elif self._items is None:
                continue
            elif self._line - self._start > MAX_FRAME_ITEMS:
                if not self._live:
                    raise RigFileError(
                        f"{self._tally.origin}, line {self._start}: the frame runs past the limit "
                        f"of {MAX_FRAME_ITEMS:,} lines. Each frame must end with a line '!!'."
                    )
                self.abandon()
            elif line:
                self._items[line[:4]] = line[4:68]
        return frames

    def abandon(self) -> None:
        """Drop the frame in progress, if there is one."""
        if self._items is not None:
            self._tally.add("left out as an unfinished frame", [self._start])
        self._items = None


def read_wits(
    batches: Iterable[list[str]],
    origin: str,
    options: Options,
    extras: Collection[str],
    *,
    live: bool = False,
) -> Table:
    """A table with a row for each frame and a column for each item that we or the user know."""
    unit_set = CHOICES["wits_units"].index(options.wits_units) if options.wits_units else None
    units = {
        item: "" if unit_set is None else spellings[unit_set]
        for items, spellings in _UNITS.items()
        for item in items.split()
    }
    items = [*units, *filter(_ITEM.fullmatch, [*options.named_columns, *extras])]
    items = list(dict.fromkeys(items))
    tally = Tally(origin)

    def blocks() -> Iterator[Block]:
        parser = FrameParser(tally, live=live)
        for lines in batches:
            frames = parser.feed(lines)
            rows = ([*_clock(frame), *(frame.get(i, "") for i in items)] for _, frame in frames)
            yield block_of_rows([line for line, _ in frames], rows, 2 + len(items))
        parser.abandon()

    columns = [Column("date", "yymmdd"), Column("time", "hhmmss")]
    columns += [Column(item, agreed_unit=units.get(item, "")) for item in items]
    return Table("WITS", columns, blocks(), tally, decimal=".")


def _clock(frame: dict[str, str]) -> tuple[str, str]:
    """Items 05 and 06 of every record are its date and time."""
    for record in dict.fromkeys(["01", *(item[:2] for item in frame)]):
        time = frame.get(record + "06", "-")
        if not time.startswith("-"):
            date = frame.get(record + "05", "")
            return "" if date.startswith("-") else date, time
    return "", ""
