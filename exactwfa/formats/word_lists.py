"""Lists of words, one a line."""

from __future__ import annotations

import re
from collections.abc import Sequence

from exactwfa.automata.words import EMPTY_WORD, Symbol, Word, parse_word, to_words
from exactwfa.errors import FormatError, brief, on_line
from exactwfa.formats.text_files import numbered_lines

_ASK = "say which with format= or --format: tokens (separated by spaces) or characters"
_WORD_AND_NUMBER = re.compile(r".*[^\d\s.,;][\s,;]+[-+]?[\d.][\d.,/eE+-]*")
_SIGNS_OF_A_TABLE = [
    (re.compile(r"(?=.*\t)(?=.*\S \S).*"), "have both tabs and spaces"),
    (re.compile(r'"\S.*\S"'), "are in quotes"),
    (re.compile(r"(\S+[,;]\s+)+\S+"), "have a comma after each token"),
]


def read_tokens(text: str) -> list[Word]:
    return to_words(
        [() if line == EMPTY_WORD else line.split() for _, line in numbered_lines(text)]
    )


def read_characters(text: str) -> list[Word]:
    for number, line in numbered_lines(text):
        if "\t" in line:
            raise FormatError(
                "this line has a tab, as in a table; expected one word a line", number
            )
    return to_words([() if line == EMPTY_WORD else line for _, line in numbered_lines(text)])


def read_over(text: str, alphabet: Sequence[Symbol]) -> list[Word]:
    """A known alphabet settles how lines split into symbols."""
    words = []
    for number, line in numbered_lines(text):
        with on_line(number):
            words.append(parse_word(line, alphabet))
    return words


def read(text: str) -> list[Word]:
    """Tokens, if most lines of more than one character have spaces; otherwise ask."""
    longer = [(n, line) for n, line in numbered_lines(text) if len(line) > 1 and line != EMPTY_WORD]
    unspaced = [(n, line) for n, line in longer if len(line.split()) == 1]
    if 2 * len(unspaced) > len(longer):
        number, line = unspaced[0]
        raise FormatError(
            f"{brief(line)} could be one token or {len(line)} characters; {_ASK}", number
        )
    if len(longer) > 1 and all(_WORD_AND_NUMBER.fullmatch(line) for _, line in longer[1:]):
        cause = "each line ends in a number, as in a table of counts; if these are words"
        raise FormatError(f"{cause}, {_ASK}", longer[1][0])
    for pattern, sign in _SIGNS_OF_A_TABLE:
        if 2 * len(found := [n for n, line in longer if pattern.fullmatch(line)]) > len(longer):
            raise FormatError(
                f"the lines {sign}, as in a table; if that is meant, {_ASK}", found[0]
            )
    return read_tokens(text)
