"""Every error that exactwfa raises on purpose."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager


class ExactWFAError(Exception):
    """The base of every error that the library raises on purpose.

    Examples
    --------
    >>> import exactwfa as ew
    >>> issubclass(ew.LimitError, ew.ExactWFAError)
    True
    """


class InputError(ExactWFAError, ValueError):
    """An argument or a file does not describe what it should.

    `where` is the path of keys and indices to the faulty part of a nested argument.

    Examples
    --------
    >>> import exactwfa as ew
    >>> ew.WFA([1], {"a": [["x"]]}, [1])
    Traceback (most recent call last):
    exactwfa.errors.InputError: transitions['a'][0][0]: 'x' is not a rational number
    """

    where: tuple[str | int, ...] = ()

    def __str__(self) -> str:
        if not self.where:
            return super().__str__()
        name, *indices = self.where
        return f"{name}{''.join(f'[{brief(i)}]' for i in indices)}: {super().__str__()}"


class FormatError(InputError):
    """A file cannot be read in its format, or a value cannot be written in it.

    Parameters
    ----------
    cause : str
    line : int, optional
    path : str, optional
        All three are also attributes.

    Examples
    --------
    >>> import exactwfa as ew
    >>> print(ew.FormatError("expected a weight", 3, "model.att"))
    model.att, line 3: expected a weight
    """

    def __init__(self, cause: str, line: int | None = None, path: str | None = None) -> None:
        super().__init__(cause, line, path)
        self.cause, self.line, self.path = cause, line, path

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.cause}" if place else self.cause


class IncompleteBasisError(InputError):
    """A Hankel block is too small to realize.

    Parameters
    ----------
    message : str
    word : tuple of symbols
        The word to add to the block. It is also an attribute.
    side : {"prefix", "suffix"}
        Where to add it. It is also an attribute.

    Examples
    --------
    >>> import exactwfa as ew
    >>> try:
    ...     ew.realize(ew.hankel(ew.WFA.from_words({"a": 1}), ["", "a"], [""]))
    ... except ew.IncompleteBasisError as error:
    ...     print(error.side, error.word)
    suffix ('a',)
    """

    def __init__(self, message: str, word: tuple[str | int, ...], side: str) -> None:
        super().__init__(message, word, side)
        self.word, self.side = word, side

    def __str__(self) -> str:
        return str(self.args[0])


class DivergenceError(InputError):
    """An infinite sum (a total, a star, a loop of empty transitions) has no value.

    Examples
    --------
    >>> import exactwfa as ew
    >>> try:
    ...     ew.WFA.from_expression("(<2>a)*").total()
    ... except ew.DivergenceError:
    ...     print("no total")
    no total
    """


class LimitError(InputError):
    """The job is past one of the limits in `exactwfa.limits`.

    Examples
    --------
    >>> import exactwfa as ew
    >>> try:
    ...     ew.words_up_to("ab", 100)
    ... except ew.LimitError:
    ...     print("too many")
    too many
    """


class FileLimitError(FormatError, LimitError):
    """A file describes something past a limit."""


class NotFittedError(InputError, AttributeError):
    """A learner was asked for its model before `fit`.

    Examples
    --------
    >>> import exactwfa as ew
    >>> issubclass(NotFittedError, ew.InputError)
    True
    """


class UndecidedError(ExactWFAError):
    """Two enclosures still overlap at the highest precision, so they cannot be compared.

    Examples
    --------
    >>> import exactwfa as ew
    >>> root = ew.Enclosure.of(2).sqrt()
    >>> try:
    ...     root * root == 2
    ... except ew.UndecidedError:
    ...     print("undecided")
    undecided
    """


class RoundingWarning(UserWarning):
    """A file format forced weights to be rounded.

    Examples
    --------
    >>> import exactwfa as ew
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     ew.save(ew.WFA(["1/3"], {"a": [[1]]}, [1]), "third.att", weights="costs")
    >>> caught[0].category is ew.RoundingWarning
    True
    """


@contextmanager
def inside(*keys: str | int) -> Iterator[None]:
    """Mark input errors raised in the block as lying under `keys` of a nested argument."""
    try:
        yield
    except InputError as error:
        error.where = (*keys, *error.where)
        raise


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


def mixed_fields(first: str, second: str, advice: str = "") -> InputError:
    return InputError(f"weights in {first} cannot be combined with weights in {second}{advice}")
