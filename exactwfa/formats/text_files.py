"""Text in and out: UTF-8, numbered lines, and writes that are all or nothing."""

from __future__ import annotations

import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from exactwfa.errors import FormatError, InputError, brief, on_line

Row = TypeVar("Row")


@contextmanager
def in_file(path: Any) -> Iterator[None]:
    """Name the file in every input error, or failure to open it, that the block raises."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected the path of a file, got {brief(path)}")
    try:
        with on_line(None):
            yield
    except FormatError as error:
        raise type(error)(error.cause, error.line, error.path or str(path)) from None
    except OSError as error:
        raise FormatError(error.strerror or str(error), None, str(path)) from error


def read_text(path: Any) -> str:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError("this is not UTF-8 text: save the file as UTF-8", line) from None
    if "\0" in text:
        raise FormatError("this is not UTF-8 text (it holds NUL bytes): save the file as UTF-8")
    return text.replace("\n\ufeff", "\n")  # where files were joined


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
        for number, row in rows:
            reached = number
            yield row

    try:
        yield each()
    except InputError:
        with on_line(reached):
            raise


def whole_number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise InputError(f"{what} must be a whole number from 0 up, not {brief(text)}")
    return int(text)


def write_files(contents: Iterable[tuple[Any, str | bytes]]) -> None:
    """Replace files only once all of them are written in full."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents:
            with in_file(path):
                data = _encoded(content)
                if Path(path).exists() and not Path(path).is_file():  # such as /dev/stdout
                    Path(path).write_bytes(data)
                    continue
                target = Path(path).resolve()
                if target in drafts.values():
                    raise FormatError("two results would go here: each needs a file of its own")
                draft = target.with_name(f".{uuid.uuid4().hex}.part")
                drafts[draft] = target
                draft.write_bytes(data)
                if target.exists():
                    shutil.copymode(target, draft)
        for draft, target in drafts.items():
            with in_file(target):
                draft.replace(target)
    finally:
        for draft in drafts:
            if draft.exists():
                draft.unlink()


def _encoded(content: str | bytes) -> bytes:
    try:
        return content if isinstance(content, bytes) else content.encode()
    except UnicodeEncodeError:
        raise FormatError("a symbol is not valid Unicode") from None
