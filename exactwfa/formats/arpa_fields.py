"""Turn a block of lines into numbers and words, with no loop over the lines.

A field is read eight bytes at a time, as one integer whose lowest byte is its first.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactwfa.ngrams.trie import ABSENT

Integers: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint64]  # up to eight in each entry

_SPACE, _TAB, _NEWLINE = b" \t\n"
_LONGEST_NUMBER = 64  # characters; a double is settled by 17 digits
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], dtype=np.uint64)
_EACH_BYTE = 0x0101010101010101
_PLAIN_DECIMALS = 14  # with one digit before the point, they make an integer that a double holds
_IN_NUMBERS = np.isin(np.arange(256), list(b"\0+-.0123456789eE"))  # NUL pads a short field
_SLOTS_PER_KEY = 8  # at least; then about one key in twenty loses its slot to another
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio
_HEAD_BYTES = 8
_STEP_BYTES = 4  # the other half of a key is the number of the beginning that these bytes extend


@dataclass(frozen=True)
class Fields:
    """Pieces of a text that has no NUL, and is padded with NULs so that no read passes its end."""

    text: bytes
    starts: Integers
    lengths: Integers

    @staticmethod
    def split(text: bytes) -> tuple[Fields, Integers]:
        """The fields of whole lines, and how many each line has."""
        codes = np.frombuffer(text, np.uint8)
        ends = np.flatnonzero(codes <= _SPACE)
        marks = codes[ends]
        separates = (marks == _SPACE) | (marks == _TAB) | (marks == _NEWLINE)
        if not separates.all():
            ends = ends[separates]
            marks = marks[separates]
        starts = np.append(0, ends[:-1] + 1)
        fields = Fields(text + bytes(_LONGEST_NUMBER), starts, ends - starts)
        line_ends = np.flatnonzero(marks == _NEWLINE)
        if fields.lengths.all():
            return fields, np.diff(line_ends, prepend=-1)
        is_field = fields.lengths > 0
        return fields.at(np.flatnonzero(is_field)), np.diff(is_field.cumsum()[line_ends], prepend=0)

    def at(self, places: Integers) -> Fields:
        return Fields(self.text, self.starts.take(places), self.lengths.take(places))

    def after(self, count: int | Integers) -> Fields:
        """Each field without its first bytes. A length below 0 stands for 0."""
        return Fields(self.text, self.starts + count, self.lengths - count)

    def string(self, place: int) -> str:
        start = self.starts[place]
        return self.text[start : start + self.lengths[place]].decode()

    def strings(self) -> list[str]:
        spans = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
        return [self.text[start:end].decode() for start, end in spans]

    def head(self, count: int = 8) -> Bytes:
        """The first bytes of each field, and zeros where it has ended."""
        windows: Bytes = np.ndarray(len(self.text) - 7, "<u8", self.text, strides=(1,))
        return windows[self.starts] & _FIRST_BYTES[: count + 1].take(self.lengths, mode="clip")


def numbers(fields: Fields) -> NDArray[np.float64]:
    """The nearest double to each decimal, -inf where that is written, and NaN for anything else."""
    values, is_plain = _plain_numbers(fields)
    others = np.flatnonzero(~is_plain)
    if len(others):
        values[others] = _any_numbers(fields.at(others))
    return values


def _plain_numbers(fields: Fields) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Nearly all numbers look like -2.345. One division of exact doubles rounds them correctly."""
    codes = np.frombuffer(fields.text, np.uint8)
    is_negative = codes.take(fields.starts) == ord("-")
    unsigned = fields.after(is_negative.astype(np.int64))
    units = codes.take(unsigned.starts) - np.uint8(ord("0"))
    has_point = codes.take(unsigned.starts + 1) == ord(".")
    decimals = unsigned.after(2)
    is_plain = (units <= 9) & (has_point | (unsigned.lengths == 1))
    is_plain &= decimals.lengths <= _PLAIN_DECIMALS

    digits, are_digits = _eight_digits(decimals)
    is_plain &= are_digits
    scaled = units.astype(np.float64) * 1e14 + digits * 1e6
    if (decimals.lengths > 8).any():
        digits, are_digits = _eight_digits(decimals.after(8))
        is_plain &= are_digits
        scaled += digits / 100
    return scaled / np.where(is_negative, -1e14, 1e14), is_plain


def _eight_digits(fields: Fields) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The integer that the first eight bytes spell, padded with zeros, and whether they do."""
    zeros = np.uint64(ord("0") * _EACH_BYTE) & _FIRST_BYTES.take(fields.lengths, mode="clip")
    digits = fields.head() ^ zeros
    # A byte is at most 9 if its upper half is empty, also after 6 is added.
    excess = (digits | (digits + np.uint64(6 * _EACH_BYTE))) & np.uint64(0xF0 * _EACH_BYTE)
    # Join neighbours into numbers of two digits, then of four, then of eight.
    for width, kept in (1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, 0xFFFFFFFF):
        joined = digits * np.uint64(10**width) + (digits >> np.uint64(8 * width))
        digits = joined & np.uint64(kept)
    return digits.view(np.int64).astype(np.float64), excess == 0


def _any_numbers(fields: Fields) -> NDArray[np.float64]:
    width = min(int(fields.lengths.max()), _LONGEST_NUMBER)
    heads = [fields.after(offset).head() for offset in range(0, width, 8)]
    codes = np.stack(heads, axis=1).astype("<u8").view(np.uint8)
    texts = codes.view(f"S{codes.shape[1]}")[:, 0]
    is_decimal = _IN_NUMBERS[codes].all(axis=1) & (fields.lengths <= _LONGEST_NUMBER)
    values = np.full(len(texts), np.nan)
    try:
        with np.errstate(over="ignore"):
            values[is_decimal] = texts[is_decimal].astype(np.float64)
    except ValueError:  # the file will be refused, and this finds the line
        values[is_decimal] = [_number_or_nan(text) for text in texts[is_decimal]]
    values[np.isinf(values)] = np.nan  # a decimal past the range of doubles
    values[np.isin(texts, [b"-inf", b"-Inf", b"-INF", b"-infinity", b"-Infinity"])] = -np.inf
    return values


def _number_or_nan(text: bytes) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


class _KeyIndex:
    """The places of keys in a sorted array. A hash guesses a place, and a comparison decides."""

    def __init__(self, keys: Bytes) -> None:
        self._keys = keys
        bits = (_SLOTS_PER_KEY * len(keys)).bit_length()
        self._shift = np.uint64(64 - bits)
        self._guesses = np.zeros(2**bits, np.int32)
        self._guesses[self._slots(keys)] = np.arange(len(keys))

    def _slots(self, keys: Bytes) -> Integers:
        return ((keys * _SCATTER) >> self._shift).view(np.int64)

    def places(self, keys: Bytes) -> Integers:
        places = self._guesses.take(self._slots(keys)).astype(np.int64)
        missed = np.flatnonzero(self._keys.take(places) != keys)
        found = self._keys.searchsorted(keys[missed])
        is_there = self._keys.take(found, mode="clip") == keys[missed]
        places[missed] = np.where(is_there, found, ABSENT)
        return places


class Lexicon:
    """The numbers of words, found by their bytes in a tree whose steps take several at once."""

    def __init__(self, words: list[str]) -> None:
        rest, _ = Fields.split("\n".join([*words, ""]).encode())
        numbers = np.arange(len(words))
        keys = rest.head(_HEAD_BYTES)
        rest = rest.after(_HEAD_BYTES)
        # For each step: the beginnings of words, and the word that ends with each beginning.
        self._steps: list[tuple[_KeyIndex, Integers]] = []
        while len(keys):
            distinct, places = np.unique(keys, return_inverse=True)
            ended = np.full(len(distinct) + 1, ABSENT)  # the last entry answers for ABSENT
            ends_here = rest.lengths <= 0
            ended[places[ends_here]] = numbers[ends_here]
            self._steps.append((_KeyIndex(distinct), ended))
            longer, keys, rest = _step(places, rest)
            numbers = numbers[longer]

    def numbers(self, fields: Fields) -> Integers:
        """ABSENT for a field that is not one of the words."""
        index, ended = self._steps[0]
        places = index.places(fields.head(_HEAD_BYTES))
        numbers = ended[places]
        unsettled, keys, rest = _step(places, fields.after(_HEAD_BYTES))
        for index, ended in self._steps[1:]:
            if not len(unsettled):
                break
            places = index.places(keys)
            numbers[unsettled] = ended[places]
            longer, keys, rest = _step(places, rest)
            unsettled = unsettled[longer]
        numbers[unsettled] = ABSENT  # these are longer than every word
        return numbers


def _step(places: Integers, rest: Fields) -> tuple[Integers, Bytes, Fields]:
    """The fields that go on, their next keys, and what is left of them after those."""
    longer = np.flatnonzero(rest.lengths > 0)
    rest = rest.at(longer)
    beginnings = places[longer].astype(np.uint64) << np.uint64(8 * _STEP_BYTES)
    return longer, beginnings | rest.head(_STEP_BYTES), rest.after(_STEP_BYTES)
