"""Keep docs/equations.md true."""

import ast
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
PAGE = (TESTS.parent / "docs" / "equations.md").read_text(encoding="utf-8")
EQUATIONS = {"[LC]": 21, "[FV]": 2}
ROW = re.compile(r"^\| (\w+) \| .+ \| `(.+)` \| `(.+)::(.+)` \|$", re.MULTILINE)
ROWS = [(section[:4], *row) for section in PAGE.split("\n## ") for row in ROW.findall(section)]


def test_every_equation_stands_once_and_every_row_is_checked():
    for paper, count in EQUATIONS.items():
        assert [int(number) for section, number, *_ in ROWS if section == paper] == list(range(1, count + 1))
    assert len(ROWS) == PAGE.count("\n| ") - PAGE.count("\n|---")


@pytest.mark.parametrize(("paper", "number", "name", "file", "test"), ROWS)
def test_the_function_cites_its_equation_and_the_test_exists(paper, number, name, file, test):
    function = pkgutil.resolve_name(f"drillnum.{name}")
    if paper in EQUATIONS:
        assert paper in inspect.getsource(inspect.getmodule(function))
        assert re.search(rf"(#.*|Eq\. )\({number}\)", inspect.getsource(function))
    tree = ast.parse((TESTS / file).read_text(encoding="utf-8"))
    assert test in [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
