import math
import pickle
import random
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from tests.compression.helpers import HMM, needs_coder

quantizers = st.builds(
    lambda family, bits: family(bits),
    st.sampled_from([c.LogQuantizer, c.UniformQuantizer, c.FixedPointQuantizer]),
    st.integers(1, 10),
)


def choice(rng, size):
    counts = [rng.choice([0, 1, 3, 50, 10**12]) + (i == 0) for i in range(size)]
    rng.shuffle(counts)
    return [Fraction(x, sum(counts)) for x in counts]


@st.composite
def processes(draw):
    """An HMM, or a process whose letter and next state depend on each other."""
    rng, n = random.Random(draw(st.integers(0, 10**6))), draw(st.integers(1, 3))
    if draw(st.booleans()):
        emission = [[Fraction(k, 100), Fraction(100 - k, 100)] for k in rng.sample(range(1, 99), n)]
        return ew.from_hmm(choice(rng, n), [choice(rng, n) for _ in range(n)], emission, "ab")
    rows = [[x / 2 for x in choice(rng, n) + choice(rng, n)] for _ in range(n)]
    transitions = {"a": [row[:n] for row in rows], "b": [row[n:] for row in rows]}
    return ew.WFA(choice(rng, n), transitions, [1] * n)


@given(processes(), quantizers)
def test_a_process_stays_one_and_its_bound_holds_at_each_length(f, quantizer):
    result = c.quantize(f, quantizer)
    assert (result.measure, result.per) == ("KL bound", "token")
    for n in range(1, 6):
        words = list(product("ab", repeat=n))
        ours, theirs = f.evaluate(words), result.automaton.evaluate(words)
        assert sum(theirs) == 1
        pairs = [(x, y) for x, y in zip(ours, theirs, strict=True) if x]
        true = math.fsum(x * math.log2(x / y) if y else math.inf for x, y in pairs)
        assert true <= n * float(result.error) + 1e-12


def test_the_bound_is_attained_by_independent_letters():
    result = c.quantize(ew.from_hmm([1], [[1]], [["0.1", "0.9"]]), c.UniformQuantizer(2))
    assert float(result.error) == pytest.approx(0.1 * math.log2(0.8) + 0.9 * math.log2(7.2 / 7))


@needs_coder
@given(processes(), quantizers)
def test_a_packed_process_comes_back_exactly(tmp_path, f, quantizer):
    ew.save(result := c.quantize(f, quantizer), path := tmp_path / "f.ewz")
    assert ew.load(path).representation == result.automaton.representation
    assert path.stat().st_size == pytest.approx(float(result.model_cost) / 8, abs=24)


@pytest.mark.parametrize("miss", [-0.0049, -1e-16, 2e-16, 0.0049])
def test_every_hmm_that_from_hmm_accepts_is_a_process(miss):
    rows = [[0.3 + miss, 0.7], [0.6, 0.4 + miss]]
    f = ew.from_hmm(rows[0], rows, rows, floats="binary")
    g = c.quantize(f, c.LogQuantizer(4)).automaton
    assert sum(g.evaluate(list(product((0, 1), repeat=6)))) == 1
    assert c.kl(f, f) == 0
    with pytest.raises(ew.DivergenceError, match="never stops"):
        c.entropy(f)


def test_scaled_states_give_the_same_process():
    scaled = HMM.change_basis([[3, 0], [0, "1/7"]])
    ours, theirs = (c.quantize(f, c.LogQuantizer(5)) for f in (HMM, scaled))
    assert ours.automaton == theirs.automaton


def test_a_process_goes_on_where_every_choice_is_rounded_to_zero():
    result = c.quantize(ew.from_hmm([1], [[1]], [["1/5"] * 5]), c.FixedPointQuantizer(1))
    assert sum(result.automaton([a]) for a in range(5)) == 1
    assert result.error.is_infinite


def test_an_exact_process_has_no_error_and_results_can_be_pickled():
    result = c.quantize(ew.from_hmm([1], [[1]], [["1/4", "3/4"]]), c.FixedPointQuantizer(2))
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.error, copy.per) == (0, "token")


def test_a_slow_decay_is_no_process():
    result = c.quantize(ew.WFA([1], {"a": [["0.999"]]}, [1]), c.FixedPointQuantizer(20))
    assert (result.measure, result.per) == ("l2", None)


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        (HMM, {"per": "sequence"}, "per token"),
        (HMM, {"per": "token", "measure": "l2"}, "only a KL"),
        (HMM, {"per": "word"}, "sequence, token"),
        (HMM.change_basis([[1, 2], [3, 1]]), {}, "signed weights"),
        (ew.WFA([1], {"a": [["0.49"]], "b": [["0.49"]]}, [1]), {}, "nearly a process"),
        (ew.WFA([1], {"a": [["0.49"]]}, ["0.5"]), {}, "more than rounding"),
        (ew.WFA([1], {"a": [["1/2"]]}, ["1/2"]), {"per": "token"}, "per sequence"),
        (ew.WFA([1], {"a": [["1/2"]]}, [3]), {"measure": "kl"}, "no KL"),
    ],
)
def test_a_job_does_not_turn_into_another(f, options, message):
    with pytest.raises(ew.InputError, match=message):
        c.quantize(f, c.LogQuantizer(8), **options)
    with pytest.raises(ew.InputError, match=message):
        c.fewest_bits(f, "1e-3", **options)
    assert c.quantize(f, c.LogQuantizer(8), measure="l2").measure == "l2"
