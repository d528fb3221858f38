"""Sentences of a CoNLL-U or CoNLL-U Plus treebank, as words over one column."""

import re

from exactwfa.errors import FormatError, brief, require_choice
from exactwfa.kernels.words import Word, to_words

_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_DECLARED = re.compile(r"(?m)^[^\S\n]*#\s*global\.columns\s*=(.*)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword range or an empty node
_TOP_CHARACTERS = 10_000  # the columns are declared at the top of a file


def looks_like(text: str) -> bool:
    first = re.search(r"^[^#\s].*", text, re.MULTILINE)
    has_ten_fields = first and re.match(r"[01][-.\d]*(\t[^\t]*){9}", first[0])
    return bool(_DECLARED.match(text) or has_ten_fields)


def read(text: str, column: str) -> list[Word]:
    declared = _DECLARED.search(text[:_TOP_CHARACTERS])
    names = (declared[1] if declared else _COLUMNS).lower().split()
    column = str(column).lower()
    require_choice(column, names, "column")
    sentences: list[list[str]] = [[]]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line and "id" not in names:
            sentences.append([])
        if not line or (line.startswith("#") and (names[0] == "id" or "\t" not in line)):
            continue
        fields = line.split("\t")
        if len(fields) != len(names) or not all(fields):
            cause = f"expected {len(names)} fields between tabs, got {sum(map(bool, fields))}"
            raise FormatError(cause, number)
        place = fields[names.index("id")] if "id" in names else None
        if place == "1":
            sentences.append([])
        elif place and _NOT_A_WORD.fullmatch(place):
            continue
        elif place and place != str(len(sentences[-1]) + 1):
            raise FormatError(f"the word number {brief(place)} is out of sequence", number)
        sentences[-1].append(fields[names.index(column)].strip() or "_")
    return to_words(filter(None, sentences))
