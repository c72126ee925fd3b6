import numpy as np
import pytest

from classifier.model_folder import BadModel, read_model, write_model


@pytest.fixture
def folder(tmp_path):
    write_model(tmp_path / "model", {"tags": ["NN"]}, {"weights": np.arange(5)})
    return tmp_path / "model"


def test_saving_again_replaces_the_model_whole(folder):
    write_model(folder, {"tags": ["VB"]}, {"weights": np.arange(3)})
    description, arrays = read_model(folder)
    assert (description["tags"], arrays["weights"].tolist()) == (["VB"], [0, 1, 2])
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    ("pattern", "change", "message"),
    [
        ("*.npz", lambda data: data[:-1], "damaged"),
        ("*.json", lambda data: data[:20], "damaged"),
        ("*.json", lambda data: data.replace(b"NN", b"VB"), "damaged"),
        ("*.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(folder, pattern, change, message):
    [path] = folder.glob(pattern)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(BadModel, match=message):
        read_model(folder)


def test_a_model_is_not_written_among_other_files(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(BadModel, match="not a model"):
        write_model(tmp_path, {}, {})
