"""`drillnum loss train --search`, on a grid of tiny networks."""

from functools import partialmethod

import pytest

import drillnum
from drillnum.circulation.search import Grid, Search, trainer
from drillnum.datasets import simulate_well
from drillnum.io import write_log


@pytest.fixture(scope="module")
def well(tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "well.csv"
    write_log(simulate_well(hours=4, step_s=20, incidents=()).log, path)
    return path


@pytest.fixture
def train(cli, well, tmp_path, monkeypatch):
    tiny = Grid((2, 6, 2), (2, 6, 2), (2, 4, 1))
    monkeypatch.setattr(Search, "__init__", partialmethod(Search.__init__, grid=tiny))
    monkeypatch.chdir(tmp_path)
    recipe = "--recipe", "paper", "--n-inputs", 2, "--window", 5
    return lambda *words: cli("loss", "train", well, "-o", "pit.npz", *recipe, *words)


def interrupt(train, monkeypatch, *words):
    run = trainer.Trainer.run

    def run_one_generation(self, jobs):
        if self.jobs >= 8:
            raise KeyboardInterrupt
        return run(self, jobs)

    with monkeypatch.context() as patch:
        patch.setattr(trainer.Trainer, "run", run_one_generation)
        assert train(*words).status == 1


def test_the_same_command_continues_an_interrupted_search(train, tmp_path, monkeypatch):
    words = "--search", "--population", 5, "--evaluations", 20
    assert train(*words).status == 0
    expected = drillnum.load("pit.npz")
    assert expected.trained_on_["search"]["settings"]["method"] == Search.method

    interrupt(train, monkeypatch, *words)
    refused = train(*words, "--seed", 1)
    assert refused.status == 2
    assert "pit.npz.search is the checkpoint of another search" in refused.err

    resumed = train(*words, "--jobs", 2)
    assert resumed.status == 0 and "20 evaluations" in resumed.err
    model = drillnum.load("pit.npz")
    assert model.trained_on_["search"] == expected.trained_on_["search"]
    assert model.network_.weights_.tolist() == expected.network_.weights_.tolist()
    assert model.network_.hidden == model.trained_on_["search"]["params"]["hidden"]
    assert [path.name for path in tmp_path.iterdir()] == ["pit.npz"]


def test_options_reach_the_search_and_a_named_checkpoint_is_kept(train, tmp_path):
    off = "--no-cache", "--no-share-epochs", "--no-prune", "--no-thin"
    assert train("--search", "iwoa", "--evaluations", 4, "--minutes", 9, "--checkpoint", "kept", *off).status == 0
    expected = {"method": "iwoa", "max_evaluations": 4, "minutes": 9}
    expected |= dict.fromkeys(["cache", "share_epochs", "prune", "thin"], False)
    assert drillnum.load("pit.npz").trained_on_["search"]["settings"].items() >= expected.items()
    assert (tmp_path / "kept").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--minutes", 5], "without --search"),
        (["--search", "whale"], "invalid choice"),
        (["--search", "--evaluations", 0], "max_evaluations is 0"),
        (["--search", "--checkpoint", "pit.npz"], "both the checkpoint and the model"),
        (["--search", "--checkpoint", "absent/run"], "absent"),
    ],
)
def test_bad_options_are_refused_before_any_work(words, message, train, tmp_path):
    done = train(*words)
    assert done.status == 2 and message in done.err
    assert not list(tmp_path.iterdir())
