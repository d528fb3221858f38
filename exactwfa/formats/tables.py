"""Tables whose rows end in numbers, as editors and spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from exactwfa.errors import FormatError, brief

NumberedRow = tuple[int, list[str]]

# Also what programs print in place of a number, so that such a row is refused and not passed over.
_STARTS_AS_NUMBER = re.compile(
    r"[-+\N{MINUS SIGN}(]?\s*"
    r"(\.?\d|nan\b|(inf|infinity|n/?a|null|none|missing|#.*[!?A])$|[\w.]+\([-.\d])",
    re.IGNORECASE,
)
_MAX_HEADING = 20


def table_rows(
    text: str, is_data: Callable[[list[str]], bool] = lambda _: False
) -> Iterator[NumberedRow]:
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
    has_started, passed_over = False, ""
    for number, line in enumerate(lines, 1):
        if fields := _fields(line, separator):
            # A title may end in a year, but it lacks the separator.
            is_title = separator != " " and len(fields) == 1
            is_number = not is_title and is_numeric(fields[-1])
            if has_started := has_started or is_number or is_data(fields):
                if passed_over:
                    _require_heading(number - 1, passed_over)
                yield number, fields
                passed_over = ""
                continue
            if number > _MAX_HEADING:
                raise FormatError("expected rows that end in a number", number)
            has_started = separator != " " and not is_title
        passed_over = line


def _require_heading(number: int, line: str) -> None:
    """The line just above the data is no damaged row if it ends in a word, or in a year."""
    cells = re.findall(r'[^\s,;"]+', line)
    is_dated = len(cells) > 2 and re.fullmatch(r"(19|20)\d\d([-/.]\d\d?){0,2}", cells[-1])
    is_rule = re.fullmatch(r"[-=_+|\s]*", line)
    if (
        cells
        and not (is_dated or is_rule)
        and (is_numeric(cells[-1]) or not re.search(r"[^\W\d]|%", cells[-1]))
    ):
        cause = f"{brief(line.strip())} is not a row like the next one"
        raise FormatError(f"{cause}; if it is a title, put a blank line after it", number)


def is_numeric(field: str) -> bool:
    return bool(_STARTS_AS_NUMBER.match(field))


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
