"""Commands about Hankel blocks: printing one, and the Fliess construction."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

import exactwfa as ew
from exactwfa.cli.options import count_option
from exactwfa.cli.output import exact, note, show, wants_json
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.cli.writing import Target, writing_options
from exactwfa.display.views import block_table
from exactwfa.errors import brief
from exactwfa.formats.files import holds_model
from exactwfa.formats.value_tables import load_value_table
from exactwfa.kernels.words import parse_word, to_alphabet
from exactwfa.limits import MAX_PRINTED_ENTRIES, require_at_most
from exactwfa.linalg.prime_field import field_of
from exactwfa.realization.table_block import sides_in_table
from exactwfa.types import Symbol, Word

Sides = tuple[list[Word], list[Word]]


class _Choice(NamedTuple):
    """What the user said about the rows and columns of a block."""

    length: int | None
    prefix: tuple[str, ...]
    suffix: tuple[str, ...]

    def sides(self, alphabet: Sequence[Symbol], default: Callable[[], Sides]) -> Sides:
        prefixes = [parse_word(word, alphabet) for word in self.prefix]
        suffixes = [parse_word(word, alphabet) for word in self.suffix]
        if prefixes and suffixes:
            return prefixes, suffixes
        if self.length is None:
            rows, columns = default()
        else:
            rows = columns = ew.words_up_to(alphabet, self.length)
        return prefixes or rows, suffixes or columns

    def block(self, f: ew.WFA) -> ew.HankelBlock:
        return ew.hankel(f, *self.sides(f.alphabet, lambda: ew.complete_basis(f)))


def _block_options(command: Callable[..., None]) -> Callable[..., None]:
    @count_option("--length", 0, help="Take all words up to this length.")
    @click.option("--prefix", multiple=True, help="A row; may be repeated.")
    @click.option("--suffix", multiple=True, help="A column; may be repeated.")
    @wraps(command)
    def with_choice(**options: Any) -> None:
        choice = _Choice(*map(options.pop, _Choice._fields))
        command(choice=choice, **options)

    return with_choice


@click.command()
@click.argument("model")
@_block_options
@reading_options
def hankel(model: str, choice: _Choice, read: Reader) -> None:
    """Print a Hankel block and its rank. By default, on a smallest complete basis."""
    block = choice.block(read(model))
    require_at_most(MAX_PRINTED_ENTRIES, block.shape[0] * block.shape[1], "entries to print")
    block_rank = block.rank()
    data = {
        "prefixes": block.prefixes,
        "suffixes": block.suffixes,
        "outputs": block.n_outputs,
        "rank": block_rank,
    }
    if wants_json():
        data["entries"] = exact(block.flatten())
    show(data, lambda: f"{ew.Document([block_table(block)])}\nrank {block_rank}")


@click.command()
@click.argument("source")
@_block_options
@writing_options
def realize(source: str, choice: _Choice, read: Reader, target: Target) -> None:
    """Write the minimal automaton that the Fliess construction gives.

    SOURCE: a model, or a table of words and their exact values. For several outputs, name the
    column of the words and then those of the values with --columns. By default the block is a
    complete one for a model, and the largest that a table can fill.
    """
    if read.format or not Path(source).exists() or holds_model(source):
        f = ew.realize(choice.block(read(source)))
    else:
        f = _from_table(source, choice, read)
    target.deliver(f, [], {"rank": f.n_states})


def _from_table(path: str, choice: _Choice, read: Reader) -> ew.WFA:
    field = field_of(read.modulus)
    scalars = load_value_table(path, read.layout, field)
    rows = {word: list(map(field.to_weight, row)) for word, row in scalars.items()}
    n_outputs = len(next(iter(rows.values())))
    table = rows if n_outputs > 1 else {word: value for word, [value] in rows.items()}
    alphabet = to_alphabet(set().union(*table))
    sides = choice.sides(alphabet, lambda: sides_in_table(table, alphabet, n_outputs))
    try:
        block = ew.hankel(table, *sides, alphabet, modulus=read.modulus)
        f = ew.realize(block)
    except ew.IncompleteBasisError as error:
        advice = "The table may need longer words. Rounded values have no small rank."
        raise ew.InputError(f"{error}. {advice}") from None
    except ew.InputError as error:  # a stray word brings symbols that the others lack
        raise ew.InputError(f"{error}. The symbols of the table are {brief(alphabet)}.") from None
    height, width = block.shape
    note(
        f"note: the block is {height} x {width}. The automaton has all {len(table):,} values of "
        "the table, and none with fewer states does. The table says nothing of other words."
    )
    return f
