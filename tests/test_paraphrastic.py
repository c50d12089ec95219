import math

import numpy as np
import pandas as pd
import pytest
import torch

from sentemb_lib import Average, Paraphrastic, WordVectors, tokenize
from sentemb_lib.encoder.neural import RowAdagrad, as_tensors
from sentemb_lib.experiments import retrieval
from sentemb_lib.paraphrastic import equations
from sentemb_lib.paraphrastic.equations import pack

CPU = torch.device("cpu")
LENGTHS = np.array([2, 5, 1, 5, 3])
TABLE = WordVectors(
    [f"{side}{i}" for side in "ab" for i in range(12)] + ["unseen"],
    np.random.default_rng(0).normal(size=(25, 16)),
)
# Word aᵢ means the same as word bᵢ, which the random table does not know.
PAIRS = [
    tuple(" ".join(f"{side}{i}" for i in ids) for side in "ab")
    for ids in np.random.default_rng(1).integers(12, size=(460, 2))
]
TRAIN, HELD_OUT = PAIRS[:400], PAIRS[400:]
TEXTS = ["a1", "a1 b2 a3", "b4 unseen a5 a6 b7 b7"]


def trained(encoder, **settings):
    defaults = {"epochs": 4, "batch_size": 20, "word_learning_rate": 0.5}
    return Paraphrastic(TABLE, encoder, **defaults | settings).fit(TRAIN)


def packed_inputs(d=4):
    texts = torch.randn(16, d, generator=torch.Generator().manual_seed(0))
    tokens, batch = pack(LENGTHS.cumsum() - LENGTHS, LENGTHS)
    return texts.split(LENGTHS.tolist()), texts[tokens], batch


@pytest.mark.parametrize("output_gate", [True, False])
def test_the_lstm_by_hand_with_peepholes(output_gate):
    def sigmoid(z):
        return 1 / (1 + math.exp(-z))

    h = c = 0
    for x in (1.0, -2.0, 0.5):
        i = sigmoid(0.5 * x + 0.1 * h + 0.7 * c + 0.1)
        f = sigmoid(-0.4 * x + 0.2 * h - 0.9 * c + 1.0)
        c = f * c + i * math.tanh(0.8 * x - 0.6 * h - 0.2)
        h = math.tanh(c) * (sigmoid(0.3 * x + 0.5 * h + 1.3 * c + 0.4) if output_gate else 1)

    n = 3 + output_gate
    weights = {
        "W_x": [[0.5], [-0.4], [0.8], [0.3]][:n],
        "W_h": [[0.1], [0.2], [-0.6], [0.5]][:n],
        "b": [0.1, 1.0, -0.2, 0.4][:n],
    } | {"p_i": [0.7], "p_f": [-0.9], "p_o": [1.3]}
    batch = pack(np.array([0]), np.array([3]))[1]
    H = equations.lstm(torch.tensor([[1.0], [-2.0], [0.5]]), batch, as_tensors(weights, CPU))
    assert H[-1].item() == pytest.approx(h, abs=1e-6)


@pytest.mark.parametrize("pooling", ["last", "mean"])
@pytest.mark.parametrize("name", ["lstm", "tanh", "relu"])
def test_recurrences_and_their_gradients_agree_with_torch(name, pooling):
    texts, X, batch = packed_inputs()
    torch.manual_seed(0)
    theirs = torch.nn.LSTM(4, 4) if name == "lstm" else torch.nn.RNN(4, 4, nonlinearity=name)
    w = {
        "W_x": theirs.weight_ih_l0,
        "W_h": theirs.weight_hh_l0,
        "b": theirs.bias_ih_l0 + theirs.bias_hh_l0,
    } | dict.fromkeys(["p_i", "p_f", "p_o"], torch.zeros(4))
    f, encoder = torch.relu if name == "relu" else torch.tanh, "lstm" if name == "lstm" else "rnn"
    ours = equations.compose(encoder, X, batch, w, f, pooling, gain=2)
    states = [theirs(2 * text)[0] for text in texts]
    expected = torch.stack([H[-1] if pooling == "last" else H.mean(dim=0) for H in states])
    torch.testing.assert_close(ours, expected)
    gradients = [
        torch.autograd.grad(G.square().sum(), theirs.parameters()) for G in (ours, expected)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(
    ("settings", "f"),
    [
        ({"encoder": "projection"}, lambda z: z),
        ({"encoder": "dan", "layers": 2}, np.tanh),
        ({"encoder": "dan", "layers": 3, "activation": "relu"}, lambda z: z.clip(0)),
    ],
)
def test_layers_on_the_average(settings, f):
    model = trained(epochs=1, **settings)
    h = Average(model.word_vectors_).encode(TEXTS) * (model.gain_ if "layers" in settings else 1)
    assert len(model.weights_["W"]) == settings.get("layers", 1)
    for W, b in zip(model.weights_["W"], model.weights_["b"], strict=True):
        h = f(h @ W.T + b)
    np.testing.assert_allclose(model.encode(TEXTS), h, atol=1e-5)


def test_the_identity_rnn_starts_as_the_average_and_lambda_c_keeps_it_there():
    start = trained("irnn", epochs=0).encode(TEXTS)
    np.testing.assert_allclose(start, Average(TABLE).encode(TEXTS), atol=1e-6)
    models = [trained("irnn", lambda_c=c, learning_rate=0.003) for c in (0, 1, 1000)]
    gaps = [abs(m.encode(TEXTS) - Average(m.word_vectors_).encode(TEXTS)).max() for m in models]
    assert gaps == sorted(gaps, reverse=True) and gaps[-1] < 0.02 * gaps[0]
    assert abs(models[-1].encode(TEXTS) - start).max() > 0.3  # the words did move


@pytest.mark.parametrize("encoder", equations.ENCODERS)
def test_every_encoder_learns_the_synonyms(encoder):
    model = trained(encoder, negatives="mix", learning_rate=0.01)
    assert model.history_["loss"][-1] < 0.7 * model.history_["loss"][0]
    assert retrieval(model, HELD_OUT).mean() > 0.4 > 4 * retrieval(Average(TABLE), HELD_OUT).mean()


def test_regularisers_pull_towards_their_anchors():
    def moved(model):
        return abs(model.tuned_.matrix - TABLE.lookup(model.tuned_.words)[0]).mean()

    assert moved(trained("average", lambda_w=1)) < 0.1 * moved(trained("average"))
    assert moved(trained("dan", word_learning_rate=0)) == 0
    loose, tight = (trained("projection", lambda_c=c, learning_rate=0.01) for c in (0, 1))
    assert abs(tight.weights_["W"]).mean() < 0.3 * abs(loose.weights_["W"]).mean()


def test_clipping_limits_the_gradient():
    barely = trained("average", clip=1e-14)  # far below AdaGrad's epsilon
    np.testing.assert_allclose(barely.encode(TEXTS), Average(TABLE).encode(TEXTS), atol=0.01)


def test_unseen_words_keep_their_vectors_and_composed_ones_get_a_row(vectors):
    model = Paraphrastic(vectors).fit([("films", "cold"), ("films good", "good"), ("bad", "film")])
    assert sorted(model.tuned_.words) == ["bad", "cold", "film", "films", "good"]
    assert not np.allclose(model.encode("films"), vectors["films"])
    for word in ("soup", "soups"):
        np.testing.assert_array_equal(model.encode(word), vectors[word])
    np.testing.assert_array_equal(model.word_vectors_["films"], model.encode("films"))


def test_the_margin_loss_by_hand():
    degrees = torch.tensor([0.0, 90, 60, 180]).deg2rad()  # the pairs are (0, 60) and (90, 180)
    G = torch.stack([degrees.cos(), degrees.sin()], dim=1) * torch.tensor([[1.0], [2], [3], [4]])
    loss, positive, negative = equations.margin_loss(G, equations.candidates(torch.arange(4)), 0.4)
    near = math.sqrt(3) / 2
    np.testing.assert_allclose(positive, [0.5, 0, 0.5, 0], atol=1e-6)
    np.testing.assert_allclose(negative, [0, near, near, -0.5], atol=1e-6)
    assert loss.item() == pytest.approx((0 + (0.4 + near) + (0.4 - 0.5 + near) + 0) / 2)


def test_collapse_costs_two_margins_and_no_candidates_cost_nothing():
    G = torch.ones(6, 3)
    assert equations.margin_loss(G, equations.candidates(torch.arange(6)), 0.4)[0] == pytest.approx(
        0.8
    )
    assert (
        equations.margin_loss(G, equations.candidates(torch.tensor([0, 0, 0, 1, 1, 1])), 0.4)[0]
        == 0
    )


def test_copies_of_a_pairs_members_are_never_its_negatives():
    allowed = equations.candidates(torch.tensor([7, 8, 9, 5, 7, 5]))  # (7, 5), (8, 7), (9, 5)
    assert allowed[0].tolist() == allowed[3].tolist() == [False, True, True, False, False, False]


def test_mix_takes_the_hardest_negative_about_half_of_the_time():
    coins = torch.Generator().manual_seed(0)
    G, allowed = torch.randn(1000, 8, generator=coins), equations.candidates(torch.arange(1000))
    hardest = equations.margin_loss(G, allowed, 0.4)[2]
    mixed = equations.margin_loss(G, allowed, 0.4, equations.mix_scores(1000, coins))[2]
    assert (mixed == hardest).float().mean() == pytest.approx(0.5, abs=0.05)
    assert mixed[mixed != hardest].mean() == pytest.approx(0, abs=0.05)


def test_guarded_negatives_are_the_hardest_only_where_the_partner_is_nearer_still():
    degrees = torch.tensor([0.0, 60, 170, 10, 120, 150]).deg2rad()  # (0, 10), (60, 120), (170, 150)
    G = torch.stack([degrees.cos(), degrees.sin()], dim=1)
    allowed, coins = equations.candidates(torch.arange(6)), torch.Generator().manual_seed(0)
    angles = []
    for _ in range(50):
        scores = equations.guarded_scores(G, allowed, coins)
        angles.append(equations.margin_loss(G, allowed, 0.4, scores)[2].acos().rad2deg().round())
    taken = [set(row) for row in torch.stack(angles).T.tolist()]
    assert taken == [{60}, {50, 60, 90, 110}, {50}, {50}, {30, 50, 110, 120}, {30}]


def test_row_adagrad_equals_torchs():
    rng = np.random.default_rng(0)
    ours = RowAdagrad(TABLE.matrix, 0.1, CPU)
    table = torch.tensor(TABLE.matrix, requires_grad=True)
    theirs = torch.optim.Adagrad([table], 0.1)
    for ids in rng.integers(25, size=(5, 12)):
        rows, places = ours.take(ids)
        for X in (rows[places], table[ids]):
            X.sin().sum().backward()
        ours.step()
        theirs.step()
        theirs.zero_grad()
    torch.testing.assert_close(ours.table, table.detach())


def test_gates_are_those_of_the_encoding():
    model = trained("lstm", epochs=1)
    tokens, values = model.gates(TEXTS[2])
    assert tokens == tokenize(TEXTS[2])
    np.testing.assert_allclose(values["state"], values["output"] * np.tanh(values["cell"]), 1e-5)
    np.testing.assert_allclose(values["state"][-1], model.encode(TEXTS[2]), atol=1e-6)


def test_pairs_may_be_a_table_and_unusable_ones_are_reported():
    expected = Paraphrastic(TABLE).fit(TRAIN).encode(TEXTS)
    np.testing.assert_array_equal(
        Paraphrastic(TABLE).fit(pd.DataFrame(TRAIN)).encode(TEXTS), expected
    )
    with pytest.warns(UserWarning, match="1 of 401 pairs .* pair 400"):
        Paraphrastic(TABLE).fit([*TRAIN, ("a1", "?!")])


@pytest.mark.parametrize(
    ("pairs", "error", "advice"),
    [
        (["ab", "cd"], TypeError, "pairs of strings"),
        ([("a1", "b1", "b2")], TypeError, "Item 0"),
        ([("a1", "b1"), ("a2", None)], TypeError, "Item 1"),
        ([("a1", "b1"), ("b1", "A1")], ValueError, "2 or more different pairs"),
        ([], ValueError, "2 or more different pairs"),
    ],
)
def test_wrong_pairs_say_what_to_pass(pairs, error, advice):
    with pytest.raises(error, match=advice):
        Paraphrastic(TABLE).fit(pairs)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"encoder": "gru"}, "'lstm_no_output'"),
        ({"encoder": "irnn", "pooling": "mean"}, "is for 'rnn'"),
        ({"encoder": "dan", "batch_size": 1}, "batch_size"),
        ({"encoder": "dan", "device": "abacus"}, "Pass 'cpu'"),
    ],
)
def test_wrong_settings_say_what_to_pass(settings, advice):
    with pytest.raises(ValueError, match=advice):
        trained(**settings)


def test_overflow_and_divergence_are_reported():
    with pytest.raises(FloatingPointError, match="text 1 overflowed"):
        trained("irnn", lambda_c=0, learning_rate=0.05).encode(["a1", "a1 b2 " * 2000])
    with pytest.raises(FloatingPointError, match="diverged in epoch 1"):
        trained("irnn", learning_rate=1e30)
