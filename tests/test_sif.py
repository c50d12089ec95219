import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA, TruncatedSVD

from sentemb_lib import SIF, Average, WordVectors, tokenize
from sentemb_lib.encoder import Encoder
from sentemb_lib.sif import remove_components, sif_weight

TINY = WordVectors(["the", "cat", "sat"], [[4, 0, 0], [0, 2, 0], [0, 0, 6]])


def test_weighted_mean_by_hand():
    # p(the) = 0.9 and p(cat) = 0.1 give weights 0.1 and 0.5. "sat" has no count, "zzqx" no vector.
    model = SIF(TINY, a=0.1, n_components=0, counts={"the": 4, "The": 5, "cat.": 1}).fit([])
    np.testing.assert_allclose(model.encode("The cat sat, zzqx cat"), [0.1, 0.5, 1.5], rtol=1e-6)
    tokens, weights = model.token_weights("the cat sat zzqx")
    assert dict(zip(tokens, weights, strict=True)) == pytest.approx(
        {"the": 0.1, "cat": 0.5, "sat": 1, "zzqx": 0}
    )


def test_the_texts_are_counted_if_the_vectors_are_in_no_useful_order():
    model = SIF(TINY, a=0.25, n_components=0).fit(["the the", "the cat"])
    assert model.weights_ == {"the": 0.25, "cat": 0.5}


@pytest.mark.parametrize("seed", range(5))
def test_the_weight_is_the_gradient_of_the_likelihood_at_zero(seed):
    rng = np.random.default_rng(seed)
    alpha, Z, p, E = (
        rng.uniform(0.1, 0.9),
        3000,
        10 ** rng.uniform(-6, -1, 7),
        rng.normal(size=(7, 4)),
    )
    c = torch.zeros(4, dtype=torch.float64, requires_grad=True)
    topical = (1 - alpha) * torch.exp(torch.tensor(E) @ c) / Z
    torch.log(alpha * torch.tensor(p) + topical).sum().backward()
    np.testing.assert_allclose(sif_weight(p, (1 - alpha) / (alpha * Z)) @ E, c.grad)


@pytest.mark.parametrize("k", [1, 3])
def test_removal_agrees_with_an_uncentred_svd(vectors, texts, k, monkeypatch):
    monkeypatch.setattr(Encoder, "_batch_size", 7)  # so that fit adds up several batches
    X = SIF(vectors, a=0.05, n_components=0).fit_transform(texts).astype(float)
    reference = TruncatedSVD(k, algorithm="arpack", random_state=0).fit(X)
    model = SIF(vectors, a=0.05, n_components=k).fit(texts)
    expected = X - reference.inverse_transform(reference.transform(X))
    np.testing.assert_allclose(model.encode(texts), expected, atol=1e-6)
    np.testing.assert_allclose(model.singular_values_[:k], reference.singular_values_, rtol=1e-5)
    assert model.components_[0] @ X.mean(axis=0) > 0
    assert abs(model.components_[0] @ PCA(1).fit(X).components_[0]) < 0.95


@pytest.mark.parametrize("seed", range(5))
def test_removal_is_an_orthogonal_projection(seed):
    rng = np.random.default_rng(seed)
    X, U = rng.normal(size=(9, 6)), np.linalg.qr(rng.normal(size=(6, 2))).Q.T
    left = remove_components(X, U)
    np.testing.assert_allclose(left @ U.T, 0, atol=1e-12)
    np.testing.assert_allclose(left + X @ U.T @ U, X)


def test_average_agrees_with_gensim_and_with_sif_switched_off(vectors, texts, gensim):
    keyed = gensim.KeyedVectors(vectors.dim)
    keyed.add_vectors(list(vectors), vectors.matrix)
    expected = [keyed.get_mean_vector(tokenize(text), pre_normalize=False) for text in texts]
    for model in (Average(vectors), SIF(vectors, a=None, n_components=0)):
        np.testing.assert_allclose(model.fit_transform(texts), expected, atol=1e-6)


def test_empty_texts_do_not_move_the_direction(vectors, texts):
    with_blanks = SIF(vectors).fit([*texts, "", ".", ""])
    np.testing.assert_allclose(with_blanks.components_, SIF(vectors).fit(texts).components_)


@pytest.mark.parametrize("few", [["good film"], ["good film", "good soup"] * 50, ["zzqx"] * 5])
def test_too_few_distinct_texts(vectors, few):
    with pytest.raises(ValueError, match="at least 3 distinct texts"):
        SIF(vectors, n_components=1).fit(few)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"a": 0}, "a must be"),
        ({"a": float("nan")}, "a must be"),
        ({"n_components": -1}, "n_components must be"),
        ({"n_components": 8}, "below the dimension"),
        ({"counts": {}}, "no words to count"),
        ({"counts": {"the": -1}}, "count of 'the'"),
        ({"counts": ["the"]}, "dict from word to count"),
        ({"vectors": {"the": [1.0]}}, "must be a WordVectors"),
    ],
)
def test_wrong_settings(vectors, texts, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SIF(vectors).set_params(**settings).fit(texts)
