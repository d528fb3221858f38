"""Text in and out: UTF-8, numbered lines, and writes that are all or nothing."""

import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from exactwfa.errors import FormatError, InputError, brief, on_line
from exactwfa.types import FilePath

Row = TypeVar("Row")
_BINARY_SUFFIXES = ".ewz .pdf .png .jpg .jpeg .docx .xlsx .zip .gz .npy .npz .pkl .pt .mat .fst"
_ADVICE_FOR_SUFFIXES = {
    ".xlsx .xlsm .xlsb .xls .ods .numbers": "this is a workbook: save the sheet as CSV (UTF-8)",
    ".gz .bz2 .xz .zst .zip .7z .tgz": "this file is compressed: unpack it first",
}
_MOST_DIGITS = 18  # so that a whole number fits in 64 bits


@contextmanager
def in_file(path: FilePath) -> Iterator[None]:
    """Name the file in every input error, or failure to open it, that the block raises."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected the path of a file, got {brief(path)}")
    try:
        with on_line(None):
            yield
    except FormatError as error:
        raise type(error)(error.cause, error.line, error.path or str(path)) from None
    except BrokenPipeError:
        raise  # the reader has left, which is no fault of the file
    except OSError as error:
        raise FormatError(error.strerror or str(error), None, str(path)) from error


def read_text(path: FilePath) -> str:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _not_text(path, "this is not UTF-8 text", line) from None
    if "\0" in text:
        raise _not_text(path, "this is not UTF-8 text (it holds NUL bytes)")
    return text.replace("\n\ufeff", "\n")  # where files were joined


def _not_text(path: FilePath, cause: str, line: int | None = None) -> FormatError:
    for suffixes, advice in _ADVICE_FOR_SUFFIXES.items():
        if Path(path).suffix.lower() in suffixes.split():
            return FormatError(advice)
    return FormatError(f"{cause}: save the file as UTF-8", line)


def composed(text: str) -> str:
    """For natural language: an accent is the same however it was typed."""
    return unicodedata.normalize("NFC", text)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped."""
    stripped = map(str.strip, text.split("\n"))
    return ((number, line) for number, line in enumerate(stripped, 1) if line)


@contextmanager
def naming_lines(rows: Iterable[tuple[int, Row]]) -> Iterator[Iterator[Row]]:
    """Go through numbered rows. An input error in the block names the line last reached."""
    reached = None

    def each() -> Iterator[Row]:
        nonlocal reached
        for reached, row in rows:  # noqa: B007
            yield row

    try:
        yield each()
    except InputError:
        with on_line(reached):
            raise


def whole_number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS):
        raise InputError(f"{what} must be a whole number from 0 up, not {brief(text)}")
    return int(text)


def write_files(contents: Iterable[tuple[FilePath, str | bytes]]) -> None:
    """Replace files only once all of them are written in full."""
    drafts: dict[Path, Path] = {}
    streams = []
    try:
        for path, content in contents:
            with in_file(path):
                data = _encoded(content, Path(path).suffix)
                stream = stream_behind(Path(path))
                if stream is not None:
                    streams.append((path, stream, data))
                    continue
                target = Path(path).resolve()
                if target in drafts.values():
                    raise FormatError("two results would go here: each needs a file of its own")
                draft = target.with_name(f".{uuid.uuid4().hex}.part")
                drafts[draft] = target
                draft.write_bytes(data)
                if target.exists():
                    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
                        raise FormatError("the file is read-only")
                    shutil.copymode(target, draft)
        for path, stream, data in streams:
            with in_file(path), open(stream, "wb", closefd=isinstance(stream, Path)) as file:
                file.write(data)
        for draft, target in drafts.items():
            with in_file(target):
                draft.replace(target)
    finally:
        for draft in drafts:
            with suppress(OSError):  # it was renamed, or could never be made
                draft.unlink()


def stream_behind(path: Path) -> Path | int | None:
    """A device, a pipe or an open descriptor, which is written to and never replaced."""
    try:
        path.stat()  # which refuses a loop of links
    except FileNotFoundError:
        return None
    link = path
    while link.parent.resolve() != Path("/dev/fd").resolve():  # where /dev/stdout leads
        if not link.is_symlink():
            return None if path.is_file() else path
        link = link.parent / link.readlink()
    return int(link.name)


def _encoded(content: str | bytes, suffix: str) -> bytes:
    if isinstance(content, str) and suffix.lower() in _BINARY_SUFFIXES.split():
        raise FormatError(f"the result is text, and not a {suffix} file: choose another suffix")
    try:
        return content if isinstance(content, bytes) else content.encode()
    except UnicodeEncodeError:
        raise FormatError("a symbol is not valid Unicode") from None
