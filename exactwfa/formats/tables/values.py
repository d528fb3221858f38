"""Read a table of words and values, such as counts or predictions."""

import re

from exactwfa.errors import FormatError, allow_choice
from exactwfa.formats.tables.columns import choose_columns, cut_rows, report_reading
from exactwfa.formats.tables.decimals import put_decimal_points
from exactwfa.formats.tables.headers import has_header, remove_titles
from exactwfa.formats.tables.joining import join_words
from exactwfa.formats.tables.layout import Layout, Row, Wanted
from exactwfa.formats.tables.splitting import DELIMITERS, find_delimiter, split_rows

_UNDERLINE = re.compile(r"[-=+| ]{3,}")  # of a header


def read_table(text: str, layout: Layout, wanted: Wanted) -> list[Row]:
    """The wanted cells of each row: its word, and then its values with decimal points."""
    allow_choice(layout.decimal, (".", ","), "decimal mark")
    allow_choice(layout.delimiter, DELIMITERS, "delimiter")
    delimiter = layout.delimiter or find_delimiter(text, wanted, layout.decimal)
    rows = list(split_rows(text, delimiter))
    passed = [] if layout.header is False else remove_titles(rows, text, wanted)
    if rows and wanted.words and wanted.values and delimiter in " ,":
        join_words(rows, delimiter, layout, wanted)
    names = None
    if rows and has_header(rows, layout, wanted):
        line, names = rows.pop(0)
        passed.append(f"the header on line {line}")
        if rows and wanted.values and _UNDERLINE.fullmatch("".join(rows[0][1])):
            del rows[0]
    if not rows:
        raise FormatError("the table is empty")
    labels, places = choose_columns(names, rows, layout.columns, wanted)
    rows = cut_rows(rows, len(labels), places, delimiter)
    mark = put_decimal_points(rows, layout.decimal, wanted)
    report_reading(rows, labels, places, passed, " with decimal commas" if mark == "," else "")
    return rows
