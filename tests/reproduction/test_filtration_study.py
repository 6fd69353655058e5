import dataclasses
import json
import sys

import numpy as np
import pytest

from drillnum.datasets import simulate_mud
from drillnum.io import write_mud_checks
from drillnum.reproduction.filtration.trial import LEAK_FREE, PAPER, run_trial

BRIEF = {name: {"population": 5, "iterations": 1} for name in ("rbf-go", "melm-go")}


@pytest.fixture(scope="module")
def checks():
    return simulate_mud(wells=6, checks=120)


def test_only_the_leak_free_protocol_keeps_wells_apart(checks):
    shared = {}
    for protocol in (PAPER, LEAK_FREE):
        rows = run_trial(checks, protocol, 0, BRIEF, 1)["rows"]
        train, test, unseen = (set(checks.well[rows[name]]) for name in ("screened", "test", "unseen"))
        assert len(unseen) == 1
        assert not unseen & (train | test)
        shared[protocol] = train & test
    assert shared[PAPER]
    assert not shared[LEAK_FREE]


def test_test_rows_never_reach_the_models(checks):
    first = run_trial(checks, LEAK_FREE, 0, BRIEF, 1)
    filtrate = checks.columns["filtrate"].copy()
    filtrate[np.concatenate([first["rows"]["test"], first["rows"]["unseen"]])] *= 3
    second = run_trial(
        dataclasses.replace(checks, columns={**checks.columns, "filtrate": filtrate}), LEAK_FREE, 0, BRIEF, 1
    )
    np.testing.assert_equal(first["predicted"], second["predicted"])


def test_one_seed_gives_one_result_with_every_table_and_figure(checks, cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    write_mud_checks(checks, tmp_path / "checks.csv")
    found = []
    for jobs in (1, 2):
        words = ("--paper", "filtration", "--budget", "smoke", "--mud", tmp_path / "checks.csv", "--jobs", jobs)
        done = cli("reproduce", *words, "-o", tmp_path / "out")
        assert (done.status, done.err.count("'plot' extra")) == (0, 1)
        found.append(json.loads((tmp_path / "out" / "results.json").read_text()) | {"timings_s": None})
    assert found[0] == found[1]

    items = [
        i for section in found[0]["papers"]["filtration"]["sections"] for i in section["items"] if isinstance(i, dict)
    ]
    numbered = {item["title"].split(".")[0] for item in items}
    assert numbered >= {f"Table {n}" for n in range(1, 8)} | {f"Figure {n}" for n in range(4, 16)}
    page = (tmp_path / "out" / "index.html").read_text()
    assert page.count("<table>") == page.count("Simulated data: ") > 7
