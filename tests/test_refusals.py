"""A job that needs an order or a limit refuses residues, roots and complex numbers."""

import pytest
import scipy.signal
import sympy

import exactwfa as ew
from exactwfa import compression, learning, testing
from exactwfa.systems import LinearSystem
from tests.fields import FIELDS, example

F = ew.WFA([1], {"a": [["1/4"]], "b": [["1/4"]]}, ["1/2"])
COUNTS = {"ab": 30, "b": 20, "aa": 9}
WORDS = ["", "a", "ab"]
LOG = compression.LogQuantizer(4)
Z = sympy.Symbol("z")


def zero(word):
    return 0.0


OF_AUTOMATA = [
    ew.WFA.total,
    ew.WFA.expected_length,
    ew.WFA.norm,
    ew.WFA.singular_values,
    ew.WFA.balanced,
    ew.WFA.prefix_version,
    ew.WFA.suffix_version,
    ew.WFA.substring_version,
    ew.WFA.is_probabilistic,
    ew.WFA.normalize,
    lambda f: f.inner(f),
    lambda f: f.sample(0),
    lambda f: f.sample(1),
    lambda f: f.find_negative(0),
    lambda f: f.log_value("a"),
    lambda f: ew.approximate(f, 0),
    lambda f: ew.approximate(f, 9),
    lambda f: ew.approximate(f, max_error=0),
    lambda f: ew.l2_distance(f, f),
    lambda f: ew.l2_distance(f, F, max_length=1),
    lambda f: ew.l2_distance(F.to_numpy(), f),
    compression.entropy,
    lambda f: compression.entropy(f, per="token"),
    lambda f: compression.kl(f, f),
    lambda f: compression.kl(F, f),
    lambda f: compression.kl(f, COUNTS),
    lambda f: compression.kl(COUNTS, f),
    lambda f: compression.cross_entropy(f, F),
    lambda f: compression.cross_entropy(COUNTS, f),
    lambda f: compression.total_variation(f, f),
    lambda f: compression.total_variation(F, f),
    lambda f: compression.total_variation(f, COUNTS),
    lambda f: compression.total_variation(COUNTS, f),
    lambda f: compression.singular_mass(COUNTS, f),
    lambda f: compression.escape_cost(COUNTS, f),
    lambda f: compression.quantize(f, LOG),
    lambda f: compression.quantize(f, max_error=1),
    lambda f: compression.fewest_bits(f, 1),
    learning.Repaired,
    lambda f: learning.measure(f, WORDS),
    lambda f: learning.next_symbols(f, "a"),
    lambda f: learning.pautomac_score(f, ["a"], [1]),
    lambda f: learning.compare_learner([[1]], [[[1]], [[1]]], f, rank=1),
    testing.probe_words,
    lambda f: testing.compare(zero, f),
    lambda f: testing.compare(zero, f, WORDS),
    lambda f: testing.compare(zero, f, WORDS, rtol=1),
    lambda f: testing.compare(zero, f, WORDS, log=True),
    lambda f: testing.compare(f, F),
    lambda f: testing.compare(f, F, WORDS),
    lambda f: testing.assert_close([0.0] * 3, f, WORDS),
    lambda f: testing.error_bounds(f, WORDS),
    lambda f: testing.numerical_rank(ew.hankel(f, WORDS, WORDS)),
]

OF_NUMBERS = [
    ew.Enclosure.of,
    F.is_probabilistic,
    lambda x: ew.approximate(F, max_error=x),
    lambda x: ew.l2_distance(F, ([x], [[[0]], [[0]]], [1])),
    lambda x: LinearSystem([[x]], [1], [1]),
    lambda x: LinearSystem([[0]], [x], [1]),
    lambda x: LinearSystem([[0]], [1], [x]),
    lambda x: LinearSystem([[0]], [1], [1], x),
    lambda x: LinearSystem.from_filter([x], [2, 1]),
    lambda x: LinearSystem.from_filter([1], [2, x]),
    lambda x: LinearSystem.from_sections([[x, 0, 0, 2, 1, 0]]),
    lambda x: LinearSystem.from_filter([1], [2, 1]) * x,
    lambda x: LinearSystem.from_filter([1], [2, 1]).feedback([[x]]),
    lambda x: LinearSystem.from_transfer_function(1 / (Z - x), Z, continuous=False),
    lambda x: LinearSystem.from_lti(scipy.signal.lti([], [-1], 1j * bool(x))),
    lambda x: compression.Distribution([x, 1]),
    lambda x: compression.Distribution({"a": x}, floats="decimal"),
    lambda x: compression.Distribution.from_floats([x, 1]),
    lambda x: compression.entropy([x, 1]),
    lambda x: compression.kl(COUNTS, {"a": x}),
    lambda x: compression.LogQuantizer(4, x),
    lambda x: compression.quantize(F, max_error=x),
    lambda x: compression.fewest_bits(COUNTS, x),
    lambda x: compression.describe(COUNTS, "hub", 4, cutoff=x),
    lambda x: compression.describe(COUNTS, "hub", 4, residual_weight=x),
    lambda x: compression.is_learnable(COUNTS, "hub", "hub", bits=[4], margin=x),
    lambda x: compression.internal_noise({"a": x, "b": 5}),
    LOG.representative,
    lambda x: learning.SpectralLearner(1).fit({"a": x, "b": 5}),
    lambda x: learning.MultitaskSpectralLearner(1, related_weight=x).fit(WORDS, related=[WORDS]),
    lambda x: learning.pautomac_score(F, ["a"], [x]),
    lambda x: learning.spectral_algorithm([[x]], [[[1]]], 1),
    lambda x: learning.spectral_algorithm([[1]], [[[x]]], 1),
    lambda x: learning.compare_learner([[x]], [[[1]], [[1]]], F, rank=1),
    lambda x: learning.perturbation_bound([[x]], [[0]], 1, 0.5),
    lambda x: learning.perturbation_bound([[1]], [[x]], 1, 0.5),
    lambda x: testing.numerical_rank([[x]]),
    lambda x: testing.compare(zero, F, WORDS, rtol=x),
    lambda x: testing.compare(zero, F, WORDS, atol=x),
    lambda x: testing.error_bounds(([x], [[[0.5]]], [1]), [[0]]),
]

# They take arrays of doubles, to which they round any real number.
REAL_CHAINS = [
    lambda x: testing.Chain([x], [[[1]]], [1]),
    lambda x: testing.Chain([1], [[[x]]], [1]),
    lambda x: testing.Chain.hmm([1], [[x]], [[1]], [0]),
    lambda x: testing.Chain.crf([[x]], [[0]]),
    lambda x: testing.Chain.ctc([[x, 0]], [1]),
    lambda x: testing.Chain.filter([x], [1], [1]),
    lambda x: testing.Chain.sections([[1, 0, 0, 1, x, 0]], [1]),
    lambda x: testing.Chain.linear_attention([[x]], [[1]], [[1]]),
]


def line_of(job):
    return f"line {job.__code__.co_firstlineno}" if job.__name__ == "<lambda>" else job.__name__


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("job", OF_AUTOMATA, ids=line_of)
def test_an_automaton_is_refused(job, field):
    f = example(field)
    # Modulo a prime, a zero function or a single word has no weight that gives the field away.
    plain = [ew.WFA.from_expression(text, "ab", modulus=f.modulus) for text in ("a", r"\z")]
    for g in [f, *plain] if f.modulus else [f]:
        with pytest.raises(ew.InputError, match=r"needs rational weights|cannot be combined"):
            job(g)


@pytest.mark.parametrize("number", [sympy.sqrt(2) / 2, 1j], ids=str)
@pytest.mark.parametrize("job", OF_NUMBERS, ids=line_of)
def test_a_number_is_refused(job, number):
    with pytest.raises(ew.InputError, match=r"rational|real|a (whole )?number|not a probability"):
        job(number)


@pytest.mark.parametrize("job", REAL_CHAINS, ids=line_of)
def test_a_real_chain_refuses_a_complex_number(job):
    with pytest.raises(ew.InputError, match="must be real"):
        job(1j)


@pytest.mark.parametrize("result", [sympy.sqrt(2), 1j], ids=str)
def test_such_a_result_fails_a_comparison(result):
    with pytest.raises(AssertionError):
        testing.assert_close([result], F, [""])


@pytest.mark.parametrize("field", FIELDS)
def test_exact_comparisons_need_no_order(field):
    f = example(field)
    g = f + ew.WFA.from_expression("ab", modulus=f.modulus)
    testing.assert_equivalent(f.minimize(), f)
    with pytest.raises(AssertionError, match="ab"):
        testing.assert_equivalent(g, f)
    words = testing.complete_test_set(f, g.rank())
    assert f.evaluate(words) != g.evaluate(words)
