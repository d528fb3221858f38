"""The floats that a black box gives, and the precision that they show."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.arithmetic.foreign_arrays import as_numpy
from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.errors import InputError, brief
from exactwfa.kernels.words import require_known, to_alphabet, to_words, word_text
from exactwfa.learning.hankel.samples import Array
from exactwfa.types import AlphabetLike, WordLike

# A word with one character for each symbol, whose code is the symbol's place in the alphabet.
# Strings are joined and hashed much faster than tuples.
Code: TypeAlias = str

_BATCH = 4096  # words in one call, so that a network's activations fit in memory
_PLAIN_TYPES = (float, np.float32, np.float64)
_ROUNDED_SHARE = 1 / 3  # rounding leaves the last bit set in about half of all values
_ENOUGH_VALUES = 16  # fewer may use a last bit by chance
_LEAST_REACH = 8  # a function that fails on a shorter word is faulty, and not just limited
_MAX_GROWTH = 1e100  # over the values on such words; blocks of a wider range cannot be scaled
_MOST_DECIMALS = 12
_TOLERANCE_POWER = 2 / 3  # a good automaton keeps this share of the digits


class Answers:
    """Asks for each word once. A value is a row with an entry for each output."""

    def __init__(
        self, function: Callable[..., object], alphabet: AlphabetLike, *, batched: bool
    ) -> None:
        if not callable(function):
            raise InputError(f"expected a function of a word, got {brief(function)}")
        self.symbols = to_alphabet(alphabet)
        if not self.symbols:
            raise InputError("the alphabet needs at least one symbol")
        self.letters = [chr(place) for place in range(len(self.symbols))]
        self.shape: tuple[int, ...] = ()  # of one answer
        self.reach = sys.maxsize  # the least length at which the function has failed
        self.failure = ""  # how it failed there
        self._function = function
        self._batched = batched
        self._as_strings = isinstance(alphabet, str)
        self._symbol_of = dict(zip(self.letters, self.symbols, strict=True))
        self._characters = [str(symbol) for symbol in self.symbols]
        self._places: dict[Code, int] = {}
        self._values: Array = np.empty((0, 1))

    def __len__(self) -> int:
        return len(self._places)

    def __call__(self, words: Sequence[Code]) -> Array:
        missing = [word for word in dict.fromkeys(words) if word not in self._places]
        parts = [self._values] if self._places else []
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            parts.append(self._ask(batch))
            self._record(batch)
        if missing:
            self._values = np.concatenate(parts)
        return self._values[[self._places[word] for word in words]]

    def within_reach(self, words: Iterable[Code]) -> list[Code]:
        """Ask for the words, the shortest first, and return those before the first that fails.

        A table ends, a network has a longest input, and a growing function overflows.
        """
        ordered = sorted(dict.fromkeys(words), key=len)
        self([word for word in ordered if len(word) < _LEAST_REACH])
        bound = _MAX_GROWTH * float(self.envelope()[:_LEAST_REACH].max() or 1)
        missing = [w for w in ordered if w not in self._places and len(w) < self.reach]
        parts = [self._values]
        size = _BATCH if self._batched else 1
        done = 0
        while done < len(missing):
            batch = missing[done : done + size]
            try:
                with np.errstate(over="ignore", invalid="ignore"):
                    values = self._ask(batch)
                if abs(values).max() > bound:
                    raise OverflowError(f"the values have grown by over {_MAX_GROWTH:g}")
            except Exception as error:  # the function is the user's, and may raise anything
                if len(batch) > 1:
                    size = len(batch) // 2
                    continue
                self.reach = len(batch[0])
                self.failure = _failure(error)
                break
            parts.append(values)
            self._record(batch)
            done += len(batch)
        self._values = np.concatenate(parts)
        return [word for word in ordered if len(word) < self.reach]

    def codes(self, words: Iterable[WordLike]) -> list[Code]:
        """The distinct ones, the commonest first."""
        counts = Counter(to_words(words))
        require_known(counts, self.symbols)
        letter_of = dict(zip(self.symbols, self.letters, strict=True))
        return ["".join(map(letter_of.__getitem__, word)) for word, _ in counts.most_common()]

    def block(self, prefixes: Sequence[Code], suffixes: Sequence[Code]) -> Array:
        """The columns of one suffix, one for each output, are side by side."""
        if len(self.letters) > 1:
            return self([u + v for u in prefixes for v in suffixes]).reshape(len(prefixes), -1)
        # On one letter the words are long, and few of them differ.
        sums = np.add.outer(list(map(len, prefixes)), list(map(len, suffixes)))
        lengths, places = np.unique(sums, return_inverse=True)
        terms = self([self.letters[0] * length for length in lengths.tolist()])
        return terms[places].reshape(len(prefixes), -1)

    def envelope(self) -> Array:
        """Entry n is the largest value so far on words of at most n letters."""
        lengths = np.fromiter(map(len, self._places), int)
        largest = largest_by_length(lengths, abs(self._values).max(axis=1))
        return np.maximum.accumulate(largest)

    def precision(self) -> FloatFormat:
        """Judged by the bits in use, since a Python float may hold a float32."""
        values = np.unique(abs(self._values[self._values != 0]))
        mantissas = np.frexp(values)[0]

        def needs_more(digits: int) -> Array:
            return np.ldexp(mantissas, digits) % 1 != 0

        for name in ("bfloat16", "float16", "float32"):
            candidate = FLOAT_FORMATS[name]
            if needs_more(candidate.digits).any():
                continue
            if (values % 1 == 0).all() and (values < 2**candidate.digits).all():
                break  # counts, which no rounding has touched
            normal = values >= 2.0**candidate.least_normal_exponent
            if name == "float32" and needs_more(FLOAT_FORMATS["float16"].digits).any():
                return candidate
            last_bits = needs_more(candidate.digits - 1)[normal]
            if len(last_bits) >= _ENOUGH_VALUES and last_bits.mean() >= _ROUNDED_SHARE:
                return candidate
        return FLOAT_FORMATS["float64"]

    def tolerance(self) -> float:
        """A relative error that rounding explains, even after it has grown along a word."""
        return float(self.precision().unit_roundoff ** _TOLERANCE_POWER)

    def decimal_step(self) -> float:
        """0.001 if all the values have three decimals, as after `round(x, 3)`; otherwise 0."""
        values = np.unique(abs(self._values))
        if len(values) < _ENOUGH_VALUES or (values % 1 == 0).all():
            return 0
        slack = 4 * self.precision().unit_roundoff
        for decimals in range(1, _MOST_DECIMALS + 1):
            steps = values * 10.0**decimals
            if slack * steps[_ENOUGH_VALUES - 1] > 0.1:
                break  # any values would pass
            if (abs(steps - steps.round()) <= slack * steps).all():
                return 10.0**-decimals
        return 0

    def _record(self, words: list[Code]) -> None:
        self._places.update(zip(words, range(len(self), len(self) + len(words)), strict=True))

    def _ask(self, words: list[Code]) -> Array:
        given = [self._spelled(word) for word in words]
        if self._batched:
            values = self._of_batch(words, self._function(given))
        else:
            # Each is read at once, since a function may reuse the array that it returns.
            values = self._stacked(
                words, [self._read(w, self._function(x)) for w, x in zip(words, given, strict=True)]
            )
        is_finite = np.isfinite(values).all(axis=1)
        if not is_finite.all():
            place = min(np.flatnonzero(~is_finite), key=lambda i: len(words[i]))
            value = next(x for x in values[place] if not np.isfinite(x))
            advice = "return probabilities and not their logarithms, and lower max_length"
            raise InputError(
                f"the function gave {value} on {self._text(words[place])}, and each value must "
                f"be finite: {advice} if long words overflow"
            )
        return values

    def _of_batch(self, words: list[Code], answer: object) -> Array:
        rows = as_numpy(answer)
        if not is_listlike(rows) or len(items(rows)) != len(words):
            expected = f"one value for each of its {len(words)} words"
            raise InputError(f"a batched function must return {expected}, not {brief(answer)}")
        return self._stacked(words, [self._read(w, x) for w, x in zip(words, rows, strict=True)])

    def _read(self, word: Code, answer: object) -> Array:
        if type(answer) in _PLAIN_TYPES:
            return answer
        value = as_numpy(answer)
        if isinstance(value, list | tuple):
            value = [as_numpy(x) for x in value]
        try:
            array = np.array(value)
            if array.dtype.kind in "biufO" and array.size and array.ndim <= 1:
                return np.array([float(x) for x in array.flat]).reshape(array.shape)
        except (TypeError, ValueError, OverflowError):
            pass
        expected = "a real number or a vector of them, within the range of float64"
        raise InputError(f"the value on {self._text(word)} is {brief(answer)}, not {expected}")

    def _stacked(self, words: list[Code], values: list[Array]) -> Array:
        shapes = [getattr(value, "shape", ()) for value in values]
        if not self._places:
            self.shape = shapes[0]
        for word, shape in zip(words, shapes, strict=True):
            if shape != self.shape:
                place = f"the value on {self._text(word)}"
                raise InputError(f"{place} has the shape {shape}, and others have {self.shape}")
        return np.array(values, float).reshape(len(words), -1)

    def _spelled(self, word: Code) -> object:
        if self._as_strings:
            return word.translate(self._characters)
        return tuple(map(self._symbol_of.__getitem__, word))

    def _text(self, word: Code) -> str:
        return word_text(tuple(self._symbol_of[letter] for letter in word), self.symbols)


def largest_by_length(lengths: Array, sizes: Array) -> Array:
    """Entry n is the largest size among the words of length n, or 0."""
    largest = np.zeros(lengths.max() + 1)
    np.maximum.at(largest, lengths, sizes)
    return largest


def _failure(error: Exception) -> str:
    # Our own messages spell out the word, which is long.
    if isinstance(error, InputError):
        return "no finite value of the right shape"
    return f"{type(error).__name__}: {error}"
