"""Commands that write models and proofs, and the one that checks a proof."""

from pathlib import Path
from typing import Annotated, Any

import typer

import exactwfa as ew
from exactwfa import verifier
from exactwfa.automata.wfa import record
from exactwfa.cli.arguments import (
    Acceptor,
    Format,
    Json,
    Model,
    Output,
    Symbols,
    Weights,
    read_model,
)
from exactwfa.cli.output import note, show, write
from exactwfa.formats import att, json_text, native
from exactwfa.formats.files import WRITABLE_FORMATS, format_of_name, serialized

commands = typer.Typer()

To = Annotated[
    str | None, typer.Option("--to", help=f"The format to write: {', '.join(WRITABLE_FORMATS)}.")
]
ToWeights = Annotated[
    str | None, typer.Option(help="The weights to write in AT&T text, if not as --weights says.")
]


@commands.command()
def minimize(
    model: Model,
    output: Output = None,
    certificate: Annotated[
        Path | None, typer.Option(help="Also write a proof, for `exactwfa verify`.")
    ] = None,
    canonical: Annotated[
        bool, typer.Option("--canonical", help="In the basis of shortlex-least words.")
    ] = False,
    to: To = None,
    to_weights: ToWeights = None,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Write an automaton for the same function with the fewest states."""
    files = []
    if certificate is not None:
        if canonical:
            raise ew.InputError(
                "a certificate is for the plain minimization: leave out --canonical"
            )
        if (to or format_of_name(output or "")) not in ("json", "daut"):
            raise ew.InputError("a certificate is about exact matrices: write JSON or daut")
        if certificate.resolve() == Path(model).resolve():
            raise ew.InputError(f"{certificate}: the certificate needs a file of its own")
    f = read_model(model, format, weights, acceptor, symbols)
    minimal = f.canonical() if canonical else f.minimize()
    if certificate is not None:
        files.append((certificate, json_text.dumps(ew.certificate(f))))
    summary = {"states": f.n_states, "rank": minimal.n_states}
    line = f"{f.n_states} states -> {minimal.n_states} states"
    deliver(minimal, output, to, to_weights or weights, files, as_json, summary, line)


@commands.command()
def convert(
    model: Model,
    output: Output = None,
    to: To = None,
    to_symbols: Annotated[
        Path | None, typer.Option(help="Also write an AT&T symbol table.")
    ] = None,
    to_weights: ToWeights = None,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Write a model, an expression or the counts of a corpus in another format."""
    f = read_model(model, format, weights, acceptor, symbols)
    deliver(
        f,
        output,
        to,
        to_weights or weights,
        [] if to_symbols is None else [(to_symbols, att.write_symbols(record(f)))],
        as_json,
        {"states": f.n_states},
        f"{f.n_states} states",
    )


def deliver(
    f: ew.WFA,
    output: Path | None,
    to: str | None,
    weights: str | None,
    other_files: list[tuple[Path, str]],
    as_json: bool,
    summary: dict[str, Any],
    line: str,
) -> None:
    """The model goes to a file with a summary on standard output, or to standard output alone."""
    to = to or (format_of_name(output) if output else "json")
    text = serialized(f, to, weights)
    if output is None and isinstance(text, bytes):
        raise ew.InputError(f"the format {to} is binary: name a file with -o")
    write(other_files if output is None else [(output, text), *other_files])
    if output is not None:
        show(as_json, summary | {"output": str(output)}, line)
    else:
        note(line)
        show(as_json and to != "json", summary | {"model": text}, str(text).removesuffix("\n"))


@commands.command()
def verify(
    certificate: Annotated[Path, typer.Argument(help="Written by `minimize --certificate`.")],
    given_input: Annotated[
        str | None, typer.Option("--input", help="Check that the proof starts at this model.")
    ] = None,
    given_output: Annotated[
        str | None, typer.Option("--output", help="Check that it ends at this one.")
    ] = None,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Check a certificate, and print what it proves. Exit 1 if it is rejected."""
    models = [
        None
        if name is None
        else native.to_document(record(read_model(name, kind, weights, acceptor, table)))
        for name, kind, table in ((given_input, format, symbols), (given_output, None, None))
    ]
    try:
        proved = verifier.verify(verifier.read_json(certificate), *models)
    except verifier.Unreadable as error:
        raise ew.FormatError(
            str(error).removeprefix(f"{certificate}: "), None, str(certificate)
        ) from None
    except verifier.Rejected as error:
        show(as_json, {"valid": False, "reason": str(error)}, f"Rejected: {error}.")
        raise typer.Exit(1) from None
    show(as_json, {"valid": True, "proved": proved}, "\n  ".join(["Proved:", *proved]))
