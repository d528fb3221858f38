"""Random related tasks with rational weights, so that their ranks are exact."""

from __future__ import annotations

import random
from fractions import Fraction
from itertools import pairwise

from exactwfa.automata.compare import joint_rank
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.words import to_alphabet
from exactwfa.types import AlphabetLike, Symbol

_GRID = 1000  # random weights are multiples of 1 / _GRID, which keeps the fractions short
_STOP_RANGE = (_GRID // 20, _GRID // 3)  # so that words have about 2 to 20 symbols


def related_tasks(
    count: int, shared: int, own: int, alphabet: AlphabetLike = range(4), *, seed: int = 0
) -> list[WFA]:
    """Draw distributions over words that share part of their state space.

    Each mixes a random probabilistic automaton of its own with one that is common to all, which
    it reads out through its own final weights. The ranks are checked exactly.

    Parameters
    ----------
    count : int
    shared, own : int
        Each task has the rank `shared + own`, and together they have `shared + count * own`.
    alphabet : iterable of symbols
    seed : int

    Returns
    -------
    list of WFA

    Raises
    ------
    InputError
        If there is no symbol or no dimension.

    Examples
    --------
    >>> joint_rank(related_tasks(3, shared=2, own=1))
    5
    """
    symbols = to_alphabet(alphabet)
    rng = random.Random(to_count(seed, "a seed"))
    shared, own = to_count(shared, "the shared dimension"), to_count(own, "a task's own dimension")
    if not (symbols and shared + own and to_count(count, "the number of tasks", 1)):
        raise InputError("the tasks need at least one symbol and one dimension")
    # A draw may have a lower rank by chance, and is then repeated.
    while True:
        common = _probabilistic(rng, shared, symbols)
        parts = [(_read_out(rng, common), _probabilistic(rng, own, symbols)) for _ in range(count)]
        tasks = [(shared * f + own * g) / (shared + own) for f, g in parts]
        have_ranks = all(f.rank() == shared + own for f in tasks)
        if have_ranks and joint_rank(tasks) == shared + count * own:
            return tasks


def _probabilistic(rng: random.Random, n: int, symbols: tuple[Symbol, ...]) -> WFA:
    """Sparse, as in PAutomaC: a state emits some of the symbols, and moves to few states."""
    arcs = []
    final = {}
    for state in range(n):
        emitted = rng.sample(symbols, rng.randint((len(symbols) + 1) // 2, len(symbols)))
        # A cycle through all states makes each of them reachable.
        moves = {(a, rng.randrange(n)) for a in emitted} | {(emitted[0], (state + 1) % n)}
        final[state] = Fraction(rng.randint(*_STOP_RANGE), _GRID)
        for (a, j), x in zip(sorted(moves, key=str), _shares(rng, len(moves)), strict=True):
            arcs.append((state, a, j, (1 - final[state]) * x))
    return WFA.from_arcs({0: 1} if n else {}, arcs, final, symbols)


def _shares(rng: random.Random, count: int) -> list[Fraction]:
    """Uniform on the simplex."""
    whole = _GRID * count
    cuts = [0, *sorted(rng.sample(range(1, whole), count - 1)), whole]
    return [Fraction(high - low, whole) for low, high in pairwise(cuts)]


def _read_out(rng: random.Random, common: WFA) -> WFA:
    if not common.n_states:
        return common
    final = [Fraction(rng.randint(1, _GRID), _GRID) for _ in range(common.n_states)]
    f = WFA(common.initial, common.transitions, final)
    mass = f.total()
    assert isinstance(mass, Fraction)
    return f / mass
