import json
from pathlib import Path

import pytest

from sentemb_lib import SIF, Average, load
from sentemb_lib.encoder import storage


@pytest.fixture
def saved(vectors, tmp_path):
    Average(vectors).save(tmp_path / "models" / "one")
    return tmp_path / "models" / "one"


def test_saving_again_replaces_the_model_and_leaves_nothing_behind(saved, vectors, texts):
    SIF(vectors).fit(texts).save(saved)
    assert isinstance(load(saved), SIF)
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("name", ["notes.txt", "model.json"])
def test_other_content_is_never_replaced(saved, vectors, name):
    (saved / name).write_text("{}", encoding="utf-8")
    for target in (saved, saved / name):
        with pytest.raises(FileExistsError, match="left alone"):
            Average(vectors).save(target)
    assert (saved / name).read_text(encoding="utf-8") == "{}"


@pytest.mark.parametrize("step", ["write", "swap"])
def test_an_interrupted_save_keeps_the_old_model(saved, vectors, texts, monkeypatch, step):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(*((Path, "replace") if step == "swap" else (storage, "sha256")), interrupt)
    with pytest.raises(KeyboardInterrupt):
        SIF(vectors).fit(texts).save(saved)
    monkeypatch.undo()
    assert isinstance(load(saved), Average)
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "version 99.*Upgrade"),
        ({"format_version": "1"}, "model.json is damaged"),
        ({"settings": {"dict": {"vectors": None}}}, "model.json is damaged"),
        ({"class": "load"}, "holds a load"),
        ({"tensors_sha256": "0"}, "safetensors is missing or damaged"),
        ({"settings": {"array": "77"}}, "model.json is damaged"),
    ],
)
def test_a_damaged_or_newer_folder_is_explained(saved, change, message):
    manifest = saved / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | change), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        load(saved)


def test_a_folder_that_is_no_model(tmp_path):
    with pytest.raises(FileNotFoundError, match="not a saved model"):
        load(tmp_path)
