"""The labs' checks, which need no data: they accept what is right, and explain what is not."""

import re

import numpy as np
import pytest
from classroom import cell, solutions

# A task, a slip in its solution, and what the visible checks should then say.
SLIPS = [
    ("sif-means", "totals = weighted_counts.", "totals = B.", "number of tokens"),
    ("sif-means", "np.where(totals > 0, totals, 1)", "1", "not divided"),
    ("sif-means", "np.where(totals > 0, totals, 1)", "totals", "no words.*NaN"),
    ("sif-shares", "X @", "(X - X.mean(axis=0)) @", "centred"),
    ("sif-shares", "along**2", "abs(along)", "Square the singular"),
    ("sif-shares", "strengths.sum()", "(X**2).sum()", "first k only"),
    ("sif-shares", "axis=0", "axis=1", r"shape should be \(2,\)"),
    ("sif-shrink", " * shares", "", "whole of each"),
    ("sif-shrink", " * shares", " * shares**2", "twice"),
    ("sif-shrink", " * shares", " * (1 - shares)", "kept the share"),
    ("sif-shrink", "return X -", "X -", "return missing"),
    ("sif-encode", "directions(X_fit,", "directions(X,", "from B_fit"),
    ("sif-encode", "sif_weight(p, 1e-3)", "np.ones(len(p))", "not weighted"),
    ("sif-encode", 'how == "hard"', "True", "That is hard"),
    ("sif-encode", 'how == "hard"', "False", "share of 1"),
    ("sif-share", "p @ sif_weight(p, a)", "sif_weight(p, a).mean()", "over the vocabulary"),
    ("sif-share", "sif_weight(p, a) <", "sif_weight(a, p) >", "as the weight"),
    ("pv-negatives", "noise_distribution(counts)", "counts / counts.sum()", "power of 3/4"),
    ("pv-negatives", "B.sum", "(B > 0).sum", "repeated words"),
    ("pv-negatives", "k * ", "", "k negatives"),
    ("pv-loss", "lam / 2", "0", "penalty is missing"),
    ("pv-loss", "lam / 2", "lam", "one half"),
    ("pv-loss", "logaddexp(0, Z)", "logaddexp(0, -Z)", "scored with -z"),
    ("pv-loss", "np.logaddexp(0, Z)", "-np.log(sigmoid(-Z))", "large logit"),
    ("pv-gradient", "@ U + lam * D", "@ -U - lam * D", "sign is wrong"),
    ("pv-gradient", "lam * D", "0", "penalty's gradient"),
    ("pv-gradient", "F * yes", "0", "negatives are missing"),
    ("pv-gradient", "F * yes", "-F * (1 - yes)", "as real words"),
    ("pv-infer", "D - rates", "D + rates", "Subtract"),
    ("pv-infer", "[:, None]", "", "not to a column"),
    ("pv-infer", "rates * ", "", "by the rates"),
    ("pv-infer", "np.zeros", "np.ones", "from zero"),
    ("pv-descend", "mu * (", "0 * (", "no momentum"),
    ("pv-descend", "slope(Y)", "slope(D)", "gradient at y"),
    ("pv-descend", "range(steps)", "range(1, steps)", "only one step"),
    ("pp-step", "x_r, x_z, x_c =", "x_z, x_r, x_c =", "comes first"),
    ("pp-step", ', w["b"]', "", "bias is missing"),
    ("pp-step", "z * h + (1 - z) *", "(1 - z) * h + z *", "old state to keep"),
    ("pp-step", "r * h_c", "h_c", "does not use the reset"),
    ("pp-step", "x_c + r * h_c", "r * (x_c + h_c)", "only the state's term"),
    ("pp-step", "= tanh(", "= (", "its tanh"),
    ("pp-step", "r * h_c", 'linear(r * h, w["W_h"]).chunk(3, dim=1)[2]', "GRUCell"),
    ("pp-step", "x_z + h_z", "x_z", "GRUCell"),
    ("pp-step", 'candidate, {"reset": r, "update": z}', "candidate", "two things"),
    ("pp-encoder", "torch.where(mask[:, t, None], new_h, h)", "new_h", "Use the mask"),
    ("pp-encoder", "new_h, h)", "new_h, 0)", "keep its state"),
    ("pp-encoder", "X[:, t], h,", "X[:, t], 0 * h,", "step before"),
    ("pp-train", ".item()", "", "Python number"),
    ("pp-train", "0.4", "0.2", "delta = 0.4"),
    ("pp-train", "optimiser.step()", "", "not moved"),
    ("pp-train", "torch.nn.utils.clip_grad_norm_(w.values(), 1)", "", "Clip after"),
    ("pp-negatives", "candidates & (", "candidates | False & (", "the hardest"),
    ("pp-negatives", "candidates & (C <", "(C <=", "own partner"),
    ("pp-negatives", "C.masked_fill(~beaten, -torch.inf)", "(C * beaten)", "wrong negative"),
    ("pp-negatives", "closest, furthest)", "closest, 3)", "beats nothing"),
    ("sa-attend", "-torch.inf", "0", "padding gets weight"),
    ("sa-attend", "-torch.inf))", "0)) * mask[:, None]", "after the rule"),
    ("sa-attend", "torch.tanh", "", "tanh is missing"),
    ("sa-attend", "rule(scores", "softmax(scores", "rule that is passed"),
    ("sa-penalty", "dim=2))", "dim=2)).sqrt()", "its square"),
    ("sa-penalty", "normalize(A, dim=2)", "A", "paper's P"),
    ("sa-penalty", "dim=2))", "dim=2)) / 4", "their mean"),
    ("sa-penalty", "dim=2))", "dim=2)) / 2", "both orders"),
    ("sa-width", ".exp().mean(dim=1)", ".mean(dim=1).exp()", "before the mean"),
    ("sa-width", "torch.xlogy(A, A)", "(A * A.log())", "NaN"),
    ("sa-loss", "M.flatten", "M.mT.flatten", "row by row"),
    ("sa-loss", "W, b)", "W)", "bias is missing"),
    ("sa-loss", "lam * ", "0 * ", "penalty is missing"),
    ("sa-loss", "lam * ", "", "by lam"),
    ("sa-loss", ".mean()", ".sum()", "not their sum"),
    ("sa-sparsemax", "(scores - ", "(ordered - ", "sorted order"),
    ("sa-sparsemax", ".relu()", "", "off at zero"),
    ("sa-sparsemax", "k - 1)", "k - 1).detach()", "do not detach"),
    ("se-loss", ".mean()", ".sum()", "not the sum"),
    ("se-loss", "C / tau", "C", "by the temperature"),
    ("se-loss", "-torch.inf", "0", "Mask with -inf"),
    ("se-loss", "return ", "return -", "sign is wrong"),
    ("se-loss", ".logsumexp(dim=1)", ".exp().sum(dim=1).log()", "low temperature"),
    ("se-loss", ".mean()", ".mean().item()", "no gradient"),
    ("se-tune", "set_info_nce(C, R,", "info_nce(C,", "Both copies"),
    ("se-tune", "(C, R,", "(C.T, R,", "be the rows"),
    ("se-tune", ".item()", "", r"with \.item"),
    ("se-tune", "optimiser.step()", "", "not moved"),
    ("se-dense", "normalize", "", "dot products"),
    ("se-dense", "X = normalize", "X = ", "corpus's vectors"),
    ("se-dense", "Q = normalize", "Q = ", "queries' vectors"),
    ("se-hybrid", "return alpha", "alpha = 1 - alpha; return alpha", "of the dense"),
    ("se-hybrid", "axis=1", "axis=0", "each query's row"),
    ("se-hybrid", "np.where(spread > 0, spread, 1)", "1", "standard deviation"),
    ("se-hybrid", "np.where(spread > 0, spread, 1)", "spread", "shares no word.*NaN"),
    ("se-codes", "((piece[:, None] - book) ** 2).sum(axis=2)", "-piece @ book.T", "largest dot"),
    ("se-codes", "argmin", "argmax", "furthest"),
    ("se-codes", "(codes, axis=1)", "(codes, axis=1) * 1.0", "integers"),
]
# Wrong in a way that the visible example cannot show.
SUBTLE = [
    ("sif-means", "np.where(totals > 0, totals, 1)", "np.maximum(totals, 0.5)"),
    ("sif-shares", "strengths.sum()", "strengths[:2].sum()"),
    ("sif-shrink", "X - (along * shares) @ U", "X - X * (shares @ U**2)"),
    ("sif-encode", "weighted_mean(B_fit, E, weights)", "weighted_mean(B_fit, E, 1 + 0 * p)"),
    ("sif-share", "1e-12, 1e6", "1e-3, 1"),
    ("pv-negatives", "k * ", "6 * "),
    ("pv-loss", "lam / 2", "(lam > 0)"),
    ("pv-gradient", "lam * D", "2 * D"),
    ("pv-infer", "F, lam)[", "F, 0)["),
    ("pv-infer", "gradient(D,", "gradient(0 * D,"),
    ("pv-descend", "(D - before)", "D"),
    ("pp-step", "z * h +", "z * h.detach() +"),
    ("pp-encoder", "mask[:, t, None]", "X[:, t].any(dim=1, keepdim=True)"),
    ("pp-encoder", "X[:, t], h,", "X[:, t], h.detach(),"),
    ("pp-train", "optimiser.zero_grad()", ""),
    ("pp-train", ", choose(G)", ""),
    ("pp-negatives", "len(G) // 2", "3"),
    ("pp-negatives", "normalize(G)", "G"),
    ("sa-attend", "~mask[:, None, :]", "(H == 0).all(dim=2)[:, None]"),
    ("sa-penalty", "normalize(A,", "normalize(A[:, :2],"),
    ("sa-width", "entropies.exp()", "(A > 0).float().sum(dim=2)"),
    ("sa-loss", "cross_entropy(logits", "cross_entropy(softmax(logits)"),
    ("sa-loss", "penalty(A)", "penalty(A.detach())"),
    ("sa-sparsemax", "cumsum(dim=-1)", "cumsum(dim=min(1, scores.dim() - 1))"),
    ("se-loss", "= logits.masked", "= logits.detach().masked"),
    ("se-tune", "optimiser.zero_grad()", ""),
    ("se-tune", "R, tau)", "R, 0.5)"),
    ("se-dense", "encode(corpus)", "encode(corpus[:32])"),
    ("se-hybrid", "(1 - alpha)", "0.25"),
    ("se-codes", "((piece[:, None] - book) ** 2)", "abs(piece[:, None] - book)"),
]


def run(labs, task, old="", new="", *, hidden, seed=None):
    """Run one answer and its checks, after the lab's imports and its other solutions."""
    [lab] = [lab for lab in labs.values() if task in solutions(lab)]
    answers = solutions(lab)
    assert old in answers[task]
    answers[task] = answers[task].replace(old, new)
    test = cell(lab.master if hidden else lab.release, f"{task}-test").source
    test = test if seed is None else re.sub(r"0x\w{16}", str(seed), test)
    openings = ("import ", "from ", "def safe_rates")
    given = [c.source for c in lab.master.cells if c.source.startswith(openings)]
    code = "\n".join([cell(lab.master, "tools").source, *given, *answers.values(), test])
    with np.errstate(all="ignore"):  # the next line leaves out settings that would outlast a test
        exec(re.sub(r"(?m)^(figures.use_theme|torch.set_num_threads).*", "", code), {})


def test_every_task_is_tried_with_a_slip_and_with_a_subtle_fault(labs):
    tasks = {task for lab in labs.values() for task in solutions(lab)}
    assert tasks == {row[0] for row in SLIPS} == {row[0] for row in SUBTLE}


@pytest.mark.parametrize(("task", "old", "new", "hint"), SLIPS)
def test_a_visible_check_names_the_slip(labs, task, old, new, hint):
    with pytest.raises(AssertionError, match=hint):
        run(labs, task, old, new, hidden=False)


@pytest.mark.parametrize(("task", "old", "new"), SUBTLE)
def test_hidden_tests_pass_the_solution_on_any_seed_and_catch_what_is_left(labs, task, old, new):
    for seed in range(10):
        run(labs, task, hidden=True, seed=seed)
    run(labs, task, old, new, hidden=False)
    with pytest.raises((AssertionError, RuntimeError, ValueError)):
        run(labs, task, old, new, hidden=True)
