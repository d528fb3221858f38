"""Hypothesis strategies. They shrink towards few states, few symbols and small whole weights."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

from hypothesis import strategies as st

from exactwfa import learning
from exactwfa.automata.wfa import WFA
from exactwfa.automata.words import Word, to_alphabet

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


class Redundant(NamedTuple):
    automaton: WFA
    rank: int


class Related(NamedTuple):
    tasks: list[WFA]
    joint_rank: int


def weights(*, max_numerator: int = 9, max_denominator: int = 9) -> st.SearchStrategy[Fraction]:
    numerators = st.integers(-max_numerator, max_numerator)
    return st.builds(Fraction, numerators, st.integers(1, max_denominator))


def words(
    alphabet: Any = "ab", *, min_length: int = 0, max_length: int = 10
) -> st.SearchStrategy[Word]:
    if not (symbols := to_alphabet(alphabet)):
        return st.nothing() if min_length else st.just(())
    return st.lists(st.sampled_from(symbols), min_size=min_length, max_size=max_length).map(tuple)


def _alphabets(alphabet: Any) -> st.SearchStrategy[Any]:
    """By default 0, ..., k - 1, as the arrays of `to_numpy` have it."""
    return st.integers(1, 3).map(range) if alphabet is None else st.just(to_alphabet(alphabet))


def _grids(entries: st.SearchStrategy[Any], *shape: int) -> st.SearchStrategy[Any]:
    for size in reversed(shape):
        entries = st.lists(entries, min_size=size, max_size=size)
    return entries


@st.composite
def automata(
    draw: st.DrawFn,
    *,
    alphabet: Any = None,
    min_states: int = 1,
    max_states: int = 5,
    n_outputs: int | None = None,
    elements: st.SearchStrategy[Any] | None = None,
) -> WFA:
    """Any automata. `elements` draws their weights; floats count at their binary values."""
    n, symbols = draw(st.integers(min_states, max_states)), draw(_alphabets(alphabet))
    if not n:
        return WFA.zero(symbols, n_outputs)
    entries = weights() if elements is None else elements
    initial = draw(_grids(entries, n))
    final = draw(_grids(entries, n, n_outputs) if n_outputs else _grids(entries, n))
    return WFA.from_floats(initial, {a: draw(_grids(entries, n, n)) for a in symbols}, final)


def vector_valued_automata(
    *, alphabet: Any = None, max_states: int = 5, max_outputs: int = 3
) -> st.SearchStrategy[WFA]:
    return st.integers(1, max_outputs).flatmap(
        lambda d: automata(alphabet=alphabet, max_states=max_states, n_outputs=d)
    )


@st.composite
def sparse_automata(draw: st.DrawFn, *, alphabet: Any = None, max_states: int = 30) -> WFA:
    """Every state is accessible, and there are at most two arcs a state."""
    n, symbols = draw(st.integers(1, max_states)), draw(_alphabets(alphabet))
    states, letters, nonzero = (
        st.integers(0, n - 1),
        st.sampled_from(symbols),
        weights().map(lambda x: x or 1),
    )
    arcs = [
        (j - 1 - draw(st.integers(0, j - 1)), draw(letters), j, draw(nonzero)) for j in range(1, n)
    ]
    arcs += draw(st.lists(st.tuples(states, letters, states, nonzero), max_size=n))
    final = draw(st.dictionaries(states, nonzero, max_size=3)) | {n - 1: draw(nonzero)}
    return WFA.from_arcs({0: 1}, arcs, final, symbols)


@st.composite
def stochastic_automata(
    draw: st.DrawFn, *, alphabet: Any = None, max_states: int = 5, deterministic: bool = False
) -> WFA:
    """Probabilistic automata, in which every state may stop."""
    n, symbols = draw(st.integers(1, max_states)), draw(_alphabets(alphabet))
    arcs, final = [], {}
    for i in range(n):
        targets = st.lists(
            st.integers(0, n - 1), min_size=1, max_size=1 if deterministic else n, unique=True
        )
        counts = {(a, j): draw(st.integers(0, 99)) for a in symbols for j in draw(targets)}
        total = (stops := draw(st.integers(1, 99))) + sum(counts.values())
        arcs += [(i, a, j, Fraction(count, total)) for (a, j), count in counts.items()]
        final[i] = Fraction(stops, total)
    return WFA.from_arcs({0: 1}, arcs, final, symbols)


@st.composite
def ill_conditioned_automata(
    draw: st.DrawFn, *, alphabet: Any = None, max_states: int = 4, max_bits: int = 45
) -> WFA:
    """Minimal automata that are sums of nearly equal geometric series, 2^-bits apart."""
    n, symbols = draw(st.integers(2, max_states)), draw(_alphabets(alphabet))
    gap = Fraction(1, 2 ** draw(st.integers(min(10, max_bits), max_bits)))
    ratios = {a: Fraction(draw(st.integers(1, 7)), 8) for a in symbols}
    arcs = [(i, a, i, ratio + i * gap) for i in range(n) for a, ratio in ratios.items()]
    final = {i: draw(st.sampled_from([1, -1])) for i in range(n)}
    return WFA.from_arcs(dict.fromkeys(range(n), 1), arcs, final)


@st.composite
def redundant_automata(
    draw: st.DrawFn, *, alphabet: Any = None, max_rank: int = 4, max_extra: int = 3
) -> Redundant:
    """Automata with more states than they need. Their rank is known by construction.

    On the first symbol, state i reaches no further than i + 1, and that with a nonzero weight.
    From the first state to the last, this makes a Hankel minor triangular and nonsingular.
    """
    rank, symbols = draw(st.integers(1, max_rank)), draw(_alphabets(alphabet))
    low = draw(st.integers(0, max_extra))  # so many unreachable states, then the core
    high = low + rank
    n = high + draw(st.integers(0 if low else 1, max(1, max_extra - low)))  # then unobservable ones

    def entry(symbol: Any, i: int, j: int) -> Any:
        is_backward = j < low <= i or j < high <= i
        is_ladder = symbol == symbols[0] and low <= i < j < high
        if is_backward or (is_ladder and j > i + 1):
            return 0
        return draw(weights()) or int(is_ladder)

    initial = [draw(weights()) if j >= high else int(j == low) for j in range(n)]
    final = [draw(weights()) if i < low else int(i == high - 1) for i in range(n)]
    transitions = {a: [[entry(a, i, j) for j in range(n)] for i in range(n)] for a in symbols}
    f = WFA(initial, transitions, final)
    for is_upper in (True, False):
        shear = [
            [
                draw(st.integers(-1, 1)) if i != j and (i < j) == is_upper else int(i == j)
                for j in range(n)
            ]
            for i in range(n)
        ]
        f = f.change_basis(shear)
    return Redundant(f, rank)


@st.composite
def related_tasks(
    draw: st.DrawFn,
    *,
    alphabet: Any = None,
    max_tasks: int = 3,
    max_shared: int = 3,
    max_own: int = 2,
) -> Related:
    """Distributions from `exactwfa.learning.related_tasks`, with their joint rank."""
    count, shared, own = (
        draw(st.integers(1, max_tasks)),
        draw(st.integers(1, max_shared)),
        draw(st.integers(0, max_own)),
    )
    tasks = learning.related_tasks(
        count, shared, own, draw(_alphabets(alphabet)), seed=draw(st.integers(0, 2**32))
    )
    return Related(tasks, shared + count * own)


def distributions(
    *, alphabet: Any = "ab", min_size: int = 1, max_size: int = 10, max_count: int = 10**6
) -> st.SearchStrategy[dict[Word, Fraction]]:
    """Mappings from words to positive Fractions that add up to 1."""
    counts = st.dictionaries(
        words(alphabet), st.integers(1, max_count), min_size=min_size, max_size=max_size
    )
    return counts.map(lambda c: {word: Fraction(x, sum(c.values())) for word, x in c.items()})
