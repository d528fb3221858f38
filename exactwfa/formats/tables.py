"""Tables whose rows end in numbers, as editors and spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from exactwfa.errors import FormatError

# Also what programs print in place of a number, so that such a row is refused and not passed over.
_STARTS_AS_NUMBER = re.compile(
    r"[-+\N{MINUS SIGN}(]?\s*"
    r"(\.?\d|nan\b|(inf|infinity|n/?a|null|none|missing|#.*[!?A])$|[\w.]+\([-.\d])",
    re.IGNORECASE,
)
_MAX_HEADING = 20


def table_rows(
    text: str, is_data: Callable[[list[str]], bool] = lambda _: False
) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows, without titles and one header. Data starts after the header, or at the
    first row that ends in a number or `is_data`.

    The separator is a tab, a semicolon or a comma if most lines have it, and otherwise spaces.
    """
    lines = text.split("\n")
    sample = [
        line.strip(" ")
        for line in lines[:200] + lines[-200:]
        if re.search(r"\d|(?i:nan|inf)", line)
    ]
    sample = sample[1:] or sample  # the first may be a title
    separator = next(
        (s for s in "\t;," if 2 * sum(s in line for line in sample) > len(sample)), " "
    )
    has_started = False
    for number, line in enumerate(lines, 1):
        if fields := _fields(line, separator):
            # A title may end in a year, but it lacks the separator.
            is_title = separator != " " and len(fields) == 1
            is_number = not is_title and (is_numeric(fields[-1]) or _has_number(fields[-1]))
            if has_started := has_started or is_number or is_data(fields):
                yield number, fields
            elif number > _MAX_HEADING:
                raise FormatError("expected rows that end in a number", number)
            else:
                has_started = separator != " " and not is_title


def is_numeric(field: str) -> bool:
    return bool(_STARTS_AS_NUMBER.match(field))


def _has_number(field: str) -> bool:
    """A cell such as "about 0.5" is a damaged row and no header; a year may be in a header."""
    return bool(re.search(r"(^|\s)(?!(19|20)\d\d$)[\d.]*\d$", field))


def _fields(line: str, separator: str) -> list[str]:
    """A quote that does not enclose a whole field is a character: corpora count those too."""
    fields = line.split() if separator == " " else line.split(separator)
    if '"' in line:
        spaced = line.replace("\t", " ").strip() if separator == " " else line.rstrip()
        with suppress(csv.Error):
            fields = next(
                csv.reader([spaced], delimiter=separator, skipinitialspace=True, strict=True)
            )
    fields = [field.strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields
