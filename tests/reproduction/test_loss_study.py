import dataclasses
import json
import re
import sys
import threading

import numpy as np
import pytest

from drillnum._base.errors import InputError
from drillnum._base.events import Event
from drillnum._base.records import Log
from drillnum.circulation.search import Grid
from drillnum.datasets import simulate_well
from drillnum.io import write_log
from drillnum.reproduction.loss import loss_study, printed
from drillnum.reproduction.loss.effort import EFFORTS
from drillnum.reproduction.loss.experiments import Experiments
from drillnum.reproduction.loss.protocols import FRAMING, LADDER, LEAK_FREE, PAPER, Wells
from drillnum.reproduction.loss.results import Results
from drillnum.reproduction.run import Reproduction
from drillnum.reproduction.study import Budget

FEW = ("pit_volume", "standpipe_pressure", "torque")


def quiet(*_):
    pass


def well(seed=0, hours=3, channels=FEW):
    return simulate_well(hours, step_s=20, random_state=seed, channels=channels).log


def random_walk(bins=3000):
    steps = np.random.default_rng(0).standard_normal(bins)
    return Log("walk", 20.0 * np.arange(1, bins + 1), {"pit_volume": 100 + 0.1 * steps.cumsum()})


def items(results):
    return [i for section in results["papers"]["loss"]["sections"] for i in section["items"] if isinstance(i, dict)]


def test_each_rung_adds_one_thing_and_the_last_is_the_papers_protocol():
    settings = [dataclasses.astuple(rung)[1:] for rung in LADDER]
    for rung, below in zip(settings[1:], settings, strict=False):
        assert sum(a != b for a, b in zip(rung, below, strict=True)) == 1
    assert (LADDER[0], settings[-1]) == (LEAK_FREE, dataclasses.astuple(PAPER)[1:])


@pytest.mark.parametrize(("protocol", "leaks"), [(LEAK_FREE, False), (LADDER[1], True)])
def test_only_a_leaky_protocol_lets_test_rows_into_training(protocol, leaks):
    log = well()
    raw = Wells([log]).raw[0]
    later = log.time > raw.bins.time[raw.split.test[0] - FRAMING.window]
    other = dataclasses.replace(log, channels={name: x * (1 + later) for name, x in log.channels.items()})
    seen = []
    for version in (log, other):
        scaled = Wells([version]).prepare(protocol, 0, 7, None).scaled
        parts = [scaled.examples(part, FRAMING.window) for part in ("train", "validation")]
        seen.append(np.concatenate([x for part in parts for x in (part.X.to_array().ravel(), part.y)]))
    assert np.array_equal(*seen) != leaks


def test_shuffling_puts_test_windows_beside_training_windows():
    gaps = {}
    for protocol in (LEAK_FREE, PAPER):
        split = Wells([well()]).prepare(protocol, 0, 7, None).scaled.wells[0].split
        gaps[protocol] = np.abs(split.test[:, None] - split.train).min()
    assert gaps[PAPER] == 1
    assert gaps[LEAK_FREE] >= FRAMING.window + FRAMING.horizon


def test_the_papers_protocol_forecasts_a_random_walk_and_the_leak_free_one_cannot():
    run = Experiments(Wells([random_walk()]), dataclasses.replace(EFFORTS["smoke"], training_windows=None, epochs=1), 1)
    honest, leaky = (run.rung(protocol, 0, quiet)["test"] for protocol in (LEAK_FREE, PAPER))
    assert max(score["r2"] for score in honest.values()) < 0.05
    assert leaky["ridge"]["r2"] > 0.8


def test_a_known_event_is_shown_before_a_larger_change():
    log = random_walk()
    log.channels["pit_volume"][2500:] -= 30
    log.channels["pit_volume"][2800:] -= 10
    known = Event("walk", "loss", 20 * 2750, 20 * 2750, 20 * 2820)
    for events, bin_ in (((), 2500), ([known], 2800)):
        stretch = Results(Wells([log]), events, None, (), {}).stretches["loss"]
        assert stretch.labelled == bool(events)
        assert bin_ - FRAMING.horizon <= stretch.center / 20 <= bin_


def test_one_seed_gives_one_result_with_every_table_and_figure(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for seed, path in enumerate(paths):
        write_log(well(seed), path)
    found = []
    for jobs in (1, 2):
        done = cli(
            "reproduce", "--paper", "loss", "--budget", "smoke", "--wells", *paths, "--jobs", jobs, "-o", tmp_path
        )
        assert (done.status, done.err.count("'plot' extra")) == (0, 1)
        found.append(json.loads((tmp_path / "results.json").read_text()) | {"timings_s": None})
    assert found[0] == found[1]

    numbered = {item["title"].split(".")[0] for item in items(found[0])}
    assert numbered >= {f"Table {n}" for n in (1, 2, 3)} | {f"Figure {n}" for n in (4, 5, 6, 8, 9, 10, 11)}
    page = (tmp_path / "index.html").read_text()
    assert page.count("<table>") == page.count("Simulated data: ") > 7
    assert "<img" not in page
    assert not list(tmp_path.rglob("*.npz"))


def test_one_well_whose_names_are_markup(tmp_path):
    pytest.importorskip("matplotlib")
    log = well(channels=FEW[:2])
    channels = {"pit_volume": log.channels["pit_volume"], "<script>x": log.channels["standpipe_pressure"]}
    budget = Budget("smoke")
    study = loss_study([dataclasses.replace(log, name="<script>", channels=channels)], budget)
    Reproduction([study], budget, tmp_path).run()
    page = (tmp_path / "index.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;x (as logged)" in page
    for item in items(json.loads((tmp_path / "results.json").read_text())):
        for panel in item.get("panels", ()):
            assert re.search(r"\(.+\)", panel["x_label"] + panel["y_label"]), item["title"]
            assert all(series["label"] for series in panel["series"])


@pytest.mark.parametrize("pit", ["moving", "dead"])
def test_a_pit_volume_alone_will_do(pit, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    log = random_walk(500)
    if pit == "dead":
        log.channels["pit_volume"][:] = 80
    budget = Budget("smoke")
    claims = Reproduction([loss_study([log], budget)], budget, tmp_path).run().claims["loss"]
    assert "holds" not in [claim.verdict for claim in claims if claim.measure == "Test R²"]
    assert not [claim for claim in claims if "Seven" in claim.statement or "Standpipe" in claim.statement]


def test_the_paper_budget_has_the_papers_settings():
    effort = EFFORTS["paper"]
    assert (effort.grid, effort.population, effort.evaluations) == (Grid(), 50, 2 * 50 * 100)
    assert effort.training_windows is None


def test_the_paper_budget_resumes_within_a_search(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setitem(EFFORTS, "paper", EFFORTS["smoke"])
    monkeypatch.setattr(Budget, "seeds", (0, 1))
    budget = Budget("paper")

    def reproduction(folder):
        return Reproduction([loss_study([well()], budget)], budget, tmp_path / folder)

    def interrupt(done, total, note):
        if "woa search" in note and "evaluations" in note:
            raise KeyboardInterrupt

    whole = reproduction("cut").expected_seconds()
    with pytest.raises(KeyboardInterrupt):
        reproduction("cut").run(interrupt)
    assert list((tmp_path / "cut" / "steps").glob("*.checkpoint"))
    assert 0 < reproduction("cut").expected_seconds() < whole
    found = []
    for folder in ("cut", "uncut"):
        reproduction(folder).run()
        found.append(json.loads((tmp_path / folder / "results.json").read_text()) | {"timings_s": None})
    assert found[0] == found[1]


def test_an_interrupt_stops_the_other_threads():
    both_began = threading.Barrier(2)

    def work(task, progress):
        both_began.wait()
        if task:
            raise KeyboardInterrupt
        while True:
            progress(0, 1, "")

    with pytest.raises(KeyboardInterrupt):
        Experiments(None, None, 2).side_by_side(work, [0, 1], quiet)


def test_a_short_well_is_refused_before_any_work():
    with pytest.raises(InputError, match="simulated-1 is too short"):
        loss_study([well(), well(1, hours=1)], Budget())


@pytest.mark.parametrize("words", [("--paper", "loss", "--mud", "m.csv"), ("--events", "e.csv")])
def test_a_file_that_would_not_be_read_is_refused(cli, tmp_path, words):
    done = cli("reproduce", *words, "-o", tmp_path)
    assert done.status == 2
    assert words[-2] in done.err


def test_the_abstracts_percentages_are_differences_of_rmse():
    test = printed.MEASURES["test"]
    assert [round(100 * (test[name][0] - test["iwoa"][0]), 1) for name in ("lstm", "bilstm", "woa")] == [
        22.3,
        18.7,
        4.6,
    ]
    assert all(abs((low + high) / 2 - mean) < 0.0051 for _, low, high, mean in printed.STATISTICS.values())


def test_a_channel_that_varies_only_by_rounding_is_not_shown():
    log = random_walk()
    log.channels["hole_depth"] = 3883.1 + 5e-13 * (np.arange(len(log)) % 2)
    log.channels["torque"] = np.full(len(log), np.nan)
    assert Results(Wells([log]), (), None, (), {}).shown_columns == [0]
