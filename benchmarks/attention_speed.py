"""A training step of SelfAttentive's network, beside the same network on packed sequences.

Run it with: python benchmarks/attention_speed.py
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import torch
from harness import best_times, describe_machine, peak_megabytes, report
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sentemb_lib import SelfAttentive, WordVectors, datasets, tokenize
from sentemb_lib.attention import attend
from sentemb_lib.attention.batches import training_batches
from sentemb_lib.attention.network import Network

SIZES = (128, 64, "attention", 64, 8, 128, None, 2)  # SelfAttentive's defaults


class Packed(Network):
    """The usual way: one bidirectional LSTM, on packed sequences."""

    def join(self) -> None:
        self.both = nn.LSTM(128, 64, batch_first=True, bidirectional=True)
        backwards = {f"{key}_reverse": W for key, W in self.backwards.state_dict().items()}
        self.both.load_state_dict(self.forwards.state_dict() | backwards)
        del self.forwards, self.backwards

    def read(self, X: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        packed = pack_padded_sequence(X, mask.sum(dim=1), batch_first=True)
        H = pad_packed_sequence(self.both(packed)[0], batch_first=True)[0]
        A = attend(H, mask, self.W_s1, self.W_s2)
        return A @ H, A


def step_ratio(name: str, lengths: np.ndarray) -> float:
    """Both get the same batches of like length, and do forward, backward and Adam."""
    rng = np.random.default_rng(0)
    batches = [lengths[rows] for rows in training_batches(lengths, 32, rng)]
    E = torch.randn(32 * lengths.max(), 128, requires_grad=True)
    ours, packed = Network(*SIZES), Packed(*SIZES)
    weights = ours.random_weights(rng)
    for net in (ours, packed):
        net.fill(weights, E.device)
    packed.join()
    for sizes in batches:
        results = (net.embed(E, torch.arange(sizes.sum()), sizes) for net in (ours, packed))
        torch.testing.assert_close(*results)

    def steps(net: Network, adam: torch.optim.Adam) -> None:
        for sizes in batches:
            rows = E[: sizes.sum()].detach().requires_grad_()
            M, P = net.embed(rows, torch.arange(len(rows)), sizes)
            loss = nn.functional.cross_entropy(net.classify(M), torch.arange(len(M)) % 2)
            adam.zero_grad()
            (loss + 0.01 * P.mean()).backward()
            adam.step()

    rivals = {
        key: partial(steps, net, torch.optim.Adam(net.parameters(), fused=True))
        for key, net in {"ours": ours, "packed": packed}.items()
    }
    seconds = best_times(rivals, rounds=5)
    times = ", ".join(f"{key} {1000 * value / len(batches):.1f}" for key, value in seconds.items())
    print(f"{name}, equal outputs, ms a step: {times}")
    return seconds["packed"] / seconds["ours"]


def memory(companions: int) -> float:
    """Train on, then encode, one text of 20,000 words in a batch with some short ones."""
    torch.set_num_threads(1)
    vectors = WordVectors.from_pretrained()
    model = SelfAttentive(vectors, hops=8, epochs=1).fit(["good", "bad"], [0, 1])
    texts = ["the film was good " * 5000] + ["the soup was cold"] * companions
    return peak_megabytes(lambda: model.fit_transform(texts, [1] + [0] * companions))[1]


def main() -> bool:
    os.environ["TQDM_DISABLE"] = "1"
    torch.set_num_threads(1)
    describe_machine()
    met = []
    for name in ("mr", "imdb"):
        texts = datasets.reviews(name, "train").texts[:512]
        lengths = np.array([len(tokenize(text)) for text in texts]).clip(max=200)
        met.append(report("times packed", step_ratio(name, lengths), least=1.5))
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        few, many = fresh.map(memory, [1, 31])
    print(f"A long text beside 1 and beside 31 short ones: {few:.0f} and {many:.0f} MB")
    return all([*met, report("memory, as a multiple", many / few, most=1.2)])


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
