import csv
import io

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from drillnum._base.errors import InputError
from drillnum.io import write_csv


def written(columns):
    file = io.StringIO(newline="")
    write_csv(file, columns)
    return file.getvalue()


@given(st.text(alphabet="=+-@ \t\r\n,;\"'a1(", min_size=1))
@example("=1+1")
@example("a;=1+1")
def test_text_stays_one_cell_and_never_becomes_a_formula(text):
    rows = list(csv.reader(io.StringIO(written({text: [text], "n": [-1.5]}), newline="")))
    for cell in (rows[0][0], rows[1][0]):
        assert cell in (text, "'" + text)
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert (len(rows), rows[1][1]) == (2, "-1.5")


def test_numbers_stay_numbers_and_nulls_are_empty():
    columns = {"a": np.array([-0.1 - 0.2, np.nan]), "b": [None, -3], "c": np.array([0.1, 2], np.float32)}
    assert written(columns) == "a,b,c\n-0.3,,0.1\n,-3,2\n"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    write_csv(path, {"a": [1]})
    with pytest.raises(InputError, match="differ in length"):
        write_csv(path, {"a": [1, 2], "b": [1]})
    assert path.read_text() == "a\n1\n"
