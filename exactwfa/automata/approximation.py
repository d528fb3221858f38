"""Approximate minimization: the singular value automaton cut short, or the best in Hankel norm."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import real_value
from exactwfa.automata.wfa import WFA, balancing, checked
from exactwfa.errors import InputError, UndecidedError, require_choice, to_count
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis.balancing import Truncation
from exactwfa.kernels.analysis.norms import enclosed_norm
from exactwfa.kernels.analysis.padding import Paddings
from exactwfa.kernels.representation import Representation
from exactwfa.types import WeightLike

Norm = Literal["l2", "hankel"]
NORM_NAMES = {"l2": "l2", "hankel": "Hankel"}


@dataclass(frozen=True, eq=False)
class Approximation:
    """An automaton with fewer states, and how far it is from the original.

    Attributes
    ----------
    automaton : WFA
        Its weights are short decimals. If no state had to go, it is the exact minimal automaton.
    error : Enclosure
        The proven distance between this very automaton and the original, in the norm `norm`.
    bound : Enclosure
        A proven bound on that distance. In l2 it is the root of the sum of the squares of the
        discarded singular values, rounded up. In the Hankel norm it is at most a millionth above
        the largest of them.
    norm : {"l2", "hankel"}

    Examples
    --------
    >>> approximate(WFA.from_expression("(<1/2>a)* + (<1/3>a)*"), states=1)
    <Approximation: 1 states, l2 error 0.0225, bound 0.0247>
    """

    automaton: WFA
    error: Enclosure
    bound: Enclosure
    norm: Norm = "l2"

    def __repr__(self) -> str:
        size = self.automaton.n_states
        error = f"{NORM_NAMES[self.norm]} error {self.error:.3g}"
        return f"<Approximation: {size} states, {error}, bound {self.bound:.3g}>"


def approximate(
    f: WFA, states: int | None = None, *, max_error: WeightLike | None = None, norm: Norm = "l2"
) -> Approximation:
    """Approximate a function with fewer states, and prove the error.

    It works for any number of inputs and outputs. Rounding the weights moves the l2 error by about
    a thousandth of itself at most. One more state can make that error larger, so with `max_error`
    every smaller size is looked at. With several letters, the error is usually close to its bound.

    Parameters
    ----------
    f : WFA
    states : int, optional
        The most states to keep.
    max_error : number, optional
        The error to allow, in place of `states`. In l2, the result is the smallest truncation that
        meets it. In the Hankel norm it is the smallest of all automata that do, except that a
        singular value which agrees with `max_error` to 16 digits or more may keep its state.
    norm : {"l2", "hankel"}
        With "l2", the singular value automaton is truncated. With "hankel", f must use one letter,
        and the error is the largest singular value of the difference. It is within a relative 1e-6
        of the first discarded singular value, which no automaton of that size can beat. If the last
        kept value equals that one, fewer states do as well, and the result has fewer.

    Returns
    -------
    Approximation
        Its values may be negative where those of f are not. In l2 it need not be the best.

    Raises
    ------
    DivergenceError
        If the l2 norm of f is infinite.
    InputError
        If a weight is symbolic, not exactly one of `states` and `max_error` is given, or the Hankel
        norm is asked of a function of several letters.
    UndecidedError
        If the error cannot be proven.

    Examples
    --------
    >>> f = WFA.from_expression("(<1/2>a)* + (<1/3>a)* + (<1/4>a)*")
    >>> result = approximate(f, max_error=0.001)
    >>> result.automaton.n_states, result.error < 0.001
    (2, True)
    >>> approximate(f, states=1, norm="hankel")
    <Approximation: 1 states, Hankel error 0.0533, bound 0.0533>
    """
    require_choice(norm, NORM_NAMES, "norm")
    size = requested_size(states, max_error)
    if norm == "hankel":
        return _in_hankel_norm(checked(f), size)
    if isinstance(size, int):
        return _with_states(checked(f), size)
    return _with_error(checked(f), size)


def balanced(f: WFA) -> Approximation:
    from exactwfa.kernels.analysis.balanced_form import balanced_form  # which imports NumPy

    form, error = balanced_form(f.minimize().representation, balancing(f))
    return Approximation(WFA.from_representation(form), error, Enclosure.of(error.upper))


def requested_size(states: int | None, max_error: WeightLike | None) -> int | fmpq:
    """The number of states as an int, or else the allowed error as a rational."""
    if (states is None) == (max_error is None):
        raise InputError("give either states or max_error")
    if states is not None:
        return to_count(states, "the number of states")
    allowed = real_value(max_error)
    if allowed < 0:
        raise InputError("max_error cannot be negative")
    return allowed


def _in_hankel_norm(f: WFA, size: int | fmpq) -> Approximation:
    from exactwfa.kernels.analysis import hankel_norm  # which imports NumPy

    minimal = f.minimize().representation
    hankel_norm.require_one_letter(minimal)
    balancing(f)  # which refuses a function that has no singular values
    best = hankel_norm.optimum(Paddings(minimal, continuous=False), size)
    return Approximation(WFA.from_representation(best.short), best.error, best.bound, "hankel")


def _with_error(f: WFA, allowed: fmpq) -> Approximation:
    rank = len(f.singular_values())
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
