"""Tables with a row for each student: class lists, answers and marks."""

from __future__ import annotations

import csv
import difflib
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from exactwfa.errors import FormatError, brief
from exactwfa.formats.tables import UNSPECIFIED, Layout, TextTable, log, read_text_table
from exactwfa.formats.text_files import composed, in_file, read_text
from exactwfa.types import FilePath

_NAME_COLUMN = re.compile(r"(?i)((student|full|your)?[ _]?names?|students?) ?:?")
_PROBLEM_COLUMN = re.compile(
    r"(?i)(?:problem|question|exercise|answer|[pq#])?[ _]?([1-9]\d{0,2})(?:[.:)](?: .*)?)?"
)
_APOSTROPHES = "'`\u00b4\u02b9\u02bb\u02bc\u2018\u2019\u2032"
_SEVERAL_CELLS = re.compile(r"[;@]|,.*,|,\S")
_ASK_NAME = "give the column of the names, or the two with first and last names, with --columns"
# Likeness of two names, from 0 to 1: a first name alone reaches the lower, a misspelling both.
_WORTH_SUGGESTING = 0.4
_MISSPELLED = 0.8


class Row(NamedTuple):
    line: int
    student: str
    answers: list[str]


def read_class_list(path: FilePath, layout: Layout = UNSPECIFIED) -> list[str]:
    """One name on each line, or a table with a column of names."""
    with in_file(path):
        students = [row.student for row in _rows(read_text(path), layout, 0)]
    log.info("the students are: %s", "; ".join(students))
    return students


def read_answers(path: FilePath, n_problems: int, layout: Layout = UNSPECIFIED) -> list[Row]:
    """A column of names, and one for each problem. Other columns are passed over."""
    with in_file(path):
        return _rows(read_text(path), layout, n_problems)


def _rows(text: str, layout: Layout, n_problems: int) -> list[Row]:
    table = read_text_table(text, layout, _NAME_COLUMN, may_be_list=not n_problems)
    ask = _ASK_NAME + (f", and then one for each of {n_problems} problem(s)" if n_problems else "")
    if layout.columns:
        places = table.places(layout.columns)
        if places is None or len(places) - n_problems not in (1, 2):
            raise table.unclear(f"--columns {','.join(map(str, layout.columns))} does not fit", ask)
    else:
        problems = _problem_columns(table, n_problems, ask)
        places = [_name_column(table, problems, ask), *problems]
    n_parts = len(places) - n_problems
    rows = []
    for line, cells in table.select(places):
        name = " ".join(composed(" ".join(cells[:n_parts])).split())
        if len(table.titles) == 1 and _SEVERAL_CELLS.search(name) and not layout.columns:
            raise FormatError(f"{brief(name)} is not one name; for a table, {ask}", line)
        rows.append(Row(line, name, cells[n_parts:]))
    _require_distinct(rows)
    return rows


def _name_column(table: TextTable, problems: list[int], ask: str) -> int:
    if len(table.titles) == 1:
        return 0
    found = [i for i, title in enumerate(table.titles) if _NAME_COLUMN.fullmatch(title)]
    if len(found) != 1:
        raise table.unclear("it is not clear which column holds the names", ask)
    for i, title in enumerate(table.titles):
        if i not in found + problems and _may_complete(
            table.column(found[0]), table.column(i), title
        ):
            raise table.unclear(f"column {i + 1} may hold a part of the names", ask)
    return found[0]


def _may_complete(names: list[str], cells: list[str], title: str) -> bool:
    """Whether a column of words shows two of three signs that it holds the rest of the names."""
    words = [cell for cell in cells if cell[1:] and not re.search(r"[\d@:/_]", cell)]
    are_short = any(" " not in name for name in names)
    are_proper = 2 * len({word for word in words if not word.islower()}) > len(cells)
    signs = ["name" in title.lower(), are_short, are_proper]
    return 2 * len(words) > len(cells) and sum(signs) >= 2


def _problem_columns(table: TextTable, n_problems: int, ask: str) -> list[int]:
    if not n_problems:
        return []
    if not any(table.titles):
        raise table.unclear("no header was found", ask)
    wanted = list(range(1, n_problems + 1))
    matches = enumerate(map(_PROBLEM_COLUMN.fullmatch, table.titles))
    numbers = {i: int(found[1]) for i, found in matches if found}
    if sorted(numbers.values()) != wanted:
        cause = f"the header does not show one column for each of the problems 1 to {n_problems}"
        raise table.unclear(cause, ask)
    # Of two numbered series of columns, one may hold the questions or the points.
    others = " ".join(title for i, title in enumerate(table.titles) if i not in numbers)
    if set(map(str, wanted)) <= set(re.findall(r"\d+(?:[.,]\d+)?", others)):
        raise table.unclear("each problem has several columns", ask)
    return sorted(numbers, key=lambda i: numbers[i])


def _require_distinct(rows: Iterable[Row]) -> None:
    lines: dict[str, int] = {}
    for line, student, _ in rows:
        if not student:
            raise FormatError("this row has no name", line)
        first = lines.setdefault(student.casefold(), line)
        if first != line:
            raise FormatError(f"{brief(student)} is also on line {first}", line)


def with_listed_names(rows: Iterable[Row], students: Collection[str]) -> list[Row]:
    """Spell each name as the class list does, since that spelling fixes the student's problems."""
    exact = {student.casefold(): [student] for student in students}
    alike = defaultdict(list)
    for student in students:
        alike[_name_parts(student)].append(student)
    matched = []
    unknown = []
    for row in rows:
        found = exact.get(row.student.casefold()) or alike[_name_parts(row.student)]
        if not found:
            unknown.append(row)
            continue
        if len(found) > 1:
            cause = f"{brief(row.student)} may be {' or '.join(map(brief, found))}"
            raise FormatError(f"{cause}; write the name as in the class list", row.line)
        matched.append(row._replace(student=found[0]))
    if unknown:
        raise _unknown_names(unknown, students, any_matched=bool(matched))
    _require_distinct(matched)
    return matched


def _unknown_names(
    rows: Sequence[Row], students: Collection[str], *, any_matched: bool
) -> FormatError:
    """A near name is only suggested, since it may be another student's."""
    by_outline = {_outline(student): student for student in students}
    lines = [f"no sheet was set for {len(rows)} name(s):"]
    for row in rows:
        nearest = _nearest(row.student, by_outline, _WORTH_SUGGESTING)
        hint = f"the nearest in the class is {nearest!r}" if nearest else "no name is like it"
        lines.append(f"  line {row.line}: {brief(row.student)}; {hint}")
    advice = "Write each name as in the class list"
    if not any_matched and not any(_nearest(x.student, by_outline, _MISSPELLED) for x in rows):
        advice += f", or {_ASK_NAME}"
    return FormatError("\n".join([*lines, f"{advice}."]))


def _nearest(name: str, by_outline: Mapping[str, str], likeness: float) -> str | None:
    found = difflib.get_close_matches(_outline(name), by_outline, 1, likeness)
    return by_outline[found[0]] if found else None


def _outline(name: str) -> str:
    """Its parts in order, without accents."""
    letters = unicodedata.normalize("NFKD", name)
    return " ".join(_name_parts("".join(c for c in letters if not unicodedata.combining(c))))


def _name_parts(name: str) -> tuple[str, ...]:
    """What "O'Neil, Pat" and "Pat ONeil" have in common."""
    plain = unicodedata.normalize("NFKC", re.sub(f"[{_APOSTROPHES}]", "", name))
    return tuple(sorted(plain.casefold().replace(",", " ").split()))


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    """A spreadsheet would run a cell that starts like a formula, so it gets an apostrophe.

    Some spreadsheets also start a cell at a semicolon.
    """
    stream = io.StringIO()
    cells = ([re.sub("(?:^|(?<=;))(?=[=+@-])", "'", cell) for cell in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows(cells)
    return stream.getvalue()
