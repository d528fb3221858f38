"""Tables with a row for each student: class lists, answers and marks."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from exactwfa.errors import FormatError, brief
from exactwfa.formats.text_files import composed, in_file, numbered_lines, read_text
from exactwfa.types import FilePath

_NAME_COLUMN = re.compile(r"(?i)(student|full|your)?[ _]?names?|students?")
_PROBLEM_COLUMN = re.compile(
    r"(?i)(?:problem|question|exercise|answer|[pq#])?[ _]?([1-9]\d{0,2})(?:[.:)](?: .*)?)?"
)


class Row(NamedTuple):
    line: int
    student: str
    answers: dict[int, str]  # by the number of the problem


def tidy_name(name: str) -> str:
    return " ".join(composed(name).split())


def read_class_list(path: FilePath) -> list[str]:
    """One name on each line, or a table with a column `name` or `student`."""
    with in_file(path):
        text = read_text(path)
        if (rows := _table(text)) is None:
            rows = [Row(n, tidy_name(line.strip('"')), {}) for n, line in numbered_lines(text)]
            for row in rows:
                if re.search("[;@]|,.*,|,\\S", row.student):
                    cause = "this is not one name; a table needs a column headed 'name'"
                    raise FormatError(cause, row.line)
        return [row.student for row in _with_distinct_names(rows)]


def read_answers(path: FilePath, n_problems: int) -> list[Row]:
    """A column `name` or `student`, and one for each problem. Other columns are passed over."""
    with in_file(path):
        if (rows := _table(read_text(path))) is None:
            raise FormatError(
                f"no header was found: it needs the columns name and 1 to {n_problems}"
            )
        found = sorted(_with_distinct_names(rows)[0].answers)
        if found != list(range(1, n_problems + 1)):
            raise FormatError(
                f"the sheet has the problems 1 to {n_problems}, and the header has {brief(found)}"
            )
        return rows


def _with_distinct_names(rows: list[Row]) -> list[Row]:
    lines: dict[str, int] = {}
    for line, student, _ in rows:
        if not student:
            raise FormatError("this row has no name", line)
        if (first := lines.setdefault(student.casefold(), line)) != line:
            raise FormatError(f"{brief(student)} is also on line {first}", line)
    if not rows:
        raise FormatError("there are no students")
    return rows


def _table(text: str) -> list[Row] | None:
    """The delimiter is the one under which some line is a header. What is above that is a title."""
    for delimiter in ",;\t":
        lines = _cells(text, delimiter)
        for line, header in lines:
            if any(map(_NAME_COLUMN.fullmatch, header)):
                return list(_rows(line, header, lines))
    return None


def _cells(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error as error:
        raise FormatError(str(error), reader.line_num) from None


def _rows(
    header_line: int, header: list[str], lines: Iterable[tuple[int, list[str]]]
) -> Iterator[Row]:
    names = [i for i, title in enumerate(header) if _NAME_COLUMN.fullmatch(title)]
    problems = enumerate(map(_PROBLEM_COLUMN.fullmatch, header))
    numbers = {i: int(found[1]) for i, found in problems if found}
    if len(names) > 1 or len(set(numbers.values())) < len(numbers):
        raise FormatError("two columns hold the names, or the same problem", header_line)
    for line, cells in lines:
        if any(cells[len(header) :]):
            advice = "put quotes round a cell that holds the delimiter"
            raise FormatError(f"this row has more cells than the header: {advice}", line)
        cells += [""] * len(header)
        yield Row(line, tidy_name(cells[names[0]]), {n: cells[i] for i, n in numbers.items()})


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    """A spreadsheet would run a cell that starts like a formula, so it gets an apostrophe.

    Some spreadsheets also start a cell at a semicolon.
    """
    stream = io.StringIO()
    cells = ([re.sub("(?:^|(?<=;))(?=[=+@-])", "'", cell) for cell in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows(cells)
    return stream.getvalue()
