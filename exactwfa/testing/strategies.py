"""Hypothesis strategies. They shrink towards few states, few symbols and small whole weights.

Most false claims about automata fail only where weights cancel, which independent random weights
almost never do. So `automata` often draws very plain automata, and often related ones.

This module needs the extra `testing`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, combinations, islice
from typing import Any, NamedTuple, SupportsComplex, SupportsFloat, TypeAlias

import numpy as np
from hypothesis import strategies as st

from exactwfa import learning
from exactwfa.automata.wfa import WFA
from exactwfa.kernels.words import Symbol, Word, to_alphabet, words_up_to
from exactwfa.linalg.prime_field import field_of
from exactwfa.testing.redundancy import KalmanForm, disguise
from exactwfa.testing.small_cases import automata_by_size

__all__ = [
    "Redundant",
    "Related",
    "automata",
    "distributions",
    "ill_conditioned_automata",
    "redundant_automata",
    "related_tasks",
    "sparse_automata",
    "stochastic_automata",
    "vector_valued_automata",
    "weights",
    "words",
]

_Elements: TypeAlias = "st.SearchStrategy[SupportsFloat | SupportsComplex | str]"


class Redundant(NamedTuple):
    """What `redundant_automata` draws.

    Examples
    --------
    >>> from hypothesis import find
    >>> case = find(redundant_automata(), lambda case: True)
    >>> case.rank < case.automaton.n_states
    True
    """

    automaton: WFA
    rank: int


class Related(NamedTuple):
    """What `related_tasks` draws.

    Examples
    --------
    >>> from hypothesis import find
    >>> case = find(related_tasks(), lambda case: True)
    >>> len(case.tasks), case.joint_rank
    (1, 1)
    """

    tasks: list[WFA]
    joint_rank: int


def weights(
    *, max_numerator: int = 9, max_denominator: int = 9, modulus: int | None = None
) -> st.SearchStrategy[Fraction]:
    """Fractions with small numerators and denominators.

    Parameters
    ----------
    max_numerator, max_denominator : int
    modulus : int, optional
        A prime p. The weights are then any whole numbers from 0 to p - 1.

    Returns
    -------
    strategy of Fraction

    Examples
    --------
    >>> from hypothesis import find
    >>> find(weights(), lambda x: x.denominator > 1)
    Fraction(1, 2)
    """
    prime = field_of(modulus).modulus
    if prime is not None:
        return st.integers(0, prime - 1).map(Fraction)
    numerators = st.integers(-max_numerator, max_numerator)
    return st.builds(Fraction, numerators, st.integers(1, max_denominator))


def words(
    alphabet: Iterable[Symbol] = "ab", *, min_length: int = 0, max_length: int = 10
) -> st.SearchStrategy[Word]:
    """Words over an alphabet, as tuples.

    Parameters
    ----------
    alphabet : iterable of symbols
    min_length, max_length : int

    Returns
    -------
    strategy of tuple

    Examples
    --------
    >>> from hypothesis import find
    >>> find(words(), lambda word: "b" in word)
    ('b',)
    """
    symbols = to_alphabet(alphabet)
    if not symbols:
        return st.nothing() if min_length else st.just(())
    return st.lists(st.sampled_from(symbols), min_size=min_length, max_size=max_length).map(tuple)


def _alphabets(alphabet: Iterable[Symbol] | None) -> st.SearchStrategy[Sequence[Symbol]]:
    """By default 0, ..., k - 1, as the arrays of `to_numpy` have it."""
    return st.integers(1, 3).map(range) if alphabet is None else st.just(to_alphabet(alphabet))


def _grids(entries: st.SearchStrategy[Any], *shape: int) -> st.SearchStrategy[Any]:
    for size in reversed(shape):
        entries = st.lists(entries, min_size=size, max_size=size)
    return entries


class _Style(NamedTuple):
    """How all the automata of one test case are drawn."""

    elements: st.SearchStrategy[Any]
    most_states: int | None = None
    most_symbols: int | None = None  # the other symbols get zero matrices
    shares_matrices: bool = False  # so that the automata differ only at their two ends
    avoids_zero: bool = False  # at the two ends, which would make half of the automata zero
    is_listed: bool = False  # drawn from `_smallest`, where one of those fits


_SIGNS = st.sampled_from([0, 1, -1])


@cache
def _styles(modulus: int | None) -> st.SearchStrategy[_Style]:
    others = [] if modulus == 2 else [2, Fraction(1, 2)]
    mostly_zero = st.sampled_from([0, 1, 0, -1, 0, 1, *others])
    independent = _Style(weights(modulus=modulus))
    styles = [
        _Style(_SIGNS, most_states=2),  # the first is what failures shrink to
        _Style(_SIGNS, most_states=3, most_symbols=1, is_listed=True),
        _Style(_SIGNS, most_states=2, most_symbols=1, avoids_zero=True),
        _Style(_SIGNS, most_states=2, most_symbols=1, avoids_zero=True, shares_matrices=True),
        _Style(mostly_zero, most_states=3, avoids_zero=True),
        _Style(mostly_zero, avoids_zero=True, shares_matrices=True),
        independent,
        independent,
    ]
    return st.shared(st.sampled_from(styles))


@cache
def _smallest(min_states: int, max_states: int, modulus: int | None) -> list[WFA]:
    """One automaton for each of the hundred or so smallest functions on one symbol."""
    listed = chain.from_iterable(islice(automata_by_size([0], max_states, None, modulus), 6))
    return [f for f in listed if f.n_states >= min_states]


def _exact(elements: _Elements | None, modulus: int | None) -> st.SearchStrategy[Any]:
    """Weights that are exact to calculate with, and false just where they are zero in the field."""
    if elements is None:
        return weights(modulus=modulus)
    field = field_of(modulus)
    return elements.map(field.converter("binary")).map(field.to_weight)


@st.composite
def automata(
    draw: st.DrawFn,
    *,
    alphabet: Iterable[Symbol] | None = None,
    min_states: int = 1,
    max_states: int = 5,
    n_outputs: int | None = None,
    elements: _Elements | None = None,
    modulus: int | None = None,
) -> WFA:
    """Automata of any kind, with weights that often cancel.

    A quarter of the test cases have independent fractions as weights. The rest have weights such as
    0, 1 and -1, and in a third of those the automata of the case share their transition matrices.

    Parameters
    ----------
    alphabet : iterable of symbols, optional
        By default it is 0, ..., k - 1, for k up to 3.
    min_states, max_states : int
        The range of the number of states.
    n_outputs : int, optional
        The number of outputs of a vector-valued automaton. By default the automaton is scalar.
    elements : strategy, optional
        If given, it draws every weight, independently. Doubles count at their binary values.
        For a number field, draw from its numbers, as in `sampled_from([0, 1, sympy.I])`.
    modulus : int, optional
        A prime p. The weights and values are then integers modulo p.

    Returns
    -------
    strategy of WFA

    Examples
    --------
    >>> from hypothesis import find
    >>> find(automata(alphabet="a"), lambda f: f.rank() == 2).n_states
    2
    """
    style = draw(_styles(modulus)) if elements is None else _Style(elements)

    def draw_part(name: object, strategy: st.SearchStrategy[Any]) -> Any:
        return draw(st.shared(strategy, key=(style, name)) if style.shares_matrices else strategy)

    most = max(min_states, min(max_states, style.most_states or max_states))
    symbols = draw(_alphabets(alphabet))
    if style.is_listed and symbols and not n_outputs and _smallest(min_states, most, modulus):
        f = draw(st.sampled_from(_smallest(min_states, most, modulus)))
        return f.rename({0: symbols[0]}) + WFA.zero(symbols, modulus=modulus)
    n = draw_part(("states", min_states, most), st.integers(min_states, most))
    if not n:
        return WFA.zero(symbols, n_outputs, modulus=modulus)
    ends = _grids(style.elements, n)
    if style.avoids_zero:
        ends = ends.map(lambda vector: vector if any(vector) else [1, *vector[1:]])
    initial = draw(ends)
    final = list(zip(*draw(_grids(ends, n_outputs)), strict=True)) if n_outputs else draw(ends)
    transitions = {a: [[0] * n] * n for a in symbols}
    for a in symbols[: style.most_symbols]:
        transitions[a] = draw_part((a, n), _grids(style.elements, n, n))
    return WFA(initial, transitions, final, floats="binary", modulus=modulus)


def vector_valued_automata(
    *,
    alphabet: Iterable[Symbol] | None = None,
    max_states: int = 5,
    max_outputs: int = 3,
    elements: _Elements | None = None,
    modulus: int | None = None,
) -> st.SearchStrategy[WFA]:
    """As `automata`, but the values are tuples.

    Parameters
    ----------
    alphabet : iterable of symbols, optional
        As for `automata`.
    max_states, max_outputs : int
    elements : strategy, optional
    modulus : int, optional
        As for `automata`.

    Returns
    -------
    strategy of WFA

    Examples
    --------
    >>> from hypothesis import find
    >>> find(vector_valued_automata(), lambda f: True).is_vector_valued
    True
    """
    return st.integers(1, max_outputs).flatmap(
        lambda d: automata(
            alphabet=alphabet,
            max_states=max_states,
            n_outputs=d,
            elements=elements,
            modulus=modulus,
        )
    )


@st.composite
def sparse_automata(
    draw: st.DrawFn,
    *,
    alphabet: Iterable[Symbol] | None = None,
    max_states: int = 30,
    elements: _Elements | None = None,
    modulus: int | None = None,
) -> WFA:
    """Automata in which every state is accessible, with fewer than two arcs for each state.

    Parameters
    ----------
    alphabet : iterable of symbols, optional
        As for `automata`.
    max_states : int
    elements : strategy, optional
    modulus : int, optional
        As for `automata`.

    Returns
    -------
    strategy of WFA

    Examples
    --------
    >>> from hypothesis import find
    >>> find(sparse_automata(), lambda f: f.n_states == 3).n_arcs
    2
    """
    n = draw(st.integers(1, max_states))
    symbols = draw(_alphabets(alphabet))
    states = st.integers(0, n - 1)
    letters = st.sampled_from(symbols)
    nonzero = _exact(elements, modulus).map(lambda x: x or 1)
    arcs = [
        # An arc from an earlier state makes j accessible. It shrinks to the state just before.
        (j - 1 - draw(st.integers(0, j - 1)), draw(letters), j, draw(nonzero))
        for j in range(1, n)
    ]
    arcs += draw(st.lists(st.tuples(states, letters, states, nonzero), max_size=n))
    final = draw(st.dictionaries(states, nonzero, max_size=3)) | {n - 1: draw(nonzero)}
    return WFA.from_arcs({0: 1}, arcs, final, symbols, modulus=modulus)


@st.composite
def stochastic_automata(
    draw: st.DrawFn,
    *,
    alphabet: Iterable[Symbol] | None = None,
    max_states: int = 5,
    deterministic: bool = False,
) -> WFA:
    """Probabilistic automata, in which every state may stop.

    Parameters
    ----------
    alphabet : iterable of symbols, optional
        As for `automata`.
    max_states : int
    deterministic : bool
        Give each state at most one arc for each symbol.

    Returns
    -------
    strategy of WFA

    Examples
    --------
    >>> from hypothesis import find
    >>> find(stochastic_automata(), lambda f: True).total()
    Fraction(1, 1)
    """
    n = draw(st.integers(1, max_states))
    symbols = draw(_alphabets(alphabet))
    most = 1 if deterministic else n
    targets = st.lists(st.integers(0, n - 1), min_size=1, max_size=most, unique=True)
    arcs = []
    final = {}
    for i in range(n):
        counts = {(a, j): draw(st.integers(0, 99)) for a in symbols for j in draw(targets)}
        stops = draw(st.integers(1, 99))
        total = stops + sum(counts.values())
        arcs += [(i, a, j, Fraction(count, total)) for (a, j), count in counts.items()]
        final[i] = Fraction(stops, total)
    return WFA.from_arcs({0: 1}, arcs, final, symbols)


@st.composite
def ill_conditioned_automata(
    draw: st.DrawFn,
    *,
    alphabet: Iterable[Symbol] | None = None,
    max_states: int = 4,
    max_bits: int = 45,
) -> WFA:
    """Minimal automata that are sums of nearly equal geometric series.

    Parameters
    ----------
    alphabet : iterable of symbols, optional
        As for `automata`.
    max_states : int
    max_bits : int
        The ratios of the series are at least 2**-max_bits apart.

    Returns
    -------
    strategy of WFA

    Examples
    --------
    >>> from hypothesis import find
    >>> find(ill_conditioned_automata(), lambda f: True).rank()
    2
    """
    n = draw(st.integers(2, max_states))
    symbols = draw(_alphabets(alphabet))
    gap = Fraction(1, 2 ** draw(st.integers(min(10, max_bits), max_bits)))
    ratios = {a: Fraction(draw(st.integers(1, 7)), 8) for a in symbols}
    arcs = [(i, a, i, ratio + i * gap) for i in range(n) for a, ratio in ratios.items()]
    final = {i: draw(st.sampled_from([1, -1])) for i in range(n)}
    return WFA.from_arcs(dict.fromkeys(range(n), 1), arcs, final)


@st.composite
def redundant_automata(
    draw: st.DrawFn,
    *,
    alphabet: Iterable[Symbol] | None = None,
    max_rank: int = 4,
    max_extra: int = 3,
    elements: _Elements | None = None,
    modulus: int | None = None,
) -> Redundant:
    """Automata with more states than they need, and their rank.

    The rank is known by construction. On the first symbol, state i reaches no further than i + 1,
    and that with a nonzero weight. This makes a Hankel minor triangular and nonsingular.

    Parameters
    ----------
    alphabet : iterable of symbols, optional
        As for `automata`.
    max_rank : int
    max_extra : int
        The most states beyond the rank.
    elements : strategy, optional
    modulus : int, optional
        As for `automata`.

    Returns
    -------
    strategy of Redundant

    Examples
    --------
    >>> from hypothesis import find
    >>> automaton, rank = find(redundant_automata(), lambda case: True)
    >>> automaton.n_states, rank
    (2, 1)
    """
    rank = draw(st.integers(1, max_rank))
    symbols = draw(_alphabets(alphabet))
    unreachable = draw(st.integers(0, max_extra))
    least = 0 if unreachable else 1  # at least one state is redundant
    unobservable = draw(st.integers(least, max(1, max_extra - unreachable)))
    form = KalmanForm(unreachable, rank, unobservable)

    arrays = []
    for mask in form.masks(len(symbols), outputs=1):
        array = np.zeros(mask.shape, dtype=object)
        array[mask] = draw(_grids(_exact(elements, modulus), int(mask.sum())))
        arrays.append(array)
    initial, transitions, final = arrays

    # On the first symbol, the core is a ladder from its first state to its last.
    core = form.core
    initial[core] = [1] + [0] * (rank - 1)
    final[core, 0] = [0] * (rank - 1) + [1]
    if symbols:
        for i in range(core.start, core.stop - 1):
            transitions[0, i, i + 1] = transitions[0, i, i + 1] or 1
            transitions[0, i, i + 2 : core.stop] = 0

    # In this order the shears multiply to two triangular matrices of 0, 1 and -1.
    pairs = list(combinations(range(form.n_states), 2))
    places = pairs[::-1] + sorted((j, i) for i, j in pairs)
    shears = [(i, j, draw(st.integers(-1, 1))) for i, j in places]
    disguise(arrays, [(i, j, factor) for i, j, factor in shears if factor])
    matrices = dict(zip(symbols, transitions.tolist(), strict=True))
    f = WFA(initial.tolist(), matrices, final[:, 0].tolist(), modulus=modulus)
    return Redundant(f, rank)


@st.composite
def related_tasks(
    draw: st.DrawFn,
    *,
    alphabet: Iterable[Symbol] | None = None,
    max_tasks: int = 3,
    max_shared: int = 3,
    max_own: int = 2,
) -> Related:
    """Distributions from `exactwfa.learning.related_tasks`, with their joint rank.

    Parameters
    ----------
    alphabet : iterable of symbols, optional
        As for `automata`.
    max_tasks : int
    max_shared, max_own : int
        The most states that all tasks share, and that each has to itself.

    Returns
    -------
    strategy of Related

    Examples
    --------
    >>> from hypothesis import find
    >>> find(related_tasks(), lambda case: True).tasks[0].total()
    Fraction(1, 1)
    """
    count = draw(st.integers(1, max_tasks))
    shared = draw(st.integers(1, max_shared))
    own = draw(st.integers(0, max_own))
    symbols = draw(_alphabets(alphabet))
    tasks = learning.related_tasks(count, shared, own, symbols, seed=draw(st.integers(0, 2**32)))
    return Related(tasks, shared + count * own)


def distributions(
    *,
    alphabet: Iterable[Symbol] = "ab",
    min_size: int = 1,
    max_size: int = 10,
    max_count: int = 10**6,
) -> st.SearchStrategy[dict[Word, Fraction]]:
    """Mappings from words to positive Fractions that add up to 1.

    Short words and small counts are frequent, so that two distributions often have words and
    probabilities in common.

    Parameters
    ----------
    alphabet : iterable of symbols
        The symbols of the words.
    min_size, max_size : int
        The range of the number of words.
    max_count : int
        The probabilities are proportional to whole numbers from 1 to this.

    Returns
    -------
    strategy of dict

    Examples
    --------
    >>> from hypothesis import find
    >>> find(distributions(), lambda p: len(p) == 1)
    {(): Fraction(1, 1)}
    """
    symbols = to_alphabet(alphabet)
    counts = st.integers(1, min(4, max_count)) | st.integers(1, max_count)
    tables = st.dictionaries(words(symbols), counts, min_size=min_size, max_size=max_size)
    short = words_up_to(symbols, 1)[: min(3, max_size)]
    if min_size <= len(short):
        tables = st.fixed_dictionaries(dict.fromkeys(short, counts)) | tables
    return tables.map(lambda c: {word: Fraction(x, sum(c.values())) for word, x in c.items()})
