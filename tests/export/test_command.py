"""`drillnum export`: its options, and its care for the folder."""

import pytest
from support.exports import fitted, make, need, run, table

from drillnum import InputError, MinMaxScaler, RBFRegressor
from drillnum.export import export_c


@pytest.fixture
def saved(tmp_path):
    def save(kind):
        fitted(kind).save(tmp_path / f"{kind}.npz")
        return tmp_path / f"{kind}.npz"

    return save


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_command_writes_a_folder_that_passes_its_check(cli, saved, tmp_path):
    folder = tmp_path / "new folder" / "rig"
    done = cli(
        "export", saved("small field"), "-o", folder, "--prefix", "rig", "--precision", "double", "--limit", 0.75
    )
    assert (done.status, done.out) == (0, "") and "bytes of flash" in done.err
    assert make(folder, "check", "CFLAGS=").startswith("ok")
    constants = (folder / "rig_constants.h").read_text()
    assert ".limit = 0.75," in constants and "double network_weights" in constants
    assert "@" not in (folder / "README.md").read_text()
    assert "README.md: OK" in run(need("sha256sum"), "--check", "SHA256SUMS", cwd=folder)


@pytest.mark.parametrize("kind", ["melm", "network", "filtration", "small paper"])
def test_saved_model_exports_the_same_bytes(cli, saved, tmp_path, kind):
    export_c(fitted(kind), tmp_path / "direct")
    assert cli("export", saved(kind), "-o", tmp_path / "saved").status == 0
    assert contents(tmp_path / "saved") == contents(tmp_path / "direct")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "out", "--prefix", "a;b"], "prefix"),
        (["-o", "out", "--sensitivity", "2"], "need a loss model"),
        (["-o", "out", "--format", "onnx"], "has none"),
        (["-o", "out", "--format", "onnx", "--prefix", "a"], "belong to C"),
        (["-o", "-"], "standard output"),
        (["-o", "rbf.npz"], "is a file"),
    ],
)
def test_bad_usage_writes_nothing(cli, saved, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    done = cli("export", saved("rbf"), *words)
    assert done.status == 2 and message in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["rbf.npz"]


def test_only_fitted_predictors_export(tmp_path):
    with pytest.raises(ValueError, match="not fitted"):
        export_c(RBFRegressor(), tmp_path)
    for other in MinMaxScaler().fit(table()[0]), "model.npz":
        with pytest.raises(InputError, match="cannot be exported"):
            export_c(other, tmp_path)


def test_new_export_replaces_the_old_and_keeps_other_files(tmp_path):
    (tmp_path / "main.c").write_text("mine")
    export_c(fitted("rbf"), tmp_path)
    export_c(fitted("gp"), tmp_path)
    assert "dn_gp_predict" in (tmp_path / "drillnum_constants.h").read_text()
    assert (tmp_path / "main.c").read_text() == "mine"


@pytest.mark.parametrize("name", ["Makefile", "README.md", "SHA256SUMS", "check", "csrc/runtime", "example.c/notes"])
def test_users_file_in_the_way_stops_the_export(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name.split('/')[0]}.*Nothing was written"):
        export_c(fitted("rbf"), tmp_path)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_edited_file_or_another_prefix_stops_the_export(tmp_path):
    export_c(fitted("rbf"), tmp_path)
    with pytest.raises(InputError, match="another prefix"):
        export_c(fitted("gp"), tmp_path, prefix="other")
    (tmp_path / "example.c").write_text("edited")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"edited: example\.c\."):
        export_c(fitted("gp"), tmp_path)
    assert contents(tmp_path) == before
