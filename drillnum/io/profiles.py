"""Write what was understood of a source as a profile, for its owner to complete."""

import json

from drillnum.io.channels import LOG_CHANNELS, MUD_PROPERTIES
from drillnum.io.options import CHOICES, DEFAULT_NULLS, SETTINGS
from drillnum.io.survey import Survey
from drillnum.io.units import usual_spellings


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _entries(table: dict[str, str]) -> list[str]:
    return [
        f"{name if name.isascii() and name.isidentifier() else _toml(name)} = {_toml(text)}"
        for name, text in table.items()
    ]


def _settings(survey: Survey) -> list[str]:
    options = survey.options
    settings = {key: getattr(options, key) for key in SETTINGS} | {"date_order": survey.date_order}
    if tuple(options.nulls) == DEFAULT_NULLS:
        del settings["nulls"]
    lines = [f"{key} = {_toml(value)}" for key, value in settings.items() if value is not None]
    for key, choices in CHOICES.items():
        if settings[key] is None and any(f"--{key.replace('_', '-')}" in problem for problem in survey.problems):
            lines.append(f'# {key} = ""  # {", ".join(choices)}')
    return lines


def profile_text(survey: Survey) -> str:
    """TOML that serves every file of the surveyed rig. What is left open is a comment to fill in."""
    options = survey.options
    columns = options.usual_columns | options.columns
    for candidate in survey.used:
        name = candidate.asked_as or candidate.name
        rivals = {c.heading for c in survey.used + survey.unsettled if (c.asked_as or c.name) == name}
        if len(rivals) == 1:  # a folder may call one channel by several names
            columns.setdefault(name, candidate.heading)
    units, replacements = _entries(options.units), _entries(options.own_units)
    for name, candidate in {c.asked_as or c.name: c for c in survey.unsettled}.items():
        choices = usual_spellings((LOG_CHANNELS | MUD_PROPERTIES)[name].quantity) + ", %" * (name == "flow_out")
        (replacements if candidate.unit else units).append(f'# {name} = ""  # {_toml(candidate.heading)}: {choices}')
    lines = ["# Complete the lines that start with #, then pass this file with --profile.", *_settings(survey)]
    lines += ["", "[map]", *_entries(columns), *(f'# {name} = ""' for name in survey.missing if name not in columns)]
    lines += ["", "[unit]  # for columns that state none", *units]
    if replacements:
        lines += ["", f"[wells.{_toml(options.well)}.unit]  # replaces what this well's files state", *replacements]
    return "\n".join(lines) + "\n"
