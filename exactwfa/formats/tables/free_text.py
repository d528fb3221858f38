"""Read a table of names and free text, such as the answers of a class."""

import re
from collections.abc import Sequence
from itertools import islice
from statistics import mode
from typing import NamedTuple

from exactwfa.arithmetic.lists import items
from exactwfa.errors import FormatError, allow_choice, brief
from exactwfa.formats.tables.columns import column_labels, cut_rows, find_places, report_reading
from exactwfa.formats.tables.headers import DEFAULT_HEADINGS, MOST_TITLE_LINES, starts_set_apart
from exactwfa.formats.tables.layout import ASK_HEADER, Layout, Row, Wanted
from exactwfa.formats.tables.splitting import DELIMITERS, find_delimiter, split_rows, strict_rows

_HEADING_OF_NAMES = re.compile(r"(?i).*(\bnames?\b|\b(students?|class|list|roster)\b|:$).*")
_NAME_LIKE = re.compile(r"[^\W\d_][^\d=:()\[\]{}]+")


class TextTable(NamedTuple):
    """A table of names and free text, whose caller chooses the columns."""

    titles: list[str]  # empty strings if there is no header
    rows: list[Row]
    delimiter: str
    passed: list[str]

    def column(self, place: int) -> list[str]:
        return [cells[place] if place < len(cells) else "" for _, cells in self.rows]

    def places(self, columns: Sequence[str | int]) -> list[int] | None:
        return find_places(self.titles, columns)

    def unclear(self, cause: str, advice: str) -> FormatError:
        shown = self.titles if any(self.titles) else self.rows[0][1]
        columns = ", ".join(f"{i} {brief(title)}" for i, title in enumerate(shown, 1))
        return FormatError(f"{cause}. The columns are {columns}; by heading or number, {advice}")

    def select(self, places: list[int]) -> list[Row]:
        """The cells in these columns, the first of which holds names."""
        _require_no_row_in_quotes(self, places[0])
        rows = cut_rows(self.rows, len(self.titles), places, self.delimiter)
        report_reading(rows, column_labels(self.titles), places, self.passed)
        return rows


def read_text_table(
    text: str, layout: Layout, heading: re.Pattern[str], *, may_be_list: bool
) -> TextTable:
    """Free text shows no header and no damage, so this takes a known heading and strict quotes."""
    allow_choice(layout.delimiter, DELIMITERS, "delimiter")
    delimiter, start = _find_header(text, layout, heading)
    if not delimiter:
        delimiter = layout.delimiter or find_delimiter(text, Wanted(1, 0), None)
        is_list = may_be_list and not (layout.delimiter or layout.columns)
        if is_list and delimiter == "," and not re.search(r",\S", text):
            delimiter = "\t"  # the lines are names such as "Noether, Emmy"
    rows = list(strict_rows(text, delimiter))
    if not rows:
        raise FormatError("the table is empty")
    is_header = bool(start or layout.header)
    if not start and layout.header is not False:
        start = _start_of_table(rows)
    passed = [f"the title on line {line}" for line, _ in rows if line < start]
    rows = rows[len(passed) :]
    line, first = rows[0]
    if layout.header is None and not is_header:
        is_header = _starts_with_headings(rows, layout)
    if is_header:
        passed.append(f"the header on line {line}")
        del rows[0]
    if not rows:
        raise FormatError("the table has a header and no rows")
    titles = first if is_header else [""] * max(len(cells) for _, cells in rows)
    return TextTable(titles, rows, delimiter, passed)


def _find_header(text: str, layout: Layout, heading: re.Pattern[str]) -> tuple[str, int]:
    """The delimiter and line of the widest top row with a known or given heading; else "" and 0."""
    named = {str(x) for x in items(layout.columns or ()) if not str(x).isdigit()}
    found = ("", 0)
    if layout.header is False:
        return found
    widest = 0
    for delimiter in layout.delimiter or "\t;,":
        above: list[Row] = []
        for line, cells in islice(split_rows(text, delimiter), MOST_TITLE_LINES):
            is_known = named & set(cells) or any(map(heading.fullmatch, cells))
            is_apart = not above or line > above[-1][0] + 1
            is_below_titles = is_apart or all(len(x) < max(len(cells), 2) for _, x in above)
            if is_known and is_below_titles and len(cells) > widest:
                found = (delimiter, line)
                widest = len(cells)
            above.append((line, cells))
            if widest > 1 and found == (delimiter, line):
                break
    return found


def _start_of_table(rows: list[Row]) -> int:
    """The line of the first row that is no title. A title is one cell above rows of several."""
    widths = [sum(map(bool, cells)) for _, cells in rows]
    if mode(reversed(widths)) == 1:
        return rows[0][0]
    return next(line for (line, _), width in zip(rows, widths, strict=True) if width > 1)


def _starts_with_headings(rows: list[Row], layout: Layout) -> bool:
    """For a first row with no known heading. Where its reading is in doubt, the user must say."""
    line, first = rows[0]
    top = [any(map(_HEADING_OF_NAMES.fullmatch, cells)) for _, cells in rows[:2]]
    has_heading = top[0] and not any(top[1:])
    if len(first) == 1:
        is_set_apart = len(rows) > 2 and starts_set_apart(rows)
        is_doubtful = has_heading or is_set_apart or first in DEFAULT_HEADINGS
    else:  # without columns, the caller asks for those first
        is_doubtful = bool(layout.columns) and not has_heading
    if is_doubtful:
        raise FormatError(f"{brief(first)} may be a header or a row; {ASK_HEADER}", line)
    return has_heading


def _require_no_row_in_quotes(table: TextTable, place: int) -> None:
    """Two stray quotes make valid CSV, in which one cell holds all the rows between them."""
    for line, cells in table.rows:
        _, *later = table.delimiter.join(cells).split("\n")
        for row in (text.split(table.delimiter) for text in later):
            if len(row) == len(table.titles) and _NAME_LIKE.fullmatch(row[place].strip()):
                cause = f"a quote in this row takes in the row of {brief(row[place].strip())}"
                raise FormatError(f"{cause}; close it or remove it", line)
