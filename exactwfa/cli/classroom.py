"""Commands for teaching: diagrams, explanations and exercises."""

import sys
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa.cli.arguments import (
    Reader,
    json_option,
    output_option,
    reading_options,
    seed_option,
)
from exactwfa.cli.output import show, write
from exactwfa.errors import require_choice

_style_option = click.option(
    "--style", help="text, markdown, latex or html; by default, as the output's suffix says."
)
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


@click.command()
@click.argument("model")
@output_option
@click.option("--to", help="svg, dot or tikz; by default, as the output's suffix says.")
@reading_options
@json_option
def draw(model: str, output: Path | None, to: str | None, read: Reader, as_json: bool) -> None:
    """Draw the state diagram."""
    suffix = output.suffix.lower().lstrip(".") if output else "dot"
    kind = to or {"tex": "tikz", "gv": "dot"}.get(suffix, suffix)
    _deliver(ew.draw(read(model), kind), output, as_json)


@click.command()
@click.argument("task")
@click.argument("inputs", nargs=-1, required=True)
@click.option("--length", type=click.IntRange(0), help="Realize from all words up to this length.")
@click.option("--bits", type=click.IntRange(1), default=4, help="To quantize to.")
@click.option("--quantizer", default="uniform", help="uniform or log.")
@_style_option
@output_option
@reading_options
@json_option
def explain(
    task: str,
    inputs: tuple[str, ...],
    length: int | None,
    bits: int,
    quantizer: str,
    style: str | None,
    output: Path | None,
    read: Reader,
    as_json: bool,
) -> None:
    """Show every step of a construction, with your own numbers.

    TASK: minimize, realize, equiv or quantize. INPUTS: a model; two for equiv; a table of counts
    for quantize.
    """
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
        subjects = [read(model) for model in inputs]
    if task == "realize":
        [f] = subjects
        sides = ew.complete_basis(f) if length is None else [ew.words_up_to(f.alphabet, length)] * 2
        subjects = [ew.hankel(f, *sides)]
    _deliver_document(ew.explain(*subjects), style, output, as_json)


@click.command()
@click.argument("kind")
@seed_option
@click.option("--solution", is_flag=True, help="Print the worked solution.")
@click.option("--check", "answer", help="An answer: a model, a number, a word or fractions.")
@_style_option
@output_option
@json_option
def exercise(
    kind: str,
    seed: int,
    solution: bool,
    answer: str | None,
    style: str | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Set a problem, solve it, or check an answer to it. Exit 1 if the answer is wrong.

    KIND: rank, minimize, realize, equivalence or quantize.
    """
    task = ew.exercise(kind, seed)
    if answer is None:
        _deliver_document(task.solution if solution else task.problem, style, output, as_json)
        return
    feedback = task.check(Reader()(answer) if kind in ("minimize", "realize") else answer)
    show(
        as_json,
        {"right": feedback.is_right, "message": feedback.message, "word": feedback.word},
        feedback.message,
    )
    sys.exit(int(not feedback))
