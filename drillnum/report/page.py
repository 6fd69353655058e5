"""Write a report as one HTML page that needs no other file, no script and no network."""

import base64
from html import escape

from drillnum._base.atomic import atomic_write
from drillnum._base.errors import MissingExtraError
from drillnum._base.types import FilePath
from drillnum.report.document import Document, Figure, Item, Table, format_cell
from drillnum.report.drawing import draw_figure

_UNBROKEN_LETTERS = 20  # a date and time
_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: white; }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc; }
figure { margin: 1.8rem 0; overflow-x: auto; }
figcaption { font-weight: 600; margin-bottom: .4rem; }
img { width: 100%; }
table { border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .55rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
th { border-bottom: 2px solid #888; vertical-align: bottom; }
.number { text-align: right; }
td.number, td.brief { white-space: nowrap; }
.real, .simulated { font-size: 12px; font-weight: 400; padding: .1rem .4rem; border-radius: 3px; }
.real { background: #dcebf7; }
.simulated, .warning { background: #fde9c8; }
.note { white-space: pre-line; font-size: 13px; color: #4a4a4a; margin: .4rem 0; }
</style>"""


def write_page(document: Document, path: FilePath) -> str | None:
    """Write the page, atomically. Return a line for the user if its figures could not be drawn."""
    page, warning = render_page(document)
    with atomic_write(path) as file:
        file.write(page)
    return warning


def render_page(document: Document) -> tuple[str, str | None]:
    """Return the page, and a line that names the missing extra if it has tables only."""
    body, warning = [], None
    for number, section in enumerate(document.sections, start=1):
        body.append(f'<h2 id="section-{number}">{escape(section.title)}</h2>')
        for item in section.items:
            try:
                body.append(_item(item))
            except MissingExtraError as error:
                warning = str(error)
    links = (f'<li><a href="#section-{n}">{escape(s.title)}</a></li>' for n, s in enumerate(document.sections, 1))
    top = [_HEAD, f"<title>{escape(document.title)}</title>", f"<h1>{escape(document.title)}</h1>"]
    top.append(f"<p>{escape(document.summary)}</p>")
    if warning:
        top.append(f'<p class="warning">{escape(warning)}</p>')
    if len(document.sections) > 3:
        top.append(f"<nav><ol>{''.join(links)}</ol></nav>")
    return "\n".join([*top, *body, "</html>\n"]), warning


def _item(item: Item) -> str:
    if isinstance(item, str):
        return f"<p>{escape(item)}</p>"
    source = f'<span class="{"simulated" if item.source.simulated else "real"}">{escape(str(item.source))}</span>'
    content = _table(item) if isinstance(item, Table) else _image(item)
    note = f'<p class="note">{escape(item.note)}</p>' if item.note else ""
    return f"<figure><figcaption>{escape(item.title)} {source}</figcaption>\n{content}{note}</figure>"


def _table(table: Table) -> str:
    wordy = [all(isinstance(row[j], str | None) for row in table.rows) for j in range(len(table.header))]
    brief = [all(len(format_cell(row[j])) <= _UNBROKEN_LETTERS for row in table.rows) for j in range(len(wordy))]
    styles = [
        ' class="number"' if not text else ' class="brief"' * short for text, short in zip(wordy, brief, strict=True)
    ]
    lines = [
        "".join(f"<{tag}{style}>{escape(format_cell(cell))}</{tag}>" for style, cell in zip(styles, row, strict=True))
        for tag, row in [("th", table.header), *(("td", row) for row in table.rows)]
    ]
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _image(figure: Figure) -> str:
    # As an image, an SVG runs no script and loads nothing.
    data = base64.b64encode(draw_figure(figure)).decode()
    return f'<img alt="{escape(figure.title)}" src="data:image/svg+xml;base64,{data}">'
