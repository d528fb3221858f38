from fractions import Fraction
from itertools import chain, islice, product

import pytest

import exactwfa as ew
from exactwfa.testing.small_cases import automata_by_size, distributions_by_size
from proofs_checks import naive

SIZES = {0: 0, 1: 1, -1: 2, 2: 2, Fraction(1, 2): 2}
SIZES |= dict.fromkeys([-2, Fraction(-1, 2), 3, Fraction(1, 3)], 3)


def weight_lists(length, size):
    """Every list of weights within the size."""
    if not length:
        yield ()
        return
    for x, cost in SIZES.items():
        if cost <= size:
            yield from ((x, *rest) for rest in weight_lists(length - 1, size - cost))


def brute_force(alphabet, n, d, size):
    for weights in weight_lists(n + len(alphabet) * n * n + n * (d or 1), size):
        rest = iter(weights[n:])
        matrices = {a: [list(islice(rest, n)) for _ in range(n)] for a in alphabet}
        if any(weights[:n]) and any(final := list(rest)):
            final = [final[i * d : i * d + d] for i in range(n)] if d else final
            yield ew.WFA(weights[:n], matrices, final)


@pytest.mark.parametrize(("alphabet", "d", "size"), [("ab", None, 4), ("a", 2, 4)])
def test_each_function_comes_once(alphabet, d, size):
    def values(f):
        return tuple(naive.value(f, word) for word in naive.words(alphabet, 5))

    zero, *listed = chain.from_iterable(islice(automata_by_size(alphabet, 3, d), size + 1))
    candidates = (f for n in (1, 2, 3) for f in brute_force(alphabet, n, d, size))
    assert zero.n_states == 0
    assert sorted(map(values, listed)) == sorted(
        {values(f) for f in candidates if naive.rank(f) == f.n_states}
    )


def test_each_distribution_comes_once():
    listed = chain.from_iterable(islice(distributions_by_size("xyz"), 7))
    expected = {
        tuple(Fraction(x, sum(counts)) for x in counts)
        for counts in product(range(7), repeat=3)
        if 0 < sum(counts) <= 6
    }
    assert sorted(tuple(p.get(w, 0) for w in "xyz") for p in listed) == sorted(expected)
