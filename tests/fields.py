"""Small automata over prime fields and number fields."""

import sympy

import exactwfa as ew

X = sympy.Symbol("x")
LARGE_PRIME = 2**127 - 1
# A weight that is awkward in each field, and the modulus.
FIELDS = {
    "GF(2)": (1, 2),
    "GF(2^127-1)": (-2, LARGE_PRIME),
    "Q(sqrt 5)": ((1 - sympy.sqrt(5)) / 8, None),
    "Q(i)": (sympy.I / 3, None),
}
MORE_FIELDS = FIELDS | {
    "GF(5)": (2, 5),
    "Q(2^(1/3))": (sympy.Rational(1, 3) - sympy.cbrt(4), None),
    "Q(root of unity)": (sympy.exp(2 * sympy.pi * sympy.I / 7), None),
    "Q(cosine)": (-sympy.cos(sympy.pi / 7), None),
    "Q(indexed root)": (sympy.CRootOf(X**3 - X - 1, 1), None),
}


def example(name):
    """Of rank 2, with a third state to spare. Modulo 5, (1, x) is orthogonal to itself."""
    x, modulus = MORE_FIELDS[name]
    transitions = {"a": [[0, x, 0], [x, 0, 0], [1, 0, 1]], "b": [[x, 0, 0], [0, 0, 0], [0, 1, 0]]}
    return ew.WFA([1, x, 0], transitions, [x, 0, 1], modulus=modulus)
