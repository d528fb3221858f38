"""Exact learning of a minimal automaton from value queries and counterexamples.

The learner keeps a nonsingular Hankel minor and its inverse. Each counterexample yields, by
bisection, one row and one column that border the minor, and the inverse is updated to match.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate
from typing import Any

from flint import fmpz

from exactwfa import progress
from exactwfa.automata.compare import Counterexample
from exactwfa.automata.equivalence import some_difference
from exactwfa.automata.representation import Representation
from exactwfa.automata.wfa import WFA, record, wrap
from exactwfa.automata.words import Symbol, Word, require_known, to_word, words_up_to
from exactwfa.errors import InputError, LimitError, brief, to_count
from exactwfa.limits import MAX_WORDS, require_at_most
from exactwfa.linalg.blocks import from_blocks, hstack, vstack
from exactwfa.linalg.matrix import Matrix, Vector
from exactwfa.linalg.weights import ONE, ZERO, Scalar
from exactwfa.realization.black_box import BlackBox

_DEFAULT_TEST_WORDS = 1000


@dataclass(frozen=True)
class Learned:
    """A minimal automaton, and what was verified about it.

    The target needs at least `automaton.n_states` states: that is always proved. `is_proved`
    says whether an equivalence oracle accepted the automaton, and `verified` says it in words.
    """

    automaton: WFA
    is_proved: bool
    verified: str
    n_queries: int


def learn_from_queries(
    f: Any,
    alphabet: Any = None,
    *,
    equivalence: Callable[[WFA], Any] | None = None,
    max_length: int | None = None,
    max_states: int = 200,
) -> Learned:
    """Learn a callable on words. It gets `str` words if `alphabet` is a `str`, else tuples.

    `equivalence(candidate)` returns None or a word on which the candidate is wrong. Without it,
    candidates are tested on all words up to `max_length` (by default, at least 1,000 words or
    length 64) and on every word queried. A WFA as `f` is its own equivalence oracle.
    """
    if isinstance(f, WFA):
        alphabet = f.alphabet if alphabet is None else alphabet
        equivalence = equivalence or (
            lambda candidate: some_difference(record(candidate), record(f))
        )
    if equivalence is not None and not callable(equivalence):
        raise InputError(f"the equivalence oracle must be callable, not {brief(equivalence)}")
    box = BlackBox(f, alphabet, as_strings=isinstance(alphabet, str))
    if equivalence is not None and max_length is None:
        automaton = _learn(box, [], equivalence, max_states)
        return Learned(automaton, True, "accepted by the equivalence oracle", len(box.known))
    if max_length is None:
        k = len(box.alphabet)
        max_length = next((n for n in range(64) if k**n >= _DEFAULT_TEST_WORDS), 64)
    automaton = _learn(box, words_up_to(box.alphabet, max_length), equivalence, max_states)
    verified = f"agrees on all words up to length {max_length} and on every word queried"
    verified += ", and accepted by the equivalence oracle" if equivalence else "; not a proof"
    return Learned(automaton, equivalence is not None, verified, len(box.known))


def guess_regular_sequence(
    sequence: Callable[[int], Any], base: int = 2, *, terms: int = 256, max_states: int = 200
) -> Learned:
    """An automaton with `automaton(digits(n, base)) == sequence(n)` for each n below `terms`.

    It also agrees on every larger n that was queried. Leading zeros do not change its value.
    """
    base, terms = to_count(base, "the base", 2), to_count(terms, "the number of terms", 1)
    require_at_most(MAX_WORDS, terms, "terms to verify")
    if not callable(sequence):
        raise InputError("the sequence must be a function of n: the learner chooses what to ask")
    term = cache(sequence)

    def value(word: Word) -> Any:
        return term(reduce(lambda n, digit: n * base + int(digit), reversed(word), 0))

    def padding_matters(candidate: WFA) -> Word | None:
        """One of w and w0 is wrong wherever the candidate tells them apart."""
        word = some_difference(record(candidate), record(candidate.right_quotient((0,))))
        return None if word is None else box.first_disagreement(candidate, [word, (*word, 0)])

    box = BlackBox(value, range(base), as_strings=False)
    automaton = _learn(box, [digits(n, base) for n in range(terms)], padding_matters, max_states)
    verified = f"agrees on all n below {terms} and on every n queried; not a proof"
    return Learned(automaton, False, verified, term.cache_info().currsize)


def digits(n: int, base: int = 2) -> Word:
    """The digits of n, least significant first; 0 is the empty word."""
    n, base = to_count(n, "n"), to_count(base, "the base", 2)
    if n.bit_length() > 1000 + 4 * base.bit_length():  # by halves, or the time would be quadratic
        half = n.bit_length() // base.bit_length() // 2
        high, low = (digits(int(part), base) for part in divmod(fmpz(n), fmpz(base) ** half))
        return low + (0,) * (half - len(low)) + high
    word = []
    while n:
        n, digit = divmod(n, base)
        word.append(digit)
    return tuple(word)


def _learn(
    box: BlackBox, tests: Sequence[Word], equivalence: Callable[[WFA], Any] | None, max_states: int
) -> WFA:
    box(())  # tells the number of outputs
    minor, wrong = _Minor(box), None
    while True:
        candidate = minor.automaton()
        progress.report(f"{candidate.n_states} states after {len(box.known):,} queries")
        if wrong is not None:  # one counterexample is often good for several states
            wrong = box.first_disagreement(candidate, [wrong])
        if wrong is None:
            wrong = box.first_disagreement(candidate, tests)
        if wrong is None and equivalence is not None:
            wrong = _ask(equivalence, candidate, box)
        if wrong is None:
            wrong = box.first_disagreement(candidate, sorted(box.known, key=len))
        if wrong is None:
            return candidate
        if candidate.n_states >= to_count(max_states, "max_states"):
            raise LimitError(
                f"the function has rank above {max_states}, and perhaps no finite rank; "
                "raise max_states to go on"
            )
        minor.grow(candidate, wrong)


def _ask(equivalence: Callable[[WFA], Any], candidate: WFA, box: BlackBox) -> Word | None:
    if (answer := equivalence(candidate)) is None:
        return None
    word = answer.word if isinstance(answer, Counterexample) else to_word(answer)
    require_known([word], box.alphabet)
    if box.first_disagreement(candidate, [word]) is None:
        raise InputError(f"the oracle gave {box.text(word)}, but the candidate is right on it")
    return word


class _Minor:
    """Prefix-closed rows and as many columns (suffix, output), with a nonsingular Hankel minor."""

    def __init__(self, box: BlackBox) -> None:
        self._box = box
        self._prefixes: list[Word] = []
        self._columns: list[tuple[Word, int]] = []
        self._inverse = Matrix.zeros(0, 0)
        self._shifts: dict[Symbol, list[list[Scalar]]] = {a: [] for a in box.alphabet}

    def automaton(self) -> WFA:
        """State i stands for prefix i."""
        box, n = self._box, len(self._prefixes)
        transitions = {
            a: Matrix.from_lists(rows, n) @ self._inverse for a, rows in self._shifts.items()
        }
        final = Matrix.from_lists(list(map(box, self._prefixes)), box.n_outputs)
        initial = Matrix.from_vectors([{0: ONE} if n else {}], n)
        return wrap(Representation(initial, transitions, final, box.is_vector_valued))

    def grow(self, candidate: WFA, wrong: Word) -> None:
        values = zip(candidate._rows([wrong])[0], self._box(wrong), strict=True)
        output = next(i for i, (ours, theirs) in enumerate(values) if ours != theirs)
        if self._prefixes:
            self._border(*self._breakpoint(record(candidate), wrong, output), output)
        else:
            self._border((), wrong, output)

    def _breakpoint(self, f: Representation, word: Word, output: int) -> tuple[Word, Word]:
        """Run f on the start of the word and ask the box about the rest: somewhere that jumps."""
        box, prefixes = self._box, self._prefixes

        def continued(state: Vector, rest: Word) -> Scalar:
            return sum((x * box(prefixes[i] + rest)[output] for i, x in state.items()), ZERO)

        states = list(
            accumulate((f.transitions[a] for a in word), operator.matmul, initial=f.initial)
        )
        low, high = 0, len(word)
        while high - low > 1:
            middle = (low + high) // 2
            is_right = continued(states[middle].row(0), word[middle:]) == box(word)[output]
            low, high = (middle, high) if is_right else (low, middle)
        symbol, rest = word[low], word[high:]
        return next(
            ((*prefixes[i], symbol), rest)
            for i in sorted(states[low].row(0))
            if box((*prefixes[i], symbol, *rest))[output]
            != continued(f.transitions[symbol].row(i), rest)
        )

    def _border(self, prefix: Word, suffix: Word, output: int) -> None:
        """The inverse of a bordered matrix, by its Schur complement."""
        box, n = self._box, len(self._prefixes)
        row = Matrix.from_lists([[box(prefix + v)[i] for v, i in self._columns]], n)
        column = Matrix.from_lists([[box(u + suffix)[output]] for u in self._prefixes], 1)
        left, minus_one = self._inverse @ column, Matrix.identity(1).scaled(-ONE)
        complement = box(prefix + suffix)[output] - (row @ left)[0, 0]
        update = vstack([left, minus_one], 1) @ hstack([row @ self._inverse, minus_one], 1)
        padded = from_blocks((n + 1, n + 1), [(0, 0, self._inverse)])
        self._inverse = padded + update.scaled(1 / complement)
        self._columns.append((suffix, output))
        for a, rows in self._shifts.items():
            for u, values in zip(self._prefixes, rows, strict=True):
                values.append(box((*u, a, *suffix))[output])
            rows.append([box((*prefix, a, *v))[i] for v, i in self._columns])
        self._prefixes.append(prefix)
