"""Seeded problems with small numbers, their worked solutions, and the marking of answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from random import Random

from exactwfa.automata.wfa import WFA
from exactwfa.classroom import feedback, small_automata
from exactwfa.classroom.answers import typed_automaton
from exactwfa.classroom.constructions import equivalence, minimization, rank_finding, realization
from exactwfa.classroom.described_functions import described_function
from exactwfa.classroom.feedback import Feedback
from exactwfa.classroom.phrases import Working, automaton, confirm, evaluation
from exactwfa.classroom.quantization import quantization
from exactwfa.classroom.small_automata import ALPHABET, disguised, minimal
from exactwfa.display.blocks import Block, Formulas, Heading, Table, prose
from exactwfa.display.document import Document
from exactwfa.display.mathematics import formula, weight, word
from exactwfa.display.notation import FIRST, equation
from exactwfa.display.views import value
from exactwfa.errors import InputError, require_choice, to_count
from exactwfa.kernels.words import word_text
from exactwfa.realization.hankel import hankel

DIFFICULTIES = ("easy", "medium", "hard")
ASKS_FOR_AUTOMATON = {"build", "minimize", "realize"}


@dataclass(frozen=True, repr=False)
class Exercise:
    """A problem with its worked solution. It shows itself as its problem.

    Attributes
    ----------
    problem, solution : Document
    answer : str
        A right answer, as a student would type it.
    automaton : WFA or None
        The automaton that the problem shows or asks for. A problem of quantizing has none.
    other : WFA or None
        The second automaton in a problem of equivalence.

    Examples
    --------
    >>> task = exercise("rank")
    >>> task.check(task.automaton.rank()).is_right
    True
    """

    problem: Document[None]
    solution: Document[object]
    answer: str
    automaton: WFA | None
    other: WFA | None
    _judge: Callable[[object], Feedback] = field(compare=False)

    def check(self, answer: object) -> Feedback:
        """Mark an answer. Text that cannot be read whole is neither understood nor right.

        Parameters
        ----------
        answer : str, or a number, word, list of numbers or WFA

        Returns
        -------
        Feedback

        Examples
        --------
        >>> print(exercise("rank").check("2 or 3"))
        The answer could not be read: give one number.
        """
        if answer is None or (isinstance(answer, str) and not answer.strip()):
            return Feedback(False, "No answer was given.")
        try:
            return self._judge(answer)
        except InputError as error:
            return Feedback(False, f"The answer could not be read: {error}.", is_understood=False)

    def __repr__(self) -> str:
        return self.problem.text()

    def _repr_markdown_(self) -> str:
        return self.problem.markdown()


def exercise(kind: str, seed: int = 0, difficulty: str = "medium") -> Exercise:
    """Set a problem with small numbers.

    Parameters
    ----------
    kind : {"evaluate", "build", "rank", "minimize", "realize", "equiv", "quantize"}
    seed : int
        The same seed gives the same problem.
    difficulty : {"easy", "medium", "hard"}

    Returns
    -------
    Exercise

    Raises
    ------
    InputError
        If the kind or the difficulty is unknown.

    Examples
    --------
    >>> print(exercise("rank", seed=1).check("The rank is 9."))
    The rank is not 9.
    """
    require_choice(kind, KINDS, "kind of exercise")
    require_choice(difficulty, DIFFICULTIES, "difficulty")
    rng = Random(f"{kind} {to_count(seed, 'a seed')}")
    return KINDS[kind](rng, DIFFICULTIES.index(difficulty))


def _exercise(
    working: Working[object],
    answer: str,
    judge: Callable[[object], Feedback],
    f: WFA | None,
    g: WFA | None = None,
) -> Exercise:
    return Exercise(Document(working.question), working.document(), answer, f, g, judge)


def _asking_for_minimal(working: Working[WFA], f: WFA) -> Exercise:
    answer = typed_automaton(working.result)
    return _exercise(working, answer, partial(feedback.check_minimal, f), f)


def _evaluate(rng: Random, level: int) -> Exercise:
    while True:
        f = minimal(rng, (2, 3, 4)[level])
        w = tuple(rng.choices(ALPHABET, k=3 + level))
        if f(w) != 0 and set(w) == set(ALPHABET):  # otherwise 0 would be a good guess
            break
    given = f.representation
    shown = word(w)
    column = given.final
    columns = []
    for start in reversed(range(len(w))):
        column = given.transitions[w[start]] @ column
        name = formula(r"@ \omega", FIRST.transition(word(w[start:])))
        columns.append(equation(name, column))
    steps: list[Block] = [
        Heading("Multiply from the left."),
        "Start from the initial weights, and multiply by the matrix of one letter at a time.",
        evaluation("f", given, FIRST, w),
    ]
    product = weight((given.initial @ column)[0, 0])
    columns.append(formula(r"\alpha^\top @ \omega = @", FIRST.transition(shown), product))
    check: list[Block] = ["Multiplying from the right gives the same value.", Formulas(columns)]
    question = [*automaton("An automaton for $f$", given, FIRST), prose("Compute $f(@)$.", shown)]
    working = Working(question, steps, check, [prose("$f(@) = @$.", shown, value(f(w)))], f(w))
    return _exercise(working, str(f(w)), partial(feedback.check_number, "".join(w), f(w)), f)


def _build(rng: Random, level: int) -> Exercise:
    described = described_function(rng, level)
    f = described.automaton
    samples = ("aab", "abb", "aba", "bab", "bba", "baa", "aaa", "bbb")
    sample = next(w for w in samples if described.value(w))
    confirm(f(sample) == described.value(sample))
    asked = f"{described.definition} Build an automaton for $f$ over the letters $a$ and $b$."
    check: list[Block] = [
        prose(f"By the definition, $f({sample}) = {described.value(sample)}$. The answer agrees:"),
        evaluation("f", f.representation, FIRST, tuple(sample)),
    ]
    answer = automaton("One right automaton", f.representation, FIRST)
    working = Working([prose(asked)], [Heading("Idea."), prose(described.idea)], check, answer, f)
    return _exercise(working, typed_automaton(f), partial(feedback.check_function, f), f)


def _rank(rng: Random, level: int) -> Exercise:
    n = (3, 4, 5)[level]
    rank = rng.randint(1, n)
    f = disguised(rng, minimal(rng, rank), n - rank)
    return _exercise(rank_finding(f), str(rank), partial(feedback.check_number, None, rank), f)


def _minimize(rng: Random, level: int) -> Exercise:
    most = (3, 4, 5)[level]
    rank = rng.randint(most - 2, most - 1)
    f = disguised(rng, minimal(rng, rank), rng.randint(1, most - rank))
    return _asking_for_minimal(minimization(f), f)


def _realize(rng: Random, level: int) -> Exercise:
    rank = (2, 2, 3)[level]
    words = ["", "a", "b", "ab"][: 2 + level]
    while True:  # until the block is complete, since otherwise it does not determine f
        f = minimal(rng, rank)
        block = hankel(f, words, words)
        if block.rank() >= rank:
            return _asking_for_minimal(realization(block), f)


def _equivalence(rng: Random, level: int) -> Exercise:
    f, other = small_automata.pair(rng, (2, 2, 3)[level])
    g = disguised(rng, other, (0, 1, 1)[level])
    working = equivalence(f, g)
    answer = word_text(working.result.word) if working.result else "equivalent"
    return _exercise(working, answer, partial(feedback.check_witness, f, g), f, g)


def _quantize(rng: Random, level: int) -> Exercise:
    from exactwfa.compression import UniformQuantizer

    words = ("a", "b", "ab", "ba", "aa", "bb")[: (3, 4, 6)[level]]
    total = (10, 20, 50)[level]
    cuts = [0, *sorted(rng.sample(range(1, total), len(words) - 1)), total]
    counts = {w: high - low for w, (low, high) in zip(words, pairwise(cuts), strict=True)}
    bits = rng.randint(*((2, 3), (2, 4), (4, 5))[level])
    question: list[Block] = [
        "A sample has these counts:",
        Table([["word", *(word(tuple(w)) for w in words)], ["count", *map(str, counts.values())]]),
        prose(
            f"Quantize its probabilities to {bits} bits: replace each by the midpoint of its bin "
            f"$[i/{2**bits}, (i + 1)/{2**bits})$, and renormalize. Give the results as fractions, "
            "in the order of the table."
        ),
    ]
    working = quantization(counts, UniformQuantizer(bits), with_error=False)
    q = {w: working.result[w] for w in words}
    answer = ", ".join(map(str, q.values()))
    judge = partial(feedback.check_distribution, q)
    return _exercise(replace(working, question=question), answer, judge, None)


KINDS: dict[str, Callable[[Random, int], Exercise]] = {
    "evaluate": _evaluate,
    "build": _build,
    "rank": _rank,
    "minimize": _minimize,
    "realize": _realize,
    "equiv": _equivalence,
    "quantize": _quantize,
}
