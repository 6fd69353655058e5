import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from drillnum.backend.loader import compiled
from drillnum.cli.main import main

settings.register_profile(
    "drillnum", deadline=None, derandomize=True, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("drillnum")

# A background job inherits an ignored SIGINT, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public logs and mud tables, which the project does not ship."""
    if not os.environ.get("DRILLNUM_DATA"):
        pytest.skip("set DRILLNUM_DATA to the folder of real logs")
    return Path(os.environ["DRILLNUM_DATA"])


@pytest.fixture(scope="session")
def bridge():
    """Return a compiled bridge by name, or skip where there is none."""
    return lambda name: compiled(name) or pytest.skip("the C extension is not built")


@pytest.fixture
def cli(capsys):
    """Run the command line in this process; the result has status, out and err."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
