"""The ARPA format of back-off n-gram models: how such a file is recognized, opened and packed.

`arpa_reading` and `arpa_writing` hold the grammar. They load NumPy, so they are imported late.
"""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from exactwfa.errors import FormatError
from exactwfa.formats import att
from exactwfa.formats.text_files import in_file, numbered_lines, write_files
from exactwfa.types import FilePath

if TYPE_CHECKING:
    from exactwfa.ngrams.tables import Tables

_NAME = re.compile(r"\.[qi]?arpa(\.(gz|bz2|xz))?$", re.IGNORECASE)
_HEADER = re.compile(r"^[ \t]*\\data\\\s+ngram[ \t]", re.MULTILINE)
_TELLING_CHARACTERS = 100_000  # the comment above the header is shorter than this
_TELLING_LINES = 50
_UNPACKERS = {b"\x1f\x8b": gzip, b"\xfd7zXZ": lzma, b"BZh": bz2}
# At quick levels: the highest take many times as long, for a little less room.
_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": lambda data: gzip.compress(data, compresslevel=4, mtime=0),
    ".xz": lambda data: lzma.compress(data, preset=1),
    ".bz2": bz2.compress,
}
_IRSTLM_ADVICE = "compile-lm --text=yes writes ARPA"
_OTHER_FORMATS = {  # by how they begin
    r"mmap lm ": "KenLM's binary format: use the ARPA file that it was built from",
    r"Trie Language Model|.{4}Darpa Trigram LM": (
        "Sphinx's binary format: sphinx_lm_convert -ofmt arpa writes ARPA"
    ),
    r"\s*qARPA\b|Qblmt": "IRSTLM's quantized format (qARPA): use the ARPA file that it came from",
    r"\s*iARPA\b": f"IRSTLM's intermediate format (iARPA): {_IRSTLM_ADVICE}",
    r"blmt": f"IRSTLM's binary format: {_IRSTLM_ADVICE}",
    "\udcd6\udcfd\udcb2~": "OpenFst's binary format: OpenGrm's ngramprint --ARPA writes ARPA",
}


def is_named_so(path: FilePath) -> bool:
    return bool(_NAME.search(Path(path).name))


def looks_like(path: FilePath) -> bool:
    """By its name, or else by its first lines."""
    if is_named_so(path):
        return True
    with suppress(OSError, FormatError):
        if Path(path).is_file():  # a pipe can be read only once
            with _opened(path) as text:
                return bool(_HEADER.search(text.read(_TELLING_CHARACTERS)))
    return False


def read(path: FilePath) -> Tables:
    from exactwfa.formats.arpa_reading import read_tables

    with in_file(path), _opened(path) as text:
        top = text.read(_TELLING_CHARACTERS)
        _require_arpa(top)
        return read_tables(top, text)


def serialized(tables: Tables, path: FilePath) -> bytes:
    """The suffix says whether the file is compressed."""
    from exactwfa.formats.arpa_writing import text_of

    with in_file(path):
        pack = _PACKERS.get(Path(path).suffix.lower(), bytes)
        return pack(text_of(tables))


def write(tables: Tables, path: FilePath) -> None:
    write_files([(path, serialized(tables, path))])


@contextmanager
def _opened(path: FilePath) -> Iterator[IO[str]]:
    """Bytes that are not UTF-8 come as surrogates, so that the reader can name their line."""
    with open(path, "rb") as file:
        stream: IO[bytes] = file
        for magic, library in _UNPACKERS.items():
            if file.peek(len(magic)).startswith(magic):
                stream = cast("IO[bytes]", library.open(file))
        try:
            with io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape") as text:
                yield text
        except EOFError:
            raise FormatError("the compressed file is cut short") from None
        except (gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise FormatError(f"the compressed file is damaged ({error})") from None


def _require_arpa(top: str) -> None:
    for beginning, name in _OTHER_FORMATS.items():
        if re.match(beginning, top, re.DOTALL):
            raise FormatError(f"this is not ARPA but {name}", 1)
    if re.search(r"^[ \t]*\\data\\[ \t]*$", top, re.MULTILINE):
        return
    lines = [line for _, line in numbered_lines(top)]
    if not lines:
        raise FormatError("the file is empty")
    if "\0" in top:
        raise FormatError("this is not UTF-8 text, as an ARPA file is", 1)
    if att.looks_like(lines[:_TELLING_LINES]):
        advice = "for a model of OpenGrm, ngramprint --ARPA writes ARPA"
        raise FormatError(f"this is not ARPA but an automaton in AT&T text: {advice}", 1)
    raise FormatError("this is not an ARPA file: it has no line \\data\\ near the top", 1)
