"""Reports described as data, and written as one self-contained HTML page."""

from drillnum.report.document import Document, Figure, Item, Section, Source, Spread, Table, to_plain
from drillnum.report.page import render_page, write_page
from drillnum.report.panels import Band, Bars, HeatMap, Line, Mark, Panel, Points, Radar, cross_plot, thin

__all__ = [
    "Band",
    "Bars",
    "Document",
    "Figure",
    "HeatMap",
    "Item",
    "Line",
    "Mark",
    "Panel",
    "Points",
    "Radar",
    "Section",
    "Source",
    "Spread",
    "Table",
    "cross_plot",
    "render_page",
    "thin",
    "to_plain",
    "write_page",
]
