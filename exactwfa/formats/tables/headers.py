"""Tell titles and headers from the rows of a table of words and values."""

import re
from statistics import mode

from exactwfa.arithmetic.lists import items
from exactwfa.errors import FormatError, brief
from exactwfa.formats.tables.cells import INDEX_NAME, NUMBER, WORD_NAME, is_value
from exactwfa.formats.tables.layout import ASK_HEADER, Layout, Row, Wanted

_PHRASE = re.compile(r"# .*|.* (.*[^\d\t,;]|.* \d{4})")  # ends in no count, and in no empty cell
DEFAULT_HEADINGS = (["0", "1"], ["", "0"], ["0"], ["x"], ["V1"])  # of pandas and of R
MOST_TITLE_LINES = 20  # so many lines may be titles
_LONGEST_TITLE = 200  # characters that are matched, which keeps the pattern quick


def remove_titles(rows: list[Row], text: str, wanted: Wanted) -> list[str]:
    """Take the titles off the top of the rows, and describe them for the report."""
    # Among equally common widths, that of the later rows wins.
    width = mode([len(cells) for _, cells in reversed(rows)] or [0])
    lines = text.split("\n", MOST_TITLE_LINES)
    passed = []
    while len(rows) > 1 and _is_title(rows, width, lines, wanted):
        line, _ = rows.pop(0)
        passed.append(f"the title on line {line}")
    return passed


def _is_title(rows: list[Row], width: int, lines: list[str], wanted: Wanted) -> bool:
    """A title stands above the header, or is unlike any row, even a damaged one."""
    (line, cells), (next_line, below) = rows[:2]
    is_apart = next_line > line + 1
    if line > MOST_TITLE_LINES or wanted.is_word(cells[0]):
        return False
    if len(cells) == 1 < width and not NUMBER.fullmatch(cells[0]):
        is_phrase = _PHRASE.fullmatch(lines[line - 1][:_LONGEST_TITLE].rstrip(" "))
        is_above_text = wanted.values and not any(is_value(x, wanted) for x in below)
        if is_apart or is_phrase or is_above_text:  # one cell, such as "Word counts"
            return True
    if _is_header(below, wanted) and len(below) >= width - 1:
        # Above a header, "Report 2023" may be a title, but "the 5" is a row.
        is_row = is_value(cells[-1], wanted) and not re.match("[A-Z#]", cells[0])
        return not is_row and (is_apart or len(cells) != len(below))
    # Such as "Chapter 1": the first of sorted counts would not be shorter than the second.
    is_short = len(cells) > len(below) or (cells[-1].isdigit() and len(cells[-1]) < len(below[-1]))
    return wanted.are_counts and starts_set_apart(rows) and is_short and below[0].islower()


def starts_set_apart(rows: list[Row]) -> bool:
    """Whether the first row starts with a capital, and the only blank lines are just below it."""
    if len(rows) < 2:
        return False
    (first, cells), (second, _) = rows[:2]
    last, _ = rows[-1]
    is_apart = second > first + 1
    rest_is_unbroken = last - second < len(rows) - 1
    return is_apart and rest_is_unbroken and bool(re.match("[A-Z#]", cells[0]))


def has_header(rows: list[Row], layout: Layout, wanted: Wanted) -> bool:
    """What the user says, or else what the first row shows. A doubtful row is refused."""
    if layout.header is not None:
        return layout.header
    line, first = rows[0]
    needed = wanted.words + wanted.values
    is_named = any(x in first and not str(x).isdigit() for x in items(layout.columns or ()))
    if is_named or (_is_header(first, wanted) and len(first) >= needed):
        return True
    is_row = any(is_value(x, wanted) for x in first) or len(first) == 1 == needed
    if _may_be_header(rows, wanted) or not (is_row or wanted.is_word(first[0])):
        raise FormatError(f"{brief(first)} may be a header or a row; {ASK_HEADER}", line)
    return False


def _is_header(cells: list[str], wanted: Wanted) -> bool:
    """A header has no numbers. Beside a known name such as `word`, it may have digits."""
    if any(map(WORD_NAME.fullmatch, cells)) or (cells[1:] and INDEX_NAME.fullmatch(cells[0])):
        is_numbered_by_pandas = cells[1:3] == ["0", "1"]
        return is_numbered_by_pandas or not any(map(NUMBER.fullmatch, cells))
    is_damaged = wanted.are_counts and re.search(r"\d", "".join(cells))  # such as O5 for 05
    are_names = all(re.search(r"[^\W\d]|[%#]|^$", x) and not is_value(x, wanted) for x in cells)
    return wanted.values > 0 and are_names and not is_damaged and not wanted.is_word(cells[0])


def _may_be_header(rows: list[Row], wanted: Wanted) -> bool:
    """Whether a valid first row is a default header, has a year, or is unlike the others."""
    first = rows[0][1]
    have_spaces = {" " in cells[0] for _, cells in rows[1:]}
    if wanted.words and first in DEFAULT_HEADINGS:
        return True
    # Such as "All words" above single words, or "Sentences" above phrases.
    is_unlike = len(rows) > 2 and first[0][:1].isupper() and (" " in first[0]) not in have_spaces
    if not wanted.are_counts:
        # A heading in lower case, such as "phrase", differs from a word in that no row uses it.
        is_unused = have_spaces == {True} and all(first[0] not in x[0].split() for _, x in rows[1:])
        return not wanted.values and (is_unlike or is_unused) and " " not in first[0]
    has_year = any(re.fullmatch(r"(19|20)\d\d", cell) for cell in first[1:])
    is_phrase = " " in first[0] and (is_unlike or first[0].startswith("# "))
    return has_year or is_phrase or starts_set_apart(rows)
