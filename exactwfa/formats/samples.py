"""Samples of the learning competitions, whose lines give the length of a word and its symbols."""

import re
from collections import Counter
from functools import cache
from itertools import islice

from exactwfa.errors import FormatError, InputError
from exactwfa.formats.text_files import naming_lines, numbered_lines, whole_number
from exactwfa.kernels.construct import prefix_tree
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import to_words
from exactwfa.types import Word

_ATTRIBUTES = re.compile(r"(?<=\S)[:/]\S+")  # FlexFringe's, as in a:0.5/data


def format_of(text: str) -> str | None:
    """The kind of sample in which most lines would state their own length."""
    rows = [_ATTRIBUTES.sub("", line).split() for _, line in islice(numbered_lines(text), 200)]
    plain, labelled = ([x[i : i + 1] == [str(len(x) - i - 1)] for x in rows] for i in (0, 1))
    if all(plain) and len(set(map(len, rows))) > 1 and (len(rows), len(rows[0])) != (2, 2):
        return "spice"
    if not rows or len(rows[0]) != 2 or not all(map(str.isdigit, rows[0])):
        return None
    if 2 * max(sum(plain[1:]), sum(labelled[1:])) < len(rows) and (rows[1:] or rows[0][0] != "0"):
        return None
    return "abbadingo" if sum(labelled[1:]) > sum(plain[1:]) else "pautomac-sample"


def read(text: str, format: str) -> tuple[list[Word], list[str]]:
    """The words, and the labels that Abbadingo's format puts before them."""
    is_labelled = format == "abbadingo"
    words = []
    labels = []
    lines = list(numbered_lines(_ATTRIBUTES.sub("", text) if is_labelled else text))
    count = len(lines)
    size = 10**19  # no bound on the symbols, unless a header gives one
    with naming_lines(lines) as each:
        if format != "spice":
            header = next(each, "").split()
            if len(header) != 2:
                raise InputError("expected the number of words and the size of the alphabet")
            count, size = (whole_number(field, "a size") for field in header)
        symbol = str if is_labelled else cache(lambda field: _symbol(field, size))
        for fields in map(str.split, each):
            if is_labelled:
                labels.append(fields.pop(0))
            length = "".join(fields[:1])
            if whole_number(length, "a length") != len(fields) - 1:
                raise InputError(f"the word has {len(fields) - 1} symbols, not {length}")
            words.append(tuple(map(symbol, fields[1:])))
    if len(words) != count:
        raise FormatError(f"the header promises {count} words, not {len(words)}", lines[0][0])
    return to_words(words), labels


def count_accepted(text: str) -> Representation:
    """Count the words of an Abbadingo sample, except those that the label 0 rejects."""
    words, labels = read(text, "abbadingo")
    kinds = set(labels)
    if len(kinds) > 1 and kinds != {"0", "1"}:
        raise FormatError("a sample is a model only if its labels are 0 and 1, or all alike")
    accepted = (word for word, x in zip(words, labels, strict=True) if x != "0" or len(kinds) == 1)
    return prefix_tree(Counter(accepted), set().union(*words))


def _symbol(field: str, size: int) -> int:
    symbol = whole_number(field, "a symbol")
    if symbol >= size:
        raise InputError(f"the symbol {symbol} is outside the header's alphabet of size {size}")
    return symbol
