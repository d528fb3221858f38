"""`load`, `save` and `load_words`: tell a file's format, and hand it to that format's module."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from exactwfa.automata.construct import prefix_tree
from exactwfa.automata.expression import from_expression
from exactwfa.automata.representation import require_rational, require_scalar
from exactwfa.automata.wfa import WFA, record, wrap
from exactwfa.automata.words import Symbol, Word, require_known, to_alphabet
from exactwfa.collector import without_collector
from exactwfa.errors import FormatError, brief, require_choice
from exactwfa.formats import arrays, att, conllu, daut, native, pautomac, walnut, word_lists
from exactwfa.formats.text_files import composed, in_file, numbered_lines, read_text, write_files

WORD_FORMATS = ("tokens", "characters", "pautomac-sample", "conllu")
MODEL_FORMATS = (
    "json",
    "pautomac",
    "daut",
    "walnut",
    "att",
    "splearn",
    "npz",
    "expression",
    *WORD_FORMATS,
)
WRITABLE_FORMATS = ("json", "daut", "att", "splearn", "npz")
WEIGHT_KINDS = ("costs", "plain")
_SUFFIXES = {
    ".json": "json",
    ".daut": "daut",
    ".mpl": "walnut",
    ".sage": "walnut",
    ".att": "att",
    ".npz": "npz",
    ".expr": "expression",
    ".conllu": "conllu",
}


@without_collector
def load(
    path: Any,
    format: str | None = None,
    *,
    weights: str | None = None,
    acceptor: bool = False,
    symbols: Any = None,
    column: str = "upos",
) -> WFA:
    """Read an automaton. A file of words gives the function that counts them.

    For AT&T text, `weights` is "costs" or "plain", `acceptor` says that arcs have one label,
    and `symbols` is the path of a symbol table. `column` is that of a CoNLL-U file.
    """
    require_choice(format, MODEL_FORMATS, "format")
    require_choice(weights, WEIGHT_KINDS, "kind of weights")
    with in_file(path):
        if (format or format_of_name(path)) == "npz":
            return wrap(arrays.read_npz(path))
        text = read_text(path)
        match format or _model_format(Path(path), text):
            case "json":
                return wrap(native.read(text))
            case "splearn":
                return wrap(arrays.read_splearn(text))
            case "pautomac":
                return wrap(pautomac.read_model(text))
            case "daut":
                return wrap(daut.read(text, weights))
            case "walnut":
                return wrap(walnut.read(text))
            case "att":
                return wrap(att.read(text, weights, acceptor, _symbol_table(symbols)))
            case "expression":
                return wrap(from_expression(text))
            case word_format:
                return wrap(prefix_tree(Counter(_words(text, word_format, column))))


def holds_model(path: Any) -> bool:
    """Whether this is a model and not a table. The two look alike as AT&T text without a suffix."""
    if Path(path).suffix.lower() in _SUFFIXES:
        return True
    with in_file(path):
        text = read_text(path)
    with suppress(FormatError):
        return _model_format(Path(path), text) != "att"
    return False


def holds_own_format(path: Any, name: str) -> bool:
    """Whether this is a JSON file of ours with that "format"."""
    with suppress(OSError):
        return bool(re.search(rf'"format"\s*:\s*"{name}"'.encode(), Path(path).read_bytes()))
    return False


def _model_format(path: Path, text: str) -> str:
    if re.match(r'\s*\{\s*"automaton"', text):
        return "splearn"
    if known := _SUFFIXES.get(path.suffix.lower()):
        return known
    lines = [line for _, line in islice(numbered_lines(text[:100_000]), 50)]
    if not lines:
        raise FormatError("the file is empty")
    for name, fits in (
        ("json", lines[0].startswith("{")),
        ("pautomac", any(map(pautomac.looks_like_model, lines))),
        ("walnut", walnut.looks_like(lines)),
        ("daut", daut.looks_like(lines)),
        ("conllu", conllu.looks_like(text)),
        ("pautomac-sample", _is_named_as_sample(path)),
        ("att", att.looks_like(lines) and not pautomac.looks_like_sample(text)),
    ):
        if fits:
            return name
    advice = f"name one with format= or --format: {', '.join(MODEL_FORMATS)}"
    raise FormatError(f"the format cannot be told from {brief(lines[0])}; {advice}", 1)


def _is_named_as_sample(path: Path) -> bool:
    return path.name.lower().endswith((".pautomac.train", ".pautomac.test"))


def _symbol_table(path: Any) -> dict[str, str] | None:
    if path is None:
        return None
    with in_file(path):
        return att.read_symbols(read_text(path))


@without_collector
def load_words(
    path: Any, format: str | None = None, *, alphabet: Any = None, column: str = "upos"
) -> list[Word]:
    """Read a PAutomaC sample, one `column` of a CoNLL-U file, or a list with one word a line.

    A list is split as `format` says ("tokens" or "characters"), or as an `alphabet` requires.
    With neither, lines with spaces are tokens, and lines without are ambiguous.
    """
    require_choice(format, WORD_FORMATS, "format")
    with in_file(path):
        text = read_text(path)
        if format is None and (Path(path).suffix.lower() == ".conllu" or conllu.looks_like(text)):
            format = "conllu"
        if format is None and _is_named_as_sample(Path(path)):
            format = "pautomac-sample"
        symbols = None if alphabet is None else to_alphabet(alphabet)
        words = _unlabelled_words(text, symbols) if format is None else _words(text, format, column)
        if symbols is not None:
            require_known(words, symbols)
        return words


def _unlabelled_words(text: str, alphabet: tuple[Symbol, ...] | None) -> list[Word]:
    if not pautomac.looks_like_sample(text):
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


def _words(text: str, format: str, column: str) -> list[Word]:
    text = composed(text)
    match format:
        case "tokens":
            return word_lists.read_tokens(text)
        case "characters":
            return word_lists.read_characters(text)
        case "conllu":
            return conllu.read(text, column)
        case _:
            return pautomac.read_sample(text)


def save(
    f: WFA, path: Any, format: str | None = None, *, weights: str | None = None, symbols: Any = None
) -> None:
    """Write an automaton, all or nothing: as JSON, unless `format` or the suffix says otherwise.

    For AT&T text, `weights` is "costs" or "plain", and a symbol table goes to the path `symbols`.
    """
    with in_file(path):
        contents = [(path, serialized(f, format or format_of_name(path), weights))]
        if symbols is not None:
            contents.append((symbols, att.write_symbols(record(f))))
    write_files(contents)


def format_of_name(path: Any) -> str:
    return _SUFFIXES.get(Path(path).suffix.lower(), "json")


@without_collector
def serialized(f: WFA, format: str, weights: str | None = None) -> str | bytes:
    require_choice(format, WRITABLE_FORMATS, "format to write")
    require_choice(weights, WEIGHT_KINDS, "kind of weights")
    if format == "json":
        return native.write(record(f))
    require_rational(record(f), f"the format {format}")
    if format == "npz":
        return arrays.write_npz(record(f))
    require_scalar(record(f), f"the format {format}")
    if format == "splearn":
        return arrays.write_splearn(record(f))
    return daut.write(record(f)) if format == "daut" else att.write(record(f), weights)
