"""Seeded homework with small numbers, its worked solution, and a check of a student's answer."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any

from exactwfa.arithmetic.weights import to_scalar, to_weight, weight_text
from exactwfa.automata.compare import counterexample
from exactwfa.automata.wfa import WFA, checked
from exactwfa.classroom.explanations import explain
from exactwfa.display.document import Document, Heading, Table
from exactwfa.display.views import automaton_tables, block_table, shift_tables
from exactwfa.errors import require_choice, to_count
from exactwfa.kernels.construct import to_row
from exactwfa.kernels.words import Word, parse_word, to_word, word_text, words_up_to
from exactwfa.realization.hankel import hankel

_ALPHABET = ("a", "b")


@dataclass(frozen=True)
class Feedback:
    """The verdict on an answer. It is true if the answer is right, and prints as its message.

    Attributes
    ----------
    is_right : bool
    message : str
    word : tuple of symbols, or None
        A word on which a wrong answer fails.

    Examples
    --------
    >>> check_answer(WFA.from_expression("a*"), WFA.from_expression("a?")).word
    ('a', 'a')
    """

    is_right: bool
    message: str
    word: Word | None = None

    def __bool__(self) -> bool:
        return self.is_right

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, repr=False)
class Exercise:
    """A problem with its worked solution. `check(answer)` gives `Feedback`.

    Examples
    --------
    >>> task = exercise("minimize")
    >>> task.check(task.solution.result).is_right
    True
    """

    problem: Document[None]
    solution: Document[object]
    check: Callable[[Any], Feedback]

    def __repr__(self) -> str:
        return self.problem.text()

    def _repr_html_(self) -> str:
        return self.problem.html()


def exercise(kind: str, seed: int = 0) -> Exercise:
    """Set a problem with small numbers.

    Parameters
    ----------
    kind : {"rank", "minimize", "realize", "equiv", "quantize"}
    seed : int
        The same seed gives the same problem.

    Returns
    -------
    Exercise

    Examples
    --------
    >>> print(exercise("rank").check(9))
    The rank is not 9.
    """
    require_choice(kind, KINDS, "kind of exercise")
    return KINDS[kind](random.Random(f"{kind} {to_count(seed, 'a seed')}"))


def _has_small_integers(f: WFA, limit: int) -> bool:
    weights = [x for part in f.representation.parts for _, _, x in part.entries()]
    return all(x.q == 1 and abs(x) <= limit for x in weights)


def _random_automaton(rng: random.Random, n: int) -> WFA:
    def row() -> list[int]:
        return rng.choices([-1, 0, 0, 0, 1, 1, 2], k=n)

    return WFA(row(), {a: [row() for _ in range(n)] for a in _ALPHABET}, row())


def _minimal(rng: random.Random, n: int) -> WFA:
    while True:
        if (f := _random_automaton(rng, n)).rank() == n and _has_small_integers(f.canonical(), 4):
            return f


def _disguised(rng: random.Random, f: WFA, extra: int) -> WFA:
    """With states that add nothing, mixed in so that the working stays in small whole numbers."""
    for attempt in count():
        slack = attempt // 100  # some functions need larger numbers than the rest
        g, unseen = f, extra - (unreached := rng.randint(0, extra))
        g += 0 * _random_automaton(rng, unseen) if unseen else WFA.zero()
        g += (0 * _random_automaton(rng, unreached)).reverse() if unreached else WFA.zero()
        states = range(g.n_states)
        for _ in states:
            places = tuple(rng.sample(states, 2))
            g = g.change_basis([[int(i == j or (i, j) == places) for j in states] for i in states])
        features = WFA(g.initial, g.transitions, [[int(i == j) for j in states] for i in states])
        is_tidy = _has_small_integers(features.canonical(), 6) and g.trim().n_states == g.n_states
        if _has_small_integers(g, 3 + slack) and (is_tidy or slack > 2):
            break
    return g


def _redundant(rng: random.Random) -> WFA:
    rank = rng.randint(2, 3)
    return _disguised(rng, _minimal(rng, rank), rng.randint(1, 4 - rank))


def _problem(title: str, *blocks: Table | Heading | str) -> Document[None]:
    return Document([Heading(title), *blocks])


def _rank(rng: random.Random) -> Exercise:
    f = _redundant(rng)
    problem = _problem("Find the rank of this automaton's function", *automaton_tables(f))
    return Exercise(problem, explain(f), partial(_check_rank, f.rank()))


def _check_rank(rank: int, answer: Any) -> Feedback:
    if to_scalar(answer) == rank:
        return Feedback(True, f"Right: the rank is {rank}.")
    return Feedback(False, f"The rank is not {weight_text(answer)}.")


def _minimize(rng: random.Random) -> Exercise:
    f = _redundant(rng)
    problem = _problem("Find a minimal automaton for the same function", *automaton_tables(f))
    return Exercise(problem, explain(f), partial(check_answer, f))


def _realize(rng: random.Random) -> Exercise:
    f, words = _minimal(rng, 2), words_up_to(_ALPHABET, 1)
    block = hankel(f.__call__, words, words, _ALPHABET)
    given = "This block of f is complete. Row u and column v hold f(uv), and in H(x) f(uxv)."
    tables = [block_table(block), *shift_tables(block)]
    problem = _problem("Find a minimal automaton for f", given, *tables)
    return Exercise(problem, explain(block), partial(check_answer, f))


def check_answer(target: WFA, answer: WFA) -> Feedback:
    """Accept a minimal automaton for the target's function, in any basis.

    Parameters
    ----------
    target, answer : WFA

    Returns
    -------
    Feedback

    Examples
    --------
    >>> print(check_answer(WFA.from_expression("a*"), WFA.from_expression("a?")))
    Wrong on the word aa: yours gives 0, and the right value is 1.
    """
    if (outputs := checked(answer).n_outputs) != checked(target).n_outputs:
        return Feedback(False, f"Your automaton has {outputs} outputs, not {target.n_outputs}.")
    if found := counterexample(answer, target):
        yours, right = weight_text(found.left), weight_text(found.right)
        values = f"yours gives {yours}, and the right value is {right}"
        return Feedback(False, f"Wrong on the word {word_text(found.word)}: {values}.", found.word)
    if (n := answer.n_states) > target.rank():
        return Feedback(False, f"The function is right, but fewer than {n} states will do.")
    return Feedback(True, "Right: the same function, with the fewest states.")


def _equivalence(rng: random.Random) -> Exercise:
    f = other = _minimal(rng, 2)
    if rng.random() < 0.5:  # agreeing on the shortest words, so that a glance does not settle it
        while not ((found := counterexample(f, other)) and len(found.word) >= 2):
            transitions: Any = {a: list(map(list, matrix)) for a, matrix in f.transitions.items()}
            for a in _ALPHABET:
                transitions[a][rng.randrange(2)] = rng.choices([-1, 0, 1, 2], k=2)
            other = WFA(f.initial, transitions, f.final)
            if not _has_small_integers(other.canonical(), 4) or rng.random() < 0.01:
                f = other = _minimal(rng, 2)
    g = _disguised(rng, other, 1)
    task = "Answer 'equivalent', or give a word on which they differ."
    tables = ["f:", *automaton_tables(f), "g:", *automaton_tables(g)]
    problem = _problem("Are f and g equivalent?", task, *tables)
    return Exercise(problem, explain(f, g), partial(_check_witness, f, g))


def _check_witness(f: WFA, g: WFA, answer: Any) -> Feedback:
    if isinstance(answer, str) and answer.strip().lower() == "equivalent":
        message = "Right: they are equivalent." if f == g else "They differ on some word."
        return Feedback(f == g, message)
    word = parse_word(answer, _ALPHABET) if isinstance(answer, str) else to_word(answer)
    if f(word) == g(word):
        return Feedback(False, f"Both give {f(word)} on {word_text(word)}.")
    return Feedback(True, f"Right: on {word_text(word)}, f gives {f(word)} and g gives {g(word)}.")


def _quantize(rng: random.Random) -> Exercise:
    from exactwfa.compression import UniformQuantizer

    cuts = [0, *sorted(rng.sample(range(1, 20), 3)), 20]
    counts = {word: cuts[i + 1] - cuts[i] for i, word in enumerate(("a", "b", "ab", "ba"))}
    quantizer = UniformQuantizer(bits := rng.randint(2, 4))
    task = (
        f"Send each probability as the midpoint of its bin [i/{2**bits}, (i + 1)/{2**bits}), "
        "and renormalize. Give the four results in order."
    )
    table = Table([["word", "count"], *([word, str(x)] for word, x in counts.items())])
    problem = _problem(f"Quantize to {bits} bits", task, table)
    return Exercise(
        problem, explain(counts, quantizer), partial(_check_quantized, quantizer(counts))
    )


def _check_quantized(q: Mapping[Any, Fraction], answer: Any) -> Feedback:
    given = to_row(answer.replace(",", " ").split() if isinstance(answer, str) else answer, len(q))
    for (word, right), x in zip(q.items(), given, strict=True):
        if to_weight(x) != right:
            return Feedback(False, f"The result for {word} is not {x}.", tuple(word))
    return Feedback(True, "Right.")


KINDS: dict[str, Callable[[random.Random], Exercise]] = {
    "rank": _rank,
    "minimize": _minimize,
    "realize": _realize,
    "equiv": _equivalence,
    "quantize": _quantize,
}
