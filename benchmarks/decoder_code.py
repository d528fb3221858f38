"""`assert_best_path` on outside decoders. It needs the extra `sequences`."""

import time
from collections import Counter

import numpy as np

from benchmarks.timing import heading, row
from exactwfa.testing import Chain, Precision, assert_best_path, compare

_INPUTS = 30  # of each kind and length


def _inputs(kind, length, seed):
    """The scores, and the moves with the start as their first row."""
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 12)
    table = rng.normal(size=(length + n + 1, n))
    if kind == "constant":
        table = np.full_like(table, table[0, 0])
    elif kind == "few values":
        table = 0.7 * table.round()
    elif kind == "nearly constant":
        table = 1e-5 * table - 1.1
    return np.split(table, [length])


def _hmmlearn(scores, moves):
    from hmmlearn.hmm import CategoricalHMM
    from scipy.special import softmax

    model = CategoricalHMM(moves.shape[1], n_features=len(scores))
    model.startprob_, model.transmat_ = softmax(moves[0]), softmax(moves[1:], axis=1)
    model.emissionprob_ = softmax(scores.T, axis=1)
    symbols = np.arange(len(scores))[:, None]
    score, path = model.decode(symbols)
    arrays = model.startprob_, model.transmat_, model.emissionprob_
    start, transition, emission = map(np.log, arrays)
    return path, score, Chain.hmm(*arrays, symbols), "float64", (emission.T, start, transition)


def _pytorch_crf(scores, moves, operands="float32"):
    import torch
    from torchcrf import CRF

    scores, moves = (torch.tensor(x).to(getattr(torch, operands)).float() for x in (scores, moves))
    crf = CRF(moves.shape[1]).requires_grad_(False)
    crf.start_transitions[:], crf.transitions[:], crf.end_transitions[:] = moves[0], moves[1:], 0
    (path,) = crf.decode(scores[:, None])
    logs = [x.double().numpy() for x in (scores, moves[0], moves[1:])]
    dtype = Precision(operands=operands, accumulate="float32")
    return path, None, Chain.crf(scores, moves[1:], moves[0]), dtype, logs


def _pytorch_crf_on_bfloat16(scores, moves):
    return _pytorch_crf(scores, moves, "bfloat16")


def _second_best(scores, start, moves):
    """Viterbi's algorithm with the two best ways into each state. It gives the path and its gap."""
    n = len(start)
    vector, pointers = np.append(start + scores[0], np.full(n, -np.inf)), []
    for line in scores[1:]:
        terms = vector[:, None] + np.tile(moves, (2, 1)) + line
        pointers.append(np.argsort(-terms, axis=0)[:2].ravel())
        vector = terms[pointers[-1], np.arange(2 * n) % n]
    best, second = np.argsort(-vector)[:2]
    places = [second]
    for pointer in reversed(pointers):
        places.append(pointer[places[-1]])
    return np.array(places[::-1]) % n, vector[best] - vector[second]


def _passes(path, chain, dtype):
    try:
        return assert_best_path(path, chain, dtype=dtype).passed
    except AssertionError as error:
        return None if "inconclusive" in str(error) else False


def _counts(decoder, kind, length):
    counts = Counter()
    for seed in range(_INPUTS):
        path, score, chain, dtype, logs = decoder(*_inputs(kind, length, seed))
        started = time.process_time()
        verdict = _passes(path, chain, dtype)
        counts["seconds"] += time.process_time() - started
        counts["inconclusive"] += verdict is None
        counts["alarms"] += verdict is False
        if score is not None:
            counts["alarms"] += not compare(score, chain.best_log_value, dtype=dtype).passed
        second, gap = _second_best(*logs)
        if gap > 1e-11:
            counts["no ties"] += 1
            counts["rejected"] += _passes(second, chain, dtype) is False
    rejected = f"{counts['rejected']} of {counts['no ties']}"
    return counts["alarms"], counts["inconclusive"], rejected, f"{counts['seconds'] / _INPUTS:.3f}"


def best_paths():
    heading(
        "Best paths",
        "Code",
        "Scores",
        "Length",
        "False alarms",
        "Inconclusive",
        "Second best rejected",
        "Seconds",
    )
    for decoder in _hmmlearn, _pytorch_crf, _pytorch_crf_on_bfloat16:
        for kind in "random", "constant", "few values", "nearly constant":
            for length in (20, 200, 1000) if kind == "random" else (20, 200):
                row(decoder.__name__[1:], kind, length, *_counts(decoder, kind, length))


def best_paths_of_batches():
    import torch
    from torchcrf import CRF

    counts = Counter()
    for seed in range(_INPUTS):
        torch.manual_seed(seed)
        crf, scores, lengths = CRF(9), torch.randn(64, 16, 9), torch.randint(2, 65, (16,))
        mask = torch.arange(64)[:, None] < lengths
        arrays = crf.transitions, crf.start_transitions, crf.end_transitions
        chain = Chain.crf(scores, *arrays, lengths=lengths)
        counts["right"] += _passes(crf.decode(scores, mask), chain, "float32") is True
        counts["scores"] += _passes(crf.decode(scores * 1.2, mask), chain, "float32") is False
        mask[lengths[3] - 1, 3] = False
        counts["length"] += _passes(crf.decode(scores, mask), chain, "float32") is False
    heading(
        "Padded batches of pytorch-crf", "Batches", "Pass", "Scaled scores fail", "Short mask fails"
    )
    row(_INPUTS, counts["right"], counts["scores"], counts["length"])


TABLES = [best_paths, best_paths_of_batches]
