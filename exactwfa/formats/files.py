"""`load` and `save`: tell a file's format, and hand it to that format's module."""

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
from exactwfa.collector import without_collector
from exactwfa.errors import FormatError, allow_choice, brief, require_choice
from exactwfa.formats import att, conllu, daut, native, npz, pautomac, splearn, walnut
from exactwfa.formats.text_files import in_file, numbered_lines, read_text, write_files
from exactwfa.formats.word_files import WORD_FORMATS, is_named_as_sample, read_words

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
    allow_choice(format, MODEL_FORMATS, "format")
    allow_choice(weights, WEIGHT_KINDS, "kind of weights")
    with in_file(path):
        if (format or format_of_suffix(path)) == "npz":
            return wrap(npz.read(path))
        text = read_text(path)
        match format or _model_format(Path(path), text):
            case "json":
                return wrap(native.read(text))
            case "splearn":
                return wrap(splearn.read(text))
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
                return wrap(prefix_tree(Counter(read_words(text, word_format, column))))


def holds_model(path: Any) -> bool:
    """Whether this is a model and not a table. The two look alike as AT&T text without a suffix."""
    if format_of_suffix(path):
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
    if known := format_of_suffix(path):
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
        ("pautomac-sample", is_named_as_sample(path)),
        ("att", att.looks_like(lines) and not pautomac.looks_like_sample(text)),
    ):
        if fits:
            return name
    advice = f"name one with format= or --format: {', '.join(MODEL_FORMATS)}"
    raise FormatError(f"the format cannot be told from {brief(lines[0])}; {advice}", 1)


def _symbol_table(path: Any) -> dict[str, str] | None:
    if path is None:
        return None
    with in_file(path):
        return att.read_symbols(read_text(path))


def save(
    f: WFA, path: Any, format: str | None = None, *, weights: str | None = None, symbols: Any = None
) -> None:
    """Write an automaton, all or nothing: as JSON, unless `format` or the suffix says otherwise.

    For AT&T text, `weights` is "costs" or "plain", and a symbol table goes to the path `symbols`.
    """
    allow_choice(format, WRITABLE_FORMATS, "format to write")
    with in_file(path):
        contents = [(path, serialized(f, format or format_to_write(path), weights))]
        if symbols is not None:
            contents.append((symbols, att.write_symbols(record(f))))
    write_files(contents)


def format_of_suffix(path: Any) -> str | None:
    return _SUFFIXES.get(Path(path).suffix.lower())


def format_to_write(path: Any) -> str:
    return format_of_suffix(path) or "json"


@without_collector
def serialized(f: WFA, format: str, weights: str | None = None) -> str | bytes:
    require_choice(format, WRITABLE_FORMATS, "format to write")
    allow_choice(weights, WEIGHT_KINDS, "kind of weights")
    if format == "json":
        return native.write(record(f))
    require_rational(record(f), f"the format {format}")
    if format == "npz":
        return npz.write(record(f))
    require_scalar(record(f), f"the format {format}")
    if format == "splearn":
        return splearn.write(record(f))
    return daut.write(record(f)) if format == "daut" else att.write(record(f), weights)
