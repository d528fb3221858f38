"""Every error that exactwfa raises on purpose."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager


class ExactWFAError(Exception):
    """Base of every error raised on purpose."""


class InputError(ExactWFAError, ValueError):
    """An argument or a file does not describe what it should.

    `where` is the path of keys and indices to the faulty part of a nested argument.
    """

    where: tuple[str | int, ...] = ()

    def __str__(self) -> str:
        if not self.where:
            return super().__str__()
        name, *indices = self.where
        return f"{name}{''.join(f'[{brief(i)}]' for i in indices)}: {super().__str__()}"


class FormatError(InputError):
    """A file cannot be read in its format, or a value cannot be written in it."""

    def __init__(self, cause: str, line: int | None = None, path: str | None = None) -> None:
        super().__init__(cause, line, path)
        self.cause, self.line, self.path = cause, line, path

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.cause}" if place else self.cause


class IncompleteBasisError(InputError):
    """A Hankel block is too small to realize: add `word` as a `side` ("prefix" or "suffix")."""

    def __init__(self, message: str, word: tuple[str | int, ...], side: str) -> None:
        super().__init__(message, word, side)
        self.word, self.side = word, side

    def __str__(self) -> str:
        return str(self.args[0])


class DivergenceError(InputError):
    """An infinite sum (a total, a star, a loop of empty transitions) has no value."""


class LimitError(InputError):
    """The job is past one of the limits in `exactwfa.limits`."""


class FileLimitError(FormatError, LimitError):
    """A file describes something past a limit."""


class NotFittedError(InputError, AttributeError):
    """A learner was asked for its model before `fit`."""


class UndecidedError(ExactWFAError):
    """Two enclosures still overlap at the highest precision, so they cannot be compared."""


class RoundingWarning(UserWarning):
    """A file format forced weights to be rounded."""


class inside:
    """Mark input errors raised in the block as lying under `keys` of a nested argument."""

    def __init__(self, *keys: str | int) -> None:
        self._keys = keys

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            error.where = (*self._keys, *error.where)


@contextmanager
def on_line(line: int | None) -> Iterator[None]:
    """Report input errors raised in the block as faults of a file, on this line."""
    try:
        yield
    except FormatError:
        raise
    except InputError as error:
        raise at_line(error, line) from None


def at_line(error: InputError, line: int | None) -> FormatError:
    return (FileLimitError if isinstance(error, LimitError) else FormatError)(str(error), line)


def brief(value: object) -> str:
    """A `repr` short enough for a message, whatever the size of the value."""
    try:
        return reprlib.repr(value)
    except ValueError:  # an integer past Python's limit on digits
        return f"<a very long {type(value).__name__}>"


def require_choice(value: object, choices: Collection[str], what: str) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"the {what} is one of {', '.join(choices)}; not {brief(value)}")


def allow_choice(value: object, choices: Collection[str], what: str) -> None:
    """None stands for the default."""
    if value is not None:
        require_choice(value, choices, what)


def to_count(value: object, what: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{what} is a whole number from {least} up, not {brief(value)}")
    return int(value)
