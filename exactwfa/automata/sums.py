"""Sums over all words, taken by length.

With M the sum of the transition matrices, the words of length k add up to initial * M^k * final.
"""

from __future__ import annotations

from exactwfa.automata.minimize import minimize
from exactwfa.automata.products import hadamard
from exactwfa.automata.representation import Representation, require_rational
from exactwfa.automata.trim import trim
from exactwfa.errors import DivergenceError, InputError
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solve import geometric_sum
from exactwfa.linalg.spectral_radius import has_radius_below_one, plainly_has_radius_below_one
from exactwfa.linalg.weights import ONE, Scalar


def convergent(f: Representation) -> tuple[Representation, Matrix]:
    """An automaton for f whose M has spectral radius below 1, and that M.

    One exists exactly if the minimal automaton is one: its eigenvalues are among every other's.
    """
    require_rational(f, "a sum over all words", ", or use generating_function")
    if plainly_has_radius_below_one(ratio := f.any_symbol()):
        return f, ratio
    f = minimize(trim(f))
    if has_radius_below_one(ratio := f.any_symbol()):
        return f, ratio
    raise DivergenceError(
        "the sum over all words diverges: in the minimal automaton, "
        "the sum of the transition matrices has an eigenvalue of modulus 1 or more"
    )


def total(f: Representation) -> Matrix:
    g = prefix_version(f)
    return g.initial @ g.final


def prefix_version(f: Representation) -> Representation:
    """u -> the sum of f(uv) over all v."""
    f, ratio = convergent(f)
    return f._replace(final=geometric_sum(ratio, f.final))


def suffix_version(f: Representation) -> Representation:
    """v -> the sum of f(uv) over all u."""
    f, ratio = convergent(f)
    return f._replace(initial=geometric_sum(ratio.T, f.initial.T).T)


def by_length(f: Representation) -> Representation:
    """The function of one letter whose value on 0^k is the sum of f over the words of length k."""
    return f._replace(transitions={0: f.any_symbol()})


def expected_length(f: Representation) -> list[Scalar]:
    """The sum of |w| f(w) over the sum of f(w), for each output."""
    # A word has |w| + 1 prefixes.
    masses, with_prefixes = total(f).lists()[0], total(prefix_version(f)).lists()[0]
    if not all(masses):
        raise InputError("there is no expected length: the values add up to 0")
    return [count / mass - 1 for count, mass in zip(with_prefixes, masses, strict=True)]


def inner_product(f: Representation, g: Representation) -> Scalar:
    """The sum of f(w) . g(w) over all words."""
    if f.n_outputs != g.n_outputs:
        raise InputError(
            f"the functions differ in their number of outputs: {f.n_outputs} and {g.n_outputs}"
        )
    product = trim(hadamard(minimize(f), minimize(g)))
    summed = product.final @ Matrix.from_lists([[ONE]] * f.n_outputs, 1)
    return total(minimize(product._replace(final=summed)))[0, 0]
