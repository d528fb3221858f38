import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import assume
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.compression import entropy
from exactwfa.testing import refute
from proofs_checks import lemmas, naive

FEW = {"small_cases": 100, "random_cases": 20}
NAMED = {lemma.statement: lemma for lemma in lemmas.FALSE}
CONCAT = NAMED["rank fg ≥ max(rank f, rank g)"]
SHUFFLE = NAMED["rank(f ⧢ g) ≥ rank f + rank g − 1"]  # noqa: RUF001


def test_the_counterexample_has_the_fewest_states():
    f, g = lemmas.by_refute(CONCAT).counterexample
    assert (f.n_states, g.n_states, naive.rank(f.concat(g))) == (1, 2, 1)


def test_a_shuffle_that_cancels_is_found():
    f, g = lemmas.by_refute(SHUFFLE).counterexample
    assert (f.n_states, g.n_states, naive.rank(f.shuffle(g))) == (2, 2, 2)


@pytest.mark.parametrize("lemma", [CONCAT, SHUFFLE], ids=["concat", "shuffle"])
def test_the_default_strategy_finds_cancellations(lemma):
    assert lemmas.by_strategy(lemma).counterexample is not None


@pytest.mark.parametrize("lemma", lemmas.TRUE, ids=range(len(lemmas.TRUE)))
def test_true_lemmas_stand(lemma):
    assert lemmas.by_refute(lemma, **FEW).counterexample is None


def test_the_report_says_exactly_what_was_tried():
    tried = []
    found = refute(lambda f, g: not tried.append((f, g)), **FEW)
    assert len(set(tried[: found.small_cases])) == found.small_cases == 9 * 9
    assert len(tried) == found.small_cases + found.random_cases
    assert str(found).splitlines() == [
        "No counterexample.",
        "  81 small cases held: all functions over ['a', 'b'] of rank at most 5, up to size 3.",
        "  20 random cases held, from the seed 0.",
    ]


def test_a_size_that_is_covered_in_part_is_reported_so():
    tried = []
    found = refute(lambda u, v: not tried.append((u, v)), "words", small_cases=20, random_cases=0)
    assert "up to size 1, and up to size 2 where the sizes add up to at most 2" in found.report
    words = naive.words("ab", 2)
    assert sorted(tried) == sorted((u, v) for u in words for v in words if len(u + v) <= 2)


def test_the_report_of_a_counterexample_is_code():
    found, names = refute(lambda f, w: f(w) != -1, "automata", "words", **FEW), {"WFA": ew.WFA}
    exec("\n".join(line.strip() for line in found.report.splitlines()[1:]), names)
    assert (names["f"], names["w"]) == found.counterexample


def test_random_cases_go_beyond_the_small_ones_and_shrink():
    found = refute(lambda f: f.rank() == f.n_states, small_cases=100)
    [f] = found.counterexample
    assert found.small_cases > 50 and f.rank() < f.n_states <= 2


def test_the_seed_decides_the_random_cases():
    def cases(seed):
        tried = []
        refute(lambda f: not tried.append(repr(f)), small_cases=0, random_cases=20, seed=seed)
        return tried

    assert cases(1) == cases(1) != cases(2)


def test_options_shape_every_automaton():
    def has_the_shape(f):
        return f.alphabet == ("x",) and f.n_outputs == 2 and f.n_states <= 1

    assert not refute(has_the_shape, alphabet="x", n_outputs=2, max_states=1, **FEW)


def test_distributions():
    [p] = refute(lambda p: entropy(p) < 1.5, "distributions").counterexample
    assert list(p.values()) == [Fraction(1, 3)] * 3


def test_listed_values_are_all_tried():
    assert refute(lambda i, j: i * j < 99**2, range(100), small_cases=5).counterexample == (99, 99)


def test_a_strategy_is_a_domain():
    assert refute(lambda n: n < 1000, st.integers()).counterexample == (1000,)


def test_an_assertion_refutes():
    def claim(n):
        assert n != 3
        return True

    assert refute(claim, range(5)).counterexample == (3,)


def test_cases_that_were_not_checked_are_not_counted_as_held():
    def claim(n):
        root = ew.Enclosure.of(2).sqrt()
        return root * root <= 2 + n and ew.WFA([1], {"a": [[n // 4]]}, [1]).total() == 1

    found = refute(claim, range(5), assuming=lambda n: n != 1)
    assert (found.small_cases, found.skipped, found.undecided) == (2, 2, 1)


@pytest.mark.filterwarnings("ignore:Using `assume`")
def test_hypothesis_can_skip_a_case():
    assert refute(lambda n: assume(n % 2), range(6)).skipped == 3


def test_checking_nothing_is_no_pass():
    with pytest.raises(ew.UndecidedError, match="no case was checked"):
        refute(lambda f: True, assuming=lambda f: False, **FEW)


def test_an_error_in_the_claim_names_the_case():
    with pytest.raises(ZeroDivisionError) as error:
        refute(lambda f: 1 / f.rank() > 0, **FEW)
    assert "f = WFA.zero(['a', 'b'])" in error.value.__notes__[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([lambda f: None], "True or False"),
        ([lambda f: f], "True or False"),
        ([lambda: True], "at least one argument"),
        (["f == f"], "is a function"),
        ([lambda f: True, "automaton"], "not a domain"),
        ([lambda f: True, []], "not a domain"),
        ([lambda f, g, h: True, "automata", "words"], "2 domains for 3"),
    ],
)
def test_misuse_is_named(arguments, message):
    with pytest.raises(ew.InputError, match=message):
        refute(*arguments, **FEW)


def test_the_oracle_loads_without_hypothesis():
    code = "import sys; sys.modules['hypothesis'] = None; import exactwfa.testing"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_assertion_passes_on_a_false_claim():
    found = refute(lambda n: n < 3, range(5))
    with pytest.raises(ew.InputError, match="n = 3"):
        assert found
    with pytest.raises(ew.InputError, match="n = 3"):
        assert not found
    assert not refute(lambda n: n < 5, range(5))
