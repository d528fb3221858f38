"""What a cell looks like: a number, a row number, or a well-known heading."""

import re
from collections import Counter

from exactwfa.arithmetic.weights import CONSTANTS, FUNCTIONS
from exactwfa.formats.tables.layout import Row, Wanted

WORD_NAME = re.compile(r"(?i)(word|token|sentence|sequence|string|text|term|n-?gram)s?")
VALUE_NAME = re.compile(r"(?i)[np]|(count|freq|frequency|prob|probability|value|prediction)s?")
INDEX_NAME = re.compile(r"(?i)|id|index|rank|unnamed: 0")
# With what programs print in place of a number, so that such a row is never taken for a header.
_MISSING = r"(?i:nan(\(.*)?|inf(inity)?|n/?a|null|none)|#N/A|#[A-Z/0]+[!?]"
NUMBER = re.compile(rf"[-+\u2212]?([.,]?\d\S*|{_MISSING})")
CONSTANT = "|".join(CONSTANTS)
# A misspelt SQRT(2) or Sqrt[2] is a value too, to be refused. But sec(s) may be a heading.
_CALL = rf"(?i:{'|'.join(FUNCTIONS)})[(\[\uff08](?=.*(\d|pi|{CONSTANT})).*"
_ALGEBRAIC = re.compile(
    rf"[-+\u2212(]*(({CONSTANT})([-+*/ ].*)?|{_CALL}|\d\S* [-+] .*)|[-+\u2212]?\(+-?\d.*"
)
_SAMPLE_ROWS = 200  # enough to show which columns hold numbers


def is_value(cell: str, wanted: Wanted) -> bool:
    return bool(NUMBER.fullmatch(cell) or (wanted.may_be_algebraic and _ALGEBRAIC.fullmatch(cell)))


def counts_up(cells: list[str]) -> bool:
    """Whether these are row numbers, from 0 or from 1."""
    return len(cells) > 2 and all(x == str(i) for i, x in enumerate(cells, int(cells[0] == "1")))


def numeric_columns(rows: list[Row], wanted: Wanted) -> list[int]:
    """The places at which most of the top rows have a number."""
    sample = rows[:_SAMPLE_ROWS]
    found = Counter(i for _, row in sample for i, x in enumerate(row) if is_value(x, wanted))
    return sorted(i for i, count in found.items() if 2 * count > len(sample))
