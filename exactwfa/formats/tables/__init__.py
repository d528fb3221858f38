"""The one reader of tables, for counts, predictions, words and classes. See docs/formats.md.

`read_table` has a module for each step: `splitting`, `headers`, `joining`, `columns` and
`decimals`. At each step, what the user has said decides first, and then what the file shows.
Where two readings remain, the file is refused with the option that would settle it.
"""

from exactwfa.formats.tables.cells import WORD_NAME, counts_up
from exactwfa.formats.tables.free_text import TextTable, read_text_table
from exactwfa.formats.tables.layout import (
    ASK_COLUMNS,
    ASK_HEADER,
    UNSPECIFIED,
    Layout,
    Row,
    Wanted,
    log,
)
from exactwfa.formats.tables.values import read_table

__all__ = [
    "ASK_COLUMNS",
    "ASK_HEADER",
    "UNSPECIFIED",
    "WORD_NAME",
    "Layout",
    "Row",
    "TextTable",
    "Wanted",
    "counts_up",
    "log",
    "read_table",
    "read_text_table",
]
