"""Verdicts on students' answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import Scalar, to_scalar, weight_text
from exactwfa.automata.compare import counterexample
from exactwfa.automata.wfa import WFA, checked
from exactwfa.classroom.answers import (
    as_typed,
    read_automaton,
    read_number,
    read_numbers,
    read_outputs,
    read_witness,
)
from exactwfa.errors import InputError
from exactwfa.kernels.words import word_text
from exactwfa.types import Word


@dataclass(frozen=True)
class Feedback:
    """The verdict on an answer. It is true if the answer is right, and prints as its message.

    Attributes
    ----------
    is_right : bool
    message : str
    word : tuple of symbols, or None
        A word on which a wrong answer fails.
    is_understood : bool
        False if the answer could not be read, so that a teacher should look at it.

    Examples
    --------
    >>> check_answer(WFA.from_expression("a*"), WFA.from_expression("a?")).word
    ('a', 'a')
    """

    is_right: bool
    message: str
    word: Word | None = None
    is_understood: bool = True

    def __bool__(self) -> bool:
        return self.is_right

    def __str__(self) -> str:
        return self.message


def check_answer(target: WFA, answer: WFA) -> Feedback:
    """Accept a minimal automaton for the target's function, in any basis.

    Parameters
    ----------
    target : WFA
        Any automaton for the right function.
    answer : WFA
        The student's automaton.

    Returns
    -------
    Feedback

    Examples
    --------
    >>> print(check_answer(WFA.from_expression("a*"), WFA.from_expression("a?")))
    Wrong on the word aa: yours gives 0, and the right value is 1.
    """
    feedback = check_function(checked(target), checked(answer))
    if not feedback:
        return feedback
    n = answer.n_states
    if n > target.rank():
        return Feedback(False, f"The function is right, but fewer than {n} states will do.")
    return Feedback(True, "Right: the same function, with the fewest states.")


def check_minimal(target: WFA, answer: object) -> Feedback:
    return check_answer(target, read_automaton(answer, target.n_outputs))


def check_function(target: WFA, answer: object) -> Feedback:
    f = read_automaton(answer)
    if f.n_outputs != target.n_outputs:
        return Feedback(False, f"Your automaton has {f.n_outputs} outputs, not {target.n_outputs}.")
    found = counterexample(f, target)
    if found:
        yours = weight_text(found.left)
        right = weight_text(found.right)
        values = f"yours gives {yours}, and the right value is {right}"
        return Feedback(False, f"Wrong on the word {word_text(found.word)}: {values}.", found.word)
    return Feedback(True, "Right: your automaton computes the function on every word.")


def check_number(word: str | None, right: object, answer: object) -> Feedback:
    """For the value of a word, or without a word for the rank."""
    name = "rank" if word is None else "value"
    return _verdict(name, [read_number(answer, word)], [right], answer)


def check_joint_rank(right: int, answer: object) -> Feedback:
    return _verdict("joint rank", [read_number(answer, is_joint=True)], [right], answer)


def check_outputs(f: WFA, word: str, answer: object) -> Feedback:
    given = read_outputs(answer, word, f.n_outputs)
    return _verdict("value", given, items(f(word)), answer)


def _verdict(
    name: str, given: Sequence[Scalar], right: Sequence[object], answer: object
) -> Feedback:
    typed = ", ".join(as_typed(x, answer) for x in given)
    shown = f"({typed})" if len(given) > 1 else typed
    if list(given) == list(map(to_scalar, right)):
        return Feedback(True, f"Right: the {name} is {shown}.")
    return Feedback(False, f"The {name} is not {shown}.")


def check_witness(f: WFA, g: WFA, answer: object) -> Feedback:
    word, stated = read_witness(answer)
    if word is None:
        if f == g:
            return Feedback(True, "Right: they are equivalent.")
        return Feedback(False, "They differ on some word.")
    left = weight_text(f(word))
    right = weight_text(g(word))
    shown = word_text(word)
    if left == right:
        return Feedback(False, f"Both give {left} on {shown}.")
    if stated and stated != [to_scalar(f(word)), to_scalar(g(word))]:
        raise InputError(f"they differ on {shown}, but its values are {left} and {right}")
    return Feedback(True, f"Right: on {shown}, f gives {left} and g gives {right}.")


def check_distribution(q: Mapping[str, Fraction], answer: object) -> Feedback:
    for (word, right), given in zip(q.items(), read_numbers(answer, list(q)), strict=True):
        if given != to_scalar(right):
            typed = as_typed(given, answer)
            advice = " Give exact fractions, without rounding." if "." in typed else ""
            return Feedback(False, f"The result for {word} is not {typed}.{advice}", tuple(word))
    return Feedback(True, "Right.")
