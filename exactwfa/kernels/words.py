"""Symbols, alphabets and words."""

from __future__ import annotations

import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import product
from typing import Any

from exactwfa.arithmetic.foreign_arrays import as_numpy, is_zero_dimensional
from exactwfa.errors import InputError, brief, to_count
from exactwfa.limits import MAX_LETTERS, MAX_RANGE, MAX_WORDS, require_at_most
from exactwfa.linalg.closure.subspace import ROOT, Step, last_factors
from exactwfa.types import AlphabetLike
from exactwfa.types import Symbol as Symbol
from exactwfa.types import Word as Word

EMPTY_WORD = "\\e"
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,599}")


def to_symbol(symbol: Any) -> Symbol:
    """An int and its decimal string are one symbol, which is reported as the int."""
    if type(symbol) is int and symbol.bit_length() < 1990:  # so below the limit of 10**600
        return symbol
    if isinstance(symbol, str) and symbol:
        return int(symbol) if _INTEGER.fullmatch(symbol) else str(symbol)
    is_integer = isinstance(symbol, numbers.Integral) and not isinstance(symbol, bool)
    if is_integer and abs(int(symbol)) < 10**600:
        return int(symbol)
    if is_zero_dimensional(symbol):
        item = as_numpy(symbol)
        if not is_zero_dimensional(item):
            return to_symbol(item)
    raise InputError(f"{brief(symbol)} is not a symbol: a symbol is an int or a nonempty string")


def to_alphabet(symbols: object) -> tuple[Symbol, ...]:
    """Sorted: numbers first, by value."""
    distinct = set(map(to_symbol, _as_tuple(symbols, "an alphabet", ordered=False)))
    return tuple(sorted(distinct, key=symbol_order))


def letter_range(first: str, last: str) -> list[Symbol]:
    if len(first) != 1 or len(last) != 1 or last < first:
        raise InputError(f"{first}-{last} is not a range of characters")
    codes = range(ord(first), ord(last) + 1)
    require_at_most(MAX_RANGE, len(codes), "letters in a range")
    return [to_symbol(chr(code)) for code in codes]


def symbol_order(symbol: Symbol) -> tuple[bool, Symbol]:
    return isinstance(symbol, str), symbol


def shortlex(word: Word) -> tuple[int, list[tuple[bool, Symbol]]]:
    return len(word), list(map(symbol_order, word))


def to_word(word: object) -> Word:
    return tuple(map(to_symbol, _as_tuple(word, "a word")))


def to_words(words: object) -> list[Word]:
    """Convert each distinct symbol once."""
    if isinstance(words, str):
        raise InputError(f"expected a list of words, got the one string {brief(words)}")
    listed = _as_tuple(words, "a list of words", ordered=False)
    raw = [word if type(word) is tuple else _as_tuple(word, "a word") for word in listed]
    try:
        symbols = {symbol: to_symbol(symbol) for symbol in set().union(*raw)}
    except TypeError:  # something unhashable, which `to_word` will name
        return list(map(to_word, raw))
    if all(old is new for old, new in symbols.items()):
        return raw
    return [tuple(map(symbols.__getitem__, word)) for word in raw]


def _as_tuple(items: Any, what: str, *, ordered: bool = True) -> tuple[Any, ...]:
    if type(items) in (str, list, tuple):
        return tuple(items)
    if hasattr(items, "columns"):  # iterating over a data frame would give the names of its columns
        items = _only_column(items, what)
    try:
        if getattr(items, "ndim", 0):
            array = as_numpy(items)
            if hasattr(array, "tolist"):
                return tuple(array.tolist())
        if not (ordered and isinstance(items, Set | Mapping)):
            return tuple(items)
    except TypeError:
        if isinstance(items, Iterable) and not hasattr(items, "ndim"):
            raise  # from inside the user's own generator
    raise InputError(f"{brief(items)} is not {what}: expected a sequence")


def _only_column(frame: Any, what: str) -> Any:
    names = list(frame.columns)
    if len(names) != 1:
        raise InputError(
            f"a data frame with the columns {brief(names)} is not {what}: pass one column, "
            "or its to_numpy() if each row is a word"
        )
    return frame[names[0]]


def require_known(words: Iterable[Word], alphabet: Iterable[Symbol]) -> None:
    known = alphabet if isinstance(alphabet, dict) else dict.fromkeys(alphabet)
    unknown = set().union(*words).difference(known)
    if unknown:
        symbol = min(unknown, key=symbol_order)
        raise InputError(f"the symbol {brief(symbol)} is not in the alphabet {brief(list(known))}")


def words_up_to(alphabet: AlphabetLike, length: int) -> list[Word]:
    """List all words up to a length: shorter ones first, and then in the order of the alphabet.

    Parameters
    ----------
    alphabet : iterable of symbols
    length : int
        The length of the longest words.

    Returns
    -------
    list of tuples

    Raises
    ------
    LimitError
        If there would be more than five million words.

    Examples
    --------
    >>> words_up_to("ab", 1)
    [(), ('a',), ('b',)]
    """
    symbols = to_alphabet(alphabet)
    lengths = range(to_count(length, "a length") + 1 if symbols else 1)
    count = letters = 0
    for size in lengths:
        count += len(symbols) ** size
        letters += size * len(symbols) ** size
        require_at_most(MAX_WORDS, count, f"words of length up to {length}")
        require_at_most(MAX_LETTERS, letters, f"symbols in the words of length up to {length}")
    return [word for size in lengths for word in product(symbols, repeat=size)]


def step_words(steps: Sequence[Step], alphabet: Sequence[Symbol]) -> list[Word]:
    """The word that each step of a closure spells."""
    words: list[Word] = []
    for parent, a in steps:
        words.append(() if parent == ROOT else (*words[parent], alphabet[a]))
    return words


def last_step_word(steps: Sequence[Step], alphabet: Sequence[Symbol]) -> Word:
    return tuple(alphabet[a] for a in last_factors(steps))


def is_spelled_by_characters(alphabet: Iterable[Symbol]) -> bool:
    return all(len(str(symbol)) == 1 for symbol in alphabet)


def word_text(word: Word, alphabet: Iterable[Symbol] = ()) -> str:
    """`aab`, or `DET NOUN` where some symbol of the word or the alphabet is longer."""
    separator = "" if is_spelled_by_characters([*word, *alphabet]) else " "
    return (" " if word == tuple(EMPTY_WORD) else separator).join(map(str, word)) or EMPTY_WORD


def parse_word(text: str, alphabet: Sequence[Symbol]) -> Word:
    """The inverse of `word_text`. Spaces and commas separate symbols, unless they are symbols."""
    if text.strip() == EMPTY_WORD:
        return ()
    known = "".join(map(str, alphabet))
    if not text.isascii() and not set(text) <= {*known, " ", ","}:
        text = unicodedata.normalize("NFC", text)  # an accent may have been typed apart
    by_characters = is_spelled_by_characters(alphabet)
    if text in alphabet or (by_characters and " " in known):
        pieces = list(text) if by_characters else [text]
    else:
        pieces = (text if "," in known else text.replace(",", " ")).split()
        pieces = list(pieces[0]) if by_characters and len(pieces) == 1 else pieces
    word = to_word(pieces)
    require_known([word], alphabet)
    return word
