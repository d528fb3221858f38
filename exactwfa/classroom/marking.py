"""The file that records a sheet, and the marks for a table of answers to it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from exactwfa.classroom.class_tables import read_answers, with_listed_names
from exactwfa.classroom.feedback import Feedback
from exactwfa.classroom.sheets import EVERYONE, Sheet
from exactwfa.errors import FormatError
from exactwfa.formats.tables import UNSPECIFIED, Layout, log
from exactwfa.formats.text_files import in_file, read_text
from exactwfa.types import FilePath

Marks = Mapping[str, Sequence[Feedback]]


def _record(sheet: Sheet) -> dict[str, object]:
    return {
        "format": "exactwfa-sheet",
        "version": 1,
        "seed": sheet.seed,
        "problems": list(map(list, sheet.problems)),
        "answers": {name: [x.answer for x in tasks] for name, tasks in sheet.variants.items()},
    }


def sheet_text(sheet: Sheet) -> str:
    return json.dumps(_record(sheet), indent=1, ensure_ascii=False) + "\n"


def read_sheet(path: FilePath) -> Sheet:
    """The problems are set again. The stored answers show that they are the ones handed out."""
    with in_file(path):
        text = read_text(path)
        try:
            stored = json.loads(text)
            problems = [(kind, difficulty) for kind, difficulty in stored["problems"]]
            sheet = Sheet(problems, list(stored["answers"].keys()), stored["seed"])
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise FormatError("this is not the marking file that `exactwfa sheet` writes") from None
        if _record(sheet) != stored:
            raise FormatError(
                "its answers are not those of its problems: the file was edited, or written by "
                "another version"
            )
    return sheet


def mark(sheet: Sheet, path: FilePath, layout: Layout = UNSPECIFIED) -> Marks:
    """In the order of the class list. A student without a row has given no answers."""
    rows = read_answers(path, len(sheet.problems), layout)
    variants = sheet.variants
    if EVERYONE in variants:
        variants = {row.student: variants[EVERYONE] for row in rows}
    with in_file(path):
        given = {row.student: row.answers for row in with_listed_names(rows, variants)}
    absent = [student for student in variants if student not in given]
    if absent:
        log.info("these students have no row, and get no points: %s", "; ".join(absent))
    marks = {}
    for student, tasks in variants.items():
        answers = given.get(student, [""] * len(tasks))
        marks[student] = [task.check(x) for task, x in zip(tasks, answers, strict=True)]
    return marks


def marks_table(marks: Marks, n_problems: int) -> list[list[str]]:
    numbers = range(1, n_problems + 1)
    rows = [["name", "total", *map(str, numbers), "to review", *(f"feedback {n}" for n in numbers)]]
    for student, verdicts in marks.items():
        points = [int(verdict.is_right) for verdict in verdicts]
        unread = " ".join(str(n) for n in numbers if not verdicts[n - 1].is_understood)
        rows.append([student, str(sum(points)), *map(str, points), unread, *map(str, verdicts)])
    return rows
