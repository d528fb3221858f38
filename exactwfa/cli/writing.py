"""Commands that write models and proofs, and the one that checks a proof."""

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

import exactwfa as ew
from exactwfa import verifier
from exactwfa.cli.options import PATH, choice_option, output_option, require_absent, require_apart
from exactwfa.cli.output import emit, note, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.formats import arpa, att, coq, json_text, native
from exactwfa.formats.certificate import certificate_of
from exactwfa.formats.files import WRITABLE_FORMATS, format_to_write, serialized


class Target(NamedTuple):
    """How a command is to write its model."""

    output: Path | None
    format: str
    weights: str | None
    dialect: str | None

    def deliver(self, f: ew.WFA, others: list[tuple[Path, str]], summary: dict[str, int]) -> None:
        """To a file with a summary on standard output, or to standard output alone."""
        text = serialized(f, self.format, self.weights, self.dialect)
        line = " -> ".join(f"{n} states" for n in summary.values())
        if self.output is not None:
            write([(self.output, text), *others])
            return show(summary | {"output": str(self.output)}, line)
        if isinstance(text, bytes):
            raise ew.InputError(f"the format {self.format} is binary: name a file with -o")
        write(others)
        note(line)
        if self.format == "json":
            return emit(text.removesuffix("\n"))
        return show(summary | {"model": text}, text.removesuffix("\n"))


def writing_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments `read` and `target`, which say how to read and write models."""

    @output_option()
    @choice_option("--to", WRITABLE_FORMATS, "The format to write")
    @choice_option("--to-weights", att.WEIGHT_KINDS, "For AT&T text, if not --weights")
    @choice_option("--to-dialect", att.DIALECTS, "The tool that AT&T text is for")
    @reading_options
    @wraps(command)
    def with_target(read: Reader, **options: Any) -> None:
        output, to, weights, dialect = map(
            options.pop, ("output", "to", "to_weights", "to_dialect")
        )
        to = to or format_to_write(output or "")
        target = Target(output, to, weights or read.weights, dialect)
        command(read=read, target=target, **options)

    return with_target


@click.command()
@click.argument("model")
@writing_options
@click.option(
    "--certificate", type=PATH, help="Also write a proof: NAME.v for Coq, or else for `verify`."
)
@click.option("--canonical", is_flag=True, help="In the basis of shortlex-least words.")
@click.option("--integers", is_flag=True, help="With integer weights, if all values are integers.")
def minimize(
    model: str,
    read: Reader,
    target: Target,
    certificate: Path | None,
    canonical: bool,
    integers: bool,
) -> None:
    """Write an automaton for the same function with the fewest states."""
    require_apart("--integers", "--canonical", "--modulus")
    if certificate and canonical:
        raise ew.InputError("a certificate is for the plain minimization: leave out --canonical")
    if certificate and target.format not in ("json", "daut"):
        raise ew.InputError("a certificate is about exact matrices: write JSON or daut")
    is_for_coq = certificate is not None and coq.is_named_so(certificate)
    if certificate and is_for_coq:
        coq.require_module_name(certificate)
    f = read(model)
    if is_for_coq:
        coq.require_writable(f.representation)
    minimal = f.canonical() if canonical else f.minimize(integers=integers)
    proof_text = coq.write if is_for_coq else json_text.dumps
    files = [(certificate, proof_text(certificate_of(f, minimal)))] if certificate else []
    target.deliver(minimal, files, {"states": f.n_states, "rank": minimal.n_states})


@click.command()
@click.argument("model")
@writing_options
@click.option("--to-symbols", type=PATH, help="Also write an AT&T symbol table.")
def convert(model: str, read: Reader, target: Target, to_symbols: Path | None) -> None:
    """Write a model in another format.

    MODEL may also be an expression, or a file of words, which gives their counts. An ARPA or packed
    back-off model becomes ARPA if the output is named so. A small one can become an automaton.
    """
    if read.is_backoff(model):
        from exactwfa.cli import language_models
        from exactwfa.ngrams import BackoffModel

        backoff = BackoffModel.load(model)
        if target.output and arpa.is_named_so(target.output):
            require_absent("--to", "--to-symbols", cause="an ARPA file")
            return language_models.write_arpa(backoff, target.output)
        f = backoff.to_wfa()
        note("note: each probability is rounded to 17 digits, and the states are not normalized")
    else:
        f = read(model)
    files = []
    if to_symbols:
        files.append((to_symbols, att.write_symbols(f.representation)))
        target = target._replace(dialect=target.dialect or "openfst")
    return target.deliver(f, files, {"states": f.n_states})


@click.command()
@click.argument("certificate", type=PATH)
@click.option("--input", "given_input", help="Check that the proof starts at this model.")
@click.option("--output", "given_output", help="Check that it ends at this one.")
@reading_options
def verify(
    certificate: Path,
    given_input: str | None,
    given_output: str | None,
    read: Reader,
) -> None:
    """Check a certificate, and print what it proves. Exit 1 if it is rejected.

    CERTIFICATE: written by `minimize --certificate`. One that is named NAME.v is for `coqc`.
    """
    readers = read, read._replace(format=None, symbols=None)
    models = [
        None if name is None else native.to_document(reader(name).representation)
        for name, reader in zip((given_input, given_output), readers, strict=True)
    ]
    try:
        proved = verifier.verify(verifier.read_json(certificate), *models)
    except verifier.Unreadable as error:
        cause = str(error).removeprefix(f"{certificate}: ")
        if coq.is_named_so(certificate) and certificate.is_file():
            cause = "a .v file is for Coq: run coqc on it, or write the certificate as proof.json"
        raise ew.FormatError(cause, None, str(certificate)) from None
    except verifier.Rejected as error:
        show({"valid": False, "reason": str(error)}, f"Rejected: {error}.")
        sys.exit(1)
    show({"valid": True, "proved": proved}, "\n  ".join(["Proved:", *proved]))
