"""Commands that inspect, evaluate and compare models."""

from pathlib import Path
from typing import Annotated

import typer

import exactwfa as ew
from exactwfa.automata.words import parse_word
from exactwfa.cli.arguments import Acceptor, Format, Json, Model, Symbols, Weights, read_model
from exactwfa.cli.output import exact, show
from exactwfa.display.views import block_table
from exactwfa.formats.files import WORD_FORMATS
from exactwfa.limits import require_at_most
from exactwfa.linalg.weights import rounded_text, weight_text

commands = typer.Typer()


@commands.command()
def info(
    model: Model,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Describe a model: its size, alphabet and rank."""
    f = read_model(model, format, weights, acceptor, symbols)
    facts = {
        "states": f.n_states,
        "arcs": f.n_arcs,
        "outputs": f.n_outputs,
        "alphabet": list(f.alphabet),
        "parameters": list(map(str, f.parameters)),
        "rank": f.rank(),
        "minimal": f.rank() == f.n_states,
    }
    shown = facts | {
        "alphabet": " ".join(map(str, f.alphabet)),
        "parameters": " ".join(map(str, f.parameters)),
        "minimal": "yes" if facts["minimal"] else "no",
    }
    show(as_json, facts, "\n".join(f"{name:<12}{x}" for name, x in shown.items() if x != ""))


@commands.command()
def rank(
    model: Model,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Print the Hankel rank: the least possible number of states."""
    result = read_model(model, format, weights, acceptor, symbols).rank()
    show(as_json, {"rank": result}, str(result))


@commands.command()
def equiv(
    left: Model,
    right: Model,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Decide whether two models agree on every word. If not, print a shortest word and exit 1."""
    f, g = (read_model(model, format, weights, acceptor, symbols) for model in (left, right))
    if (found := ew.counterexample(f, g)) is None:
        show(as_json, {"equivalent": True}, "equivalent")
        return
    data = {"word": list(found.word), "left": exact(found.left), "right": exact(found.right)}
    show(as_json, {"equivalent": False} | data, f"not equivalent: {found}")
    raise typer.Exit(1)


@commands.command("eval")
def evaluate(
    model: Model,
    words: Annotated[
        list[str] | None, typer.Argument(help="Such as aab, '3 0 12', or '\\e' for the empty word.")
    ] = None,
    words_file: Annotated[Path | None, typer.Option("--words", help="A file of words.")] = None,
    words_format: Annotated[
        str | None, typer.Option(help=f"Its format: {', '.join(WORD_FORMATS)}.")
    ] = None,
    as_float: Annotated[
        bool, typer.Option("--float", help="Print values rounded to 17 significant digits.")
    ] = False,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Print the exact value of each word, one a line."""
    if not words and words_file is None:
        raise ew.InputError("give some words, or a file of them with --words")
    f = read_model(model, format, weights, acceptor, symbols)
    parsed = [parse_word(word, f.alphabet) for word in words or []]
    if words_file is not None:
        parsed += ew.load_words(words_file, words_format, alphabet=f.alphabet)
    text_of, key = (rounded_text, "rounded") if as_float else (weight_text, "value")
    rows = [list(map(text_of, x if f.is_vector_valued else [x])) for x in f.evaluate(parsed)]
    data = [
        {"word": word, key: row if f.is_vector_valued else row[0]}
        for word, row in zip(parsed, rows, strict=True)
    ]
    show(as_json, data, lambda: "\n".join(map("\t".join, rows)))


@commands.command()
def total(
    model: Model,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Print the exact sum of the values on all words."""
    result = read_model(model, format, weights, acceptor, symbols).total()
    show(as_json, {"total": exact(result)}, weight_text(result))


@commands.command()
def hankel(
    model: Model,
    length: Annotated[
        int | None, typer.Option(min=0, help="Take all words up to this length.")
    ] = None,
    prefix: Annotated[list[str] | None, typer.Option(help="A row; may be repeated.")] = None,
    suffix: Annotated[list[str] | None, typer.Option(help="A column; may be repeated.")] = None,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Print a Hankel block and its rank. By default, on a smallest complete basis."""
    f = read_model(model, format, weights, acceptor, symbols)
    sides = [[parse_word(word, f.alphabet) for word in side or []] for side in (prefix, suffix)]
    if not all(sides):
        defaults = (
            ew.complete_basis(f) if length is None else [ew.words_up_to(f.alphabet, length)] * 2
        )
        sides = [given or default for given, default in zip(sides, defaults, strict=True)]
    block = ew.hankel(f, *sides)
    require_at_most(1_000_000, block.shape[0] * block.shape[1], "entries to print")
    block_rank = block.rank()
    data = {
        "prefixes": block.prefixes,
        "suffixes": block.suffixes,
        "outputs": f.n_outputs,
        "rank": block_rank,
    }
    if as_json:
        data["entries"] = exact(block.flatten())
    show(as_json, data, lambda: f"{ew.Document([block_table(block)])}\nrank {block_rank}")
