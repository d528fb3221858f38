"""A cursor over one piece of text, for small parsers whose errors show a caret."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from exactwfa.errors import InputError, LimitError, brief
from exactwfa.limits import MAX_NESTING

_SPACE = re.compile(r"\s*")


class Scanner:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"expected text, got {brief(text)}")
        self._text = text
        self._place = 0
        self._depth = 0

    def place(self) -> int:
        """Skip spaces, and tell where the next token starts."""
        self._place = _SPACE.match(self._text, self._place).end()  # type: ignore[union-attr]
        return self._place

    def rest(self) -> str:
        return self._text[self.place() :]

    def sees(self, token: str) -> bool:
        return self._text.startswith(token, self.place())

    def take(self, token: str) -> bool:
        found = self.sees(token)
        self._place += len(token) if found else 0
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._text, self.place())
        if found:
            self._place = found.end()
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.error(f"expected {token!r}")

    def expect_end(self) -> None:
        if self.place() < len(self._text):
            raise self.error(f"unexpected {self._text[self._place]!r}")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.error(f"brackets are nested more than {MAX_NESTING} deep", LimitError)
        yield
        self._depth -= 1

    @contextmanager
    def blaming(self, place: int) -> Iterator[None]:
        """Point errors of meaning, raised in the block, at an earlier token.

        If another scanner read the text that starts there, its error keeps its own place.
        """
        try:
            yield
        except InputError as error:
            cause, offset = vars(error).get("located", (str(error).partition("\n")[0], 0))
            self._place = place + offset
            moved = self.error(cause)
            error.args = moved.args
            vars(error).update(vars(moved))
            raise

    def error(self, cause: str, kind: type[InputError] = InputError) -> InputError:
        place = self.place()
        before = self._text[:place].split("\n")
        after = self._text[place:].partition("\n")[0]
        line = f"line {len(before)}, " if "\n" in self._text.strip() else ""
        shown = before[-1][-60:].replace("\t", " ")
        caret = f"\n  {shown}{after[:30]}\n  {' ' * len(shown)}^"
        error = kind(f"{cause}, at {line}column {len(before[-1]) + 1}{caret}")
        vars(error)["located"] = cause, place
        return error
