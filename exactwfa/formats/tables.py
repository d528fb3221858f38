"""The one reader of tables, for counts, predictions, words and classes. See docs/formats.md."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from statistics import mode
from typing import NamedTuple

from exactwfa.arithmetic.lists import items
from exactwfa.errors import FormatError, allow_choice, brief

log = logging.getLogger("exactwfa.formats")

WORD_NAME = re.compile(r"(?i)(word|token|sentence|sequence|string|text|term|n-?gram)s?")
_VALUE_NAME = re.compile(r"(?i)[np]|(count|freq|frequency|prob|probability|value|prediction)s?")
_INDEX_NAME = re.compile(r"(?i)|id|index|rank|unnamed: 0")
# With what programs print in place of a number, so that such a row is never taken for a header.
_MISSING = r"(?i:nan(\(.*)?|inf(inity)?|n/?a|null|none)|#N/A|#[A-Z/0]+[!?]"
_NUMBER = re.compile(rf"[-+\u2212]?([.,]?\d\S*|{_MISSING})")
_PHRASE = re.compile(r"# .*|.* (.*[^\d\t,;]|.* \d{4})")  # ends in no count, and in no empty cell
_COUNT_FIRST = re.compile(r"(?!0\d)\d+([./]\d+)?([eE]-?\d+)?( .*)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'\s]\d{3})+")
_DEFAULT_HEADINGS = (["0", "1"], ["", "0"], ["0"], ["x"], ["V1"])  # of pandas and of R
_HEADING_OF_NAMES = re.compile(r"(?i).*(\bnames?\b|\b(students?|class|list|roster)\b|:$).*")
_NAME_LIKE = re.compile(r"[^\W\d_][^\d=:()\[\]{}]+")
_DELIMITERS = ("\t", ";", ",", "|", " ")
_TOP = 20  # so many lines may be titles
ASK_HEADER = "say which with header=True or False (--header or --no-header)"
_ASK_DECIMAL = "name the decimal mark with decimal= or --decimal"
ASK_COLUMNS = "give names or numbers with columns= or --columns, the words first"

Row = tuple[int, list[str]]  # the number of a line, and its cells


class Layout(NamedTuple):
    """What the user has said about a table. None leaves the matter to the file."""

    header: bool | None = None
    columns: Sequence[str | int] | None = None
    delimiter: str | None = None
    decimal: str | None = None


UNSPECIFIED = Layout()


class Wanted(NamedTuple):
    """How many words (0 or 1) and values a row has. `is_word` may know an alphabet."""

    words: int
    values: int
    is_word: Callable[[str], bool] = lambda _: False
    are_counts: bool = False


def read_table(text: str, layout: Layout, wanted: Wanted) -> list[Row]:
    """The wanted cells of each row: its word, and then its values with decimal points."""
    allow_choice(layout.decimal, (".", ","), "decimal mark")
    allow_choice(layout.delimiter, _DELIMITERS, "delimiter")
    delimiter = layout.delimiter or _delimiter(text, wanted, layout.decimal)
    rows, passed, names = list(_split_rows(text, delimiter)), [], None
    width, lines = mode([len(cells) for _, cells in reversed(rows)] or [0]), text.split("\n", 20)
    while layout.header is not False and rows[1:] and _is_title(rows, width, lines, wanted):
        passed.append(f"the title on line {rows.pop(0)[0]}")
    if rows and wanted.words and wanted.values and delimiter in " ,":
        _join_words(rows, delimiter, layout, wanted)
    if rows and (_has_header(rows, layout, wanted) if layout.header is None else layout.header):
        line, names = rows.pop(0)
        passed.append(f"the header on line {line}")
        if rows and wanted.values and re.fullmatch(r"[-=+| ]{3,}", "".join(rows[0][1])):
            del rows[0]  # the header is underlined
    if not rows:
        raise FormatError("the table is empty")
    labels, places = _columns(names, rows, layout.columns, wanted)
    rows = _cut(rows, len(labels), places, delimiter)
    mark = _put_decimal_points(rows, layout.decimal, wanted)
    _report(rows, labels, places, passed, " with decimal commas" if mark == "," else "")
    return rows


class TextTable(NamedTuple):
    """A table of names and free text, whose caller chooses the columns."""

    titles: list[str]  # empty strings if there is no header
    rows: list[Row]
    delimiter: str
    passed: list[str]

    def column(self, place: int) -> list[str]:
        return [cells[place] if place < len(cells) else "" for _, cells in self.rows]

    def places(self, columns: Sequence[str | int]) -> list[int] | None:
        return _places(self.titles, columns)

    def unclear(self, cause: str, advice: str) -> FormatError:
        shown = self.titles if any(self.titles) else self.rows[0][1]
        columns = ", ".join(f"{i} {brief(title)}" for i, title in enumerate(shown, 1))
        return FormatError(f"{cause}. The columns are {columns}; by heading or number, {advice}")

    def select(self, places: list[int]) -> list[Row]:
        """The cells in these columns, the first of which holds names."""
        _require_no_row_in_quotes(self, places[0])
        rows = _cut(self.rows, len(self.titles), places, self.delimiter)
        _report(rows, _labels(self.titles), places, self.passed)
        return rows


def read_text_table(
    text: str, layout: Layout, heading: re.Pattern[str], *, may_be_list: bool
) -> TextTable:
    """Free text shows no header and no damage, so this takes a known heading and strict quotes."""
    allow_choice(layout.delimiter, _DELIMITERS, "delimiter")
    delimiter, start = _find_header(text, layout, heading)
    if not delimiter:
        delimiter = layout.delimiter or _delimiter(text, Wanted(1, 0), None)
        is_list = may_be_list and not (layout.delimiter or layout.columns)
        if is_list and delimiter == "," and not re.search(r",\S", text):
            delimiter = "\t"  # the lines are names such as "Noether, Emmy"
    rows = list(_strict_rows(text, delimiter))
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
    found, widest = ("", 0), 0
    for delimiter in "" if layout.header is False else layout.delimiter or "\t;,":
        above: list[Row] = []
        for line, cells in islice(_split_rows(text, delimiter), _TOP):
            is_known = named & set(cells) or any(map(heading.fullmatch, cells))
            is_apart = not above or line > above[-1][0] + 1
            is_below_titles = is_apart or all(len(x) < max(len(cells), 2) for _, x in above)
            if is_known and is_below_titles and len(cells) > widest:
                found, widest = (delimiter, line), len(cells)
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
        is_set_apart = len(rows) > 2 and _is_heading(rows)
        is_doubtful = has_heading or is_set_apart or first in _DEFAULT_HEADINGS
    else:  # without columns, the caller asks for those first
        is_doubtful = bool(layout.columns) and not has_heading
    if is_doubtful:
        raise FormatError(f"{brief(first)} may be a header or a row; {ASK_HEADER}", line)
    return has_heading


def _strict_rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = (line.rstrip(" ") + "\n" for line in text.split("\n"))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            stripped = [cell.strip() for cell in cells]
            if any(stripped):
                yield start, stripped
            start = reader.line_num + 1
    except csv.Error:
        cause = "a quote opens a cell in this row, and does not close at the end of the cell"
        raise FormatError(f"{cause}; close it or remove it", start) from None


def _require_no_row_in_quotes(table: TextTable, place: int) -> None:
    """Two stray quotes make valid CSV, in which one cell holds all the rows between them."""
    for line, cells in table.rows:
        _, *later = table.delimiter.join(cells).split("\n")
        for row in (text.split(table.delimiter) for text in later):
            if len(row) == len(table.titles) and _NAME_LIKE.fullmatch(row[place].strip()):
                cause = f"a quote in this row takes in the row of {brief(row[place].strip())}"
                raise FormatError(f"{cause}; close it or remove it", line)


def _cut(rows: list[Row], width: int, places: list[int], delimiter: str) -> list[Row]:
    for line, cells in rows:
        if any(cells[width:]):
            cause = f"the table has {width} columns, and this row is {brief(cells)}"
            raise FormatError(f"{cause}; put a cell that holds {delimiter!r} in quotes", line)
    return [(line, [cells[i] if i < len(cells) else "" for i in places]) for line, cells in rows]


def _labels(titles: list[str]) -> list[str]:
    return [repr(name) if name else str(i) for i, name in enumerate(titles, 1)]


def _places(titles: list[str], given: Sequence[str | int]) -> list[int] | None:
    """None unless each name or number stands for one column, and for a different one."""
    known = {str(i + 1): i for i in range(len(titles))}
    if all(x in titles for x in items(given)) or not all(str(x) in known for x in items(given)):
        known |= {name: i if titles.count(name) == 1 else -1 for i, name in enumerate(titles)}
    places = [known.get(str(x), -1) for x in items(given)]
    return None if -1 in places or len(set(places)) < len(places) else places


def _report(
    rows: list[Row], labels: list[str], places: list[int], passed: list[str], manner: str = ""
) -> None:
    passed = passed + [f"column {label}" for i, label in enumerate(labels) if i not in places]
    read = f"{len(rows)} row(s) of {' and '.join(f'column {labels[i]}' for i in places)}{manner}"
    log.info("read %s; passed over %s", read, ", ".join(passed) or "nothing")


def _delimiter(text: str, wanted: Wanted, decimal: str | None) -> str:
    """A tab, semicolon or comma that most lines have. Otherwise spaces part words from values."""
    unquoted = re.sub(r'"[^"\t\n]*"', "x", text[:100_000])
    lines = [line.strip() for line in unquoted.split("\n") if line.strip()]
    rest = [line for line in lines[1:] if re.search(r"\d" if wanted.values else r"\w", line)]
    rest = rest or lines  # the first line may be a title
    found = (x for x in "\t;," if 2 * sum(x in line for line in rest) > len(rest))
    delimiter = next(found, " " if wanted.values else "\t")
    # Such as "the 0,5" and "a,b 5", which also fit a table with spaces.
    spaced = r"[^,]*\s" * wanted.words + r"-?\d+(,\d+)+(\.\d+)?([eE]\S+)?|[^,]*|.*[^,\s]\s+[\d.]+"
    if delimiter == "," and wanted.values == 1 and all(re.fullmatch(spaced, x) for x in lines):
        if decimal == ",":
            return " "
        cause = f"the comma in {brief(rest[-1])} may part two columns or be inside one"
        raise FormatError(f"{cause}; say which with delimiter= or --delimiter: ',' or ' '")
    return delimiter


def _split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """A quote that does not enclose a whole cell is a character: corpora count those too."""
    lines, end = text.split("\n"), 0
    while (start := end) < len(lines):
        line, end = lines[start], start + 1
        cells = [cell.strip() for cell in line.split(None if delimiter == " " else delimiter)]
        if '"' in line:
            part = lines[start : start + (20 if delimiter in ",;" else 1)]  # CSV cells span lines
            part = [" ".join(cells)] if delimiter == " " else [x.rstrip() + "\n" for x in part]
            reader = csv.reader(part, delimiter=delimiter, skipinitialspace=True, strict=True)
            with suppress(csv.Error):
                cells, end = next(reader), start + reader.line_num
                quoted = "".join(part[: end - start]).replace('""', '"')
                cells = [cell if f'"{cell}"' in quoted else cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield start + 1, cells


def _is_title(rows: list[Row], width: int, lines: list[str], wanted: Wanted) -> bool:
    """A title stands above the header, or is unlike any row, even a damaged one."""
    (line, cells), (next_line, below) = rows[:2]
    is_apart = next_line > line + 1
    if line > 20 or wanted.is_word(cells[0]):
        return False
    if len(cells) == 1 < width and not _NUMBER.fullmatch(cells[0]):
        is_phrase = _PHRASE.fullmatch(lines[line - 1][:200].rstrip(" "))
        is_above_text = wanted.values and not any(map(_NUMBER.fullmatch, below))
        if is_apart or is_phrase or is_above_text:  # one cell, such as "Word counts"
            return True
    if _is_header(below, wanted) and len(below) >= width - 1:
        # Above a header, "Report 2023" may be a title, but "the 5" is a row.
        is_row = _NUMBER.fullmatch(cells[-1]) and not re.match("[A-Z#]", cells[0])
        return not is_row and (is_apart or len(cells) != len(below))
    # Such as "Chapter 1": the first of sorted counts would not be shorter than the second.
    is_short = len(cells) > len(below) or (cells[-1].isdigit() and len(cells[-1]) < len(below[-1]))
    return wanted.are_counts and _is_heading(rows) and is_short and below[0].islower()


def _is_heading(rows: list[Row]) -> bool:
    """Whether the first row starts with a capital, and the only blank lines are just below it."""
    first, second, last = rows[0][0], rows[:2][-1][0], rows[-1][0]
    is_apart = second > first + 1 and last - second < len(rows) - 1
    return is_apart and bool(re.match("[A-Z#]", rows[0][1][0]))


def _is_header(cells: list[str], wanted: Wanted) -> bool:
    """A header has no numbers. Beside a known name such as `word`, it may have digits."""
    if any(map(WORD_NAME.fullmatch, cells)) or (cells[1:] and _INDEX_NAME.fullmatch(cells[0])):
        return cells[1:3] == ["0", "1"] or not any(map(_NUMBER.fullmatch, cells))
    is_damaged = wanted.are_counts and re.search(r"\d", "".join(cells))  # such as O5 for 05
    are_names = all(re.search(r"[^\W\d]|[%#]|^$", x) and not _NUMBER.fullmatch(x) for x in cells)
    return wanted.values > 0 and are_names and not is_damaged and not wanted.is_word(cells[0])


def counts_up(cells: list[str]) -> bool:
    """Whether these are row numbers, from 0 or from 1."""
    return len(cells) > 2 and all(x == str(i) for i, x in enumerate(cells, int(cells[0] == "1")))


def _numeric_columns(rows: list[Row]) -> list[int]:
    found = Counter(i for _, row in rows[:200] for i, x in enumerate(row) if _NUMBER.fullmatch(x))
    return sorted(i for i, count in found.items() if 2 * count > len(rows[:200]))


def _join_words(rows: list[Row], delimiter: str, layout: Layout, wanted: Wanted) -> None:
    """The word is all that stands beside the values, unless the rows show further columns."""
    body, n, first = rows[1:] or rows, wanted.values, rows[0][1]
    if delimiter == ",":
        if len(first) == n + 1 or wanted.is_word(first[0]):
            _join_symbols(rows, wanted)
        return
    numeric, width = _numeric_columns(body), len(body[0][1])
    chosen = [str(x) for x in items(layout.columns or ())]
    # Among whole numbers alone, the columns 1 and 2 only say on which side the word is.
    is_side = sorted(chosen) == ["1", "2"] and "".join(first).isdigit()
    # Columns are kept apart under a header such as "word count rank", or in rows like "the 5 1".
    is_named = len(first) == width and any(map(WORD_NAME.fullmatch, first))
    has_columns = is_named or (chosen and not is_side and len(first) <= width)
    is_mixed = n < len(numeric) < width and not wanted.is_word(" ".join(body[0][1][:-n]))
    if (has_columns or is_mixed) and all(len(cells) == width for _, cells in body):
        return
    # The word starts after a row number, as in "1 of the 5", or after a count, as in "5 of the".
    starts = [cells[0] for _, cells in rows if len(cells) > n + 1 and cells[0].isdigit()]
    has_row_numbers = len(starts) >= len(body) and counts_up(starts)
    word = slice(1 if has_row_numbers and wanted.are_counts and not is_side else 0, -n)
    ends_in_number = _numeric_columns([(line, cells[-1:]) for line, cells in body])
    if 0 in numeric and (not ends_in_number or chosen == ["2", "1"]):
        word = slice(n, None)
    for line, cells in rows:
        if len(parts := cells[word]) > 1:
            cells[word] = [" ".join(parts)]
            # "the 1 250" may be the word "the 1", or a count with a thousands separator.
            is_cut = word.stop and parts[-1].isdigit() and not parts[0].isdigit()
            if is_cut and wanted.are_counts and not layout.delimiter:
                cause = f"{parts[-1]} may end the word or start the count; if it ends the word"
                raise FormatError(f"{cause}, say delimiter=' ' or --delimiter ' '", line)


def _join_symbols(rows: list[Row], wanted: Wanted) -> None:
    """Only an alphabet can show that some commas are between the symbols of a word."""
    n = wanted.values
    for _, cells in rows:
        is_long = len(cells) > n + 1 and not "".join(cells[-n - 1 :][:2]).isdigit()
        if is_long and wanted.is_word(joined := " ".join(cells[:-n])):
            cells[:-n] = [joined]


def _has_header(rows: list[Row], layout: Layout, wanted: Wanted) -> bool:
    (line, first), needed = rows[0], wanted.words + wanted.values
    is_named = any(x in first and not str(x).isdigit() for x in items(layout.columns or ()))
    if is_named or (_is_header(first, wanted) and len(first) >= needed):
        return True
    is_row = any(map(_NUMBER.fullmatch, first)) or len(first) == 1 == needed
    if _may_be_header(rows, wanted) or not (is_row or wanted.is_word(first[0])):
        raise FormatError(f"{brief(first)} may be a header or a row; {ASK_HEADER}", line)
    return False


def _may_be_header(rows: list[Row], wanted: Wanted) -> bool:
    """Whether a valid first row is a default header, has a year, or is unlike the others."""
    first, have_spaces = rows[0][1], {" " in cells[0] for _, cells in rows[1:]}
    if wanted.words and first in _DEFAULT_HEADINGS:
        return True
    # Such as "All words" above single words, or "Sentences" above phrases.
    is_unlike = len(rows) > 2 and first[0][:1].isupper() and (" " in first[0]) not in have_spaces
    if not wanted.are_counts:
        # A heading in lower case, such as "phrase", differs from a word in that no row uses it.
        is_unused = have_spaces == {True} and all(first[0] not in x[0].split() for _, x in rows[1:])
        return not wanted.values and (is_unlike or is_unused) and " " not in first[0]
    has_year = any(re.fullmatch(r"(19|20)\d\d", cell) for cell in first[1:])
    is_phrase = " " in first[0] and (is_unlike or first[0].startswith("# "))
    return has_year or is_phrase or _is_heading(rows)


def _columns(
    names: list[str] | None, rows: list[Row], given: Sequence[str | int] | None, wanted: Wanted
) -> tuple[list[str], list[int]]:
    """What to call each column, and the places of the wanted ones."""
    numeric, width = _numeric_columns(rows), mode(len(cells) for _, cells in rows)
    needed = wanted.words + wanted.values
    numeric = numeric if width >= needed else []
    if names and len(names) == width - 1 and numeric[:1] == [0] and 1 not in numeric:
        names = ["", *names]  # R and printed data frames give their row numbers no name
    titles = names or [""] * width
    titles += [""] * (needed - len(titles))
    labels = _labels(titles)
    listed = f"this needs {needed} of the columns ({', '.join(labels)})"
    if given is not None:
        places = _places(titles, given)
        if places is None or len(places) != needed:
            raise FormatError(f"{listed}, not {brief(given)}; {ASK_COLUMNS}")
        return labels, places
    # Leave out an index such as "id". Then go by names such as "word" and "count", or by numbers.
    every = list(range(len(titles)))
    free = [i for i in every if not (names and i in numeric and _INDEX_NAME.fullmatch(names[i]))]
    free = free if len(free) >= needed else every
    words = [i for i in free if wanted.words and WORD_NAME.fullmatch(titles[i])]
    values = [i for i in free if _VALUE_NAME.fullmatch(titles[i])]
    if len(values) < wanted.values:
        values = [i for i in free if i in numeric and i not in words]
    if wanted.words and not words:
        words = [i for i in free if i not in values]
    # A line that starts with a count and ends with one may have its word on either side.
    is_reversible = wanted.are_counts and all(_COUNT_FIRST.fullmatch(row[0]) for _, row in rows)
    if not names and is_reversible and 1 in numeric:
        raise FormatError(f"the words are numbers, and may come first or last; {ASK_COLUMNS}")
    if (len(words), len(values)) == wanted[:2]:
        return labels, words + values
    is_word_first = words == free[:1] or wanted.is_word(rows[0][1][0])
    if len(free) == needed and (is_word_first or not names or not wanted.words):
        return labels, free
    raise FormatError(f"{listed}, and it is not clear which; {ASK_COLUMNS}", rows[0][0])


def _put_decimal_points(rows: list[Row], given: str | None, wanted: Wanted) -> str:
    """Rewrite the values, and return their mark. Only counts may have thousands separators."""
    marked = [(n, x) for n, cells in rows for x in cells[wanted.words :] if "," in x or "." in x]
    if wanted.are_counts and not given and marked and all(_GROUPED.fullmatch(x) for _, x in marked):
        cause = f"{marked[0][1]} may have decimals or a thousands separator"
        raise FormatError(f"{cause}; {_ASK_DECIMAL}", marked[0][0])
    mark = given or ("," if any("," in x for _, x in marked) else ".")
    if not given and mark == ".":
        return mark
    for line, cells in rows:
        for i, cell in enumerate(cells[wanted.words :], wanted.words):
            whole, point, decimals = cell.partition(mark)
            if given and wanted.are_counts and _GROUPED.fullmatch(whole):
                whole = re.sub(r"\D", "", whole)
            if re.search("[.,]", whole + decimals):
                raise FormatError(f"{brief(cell)} does not fit {mark!r}; {_ASK_DECIMAL}", line)
            cells[i] = whole + "." * len(point) + decimals
    return mark
