"""Excel and OpenDocument workbooks, through python-calamine."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from drillnum._base.errors import RigFileError
from drillnum._base.extras import require
from drillnum.io import limits
from drillnum.io.frames import plain_cell
from drillnum.io.grid import HEAD_ROWS, Batch, find_heading, table_from_grid
from drillnum.io.options import Options
from drillnum.io.table import Table, Tally

_BATCH_ROWS = 4096
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')


def read_workbook(content: bytes, origin: str, options: Options) -> Table:
    """The table on the sheet that the user named, or on the only sheet that has one."""
    calamine = require("python_calamine", "excel", "Reading workbooks")
    try:
        if content.startswith(b"PK"):
            _check_size(content, origin)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise RigFileError(
                f"{origin}: there is no sheet {options.sheet!r}. Pass --sheet with one of "
                f"{', '.join(map(repr, book.sheet_names))}."
            )
        names = book.sheet_names if options.sheet is None else [options.sheet]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except (RigFileError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise RigFileError(
            f"{origin}: not a workbook that can be read ({error}). Unpack it if it is an archive, "
            "or save it again as .xlsx or CSV with no password."
        ) from error
    known = {
        name: find_heading(sheet.to_python(nrows=HEAD_ROWS), options)[1][0]
        for name, sheet in sheets.items()
        if sheet.height
    }
    if not known:
        raise RigFileError(f"{origin}: the workbook is empty.")
    best = max(known, key=known.__getitem__)
    rivals = [name for name, count in known.items() if count >= max(2, known[best] / 2)]
    if len(rivals) > 1:
        raise RigFileError(
            f"{origin}: the sheets {', '.join(map(repr, rivals))} each hold a table. Choose one with --sheet NAME."
        )
    tally = Tally(origin, "row")
    return table_from_grid("workbook", _batches(sheets[best]), tally, options, HEAD_ROWS)


def _batches(sheet: Any) -> Iterator[Batch]:
    rows, done = sheet.iter_rows(), 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        cells = [[c if type(c) in (float, str) else _plain(c) for c in row] for row in batch]
        yield np.arange(done + 1, done + 1 + len(batch)), cells
        done += len(batch)


def _plain(cell: object) -> float | str:
    """A typed 24:00 is stored as day 1, which comes to us as the first date that a workbook has."""
    is_day_one = type(cell) is datetime.date and cell <= datetime.date(1900, 1, 1)
    return "24:00" if is_day_one else plain_cell(cell)


def _check_size(content: bytes, origin: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        allowed = max(limits.PACKING_RATIO_FROM, limits.MAX_PACKING_RATIO * len(content))
        if size > min(allowed, limits.MAX_WORKBOOK_UNPACKED):
            raise RigFileError(f"{origin}: the workbook unpacks to {size:,} bytes, past the limit. Save it as CSV.")
        for name in archive.namelist():
            with archive.open(name) as member:
                head = member.read(4096)
            if b"<!DOCTYPE" in head and name.startswith("xl/"):
                raise RigFileError(f"{origin}: {name} has a DTD, which is refused. Save it as CSV.")
            if corner := _DIMENSION.search(head):
                width = sum((c - ord("@")) * 26**i for i, c in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > limits.MAX_WORKBOOK_CELLS:
                    raise RigFileError(
                        f"{origin}: a sheet reaches to {(corner[1] + corner[2]).decode()}, past "
                        f"the limit of {limits.MAX_WORKBOOK_CELLS:,} cells. Delete the unused rows "
                        "and columns, or save it as CSV."
                    )
