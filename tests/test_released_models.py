"""Models that a release saved must open, whole, in every later one.

The folders in ``saved/`` are never rewritten. A new format version or a new kind of encoder adds
its own, by ``pytest tests/test_released_models.py --save-new-fixtures``.
"""

import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from test_contract import ENCODERS, fit

from sentemb_lib import ParagraphVector, Paraphrastic, SelfAttentive, load
from sentemb_lib.encoder import storage

SAVED = Path(__file__).with_name("saved")
FOLDERS = sorted(path.parent for path in SAVED.glob("*/*/model.json"))
TEXTS = ["the film was good", "the soup was not cold", "films, CAFÉ!", "zzz", ""]
KINDS = ENCODERS | {
    "dm": lambda v: ParagraphVector("dm", 4, subsample=0.1),
    "projection": lambda v: Paraphrastic(v, "projection"),
    "dan": lambda v: Paraphrastic(v, "dan", layers=2, activation="relu"),
    "rnn": lambda v: Paraphrastic(v, "rnn", pooling="mean"),
    "lstm-output": lambda v: Paraphrastic(v, "lstm"),
}


def behaviour(model):
    """All that a user can get from a model, as arrays."""
    found = {"encode": model.encode(TEXTS)}
    if isinstance(model, SelfAttentive):
        found |= {"predict": model.predict(TEXTS), "predict_proba": model.predict_proba(TEXTS)}
    if isinstance(model, ParagraphVector):
        found["document_vectors_"] = model.document_vectors_[:3]
    if isinstance(model, (SelfAttentive, Paraphrastic)):
        found["word_vectors_"] = model.word_vectors_["film"]
    return found


def test_every_kind_has_a_fixture_in_the_present_format(request, vectors, texts):
    present = SAVED / f"v{storage.FORMAT_VERSION}"
    for name, make in KINDS.items():
        if request.config.getoption("--save-new-fixtures") and not (present / name).exists():
            model = fit(make(vectors), texts)
            model.save(present / name)
            expected = {key: value.tolist() for key, value in behaviour(model).items()}
            (present / f"{name}.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")
    assert {type(load(present / name)).__name__ for name in KINDS} == set(storage.ENCODERS)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda f: f"{f.parent.name}-{f.name}")
def test_a_released_model_opens_and_survives_saving_again(folder, tmp_path):
    check(load(folder), folder.with_suffix(".json"), tmp_path)


@pytest.mark.parametrize("name", KINDS)
def test_a_model_pickled_with_tokenizer_2_opens_and_can_be_saved(name, tmp_path):
    with zipfile.ZipFile(SAVED / "v1-tokenizer2" / "pickles.zip") as archive:
        model = pickle.loads(archive.read(f"{name}.pickle"))
    check(model, SAVED / "v1-tokenizer2" / f"{name}.json", tmp_path)


def test_a_release_that_reads_only_format_1_will_refuse_a_new_model(vectors, texts, tmp_path):
    fit(KINDS["sif"](vectors), texts).save(tmp_path / "new")
    assert json.loads((tmp_path / "new" / "model.json").read_bytes())["format_version"] == 2


def check(opened, record, tmp_path):
    expected = json.loads(record.read_bytes())
    opened.save(tmp_path / "again")
    for model in (opened, load(tmp_path / "again")):
        found = behaviour(model)
        for key, values in expected.items():
            if key == "predict":
                assert found[key].tolist() == values
            else:
                np.testing.assert_allclose(found[key], values, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("name", ["model.json", "model.safetensors"])
@pytest.mark.parametrize("damage", ["truncated", "empty", "missing"])
def test_a_damaged_copy_names_the_file(tmp_path, name, damage):
    path = shutil.copytree(SAVED / "v1" / "sif", tmp_path / "copy") / name
    path.write_bytes(path.read_bytes()[: -9 if damage == "truncated" else 0])
    if damage == "missing":
        path.unlink()
    with pytest.raises((ValueError, FileNotFoundError), match=name):
        load(path.parent)
