import base64
import json
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from drillnum import report
from drillnum.report.document import format_cell

NAME = '_<script>"&$x^$ 井'
SOURCE = report.Source(NAME, simulated=True)


def document(*items):
    return report.Document(NAME, [report.Section(NAME, [NAME, *items])] * 4, NAME)


def test_names_stay_text_in_tables():
    page, warning = report.render_page(document(report.Table(NAME, [NAME], [[NAME]], SOURCE, NAME)))
    assert warning is None
    assert "<script" not in page
    assert page.count("Simulated data: _&lt;script&gt;&quot;&amp;$x^$ 井") == 4


def test_names_stay_text_in_every_kind_of_figure():
    pytest.importorskip("matplotlib")
    x = [1, 20]
    curves = [
        report.Line(NAME, x, x),
        report.Points(NAME, x, x, x, NAME),
        report.Band(NAME, x, x, x),
        report.Mark(NAME, x),
    ]
    panels = [
        report.Panel(NAME, NAME, curves, NAME + "\0", log_y=True),
        report.Panel(NAME, NAME, [report.Bars(NAME, [1], [0.1])], NAME, [NAME]),
        report.HeatMap(NAME, NAME, NAME, [NAME], [NAME], [[np.nan]], NAME),
        report.Radar(NAME, [1, 3], ["a", "b", "c"], {NAME: [1, 2, 3]}, NAME),
    ]
    page, _ = report.render_page(report.Document("", [report.Section("", [report.Figure(NAME, panels, SOURCE)])]))
    assert "<script" not in page
    svg = ElementTree.fromstring(base64.b64decode(re.search(r'base64,([^"]+)"', page)[1]))
    assert not [element for element in svg.iter() if element.tag.endswith("script")]
    texts = [element.text for element in svg.iter() if element.tag.endswith("text")]
    assert texts.count(NAME) >= 20
    assert not any("mathdefault" in text for text in texts)


def test_without_matplotlib_the_tables_come_out_and_one_line_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    figure = report.Figure("", [report.cross_plot("mL", {"a": (np.ones(2), np.ones(2))})], SOURCE)
    table = report.Table("", ["a"], [[1.25]], report.Source("well", simulated=False))
    warning = report.write_page(document(figure, table), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "'plot' extra" in warning
    assert (page.count("[plot]"), page.count(">1.25</td>"), page.count("Real data: well"), page.count("<img")) == (
        1,
        4,
        4,
        0,
    )


def test_cells():
    cells = [None, np.nan, 144_000, 123456.0, np.float32(0.5), -0.0, report.Spread([1, 2, 3]), report.Spread([2])]
    assert list(map(format_cell, cells)) == ["", "n/a", "144000", "123500", "0.5", "0", "2.0 ± 1.0", "2"]
    assert format_cell(report.Spread([1.25, 1.25])) == "1.25"


def test_plain_values_are_strict_json():
    plain = report.to_plain({"line": report.Line("a", np.arange(2), (np.inf, np.float32(1)))})
    assert json.loads(json.dumps(plain, allow_nan=False))["line"]["y"] == [None, 1]
