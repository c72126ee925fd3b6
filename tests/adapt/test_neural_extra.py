"""What happens without the extra `neural`. These run whether or not it is installed."""

import subprocess
import sys

import numpy as np
import pytest

from classifier.model_folder import BadModel, read_model, write_model


def test_training_without_the_extra_says_how_to_install_it(harvest, tmp_path, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("adapt.models.neural")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    (corpus := tmp_path / "gold.txt").write_text("Tea/NN helps/VBZ\n")
    arguments = ["train", "tagger", corpus, "--kind", "bilstm-crf", "--out", tmp_path / "model"]
    assert 'pip install ".[neural]"' in harvest(*arguments, status=2).stderr


def test_loading_without_the_extra_says_how_to_install_it(tmp_path, monkeypatch):
    pytest.importorskip("safetensors")
    write_model(tmp_path, {}, {"weights": np.ones(2)}, "safetensors")
    monkeypatch.setitem(sys.modules, "safetensors.numpy", None)
    with pytest.raises(BadModel, match=r"\[neural\]"):
        read_model(tmp_path)


def test_the_core_never_imports_torch():
    code = "import sys, cli, adapt.strategies; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
