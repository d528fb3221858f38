"""The oracle's verdicts on right and wrong code, by model, format and length."""

import random
from collections import Counter
from functools import cache

import numpy as np

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models
from benchmarks.timing import DATA, heading, row
from exactwfa.learning import SpectralLearner
from exactwfa.testing import compare

LENGTHS = (10, 50, 300, 2000)
DTYPES = ("float64", "float32", "float16", "bfloat16")
PLAIN = (code.left_to_right, code.right_to_left, code.parallel_scan)
LOGS = (code.log_sum_exp, code.log_sum_exp_backward)

# Each fault changes the results for the longer half of the words.
FAULTS = {
    "zero": lambda run, word, log: -np.inf if log else 0.0,
    "NaN": lambda run, word, log: np.nan,
    "doubled": lambda run, word, log: run(word) + np.log(2) if log else 2 * run(word),
    "negated": lambda run, word, log: -run(word),
    "last letter dropped": lambda run, word, log: run(word[:-1]),
    "last five dropped": lambda run, word, log: run(word[:-5]),
    "read backwards": lambda run, word, log: run(word[::-1]),
}


def random_words(arrays, length, rng):
    lengths = [0, 1, 2, *(length * k // 8 for k in range(2, 8)), length - 1, length]
    return [tuple(rng.choices(range(len(arrays[1])), k=size)) for size in lengths]


def _sentences():
    lines = (DATA / "ud-upos" / "en_ewt.upos.txt").read_text().splitlines()
    return [tuple(line.split()) for line in lines if line.strip()]


def _learned():
    """Long words are made of real sentences, and those with a negative value are left out."""
    sentences = _sentences()
    f = SpectralLearner().fit(sentences).model_
    number = {a: i for i, a in enumerate(f.alphabet)}
    text = [number[a] for sentence in sentences for a in sentence]

    def words(arrays, length, rng):
        def draw(size):
            while True:
                word = tuple(text[(start := rng.randrange(len(text) - size)) : start + size])
                if not size or code.log_of_scales(*arrays, word) > -np.inf:
                    return word

        return [draw(len(word)) for word in random_words(arrays, length, rng)[1:]]

    return f.to_numpy(), (code.log_of_scales,), words


def _lexicon():
    sentences = [s for s in _sentences() if len(s) <= 10][:60]
    f = ew.WFA.from_words(Counter(sentences)).normalize()
    number = {a: i for i, a in enumerate(f.alphabet)}
    known = [tuple(map(number.get, sentence)) for sentence in sentences]
    return f.to_numpy(), PLAIN[:2], lambda arrays, length, rng: known if length == 10 else []


def families():
    """For each name: the arrays, the correct code, and how to draw words."""
    yield "HMM, 8 states", (models.hmm(8, 5), LOGS, random_words)
    yield "HMM, 45 states", (models.hmm(45, 20), LOGS, random_words)
    yield "left-to-right HMM", (models.hmm(10, 6, left_to_right=True), LOGS, random_words)
    yield "biquad", (models.biquad(), PLAIN, random_words)
    yield "Butterworth, order 4", (models.butterworth(4, 0.05), PLAIN[:2], random_words)
    yield "exponential average", (models.leaky_sum(0.9, (-1, 0.3, 2)), PLAIN, random_words)
    yield "moving average of 16", (models.moving_average(16), PLAIN, random_words)
    yield "orthogonal RNN, 16 states", (models.orthogonal_rnn(16), PLAIN, random_words)
    yield "contracting RNN, 16 states", (models.contracting_rnn(16), PLAIN, random_words)
    if DATA.is_dir():
        yield "learned from en_ewt", _learned()
        yield "lexicon", _lexicon()


def in_format(arrays, dtype):
    if dtype == "bfloat16":
        import ml_dtypes

        dtype = ml_dtypes.bfloat16
    return [x.astype(dtype) for x in arrays]


def cell(arrays, functions, words, dtype):
    """The verdicts on the correct functions, and on each fault that moves a result by over 1%."""
    f, stored = ew.WFA.from_floats(*arrays), in_format(arrays, dtype)
    log = functions[0] not in PLAIN

    def verdict(values):
        result = compare(values, f, words, dtype=dtype, log=log)
        return "wrong" if result.n_failed else "passed" if result else "inconclusive"

    @cache
    def run(word, function=functions[0]):
        with np.errstate(all="ignore"):
            return float(function(*stored, word))

    correct = [[run(word, function) for word in words] for function in functions]
    half, faulty = max(map(len, words)) // 2, []
    for fault in FAULTS.values():
        values = [fault(run, w, log) if len(w) > half else run(w) for w in words]
        tolerance = {"rtol": 0, "atol": 0.01} if log else {"rtol": 0.01, "atol": 0}
        if not np.allclose(values, correct[0], equal_nan=True, **tolerance):
            faulty.append(verdict(values))
    return list(map(verdict, correct)), faulty


def largest_relative_error(arrays, functions, words, dtype):
    """Of the correct functions, against the first one in doubles."""
    stored = in_format(arrays, dtype)
    with np.errstate(all="ignore"):
        true = [functions[0](*arrays, word) for word in words]
        results = [[float(function(*stored, word)) for word in words] for function in functions]
        # A logarithm near 0 has no digits of its own to lose.
        sizes = np.abs(true) if functions[0] in PLAIN else np.maximum(np.abs(true), 1)
        errors = np.where(np.equal(results, true), 0, abs(np.subtract(results, true)) / sizes)
    return np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max()


def oracle_matrix():
    heading("The longest of 10, 50, 300 and 2,000 letters that can be checked", "Model", *DTYPES)
    totals = {dtype: Counter() for dtype in DTYPES}
    inconclusive = []
    for name, (arrays, functions, draw) in families():
        longest = dict.fromkeys(DTYPES, "none")
        for length in LENGTHS:
            with np.errstate(all="ignore"):
                words = draw(arrays, length, random.Random(length))
            for dtype in DTYPES if words else ():
                correct, faulty = cell(arrays, functions, words, dtype)
                totals[dtype].update(
                    ["cells", *(f"correct {x}" for x in correct), *(f"faulty {x}" for x in faulty)]
                )
                if set(correct) == {"passed"}:
                    longest[dtype] = f"{length:,}"
                else:
                    totals[dtype]["inconclusive cells"] += 1
                    error = largest_relative_error(arrays, functions, words, dtype)
                    inconclusive.append((name, f"{length:,}", dtype, f"{error:.2g}"))
        row(name, *longest.values())
    kinds = ["cells", "inconclusive cells", "correct passed", "correct wrong", "faulty wrong"]
    kinds += ["faulty inconclusive", "faulty passed"]
    heading("Verdicts", "Format", *kinds)
    for dtype, counts in totals.items():
        row(dtype, *(counts[kind] for kind in kinds))
    heading(
        "Cells in which some correct code does not pass",
        "Model",
        "Letters",
        "Format",
        "Relative error of correct code",
    )
    for cells in inconclusive:
        row(*cells)


TABLES = [oracle_matrix]
