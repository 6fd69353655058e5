"""Split a column heading into a name and a unit, and look the name up."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from drillnum.io.channels import LABELS, LOG_CHANNELS, MUD_PROPERTIES
from drillnum.io.units import is_unit

_LONGEST_HEADING = 200
_AVERAGE = re.compile(r"(?<![a-z])(?:averaged?|avg|mean)(?![a-z])")
_DECORATION = re.compile(r"^gs_|[ _]?30s$|(?<=[^\x00-\x7f])log$")
_REPEAT_NUMBER = re.compile(r"[.:]\d{1,2}$")
_BRACKETED = re.compile(r"(.+?)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])", re.DOTALL)
_WORD_END = re.compile(r"[\s_,/]+|(?=%)")
_TIME_WORD = re.compile(r"utc|gmt|local|epoch(_ms)?|[ymdhs]{2,}[-/.:][-ymdhs/.: ]+", re.IGNORECASE)


class Match(NamedTuple):
    """What a heading was taken for."""

    name: str
    unit: str
    rank: int  # place among the aliases; lower wins


def name_key(text: str) -> str:
    """Reduce a name to what identifies it, whatever its case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("%", "percent")
    return re.sub(r"[\W_]+", "", folded)


def _alias_key(text: str) -> str:
    return name_key(_AVERAGE.sub("", _DECORATION.sub("", text.casefold().strip())))


def _index(aliases: dict[str, str]) -> dict[str, tuple[str, int]]:
    return {
        key: (name, rank)
        for name, names in aliases.items()
        for rank, alias in reversed(list(enumerate([name, *names.split(",")])))
        if (key := _alias_key(alias))
    }


_INDEXES = {
    "log": _index({name: channel.aliases for name, channel in LOG_CHANNELS.items()}),
    "mud": _index({name: channel.aliases for name, channel in MUD_PROPERTIES.items()}),
    "label": _index(LABELS),
}
# "Flow Out Percent" is read as flow out in percent, which also gives it its unit.
del _INDEXES["log"]["flowoutpercent"]


@lru_cache(maxsize=8192)
def readings(heading: str) -> tuple[tuple[str, str], ...]:
    """Each way to read `heading` as (name, unit), the whole heading first."""
    text = unicodedata.normalize("NFKC", heading).strip().strip("'\"").strip()
    if len(text) > _LONGEST_HEADING:
        return ((text, ""),)
    found = [(text, "")]
    text = _REPEAT_NUMBER.sub("", text)
    found.append((text, ""))
    bracketed = _BRACKETED.fullmatch(text)
    if bracketed:
        inside = (bracketed[2] or bracketed[3] or "").strip()
        found.append((bracketed[1], "" if _AVERAGE.search(inside.casefold()) else inside))
    for gap in _WORD_END.finditer(text):
        name, unit = text[: gap.start()], text[gap.end() :]
        if name and (is_unit(unit) or _TIME_WORD.fullmatch(unit)):
            found.append((name, unit))
    return tuple(found)


def stated_unit(heading: str, fits: Callable[[str], object] = bool) -> str:
    """The unit in a heading whose name we do not know: what is in brackets, or last words that `fits` accepts."""
    bracketed = heading.rstrip(".0123456789 '").endswith((")", "]", "\uff09"))
    return next((unit for _, unit in readings(heading) if unit and (bracketed or fits(unit))), "")


@lru_cache(maxsize=8192)
def identify(heading: str, vocabulary: str) -> Match | None:
    """Look `heading` up among the "log" channels, the "mud" properties or the "label" columns."""
    for name, unit in readings(heading):
        entry = _INDEXES[vocabulary].get(_alias_key(name))
        if entry:
            return Match(entry[0], unit, entry[1])
    return None


def is_known(heading: str) -> bool:
    """Whether `heading` is in any vocabulary."""
    return any(identify(heading, vocabulary) for vocabulary in _INDEXES)


def find_column(headings: list[str], wanted: str) -> int | None:
    """The column that a user means by `wanted`: its whole heading, or its name without the unit."""
    if wanted in headings:
        return headings.index(wanted)
    key = name_key(wanted)
    whole = [i for i, heading in enumerate(headings) if name_key(heading) == key]
    named = [i for i, heading in enumerate(headings) if any(name_key(name) == key for name, _ in readings(heading))]
    return (whole + named)[0] if key and (whole or named) else None
