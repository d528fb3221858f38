"""The parts that every packed model has: its quantizer, its symbols and its rows of bins."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, partial

from flint import fmpq

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, float_format
from exactwfa.arithmetic.weights import ONE, ZERO, real_value, to_fraction
from exactwfa.compression.information.table import Key
from exactwfa.compression.packing.coding import Reader, Writer, require
from exactwfa.compression.quantizers.log_quantizer import MIDPOINT, NEAREST_MULTIPLE, LogQuantizer
from exactwfa.compression.quantizers.quantizer import Quantizer, bin_numbers, level_of
from exactwfa.compression.quantizers.rounding import (
    EvenBins,
    FixedPointQuantizer,
    FloatQuantizer,
    UniformQuantizer,
)
from exactwfa.errors import InputError
from exactwfa.kernels.words import to_alphabet
from exactwfa.types import Word

# Files store places in this list, so a new kind can be added only at its end.
_KINDS = (
    *(MIDPOINT.name, NEAREST_MULTIPLE.name, UniformQuantizer, FixedPointQuantizer),
    *("float64", "float32", "tf32", "float16", "bfloat16"),
)

# A row with one choice stores no bin. Bin 1 is never zero, so it is renormalized to 1.
SOLE_CHOICE_BIN = 1

_BITS_PER_NUMBER = 256  # a weight of this length counts against the limit as one more number
_SYMBOL_LIMIT = 10**600  # of a symbol that is a number
_BYTE_VALUES = 256  # the letters of a name are the bytes of its UTF-8


def write_quantizer(writer: Writer, quantizer: Quantizer) -> None:
    if type(quantizer) is FloatQuantizer:
        writer.number("head", _KINDS.index(float_format(quantizer.dtype).name))
    elif type(quantizer) is LogQuantizer:
        cutoff = real_value(quantizer.cutoff)
        for number in (_KINDS.index(quantizer.rule), quantizer.bits, cutoff.p, cutoff.q - 1):
            writer.number("head", int(number))
    elif isinstance(quantizer, EvenBins) and type(quantizer) in _KINDS:
        writer.number("head", _KINDS.index(type(quantizer)))
        writer.number("head", int(quantizer.bits))
    else:
        raise InputError(
            "only the quantizers of exactwfa can be packed or have a model_cost, since a reader "
            f"could not rebuild the weights of {type(quantizer).__name__}: "
            "save result.automaton as JSON instead"
        )


def read_quantizer(reader: Reader) -> Quantizer:
    place = reader.number("head")
    require(place < len(_KINDS))
    kind = _KINDS[place]
    if not isinstance(kind, str):
        return kind(reader.number("head"))
    if kind in FLOAT_FORMATS:
        return FloatQuantizer(kind)
    bits = reader.number("head")
    cutoff = fmpq(reader.number("head"), reader.number("head") + 1)
    return LogQuantizer(bits, to_fraction(cutoff), kind)


def write_alphabet(writer: Writer, alphabet: Word) -> None:
    numbers = [a for a in alphabet if isinstance(a, int)]
    writer.number("count", len(numbers))
    if numbers:
        writer.signed("first number", numbers[0])
        writer.ascending("number", numbers[1:], numbers[0])
    names = [a.encode(errors="surrogatepass") for a in alphabet if isinstance(a, str)]
    writer.strings("name", names, _BYTE_VALUES)


def read_alphabet(reader: Reader) -> Word:
    numbers = []
    count = reader.count()
    if count:
        first = reader.signed("first number")
        numbers = [first]
        reader.spend(count * (first.bit_length() // _BITS_PER_NUMBER))
        numbers += reader.ascending("number", count - 1, _SYMBOL_LIMIT, first)
    try:
        names = [
            bytes(x).decode(errors="surrogatepass") for x in reader.strings("name", _BYTE_VALUES)
        ]
    except UnicodeDecodeError:
        raise InputError("a symbol is not UTF-8") from None
    alphabet = to_alphabet([*numbers, *names])
    require(alphabet == (*numbers, *names))
    return alphabet


class BinReader:
    """Reads bin numbers, and counts their weights against the limit of the reader."""

    def __init__(self, reader: Reader, quantizer: Quantizer, scale: int = 0) -> None:
        """The weights are multiplied by 2^scale."""
        self.reader = reader
        self._least = -1 if isinstance(quantizer, LogQuantizer) else 0
        # Bins go up to 2^bits or, for floats, to the bin of the probability 1.
        bits = getattr(quantizer, "bits", None)
        self._most = 2**bits if bits else bin_numbers(quantizer, [ONE], ONE)[0]
        # Renormalized, each weight of a row is as long as the longest that the row could hold.
        longest = max(level_of(quantizer, x).height_bits() for x in (self._least, 1, self._most))
        self._cost_per_weight = (longest + scale) // _BITS_PER_NUMBER

    def checked(self, number: int) -> int:
        require(self._least <= number <= self._most)
        self.reader.spend(self._cost_per_weight)
        return number

    def count_products(self, weights: int) -> None:
        """For weights that are products of those that were read."""
        self.reader.spend(weights * (1 + self._cost_per_weight))

    def read(self, name: str) -> int:
        return self.checked(self.reader.number(name) - 1)


def write_bin(writer: Writer, name: str, number: int) -> None:
    writer.number(name, number + 1)  # the bin below the cutoff is -1


def levels(quantizer: Quantizer) -> Callable[[int], fmpq]:
    """From a bin number to its representative."""
    return cache(partial(level_of, quantizer))


def renormalized(bins: Mapping[Key, int], level: Callable[[int], fmpq]) -> dict[Key, fmpq]:
    """The probabilities that the receiver rebuilds. If every one was rounded to 0, they stay 0."""
    total = sum(map(level, bins.values()), ZERO) or ONE
    shares = {number: level(number) / total for number in set(bins.values())}
    return {key: shares[number] for key, number in bins.items()}


def write_row(writer: Writer, role: str, row: Mapping[int, int]) -> None:
    first, *others = row
    writer.number(f"{role} choices", len(others))
    writer.number(f"{role} first", first)
    writer.ascending(f"{role} next", others, first)
    if others:  # an only choice needs no weight
        for number in row.values():
            write_bin(writer, "bin", number)


def read_row(bins: BinReader, role: str, size: int) -> dict[int, int]:
    reader = bins.reader
    count = reader.count(f"{role} choices")
    first = reader.number(f"{role} first")
    others = reader.ascending(f"{role} next", count, size, first)
    return {j: bins.read("bin") if others else SOLE_CHOICE_BIN for j in (first, *others)}
