"""Commands for teaching: diagrams, explanations and exercises."""

from pathlib import Path
from typing import Annotated, Any

import typer

import exactwfa as ew
from exactwfa.cli.arguments import (
    Acceptor,
    Format,
    Json,
    Model,
    Output,
    Seed,
    Symbols,
    Weights,
    read_model,
)
from exactwfa.cli.output import show, write
from exactwfa.errors import require_choice

commands = typer.Typer()

Style = Annotated[
    str | None,
    typer.Option(help="text, markdown, latex or html; by default, as the output's suffix says."),
]
_STYLES = {".md": "markdown", ".tex": "latex", ".html": "html"}


def _deliver(text: str, output: Path | None, as_json: bool) -> None:
    if output is None:
        show(as_json, {"content": text}, text.removesuffix("\n"))
    else:
        write([(output, text.removesuffix("\n") + "\n")])
        show(as_json, {"output": str(output)}, "")


def _deliver_document(
    document: ew.Document, style: str | None, output: Path | None, as_json: bool
) -> None:
    _deliver(
        document.in_style(style or _STYLES.get(output.suffix if output else "", "text")),
        output,
        as_json,
    )


@commands.command()
def draw(
    model: Model,
    output: Output = None,
    to: Annotated[
        str | None,
        typer.Option("--to", help="svg, dot or tikz; by default, as the output's suffix says."),
    ] = None,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Draw the state diagram."""
    suffix = output.suffix.lower().lstrip(".") if output else "dot"
    kind = to or {"tex": "tikz", "gv": "dot"}.get(suffix, suffix)
    _deliver(ew.draw(read_model(model, format, weights, acceptor, symbols), kind), output, as_json)


@commands.command()
def explain(
    task: Annotated[str, typer.Argument(help="minimize, realize, equiv or quantize.")],
    inputs: Annotated[
        list[str], typer.Argument(help="A model; two for equiv; a table of counts for quantize.")
    ],
    length: Annotated[
        int | None, typer.Option(min=0, help="Realize from all words up to this length.")
    ] = None,
    bits: Annotated[int, typer.Option(min=1, help="To quantize to.")] = 4,
    quantizer: Annotated[str, typer.Option(help="uniform or log.")] = "uniform",
    style: Style = None,
    output: Output = None,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Show every step of a construction, with your own numbers."""
    require_choice(task, ("minimize", "realize", "equiv", "quantize"), "task")
    if len(inputs) != 1 + (task == "equiv"):
        raise ew.InputError(
            f"explain {task} takes {'two inputs' if task == 'equiv' else 'one input'}"
        )
    subjects: list[Any]
    if task == "quantize":
        from exactwfa.compression import LogQuantizer, UniformQuantizer

        require_choice(quantizer, ("uniform", "log"), "quantizer")
        subjects = [
            ew.load_counts(inputs[0]),
            (LogQuantizer if quantizer == "log" else UniformQuantizer)(bits),
        ]
    else:
        subjects = [read_model(model, format, weights, acceptor, symbols) for model in inputs]
    if task == "realize":
        [f] = subjects
        sides = ew.complete_basis(f) if length is None else [ew.words_up_to(f.alphabet, length)] * 2
        subjects = [ew.hankel(f, *sides)]
    _deliver_document(ew.explain(*subjects), style, output, as_json)


@commands.command()
def exercise(
    kind: Annotated[str, typer.Argument(help="rank, minimize, realize, equivalence or quantize.")],
    seed: Seed = 0,
    solution: Annotated[
        bool, typer.Option("--solution", help="Print the worked solution.")
    ] = False,
    answer: Annotated[
        str | None,
        typer.Option("--check", help="An answer: a model, a number, a word or fractions."),
    ] = None,
    style: Style = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Set a problem, solve it, or check an answer to it. Exit 1 if the answer is wrong."""
    task = ew.exercise(kind, seed)
    if answer is None:
        _deliver_document(task.solution if solution else task.problem, style, output, as_json)
        return
    feedback = task.check(read_model(answer) if kind in ("minimize", "realize") else answer)
    show(
        as_json,
        {"right": feedback.is_right, "message": feedback.message, "word": feedback.word},
        feedback.message,
    )
    raise typer.Exit(int(not feedback))
