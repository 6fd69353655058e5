"""Run the command line as `python -m drillnum`."""

from drillnum.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
