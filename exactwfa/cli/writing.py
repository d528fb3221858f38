"""Commands that write models and proofs, and the one that checks a proof."""

import sys
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa import verifier
from exactwfa.cli.options import (
    PATH,
    choice_option,
    json_option,
    output_option,
)
from exactwfa.cli.output import note, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.formats import att, json_text, native
from exactwfa.formats.files import WRITABLE_FORMATS, format_to_write, serialized

_to_option = choice_option("--to", WRITABLE_FORMATS, "The format to write")
_to_weights_option = choice_option(
    "--to-weights", att.WEIGHT_KINDS, "For AT&T text, if not --weights"
)
_to_dialect_option = choice_option("--to-dialect", att.DIALECTS, "The tool that AT&T text is for")


@click.command()
@click.argument("model")
@output_option()
@click.option("--certificate", type=PATH, help="Also write a proof, for `exactwfa verify`.")
@click.option("--canonical", is_flag=True, help="In the basis of shortlex-least words.")
@_to_option
@_to_weights_option
@_to_dialect_option
@reading_options
@json_option
def minimize(
    model: str,
    output: Path | None,
    certificate: Path | None,
    canonical: bool,
    to: str | None,
    to_weights: str | None,
    to_dialect: str | None,
    read: Reader,
    as_json: bool,
) -> None:
    """Write an automaton for the same function with the fewest states."""
    files = []
    if certificate is not None:
        if canonical:
            raise ew.InputError(
                "a certificate is for the plain minimization: leave out --canonical"
            )
        if (to or format_to_write(output or "")) not in ("json", "daut"):
            raise ew.InputError("a certificate is about exact matrices: write JSON or daut")
    f = read(model)
    minimal = f.canonical() if canonical else f.minimize()
    if certificate is not None:
        files.append((certificate, json_text.dumps(ew.certificate(f))))
    summary = {"states": f.n_states, "rank": minimal.n_states}
    line = f"{f.n_states} states -> {minimal.n_states} states"
    _deliver_model(
        minimal, output, to, to_weights or read.weights, to_dialect, files, as_json, summary, line
    )


@click.command()
@click.argument("model")
@output_option()
@_to_option
@click.option("--to-symbols", type=PATH, help="Also write an AT&T symbol table.")
@_to_weights_option
@_to_dialect_option
@reading_options
@json_option
def convert(
    model: str,
    output: Path | None,
    to: str | None,
    to_symbols: Path | None,
    to_weights: str | None,
    to_dialect: str | None,
    read: Reader,
    as_json: bool,
) -> None:
    """Write a model in another format.

    MODEL may also be an expression, or a file of words, which gives their counts.
    """
    f = read(model)
    _deliver_model(
        f,
        output,
        to,
        to_weights or read.weights,
        to_dialect or (None if to_symbols is None else "openfst"),
        [] if to_symbols is None else [(to_symbols, att.write_symbols(f.representation))],
        as_json,
        {"states": f.n_states},
        f"{f.n_states} states",
    )


def _deliver_model(
    f: ew.WFA,
    output: Path | None,
    to: str | None,
    weights: str | None,
    dialect: str | None,
    other_files: list[tuple[Path, str]],
    as_json: bool,
    summary: dict[str, Any],
    line: str,
) -> None:
    """The model goes to a file with a summary on standard output, or to standard output alone."""
    to = to or format_to_write(output or "")
    text = serialized(f, to, weights, dialect)
    if output is None and isinstance(text, bytes):
        raise ew.InputError(f"the format {to} is binary: name a file with -o")
    write(other_files if output is None else [(output, text), *other_files])
    if output is not None:
        show(as_json, summary | {"output": str(output)}, line)
    else:
        note(line)
        show(as_json and to != "json", summary | {"model": text}, str(text).removesuffix("\n"))


@click.command()
@click.argument("certificate", type=PATH)
@click.option("--input", "given_input", help="Check that the proof starts at this model.")
@click.option("--output", "given_output", help="Check that it ends at this one.")
@reading_options
@json_option
def verify(
    certificate: Path,
    given_input: str | None,
    given_output: str | None,
    read: Reader,
    as_json: bool,
) -> None:
    """Check a certificate, and print what it proves. Exit 1 if it is rejected.

    CERTIFICATE: written by `minimize --certificate`.
    """
    readers = read, read._replace(format=None, symbols=None)
    models = [
        None if name is None else native.to_document(reader(name).representation)
        for name, reader in zip((given_input, given_output), readers, strict=True)
    ]
    try:
        proved = verifier.verify(verifier.read_json(certificate), *models)
    except verifier.Unreadable as error:
        raise ew.FormatError(
            str(error).removeprefix(f"{certificate}: "), None, str(certificate)
        ) from None
    except verifier.Rejected as error:
        show(as_json, {"valid": False, "reason": str(error)}, f"Rejected: {error}.")
        sys.exit(1)
    show(as_json, {"valid": True, "proved": proved}, "\n  ".join(["Proved:", *proved]))
