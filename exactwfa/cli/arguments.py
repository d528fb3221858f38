"""Arguments that several commands share, and what they stand for."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, require_choice
from exactwfa.formats.files import MODEL_FORMATS, load

Model = Annotated[str, typer.Argument(help="A model file, or an expression such as '(<1/2>a)*'.")]
Format = Annotated[
    str | None, typer.Option("--format", help=f"The model's format: {', '.join(MODEL_FORMATS)}.")
]
Weights = Annotated[
    str | None, typer.Option("--weights", help="What AT&T weights are: costs (-ln p) or plain.")
]
Acceptor = Annotated[bool, typer.Option("--acceptor", help="AT&T arcs have one label, not two.")]
Symbols = Annotated[Path | None, typer.Option("--symbols", help="An AT&T symbol table to read.")]
Output = Annotated[
    Path | None, typer.Option("-o", "--output", help="The file to write; else standard output.")
]
Seed = Annotated[int, typer.Option(min=0, help="For whatever is drawn at random.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_OPERATOR = re.compile(r"[<*+(\[&?{]|^\\[ez]$")
_FILE_NAME = re.compile(r"/|[\w)\]]\.[A-Za-z]{2,}$")


def read_model(
    argument: str,
    format: str | None = None,
    weights: str | None = None,
    acceptor: bool = False,
    symbols: Path | None = None,
) -> WFA:
    """A mistyped file name must not pass for an expression, so an expression has an operator."""
    require_choice(format, MODEL_FORMATS, "format")
    if not os.path.lexists(argument):
        outside_weights = re.sub(r"<[^<>]*>", "", argument)
        if format == "expression" or (
            _OPERATOR.search(argument) and not _FILE_NAME.search(outside_weights)
        ):
            return WFA.from_expression(argument)
        if argument.isalnum():
            raise InputError(f"{argument}: no such file; as an expression, write '({argument})'")
    return load(argument, format, weights=weights, acceptor=acceptor, symbols=symbols)
