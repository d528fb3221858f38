"""Arguments that several commands share, and what they stand for."""

import os
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, allow_choice
from exactwfa.formats.files import MODEL_FORMATS, load

PATH = click.Path(path_type=Path, readable=False)  # the readers name the faults of files

output_option = click.option(
    "-o", "--output", type=PATH, help="The file to write; else standard output."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="For whatever is drawn at random."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
max_bits_option = click.option(
    "--max-bits", type=click.IntRange(1, 256), default=16, help="Try 1 up to so many bits."
)
cutoff_option = click.option(
    "--cutoff", default="20", help="Of the logarithmic quantizer, in nats."
)
plot_option = click.option(
    "--plot", "picture", type=PATH, help="Draw to a .png, .svg or .pdf file."
)

_OPERATOR = re.compile(r"[<*+(\[&?{]|^\\[ez]$")
_FILE_NAME = re.compile(r"/|[\w)\]]\.[A-Za-z]{2,}$")


class Reader(NamedTuple):
    """Turns an argument into a model, as the options of `load` say."""

    format: str | None = None
    weights: str | None = None
    acceptor: bool = False
    symbols: Path | None = None

    def __call__(self, argument: str) -> WFA:
        """A mistyped file name must not pass for an expression, so one needs an operator."""
        allow_choice(self.format, MODEL_FORMATS, "format")
        if not os.path.lexists(argument):
            outside_weights = re.sub(r"<[^<>]*>", "", argument)
            if self.format == "expression" or (
                _OPERATOR.search(argument) and not _FILE_NAME.search(outside_weights)
            ):
                return WFA.from_expression(argument)
            if argument.isalnum():
                raise InputError(
                    f"{argument}: no such file; as an expression, write '({argument})'"
                )
        return load(argument, **self._asdict())


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `load`, as its argument `read`."""

    @click.option("--format", help=f"The model's format: {', '.join(MODEL_FORMATS)}.")
    @click.option("--weights", help="What AT&T weights are: costs (-ln p) or plain.")
    @click.option("--acceptor", is_flag=True, help="AT&T arcs have one label, not two.")
    @click.option("--symbols", type=PATH, help="An AT&T symbol table to read.")
    @wraps(command)
    def with_reader(**options: Any) -> None:
        command(read=Reader(*map(options.pop, Reader._fields)), **options)

    return with_reader
