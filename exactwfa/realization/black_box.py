"""A function on words that is known only by its values: a callable or a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq

from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.arithmetic.weights import Convert, Scalar, to_scalar
from exactwfa.automata.wfa import WFA, exact_values
from exactwfa.errors import InputError, brief
from exactwfa.kernels.construct import to_matrix, to_row
from exactwfa.kernels.words import require_known, to_alphabet, to_words, word_text
from exactwfa.linalg.export import flat_entries
from exactwfa.linalg.field import DEFAULT_FIELD, Field
from exactwfa.types import AlphabetLike, Symbol, Word

Entries: TypeAlias = tuple[Scalar, ...]  # of one value, row after row

_PLAIN_TYPES = frozenset([int, Fraction, fmpq])
_FIRST_BATCH = 16  # words that are checked together
_BATCH_GROWTH = 4  # so that a few batches cover all the words


class BlackBox:
    """Asks for each value once, and keeps the entries of the answers in `known`, row after row."""

    def __init__(
        self,
        function: object,
        alphabet: AlphabetLike | None,
        *,
        as_strings: bool,
        convert: Convert = to_scalar,
        field: Field = DEFAULT_FIELD,
    ) -> None:
        if not (callable(function) or isinstance(function, Mapping)):
            raise InputError(f"expected a WFA, a callable or a table, got {brief(function)}")
        if alphabet is None:
            raise InputError("a callable or a table needs its alphabet: pass alphabet=...")
        self.alphabet: tuple[Symbol, ...] = to_alphabet(alphabet)
        self.known: dict[Word, Entries] = {}
        self.n_inputs = self.n_outputs = 1
        self.value_axes = 0
        self._zeros: Entries = ()
        self._function: Any = function
        self._as_strings = as_strings
        self._convert = convert
        self.field = field  # which holds what `convert` gives
        self.is_table = isinstance(function, Mapping)
        if isinstance(function, Mapping):
            words = to_words(list(function))
            require_known(words, self.alphabet)
            for word, value in zip(words, function.values(), strict=True):
                row = self._row(word, value)
                if self.known.setdefault(word, row) != row:
                    raise InputError(f"the table gives two values for {self.text(word)}")

    def __call__(self, word: Word) -> Entries:
        return self.known.get(word) or self._ask(word)

    def _ask(self, word: Word) -> Entries:
        if self.is_table:
            cause = f"the table has no value for the word {self.text(word)}"
            raise InputError(f"{cause}: {self._remedy(word)}")
        asked = "".join(map(str, word)) if self._as_strings else word
        row = self.known[word] = self._row(word, self._function(asked))
        return row

    def after(self, prefix: Word, suffixes: Iterable[Word]) -> list[Entries]:
        """The values along a row of a Hankel block."""
        known = self.known
        return [known.get(word) or self._ask(word) for word in map(prefix.__add__, suffixes)]

    def ask_all(self, words: Iterable[Word]) -> None:
        """Ask ahead for many values, which an automaton computes faster together."""
        missing = [word for word in dict.fromkeys(words) if word not in self.known]
        if isinstance(self._function, WFA):
            rows = map(tuple, exact_values(self._function, missing))
            self.known.update(zip(missing, rows, strict=True))
        for word in missing:
            self(word)

    def _remedy(self, missing: Word) -> str:
        longest = max(map(len, self.known), default=0)
        if len(missing) > longest:
            return (
                f"its words end at length {longest}. Extend it, or keep each prefix and suffix "
                f"to {longest} symbols together, and to one fewer for realize"
            )
        if len(self.alphabet) == 1:
            return "a sequence needs all its terms, from the empty word on"
        return "add it, or use WFA.from_words(table) if all other words have the value 0"

    def _row(self, word: Word, value: Any) -> Entries:
        # A large block has a million values, most of them zero, so plain ones are not examined.
        if self.known and self.n_inputs == 1:
            values = value if type(value) is tuple else (value,)
            if len(values) == self.n_outputs and _PLAIN_TYPES.issuperset(map(type, values)):
                return tuple(map(self._convert, values)) if any(values) else self._zeros
        try:
            row, axes, (m, d) = _entries(value, self._convert, self.field)
        except InputError as error:
            raise InputError(f"the value on {self.text(word)}: {error}") from None
        if not self.known and row:
            self.value_axes = axes
            self.n_inputs = m
            self.n_outputs = d
            self._zeros = (self.field.zero,) * d
        if m != self.n_inputs:
            raise InputError(f"{m} inputs on {self.text(word)}, not {self.n_inputs}")
        if d != self.n_outputs:
            raise InputError(f"{d} outputs on {self.text(word)}, not {self.n_outputs}")
        return tuple(row)

    def first_disagreement(self, f: WFA, words: Sequence[Word]) -> Word | None:
        """Checks in growing batches: a wrong automaton usually fails early."""
        done = 0
        while done < len(words):
            batch = words[done : _BATCH_GROWTH * done + _FIRST_BATCH]
            for word, row in zip(batch, exact_values(f, batch), strict=True):
                if tuple(row) != self(word):
                    return word
            done += len(batch)
        return None

    def text(self, word: Word) -> str:
        return word_text(word, self.alphabet)


def _entries(
    value: object, convert: Convert, field: Field
) -> tuple[list[Scalar], int, tuple[int, int]]:
    """Row after row, with the number of axes of the value and its shape as a matrix."""
    if not is_listlike(value):
        return [convert(value)], 0, (1, 1)
    rows = items(value)
    if len(rows) == 0 or not is_listlike(rows[0]):
        return to_row(rows, None, convert), 1, (1, len(rows))
    matrix = to_matrix(rows, None, None, convert, field)
    return flat_entries(matrix), 2, matrix.shape
