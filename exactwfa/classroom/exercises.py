"""Seeded problems with small numbers, their worked solutions, and the marking of answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from random import Random

from exactwfa.automata.compare import stack
from exactwfa.automata.wfa import WFA, exact_values
from exactwfa.classroom import feedback, small_automata
from exactwfa.classroom.answers import typed_automaton, typed_value
from exactwfa.classroom.constructions import (
    equivalence,
    joint_rank_finding,
    minimization,
    rank_finding,
)
from exactwfa.classroom.described_functions import described_function
from exactwfa.classroom.evaluations import by_diagram, by_matrices, from_diagram, paths
from exactwfa.classroom.feedback import Feedback
from exactwfa.classroom.fliess_steps import inverted_minor, realization
from exactwfa.classroom.phrases import Working, automaton, confirm, definition, evaluation
from exactwfa.classroom.quantization import quantization
from exactwfa.classroom.small_automata import ALPHABET, disguised, has_small_search, minimal
from exactwfa.display.blocks import Block, Heading, Line, Table, prose
from exactwfa.display.document import Document
from exactwfa.display.mathematics import word
from exactwfa.display.notation import FIRST
from exactwfa.errors import InputError, require_choice, to_count
from exactwfa.kernels.words import word_text
from exactwfa.realization.hankel import hankel

DIFFICULTIES = ("easy", "medium", "hard")
ASKS_FOR_AUTOMATON = {"build", "minimize", "realize", "minimize-diagram", "realize-outputs"}
HAS_FINAL_MATRIX = {"evaluate-outputs", "realize-outputs"}
_PATHS_TO_LIST = range(2, 7)  # one path leaves nothing to add, and many are tedious
_MOST_ENTRY = 20  # of a Hankel block with several outputs, and of the inverse of its minor


@dataclass(frozen=True, repr=False)
class Exercise:
    """A problem with its worked solution. It shows itself as its problem.

    Attributes
    ----------
    problem, solution : Document
    answer : str
        A right answer, as a student would type it.
    automaton : WFA or None
        The automaton that the problem shows or asks for. In a problem of joint rank it has an
        output for each task. A problem of quantizing has none.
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

        That includes a right word with wrong values. No text raises an exception. A matrix goes row
        by row, with any brackets, and the parts of an automaton may be named as in the problem.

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

    def _repr_markdown_(self) -> str | None:
        return self.problem._repr_markdown_()


def exercise(kind: str, seed: int = 0, difficulty: str = "medium") -> Exercise:
    """Set a problem with small numbers.

    Parameters
    ----------
    kind : str
        The sizes are those of an easy, a medium and a hard problem.

        - "evaluate": compute a value; 2, 3 or 4 states, and a word of 3, 4 or 5 letters.
        - "build": build any automaton for a function that is described in words; weighted counts,
          then numerals or pairs of letters, then squares or triples of letters.
        - "rank": find the rank, which is equally likely to be any number from 1 to the number of
          states; 3, 4 or 5 states.
        - "minimize": find a minimal automaton, in any basis; at most 3, 4 or 5 states.
        - "realize": find a minimal automaton for a Hankel block; 2, 3 or 4 rows.
        - "equiv": decide equivalence, which holds for half of the pairs; 2 and 2, 2 and 3, or 3 and
          4 states.
        - "quantize": quantize a distribution; 3, 4 or 6 words.
        - "evaluate-diagram", "minimize-diagram": as "evaluate" and "minimize", from a state
          diagram. Every style but plain text needs Graphviz to show it.
        - "evaluate-outputs": as "evaluate", with 2, 2 or 3 outputs.
        - "realize-outputs": as "realize", with 3, 4 or 4 rows and 2, 2 or 3 outputs.
        - "joint-rank": find the joint rank of tasks with 2 and 2, 2 and 3, or 2, 2 and 3 states.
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
        w = _word(rng, level)
        if _is_telling(f, w):
            return _asking_for_value(by_matrices(f, w), f, w)


def _evaluate_diagram(rng: Random, level: int) -> Exercise:
    while True:
        f = small_automata.drawable(rng, (2, 3, 4)[level])
        w = _word(rng, level)
        if _is_telling(f, w) and len(paths(f.representation, w)) in _PATHS_TO_LIST:
            return _asking_for_value(by_diagram(f, w), f, w)


def _evaluate_outputs(rng: Random, level: int) -> Exercise:
    while True:
        f = small_automata.with_outputs(rng, (2, 3, 4)[level], (2, 2, 3)[level])
        w = _word(rng, level)
        if _is_telling(f, w):
            judge = partial(feedback.check_outputs, f, "".join(w))
            return _exercise(by_matrices(f, w), typed_value(f(w)), judge, f)


def _word(rng: Random, level: int) -> tuple[str, ...]:
    return tuple(rng.choices(ALPHABET, k=3 + level))


def _is_telling(f: WFA, w: tuple[str, ...]) -> bool:
    """Otherwise 0 would be a good guess."""
    [values] = exact_values(f, [w])
    return all(values) and set(w) == set(ALPHABET)


def _asking_for_value(working: Working[object], f: WFA, w: tuple[str, ...]) -> Exercise:
    return _exercise(working, str(f(w)), partial(feedback.check_number, "".join(w), f(w)), f)


def _build(rng: Random, level: int) -> Exercise:
    described = described_function(rng, level)
    f = described.automaton
    samples = ("aab", "abb", "aba", "bab", "bba", "baa", "aaab", "bbba")
    sample = next(w for w in samples if described.value(w))
    confirm(f(sample) == described.value(sample))
    asked = f"{described.definition} Build an automaton for $f$ over the letters $a$ and $b$."
    check: list[Block] = [
        prose(f"By the definition, $f({sample}) = {described.value(sample)}$. The answer agrees:"),
        evaluation("f", f.representation, FIRST, tuple(sample)),
    ]
    answer = automaton("One right automaton", f.representation, FIRST)
    steps: list[Block] = [
        Heading("Idea."),
        definition(several_outputs=False),
        prose(described.idea),
    ]
    working = Working([prose(asked)], steps, answer, check, f)
    return _exercise(working, typed_automaton(f), partial(feedback.check_function, f), f)


def _rank(rng: Random, level: int) -> Exercise:
    n = (3, 4, 5)[level]
    rank = rng.randint(1, n)
    f = disguised(rng, minimal(rng, rank), n - rank)
    return _exercise(rank_finding(f), str(rank), partial(feedback.check_number, None, rank), f)


def _joint_rank(rng: Random, level: int) -> Exercise:
    sizes = ((2, 2), (2, 3), (2, 2, 3))[level]
    rank = rng.randint(max(sizes), (4, 5, 5)[level])
    tasks = small_automata.related_tasks(rng, sizes, rank)
    judge = partial(feedback.check_joint_rank, rank)
    return _exercise(joint_rank_finding(tasks), str(rank), judge, stack(tasks))


def _minimize(rng: Random, level: int) -> Exercise:
    most = (3, 4, 5)[level]
    rank = rng.randint(most - 2, most - 1)
    f = disguised(rng, minimal(rng, rank), rng.randint(1, most - rank))
    return _asking_for_minimal(minimization(f), f)


def _minimize_diagram(rng: Random, level: int) -> Exercise:
    while True:
        f = small_automata.drawable(rng, (3, 4, 5)[level])
        if 1 < f.rank() < f.n_states and all(map(has_small_search, (f, f.canonical().reverse()))):
            return _asking_for_minimal(from_diagram(minimization(f), f), f)


def _realize(rng: Random, level: int) -> Exercise:
    rank = (2, 2, 3)[level]
    words = ["", "a", "b", "ab"][: 2 + level]
    while True:  # until the block is complete, since otherwise it does not determine f
        f = minimal(rng, rank)
        block = hankel(f, words, words)
        if block.rank() >= rank:
            return _asking_for_minimal(realization(block), f)


def _realize_outputs(rng: Random, level: int) -> Exercise:
    rank = (2, 3, 3)[level]
    prefixes = ["", "a", "b", "ab"][: rank + 1]
    while True:
        f = small_automata.with_outputs(rng, rank, (2, 2, 3)[level])
        block = hankel(f, prefixes, ["", "a"])
        matrices = [block.exact.flat, *map(block.exact.shifted, ALPHABET)]
        entries = (x for part in matrices for _, _, x in part.entries())
        if block.rank() < rank or not small_automata.are_small_integers(entries, _MOST_ENTRY):
            continue
        inverse_entries = (x for _, _, x in inverted_minor(block).entries())
        if small_automata.are_small_integers(inverse_entries, _MOST_ENTRY):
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
            f"Quantize its probabilities to {bits} bits. For each whole number $i$ there is a bin "
            f"$[i/{2**bits}, (i + 1)/{2**bits})$. Replace each probability by the midpoint of its "
            "bin, and divide the midpoints by their sum. Give the results as fractions, in the "
            "order of the table."
        ),
    ]
    working = quantization(counts, UniformQuantizer(bits), with_error=False)
    q = {w: working.result[w] for w in words}
    answer = ", ".join(map(str, q.values()))
    judge = partial(feedback.check_distribution, q)
    steps = [*_bins(counts, 2**bits), *working.steps]
    return _exercise(replace(working, question=question, steps=steps), answer, judge, None)


def _bins(counts: Mapping[str, int], n_bins: int) -> list[Block]:
    total = sum(counts.values())
    rows: list[list[Line]] = [["word", "probability", "bin", "midpoint"]]
    for w, count in counts.items():
        i = count * n_bins // total
        interval = f"[{i}/{n_bins}, {i + 1}/{n_bins})"
        rows.append([word(tuple(w)), f"{count}/{total}", interval, f"{2 * i + 1}/{2 * n_bins}"])
    return [Heading("Find the bins."), f"The counts add up to {total}.", Table(rows)]


KINDS: dict[str, Callable[[Random, int], Exercise]] = {
    "evaluate": _evaluate,
    "build": _build,
    "rank": _rank,
    "minimize": _minimize,
    "realize": _realize,
    "equiv": _equivalence,
    "quantize": _quantize,
    "evaluate-diagram": _evaluate_diagram,
    "minimize-diagram": _minimize_diagram,
    "evaluate-outputs": _evaluate_outputs,
    "joint-rank": _joint_rank,
    "realize-outputs": _realize_outputs,
}
