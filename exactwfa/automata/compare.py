"""Several functions side by side: where they differ, and how much they share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from exactwfa.arithmetic.weights import weight_text
from exactwfa.automata.wfa import WFA, checked, record, wrap
from exactwfa.kernels.algebra import linear
from exactwfa.kernels.construct import items
from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.words import Word, word_text


@dataclass(frozen=True, repr=False)
class Counterexample:
    """A word on which two functions differ, and their values there."""

    word: Word
    left: Any
    right: Any

    def __str__(self) -> str:
        values = f"{weight_text(self.left)} against {weight_text(self.right)}"
        return f"the functions differ on {word_text(self.word)}: {values}"

    def __repr__(self) -> str:
        values = f"left={weight_text(self.left)}, right={weight_text(self.right)}"
        return f"Counterexample(word={self.word}, {values})"

    def _repr_html_(self) -> str:
        from exactwfa.display.views import counterexample_view

        return counterexample_view(self).html()


def counterexample(f: WFA, g: WFA) -> Counterexample | None:
    """None if f == g; otherwise the shortlex-least word on which they differ.

    A symbol that only one of them knows has the zero matrix in the other.
    """
    word = first_nonzero_word(linear.subtract(record(f), record(g)))
    if word is None:
        return None
    return Counterexample(word, *(_value_or_zero(h, word) for h in (f, g)))


def _value_or_zero(f: WFA, word: Word) -> Any:
    return f(word) if set(word) <= set(f.alphabet) else (0 * f)(())


def stack(automata: Iterable[WFA]) -> WFA:
    """One vector-valued automaton with all the outputs, on the union of the states."""
    return wrap(linear.stack([record(f) for f in items(automata)]))


def joint_rank(automata: Iterable[WFA]) -> int:
    """The least number of states of one automaton that computes them all."""
    return stack(automata).rank()


def shared_dimensions(automata: Iterable[WFA]) -> int:
    """The states saved by computing the functions together: their ranks minus the joint rank.

    For two functions, it is the dimension of the intersection of their Hankel column spaces.
    """
    minimal = [checked(f).minimize() for f in items(automata)]
    return sum(f.n_states for f in minimal) - joint_rank(minimal)
