"""Seeded homework with small numbers, its worked solution, and a check of a student's answer."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any

from exactwfa.arithmetic.weights import to_scalar, to_weight, weight_text
from exactwfa.automata.compare import counterexample
from exactwfa.automata.wfa import WFA, checked, record
from exactwfa.classroom.explanations import explain
from exactwfa.display.document import Block, Document, Heading, Table
from exactwfa.display.views import automaton_tables, block_table, shift_tables
from exactwfa.errors import require_choice, to_count
from exactwfa.kernels.construct import to_row
from exactwfa.kernels.words import Word, parse_word, to_word, word_text, words_up_to
from exactwfa.realization.hankel import hankel

_ALPHABET = ("a", "b")


@dataclass(frozen=True)
class Feedback:
    """True if the answer is right. `word` is one on which a wrong automaton fails."""

    is_right: bool
    message: str
    word: Word | None = None

    def __bool__(self) -> bool:
        return self.is_right

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, repr=False)
class Exercise:
    """Shows its `problem`. `solution` is the worked one, and `check(answer)` gives `Feedback`."""

    problem: Document
    solution: Document
    check: Callable[[Any], Feedback]

    def __repr__(self) -> str:
        return self.problem.text()

    def _repr_html_(self) -> str:
        return self.problem.html()


def exercise(kind: str, seed: int = 0) -> Exercise:
    """One of "rank", "minimize", "realize", "equiv" and "quantize"."""
    require_choice(kind, KINDS, "kind of exercise")
    return KINDS[kind](random.Random(f"{kind} {to_count(seed, 'a seed')}"))


def _is_friendly(f: WFA, limit: int) -> bool:
    return all(
        x.q == 1 and abs(x) <= limit for part in record(f).parts for _, _, x in part.entries()
    )


def _random_automaton(rng: random.Random, n: int) -> WFA:
    def row() -> list[int]:
        return rng.choices([-1, 0, 0, 0, 1, 1, 2], k=n)

    return WFA(row(), {a: [row() for _ in range(n)] for a in _ALPHABET}, row())


def _minimal(rng: random.Random, n: int) -> WFA:
    while True:
        if (f := _random_automaton(rng, n)).rank() == n and _is_friendly(f.canonical(), 4):
            return f


def _disguised(rng: random.Random, f: WFA, extra: int) -> WFA:
    """With states that add nothing, mixed in so that the working stays in small whole numbers."""
    for attempt in count():
        slack = attempt // 100  # some functions have no disguise as friendly as the rest
        g, unseen = f, extra - (unreached := rng.randint(0, extra))
        g += 0 * _random_automaton(rng, unseen) if unseen else WFA.zero()
        g += (0 * _random_automaton(rng, unreached)).reverse() if unreached else WFA.zero()
        for _ in range(g.n_states):
            places = tuple(rng.sample(range(g.n_states), 2))
            shear = [
                [int(i == j or (i, j) == places) for j in range(g.n_states)]
                for i in range(g.n_states)
            ]
            g = g.change_basis(shear)
        features = WFA(
            g.initial,
            g.transitions,
            [[int(i == j) for j in range(g.n_states)] for i in range(g.n_states)],
        )
        has_plain_steps = slack > 2 or _is_friendly(features.canonical(), 6)
        if (
            _is_friendly(g, 3 + slack)
            and has_plain_steps
            and (slack > 2 or g.trim().n_states == g.n_states)
        ):
            break
    return g


def _redundant(rng: random.Random) -> WFA:
    rank = rng.randint(2, 3)
    return _disguised(rng, _minimal(rng, rank), rng.randint(1, 4 - rank))


def _rank(rng: random.Random) -> Exercise:
    f = _redundant(rng)
    problem = Document(
        [Heading("Find the rank of this automaton's function"), *automaton_tables(record(f))]
    )
    return Exercise(problem, explain(f), partial(_check_rank, f.rank()))


def _check_rank(rank: int, answer: Any) -> Feedback:
    if to_scalar(answer) == rank:
        return Feedback(True, f"Right: the rank is {rank}.")
    return Feedback(False, f"The rank is not {weight_text(answer)}.")


def _minimize(rng: random.Random) -> Exercise:
    f = _redundant(rng)
    problem = Document(
        [Heading("Find a minimal automaton for the same function"), *automaton_tables(record(f))]
    )
    return Exercise(problem, explain(f), partial(check_answer, f))


def _realize(rng: random.Random) -> Exercise:
    f, words = _minimal(rng, 2), words_up_to(_ALPHABET, 1)
    block = hankel(f.__call__, words, words, _ALPHABET)
    given = (
        "This block of f is complete. The entry in row u and column v is "
        "f(uv), and in H(x) it is f(uxv)."
    )
    problem = Document(
        [Heading("Find a minimal automaton for f"), given, block_table(block), *shift_tables(block)]
    )
    return Exercise(problem, explain(block), partial(check_answer, f))


def check_answer(target: WFA, answer: WFA) -> Feedback:
    """Accept a minimal automaton for the target's function, in any basis."""
    if checked(answer).n_outputs != checked(target).n_outputs:
        return Feedback(
            False, f"Your automaton has {answer.n_outputs} outputs, not {target.n_outputs}."
        )
    if found := counterexample(answer, target):
        values = (
            f"yours gives {weight_text(found.left)}, and the right value is "
            f"{weight_text(found.right)}"
        )
        return Feedback(False, f"Wrong on the word {word_text(found.word)}: {values}.", found.word)
    if answer.n_states > target.rank():
        return Feedback(
            False, f"The function is right, but fewer than {answer.n_states} states will do."
        )
    return Feedback(True, "Right: the same function, with the fewest states.")


def _equivalence(rng: random.Random) -> Exercise:
    f = other = _minimal(rng, 2)
    if rng.random() < 0.5:  # agreeing on the shortest words, so that a glance does not settle it
        while not ((found := counterexample(f, other)) and len(found.word) >= 2):
            transitions: Any = {a: list(map(list, matrix)) for a, matrix in f.transitions.items()}
            for a in _ALPHABET:
                transitions[a][rng.randrange(2)] = rng.choices([-1, 0, 1, 2], k=2)
            if (
                not _is_friendly((other := WFA(f.initial, transitions, f.final)).canonical(), 4)
                or rng.random() < 0.01
            ):
                f = other = _minimal(rng, 2)
    g = _disguised(rng, other, 1)
    blocks: list[Block] = [
        Heading("Are f and g equivalent?"),
        "Answer 'equivalent', or give a word on which they differ.",
    ]
    problem = Document(
        [*blocks, "f:", *automaton_tables(record(f)), "g:", *automaton_tables(record(g))]
    )
    return Exercise(problem, explain(f, g), partial(_check_witness, f, g))


def _check_witness(f: WFA, g: WFA, answer: Any) -> Feedback:
    if isinstance(answer, str) and answer.strip().lower() == "equivalent":
        return Feedback(
            f == g, "Right: they are equivalent." if f == g else "They differ on some word."
        )
    word = parse_word(answer, _ALPHABET) if isinstance(answer, str) else to_word(answer)
    if f(word) == g(word):
        return Feedback(False, f"Both give {f(word)} on {word_text(word)}.")
    return Feedback(True, f"Right: on {word_text(word)}, f gives {f(word)} and g gives {g(word)}.")


def _quantize(rng: random.Random) -> Exercise:
    from exactwfa.compression import UniformQuantizer

    cuts = [0, *sorted(rng.sample(range(1, 20), 3)), 20]
    counts = {
        word: high - low
        for word, low, high in zip(("a", "b", "ab", "ba"), cuts, cuts[1:], strict=False)
    }
    solution = explain(counts, UniformQuantizer(bits := rng.randint(2, 4)))
    task = (
        f"Send each probability as the midpoint of its bin [i/{2**bits}, (i + 1)/{2**bits}), "
        "and renormalize. Give the four results in order."
    )
    table = Table([["word", "count"], *([word, str(x)] for word, x in counts.items())])
    problem = Document([Heading(f"Quantize to {bits} bits"), task, table])
    return Exercise(problem, solution, partial(_check_quantized, dict(solution.result)))


def _check_quantized(q: dict[str, Fraction], answer: Any) -> Feedback:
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
