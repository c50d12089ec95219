"""Model2Vec's claims about distillation, retested with MiniLM as the teacher."""

from collections.abc import Callable

import numpy as np

from sentemb_lib import SIF, StaticEncoder, WordVectors, datasets
from sentemb_lib.experiments import Claims, paired_interval
from sentemb_lib.experiments.rankings import encoder_ndcg
from sentemb_lib.geometry import unit_rows
from sentemb_lib.modern.distillation import read_alone, whitened_table
from sentemb_lib.sif.equations import sif_weight
from sentemb_lib.text import count_words

from . import Experiment, Record, part

POWER = {"outputs": 0.75, "inputs": 0.5}  # of the whitening: the best on dev
POWERS = [0, 0.25, 0.5, 0.75, 1]


def questions(split: str, share: float) -> datasets.SearchTask:
    """Return a share of a split's questions, with the passages that answer them."""
    task = datasets.search_task("questions", split)
    judged = part(task.relevant, share)
    rows = sorted({row for grades in judged for row in grades})
    place = {row: i for i, row in enumerate(rows)}
    relevant = [{place[row]: 1 for row in grades} for grades in judged]
    corpus = [task.corpus[row] for row in rows]
    return datasets.SearchTask(part(task.queries, share), corpus, relevant)


def tested(encode: Callable, share: float) -> dict[str, np.ndarray]:
    """Return each test question's nDCG@10, and each STS test pair's cosine."""
    sts = datasets.sts("test")
    left = unit_rows(encode(part(sts.left, share)))
    right = unit_rows(encode(part(sts.right, share)))
    search = encoder_ndcg(encode, questions("test", share))
    return {"search": search, "STS": np.vecdot(left, right)}


def students(variant: str, seed: int, share: float) -> dict[str, np.ndarray]:
    """Test a table of the teacher's "outputs" or "inputs", with each treatment."""
    teacher = datasets.minilm()
    tokenizer, network = teacher.tokenizer, teacher[0].auto_model
    tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    passages = questions("train", share).corpus
    dev, test = questions("dev", share), questions("test", share)

    E = network.embeddings.word_embeddings.weight.detach().numpy().copy()
    shares = StaticEncoder(tokens, E).shares
    if variant == "outputs":
        sts = datasets.sts("test")
        texts = passages + dev.queries + dev.corpus + test.queries + test.corpus
        texts += part(sts.left, share) + part(sts.right, share)
        used = np.unique(shares(texts).indices).tolist()  # no other row is ever read
        ends = tokenizer.cls_token_id, tokenizer.sep_token_id
        E[used] = read_alone(network, used, *ends)

    B = shares(passages)
    weighted = sif_weight(B.mean(axis=0), a=1e-3)[:, None] * E
    tables = {
        "nothing": E,
        "weights": weighted,
        "whitening": whitened_table(E, B, POWER[variant]),
        "weights and PCA": whitened_table(weighted, B, power=0),
        "weights and whitening": whitened_table(weighted, B, POWER[variant]),
    }
    outcomes: dict = {}
    for treatment, table in tables.items():
        for name, values in tested(StaticEncoder(tokens, table).encode, share).items():
            outcomes[f"{treatment}, {name}"] = values
        outcomes[f"{treatment}, size"] = np.linalg.norm(B @ table)  # for the trial
    on_dev = []
    for power in POWERS:
        student = StaticEncoder(tokens, whitened_table(weighted, B, power))
        on_dev.append(encoder_ndcg(student.encode, dev).mean())
    return outcomes | {"dev, by power": np.array(on_dev)}


def baselines(variant: str, seed: int, share: float) -> dict[str, np.ndarray]:
    """Test "SIF", fitted to the students' passages, or the "teacher" itself."""
    if variant == "teacher":
        return tested(datasets.minilm().encode, share)
    passages = questions("train", share).corpus
    counts = count_words(passages)
    sif = SIF(WordVectors.from_pretrained(), a=1e-3, n_components=1, counts=counts)
    return tested(sif.fit(passages).encode, share)


EXPERIMENTS = [
    Experiment(students, ["outputs", "inputs"], trial_share=0.005),
    Experiment(baselines, ["SIF", "teacher"], trial_share=0.005),
]


def claims(record: Record) -> Claims:
    """Judge each claim on the test questions."""

    def scores(treatment: str, source: str = "outputs") -> np.ndarray:
        return record["students", source, f"{treatment}, search"]

    student = scores("weights and whitening")
    found = Claims("modern")
    found.check(
        "A distilled embedding matrix beats other static embeddings.",
        paired_interval(student, record["baselines", "SIF", "search"]),
        measure="the student's nDCG@10 minus SIF's",
        paper="26.1 on MTEB's retrieval tasks, against 22.8 for GloVe (its table of MTEB results).",
        expected="holds",
    )
    found.check(
        "Weighting tokens by their frequency helps the student.",
        paired_interval(student, scores("whitening")),
        measure="the student's nDCG@10 minus that without weights",
        paper="26.1 on retrieval, against 20.4 without its Zipf weights (its table of ablations).",
        expected="holds",
    )
    found.check(
        "The teacher's outputs make a better embedding matrix than its inputs.",
        paired_interval(student, scores("weights and whitening", "inputs")),
        measure="the student's nDCG@10 minus that of the inputs, each tuned on dev",
        paper="26.1 on retrieval, against 25.5 for the inputs (its table of ablations).",
        expected="inconclusive",
    )
    return found
