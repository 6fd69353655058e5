"""The names by which the tables in a folder are known. A file's format is told from its content."""

import os

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", *WORKBOOK_SUFFIXES, ".las", ".xml", ".witsml", ".wits", ".wts")


def is_table_name(path: str) -> bool:
    """Whether a file of this name is read as part of the well whose folder it is in."""
    name = os.path.basename(path).lower()
    return name.removesuffix(".gz").endswith(SUFFIXES) and not name.startswith((".", "~$", "readme"))
