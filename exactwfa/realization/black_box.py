"""A function on words that is known only by its values: a callable or a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from flint import fmpq

from exactwfa.arithmetic.weights import ZERO, Convert, Scalar, to_scalar
from exactwfa.automata.wfa import WFA, exact_values
from exactwfa.errors import InputError, brief
from exactwfa.kernels.construct import is_listlike, items, to_matrix, to_row
from exactwfa.kernels.words import require_known, to_alphabet, to_words, word_text
from exactwfa.linalg.export import flat_entries
from exactwfa.types import AlphabetLike, Symbol, Word

_ONLY_ZERO: list[Scalar] = [ZERO]


class BlackBox:
    """Asks for each value once, and keeps the entries of the answers in `known`, row after row."""

    def __init__(
        self,
        function: object,
        alphabet: AlphabetLike | None,
        *,
        as_strings: bool,
        convert: Convert = to_scalar,
    ) -> None:
        if not (callable(function) or isinstance(function, Mapping)):
            raise InputError(f"expected a WFA, a callable or a table, got {brief(function)}")
        if alphabet is None:
            raise InputError("a callable or a table needs its alphabet: pass alphabet=...")
        self.alphabet: tuple[Symbol, ...] = to_alphabet(alphabet)
        self.known: dict[Word, list[Scalar]] = {}
        self.n_inputs = self.n_outputs = 1
        self.value_axes = 0
        self._function, self._as_strings, self._convert = function, as_strings, convert
        self.is_table = isinstance(function, Mapping)
        if isinstance(function, Mapping):
            words = to_words(list(function))
            require_known(words, self.alphabet)
            for word, value in zip(words, function.values(), strict=True):
                if self.known.setdefault(word, row := self._row(word, value)) != row:
                    raise InputError(f"the table gives two values for {self.text(word)}")

    def __call__(self, word: Word) -> list[Scalar]:
        if word not in self.known:
            if isinstance(self._function, Mapping):
                cause = f"the table has no value for the word {self.text(word)}"
                raise InputError(f"{cause}: {self._remedy(word)}")
            asked = "".join(map(str, word)) if self._as_strings else word
            self.known[word] = self._row(word, self._function(asked))
        return self.known[word]

    def after(self, prefix: Word, suffixes: Iterable[Word]) -> list[list[Scalar]]:
        """The values along a row of a Hankel block."""
        known = self.known
        return [known.get(word) or self(word) for word in map(prefix.__add__, suffixes)]

    def ask_all(self, words: Iterable[Word]) -> None:
        """Ask ahead for many values, which an automaton computes faster together."""
        missing = [word for word in dict.fromkeys(words) if word not in self.known]
        if isinstance(self._function, WFA):
            self.known.update(zip(missing, exact_values(self._function, missing), strict=True))
        for word in missing:
            self(word)

    def _remedy(self, missing: Word) -> str:
        if len(missing) > (longest := max(map(len, self.known), default=0)):
            return (
                f"its words end at length {longest}. Extend it, or keep each prefix and suffix "
                f"to {longest} symbols together, and to one fewer for realize"
            )
        if len(self.alphabet) == 1:
            return "a sequence needs all its terms, from the empty word on"
        return "add it, or use WFA.from_words(table) if all other words have the value 0"

    def _row(self, word: Word, value: object) -> list[Scalar]:
        if (
            type(value) in (int, Fraction, fmpq)
            and self.known
            and self.n_inputs == self.n_outputs == 1
        ):
            return [self._convert(value)] if value else _ONLY_ZERO  # most of a block, so kept quick
        try:
            row, axes, (m, d) = _entries(value, self._convert)
        except InputError as error:
            raise InputError(f"the value on {self.text(word)}: {error}") from None
        if not self.known and row:
            self.value_axes, self.n_inputs, self.n_outputs = axes, m, d
        if m != self.n_inputs:
            raise InputError(f"{m} inputs on {self.text(word)}, not {self.n_inputs}")
        if d != self.n_outputs:
            raise InputError(f"{d} outputs on {self.text(word)}, not {self.n_outputs}")
        return row

    def first_disagreement(self, f: WFA, words: Sequence[Word]) -> Word | None:
        """Checks in growing batches: a wrong automaton usually fails early."""
        done = 0
        while batch := words[done : 4 * done + 16]:
            for word, row in zip(batch, exact_values(f, batch), strict=True):
                if row != self(word):
                    return word
            done += len(batch)
        return None

    def text(self, word: Word) -> str:
        return word_text(word, self.alphabet)


def _entries(value: object, convert: Convert) -> tuple[list[Scalar], int, tuple[int, int]]:
    """Row after row, with the number of axes of the value and its shape as a matrix."""
    if not is_listlike(value):
        return [convert(value)], 0, (1, 1)
    if not any(map(is_listlike, (rows := items(value))[:1])):
        return to_row(rows, None, convert), 1, (1, len(rows))
    matrix = to_matrix(rows, None, None, convert)
    return flat_entries(matrix), 2, matrix.shape
