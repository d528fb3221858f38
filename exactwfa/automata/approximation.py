"""Approximate minimization: the first states of the singular value automaton."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import real_value
from exactwfa.automata.wfa import WFA, balancing, checked
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis.norms import enclosed_norm
from exactwfa.kernels.representation import Representation
from exactwfa.types import WeightLike


@dataclass(frozen=True, eq=False)
class Approximation:
    """An automaton with fewer states, and how far it is from the original.

    Attributes
    ----------
    automaton : WFA
        Its weights are short decimals. If no state had to go, it is the exact minimal automaton.
    error : Enclosure
        The proven l2 distance between this very automaton and the original.
    bound : Enclosure
        The root of the sum of the squares of the discarded singular values. It bounds the error
        before the weights are rounded. Where it is tight, `error` may exceed it in the last digits.

    Examples
    --------
    >>> approximate(WFA.from_expression("(<1/2>a)* + (<1/3>a)*"), states=1)
    <Approximation: 1 states, l2 error 0.0225, bound 0.0247>
    """

    automaton: WFA
    error: Enclosure
    bound: Enclosure

    def __repr__(self) -> str:
        size = self.automaton.n_states
        return f"<Approximation: {size} states, l2 error {self.error:.3g}, bound {self.bound:.3g}>"


def approximate(
    f: WFA, states: int | None = None, *, max_error: WeightLike | None = None
) -> Approximation:
    """Approximate a function with fewer states, by truncating its singular value automaton.

    Parameters
    ----------
    f : WFA
    states : int, optional
        The most states to keep.
    max_error : number, optional
        The l2 error to allow, in place of `states`. The result meets it, and the truncation with
        one state fewer does not.

    Returns
    -------
    Approximation
        It is good in l2, but need not be the best, and its values may be negative where those of f
        are not.

    Raises
    ------
    DivergenceError
        If the l2 norm of f is infinite.
    InputError
        If a weight is symbolic, or not exactly one of `states` and `max_error` is given.

    Examples
    --------
    >>> f = WFA.from_expression("(<1/2>a)* + (<1/3>a)* + (<1/4>a)*")
    >>> result = approximate(f, max_error=0.001)
    >>> result.automaton.n_states, result.error < 0.001
    (2, True)
    """
    if (states is None) == (max_error is None):
        raise InputError("give either states or max_error")
    if states is not None:
        return _with_states(checked(f), to_count(states, "the number of states"))
    if (allowed := real_value(max_error)) < 0:
        raise InputError("max_error cannot be negative")
    with_states, tolerance = cache(lambda k: _with_states(f, k)), Enclosure.of(allowed).upper

    def is_enough(k: int) -> bool:
        return with_states(k).error.upper <= tolerance

    # The bound costs nothing, and it is often right to within one state.
    sizes = range(checked(f).rank() + 1)
    enough = bisect_left(sizes, True, key=lambda k: balancing(f).bound(k).upper <= tolerance)
    while not is_enough(enough):
        enough += 1
    if enough and is_enough(enough - 1):
        enough = bisect_left(sizes, True, hi=enough - 1, key=is_enough)
    return with_states(enough)


def _with_states(f: WFA, states: int) -> Approximation:
    minimal = f.minimize()
    if states >= len(f.singular_values()):
        return Approximation(minimal, Enclosure.of(0), Enclosure.of(0))
    bound = balancing(f).bound(states)
    short, error = balancing(f).truncation(minimal.representation, states, _distance, bound)
    return Approximation(WFA.from_representation(short), error, bound)


def _distance(f: Representation, g: Representation) -> Enclosure:
    return enclosed_norm(subtract(f, g))
