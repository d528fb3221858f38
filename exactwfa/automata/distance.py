"""The l2 distance between two functions, over all words at once, as a proven enclosure."""

from __future__ import annotations

import math
from typing import Protocol, Self, runtime_checkable

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.automata.arrays import as_pair
from exactwfa.errors import DivergenceError, InputError, UndecidedError, to_count
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis.norms import enclosed_norm, exact_norm
from exactwfa.kernels.representation import require_rational
from exactwfa.types import ModelLike


@runtime_checkable
class System(Protocol):
    """What a distance needs of a `LinearSystem`, which belongs to a higher layer."""

    def __sub__(self, other: Self) -> Self: ...

    def h2_norm(self) -> Enclosure: ...


def l2_distance(
    f: ModelLike | System, g: ModelLike | System, *, max_length: int | None = None
) -> Enclosure:
    """The root of the sum of `|f(w) - g(w)|^2` over all words.

    For two linear systems it is the H2 norm of their difference, `(f - g).h2_norm()`.

    Where the values decay, `max_length` may be as large as you like. Where they decay slowly or not
    at all, a length such as 10^9 works on one letter or with few states. A large automaton on the
    very edge of divergence may be undecided.

    Parameters
    ----------
    f, g : WFA, float arrays (initial, transitions, final), or two of LinearSystem
        They may be in any basis, and of different sizes.
    max_length : int, optional
        Sum only over the words up to this length.

    Returns
    -------
    Enclosure
        For automata, it is infinite where the sum is proved to diverge.

    Raises
    ------
    DivergenceError
        If the distance between two systems is infinite. The message says why.
    UndecidedError
        If the sum can be neither enclosed nor proved to diverge.
    LimitError
        If the values decay slowly or not at all, and `max_length` is too large for models of this
        size, or gives a sum too large to hold.

    Examples
    --------
    >>> from exactwfa import WFA
    >>> l2_distance(WFA.from_expression("<3>a"), WFA.from_expression("<4>b"))
    Enclosure(5)
    """
    if isinstance(f, System) or isinstance(g, System):
        return _between_systems(f, g, max_length)
    left, right = (h.representation for h in as_pair(f, g))
    difference = subtract(left, right)
    require_rational(difference, "a distance")
    max_length = None if max_length is None else to_count(max_length, "a length")
    are_deterministic = left.is_deterministic and right.is_deterministic
    if are_deterministic and difference.is_large_and_sparse and difference.is_acyclic:
        return exact_norm(difference, max_length)  # two lexicons share few pairs of states
    try:
        return enclosed_norm(difference, max_length)
    except DivergenceError:
        return Enclosure.of(math.inf)
    except UndecidedError as error:
        raise UndecidedError(f"{error}: give max_length to sum up to a length") from None


def _between_systems(s: object, t: object, max_length: int | None) -> Enclosure:
    if not isinstance(s, System) or not isinstance(t, System):
        raise InputError(
            "a linear system has a distance only from another one: build that with LinearSystem, "
            "or compare an automaton with the system's impulse_response()"
        )
    if max_length is not None:
        raise InputError("max_length is for automata, such as a system's impulse_response()")
    try:
        return (s - t).h2_norm()
    except DivergenceError as error:
        raise DivergenceError(f"for the difference of the two systems, {error}") from None
