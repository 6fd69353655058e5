import json
import os
import zipfile

import numpy as np
import pytest
from support.networks import learnable

from drillnum import BiLSTMRegressor, InputError, load
from drillnum._base import archive
from drillnum._base.atomic import atomic_write
from drillnum._base.errors import ModelFileError


@pytest.fixture
def path(tmp_path):
    BiLSTMRegressor((2,), epochs=1).fit(*learnable(8)).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def resave(path, change):
    with np.load(path) as file:
        arrays = dict(file)
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(path, **arrays)


def test_nested_values_come_back_with_their_types(tmp_path):
    content = {"a": (1, [2.5, None]), "井 $array": {"$tuple": np.arange(6.0).reshape(2, 3).T}, "s": np.array(["x"])}
    archive.write_archive(tmp_path / "a", content)
    np.testing.assert_equal(archive.read_archive(tmp_path / "a"), content)
    assert archive.read_archive(tmp_path / "a")["a"] == (1, [2.5, None])


def test_a_file_cut_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 53):
        path.write_bytes(whole[:length])
        with pytest.raises(ModelFileError, match=r"model\.npz cannot be opened"):
            load(path)


def test_a_flipped_byte_is_refused_or_harmless(path):
    whole, expected = path.read_bytes(), load(path)
    refused = 0
    for place in range(0, len(whole), 7):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            np.testing.assert_equal(vars(load(path)), vars(expected))  # the byte was ZIP bookkeeping
        except ModelFileError:
            refused += 1
    assert refused > 0.8 * len(whole) / 7


def test_edited_weights_are_refused(path):
    resave(path, lambda header, arrays: arrays.update({"0.weights_": arrays["0.weights_"] + 1}))
    with pytest.raises(ModelFileError, match="altered"):
        load(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    resave(path, lambda header, arrays: header.update(format_version=archive.FORMAT_VERSION + 1))
    with pytest.raises(ModelFileError, match="Upgrade drillnum"):
        load(path)


@pytest.mark.parametrize(
    "sizes", [{"hidden": (3,)}, {"inputs": 300}, {"directions": 3}, {"outputs": 2}, {"hidden": ()}]
)
def test_shapes_that_disagree_are_refused_despite_a_right_checksum(path, sizes):
    content = archive.read_archive(path)
    content["model"]["fitted"]["sizes_"].update(sizes)
    archive.write_archive(path, content)
    with pytest.raises(ModelFileError, match=r"weights|size|number of"):
        load(path)


def test_a_file_can_name_only_a_model_class(path):
    content = archive.read_archive(path)
    content["model"]["$model"] = "Windows"
    archive.write_archive(path, content)
    with pytest.raises(ModelFileError, match="does not know"):
        load(path)


def test_pickled_arrays_are_never_unpickled(path):
    resave(path, lambda header, arrays: arrays.update(extra=np.array([{}], object)))
    with pytest.raises(ModelFileError, match="allow_pickle"):
        load(path)


def test_a_file_past_the_size_limit_is_refused_unread(path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 10_000)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as file:
        file.writestr("big.npy", bytes(20_000))
    with pytest.raises(ModelFileError, match="unpacks to more than"):
        load(path)


def test_a_failed_save_leaves_the_old_file_whole(path, monkeypatch):
    before, model = path.read_bytes(), load(path)

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"model\.npz"):
        model.set_params(epochs=9).save(path)
    assert path.read_bytes() == before
    assert os.listdir(path.parent) == ["model.npz"]


def test_saving_keeps_a_link_and_the_files_permissions(path):
    path.chmod(0o600)
    (path.parent / "link").symlink_to(path)
    with atomic_write(path.parent / "link") as file:
        file.write("new")
    assert path.read_text() == "new"
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_unfitted_model_is_not_saved(tmp_path):
    with pytest.raises(ValueError, match="not fitted"):
        BiLSTMRegressor().save(tmp_path / "model.npz")
    with pytest.raises(InputError, match="Invalid parameter 'units'"):
        BiLSTMRegressor().set_params(units=3)
