"""A minimal automaton with integer weights, for a function with integer values (Fatou, Fliess).

The weights are integers in the basis of any lattice that holds the initial rows, is invariant
under the transitions, and gives integers with the final columns. See Berstel and Reutenauer,
Noncommutative Rational Series with Applications, chapter 7.
"""

from __future__ import annotations

from collections import deque
from contextlib import suppress

from flint import fmpq, fmpz

from exactwfa import limits, progress
from exactwfa.errors import InputError, LimitError
from exactwfa.kernels.algebra.rational_forms import in_rational_coordinates
from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.trim import accessible_states
from exactwfa.kernels.reduction.word_basis import canonical, steps_to_states
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.kernels.words import Word, last_step_word, word_text
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.closure.lattice import (
    Lattice,
    Path,
    Work,
    common_denominator,
    grow,
    shortening,
)
from exactwfa.linalg.closure.subspace import step_vectors
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.solving.solve import inverse

_LOCAL_STEPS_PER_WEIGHT = 300  # after which mending only the states with fractions is given up
_STEPS_PER_ARC = 15  # what a gcd and a product of fractions cost
# Past these, looking for smaller weights would take more than a few seconds.
_MOST_STATES_TO_SHORTEN = 100
_MOST_LETTERS_TO_SHORTEN = 1_500  # states times the length of the suffixes that tell them apart
_MOST_BITS_TO_SHORTEN = 300_000  # states times the length of a weight


def with_integer_weights(minimal: Representation) -> Representation:
    """An automaton for the same function, with as many states and only integer weights.

    One that has integer weights already is returned as it is. Otherwise the weights are those
    of a Hermite normal form, or smaller ones if lattice reduction finds them soon. They need not
    be the smallest possible. If some value is not an integer, the error names a shortest word
    that has such a value. Either search is refused after `MAX_LATTICE_WORK` steps.
    """
    if minimal.field.degree > 1:
        minimal = _with_rational_weights(minimal)
    require_rational(minimal, "finding integer weights")
    if _has_integer_weights(minimal):
        return minimal
    progress.report(f"finding integer weights for {minimal.n_states:,} states")
    found = _in_integer_basis(minimal)
    if not isinstance(found, Representation):
        raise InputError(_not_an_integer(minimal, found))
    return min(filter(_has_integer_weights, [found, *_in_other_bases(found)]), key=_total_bits)


def _with_rational_weights(f: Representation) -> Representation:
    """From a number field. If a value is irrational, the error is that for integer weights."""
    d = f.field.degree
    spread = in_rational_coordinates(f)
    constants = positions(range(0, spread.n_outputs, d))
    others = positions(j for j in range(spread.n_outputs) if j % d)
    irrational = first_nonzero_word(spread._replace(final=spread.final.select(columns=others)))
    final = spread.final.select(columns=constants)
    rational_part = minimize(spread._replace(final=final, value_axes=f.value_axes))
    if irrational is None:
        return rational_part
    words = [irrational]
    with suppress(LimitError):  # the word that we have is then reason enough
        fractional = _in_integer_basis(rational_part)
        if not isinstance(fractional, Representation):
            words.append(fractional)
    raise InputError(_not_an_integer(f, min(words, key=len)))


def _has_integer_weights(f: Representation) -> bool:
    return all(x.q == 1 for x in f.weights())


def _total_bits(f: Representation) -> int:
    return sum(x.height_bits() for x in f.weights())


def _in_integer_basis(f: Representation) -> Representation | Word:
    """Or a shortest word whose value is not an integer."""
    multiple = common_denominator(f.weights())
    if not f.is_large_and_sparse:
        return _by_lattice(f, multiple, Work(limits.MAX_LATTICE_WORK))
    steps = min(_LOCAL_STEPS_PER_WEIGHT * (f.n_arcs + f.n_states), limits.MAX_LATTICE_WORK)
    with suppress(LimitError):
        rescaled = _rescaled(f, Work(steps))
        if _has_integer_weights(rescaled):
            return rescaled
    with suppress(LimitError):
        return _from_both_ends(f, Work(steps))
    is_forward = len(_leading_to_fractions(f)) <= len(_leading_to_fractions(f.transposed()))
    search = _by_lattice if is_forward else _by_dual_lattice
    return search(f, multiple, Work(limits.MAX_LATTICE_WORK))


def _leading_to_fractions(f: Representation) -> set[int]:
    """The states from which a path meets a weight that is not an integer."""
    sources = {i for part in f.parts[1:] for i, _, x in part.entries() if x.q != 1}
    marked = Matrix.from_vectors([dict.fromkeys(sources, fmpq(1))], f.n_states)
    return set(accessible_states(f.transposed()._replace(initial=marked)))


def _rescaled(f: Representation, work: Work) -> Representation:
    """Each state is scaled by the gcd of the weights of the paths to it, so no arc is added."""
    scales: dict[int, fmpq] = {}
    arcs: list[list[tuple[int, fmpq]]] = [[] for _ in range(f.n_states)]
    for matrix in f.matrices:
        for i, j, x in matrix.entries():
            arcs[i].append((j, x))
    arrivals = deque(sorted((j, x) for _, j, x in f.initial.entries()))
    while arrivals:
        state, weight = arrivals.popleft()
        before = scales.get(state, fmpq(0))
        scale = fmpq(before.p.gcd(weight.p), before.q.lcm(weight.q))
        if scale != before:
            work.spend(_STEPS_PER_ARC * len(arcs[state]), scale.height_bits())
            scales[state] = scale
            arrivals.extend((j, scale * x) for j, x in arcs[state])
    rows = [{i: scales[i]} for i in range(f.n_states)]
    return _in_basis(f, Matrix.from_vectors(rows, f.n_states))


def _from_both_ends(f: Representation, work: Work) -> Representation | Word:
    """Change only the states that fractions lead to, and then those that lead to fractions.

    The first step makes all but the final weights integers. If it cannot, the work runs out.
    """
    lattice = Lattice([fmpz(1)] * f.n_states, work)
    for _ in grow(lattice, f.initial, f.matrices):
        pass
    return _by_dual_lattice(_in_basis(f, lattice.basis()), fmpz(1), work)


def _by_dual_lattice(f: Representation, multiple: fmpz, work: Work) -> Representation | Word:
    found = _by_lattice(f.transposed(), multiple, work)
    return found.transposed() if isinstance(found, Representation) else found[::-1]


def _by_lattice(f: Representation, multiple: fmpz, work: Work) -> Representation | Word:
    """Close the initial rows together with the unit vectors, times a multiple where needed.

    If a fraction comes from the unit vectors, the multiple needs higher powers of its primes.
    This ends. A high power of the common denominator gives integers on all words if f is
    minimal and has integer values, and otherwise up to the first word on which f has none.
    """
    doubtful = _leading_to_fractions(f)
    while True:
        lattice = Lattice([multiple if i in doubtful else fmpz(1) for i in range(f.n_states)], work)
        fractions = _first_fractions(f, lattice)
        if not fractions:
            return _in_basis(f, lattice.basis())
        for path, _ in fractions:
            if path is not None:
                alphabet = f.alphabet
                return tuple(alphabet[a] for a in path.factors())
        missing = common_denominator(value for _, value in fractions)
        # This doubles the exponents of the primes of `missing`, and no others.
        multiple *= multiple.gcd(pow(missing, multiple.bit_length(), multiple))


def _first_fractions(f: Representation, lattice: Lattice) -> list[tuple[Path | None, fmpq]]:
    """Grow the lattice until it gives values that are not integers, or is invariant."""
    for products in grow(lattice, f.initial, f.matrices):
        values = products.vectors @ f.final
        fractions = sorted((i, x) for i, _, x in values.entries() if x.q != 1)
        if fractions:
            return [(products.path(i), x) for i, x in fractions]
    return []


def _in_other_bases(f: Representation) -> list[Representation]:
    """Bases that may give smaller weights than the integers that f has."""
    n = f.n_states
    longest = max(x.height_bits() for x in f.weights())
    if n > _MOST_STATES_TO_SHORTEN or n * longest > _MOST_BITS_TO_SHORTEN:
        return []
    others = []
    if len(f.alphabet) == 1:
        others.append(canonical(f))  # the recurrence and the first values
    dual = f.transposed()
    steps = steps_to_states(dual, least=False)
    if n * len(last_step_word(steps, f.alphabet)) <= _MOST_LETTERS_TO_SHORTEN:
        # States with small values on short suffixes have small weights between them.
        suffixes = step_vectors(dual.initial, dual.matrices, steps)
        longer = [suffixes @ matrix for matrix in dual.matrices]
        others.append(_in_basis(f, shortening(vstack([suffixes, *longer], n).T)))
    return others


def _in_basis(f: Representation, basis: Matrix) -> Representation:
    """The rows of `basis` are the new states in terms of the old."""
    back = inverse(basis)
    matrices = [basis @ matrix @ back for matrix in f.matrices]
    return f.with_parts([f.initial @ back, *matrices, basis @ f.final])


def _not_an_integer(f: Representation, word: Word) -> str:
    vectors = f.initial
    for symbol in word:
        vectors = vectors @ f.transitions[symbol]
    values = (vectors @ f.final).entries()
    i, j, value = min((i, j, x) for i, j, x in values if type(x) is not fmpq or x.q != 1)
    place = f" from input {i}" if f.n_inputs > 1 else ""
    place += f" at output {j}" if f.n_outputs > 1 else ""
    return (
        "no automaton with integer weights computes this function: "
        f"the word {word_text(word, f.alphabet)} has the value {value}{place}"
    )
