"""Read a large log a piece at a time, so that memory does not grow with its length."""

import math
import os
from collections.abc import Collection, Generator, Iterator
from dataclasses import replace
from itertools import chain, islice

from drillnum._base.records import Log
from drillnum.io.logs import read_log, survey_log
from drillnum.io.options import ReaderArguments, resolve_options
from drillnum.io.samples import make_request
from drillnum.io.sources import open_tables, source_names
from drillnum.io.survey import Survey

LARGE_BYTES = 2**22
BLOCKS_PER_PIECE = 8
_MOST_NOTES = 100


def read_pieces(
    path: str, channels: Collection[str], required: Collection[str], options: ReaderArguments
) -> Iterator[tuple[Log, bool]]:
    """Yield the rows of `read_log` in order, as (piece, whether it is the first). The last piece has all the notes.

    Only a large file whose pieces follow one another in time, and agree on columns and dates, can be read so.
    Anything else needs sorting or judging as a whole, and comes as one piece. That may show only after some
    pieces have been yielded: start again whenever a piece is the first.
    """
    large = os.path.isfile(path) and os.path.getsize(path) > LARGE_BYTES
    if not (large and (yield from _in_order(path, channels, required, options))):
        yield read_log(path, channels=channels, required=required, **options), True


def _in_order(
    path: str, channels: Collection[str], required: Collection[str], options: ReaderArguments
) -> Generator[tuple[Log, bool], None, bool]:
    """Yield pieces while they fit together, and return whether all did."""
    settings, request = resolve_options(source_names(path), options), make_request(channels, required)
    choices: dict[str, object] = {}
    notes: tuple[str, ...] = ()
    end = -math.inf
    for number, table in enumerate(open_tables(path, settings, [], request.extras(settings))):
        if number:
            return False
        blocks = (block for block in table.blocks if len(block.lines))
        for block in blocks:
            part = replace(table, blocks=chain([block], islice(blocks, BLOCKS_PER_PIECE - 1)))
            survey = survey_log([part], Survey(settings), request, path)
            log = survey.log
            if survey.problems or log is None or log.time[0] <= end:
                return False
            chosen = [(used.name, used.heading) for used in survey.used] + [
                ("time", f"{survey.date_order} {log.clock}")
            ]
            if any(choices.setdefault(name, choice) != choice for name, choice in chosen):
                return False
            notes = tuple(dict.fromkeys(notes + log.notes))[:_MOST_NOTES]
            yield replace(log, notes=notes), end == -math.inf
            end = float(log.time[-1])
    return bool(choices)
