"""Read a source that may be a log or a table of mud checks, as `inspect` and `convert` do."""

from itertools import chain
from typing import Any

from drillnum.io.headings import identify
from drillnum.io.logs import survey_log
from drillnum.io.mud import survey_mud
from drillnum.io.options import Options
from drillnum.io.samples import Request
from drillnum.io.sources import open_tables, source_origin
from drillnum.io.survey import Survey
from drillnum.io.table import Table

_MUD_ONLY = {"funnel_viscosity", "filtrate"}
_LOG_ONLY = {"pit_volume", "standpipe_pressure", "hookload"}


def _named(table: Table, vocabulary: str, options: Options) -> set[str]:
    matches = (identify(heading, vocabulary) for heading in table.headings)
    return {match.name for match in matches if match} | options.columns.keys()


def survey_either(source: Any, options: Options, request: Request) -> Survey:
    """Survey as mud checks a table that has a funnel or filtrate column and no rig sensor."""
    survey = Survey(options)
    rest = open_tables(source, options, survey.notes, request.extras(options))
    first = next(rest)
    tables = chain([first], rest)
    mud = _named(first, "mud", options)
    is_mud = bool(mud & _MUD_ONLY) or ("density" in mud and "FV" in map(str.upper, first.headings))
    if is_mud and not _named(first, "log", options) & _LOG_ONLY:
        # A table with no filtrate is still good for prediction, or for another target.
        return survey_mud(tables, survey, ["density", "funnel_viscosity", *(mud & {"filtrate"}), *request.required])
    return survey_log(tables, survey, request, source_origin(source, options))
