"""Follow a live stream of WITS level 0 frames or CSV lines, through the parsers that read files."""

import codecs
import io
import time
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from itertools import chain, pairwise
from typing import Any, NamedTuple, Unpack

import numpy as np

from drillnum._base.errors import InputError, RigFileError
from drillnum._base.records import Clock, Log
from drillnum._base.types import Array
from drillnum.io.delimited import has_first_row, read_delimited
from drillnum.io.grid import HEAD_ROWS
from drillnum.io.limits import MAX_FRAME_ITEMS, MAX_LINE
from drillnum.io.live_links import Feed, is_live, open_feed
from drillnum.io.matching import Candidate
from drillnum.io.options import Options, ReaderArguments, resolve_options
from drillnum.io.samples import Request, ValueReader, add_up_pumps, make_request, missing_channel, unmapped
from drillnum.io.stamps import has_open_order, midnights, settle_order
from drillnum.io.survey import refuse
from drillnum.io.table import Block, Table, Tally
from drillnum.io.timing import TimeReader
from drillnum.io.wits import LINK_LOST, FrameParser, is_item, read_wits

__all__ = ["Silence", "is_live", "stream_log"]

_INTERLEAVING_S = 5.0  # records of different kinds are stamped up to this far out of order
_NUDGE_S = 1e-3
_NOTE_TICKS = 60
_ROWS_TO_WAIT = 30  # for a required channel to show a value, before saying that it has none


class Silence(NamedTuple):
    """No sample has come for `seconds`."""

    seconds: float
    time: float | None  # what the stream's clock should now show; None before its first sample


def stream_log(
    source: Any,
    *,
    channels: Collection[str] | None = None,
    required: Collection[str] = (),
    name: str = "live",
    keep_alive: bool = False,
    tick: float = 1.0,
    notify: Callable[[str], None] = lambda _: None,
    **options: Unpack[ReaderArguments],
) -> Generator[Log | Silence, None, None]:
    """Yield SI samples as they come, and a `Silence` for each `tick` seconds in which none does.

    `source` is "-" (standard input), "tcp://host:port", "serial://device", "serial://device?baud=N"
    or an open binary file. Only the first and last end; a lost link is opened again for as long as
    it takes. Nothing is sent, unless `keep_alive` asks for the frame that Pason expects each tick.

    Time ascends within each `Log`. One that begins before the previous one ended means that the
    sender's clock was set back. Rows with no clock are stamped on arrival, in UTC. A channel is in
    every `Log` from its first value on. `notify` is told of link faults and of rows left out. The
    other arguments are those of `read_log`; a profile knows the stream by `name`.
    """
    if not tick > 0:
        raise InputError(f"tick is {tick!r}; give a positive number of seconds.")
    settings = resolve_options([name], options)
    feed = open_feed(source, tick, keep_alive, notify)
    origin = "standard input" if source == "-" else source if isinstance(source, str) else name
    return _follow(feed, origin, settings, make_request(channels, required), tick, notify)


def _follow(
    feed: Feed, origin: str, options: Options, request: Request, tick: float, notify: Callable[[str], None]
) -> Generator[Log | Silence, None, None]:
    heard = told = time.monotonic()  # when a sample last came, and when anything was last yielded

    def silence(last_time: float | None) -> Iterator[Silence]:
        nonlocal told
        now = time.monotonic()
        if now - told >= 0.9 * tick:
            told = now
            yield Silence(now - heard, None if last_time is None else last_time + now - heard)

    with closing(feed):
        batches = _lines(feed, options.encoding or "utf-8-sig")
        head: list[str] = []
        for lines in batches:
            head += lines if head else [line for line in lines if line.strip()]
            if lines and _can_begin(head, origin, options):
                break
            yield from silence(None)
        batches = chain([head], batches)
        if any(line.strip().endswith("&&") for line in head):
            table = read_wits(batches, origin, options, request.extras(options), live=True)
        else:
            table = read_delimited(batches, origin, options, head_rows=1)
        sampler = _Sampler(table, options, request, notify)
        noted = -np.inf
        for block in table.blocks:
            logs = sampler.read(block, time.monotonic() - heard) if len(block.lines) else []
            if logs:
                heard = told = time.monotonic()
            yield from logs or silence(sampler.last_time)
            if time.monotonic() - noted >= _NOTE_TICKS * tick:
                for note in table.tally.take():
                    noted = time.monotonic()
                    notify(note)
        for note in table.tally.take():
            notify(note)


def _lines(feed: Feed, encoding: str) -> Iterator[list[str]]:
    """The whole lines in each piece of a feed. Line noise spoils one line and stops nothing."""
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    partial = ""
    for data in feed:
        if data is None:
            decoder.reset()
            partial = ""
            yield [LINK_LOST]
            continue
        lines = io.StringIO(partial + decoder.decode(data), newline="").readlines()
        partial = lines.pop()[: MAX_LINE + 1] if lines and not lines[-1].endswith(("\n", "\r")) else ""
        yield [line if len(line) <= MAX_LINE else LINK_LOST for line in lines]
    if 0 < len(partial) <= MAX_LINE:
        yield [partial]


def _can_begin(head: list[str], origin: str, options: Options) -> bool:
    """Whether the first frame, or the headings and the first row, have come."""
    if head and head[-1] is LINK_LOST:
        head.clear()  # the sender starts again
    if FrameParser(Tally(origin), live=True).feed(head):
        return True
    others = sum(not is_item(line) and bool(line.strip(" &!\r\n")) for line in head)
    if others > len(head) / 4 and has_first_row(head, options, origin):
        return True
    if others > HEAD_ROWS or len(head) > 4 * MAX_FRAME_ITEMS:
        raise RigFileError(
            f"{origin}: the first {len(head)} lines hold no WITS frame and no CSV headings that drillnum knows; they "
            f"begin {head[0][:60]!r}. Send the headings first, name columns with --map, or check the line's speed."
        )
    return False


class _Sampler:
    """Turns the blocks of a live table into logs, remembering only what the next block needs."""

    def __init__(self, table: Table, options: Options, request: Request, notify: Callable[[str], None]) -> None:
        table.require_rows()
        self._table, self._options, self._request, self._notify = table, options, request, notify
        self._values = ValueReader(table, options, request)
        self._times = TimeReader(table, options, self._values.numbers)
        self._clock: Clock | None = None
        self._date_order = "mdy"
        self._best: dict[str, int] = {}  # channel -> its best candidate that has had a value
        self._rows = 0
        self._last_valued = -np.inf
        self.last_time: float | None = None
        candidates = self._values.candidates
        names = {candidate.name for candidate in candidates}
        names |= {"pump_rate"} if any(name.startswith("pump_rate_") for name in names) else set()
        problems = unmapped(table, candidates, options, request)
        absent = [name for name in request.required if name not in names and not options.columns.get(name)]
        refuse(problems + [missing_channel(table.origin, name, table.list_columns()) for name in absent])

    def read(self, block: Block, waited: float) -> list[Log]:
        """The samples in a block that came `waited` seconds after the last sample."""
        times = self._read_times(block, waited)
        untimed = np.isnan(times)
        if untimed.any():
            self._values.tally_untimed(block, untimed, self._times.indices)
            block, times = block.select(~untimed), times[~untimed]
        channels = self._read_channels(block)
        keep = self._informative(times, channels)
        times, channels = times[keep], {name: values[keep] for name, values in channels.items()}
        if not len(times):
            return []
        edges = [0, *self._put_in_order(times), len(times)]
        self.last_time = float(times[-1])
        log = Log(self._options.well, times, channels, self._clock or "utc", self._values.simulated)
        return [log.rows(slice(start, end)) for start, end in pairwise(edges)]

    def _read_times(self, block: Block, waited: float) -> Array:
        if not self._times.indices and self._options.interval is None:
            return np.full(len(block.lines), round(time.time(), 3))
        stamps = self._times.read(block)
        if self._clock is None:
            self._clock = "elapsed" if self._times.elapsed else "utc" if stamps.zoned.any() else "local"
            order = settle_order(stamps, self._options.date_order, self._table.origin)
            if order is None and has_open_order(stamps.dates).any():  # 01/01 reads either way; tomorrow will not
                raise RigFileError(f"{self._table.origin}: the dates leave day and month open. Pass --date-order.")
            self._date_order = order or self._date_order
        times = stamps.seconds + (0 if self._times.elapsed else midnights(stamps.dates, self._date_order))
        if self._table.format == "WITS" and self.last_time is not None:
            times[np.isnan(times)] = round(self.last_time + waited, 3)  # some records carry no clock
        return times

    def _read_channels(self, block: Block) -> dict[str, Array]:
        candidates, columns = self._values.candidates, self._values.read(block)
        unsettled: list[Candidate] = []
        for place, (candidate, values) in enumerate(zip(candidates, columns, strict=True)):
            if place < self._best.get(candidate.name, len(candidates)) and not np.isnan(values).all():
                self._best[candidate.name] = place
                unsettled += [candidate] if candidate.problem else []
        problems = [f"{self._table.origin}: {candidate.problem}" for candidate in unsettled]
        if any(map(self._request.stops_for, unsettled)):
            refuse(problems)
        for problem in problems:
            self._notify(f"{problem} It is left out.")
        channels = {name: columns[place] for name, place in self._best.items() if not candidates[place].problem}
        add_up_pumps(channels, self._request)
        if self._rows < _ROWS_TO_WAIT <= self._rows + len(block.lines):
            for name in set(self._request.required) - channels.keys():
                self._notify(f"{self._table.origin}: {name} has had no value yet. Check --map {name}=COLUMN.")
        self._rows += len(block.lines)
        return channels

    def _informative(self, times: Array, channels: dict[str, Array]) -> Array:
        """Rows with a value, and empty ones that show the data to have stopped. Other records go."""
        valued = np.zeros(len(times), bool)
        for values in channels.values():
            valued |= ~np.isnan(values)
        latest = np.maximum.accumulate(np.where(valued, np.arange(1, len(times) + 1), 0))
        last_valued = np.concatenate([[self._last_valued], times])[latest]
        self._last_valued = last_valued[-1] if len(times) else self._last_valued
        return valued | (np.abs(times - last_valued) > _INTERLEAVING_S)

    def _put_in_order(self, times: Array) -> list[int]:
        """Move rows that are barely late to just after their forerunner; give those that go far back."""
        previous = -np.inf if self.last_time is None else self.last_time
        if np.all(np.diff(times, prepend=previous) > 0):
            return []
        setbacks = []
        for row, now in enumerate(times.tolist()):
            if previous - _INTERLEAVING_S <= now <= previous:
                times[row] = round(previous + _NUDGE_S, 6)
            elif now < previous and row:
                setbacks.append(row)
            previous = times[row]
        return setbacks
