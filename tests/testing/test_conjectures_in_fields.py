"""`refute` and the strategies, modulo primes and over number fields."""

from itertools import chain, product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.testing import refute, strategies
from exactwfa.testing.small_cases import automata_by_size

GAUSSIAN = st.sampled_from([0, 1, sympy.I])


@pytest.mark.parametrize(("p", "n"), [(2, 2), (3, 2), (5, 1)])
def test_each_small_function_is_listed_once(p, n):
    words = ["a" * k for k in range(2 * n)]
    rows = list(product(range(p), repeat=n))
    expected = {
        tuple(ew.from_recurrence(c, u, modulus=p).evaluate(words)) for c in rows for u in rows
    }
    listed = chain.from_iterable(automata_by_size("a", n, None, p))
    assert sorted(tuple(f.evaluate(words)) for f in listed) == sorted(expected)


def test_a_claim_that_depends_on_the_field():
    def is_idempotent(f):
        return f.hadamard(f) == f

    findings = refute(is_idempotent, modulus=2, small_cases=100, random_cases=50)
    assert not findings
    assert "modulo 2" in findings.report
    [f] = refute(is_idempotent, modulus=3, small_cases=100).counterexample
    assert f("") == 2


def test_a_claim_that_fails_only_with_a_root():
    domain = strategies.automata(elements=GAUSSIAN, max_states=1)
    [f] = refute(lambda f: f("") != sympy.I, domain).counterexample
    assert f("") == sympy.I


@pytest.mark.parametrize("options", [{"modulus": 2}, {"modulus": 3}, {"elements": GAUSSIAN}])
@settings(max_examples=30)
@given(data=st.data())
def test_the_strategies_keep_their_promises(options, data):
    redundant, rank = data.draw(strategies.redundant_automata(**options))
    assert redundant.rank() == rank < redundant.n_states
    sparse = data.draw(strategies.sparse_automata(max_states=6, **options))
    vectors = data.draw(strategies.vector_valued_automata(**options))
    assert {f.modulus for f in (redundant, sparse, vectors)} == {options.get("modulus")}
