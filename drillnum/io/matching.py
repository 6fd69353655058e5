"""Decide which column holds which channel, and in what unit."""

from collections.abc import Collection
from dataclasses import dataclass

from drillnum._base.errors import RigFileError
from drillnum.io.channels import LABELS, LOG_CHANNELS, MUD_PROPERTIES
from drillnum.io.headings import find_column, identify, stated_unit
from drillnum.io.options import Options
from drillnum.io.table import Table
from drillnum.io.units import Conversion, conversion, states_no_unit, usual_spellings

_VOCABULARIES = {"log": LOG_CHANNELS, "mud": MUD_PROPERTIES}


@dataclass
class Candidate:
    """A column that may hold a channel."""

    name: str
    index: int
    heading: str
    rank: float  # lower wins
    unit: str = ""
    unit_source: str = "file"  # or "user", "standard"
    convert: Conversion = Conversion()  # noqa: RUF009 (immutable)
    problem: str = ""  # why the column cannot be used, and what settles it
    remark: str = ""
    asked_as: str = ""  # flow_out, for a column of that name that turned out to be a paddle

    @property
    def mapped(self) -> bool:
        """Whether the user named this column."""
        return self.rank < 0


def _mapped_column(table: Table, name: str, options: Options) -> int | None:
    wanted = options.columns.get(name) or options.usual_columns.get(name)
    return find_column(table.headings, wanted) if wanted else None


def _is_left_out(name: str, options: Options) -> bool:
    return (options.usual_columns | options.columns).get(name) == ""


def no_such_column(table: Table, name: str, options: Options) -> str:
    """The message for a mapping to a column that is not there."""
    return f"{table.origin}: {name} is mapped to {options.columns[name]!r}, but the columns are {table.list_columns()}."


def label_columns(table: Table, label: str, options: Options) -> list[int]:
    """The columns that may hold the time, date, well or simulated label, best first."""
    if _is_left_out(label, options):
        return []
    mapped = _mapped_column(table, label, options)
    if mapped is not None:
        return [mapped]
    if label in options.columns:
        raise RigFileError(no_such_column(table, label, options))
    matches = [(identify(heading, "label"), i) for i, heading in enumerate(table.headings)]
    return [i for _, i in sorted((m.rank, i) for m, i in matches if m and m.name == label)]


def find_candidates(table: Table, vocabulary: str, options: Options, extras: Collection[str]) -> list[Candidate]:
    """Every column that fits a known channel or one of the `extras`, best first.

    An extra is a column asked for by its own heading. Its values are taken as they stand.
    """
    known = _VOCABULARIES[vocabulary]
    mapped = {name: index for name in [*known, *extras] if (index := _mapped_column(table, name, options)) is not None}
    candidates = [Candidate(name, index, table.headings[index], -1) for name, index in mapped.items()]
    for index, heading in enumerate(table.headings):
        match = identify(heading, vocabulary)
        taken = any(mapped.get(name) == index for name in known)
        if match and not taken and match.name not in mapped | options.columns and not _is_left_out(match.name, options):
            candidates.append(Candidate(match.name, index, heading, match.rank))
    for candidate in candidates:
        if candidate.name in known:
            _settle_unit(candidate, table, vocabulary, options)
    for name in extras:
        named = find_column(table.headings, name)
        if named is not None and name not in mapped | options.columns:
            candidates.append(Candidate(name, named, table.headings[named], 0))
    return sorted(candidates, key=lambda c: (not c.mapped, bool(c.problem), c.rank, c.index))


def extra_names(vocabulary: str, options: Options, asked: Collection[str]) -> list[str]:
    """The names, asked for or mapped, that are no channel of ours."""
    ours = {*LOG_CHANNELS, *MUD_PROPERTIES, *LABELS}
    mapped = [name for name in options.usual_columns | options.columns if name not in ours]
    return list(dict.fromkeys(n for n in [*asked, *mapped] if n not in _VOCABULARIES[vocabulary]))


def _settle_unit(candidate: Candidate, table: Table, vocabulary: str, options: Options) -> None:
    name, column = candidate.name, table.columns[candidate.index]
    channel = _VOCABULARIES[vocabulary][name]
    match = identify(column.heading, vocabulary)
    quantities = [channel.quantity, "percent"] if name == "flow_out" else [channel.quantity]
    in_heading = (
        match.unit if match else stated_unit(column.heading, lambda u: any(conversion(q, u) for q in quantities))
    )
    stated = next((unit for unit in (in_heading, column.unit) if not states_no_unit(unit)), "")
    if stated == "t" and table.format == "WITSML":  # elsewhere it may be a short ton
        stated = "tonne"
    given = options.units.get(name, "")
    candidate.unit, candidate.unit_source = next(
        (choice for choice in (
            (options.own_units.get(name, ""), "user"),
            (stated, "file"),
            (given, "user"),
            (column.agreed_unit, "user"),
            (channel.standard_unit, "standard"),
        ) if choice[0]),
        ("", "file"),
    )  # fmt: skip
    quantity = channel.quantity
    if stated and candidate.unit != stated and not candidate.mapped:
        candidate.rank += 0.5  # of two like names, the user means the one that states no unit
    if name == "flow_out" and conversion("percent", candidate.unit):
        # A paddle gives no flow rate. The column that the user described beats any other.
        candidate.name, candidate.asked_as, quantity = "flow_out_percent", name, "percent"
        if candidate.unit_source == "user" and not candidate.mapped:
            candidate.rank = 0
        elif not candidate.mapped:
            candidate.rank += 2
    convert = conversion(quantity, candidate.unit)
    start = f"column {candidate.heading!r} ({name})"
    choices = usual_spellings(quantity) + ", % (a paddle)" * (candidate.name == "flow_out")
    in_profile = f'unit = {{ {name} = "UNIT" }} under [wells."{options.well}"] in a --profile'
    from_file = candidate.unit_source == "file"
    if not candidate.unit:
        wits = "--wits-units metric, us or uk, or " * (table.format == "WITS")
        candidate.problem = f"{start} states no unit. Pass {wits}--unit {name}=UNIT ({choices})."
    elif convert is None and from_file:
        candidate.problem = (
            f"{start} is in {candidate.unit!r}, which is no known unit of {quantity}. "
            f"Replace it with {in_profile} ({choices})."
        )
    elif convert is None:
        raise RigFileError(
            f"{table.origin}: {candidate.unit!r}, given for {name}, is no known unit of "
            f"{quantity}. Use one of {choices}."
        )
    elif from_file and conversion(quantity, column.unit) not in (None, convert):
        candidate.problem = f"{start} is also said to be in {column.unit!r}. Settle it with {in_profile}."
    else:
        candidate.convert = convert
        if from_file and given and conversion(quantity, given) != convert:
            candidate.remark = f"{start} states its unit, so {given!r} is not applied to it."
