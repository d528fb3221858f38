"""`load` and `save`, and the registry of the formats that they know."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from exactwfa.automata.wfa import WFA, checked
from exactwfa.errors import FormatError, allow_choice, brief, require_choice
from exactwfa.formats import (
    arpa,
    att,
    daut,
    native,
    npz,
    packed,
    pautomac,
    samples,
    splearn,
    walnut,
    word_files,
)
from exactwfa.formats.tables import UNSPECIFIED, Layout
from exactwfa.formats.text_files import in_file, numbered_lines, read_text, write_files
from exactwfa.formats.word_files import WORD_FORMATS
from exactwfa.kernels.construct import prefix_tree
from exactwfa.kernels.expression import from_expression
from exactwfa.kernels.representation import Representation, require_rational, require_scalar
from exactwfa.linalg.prime_field import field_of
from exactwfa.types import FilePath

if TYPE_CHECKING:
    from exactwfa.compression import Description, QuantizedAutomaton, QuantizedBackoffModel
    from exactwfa.ngrams import BackoffModel
    from exactwfa.ngrams.tables import Tables

Saved: TypeAlias = "BackoffModel | WFA | QuantizedAutomaton | QuantizedBackoffModel | Description"

# The top of a file shows its format, so a large file is not scanned for it.
_TELLING_CHARACTERS = 100_000
_TELLING_LINES = 50


@dataclass
class Source:
    """A file to read, and what the user has said about it."""

    path: FilePath
    weights: str | None = None
    dialect: str | None = None
    acceptor: bool | None = None
    symbols: FilePath | None = None
    column: str = "upos"
    layout: Layout = UNSPECIFIED
    empty_arcs: bool = False
    modulus: int | None = None  # an expression is read modulo it, and any other model is reduced

    @cached_property
    def text(self) -> str:
        return read_text(self.path)


class Format(NamedTuple):
    read: Callable[[Source], Representation]
    looks_like: Callable[[list[str]], bool] | None = None  # given the first lines
    suffix: str = ""  # several are separated by spaces; such a file is never taken for a table
    write: Callable[..., str | bytes] | None = None
    holds_vectors: bool = False  # several inputs or outputs
    holds_any_field: bool = False  # and not only rational weights


def _read_att(s: Source) -> Representation:
    names = None if s.symbols is None else att.load_symbols(s.symbols)
    return att.read(s.text, s.weights, s.acceptor, names, s.dialect, s.empty_arcs)


def _is_json(lines: list[str]) -> bool:
    return lines[0].startswith("{")


def _read_json(s: Source) -> Representation:
    """scikit-splearn's files have the same suffix as ours."""
    is_splearn = re.match(r'\s*{\s*"automaton"', s.text)
    return splearn.read(s.text) if is_splearn else native.read(s.text)


def _read_expression(s: Source) -> Representation:
    return from_expression(s.text, field=field_of(s.modulus))


def _count_words(format: str, s: Source) -> Representation:
    if format == "abbadingo":
        return samples.count_accepted(s.text)
    words = word_files.read_words(Path(s.path), s.text, format, s.column, s.layout)
    return prefix_tree(Counter(words))


FORMATS = {  # in the order in which they are tried
    "json": Format(
        _read_json, _is_json, ".json", native.write, holds_vectors=True, holds_any_field=True
    ),
    "splearn": Format(lambda s: splearn.read(s.text), None, "", splearn.write),
    "npz": Format(lambda s: npz.read(s.path), None, ".npz", npz.write, holds_vectors=True),
    "ewz": Format(lambda s: packed.read(Path(s.path).read_bytes()), None, ".ewz", packed.write),
    "pautomac": Format(lambda s: pautomac.read(s.text), pautomac.looks_like),
    "walnut": Format(lambda s: walnut.read(s.text), walnut.looks_like, ".mpl .sage"),
    "dot": Format(lambda s: daut.read(daut.from_dot(s.text), s.weights), daut.looks_like_dot),
    "daut": Format(lambda s: daut.read(s.text, s.weights), daut.looks_like, ".daut", daut.write),
    "att": Format(_read_att, att.looks_like, ".att", att.write),
    "expression": Format(_read_expression, None, ".expr"),
} | {name: Format(partial(_count_words, name), None, x) for name, x in WORD_FORMATS.items()}
WRITABLE_FORMATS = [name for name, format in FORMATS.items() if format.write]


def load(
    path: FilePath,
    format: str | None = None,
    *,
    weights: str | None = None,
    dialect: str | None = None,
    acceptor: bool | None = None,
    symbols: FilePath | None = None,
    column: str = "upos",
    empty_arcs: bool = False,
) -> WFA:
    """Read an automaton. A file of words gives the function that counts them.

    A byte order mark, any line ending, blank lines and trailing spaces are ignored. An error names
    the file, the line and the cause. PRISM's .tra files and ARPA models are refused by name.

    A file of words needs `format`, unless it is a treebank (.conllu or .conllup), or its name has
    ".pautomac." or ".spice." and ends in "train" or "test". An Abbadingo sample counts the words
    with the label 1, or all words if their labels are alike.

    A PAutomaC target is not renormalized. Walnut's ``M_n_1`` is the letter "1", and its
    ``M_i_j_0_1`` is the letter "0_1".

    Parameters
    ----------
    path, format
        The file, and the name of its format if its suffix and its first lines do not show it.
    weights, dialect, acceptor, symbols
        For AT&T text: "costs" or "plain"; "openfst", "hfst" or "foma"; whether an arc has only
        one label; and the path of a symbol table.
    column
        The column of a treebank.
    empty_arcs
        For AT&T text with the shape of a back-off model: its empty arcs are ordinary empty arcs.

    Returns
    -------
    WFA

    Raises
    ------
    FormatError
        If the file is faulty, or can be read in two ways.

    Examples
    --------
    >>> _ = Path("half.att").write_text("0 0 a a 1/2\\n0")
    >>> load("half.att", weights="plain")("aa")
    Fraction(1, 4)
    """
    source = Source(path, weights, dialect, acceptor, symbols, column, empty_arcs=empty_arcs)
    return read_model(source, format)


def read_model(source: Source, format: str | None) -> WFA:
    allow_choice(format, FORMATS, "format")
    att.require_options(source.weights, source.dialect)
    with in_file(source.path):
        f = WFA.from_representation(FORMATS[format or _format_of(source)].read(source))
        return f if source.modulus is None else f.mod(source.modulus)


def _format_of(source: Source) -> str:
    found = format_of_suffix(source.path)
    if found:
        return found
    if packed.looks_like(source.path):
        return "ewz"
    refusal = _refusal(source.path)
    if refusal:
        raise FormatError(refusal)
    top = numbered_lines(source.text[:_TELLING_CHARACTERS])
    lines = [line for _, line in islice(top, _TELLING_LINES)]
    if not lines:
        raise FormatError("the file is empty")
    fits = (name for name, x in FORMATS.items() if x.looks_like and x.looks_like(lines))
    fitting = next(fits, None)
    if fitting == "att" and samples.format_of(source.text):  # whose lines are numbers too
        fitting = None
    found = word_files.format_of(Path(source.path), source.text) or fitting
    if found:
        return found
    advice = f"name one with format= or --format: {', '.join(FORMATS)}"
    raise FormatError(f"the format cannot be told from {brief(lines[0])}; {advice}", 1)


def _refusal(path: FilePath) -> str | None:
    if arpa.looks_like(path):
        return att.IS_ARPA
    return att.IS_PRISM if Path(path).suffix.lower() == ".tra" else None


def read_backoff_tables(path: FilePath) -> "Tables":
    with in_file(path):
        if packed.looks_like(path) or format_of_suffix(path) == "ewz":
            return packed.read_backoff(Path(path).read_bytes())
        return arpa.read(path)


def holds_backoff(path: FilePath) -> bool:
    """Whether this is a back-off model, as ARPA text or packed."""
    return arpa.looks_like(path) or packed.is_backoff(path)


def holds_model(path: FilePath) -> bool:
    """Whether this is a model. Without a suffix, what looks like AT&T text is taken for a table."""
    with suppress(FormatError), in_file(path):
        is_named_so = format_of_suffix(path) or _refusal(path)
        return bool(is_named_so) or _format_of(Source(path)) != "att"
    return False


def holds_own_format(path: FilePath, name: str) -> bool:
    """Whether this is a JSON file of ours with that "format"."""
    with suppress(OSError):
        return bool(re.search(rf'"format"\s*:\s*"{name}"'.encode(), Path(path).read_bytes()))
    return False


def save(
    f: Saved,
    path: FilePath,
    format: str | None = None,
    *,
    weights: str | None = None,
    dialect: str | None = None,
    symbols: FilePath | None = None,
) -> None:
    """Write an automaton to a file, whole or not at all.

    Parameters
    ----------
    f : WFA, or a result of `quantize` or `describe`
        Only such a result can be packed, as "ewz". Any other format holds its automaton.
        A `BackoffModel`, or the result of quantizing one, is written as "arpa" by default.
    path, format
        The format is "json", unless this argument or the suffix names another.
    weights, dialect, symbols
        For AT&T text, as in `load`. A symbol table for OpenFst is written to `symbols`.

    Raises
    ------
    FormatError
        If the format cannot hold f, or the file cannot be written.

    Examples
    --------
    >>> save(WFA.from_expression("<1/2>a"), "half.daut")
    """
    tables = getattr(getattr(f, "model", f), "tables", None)  # of a back-off model
    if tables is not None:
        allow_choice(format, ["arpa", "ewz"], "format of a back-off model")
        with in_file(path):
            format = format or format_of_suffix(path) or "arpa"
            if format == "arpa":
                return arpa.write(tables, path)
            if format != "ewz":
                advice = "save it as .arpa, or save the automaton that to_wfa() gives"
                raise FormatError(f"the format {format} cannot hold a back-off model: {advice}")
    allow_choice(format, WRITABLE_FORMATS, "format to write")
    with in_file(path):
        if format is None and arpa.is_named_so(path):
            raise FormatError("ARPA holds only back-off models: choose a suffix such as .json")
        dialect = "openfst" if dialect is None and symbols is not None else dialect
        contents = [(path, serialized(f, format or format_to_write(path), weights, dialect))]
        if symbols is not None:
            contents.append((symbols, att.write_symbols(_representation(f))))
    write_files(contents)


def format_of_suffix(path: FilePath) -> str | None:
    suffix = Path(path).suffix.lower()
    return next((name for name, format in FORMATS.items() if suffix in format.suffix.split()), None)


def format_to_write(path: FilePath) -> str:
    return "arpa" if arpa.is_named_so(path) else format_of_suffix(path) or "json"


def serialized(
    f: Saved, format: str, weights: str | None = None, dialect: str | None = None
) -> str | bytes:
    require_choice(format, WRITABLE_FORMATS, "format to write")
    att.require_options(weights, dialect)
    if format == "ewz":
        return packed.write(f)
    g = _representation(f)
    write = FORMATS[format].write
    if not FORMATS[format].holds_any_field:
        require_rational(g, f"the format {format}")
    if not FORMATS[format].holds_vectors:
        require_scalar(g, f"the format {format}")
    assert write is not None
    return write(g, weights, dialect) if format == "att" else write(g)


def _representation(f: Saved) -> Representation:
    return checked(getattr(f, "automaton", f)).representation
