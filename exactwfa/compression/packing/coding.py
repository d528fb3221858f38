"""An adaptive entropy code for whole numbers.

Each digit is coded in a named context, with a probability in proportion to its count so far in
that context plus a prior count. The length of a message then depends on its counts alone, so it is
known without running the coder. The range coder is that of the library constriction 0.5,
with its `Categorical` model and `perfect=False`.

A model's cost is the ideal length under these probabilities. There are three kinds of item.

- A number starts with one of 128 classes, which gives its bit length and its two leading bits. The
  prior count is 1/32. The other bits follow as they are, twelve at a time from the lowest. From 64
  bits up, the class is 127, and the length and all the bits follow.
- An index below a known size is given by its digits in base 64, from the highest. Higher digits are
  part of the context of lower ones. The prior count is 1/2.
- A sorted list is given by the gaps between its numbers. A string in such a list is given by the
  length that it shares with the one before, and then the rest.
"""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from itertools import takewhile
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from flint import arb

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.errors import FormatError, InputError
from exactwfa.limits import MAX_PACKED_NUMBERS, MAX_PACKED_NUMBERS_PER_BYTE, require_at_most
from exactwfa.linalg.balls import ball_sum

Context: TypeAlias = tuple[Hashable, int]  # a name, and how many values its digits have

_BASE = 64  # of the digits of an index
_CLASSES = 128  # of numbers: two for each bit length, and the last for all longer numbers
_SHORT = 4  # a number below this has no further bits, and is its own class
_LONG_CLASS = _CLASSES - 1
_LONG = 64  # bits; such a number is written as its length and then all its bits
_PLAIN = "plain"  # the context of bits whose values are all equally likely
_PLAIN_BITS = 12  # at a time
_STRIDE = 1 << _PLAIN_BITS  # no digit has more values


def _prior(size: int) -> float:
    """Few classes of numbers occur in one context, but many values of an index do."""
    return 1 / 32 if size == _CLASSES else 1 / 2


@lru_cache
def _places(size: int) -> list[tuple[int, int]]:
    """The value of each place of an index below `size`, and how many digits it may hold."""
    place = 1
    while place * _BASE < size:
        place *= _BASE
    width = -(-size // place)  # rounded up
    places = [(place, width)] if width > 1 else []
    while place > 1:
        place //= _BASE
        places.append((place, _BASE))
    return places


def range_coder() -> ModuleType:
    """Only the bytes of a packed file need it. Costs do not."""
    try:
        import constriction
    except ImportError as error:
        raise FormatError(
            "packed files need the package constriction 0.5, which cannot be imported here: "
            "install it if your platform has it, or keep the model as JSON"
        ) from error
    stream: ModuleType = constriction.stream
    return stream


class _Models(dict[Context, tuple[Callable[[], object], Any]]):
    """The probabilities on which the encoder and the decoder agree.

    For each context, it has a function that gives the present model, and the counts behind that.
    """

    def __init__(self) -> None:
        self.stream = range_coder()

    def __missing__(self, context: Context) -> tuple[Callable[[], object], Any]:
        name, size = context
        counts = np.full(size, _prior(size))
        if name == _PLAIN:
            model = partial(self.stream.model.Uniform, size)
        else:
            lazy = True
            perfect = False  # Keywords would slow down the call, which is made for each digit.
            model = partial(self.stream.model.Categorical, counts, lazy, perfect)
        self[context] = model, counts.data  # a view is quicker than NumPy for one entry
        return self[context]


class _Offsets(dict[Context, int]):
    """Numbers the contexts in steps of _STRIDE, so that one integer holds a context and a digit."""

    def __missing__(self, context: Context) -> int:
        self[context] = len(self) * _STRIDE
        return self[context]


class Writer:
    def __init__(self) -> None:
        self._offsets = _Offsets()
        self._digits: list[int] = []  # each with the offset of its context added
        self._numbers: dict[tuple[str, int], list[int]] = {}  # the digits of those seen so far

    def index(self, name: Hashable, value: int, size: int) -> None:
        """A value below `size`. Its higher digits are part of the context of the lower ones."""
        for place, width in _places(size):
            higher, digit = divmod(value // place, _BASE)
            self._digits.append(self._offsets[(name, place, higher), width] + digit)

    def number(self, name: str, value: int) -> None:
        """A number from 0 up: its class, which holds its two leading bits, and then the others."""
        self._digits += self._numbers.get((name, value)) or self._spelled(name, value)

    def _spelled(self, name: str, value: int) -> list[int]:
        offset = self._offsets[name, _CLASSES]
        if value.bit_length() < _LONG:
            rest = max(0, value.bit_length() - 2)
            digits = [offset + 2 * rest + (value >> rest)]
        else:
            rest = value.bit_length()
            digits = [offset + _LONG_CLASS, *self._spelled("length", rest)]
        for start in range(0, rest, _PLAIN_BITS):
            size = 1 << min(_PLAIN_BITS, rest - start)
            digits.append(self._offsets[_PLAIN, size] + (value >> start) % size)
        self._numbers[name, value] = digits
        return digits

    def signed(self, name: str, value: int) -> None:
        # 0, -1, 1, -2, ... are numbered 0, 1, 2, 3, ...
        self.number(name, 2 * value if value >= 0 else -2 * value - 1)

    def ascending(self, name: str, values: Sequence[int], after: int = -1) -> None:
        """Distinct numbers in order, by their gaps. The reader must know how many there are."""
        for value in values:
            self.number(name, value - after - 1)
            after = value

    def strings(self, name: str, strings: Sequence[Sequence[int]], size: int) -> None:
        """Sorted strings of indices, each without the start that it shares with the one before."""
        self.number("count", len(strings))
        for last, string in zip([(), *strings], strings, strict=False):
            shared = sum(takewhile(bool, map(operator.eq, last, string)))
            self.number(f"{name} shared", shared)
            self.number(f"{name} rest", len(string) - shared)
            for letter in string[shared:]:
                self.index(name, letter, size)

    def bits(self) -> Enclosure:
        """-log2 of the probability of the message."""
        counts: dict[Context, list[int]] = defaultdict(list)
        plain = 0
        contexts = list(self._offsets)
        for digit, count in Counter(self._digits).items():
            name, size = contexts[digit // _STRIDE]
            if name == _PLAIN:
                plain += count * (size.bit_length() - 1)
            else:
                counts[name, size].append(count)
        # A context of n digits has the probability prod(rising(prior, count)) / rising(sum, n).
        powers = Counter((size * _prior(size), sum(x)) for (_, size), x in counts.items())
        powers.subtract((_prior(size), count) for (_, size), x in counts.items() for count in x)

        def compute() -> arb:
            logs = (k * ((arb(a) + n).lgamma() - arb(a).lgamma()) for (a, n), k in powers.items())
            return ball_sum(logs) / arb.const_log2() + plain

        return Enclosure(compute)

    def encoded(self) -> bytes:
        models = _Models()
        encoder = models.stream.queue.RangeEncoder()
        in_order = [models[context] for context in self._offsets]
        for x in self._digits:
            model, counts = in_order[x // _STRIDE]
            digit = x % _STRIDE
            encoder.encode(digit, model())
            counts[digit] += 1
        return bytes(encoder.get_compressed().astype("<u4").tobytes())


class Reader:
    """Its methods read what those of `Writer` write, within a limit that grows with the data."""

    def __init__(self, data: bytes) -> None:
        require(len(data) % 4 == 0)
        self._models = _Models()
        words = np.frombuffer(data, "<u4").astype(np.uint32)
        self._decoder = self._models.stream.queue.RangeDecoder(words)
        self._spent = 0
        self._limit = MAX_PACKED_NUMBERS + MAX_PACKED_NUMBERS_PER_BYTE * len(data)

    def spend(self, amount: int) -> None:
        """Call this before building anything that is larger than the digits read for it."""
        self._spent += amount
        if self._spent > self._limit:
            self._refuse()

    def _refuse(self) -> None:
        require_at_most(self._limit, self._spent, "numbers for a packed file of this size")

    def _digit(self, context: Context) -> int:
        self._spent += 1  # as in `spend`, without a call for each digit
        if self._spent > self._limit:
            self._refuse()
        model, counts = self._models[context]
        try:
            digit: int = self._decoder.decode(model())
        except AssertionError:  # the library's word for data that no encoder writes
            raise InputError(_NO_MODEL) from None
        counts[digit] += 1
        return digit

    def index(self, name: Hashable, size: int) -> int:
        value = 0
        for place, width in _places(size):
            value = value * _BASE + self._digit(((name, place, value), width))
        require(value < size)
        return value

    def number(self, name: str) -> int:
        kind = self._digit((name, _CLASSES))
        if kind < _SHORT:
            return kind
        # The class is twice the number of further bits, plus the two leading bits.
        rest = kind // 2 - 1
        leading = kind - 2 * rest
        if kind == _LONG_CLASS:
            # A length is never long itself, so damaged data cannot recurse without end.
            require(name != "length")
            leading = 0
            rest = self.number("length")
            self.spend(rest)
        elif rest <= _PLAIN_BITS:
            return leading << rest | self._digit((_PLAIN, 1 << rest))
        value = leading << rest
        for start in range(0, rest, _PLAIN_BITS):
            value |= self._digit((_PLAIN, 1 << min(_PLAIN_BITS, rest - start))) << start
        return value

    def count(self, name: str = "count") -> int:
        """A number of things that are to follow. Too many are refused at once."""
        count = self.number(name)
        self.spend(count)
        return count

    def signed(self, name: str) -> int:
        half, is_negative = divmod(self.number(name), 2)
        return -half - 1 if is_negative else half

    def ascending(self, name: str, count: int, size: float, after: int = -1) -> list[int]:
        values = []
        for _ in range(count):
            after += 1 + self.number(name)
            values.append(after)
        require(after < size)
        return values

    def strings(self, name: str, size: int) -> list[tuple[int, ...]]:
        strings: list[tuple[int, ...]] = [()]
        for _ in range(self.count()):
            shared, rest = self.count(f"{name} shared"), self.count(f"{name} rest")
            ending = [self.index(name, size) for _ in range(rest)]
            strings.append((*strings[-1][:shared], *ending))
        require(len(set(strings[1:])) == len(strings) - 1)
        return strings[1:]

    def require_end(self) -> None:
        require(self._decoder.maybe_exhausted())


_NO_MODEL = "the packed data describe no model"


def require(condition: bool) -> None:
    if not condition:
        raise InputError(_NO_MODEL)
