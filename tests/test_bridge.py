"""A model that was exported for sentence-transformers opens by its id on the hub."""

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from sentemb_lib import SIF, to_sentence_transformer


def test_it_opens_by_its_id_from_the_hubs_cache(vectors, texts, tmp_path):
    model, commit = SIF(vectors).fit(texts), "0" * 40
    snapshot = tmp_path / "models--owner--name" / "snapshots" / commit
    to_sentence_transformer(model).save(str(snapshot), create_model_card=False)
    options = {"cache_folder": str(tmp_path), "revision": commit, "local_files_only": True}
    reopened = SentenceTransformer("owner/name", trust_remote_code=True, **options)
    np.testing.assert_allclose(reopened.encode(texts), model.encode(texts), atol=1e-5)

    next(snapshot.glob("*/encoder")).rename(snapshot / "elsewhere")
    with pytest.raises(FileNotFoundError, match="no saved encoder"):
        SentenceTransformer(str(snapshot), trust_remote_code=True)
