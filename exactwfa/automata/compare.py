"""Several functions side by side: where they differ, and how much they share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import weight_text
from exactwfa.automata.wfa import WFA, checked
from exactwfa.kernels.algebra import linear
from exactwfa.kernels.reduction.equivalence import first_difference
from exactwfa.kernels.words import word_text
from exactwfa.types import Value, Word


@dataclass(frozen=True, repr=False)
class Counterexample:
    """A word on which two functions differ, as `counterexample` finds it.

    Attributes
    ----------
    word : tuple of symbols
    left, right : values
        The values of the first and the second function on the word.

    Examples
    --------
    >>> counterexample(WFA.from_expression("a"), WFA.from_expression("<2>a"))
    Counterexample(word=('a',), left=1, right=2)
    """

    word: Word
    left: Value
    right: Value

    def __str__(self) -> str:
        values = f"{weight_text(self.left)} against {weight_text(self.right)}"
        return f"the functions differ on {word_text(self.word)}: {values}"

    def __repr__(self) -> str:
        values = f"left={weight_text(self.left)}, right={weight_text(self.right)}"
        return f"Counterexample(word={self.word}, {values})"

    def _repr_markdown_(self) -> str:
        from exactwfa.display.views import counterexample_view

        return counterexample_view(self).markdown()


def counterexample(f: WFA, g: WFA) -> Counterexample | None:
    """Find the shortlex-least word on which two functions differ.

    Parameters
    ----------
    f, g : WFA
        A symbol that only one of them knows has the zero matrix in the other.

    Returns
    -------
    Counterexample, or None if f == g

    Raises
    ------
    InputError
        If they differ in their number of inputs or of outputs.

    Examples
    --------
    >>> print(counterexample(WFA.from_expression("a*"), WFA.from_expression("a?")))
    the functions differ on aa: 1 against 0
    """
    word = first_difference(checked(f).representation, checked(g).representation)
    if word is None:
        return None
    return Counterexample(word, *(_value_or_zero(h, word) for h in (f, g)))


def _value_or_zero(f: WFA, word: Word) -> Value:
    return f(word) if set(word) <= set(f.alphabet) else (0 * f)(())


def stack(automata: Iterable[WFA]) -> WFA:
    """Join automata into one that has all their outputs, on the union of their states.

    Parameters
    ----------
    automata : iterable of WFA

    Returns
    -------
    WFA

    Examples
    --------
    >>> stack([WFA.from_expression("<2>a"), WFA.from_expression("b")])("a")
    (Fraction(2, 1), Fraction(0, 1))
    """
    parts = [checked(f).representation for f in items(automata)]
    return WFA.from_representation(linear.stack(parts))


def joint_rank(automata: Iterable[WFA]) -> int:
    """The least number of states of one automaton that has all these functions as outputs.

    Parameters
    ----------
    automata : iterable of WFA

    Returns
    -------
    int

    Examples
    --------
    >>> joint_rank([WFA.from_expression("a"), WFA.from_expression("a?")])
    2
    """
    return stack(automata).rank()


def shared_dimensions(automata: Iterable[WFA]) -> int:
    """The states saved by computing functions together: their ranks minus the joint rank.

    Parameters
    ----------
    automata : iterable of WFA

    Returns
    -------
    int
        For two functions, it is the dimension of the intersection of their Hankel column spaces.

    Examples
    --------
    >>> shared_dimensions([WFA.from_expression("a"), WFA.from_expression("b")])
    1
    """
    minimal = [checked(f).minimize() for f in items(automata)]
    return sum(f.n_states for f in minimal) - joint_rank(minimal)
