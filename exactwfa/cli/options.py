"""Options that several commands share, and what they stand for."""

import logging
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import exactwfa as ew
from exactwfa.arithmetic.weights import parse_rational, to_fraction
from exactwfa.cli.output import note
from exactwfa.display.plots import require_plotting
from exactwfa.formats.tables import Layout, log
from exactwfa.formats.weight_texts import parse_modulus
from exactwfa.formats.word_files import WORD_FORMATS
from exactwfa.kernels.words import Word
from exactwfa.linalg.prime_field import field_of

if TYPE_CHECKING:
    from exactwfa.compression.quantizers.quantizer import Quantizer

Option = Callable[[Callable[..., None]], Callable[..., None]]

_QUANTIZERS = {"log": "LogQuantizer", "uniform": "UniformQuantizer", "fixed": "FixedPointQuantizer"}
PATH = click.Path(path_type=Path, readable=False)  # the readers name the faults of files


def choice_option(name: str, choices: Collection[str], help: str, **more: Any) -> Option:
    listed = f"{help}: {', '.join(choices)}."
    return click.option(name, type=click.Choice(list(choices)), metavar="NAME", help=listed, **more)


def count_option(name: str, least: int, most: int | None = None, **more: Any) -> Option:
    return click.option(name, type=click.IntRange(least, most), metavar="N", **more)


def tolerance_option(name: str, help: str) -> Option:
    def tolerance(text: str) -> Fraction:
        try:
            value = parse_rational(text)
        except ew.InputError as error:
            raise click.BadParameter(str(error)) from None
        if value < 0:
            raise click.BadParameter("it cannot be negative")
        return to_fraction(value)

    return click.option(name, type=tolerance, metavar="X", help=help)


def output_option(help: str = "The file to write; else standard output.") -> Option:
    def without_dash(context: click.Context, option: object, path: Path | None) -> Path | None:
        if path == Path("-"):
            raise click.BadParameter("name a file, or leave the option out")
        return path

    return click.option("-o", "--output", type=PATH, callback=without_dash, help=help)


def _drawable(context: click.Context, option: object, path: Path | None) -> Path | None:
    if path is not None:
        require_plotting(path.suffix)
    return path


def _prime(context: click.Context, option: object, text: str | None) -> int | None:
    return None if text is None else field_of(parse_modulus(text)).modulus


modulus_option = click.option(
    "--modulus", metavar="P", callback=_prime, help="Compute with the integers modulo this prime."
)
seed_option = count_option("--seed", 0, default=0, help="For whatever is drawn at random.")
column_option = click.option("--column", default="upos", help="Of a CoNLL-U file: upos, form, ...")
total_option = click.option(
    "--total/--no-total", default=None, help="Whether the last row of a table is its total."
)
words_option = click.option("--words", "words_file", type=PATH, help="A file of words.")
words_format_option = choice_option("--words-format", WORD_FORMATS, "Of the file of words")
max_bits_option = count_option("--max-bits", 1, 256, default=16, help="Try 1 up to so many bits.")
cutoff_option = click.option("--cutoff", default="20", help="Of the log quantizer, in nats.")
replace_option = click.option(
    "--replace", is_flag=True, help="Replace files that hold other content."
)
plot_option = click.option(
    "--plot", "picture", type=PATH, callback=_drawable, help="Draw to a .png, .svg or .pdf file."
)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"note: {record.getMessage()}")


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    decimal = click.option("--decimal", metavar="C", help="The decimal mark of a table: . or ,")
    return layout_options("the words first")(decimal(command))


def layout_options(order: str) -> Option:
    """Give a command the argument `layout`, and say on standard error what each table held."""
    return partial(_with_layout, order=order)


def _with_layout(command: Callable[..., None], order: str) -> Callable[..., None]:
    @click.option("--header/--no-header", default=None, help="Whether a table has a header.")
    @click.option("--columns", metavar="A,B", help=f"Names or numbers from 1; {order}.")
    @click.option("--delimiter", metavar="C", help="Between cells: one of , ; | or ' ' or tab.")
    @wraps(command)
    def with_layout(**options: Any) -> None:
        header, columns, delimiter, decimal = (options.pop(x, None) for x in Layout._fields)
        columns = columns and [name.strip() for name in columns.split(",")]
        delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
        level = log.level
        log.setLevel(logging.INFO)
        handler = _Notes()
        log.addHandler(handler)
        try:
            command(layout=Layout(header, columns, delimiter, decimal), **options)
        finally:
            log.removeHandler(handler)
            log.setLevel(level)

    return with_layout


def quantizer_option(default: str) -> Option:
    return choice_option("--quantizer", _QUANTIZERS, "Its kind", default=default)


def quantizer_of(kind: str, bits: int, cutoff: str) -> "Quantizer":
    from exactwfa import compression  # which loads NumPy

    build: Callable[..., Quantizer] = getattr(compression, _QUANTIZERS[kind])
    return build(bits, cutoff) if kind == "log" else build(bits)


def hankel_sides(f: ew.WFA, length: int | None) -> tuple[list[Word], list[Word]]:
    if length is None:
        return ew.complete_basis(f)
    words = ew.words_up_to(f.alphabet, length)
    return words, words


def _given_options() -> set[str]:
    context = click.get_current_context()
    return {
        flag
        for option in context.command.params
        if context.get_parameter_source(option.name or "") == click.core.ParameterSource.COMMANDLINE
        for flag in option.opts
    }


def require_absent(*options: str, cause: str) -> None:
    """Refuse options that would have no effect on this kind of model."""
    idle = [option for option in options if option in _given_options()]
    if idle:
        raise ew.InputError(f"{idle[0]} does not apply to {cause}")


def require_apart(name: str, *others: str) -> None:
    """Refuse options that another one would leave without effect."""
    given = _given_options()
    idle = [other for other in others if other in given]
    if name in given and idle:
        raise ew.InputError(f"{idle[0]} does not go with {name if name[0] == '-' else 'a ' + name}")
