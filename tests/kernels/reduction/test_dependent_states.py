"""Sweeps, against the closure modulo primes and the verifier."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest

import exactwfa as ew
from benchmarks.sparse_models import chain, ngram, weighted_cycle, zipf_sentences
from exactwfa import verifier
from exactwfa.kernels.reduction.dependent_states import sweeps
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.closure.lifting import Lifting
from proofs_checks import naive
from tests.engines import as_if_large


def dimension_of_futures(f):
    dual = f.representation.transposed()
    return Lifting(dual.initial, dual.matrices).space().dimension


def swept(f):
    return [f.representation, *(g for _, g in sweeps(f.representation))][-1]


def ladder(n, seed):
    """Two rails with rungs, no cycle, and few weights, so that many states are dependent."""
    rng = random.Random(seed)
    arcs = [
        ((i, u), "a", (i + 1, v), rng.choice([1, 1, 2]))
        for i in range(n)
        for u in (0, 1)
        for v in (0, 1)
    ]
    final = {(i, u): rng.choice([0, 0, 0, 1]) for i in range(n + 1) for u in (0, 1)}
    return ew.WFA.from_arcs({(0, 0): 1}, arcs, final)


@pytest.mark.parametrize(("order", "symbols"), [(3, 14), (4, 7), (6, 4)])
def test_sweeps_find_every_relation_of_an_ngram_model(order, symbols):
    f = ngram(zipf_sentences(60, symbols), order)
    assert swept(f).n_states == dimension_of_futures(f) < f.n_states


@pytest.mark.parametrize("seed", range(10))
def test_one_sweep_finds_every_relation_without_cycles(seed, monkeypatch):
    monkeypatch.setattr("exactwfa.linalg.thresholds.DEEP_AUTOMATON", 0)
    f = ladder(15, seed)
    assert swept(f).n_states == dimension_of_futures(f)
    assert ew.WFA.from_representation(swept(f)) == f


def test_the_verifier_accepts_a_minimization_by_sweeps():
    f = ngram(zipf_sentences(60, 8), 4)
    proof = ew.certificate(f)
    assert len(proof["steps"]) > 1
    assert f"fewer than {f.rank()} states" in verifier.verify(proof)[1]


def test_a_relation_that_survives_every_word_is_found():
    f = ew.WFA.from_expression("(<1/2>a)* + (<1/2>a)*").minimize()
    assert swept(f + f).n_states == 1


def test_a_state_that_computes_zero_is_removed():
    assert swept(ew.WFA([1], {"a": [[Fraction(1, 2)]]}, [0])).n_states == 0


def test_sweeps_claim_nothing_where_no_word_narrows_the_states_down():
    f = weighted_cycle(50)
    with pytest.raises(GaveUp):
        swept(f + f)


def parity(f):
    moves = {(i, a): (i + (a == f.alphabet[0])) % 2 for i in (0, 1) for a in f.alphabet}
    return ew.from_dfa(0, moves, [0])


COMBINATIONS = {
    "counter": lambda f, _: f.hadamard(ew.count(f.alphabet[:1], f.alphabet)),
    "parity": lambda f, _: f.hadamard(parity(f)),
    "quotient": lambda f, _: ew.stack([f, f.left_quotient(f.alphabet[:1])]),
    "stack": lambda f, g: ew.stack([f, g]),
    "cancelling sum": lambda f, g: f + g - f,
}


@pytest.mark.parametrize("name", COMBINATIONS)
@pytest.mark.parametrize("seed", range(3))
def test_combined_ngram_models_get_the_naive_rank(name, seed, engine):
    f = COMBINATIONS[name](*(ngram(zipf_sentences(2, 3, seed + i), 3) for i in (0, 10)))
    with as_if_large():
        assert f.rank() == naive.rank(f)
        assert f"fewer than {f.rank()} states" in verifier.verify(ew.certificate(f))[1]


@pytest.mark.parametrize("name", COMBINATIONS)
@pytest.mark.parametrize(("order", "symbols"), [(3, 9), (5, 3)])
def test_sweeps_find_every_relation_of_combined_ngram_models(name, order, symbols):
    f = COMBINATIONS[name](*(ngram(zipf_sentences(20, symbols, seed), order) for seed in (0, 1)))
    assert swept(f).n_states == dimension_of_futures(f) < f.n_states


def tangle(seed):
    rng = random.Random(seed)
    arcs = [
        (i, a, rng.randrange(12), rng.choice([1, 1, -1]))
        for i in range(12)
        for a in "ab"
        for _ in range(rng.choice([0, 1, 1, 1, 2]))
    ]
    return ew.WFA.from_arcs({0: 1}, [*arcs, (0, "c", 0, 1)], {0: 1, 1: 1})


def test_sweeps_that_finish_find_every_relation_where_groups_overlap(monkeypatch):
    monkeypatch.setattr("exactwfa.linalg.thresholds.GROUP_OVERLAP", 100)
    finished = 0
    for f in map(tangle, range(60)):
        with suppress(GaveUp):
            g = swept(f)
            assert g.n_states == dimension_of_futures(f)
            assert ew.WFA.from_representation(g) == f
            finished += 1
    assert finished > 50


def test_a_long_chain_of_final_states():
    assert chain(20_001).rank() == 20_001


@pytest.mark.parametrize(("order", "rank"), [(3, 252), (4, 1623)])
def test_the_tag_models_of_a_treebank(data, order, rank):
    f = ngram(ew.load_words(data / "ud-upos" / "en_ewt.upos.txt"), order)
    assert (f.rank(), f.total(), f.expected_length()) == (rank, 1, Fraction(50241, 4078))
