"""`extract` beside one SVD of a Hankel block that costs as many queries."""

import itertools
import math
import time
from collections import Counter

import numpy as np

import exactwfa as ew
from benchmarks.timing import DATA, heading, row, seconds
from exactwfa.learning import extract, spectral_algorithm


def in_float32(target):
    """A plain NumPy function of one word."""
    initial, transitions, final = (part.astype(np.float32) for part in target.to_numpy())
    matrices = dict(zip(target.alphabet, transitions, strict=True))

    def function(word):
        state = initial
        for symbol in word:
            state = state.dot(matrices[symbol])
        return state.dot(final)

    return function


def short_words(alphabet, count):
    spellings = (itertools.product(alphabet, repeat=n) for n in itertools.count())
    words = list(itertools.islice(itertools.chain.from_iterable(spellings), count))
    return words, words


def sampled_words(sample, count):
    """The commonest prefixes and suffixes of a sample, which `extract` does not get."""
    prefixes = Counter(word[:i] for word in sample for i in range(len(word) + 1))
    suffixes = Counter(word[i:] for word in sample for i in reversed(range(len(word) + 1)))
    return [[word for word, _ in side.most_common(count)] for side in (prefixes, suffixes)]


def one_svd(function, alphabet, basis, rank):
    """Told the true rank, it keeps that many states, or all that stand above float32's noise."""
    prefixes, suffixes = basis
    block, *shifted = (
        np.array([[function(u + joint + v) for v in suffixes] for u in prefixes], float)
        for joint in [(), *((symbol,) for symbol in alphabet)]
    )
    values = np.linalg.svd(block, compute_uv=False)
    rank = min(rank, max(1, int((values > values[0] * 2.0**-24).sum())))
    return spectral_algorithm(block, shifted, rank, alphabet=alphabet).joint


def _relative_error(target, model):
    zero = ew.WFA.from_words({}, alphabet=target.alphabet)
    try:
        return f"{float(ew.l2_distance(target, model)) / float(ew.l2_distance(target, zero)):.1e}"
    except ew.UndecidedError:
        return "undecided"


def extraction(numbers=range(1, 25)):
    heading(
        "Extraction from PAutomaC targets in float32, with relative l2 errors",
        "Problem",
        "Letters",
        "Rank",
        "States",
        "Gap",
        "Time",
        "Queries",
        "Error",
        "Reported",
        "SVD on short words",
        "SVD on sampled words",
    )
    for number in numbers:
        target = ew.load(DATA / "pautomac" / f"{number}.pautomac_model.txt")
        function, alphabet, rank = in_float32(target), target.alphabet, target.rank()
        start = time.perf_counter()
        result = extract(function, alphabet)
        elapsed = time.perf_counter() - start
        size = math.isqrt(result.n_queries // (len(alphabet) + 1))
        sample = ew.load_words(DATA / "pautomac" / f"{number}.pautomac.test")
        bases = short_words(alphabet, size), sampled_words(sample, size)
        others = [one_svd(function, alphabet, basis, rank) for basis in bases]
        row(
            number,
            len(alphabet),
            rank,
            result.automaton.n_states,
            "yes" if result.has_gap else "no",
            seconds(elapsed),
            f"{result.n_queries:,}",
            _relative_error(target, result.automaton),
            f"{result.error:.1e}",
            *(f"{_relative_error(target, f)} ({f.n_states})" for f in others),
        )


TABLES = [extraction]
