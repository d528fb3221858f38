"""The models that users bring: jobs with a goal, every operation, and sums beside Storm.

Each job runs once, in a process of its own, on a model whose rank and storage are not yet cached.
"""

import os
import pickle
import random
import tempfile
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

import exactwfa as ew
from benchmarks import models, sparse_models
from benchmarks.sparse_models import ngram, zipf_sentences
from benchmarks.timing import DATA, PEER_LIMIT, beside, heading, isolated, row, seconds
from exactwfa import compression, learning, testing
from exactwfa.limits import MAX_ENTRIES, require_at_most

CELL_LIMIT = float(os.environ.get("EXACTWFA_CELL_SECONDS", "2"))

tags = cache(sparse_models.tag_sentences)


def _load_libraries():
    """Loading them is no part of any job."""
    import scipy.sparse.csgraph
    import scipy.sparse.linalg  # noqa: F401
    import sympy  # noqa: F401


def _timed(job, prepare, limit):
    """Seconds, or None if it is too slow; and "", or the name of the error that it raised."""

    def outcome(argument):
        try:
            job(argument)
        except ew.ExactWFAError as error:
            return type(error).__name__
        return ""

    try:
        return (isolated(outcome, prepare, limit, budget=0) or (None, ""))[:2]
    except EOFError:
        return None, "crashed"


def _cell(job, prepare, limit):
    elapsed, error = _timed(job, prepare, limit)
    if elapsed is None:
        return error or f"over {limit:g} s"
    if error == "LimitError":
        return f"refused after {seconds(elapsed)}"
    return "" if error else seconds(elapsed)


def _tag_model(order):
    return ngram(tags(), order)


def _word_trigram(sentences):
    return ngram(zipf_sentences(sentences, 3000), 3)


def _pautomac(number=3):
    return ew.load(DATA / "pautomac" / f"{number}.pautomac_model.txt")


def _learned(rank):
    return learning.SpectralLearner(rank).fit(tags()).model_


def _normalized_in_floats(n, k=4):
    rows = np.random.default_rng(0).random((n, k * n))
    rows *= 0.9 / rows.sum(axis=1, keepdims=True)
    transitions = rows.reshape(n, k, n).transpose(1, 0, 2)
    return ew.WFA.from_floats(np.full(n, 1 / n), transitions, 1 - rows.sum(axis=1))


def _stopping_hmm(n, **kind):
    """It stops with probability 1/10 before each symbol, so that its sums converge."""
    start, transitions, final = models.hmm(n, 4, **kind)
    return ew.WFA.from_floats(start, 0.9 * transitions, 0.1 * final)


def _signed(n, k, seed=0):
    return ew.WFA.from_floats(*models.random_signed(n, k, seed))


def _dfa(n):
    rng = random.Random(0)
    moves = {(i, "a"): (i + 1) % n for i in range(n)}
    moves |= {(i, "b"): rng.randrange(n) for i in range(n)}
    return ew.from_dfa(0, moves, rng.sample(range(n), n // 2))


def _lexicon(size):
    return ew.WFA.from_words(Counter(zipf_sentences(size, 26)))


def _quantize(f):
    return float(compression.quantize(f, compression.LogQuantizer(8)).error)


def _norm(f):
    return float(f.norm())


def _from_rounded(f):
    return float(ew.l2_distance(f, f.to_numpy()))


def _kl(pair):
    return float(compression.kl(*pair))


def _pautomac_test():
    return Counter(ew.load_words(DATA / "pautomac" / "3.pautomac.test")), _pautomac().normalize()


def _trigram_and_sample():
    sentences = zipf_sentences(330, 3000)
    return ngram(sentences, 3), sentences


def _distance(pair):
    return float(ew.l2_distance(*pair))


def _trigram_and(other):
    f = _tag_model(3)
    return f, other(f)


def _quantized(f):
    return compression.quantize(f, compression.LogQuantizer(8)).automaton


def _french_trigram(_):
    return ngram(ew.load_words(DATA / "ud-upos" / "fr_gsd.upos.txt"), 3)


def _log_of_long_word(f):
    """A learned model may be negative there. Proving that is the same work."""
    with suppress(ew.InputError):
        float(f.log_value((f.alphabet * 1000)[:1000]))


def _product():
    return _ngram_times_counter(tags(), 4)


def _with_its_quotient(f):
    return ew.joint_rank([f, f.left_quotient(f.alphabet[:1])])


total, rank, length = ew.WFA.total, ew.WFA.rank, ew.WFA.expected_length
# The job, its model, what to run, how to make its input, and the goal in seconds.
_GOALS = [
    ("`total`", "tag 4-gram", total, lambda: _tag_model(4), 0.2),
    ("`expected_length`", "tag 4-gram", length, lambda: _tag_model(4), 0.2),
    ("`total`", "tag 5-gram", total, lambda: _tag_model(5), 1),
    ("`total`", "tag 6-gram", total, lambda: _tag_model(6), 1),
    ("`total`", "word trigram of 14,000 states", total, lambda: _word_trigram(3050), 1),
    (
        "`total_of_length(50)`",
        "tag 4-gram",
        lambda f: f.total_of_length(50),
        lambda: _tag_model(4),
        1,
    ),
    (
        "`expected_length`",
        "birth-death chain of 1,000",
        length,
        lambda: sparse_models.birth_death(1000),
        0.02,
    ),
    (
        "`expected_length`",
        "weighted cycle of 1,000",
        length,
        lambda: sparse_models.weighted_cycle(1000),
        0.02,
    ),
    (
        "`expected_length`",
        "left-to-right chain of 10,000",
        length,
        lambda: sparse_models.left_to_right(10_000),
        0.1,
    ),
    (
        "`log_value`, 1,000 letters",
        "learned, 100 states",
        _log_of_long_word,
        lambda: _learned(100),
        1,
    ),
    *(
        ("`l2_distance`", f"tag trigram and {name}", _distance, lambda g=g: _trigram_and(g), 1)
        for name, g in {
            "a rescaled copy": lambda f: f * Fraction(99, 100),
            "a quantized copy": _quantized,
            "that of French": _french_trigram,
        }.items()
    ),
    ("`norm`", "tag 4-gram", _norm, lambda: _tag_model(4), 1),
    ("`kl` of its sample", "tag 4-gram", _kl, lambda: (Counter(tags()), _tag_model(4)), 1),
    ("`quantize`", "tag 4-gram", _quantize, lambda: _tag_model(4), 1),
    ("`minimize`", "tag 4-gram", ew.WFA.minimize, lambda: _tag_model(4), 1),
    ("`minimize`", "tag 4-gram times a counter", ew.WFA.minimize, _product, 1),
    ("`f + f == 2 * f`", "tag 4-gram times a counter", lambda f: f + f == 2 * f, _product, 1),
    ("`f == f.minimize()`", "tag 4-gram times a counter", lambda f: f == f.minimize(), _product, 2),
    ("`certificate`", "tag 4-gram times a counter", ew.certificate, _product, 2),
    ("`joint_rank`", "tag 4-gram and its quotient", _with_its_quotient, lambda: _tag_model(4), 1),
    ("`minimize`", "tag 5-gram", ew.WFA.minimize, lambda: _tag_model(5), 2),
    ("`rank`", "chain of 10,001 final states", rank, lambda: sparse_models.chain(10_001), 0.2),
    ("`rank`", "chain of 1,000,000", rank, lambda: sparse_models.chain(10**6), 20),
    ("`rank`", "birth-death chain of 10,000", rank, lambda: sparse_models.birth_death(10_000), 2),
    ("`rank`", "weighted cycle of 10,000", rank, lambda: sparse_models.weighted_cycle(10_000), 2),
    ("`norm`", "PAutomaC 3", _norm, _pautomac, 0.1),
    ("`norm`", "learned from the tags", _norm, lambda: _learned(None), 0.1),
    ("`norm`", "50 dense states, 4 letters", _norm, lambda: _signed(50, 4), 0.5),
    *(
        ("`l2_distance` to its rounding", f"left-to-right chain of {n}", _from_rounded, build, 0.3)
        for n in (40, 60)
        for build in [lambda n=n: sparse_models.left_to_right(n)]
    ),
    (
        "`l2_distance`",
        "two of 128 dense states",
        _distance,
        lambda: (_signed(128, 2), _signed(128, 2, seed=1)),
        1,
    ),
    ("`quantize`", "200 float64 states", _quantize, lambda: _normalized_in_floats(200), 2),
    (
        "`sample(100)`",
        "200 float64 states",
        lambda f: f.sample(100),
        lambda: _normalized_in_floats(200),
        2,
    ),
    ("`kl` of 1,000 test words", "normalized PAutomaC 3", _kl, _pautomac_test, 0.2),
    (
        "`learn_from_queries`",
        "float64 HMM of 30 states",
        ew.learn_from_queries,
        lambda: ew.WFA.from_floats(*models.hmm(30, 4)),
        1,
    ),
    ("`learn_from_queries`", "DFA of rank 129", ew.learn_from_queries, lambda: _dfa(129), 1),
    (
        "`measure`",
        "word trigram of 2,000 states",
        lambda pair: learning.measure(*pair),
        _trigram_and_sample,
        0.5,
    ),
]


def goals():
    _load_libraries()
    heading("Jobs with a goal", "Job", "Model", "Time", "Goal", "Met")
    for name, model, job, prepare, goal in _GOALS:
        elapsed, error = _timed(job, prepare, limit := max(5, 2 * goal))
        shown = error or (f"over {limit} s" if elapsed is None else seconds(elapsed))
        is_met = not error and elapsed is not None and elapsed <= goal
        row(name, model, shown, seconds(goal), "yes" if is_met else "no")


def _ngram_times_counter(sentences, order):
    f = ngram(sentences, order)
    return f.hadamard(ew.count(f.alphabet[:1], f.alphabet))


# Each at a usual size, and with about ten times the states.
_MODELS = {
    "n-gram": (lambda: _tag_model(3), lambda: _tag_model(4)),
    "HMM": (lambda: _stopping_hmm(10), lambda: _stopping_hmm(100)),
    "Left-to-right HMM": tuple(lambda n=n: _stopping_hmm(n, left_to_right=True) for n in (10, 100)),
    "Filter": (
        lambda: ew.WFA.from_floats(*models.butterworth(6)),
        lambda: ew.WFA.from_floats(*models.impulse_response(np.hamming(61), np.eye(61)[0])),
    ),
    "Learned": (lambda: _learned(10), lambda: _learned(100)),
    "Lexicon": (lambda: _lexicon(300), lambda: _lexicon(3000)),
    "Product": (lambda: _ngram_times_counter(tags(), 3), lambda: _ngram_times_counter(tags(), 4)),
}


def _words(f, count, most):
    rng = random.Random(0)
    return [tuple(rng.choices(f.alphabet, k=rng.randint(0, most))) for _ in range(count)]


def _saved_and_loaded(f):
    with tempfile.TemporaryDirectory() as folder:
        ew.save(f, path := Path(folder) / "model.json")
        return ew.load(path)


def _rescaled(f):
    n = f.n_states
    require_at_most(MAX_ENTRIES, n * n, "entries in a basis")
    return f.change_basis(np.diag(np.arange(1, n + 1)))


def _with_one_more_word(f):
    return f + ew.WFA.from_words({f.alphabet[:1] * 3: 1})


_OPERATIONS = {
    "200 words": lambda f: f.evaluate(_words(f, 200, 20)),
    "`log_value`, 1,000 letters": lambda f: f.log_value((f.alphabet * 1000)[:1000]),
    "`features`": lambda f: f.features((f.alphabet * 20)[:20]),
    "`arcs`": lambda f: list(f.arcs()),
    "`to_numpy`": ew.WFA.to_numpy,
    "`str`": str,
    "`to_latex`": ew.WFA.to_latex,
    "`to_expression`": ew.WFA.to_expression,
    "`save`, `load`": _saved_and_loaded,
    "`pickle`": lambda f: pickle.loads(pickle.dumps(f)),
    "`hash`": hash,
    "`trim`": ew.WFA.trim,
    "`minimize`": ew.WFA.minimize,
    "`canonical`": ew.WFA.canonical,
    "`complete_basis`": ew.complete_basis,
    "`certificate`": ew.certificate,
    "`f + f == 2 * f`": lambda f: f + f == 2 * f,
    "`f == f.minimize()`": lambda f: f == f.minimize(),
    "`counterexample`": lambda f: ew.counterexample(f, _with_one_more_word(f)),
    "`joint_rank`": lambda f: ew.joint_rank([f, f.left_quotient(f.alphabet[:1])]),
    "`hankel`, `rank`": lambda f: ew.hankel(f, _words(f, 50, 6), _words(f, 50, 6)).rank(),
    "`change_basis`": _rescaled,
    "`stack`, `component`": lambda f: ew.stack([f, f]).component(1),
    "`reverse`": ew.WFA.reverse,
    "`concat`": lambda f: f.concat(f),
    "`star`": lambda f: (f / 1000).star(),
    "`hadamard`, by 2 states": lambda f: f.hadamard(ew.length(f.alphabet)),
    "`shuffle`, by 2 states": lambda f: f.shuffle(ew.length(f.alphabet)),
    "`left_quotient`": lambda f: f.left_quotient(f.alphabet[:2]),
    "`right_quotient`": lambda f: f.right_quotient(f.alphabet[:2]),
    "erasing a letter": lambda f: f.rename({f.alphabet[0]: None}),
    "`total`": total,
    "`total_of_length(50)`": lambda f: f.total_of_length(50),
    "`expected_length`": length,
    "`generating_function`": ew.WFA.generating_function,
    "`prefix_version`": ew.WFA.prefix_version,
    "`substring_version`": ew.WFA.substring_version,
    "`inner`, with 2 states": lambda f: f.inner(ew.length(f.alphabet)),
    "`norm`": _norm,
    "`l2_distance`": lambda f: float(ew.l2_distance(f, f * Fraction(99, 100))),
    "`singular_values`": lambda f: float(f.singular_values()[0]),
    "`approximate`": lambda f: float(ew.approximate(f, states=3).error),
    "`is_probabilistic`": ew.WFA.is_probabilistic,
    "`normalize`": ew.WFA.normalize,
    "`sample(100)`": lambda f: f.sample(100),
    "`find_negative(3)`": lambda f: f.find_negative(3),
    "`quantize`": _quantize,
    "`measure`": lambda f: learning.measure(f, _words(f, 200, 20)),
    "`probe_words`": testing.probe_words,
}


def every_operation():
    """It takes some minutes. An empty cell is a job that makes no sense for that model."""
    _load_libraries()
    built = [(name, build()) for name, builders in _MODELS.items() for build in builders]
    columns = (f"{name}, {f.n_states:,}" for name, f in built)
    heading("Every operation, by model and number of states", "Operation", *columns)
    for name, job in _OPERATIONS.items():
        row(name, *(_cell(job, lambda f=f: f, CELL_LIMIT) for _, f in built))


def _for_storm(f):
    """The Markov chain of a probabilistic automaton, with one more state for having stopped."""
    import stormpy

    n, moves = f.n_states, [Counter() for _ in range(f.n_states + 1)]
    for i, _, j, x in f.arcs():
        moves[i][j] += x
    for i, x in enumerate([*f.final, 1]):
        moves[i][n] += x
    lines = ["@type: DTMC", "@parameters", "", "@reward_models", "length"]
    lines += ["@nr_states", n + 1, "@nr_choices", n + 1, "@model"]
    labels = {f.initial.index(1): "init", n: "stopped"}
    for i, targets in enumerate(moves):
        lines += [f"state {i} [{1 - targets[n]}] {labels.get(i, '')}".strip(), "\taction 0 [0]"]
        lines += [f"\t\t{j} : {x}" for j, x in sorted(targets.items()) if x]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "chain.drn").write_text("".join(f"{x}\n" for x in lines))
        return stormpy.build_model_from_drn[stormpy.Rational](str(path))


def _storm_length(chain):
    import stormpy

    [question] = stormpy.parse_properties('R=? [F "stopped"]')
    answer = stormpy.model_checking(chain, question, only_initial_states=True)
    return Fraction(str(answer.get_value(chain.initial_states[0])))


def storm():
    """Storm sees from the graph alone that a total is 1, so the expected length is compared."""
    import stormpy  # noqa: F401 - fail before any job if it is missing

    _load_libraries()
    heading("Exact sums beside Storm", "Model", "States", "`total`", "`expected_length`", "Storm")
    for name, f in {
        **{f"tag {order}-gram": _tag_model(order) for order in (2, 3, 4, 5)},
        "birth-death chain": sparse_models.birth_death(1000),
        "weighted cycle": sparse_models.weighted_cycle(1000),
        "left-to-right chain": sparse_models.left_to_right(10_000),
    }.items():
        summing = isolated(total, lambda f=f: f, budget=0)[0]
        ours, value, _ = isolated(length, lambda f=f: f, budget=0)
        peer = isolated(_storm_length, lambda f=f: _for_storm(f), PEER_LIMIT, budget=0)
        assert peer is None or peer[1] == value
        row(name, f"{f.n_states:,}", seconds(summing), seconds(ours), beside(ours, peer))


TABLES = [goals, every_operation, storm]
