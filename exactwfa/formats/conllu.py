"""Sentences of a CoNLL-U treebank, as words over one column."""

from __future__ import annotations

import re

from exactwfa.automata.words import Word, to_words
from exactwfa.errors import FormatError, brief, require_choice

COLUMNS = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7}
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword range or an empty node


def looks_like(text: str) -> bool:
    first = re.search(r"^[^#\s].*", text, re.MULTILINE)
    return bool(first and re.match(r"[01]([-.]\d+)?(\t[^\t]*){9}", first[0]))


def read(text: str, column: str) -> list[Word]:
    require_choice(column, COLUMNS, "column")
    sentences: list[list[str]] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        fields = line.split("\t")
        if len(fields) != 10 or not all(fields):
            raise FormatError(
                f"expected 10 fields between tabs, got {sum(map(bool, fields))}", number
            )
        if fields[0] == "1":
            sentences.append([])
        elif _NOT_A_WORD.fullmatch(fields[0]):
            continue
        elif not sentences or fields[0] != str(len(sentences[-1]) + 1):
            raise FormatError(f"the word number {brief(fields[0])} is out of sequence", number)
        sentences[-1].append(fields[COLUMNS[column]].strip() or "_")
    return to_words(sentences)
