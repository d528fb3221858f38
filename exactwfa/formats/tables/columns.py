"""Choose the wanted columns, cut the rows down to them, and report what was left out."""

import re
from collections.abc import Sequence
from statistics import mode

from exactwfa.arithmetic.lists import items
from exactwfa.errors import FormatError, brief
from exactwfa.formats.tables.cells import INDEX_NAME, VALUE_NAME, WORD_NAME, numeric_columns
from exactwfa.formats.tables.layout import ASK_COLUMNS, Row, Wanted, log

_COUNT_FIRST = re.compile(r"(?!0\d)\d+([./]\d+)?([eE]-?\d+)?( .*)?")


def choose_columns(
    names: list[str] | None, rows: list[Row], given: Sequence[str | int] | None, wanted: Wanted
) -> tuple[list[str], list[int]]:
    """What to call each column, and the places of the wanted ones."""
    numeric = numeric_columns(rows, wanted)
    width = mode(len(cells) for _, cells in rows)
    needed = wanted.words + wanted.values
    numeric = numeric if width >= needed else []
    if names and len(names) == width - 1 and numeric[:1] == [0] and 1 not in numeric:
        names = ["", *names]  # R and printed data frames give their row numbers no name
    titles = names or [""] * width
    titles += [""] * (needed - len(titles))
    labels = column_labels(titles)
    listed = f"this needs {needed} of the columns ({', '.join(labels)})"
    if given is not None:
        places = find_places(titles, given)
        if places is None or len(places) != needed:
            raise FormatError(f"{listed}, not {brief(given)}; {ASK_COLUMNS}")
        return labels, places
    free, words, values = _candidates(titles, bool(names), numeric, wanted)
    # A line that starts with a count and ends with one may have its word on either side.
    is_reversible = wanted.are_counts and all(_COUNT_FIRST.fullmatch(row[0]) for _, row in rows)
    if not names and is_reversible and 1 in numeric:
        raise FormatError(f"the words are numbers, and may come first or last; {ASK_COLUMNS}")
    if (len(words), len(values)) == (wanted.words, wanted.values):
        return labels, words + values
    # Nothing marks the columns, but there are just enough: take them in order.
    is_word_first = words == free[:1] or wanted.is_word(rows[0][1][0])
    if len(free) == needed and (is_word_first or not names or not wanted.words):
        return labels, free
    raise FormatError(f"{listed}, and it is not clear which; {ASK_COLUMNS}", rows[0][0])


def _candidates(
    titles: list[str], has_header: bool, numeric: list[int], wanted: Wanted
) -> tuple[list[int], list[int], list[int]]:
    """The columns that are no index, and among them those that look like words, and like values."""
    every = list(range(len(titles)))
    indices = [i for i in every if has_header and i in numeric and INDEX_NAME.fullmatch(titles[i])]
    free = [i for i in every if i not in indices]
    if len(free) < wanted.words + wanted.values:
        free = every
    # Names such as "word" and "count" decide. Without them, the numbers are the values.
    words = [i for i in free if wanted.words and WORD_NAME.fullmatch(titles[i])]
    values = [i for i in free if VALUE_NAME.fullmatch(titles[i])]
    if len(values) < wanted.values:
        values = [i for i in free if i in numeric and i not in words]
    if wanted.words and not words:
        words = [i for i in free if i not in values]
    return free, words, values


def find_places(titles: list[str], given: Sequence[str | int]) -> list[int] | None:
    """None unless each name or number stands for one column, and for a different one."""
    known = {str(i + 1): i for i in range(len(titles))}
    # Headings may be numbers too. They win if all that is given are headings. -1 marks a repeat.
    if all(x in titles for x in items(given)) or not all(str(x) in known for x in items(given)):
        known |= {name: i if titles.count(name) == 1 else -1 for i, name in enumerate(titles)}
    places = [known.get(str(x), -1) for x in items(given)]
    return None if -1 in places or len(set(places)) < len(places) else places


def column_labels(titles: list[str]) -> list[str]:
    return [repr(name) if name else str(i) for i, name in enumerate(titles, 1)]


def cut_rows(rows: list[Row], width: int, places: list[int], delimiter: str) -> list[Row]:
    for line, cells in rows:
        if any(cells[width:]):
            cause = f"the table has {width} columns, and this row is {brief(cells)}"
            raise FormatError(f"{cause}; put a cell that holds {delimiter!r} in quotes", line)
    return [(line, [cells[i] if i < len(cells) else "" for i in places]) for line, cells in rows]


def report_reading(
    rows: list[Row], labels: list[str], places: list[int], passed: list[str], manner: str = ""
) -> None:
    passed = passed + [f"column {label}" for i, label in enumerate(labels) if i not in places]
    read = f"{len(rows)} row(s) of {' and '.join(f'column {labels[i]}' for i in places)}{manner}"
    log.info("read %s; passed over %s", read, ", ".join(passed) or "nothing")
