"""Automata and other inputs that the tests of several packages share."""

import random
from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

import exactwfa as ew

# Zeros and multiples of small primes make dependencies and bad primes common.
weights = st.sampled_from([0, 0, 0, 0, 1, 1, -1, 2, 3, 6, -30, "1/2", "-2/3", "5/7", "35/6"])


def matrices(height, width, entries=weights):
    row = st.lists(entries, min_size=width, max_size=width)
    return st.lists(row, min_size=height, max_size=height)


@st.composite
def automata(draw, max_states=4, alphabet=None, outputs=(None, None, 1, 2, 3), entries=weights):
    n = draw(st.integers(0, max_states))
    alphabet = (
        draw(st.sampled_from(["", "a", "ab", "ab", "bc", "abc"])) if alphabet is None else alphabet
    )
    d = draw(st.sampled_from(outputs))
    if not n:
        return ew.WFA.zero(alphabet, d)
    final = draw(matrices(n, d, entries)) if d else draw(matrices(1, n, entries))[0]
    transitions = {a: draw(matrices(n, n, entries)) for a in alphabet}
    return ew.WFA(draw(matrices(1, n, entries))[0], transitions, final)


def scalar_automata(max_states=3, alphabet=None):
    return automata(max_states, alphabet, outputs=[None])


def invertible(n, seed, shears=None, size=2):
    rng = random.Random(seed)
    matrix = [[int(i == j) for j in range(n)] for i in range(n)]
    for _ in range((3 * n if shears is None else shears) * (n > 1)):
        i, j = rng.sample(range(n), 2)
        factor = rng.randint(-size, size)
        matrix[i] = [x + factor * y for x, y in zip(matrix[i], matrix[j], strict=True)]
    return matrix


def disguised(f, junk, seed):
    """The function of f, with the states of two copies of junk mixed in."""
    g = f + junk - junk.change_basis(invertible(junk.n_states, seed))
    return g.change_basis(invertible(g.n_states, seed + 1))


@st.composite
def redundant_automata(draw):
    f = draw(automata())
    junk = draw(automata(2, f.alphabet, [f.n_outputs if f.is_vector_valued else None]))
    return disguised(f, junk, draw(st.integers(0, 99)))


def dense(n, seed, alphabet="ab", outputs=None, weight=None):
    rng = random.Random(seed)
    weight = weight or (lambda rng: Fraction(rng.randint(-9, 9), rng.randint(1, 9)))

    def rows(height, width):
        return [[weight(rng) for _ in range(width)] for _ in range(height)]

    final = rows(n, outputs) if outputs else rows(1, n)[0]
    return ew.WFA(rows(1, n)[0], {a: rows(n, n) for a in alphabet}, final)


def sparse(n, seed, alphabet="ab", arcs_per_state=1):
    """With cycles, and every state accessible."""
    rng = random.Random(seed)
    arcs = [(i, alphabet[0], (i + 1) % n, rng.randint(1, 3)) for i in range(n)]
    arcs += [
        (i, rng.choice(alphabet), rng.randrange(n), rng.randint(1, 3))
        for i in range(n)
        for _ in range(arcs_per_state)
    ]
    return ew.WFA.from_arcs({0: 1}, arcs, {n - 1: 1})


def matrices_of(f):
    return f.initial, f.transitions, f.final


def powers(ratio, symbol="a"):
    return ew.WFA([1], {symbol: [[ratio]]}, [1])


def on_the_edge_of_divergence(n=17):
    """The squares add up to 1 at each length, in a basis that hides it."""
    arcs = [(i, "a", (i + 1) % n, "3/5") for i in range(n)]
    arcs += [(i, "b", i, "4/5" if i else "-4/5") for i in range(n)]
    return ew.WFA.from_arcs({0: 1}, arcs, {0: 1}).change_basis(invertible(n, 0))


def small(rng):
    return Fraction(rng.randint(-9, 9), 30)


# Their weights are small enough for a finite l2 norm.
SCALAR, VECTOR = dense(5, 0, weight=small), dense(5, 1, outputs=2, weight=small)


@cache
def large_lexicons():
    """Two tables, their automata, and their products on the words that they share."""
    left = {format(i**2, "b"): (i, 1) for i in range(3000)}
    right = {format(i**3, "b"): (2, -i) for i in range(3000)}
    f, g = ew.WFA.from_words(left), ew.WFA.from_words(right)
    both = {w: (left[w][0] * 2, right[w][1]) for w in left.keys() & right.keys()}
    return left, right, f, g, both


COUNTER = ew.WFA([1, 0], {"b": [[1, 0], [0, 1]], "a": [[1, "1/2"], [0, 1]]}, [0, 1])


class Frame:
    """Like a data frame, it iterates over the names of its columns."""

    def __init__(self, **columns):
        self.columns = columns

    def __iter__(self):
        return iter(self.columns)

    def __getitem__(self, name):
        return self.columns[name]
