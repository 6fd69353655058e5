"""Rerun both papers and say which claims hold. This is `drillnum reproduce`; see its --help."""

import sys

from drillnum.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", *sys.argv[1:]]))
