"""What the user has said about a table, what the caller wants of it, and how to ask for more."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

log = logging.getLogger("exactwfa.formats")
ASK_HEADER = "say which with header=True or False (--header or --no-header)"
ASK_DECIMAL = "name the decimal mark with decimal= or --decimal"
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
    may_be_algebraic: bool = False  # a value such as sqrt(5)
