"""A result depends on the values given: not on earlier calls, on storage, or on other threads."""

import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression, learning
from exactwfa.formats.files import serialized
from exactwfa.linalg.matrix import Matrix
from tests.cases import dense, invertible, sparse


def densely_stored(f):
    return ew.WFA.from_representation(
        f.representation.mapped(lambda part: Matrix.from_dense(part.dense))
    )


def stored_backwards(f):
    def backwards(part):
        return Matrix.from_entries(part.shape, sorted(part.entries(), reverse=True))

    return ew.WFA.from_representation(f.representation.mapped(backwards))


READINGS = [
    *(lambda f, name=name: getattr(f, name) for name in dir(ew.WFA) if not name.startswith("_")),
    *(str, hash, pickle.dumps, ew.WFA.rank, ew.WFA.to_numpy, ew.WFA.trim),
    lambda f: f.evaluate(["ab", "ba"]),
]


def results(f):
    automata = [f, f.hadamard(f), f.concat(f), (f + f).minimize(), f.reverse().trim()]
    return [serialized(g, "json") for g in automata], str(f), repr(f), ew.certificate(f - f)


def mixed(n, seed):
    f = sparse(n, seed) + sparse(3, seed) * 2**40
    return f.change_basis(invertible(f.n_states, seed, shears=4))


@settings(max_examples=15)
@given(st.sampled_from([2, 6, 12, 29]), st.integers(0, 99), st.lists(st.sampled_from(READINGS)))
def test_reading_an_attribute_never_changes_a_later_result(n, seed, readings):
    used = densely_stored(mixed(n, seed))
    for read in readings:
        read(used)
    assert results(used) == results(densely_stored(mixed(n, seed)))


@pytest.mark.parametrize("n", [2, 6, 12, 29, 52])
def test_storage_never_changes_a_result(n):
    assert results(densely_stored(mixed(n, 1))) == results(stored_backwards(mixed(n, 1)))


def test_a_sparse_product_has_only_accessible_pairs_after_a_change_of_basis():
    cycle = ew.from_recurrence([0] * 31 + [1], range(32))
    h = densely_stored(cycle.change_basis(invertible(32, 0, shears=0)))
    assert h.hadamard(h).n_states == 32


@pytest.mark.filterwarnings("ignore::exactwfa.RoundingWarning")
def test_threads_give_the_serial_results_and_leave_the_precision_alone(file):
    rng = random.Random(0)
    counts = {str(i): rng.randrange(1, 10**6) for i in range(150)}
    costs = file("".join(f"0 0 {i} {i} {rng.random()}\n" for i in range(1, 150)) + "0\n", "m.att")
    block = ew.hankel(dense(3, 0), *[ew.words_up_to("ab", 1)] * 2).to_numpy()

    def divergence(bits):
        q = compression.LogQuantizer(bits)(counts)
        return dict(q), compression.kl(counts, q).upper

    jobs = [
        *(lambda bits=bits: divergence(bits) for bits in (4, 64, 200)),
        lambda: list(ew.load(costs, weights="costs").arcs()),
        lambda: list(learning.spectral_algorithm(*block, 2, precision=100).singular_values),
    ]
    serial, before = [job() for job in jobs], (flint.ctx.prec, mpmath.mp.prec)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda job: job(), jobs * 8)) == serial * 8
    finally:
        sys.setswitchinterval(interval)
    assert (flint.ctx.prec, mpmath.mp.prec) == before
