"""Commands for teaching: diagrams, explanations and exercises."""

import sys
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa.classroom.exercises import KINDS
from exactwfa.cli import options
from exactwfa.cli.options import choice_option, count_option, json_option, output_option
from exactwfa.cli.output import show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.display.diagrams import DIAGRAMS
from exactwfa.display.document import STYLES

_style_option = choice_option("--style", STYLES, "By default as the output's suffix says")
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html"}
_SUFFIXES |= {"": "text", ".txt": "text", ".log": "text"}
_TASKS = ("minimize", "realize", "equiv", "quantize")


def _deliver_text(text: str, output: Path | None, as_json: bool) -> None:
    if output is None:
        show(as_json, {"content": text}, text.removesuffix("\n"))
    else:
        write([(output, text.removesuffix("\n") + "\n")])
        show(as_json, {"output": str(output)}, "")


def _deliver_document(
    document: ew.Document[object], style: str | None, output: Path | None, as_json: bool
) -> None:
    suffix = output.suffix.lower() if output else ""
    if not (style := style or _SUFFIXES.get(suffix)):
        advice = "use .txt, .md, .html, or .tex and then pdflatex"
        raise ew.InputError(f"{output}: a document cannot be written as {suffix}: {advice}")
    _deliver_text(getattr(document, style)(), output, as_json)


@click.command()
@click.argument("model")
@output_option()
@choice_option("--to", DIAGRAMS, "By default as the output's suffix says")
@reading_options
@json_option
def draw(model: str, output: Path | None, to: str | None, read: Reader, as_json: bool) -> None:
    """Draw the state diagram."""
    suffix = output.suffix.lower().lstrip(".") if output else "dot"
    kind = to or {"tex": "tikz", "gv": "dot"}.get(suffix, suffix)
    _deliver_text(ew.draw(read(model), kind), output, as_json)


@click.command()
@click.argument("task", type=click.Choice(_TASKS), metavar="TASK")
@click.argument("inputs", nargs=-1, required=True)
@count_option("--length", 0, help="Realize from all words up to this length.")
@count_option("--bits", 1, default=4, help="To quantize to.")
@options.quantizer_option("uniform")
@options.cutoff_option
@options.total_option
@_style_option
@output_option()
@reading_options
@json_option
def explain(
    task: str,
    inputs: tuple[str, ...],
    length: int | None,
    bits: int,
    quantizer: str,
    cutoff: str,
    total: bool | None,
    style: str | None,
    output: Path | None,
    read: Reader,
    as_json: bool,
) -> None:
    """Show every step of a construction, with your own numbers.

    TASK: minimize, realize, equiv or quantize. INPUTS: a model; two for equiv; a table of counts
    for quantize.
    """
    wanted = 2 if task == "equiv" else 1
    if len(inputs) != wanted:
        raise ew.InputError(f"explain {task} takes {wanted} input(s), not {len(inputs)}")
    subjects: list[Any]
    if task == "quantize":
        counts = ew.load_counts(inputs[0], total=total, **read.layout._asdict())
        subjects = [counts, options.quantizer_of(quantizer, bits, cutoff)]
    else:
        subjects = [read(inputs[0]), *map(read.second, inputs[1:])]
    if task == "realize":
        subjects = [ew.hankel(subjects[0], *options.hankel_sides(subjects[0], length))]
    _deliver_document(ew.explain(*subjects), style, output, as_json)


@click.command()
@click.argument("kind", type=click.Choice(list(KINDS)), metavar="KIND")
@options.seed_option
@click.option("--solution", is_flag=True, help="Print the worked solution.")
@click.option("--check", "answer", help="An answer: a model, a number, a word or fractions.")
@_style_option
@output_option()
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

    KIND: rank, minimize, realize, equiv or quantize.
    """
    options.require_apart("--check", "--solution", "--style", "--output")
    task = ew.exercise(kind, seed)
    if answer is None:
        _deliver_document(task.solution if solution else task.problem, style, output, as_json)
        return
    feedback = task.check(Reader()(answer) if kind in ("minimize", "realize") else answer)
    data = {"right": feedback.is_right, "message": feedback.message, "word": feedback.word}
    show(as_json, data, feedback.message)
    sys.exit(int(not feedback))
