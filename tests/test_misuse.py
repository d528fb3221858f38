"""Whatever is passed to a public function, it gives a result or one of our errors."""

import contextlib
import inspect
import re
import warnings
from functools import partial

import mpmath
import numpy as np
import pytest
import scipy.signal
import sympy

import exactwfa as ew
from exactwfa import compression, learning, testing
from exactwfa.ngrams import BackoffModel
from exactwfa.systems import LinearSystem
from tests.fields import FIELDS, example
from tests.ngrams.naive import TINY

F = ew.WFA([1], {"a": [["1/4"]], "b": [["1/4"]]}, ["1/2"])
COUNTS, WORDS = {"ab": 30, "b": 20, "aa": 9}, ["ab", "b", "aab", "ba"] * 3
BLOCK, LOG = ew.hankel(F, ["", "a"], ["", "b"]), compression.LogQuantizer(4)
ODD = [None, -1, 0, 0.3, float("nan"), True, "", "x\0", b"a", [], [[]], [None], {}, {1: None}, {2}]
ODD += [object(), sympy.Symbol("p"), np.zeros((1, 0)), np.array([1.5, 2]), F, ew.stack([F, F])]

CALLS = [
    (ew.WFA, [1], {"a": [[1]]}, [1]),
    (ew.WFA.from_floats, [0.1], [[[0.1]]], [0.1]),
    (ew.WFA.from_arcs, {0: 1}, [(0, "a", 0, 1)], {0: 1}, "a"),
    (ew.WFA.from_words, COUNTS, "ab"),
    (ew.WFA.from_expression, "<p>a", "a", ["p"]),
    (ew.WFA.zero, "a", 1),
    (ew.constant, 1, "a"),
    (ew.count, "a", "ab"),
    (ew.from_dfa, 0, {(0, "a"): 0}, [0], "a"),
    (ew.from_hmm, [1], [[1]], [[1]], "a"),
    (ew.from_recurrence, [1], [1], "a"),
    (lambda forcing: ew.from_recurrence([1], [1], forcing=forcing), 1),
    (ew.guess_recurrence, [1] * 5),
    (ew.guess_regular_sequence, [1] * 20),
    (ew.approximate, F, 0),
    (lambda norm: ew.approximate(ew.WFA([1], {"a": [["1/2"]]}, [1]), 0, norm=norm), "hankel"),
    (F.on_vectors, [[1, 0]]),
    (lambda error: ew.approximate(F, max_error=error), 1),
    (F.select_input, 0),
    (LinearSystem, [[0]], [1], [1], 0, False, None),
    (LinearSystem.from_filter, [1], [2, 1]),
    (lambda start: ew.from_recurrence([1], [1], start=start, forcing=2), 1),
    (LinearSystem.from_sections, [[1, 0, 0, 2, 1, 0]], None),
    (LinearSystem.from_filter([1], [2, 1]).feedback, 1, -1),
    (LinearSystem.from_filter([1], [2, 1]).__mul__, [[1]]),
    (LinearSystem.from_filter([1], [2, 1]).__rsub__, 1),
    (ew.l2_distance, LinearSystem.from_filter([1], [2, 1]), LinearSystem.from_filter([1], [1])),
    (LinearSystem.from_lti, scipy.signal.lti([1], [1, 1])),
    (partial(LinearSystem.from_transfer_function, continuous=True), 1, sympy.Symbol("s")),
    (LinearSystem.from_filter([1], [2, 1]).approximate, 0),
    (LinearSystem.from_filter([1], [2, 1]).transfer_function, "z"),
    (ew.words_up_to, "ab", 1),
    (ew.digits, 5, 2),
    (ew.hankel, F, [""], [""], "ab"),
    (ew.realize, BLOCK, BLOCK.factorize()),
    (ew.learn_from_queries, F, "ab"),
    (ew.guess_regular_sequence, abs, 2),
    (ew.counterexample, F, F),
    (ew.l2_distance, F, F),
    (ew.explain, COUNTS, LOG),
    (ew.draw, F, "dot"),
    (ew.exercise, "rank", 0),
    (lambda *given: ew.Sheet(*given).handout("Week 1"), [("rank", "easy")], ["Ada"], 0),
    (ew.check_answer, F, F),
    (ew.save, F, "model.json", "json"),
    (BackoffModel.load, "tiny.arpa"),
    (lambda path: BackoffModel.load("tiny.arpa").save(path), "copy.arpa"),
    (lambda words: BackoffModel.load("tiny.arpa").log10_probability(words), "a b"),
    (lambda *given: BackoffModel.load("tiny.arpa").perplexity(*given), ["a b"], False),
    (ew.load, "model.json", "json"),
    (ew.load_words, "words.txt", "tokens"),
    (ew.load_counts, "counts.txt"),
    *((function, F) for function in (ew.certificate, ew.complete_basis, testing.probe_words)),
    *((function, [F]) for function in (ew.stack, ew.joint_rank, ew.shared_dimensions)),
    *((method, F) for method in (F.concat, F.hadamard, F.shuffle, F.inner, F.left_quotient)),
    *((method, 0) for method in (F.component, F.total_of_length, F.sample, F.find_negative)),
    *((method, "a") for method in (F.__call__, F.features, F.right_quotient, BLOCK.shifted)),
    *((method, 1) for method in (F.__mul__, F.__truediv__, F.is_probabilistic, F.norm().refined)),
    (F.evaluate, WORDS),
    (F.rename, {"a": "b"}),
    (F.subs, {}),
    (F.change_basis, [[2]]),
    (F.generating_function, "z"),
    (ew.weight_text, 1),
    (ew.Enclosure.of, 1),
    (compression.kl, COUNTS, F),
    (compression.entropy, COUNTS),
    (compression.LogQuantizer, 4, 20, "midpoint"),
    (compression.FloatQuantizer, "float32"),
    (LOG, COUNTS),
    (LOG.representative, 1),
    (compression.quantize, F, LOG),
    (lambda error: compression.quantize(F, max_error=error), "1e-3"),
    (compression.fewest_bits, COUNTS, 1),
    (compression.internal_noise, COUNTS),
    (compression.describe, COUNTS, "hub", 4),
    (compression.Model, "hub", (), (), ()),
    (compression.discard_cost, COUNTS, "a"),
    (learning.SpectralLearner(1).fit, WORDS),
    (learning.measure, F, WORDS),
    (learning.next_symbols, F, "a"),
    (learning.pautomac_score, F, ["a"], [1]),
    (learning.empirical_hankel, WORDS, [WORDS]),
    (learning.spectral_algorithm, [[1]], [[[1]]], 1, [1]),
    (learning.perturbation_bound, [[1]], [[0]], 1, 0.5),
    (learning.extract, len, "a", 2),
    (learning.related_tasks, 1, 1, 1, "ab"),
    (lambda reference, words: testing.compare(reference, reference, words), F, [""]),
    (lambda rtol, dtype: testing.compare(F, F, rtol=rtol, dtype=dtype), 1, "float32"),
    (testing.error_bounds, F, WORDS),
    (testing.complete_test_set, F, 1),
    (testing.numerical_rank, BLOCK, "float32"),
]


def in_other_fields(argument):
    """The argument with its first automaton, block or number taken from another field."""
    if isinstance(argument, ew.WFA):
        return list(map(example, FIELDS))
    if isinstance(argument, ew.HankelBlock):
        return [ew.hankel(example(name), ["", "a"], ["", "a"]) for name in FIELDS]
    if isinstance(argument, list | tuple) and argument:
        return [[first, *argument[1:]] for first in in_other_fields(argument[0])]
    if isinstance(argument, dict) and argument:
        key = next(iter(argument))
        return [argument | {key: first} for first in in_other_fields(argument[key])]
    return [sympy.sqrt(2), 1j]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: getattr(call[0], "__name__", "call"))
def test_one_odd_argument(call, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ew.save(F, "model.json")
    file("a b\n", "words.txt"), file("a 1\n", "counts.txt")
    file(TINY, "tiny.arpa")
    function, *arguments = call
    function(*arguments)
    for place in range(len(arguments)):
        for odd in [*ODD, *in_other_fields(arguments[place])]:
            with contextlib.suppress(ew.ExactWFAError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                function(*arguments[:place], odd, *arguments[place + 1 :])


@pytest.mark.parametrize("field", FIELDS)
def test_every_method_in_another_field(field):
    f = example(field)
    arguments = [(), (f,), ("a",), (1,), (["a"],), ({"a": None},), (sympy.sqrt(2),), (1j,)]
    for subject in (f, ew.stack([f, f]), ew.hankel(f, ["", "a"], ["", "a"])):
        for name in (name for name in dir(subject) if not name.startswith(("_", "from_"))):
            method = getattr(subject, name)
            for given in arguments if callable(method) else ():
                if _fits(method, given):
                    with contextlib.suppress(ew.ExactWFAError):
                        method(*given)


def test_the_rank_condition_in_other_fields():
    for field in FIELDS:
        assert example(field).rank_condition() == 1


def _fits(function, arguments):
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("odd", [[[]], [None]])
def test_a_result_that_is_no_number_fails_the_comparison(odd):
    with pytest.raises(AssertionError, match="not a real number"):
        testing.compare(odd, F, [""])


P = sympy.Symbol("p")
SYMBOLIC, PAIR = F * P, ew.stack([F, F])


def _parse(text):
    return ew.WFA.from_expression(text, parameters=["p"])


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: F * sympy.Symbol("θ"), "needs a name"),
        (lambda: F * sympy.Symbol("a b"), "needs a name"),
        (lambda: F * "0,5", "with a point"),
        (lambda: F * F, "ambiguous"),
        (lambda: (F * 10**400).to_numpy(), "too large for float64"),
        (lambda: ew.WFA.from_floats([-np.inf], {}, [1]), "finite"),
        (lambda: ew.WFA.from_floats([mpmath.inf], {}, [1]), "finite"),
        (lambda: ew.WFA([1], {-(10**600): [[1]]}, [1]), "not a symbol"),
        (lambda: _parse("<p p>a"), "unexpected"),
        (lambda: _parse("<1/(p-p)>a"), "division by zero"),
        (lambda: _parse("<q>a"), "one of the parameters p"),
        (lambda: _parse("[^a]"), "needs the alphabet"),
        (lambda: _parse("[b-a]"), "not a range"),
        (lambda: _parse("['ab'-c]"), "not a range"),
        (lambda: _parse("a+\n+"), "line 2, column 1"),
        (lambda: ew.count("c", "ab"), "not in the alphabet"),
        (lambda: ew.from_hmm([1], [[1]], [["1/2", "1/2"]], "aa"), "repeats a symbol"),
        (lambda: ew.from_hmm([1], [[1]], [[1]], "ab"), "expected 2 weights"),
        (lambda: ew.from_dfa(0, {(0, "a"): 0, (0,): 0}, [0]), "the moves must"),
        (lambda: ew.from_dfa("q", {}, "q"), "are a set"),
        (lambda: ew.WFA.from_arcs({}, [(0, "a", 0)], {}), "an arc is"),
        (lambda: ew.WFA.from_arcs({}, [(0, "a", 0, "x")], {}), "arcs[0]"),
        (lambda: ew.WFA.from_words({"a": 1, "b": "x"}), "the value of 'b'"),
        (lambda: ew.l2_distance(F, SYMBOLIC), "rational weights"),
        (lambda: ew.l2_distance(F, F, max_length=-1), "a length"),
        (lambda: ew.l2_distance(F, ([1], [[[1]]], [1])), "1 matrices for 2 symbols"),
        (lambda: ew.l2_distance(F, ([1], [1])), "expected a WFA or arrays"),
        (lambda: F.generating_function(1), "a name or a sympy Symbol"),
        (lambda: F.is_probabilistic(P), "must be a number"),
        (SYMBOLIC.is_probabilistic, "rational weights"),
        (lambda: SYMBOLIC.find_negative(1), "rational weights"),
        (PAIR.normalize, "one output"),
        (lambda: F.left_quotient(PAIR), "one output"),
        (lambda: F.right_quotient(PAIR), "one output"),
        (lambda: F.inner(PAIR), "number of outputs"),
        (ew.stack([F, F - F]).expected_length, "add up to 0"),
    ],
)
def test_the_error_names_the_cause(misuse, cause):
    with pytest.raises(ew.InputError, match=re.escape(cause)):
        misuse()


def test_only_zero_adds_to_an_automaton_and_a_generators_own_error_passes():
    with pytest.raises(TypeError):
        1 + F
    with pytest.raises(TypeError, match="len"):
        F(len(x) for x in [1])
