"""From an argument to a model: a file, or an expression."""

import os
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from exactwfa.automata.wfa import WFA
from exactwfa.cli.options import (
    PATH,
    choice_option,
    column_option,
    modulus_option,
    require_absent,
    table_options,
)
from exactwfa.errors import InputError
from exactwfa.formats.att import DIALECTS, WEIGHT_KINDS
from exactwfa.formats.files import FORMATS, Source, format_of_suffix, holds_backoff, read_model
from exactwfa.formats.tables import Layout
from exactwfa.formats.word_files import load_words
from exactwfa.types import Word

_OPERATOR = re.compile(r"[<⟨*\N{ASTERISK OPERATOR}+(\[&?{]|^\\[ez]$")
_FILE_NAME = re.compile(r"/|[\w)\]]\.[A-Za-z]+$|^\w+ ?[(\[]\d+[)\]]$")


class Reader(NamedTuple):
    """Called on an argument, it gives the model. Its fields are the options of `load`."""

    format: str | None = None
    weights: str | None = None
    dialect: str | None = None
    acceptor: bool | None = None
    symbols: Path | None = None
    column: str = "upos"
    layout: Layout = Layout()
    empty_arcs: bool = False
    modulus: int | None = None

    def __call__(self, argument: str) -> WFA:
        if self.is_expression(argument):
            return WFA.from_expression(argument, modulus=self.modulus)
        if not os.path.lexists(argument):
            hint = f"write '({argument})'" if argument.isalnum() else "add --format expression"
            raise InputError(f"{argument}: No such file; if this is an expression, {hint}")
        options = self._asdict()
        return read_model(format=options.pop("format"), source=Source(argument, **options))

    def is_expression(self, argument: str) -> bool:
        """A mistyped file name must not pass for an expression."""
        if os.path.lexists(argument):
            return False
        looks_like_file = _FILE_NAME.search(re.sub(r"<[^<>]*>|⟨[^⟨⟩]*⟩", "", argument))
        has_operator = _OPERATOR.search(argument)
        return self.format == "expression" or bool(has_operator and not looks_like_file)

    def is_backoff(self, argument: str) -> bool:
        may_be = self.format in (None, "ewz") and os.path.lexists(argument)
        if not (may_be and holds_backoff(argument)):
            return False
        require_absent("--modulus", cause="a back-off model")
        return True

    def words(self, path: Path, format: str | None, f: WFA) -> list[Word]:
        """A file of words over the alphabet of f."""
        options = word_options(self.column, self.layout)
        return load_words(path, format, alphabet=f.alphabet, **options)

    def second(self, argument: str) -> WFA:
        """A second model has the format of the first, unless its suffix names one."""
        return (self._replace(format=None) if format_of_suffix(argument) else self)(argument)


def word_options(column: str, layout: Layout) -> dict[str, Any]:
    """For `load_words`, which has no use for a decimal mark."""
    header, columns, delimiter, _ = layout
    return {"column": column, "header": header, "columns": columns, "delimiter": delimiter}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `load`, as its argument `read`."""

    @choice_option("--format", FORMATS, "The model's format")
    @choice_option("--weights", WEIGHT_KINDS, "What AT&T weights are; a cost is -ln p")
    @choice_option("--dialect", DIALECTS, "Whose AT&T text it is")
    @click.option("--acceptor/--transducer", default=None, help="AT&T arcs have one label, or two.")
    @click.option("--symbols", type=PATH, help="An AT&T symbol table to read.")
    @click.option("--empty-arcs", is_flag=True, help="Empty AT&T arcs are not back-off arcs.")
    @modulus_option
    @column_option
    @table_options
    @wraps(command)
    def with_reader(**options: Any) -> None:
        command(read=Reader(*map(options.pop, Reader._fields)), **options)

    return with_reader
