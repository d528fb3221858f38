"""Put together again a word whose symbols are parted by the delimiter of its table."""

import re

from exactwfa.arithmetic.lists import items
from exactwfa.errors import FormatError
from exactwfa.formats.tables.cells import CONSTANT, WORD_NAME, counts_up, is_value, numeric_columns
from exactwfa.formats.tables.layout import Layout, Row, Wanted

_OPERATORS = ("+", "-", "*", "/")
_NAMED_NUMBER = re.compile(rf"\b({CONSTANT})\b|\(")


def join_words(rows: list[Row], delimiter: str, layout: Layout, wanted: Wanted) -> None:
    """The word is all that stands beside the values, unless the rows show further columns."""
    _, first = rows[0]
    if delimiter == ",":
        if len(first) == wanted.values + 1 or wanted.is_word(first[0]):
            _join_symbols(rows, wanted)
        return
    if wanted.may_be_algebraic:
        _require_no_cut_sum(rows, wanted)
    word = _place_of_word(rows, layout, wanted)
    if word is None:
        return
    for line, cells in rows:
        parts = cells[word]
        if len(parts) > 1:
            cells[word] = [" ".join(parts)]
            # "the 1 250" may be the word "the 1", or a count with a thousands separator.
            is_cut = word.stop and parts[-1].isdigit() and not parts[0].isdigit()
            if is_cut and wanted.are_counts and not layout.delimiter:
                cause = f"{parts[-1]} may end the word or start the count; if it ends the word"
                raise FormatError(f"{cause}, say delimiter=' ' or --delimiter ' '", line)


def _require_no_cut_sum(rows: list[Row], wanted: Wanted) -> None:
    """In "a 1 + sqrt(5)", the 1 and the + may be symbols of the word."""
    for line, cells in rows:
        for left, sign, right in zip(cells[1:], cells[2:], cells[3:], strict=False):
            is_sum = sign in _OPERATORS and is_value(left, wanted) and is_value(right, wanted)
            if is_sum and _NAMED_NUMBER.search(f"{left} {right}"):
                cause = "spaces part the columns, and this value seems to have some too"
                raise FormatError(f"{cause}; put it in quotes, or part the columns by tabs", line)


def _place_of_word(rows: list[Row], layout: Layout, wanted: Wanted) -> slice | None:
    """Which cells make up the word of a row. None if each cell is a column of its own."""
    _, first = rows[0]
    body = rows[1:] or rows  # the first row may be a header
    _, typical = body[0]
    width = len(typical)
    n = wanted.values
    numeric = numeric_columns(body, wanted)
    chosen = [str(x) for x in items(layout.columns or ())]
    # Among whole numbers alone, the columns 1 and 2 only say on which side the word is.
    is_side = sorted(chosen) == ["1", "2"] and "".join(first).isdigit()

    # Columns are kept apart under a header such as "word count rank", or in rows like "the 5 1".
    is_named = len(first) == width and any(map(WORD_NAME.fullmatch, first))
    has_columns = is_named or (chosen and not is_side and len(first) <= width)
    is_mixed = n < len(numeric) < width and not wanted.is_word(" ".join(typical[:-n]))
    if (has_columns or is_mixed) and all(len(cells) == width for _, cells in body):
        return None

    # The word comes after its count, as in "5 of the".
    ends_in_number = numeric_columns([(line, cells[-1:]) for line, cells in body], wanted)
    if 0 in numeric and (not ends_in_number or chosen == ["2", "1"]):
        return slice(n, None)

    # The word stands between a row number and its count, as in "1 of the 5".
    starts = [cells[0] for _, cells in rows if len(cells) > n + 1 and cells[0].isdigit()]
    has_row_numbers = len(starts) >= len(body) and counts_up(starts)
    if has_row_numbers and wanted.are_counts and not is_side:
        return slice(1, -n)
    return slice(0, -n)


def _join_symbols(rows: list[Row], wanted: Wanted) -> None:
    """Only an alphabet can show that some commas are between the symbols of a word."""
    n = wanted.values
    for _, cells in rows:
        if len(cells) <= n + 1:
            continue
        symbols = cells[:-n]
        may_be_decimal = (symbols[-1] + cells[-n]).isdigit()  # as in "a,0,5"
        word = " ".join(symbols)
        if not may_be_decimal and wanted.is_word(word):
            cells[:-n] = [word]
