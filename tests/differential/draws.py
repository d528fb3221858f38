"""Random automata, each as the library holds it and as plain lists for `tests.naive`."""

import random
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import sympy

import exactwfa as ew
from proofs_checks import naive
from tests.differential import naive_numbers

_WHOLE = [0, 0, 0, 0, 1, 1, -1, 2, 3, 6, -30]
_RATIONALS = list(map(Fraction, [*_WHOLE, "1/2", "1/2", "-2/3", "5/7", "35/6"]))
_RARE = [Fraction(2**61 - 1), Fraction(1, 10**30), Fraction(0.1), Fraction(-(3**50), 2**70 + 1)]
P, Q = sympy.symbols("p q")
_SYMBOLIC = [P, Q, 1 - P, P * Q, P - Q, 1 / (1 + P), P**2 / Q, (P + Q) / 2]
# So long that no small polynomial vanishes there: the rank at this point is the generic one.
POINT = {P: sympy.Rational(10**12 + 39, 2**31 - 1), Q: sympy.Rational(-(7**15), 10**9 + 7)}

_ROOT_2, _ROOT_5, _CUBIC = sympy.sqrt(2), sympy.sqrt(5), sympy.cbrt(2)
RATIONAL = "Q"
PRIMES = {"GF(2)": 2, "GF(3)": 3, "GF(2^61-1)": 2**61 - 1, "GF(2^127-1)": 2**127 - 1}
# With conjugates and inverses, so that sums and products often fall back into a subfield.
_IRRATIONALS = {
    "Q(sqrt5)": [_ROOT_5, -_ROOT_5, (1 + _ROOT_5) / 2, (1 - _ROOT_5) / 2],
    "Q(i)": [sympy.I, -sympy.I, 1 + sympy.I, (1 - sympy.I) / 2],
    "Q(sqrt2,i)": [_ROOT_2, sympy.I, -_ROOT_2 * sympy.I, (1 + sympy.I) / _ROOT_2],
    "Q(cbrt2)": [_CUBIC, _CUBIC**2 / 2, 1 - _CUBIC, 1 + _CUBIC + _CUBIC**2],
}
OTHER_FIELDS = [*PRIMES, *_IRRATIONALS]


class Plain(NamedTuple):
    initial: list
    transitions: dict
    final: list
    n_outputs: int
    is_vector_valued: bool

    @property
    def n_states(self):
        return len(self.initial)

    def __call__(self, word):
        """Always a list."""
        value = naive.value(self, word)
        return list(value) if self.is_vector_valued else [value]


class Pair(NamedTuple):
    wfa: Any
    plain: Plain


@cache
def at_point(weight):
    if isinstance(weight, sympy.Expr):
        return naive_numbers.from_sympy(weight.xreplace(POINT))
    return Fraction(weight)


class Draws(random.Random):
    """One case: its seed fixes all of it."""

    def start(self, family, field=RATIONAL):
        self.family = family
        self.field = field
        self.modulus = PRIMES.get(field)
        self.alphabet = self.choice(["a", "ab", "ab", "ab", "abc", "bc", ""])
        self.outputs = self.choice([None, None, None, 1, 2, 3])

    def weight(self):
        if self.family == "symbolic" and self.random() < 0.25:
            return self.choice(_SYMBOLIC)
        if self.field in _IRRATIONALS and self.random() < 0.25:
            return self.choice(_IRRATIONALS[self.field])
        if self.modulus and self.random() < 0.25:
            return self.randrange(self.modulus)
        return self.in_field(self.choice(_RARE if self.random() < 0.01 else _RATIONALS))

    def in_field(self, fraction):
        """Without its denominator, if that is 0 here."""
        is_undefined = self.modulus and fraction.denominator % self.modulus == 0
        return fraction.numerator if is_undefined else fraction

    def plain(self, weights):
        """A weight, or lists of them, as the naive implementation computes with it."""
        if isinstance(weights, list):
            return list(map(self.plain, weights))
        if self.modulus:
            return naive_numbers.Residue(weights, self.modulus)
        return at_point(weights) if isinstance(weights, sympy.Expr) else Fraction(weights)

    def grid(self, height, width):
        if self.family != "sparse":
            return [[self.weight() for _ in range(width)] for _ in range(height)]
        rows = [[0] * width for _ in range(height)]
        for row in rows if width else ():
            for _ in range(self.choice([0, 1, 1, 1, 2]) + (height == 1)):
                row[self.randrange(width)] = self.weight() or 1
        return rows

    def automaton(self, most=4, *, may_be_large=False, scale=1):
        """Often with states that are redundant, though not visibly so."""
        if may_be_large and self.family == "sparse" and self.random() < 0.01:
            return self._large_and_sparse()
        n = self.randint(0, {"dense": most, "sparse": 3 * most, "symbolic": 3}[self.family])
        if may_be_large and self.family == "dense" and self.random() < 0.004:
            n = self.randint(7, 16)
        [initial], final = self.grid(1, n), self.grid(n, self.outputs or 1)
        matrices = {
            a: [[x and x * scale for x in row] if scale != 1 else row for row in self.grid(n, n)]
            for a in self.alphabet
        }
        if n > 1 and self.random() < 0.5:
            self._hide_states(initial, list(matrices.values()), final)
        return self.pair(initial, matrices, final)

    def _hide_states(self, initial, matrices, final):
        n = len(initial)
        low, high = sorted([self.randint(0, n), self.randint(0, n)])
        for i in range(n):
            initial[i] *= int(i >= low)
            final[i] = [x * int(i < high) for x in final[i]]
            for matrix in matrices:
                for j in range(high if i >= high else low if i >= low else 0):
                    matrix[i][j] = 0
        for _ in range(2 if self.family != "dense" else 2 * n):
            (i, j), c = self.sample(range(n), 2), self.choice([-1, 1, 2])
            for row in (initial, *(row for matrix in matrices for row in matrix)):
                row[j] += c * row[i]
            for rows in (*matrices, final):
                rows[i] = [x - c * y for x, y in zip(rows[i], rows[j], strict=True)]

    def _large_and_sparse(self):
        """A tree with a few arcs across and back."""
        n, alphabet = self.randint(101, 110), self.alphabet or "a"
        matrices = {a: [[0] * n for _ in range(n)] for a in alphabet}
        for j in [*range(1, n), *self.choices(range(n), k=self.choice([0, 0, 3]))]:
            source = self.randrange(j) if j and self.random() < 0.98 else self.randrange(n)
            weight = self.in_field(self.choice([1, 1, 2, Fraction(-1, 2)]))
            matrices[self.choice(alphabet)][source][j] = weight
        return self.pair([1] + [0] * (n - 1), matrices, self.grid(n, self.outputs or 1))

    def pair(self, initial, matrices, final):
        d, n = self.outputs, len(initial)
        ends = final if d else [row[0] for row in final]
        if not n:
            wfa = ew.WFA.zero(list(matrices), d, modulus=self.modulus)
        elif self.family == "sparse":
            arcs = [
                (i, a, j, x)
                for a, matrix in matrices.items()
                for i, row in enumerate(matrix)
                for j, x in enumerate(row)
                if x
            ]
            starts, stops = dict(enumerate(initial)), dict(enumerate(ends))
            wfa = ew.WFA.from_arcs(starts, arcs, stops, matrices, modulus=self.modulus)
        else:
            wfa = ew.WFA(initial, matrices, ends, modulus=self.modulus)
        if self.family == "symbolic" or self.field != RATIONAL:
            ends = self.plain(ends)
            matrices = {a: self.plain(matrix) for a, matrix in matrices.items()}
        ends = list(map(tuple, ends)) if d else ends
        return Pair(wfa, Plain(self.plain(initial), matrices, ends, d or 1, bool(d)))

    def word(self, plain, most):
        """Along a path if there is one: in a sparse automaton, other words give 0."""
        live, word = [i for i, x in enumerate(plain.initial) if x], []
        for _ in range(self.randint(0, most) if plain.transitions else 0):
            state = self.choice(live) if live else None
            usable = [a for a, m in plain.transitions.items() if live and any(m[state])]
            word.append(a := self.choice(usable or list(plain.transitions)))
            live = [j for j, x in enumerate(plain.transitions[a][state]) if x] if live else []
        return tuple(word)
