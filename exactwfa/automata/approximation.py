"""Approximate minimization: the first states of the singular value automaton."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import real_value
from exactwfa.automata.wfa import WFA, balancing, checked
from exactwfa.errors import InputError, UndecidedError, to_count
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis.balancing import Truncation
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
        A proven bound on that distance: the root of the sum of the squares of the discarded
        singular values, rounded up.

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
        The l2 error to allow, in place of `states`. The result is the smallest truncation that
        meets it.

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
    allowed = real_value(max_error)
    if allowed < 0:
        raise InputError("max_error cannot be negative")
    rank = len(checked(f).singular_values())
    if allowed and rank:
        from exactwfa.kernels.analysis.screening import promising_sizes  # which imports NumPy

        for size in promising_sizes(_first_states(f, rank), allowed):
            with suppress(UndecidedError):  # a size without a proven error does not meet it
                result = _with_states(f, size)
                if result.error.upper <= Enclosure.of(allowed).upper:
                    return result
    return _with_states(f, rank)


def _with_states(f: WFA, states: int) -> Approximation:
    if states >= len(f.singular_values()):
        return Approximation(f.minimize(), Enclosure.of(0), Enclosure.of(0))
    bound = balancing(f).bound(states)
    short, error = balancing(f).truncation(_first_states(f, states), _distance, bound=bound)
    # Where the bound is tight, the two enclosures overlap, and either end may be the higher.
    rounded_up = Enclosure.of(max(bound.upper, error.upper))
    return Approximation(WFA.from_representation(short), error, rounded_up)


def _first_states(f: WFA, states: int) -> Truncation:
    return Truncation(f.minimize().representation, balancing(f).spectrum(), states)


def _distance(f: Representation, g: Representation) -> Enclosure:
    return enclosed_norm(subtract(f, g))
