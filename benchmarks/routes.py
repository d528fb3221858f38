"""What each route of evaluation saves, and SciPy's graph routines beside our own."""

import math
import random
import subprocess
import sys
from functools import reduce
from unittest.mock import patch

from flint import fmpq
from scipy.sparse import csgraph

import exactwfa as ew
from benchmarks import models, sparse_models
from benchmarks.timing import best, heading, row, seconds, times
from exactwfa.kernels import evaluation
from exactwfa.linalg import graph, thresholds
from exactwfa.linalg.export import sparse_array
from exactwfa.linalg.sparse import vector_times


def _hmm():
    return ew.WFA.from_floats(*models.hmm(45, 4))


def _from_counts():
    """Each row has a denominator of its own."""
    rng, states = random.Random(0), range(40)
    counts = {(i, a, j): rng.randint(1, 999) for i in states for a in "ab" for j in states}
    totals = [sum(counts[i, a, j] for a in "ab" for j in states) for i in states]
    arcs = [(i, a, j, f"{x}/{totals[i]}") for (i, a, j), x in counts.items()]
    return ew.WFA.from_arcs({0: 1}, arcs, dict.fromkeys(states, 1))


def _trigram():
    return sparse_models.ngram(sparse_models.tag_sentences(), 3)


def _bigram():
    return sparse_models.ngram(sparse_models.tag_sentences(), 2)


def _filter():
    return ew.WFA.from_floats(*models.biquad())


def _random_words(count, length):
    def draw(f):
        rng = random.Random(1)
        return [tuple(rng.choices(f.alphabet, k=length)) for _ in range(count)]

    return draw


def _sentences(f):
    return sparse_models.tag_sentences()[:2000]


def _long_text(f):
    return [("NOUN", "ADP", "DET", "ADJ") * 5_000]


def _from_one_end(self, paths):
    end, end_scale = self._end
    for vector, scale in self._walk(self._start, paths, lambda x, y: x * y):
        yield [x / fmpq(scale * end_scale) for x in (vector * end).entries()]


def _one_by_one(self, start, paths, times):
    return [self._along(*start, path, times) for path in paths]


def _factor_by_factor(vector, chain, adds_fractions):
    return reduce(vector_times, chain, vector), 1


_PRODUCTS = evaluation.PathProducts
_SHORT, _LONGER = _random_words(1000, 10), _random_words(100, 20)
_ROUTES = {  # the model and the words that each is there for, and the patch that switches it off
    "FLINT's matrices": (_hmm, _LONGER, evaluation, "_suits_flint", lambda *_: False),
    "sparse vectors": (_trigram, _sentences, evaluation, "_suits_flint", lambda *_: True),
    "from both ends": (_hmm, _SHORT, _PRODUCTS, "_dense_rows", _from_one_end),
    "shared prefixes": (_hmm, _SHORT, _PRODUCTS, "_walk", _one_by_one),
    "a tree of matrices": (_filter, _random_words(1, 10_000), thresholds, "LONG_WORD", math.inf),
    "a tree of weights": (_bigram, _long_text, evaluation, "_along_sparse", _factor_by_factor),
    "row denominators": (_from_counts, _LONGER, evaluation, "_cleared_dense", lambda x: x.cleared),
}


def _fresh(f):
    """With nothing cached."""
    return ew.WFA.from_representation(f.representation)


def routes():
    heading("Routes of evaluation", "route", "model", "with it", "without it")
    for name, (model, words_of, *switch) in _ROUTES.items():
        words = words_of(f := model())
        job, prepare = lambda g, words=words: g.evaluate(words), lambda f=f: _fresh(f)
        usual, values = best(job, prepare)
        with patch.object(*switch):
            plain, same = best(job, prepare)
        assert values == same
        row(name, model.__name__[1:], seconds(usual), f"{seconds(plain)} ({times(plain / usual)})")
    [word] = _random_words(1, 1000)(f := _hmm())
    usual, _ = best(lambda g: float(g.log_value(word)), lambda: _fresh(f))
    with patch.object(thresholds, "EXACT_LOGARITHM", math.inf):
        plain, _ = best(lambda g: float(g.log_value(word)), lambda: _fresh(f))
    row("logarithms in balls", "hmm", seconds(usual), f"{seconds(plain)} ({times(plain / usual)})")


def searches():
    heading("Searches in a graph", "model", "search", "ours", "SciPy, with the conversion")
    lexicon = ew.WFA.from_words(dict.fromkeys(sparse_models.tag_sentences(), 1))
    trigram = sparse_models.ngram(sparse_models.zipf_sentences(3000, 3000), 3)
    for name, f in ("word trigram", trigram), ("corpus", lexicon):
        matrix = f.representation.transition_sum()
        jobs = {
            "reachable": (
                lambda x: graph.reachable(x.rows, [0]),
                lambda x: csgraph.breadth_first_order(sparse_array(x), 0),
            ),
            "components": (
                graph.strong_components,
                lambda x: csgraph.connected_components(sparse_array(x), connection="strong"),
            ),
        }
        for search, pair in jobs.items():
            row(name, search, *(seconds(best(job, lambda x=matrix: x)[0]) for job in pair))
    for module in "exactwfa", "exactwfa, scipy.sparse.csgraph":
        command = [sys.executable, "-c", f"import {module}"]
        row("", f"import {module}", seconds(best(subprocess.run, command.copy, 2)[0]), "")


TABLES = [routes, searches]
