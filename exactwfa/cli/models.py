"""Commands that inspect, evaluate and compare models."""

import sys
from pathlib import Path

import click

import exactwfa as ew
from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.weights import Scalar, rounded_text, weight_text
from exactwfa.automata.negative_values import examine
from exactwfa.automata.shapes import flattened, shaped
from exactwfa.automata.wfa import exact_values
from exactwfa.cli.options import (
    count_option,
    require_absent,
    words_format_option,
    words_option,
)
from exactwfa.cli.output import exact, show
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.kernels.words import parse_word, word_text

_float_option = click.option(
    "--float", "as_float", is_flag=True, help="Print values rounded to 17 significant digits."
)


@click.command()
@click.argument("model")
@count_option("--length", 0, help="Look for negative values up to this length.")
@reading_options
def info(model: str, length: int | None, read: Reader) -> None:
    """Describe a model: its size, alphabet, field and rank, and whether it is a distribution.

    For an ARPA model: its n-grams, how far its states are from summing to 1, and its entropy.
    """
    if read.is_backoff(model):
        from exactwfa.cli import language_models

        require_absent("--length", cause="a back-off model")
        language_models.info(model)
        return
    f = read(model)
    field = f.representation.field
    facts = {
        "states": f.n_states,
        "arcs": f.n_arcs,
        **({"inputs": f.n_inputs} if f.is_matrix_valued else {}),
        "outputs": f.n_outputs,
        "alphabet": list(f.alphabet),
        "parameters": list(map(str, f.parameters)),
        "field": field.name,
        "rank": f.rank(),
        "minimal": f.rank() == f.n_states,
    }
    shown = facts | {
        "alphabet": " ".join(map(str, f.alphabet)),
        "parameters": " ".join(map(str, f.parameters)),
        "field": "" if field.is_rational or field.has_parameters else field.name,
        "minimal": "yes" if facts["minimal"] else "no",
    }
    lines = [f"{name:<12}{x}" for name, x in shown.items() if x != ""]
    if f.modulus:
        facts["modulus"] = weight_text(f.modulus)
    if field.is_rational and not (f.is_vector_valued or f.parameters):
        found = examine(f, length)
        total = found.total if isinstance(found.total, str) else rounded_text(found.total)
        facts |= {
            "total": total,
            "distribution": found.verdict,
            "negative_word": found.negative_word,
            "negative_mass": rounded_text(found.negative_mass),
            "negative_length": found.length,
        }
        lines += [f"total       {total}", f"Is it a distribution? {found.verdict.capitalize()}."]
        if found.negative_word is not None:
            mass = rounded_text(found.negative_mass, 6)
            word = word_text(found.negative_word, f.alphabet)
            lines.append(f"The shortest word with a negative value is {word}.")
            lines.append(f"The negative values up to length {found.length} add up to {mass}.")
    show(facts, "\n".join(lines))


@click.command()
@click.argument("model")
@reading_options
def rank(model: str, read: Reader) -> None:
    """Print the Hankel rank: the least possible number of states."""
    result = read(model).rank()
    show({"rank": result}, str(result))


@click.command()
@click.argument("left")
@click.argument("right")
@reading_options
def equiv(left: str, right: str, read: Reader) -> None:
    """Decide whether two models agree on every word. If not, print a shortest word and exit 1."""
    f, g = read(left), read.second(right)
    found = ew.counterexample(f, g)
    if found is None:
        show({"equivalent": True}, "equivalent")
        return
    data = {"word": list(found.word), "left": exact(found.left), "right": exact(found.right)}
    show({"equivalent": False} | data, f"not equivalent: {found}")
    sys.exit(1)


@click.command("eval")
@click.argument("model")
@click.argument("words", nargs=-1)
@words_option
@words_format_option
@_float_option
@reading_options
def evaluate(
    model: str,
    words: tuple[str, ...],
    words_file: Path | None,
    words_format: str | None,
    as_float: bool,
    read: Reader,
) -> None:
    """Print the exact value of each word, one a line.

    WORDS: such as aab, '3 0 12', or '\\e' for the empty word. Put -- before a word that starts
    with a minus. For an ARPA model they are sentences, and it prints their scores and perplexity.
    """
    if not words and words_file is None:
        raise ew.InputError("give some words, or a file of them with --words")
    if read.is_backoff(model):
        from exactwfa.cli import language_models

        require_absent("--words-format", "--columns", "--header", cause="a back-off model")
        language_models.evaluate(model, words, words_file)
        return
    f = read(model)
    parsed = [parse_word(word, f.alphabet) for word in words]
    if words_file is not None:
        parsed += read.words(words_file, words_format, f)
    if as_float and f.modulus:
        f.representation.field.require_rational("--float")
    text_of = _decimal_text if as_float else str
    key = "rounded" if as_float else "value"
    rows = [list(map(text_of, row)) for row in exact_values(f, parsed)]
    data = [
        {"word": word, key: shaped(row, f.representation.value_shape)}
        for word, row in zip(parsed, rows, strict=True)
    ]
    show(data, lambda: "\n".join(map("\t".join, rows)))


def _decimal_text(value: Scalar) -> str:
    if type(value) is not AlgebraicNumber:
        return rounded_text(value)
    real, imaginary = value.approximate_parts()
    if not imaginary:
        return rounded_text(real)
    if not real:
        return f"{rounded_text(imaginary)}*I"
    sign = "-" if imaginary < 0 else "+"
    return f"{rounded_text(real)} {sign} {rounded_text(abs(imaginary))}*I"


@click.command()
@click.argument("model")
@_float_option
@reading_options
def total(model: str, as_float: bool, read: Reader) -> None:
    """Print the exact sum of the values on all words."""
    f = read(model)
    result = f.total()
    if not as_float:
        show({"total": exact(result)}, weight_text(result))
    else:
        row = list(map(rounded_text, flattened(result)))
        show({"rounded": shaped(row, f.representation.value_shape)}, "\t".join(row))
