"""`load_words`: tell how a file spells its words."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from exactwfa.automata.words import Symbol, Word, require_known, to_alphabet
from exactwfa.collector import without_collector
from exactwfa.errors import FormatError, allow_choice
from exactwfa.formats import conllu, pautomac, word_lists
from exactwfa.formats.text_files import composed, in_file, read_text

WORD_FORMATS = ("tokens", "characters", "pautomac-sample", "conllu")


@without_collector
def load_words(
    path: Any, format: str | None = None, *, alphabet: Any = None, column: str = "upos"
) -> list[Word]:
    """Read a PAutomaC sample, one `column` of a CoNLL-U file, or a list with one word a line.

    A list is split as `format` says ("tokens" or "characters"), or as an `alphabet` requires.
    With neither, lines with spaces are tokens, and lines without are ambiguous.
    """
    allow_choice(format, WORD_FORMATS, "format")
    with in_file(path):
        text = read_text(path)
        if format is None and (Path(path).suffix.lower() == ".conllu" or conllu.looks_like(text)):
            format = "conllu"
        if format is None and is_named_as_sample(Path(path)):
            format = "pautomac-sample"
        symbols = None if alphabet is None else to_alphabet(alphabet)
        words = (
            _unlabelled_words(text, symbols) if format is None else read_words(text, format, column)
        )
        if symbols is not None:
            require_known(words, symbols)
        return words


def _unlabelled_words(text: str, alphabet: tuple[Symbol, ...] | None) -> list[Word]:
    if not pautomac.looks_like_sample(_filled(text)):
        return (
            word_lists.read(composed(text))
            if alphabet is None
            else word_lists.read_over(text, alphabet)
        )
    listed = None
    with suppress(FormatError):
        listed = None if alphabet is None else word_lists.read_over(text, alphabet)
    try:
        sample = pautomac.read_sample(text)
    except FormatError as error:
        if listed is not None:
            return listed
        cause = f"{error.cause} (if this is no PAutomaC sample, name the format tokens)"
        raise FormatError(cause, error.line) from None
    if listed is not None:
        raise FormatError("this is both a list of words and a PAutomaC sample: name the format", 1)
    return sample


def read_words(text: str, format: str, column: str) -> list[Word]:
    text = composed(_filled(text))
    match format:
        case "tokens":
            return word_lists.read_tokens(text)
        case "characters":
            return word_lists.read_characters(text)
        case "conllu":
            return conllu.read(text, column)
        case _:
            return pautomac.read_sample(text)


def is_named_as_sample(path: Path) -> bool:
    return path.name.lower().endswith((".pautomac.train", ".pautomac.test"))


def _filled(text: str) -> str:
    if not text.strip():
        raise FormatError("the file is empty")
    return text
