"""Commands for teaching: diagrams, explanations, exercises and sheets."""

import sys
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa.classroom import marking
from exactwfa.classroom.class_tables import csv_text, read_class_list
from exactwfa.classroom.exercises import ASKS_FOR_AUTOMATON, DIFFICULTIES, KINDS
from exactwfa.classroom.sheets import EVERYONE, Sheet
from exactwfa.cli import options
from exactwfa.cli.options import PATH, choice_option, count_option, output_option
from exactwfa.cli.output import note, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.display.diagrams import DIAGRAMS
from exactwfa.display.document import STYLES
from exactwfa.display.escaping import unset_characters
from exactwfa.formats.tables import UNSPECIFIED, Layout

_style_option = choice_option("--style", STYLES, "By default as the output's suffix says")
_difficulty_option = choice_option(
    "--difficulty", DIFFICULTIES, "Of the problems", default="medium"
)
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html", ".pdf": "pdf"}
_SUFFIXES |= {"": "text", ".txt": "text", ".log": "text"}
_TASKS = ("minimize", "realize", "equiv", "quantize")


def _deliver(content: str | bytes, output: Path | None, *, may_replace: bool = True) -> None:
    if output is not None:
        write([(output, content)], may_replace=may_replace)
        show({"output": str(output)}, "")
    elif isinstance(content, bytes):
        raise ew.InputError("this format is binary: name a file with -o")
    else:
        show({"content": content}, content.removesuffix("\n"))


def _style_of(output: Path | None, style: str | None = None) -> str:
    suffix = output.suffix.lower() if output else ""
    style = style or _SUFFIXES.get(suffix)
    if not style:
        advice = "use .pdf, .tex, .html, .md or .txt"
        raise ew.InputError(f"{output}: a document cannot be written as {suffix}: {advice}")
    if style == "pdf" and _SUFFIXES.get(suffix) != "pdf" and suffix:
        raise ew.InputError(f"{output}: the suffix does not fit a PDF")
    return style


def _content(document: ew.Document[object], style: str) -> str | bytes:
    if style == "pdf":
        return document.pdf()
    text = document.html(standalone=True) if style == "html" else getattr(document, style)()
    return f"{text}\n"


@click.command()
@click.argument("model")
@output_option()
@choice_option("--to", DIAGRAMS, "By default as the output's suffix says")
@reading_options
def draw(model: str, output: Path | None, to: str | None, read: Reader) -> None:
    """Draw the state diagram. Every format but dot needs Graphviz.

    The output's suffix is .svg, .pdf, .png, .tex for TikZ, or .dot or .gv for dot.
    """
    suffix = output.suffix.lower().lstrip(".") if output else "dot"
    kind = to or {"tex": "tikz", "gv": "dot"}.get(suffix, suffix)
    if output and kind != suffix and suffix in DIAGRAMS:
        raise ew.InputError(f"{output}: the suffix does not fit the format {kind}")
    _deliver(ew.draw(read(model), kind), output)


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
        options.require_absent("--modulus", cause="a table of counts")
        counts = ew.load_counts(inputs[0], total=total, **read.layout._asdict())
        subjects = [counts, options.quantizer_of(quantizer, bits, cutoff)]
    else:
        subjects = [read(inputs[0]), *map(read.second, inputs[1:])]
    if task == "realize":
        subjects = [ew.hankel(subjects[0], *options.hankel_sides(subjects[0], length))]
    _deliver(_content(ew.explain(*subjects), _style_of(output, style)), output)


@click.command()
@click.argument("kind", type=click.Choice(list(KINDS)), metavar="KIND")
@options.seed_option
@_difficulty_option
@click.option("--solution", is_flag=True, help="Print the worked solution.")
@click.option("--check", "answer", help="An answer as a student types it, or a model.")
@_style_option
@output_option()
def exercise(
    kind: str,
    seed: int,
    difficulty: str,
    solution: bool,
    answer: str | None,
    style: str | None,
    output: Path | None,
) -> None:
    """Set a problem, solve it, or check an answer to it. Exit 1 unless the answer is right.

    KIND: evaluate, build, rank, minimize, realize, equiv or quantize. With a diagram:
    evaluate-diagram or minimize-diagram. With several outputs: evaluate-outputs, joint-rank or
    realize-outputs. A diagram needs Graphviz, except in plain text, which lists its arrows.

    --check also takes an automaton as a model's file or an expression.
    """
    options.require_apart("--check", "--solution", "--style", "--output")
    task = ew.exercise(kind, seed, difficulty)
    if answer is None:
        document = task.solution if solution else task.problem
        _deliver(_content(document, _style_of(output, style)), output)
        return
    feedback = task.check(answer)
    if kind in ASKS_FOR_AUTOMATON and not feedback.is_understood:
        try:
            feedback = task.check(Reader()(answer))
        except ew.InputError:
            if Path(answer).suffix[1:].isalpha():  # a file that is missing or damaged is no answer
                raise
    data = {"right": feedback.is_right, "message": feedback.message, "word": feedback.word}
    show(data | {"understood": feedback.is_understood}, feedback.message)
    sys.exit(int(not feedback))


@click.command()
@click.option("-o", "--output", type=PATH, required=True, help="A .pdf, .tex, .html, .md or .txt.")
@click.option(
    "--kinds",
    default="evaluate,build,rank,realize,equiv",
    help="The problems, in order. A kind may name its difficulty, as in rank:hard.",
)
@_difficulty_option
@click.option("--students", type=PATH, help="A class list, to set a variant for each name.")
@click.option("--title", default="Weighted automata", help="At the top of each sheet.")
@options.seed_option
@options.replace_option
@options.layout_options("the column of the names, or those of first and last names")
def sheet(
    output: Path,
    kinds: str,
    difficulty: str,
    students: Path | None,
    title: str,
    seed: int,
    replace: bool,
    layout: Layout,
) -> None:
    """Set a sheet of numbered problems, with a key and a file for `exactwfa mark`.

    The kinds are evaluate, build, rank, minimize, realize, equiv, quantize, evaluate-diagram,
    minimize-diagram, evaluate-outputs, joint-rank and realize-outputs, and one may be repeated. A
    diagram needs Graphviz, except in a .txt file, which lists its arrows.

    For -o sheet.pdf, the other files are sheet-key.pdf and sheet-marking.json. Both give the
    answers away. A late student changes these files, so setting the sheet again needs --replace.
    """
    style = _style_of(output)
    named = [name.partition(":") for name in kinds.replace(",", " ").split()]
    if not named:
        raise ew.InputError("--kinds names no problem")
    if layout != UNSPECIFIED and not students:
        raise ew.InputError("--columns, --header and --delimiter describe the file of --students")
    problems = [(kind, level or difficulty) for kind, _, level in named]
    plan = Sheet(problems, read_class_list(students, layout) if students else [EVERYONE], seed)
    key = output.parent / f"{output.stem}-key{output.suffix}"
    record = output.parent / f"{output.stem}-marking.json"
    pages = _content(plan.handout(title), style), _content(plan.key(title), style)
    contents = [(output, pages[0]), (key, pages[1]), (record, marking.sheet_text(plan))]
    write(contents, may_replace=replace)
    unset = [name for name in plan.students if unset_characters(name)]
    if unset and style in ("pdf", "latex"):
        cause = "LaTeX cannot set some characters of these names, and shows codes in their place"
        note(f"note: {cause}: {'; '.join(unset)}. An .html sheet shows every name.")
    files = {"sheet": str(output), "key": str(key), "marking": str(record)}
    show(files, "\n".join(f"{role}: {name}" for role, name in files.items()))


@click.command()
@click.argument("record", type=PATH, metavar="MARKING")
@click.argument("answers", type=PATH)
@output_option("The CSV file of marks; else standard output.")
@options.replace_option
@options.layout_options("one or two columns of names, and then one for each problem")
def mark(record: Path, answers: Path, output: Path | None, replace: bool, layout: Layout) -> None:
    """Mark a table of answers, and write a table of marks with feedback.

    MARKING: the .json file that `exactwfa sheet` wrote. ANSWERS: a CSV file with the columns
    name, 1, 2, ..., or with those that --columns names.

    A problem's column may also be headed Q1 or Problem 1. Other columns, and a title above the
    header, are passed over. A name may differ from the class list in capitals, apostrophes and the
    order of its parts. A name that is unknown, is repeated or fits two students is an error, which
    suggests the nearest name for an unknown one. A student without a row is listed, and gets no
    points.
    """
    plan = marking.read_sheet(record)
    marks = marking.mark(plan, answers, layout)
    table = csv_text(marking.marks_table(marks, len(plan.problems)))
    # Excel needs the byte order mark to read a file as UTF-8.
    _deliver(f"\ufeff{table}" if output else table, output, may_replace=replace)
    verdicts = [verdict for row in marks.values() for verdict in row]
    right = sum(map(bool, verdicts))
    unread = sum(not x.is_understood for x in verdicts)
    note(f"{right} of {len(verdicts)} answers are right; {unread} could not be read")
