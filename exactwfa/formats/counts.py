"""Tables of words and their counts."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Any

from exactwfa.automata.words import EMPTY_WORD, to_words
from exactwfa.collector import without_collector
from exactwfa.errors import FormatError, InputError, brief
from exactwfa.formats.tables import NumberedRow, is_numeric, table_rows
from exactwfa.formats.text_files import composed, in_file, naming_lines, read_text
from exactwfa.linalg.weights import ZERO, parse_rational, to_weight

_COUNT_FIRST = re.compile(r" *+(\d{1,99})( *[\t;,]| ) *+(\S.*)")
_FROM_UNIQ = re.compile(r"(?= )(?=.{4} |.{7} ) *+\d+ \S.*")  # aligned to four or seven places
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_TOTALS = ("total", "grand total", "sum", "all")


@without_collector
def load_counts(path: Any, *, separator: str | None = None) -> dict[Any, Any]:
    """Read rows of a word and a count or probability. Repeated words add up.

    Words come back as strings or, split at `separator` (such as " " or "#"), as tuples.
    """
    if not isinstance(separator, str | None):
        raise InputError(f"the separator is a string, not {brief(separator)}")
    with in_file(path):
        text = _with_counts_last(composed(read_text(path)))
        rows = list(table_rows(text))
        _require_no_lost_rows(text, rows)
        counts: dict[Any, Any] = {}
        is_spaced = not re.search(r"[\t;,]\s*\"?[\d.]+\"?[\s;,]*$", text, re.MULTILINE)
        with naming_lines(rows) as each:
            for fields in each:
                word, count = _entry(fields, is_spaced)
                counts[word] = counts.get(word, ZERO) + count
        if not any(counts.values()):
            raise FormatError("expected rows of just a word and then its count, and found none")
        _require_plain_numbers(text, rows)
        _require_only_counts(rows, counts)
    values = [int(x.p) if x.q == 1 else to_weight(x) for x in counts.values()]
    table = dict(zip(counts, values, strict=True))
    return split_words(table, separator) if separator else table


def split_words(counts: dict[str, Any], separator: str) -> dict[Any, Any]:
    split: dict[Any, Any] = {}
    words = to_words([list(filter(None, word.split(separator))) for word in counts])
    for word, count in zip(words, counts.values(), strict=True):
        split[word] = split.get(word, 0) + count
    return split


def _with_counts_last(text: str) -> str:
    """The output of `uniq -c`, or a table like it, with its two columns exchanged."""
    lines = list(map(str.rstrip, text.split("\n")))
    filled = list(filter(None, lines))
    if not all(map(_COUNT_FIRST.fullmatch, filled[1:] or filled)):
        return text
    found = [row for line in filled if (row := _COUNT_FIRST.fullmatch(line))]
    if not all(map(_FROM_UNIQ.fullmatch, filled)):
        ends = (re.split(r"[\s,;]+", row[3].rstrip(',;"'))[-1].lstrip('"') for row in found)
        if 2 * sum(map(is_numeric, ends)) >= len(found):
            return text
        _require_no_row_numbers([row[1] for row in found], None)
    rows = map(_COUNT_FIRST.fullmatch, lines)
    return "\n".join(
        _exchanged(row) if row else line for line, row in zip(lines, rows, strict=True)
    )


def _exchanged(row: re.Match[str]) -> str:
    count, separator, word = row[1], row[2][-1], row[3]
    if separator == " ":  # the word is as it stands, whatever it holds
        return '"{}"\t{}'.format(word.replace('"', '""'), count)
    return f"{word.rstrip(separator)}{separator}{count}"


def _entry(fields: list[str], is_spaced: bool) -> tuple[str, Any]:
    *parts, last = fields
    has_two_numbers = len(parts) > 1 and _is_figure(parts[-1]) and not _is_figure(parts[0])
    if not parts or (len(parts) > 1 and not is_spaced) or has_two_numbers:
        raise InputError(
            f"expected a word and one count, with no thousands separator; got {brief(fields)}"
        )
    if not (word := " ".join(parts)):
        raise InputError("the word is missing; the empty word is \\e")
    if (count := parse_rational(last)) < 0:
        raise InputError(f"the count {last} is negative")
    if last[:1] == "0" and last[1:].isdigit():
        raise InputError(
            f"{brief(last)} has a leading zero: the count goes last, with no thousands separator"
        )
    return "" if word == EMPTY_WORD else word, count


def _is_figure(field: str) -> bool:
    return field.replace(".", "", 1).rstrip("%").isdigit()


def _require_no_lost_rows(text: str, rows: list[NumberedRow]) -> None:
    """What was passed over as a heading must not look like a damaged row."""
    lines = text.split("\n")[: rows[0][0] - 1 if rows else None]
    for number, line in enumerate(lines, 1):
        fields = re.findall(r"[^\s,;]+", line)
        if len(fields) == 2 and fields[0].isdigit():
            raise FormatError("expected a word and then its count, not the count first", number)
        if rows and number == len(lines) and len(fields) == 1:
            cause = f"{brief(line.strip())} is not a word and a count like the next row"
            raise FormatError(f"{cause}; if it is a title, put a blank line after it", number)


def _require_plain_numbers(text: str, rows: list[NumberedRow]) -> None:
    dotted = [(number, fields[-1]) for number, fields in rows if "." in fields[-1]]
    if dotted and all(_GROUPED.fullmatch(x) for _, x in dotted):
        number, x = dotted[0]
        raise FormatError(f"{x} may have a thousands separator: remove it, or write {x}0", number)
    if len(rows) > 1 and "," in text:
        cut = [n for n, fields in rows if re.fullmatch(r".*[^\d\s].* \d+", fields[0])]
        if 2 * len(cut) > len(rows) and all(fields[-1].isdigit() for _, fields in rows):
            cause = "the counts seem to have decimal commas or thousands separators"
            raise FormatError(f"{cause}: write 1234.5, or put tabs before them", cut[0])


def _require_only_counts(rows: list[NumberedRow], counts: dict[Any, Any]) -> None:
    """No title, total or column of row numbers has passed for data."""
    if len(rows) > 2 and len(rows[0][1]) > 2 and all(len(fields) == 2 for _, fields in rows[1:]):
        cause = "this row alone has several words: if it is a title, remove it"
        raise FormatError(cause, rows[0][0])
    if all(len(fields) > 2 for _, fields in rows):
        _require_no_row_numbers([fields[0] for _, fields in rows], rows[0][0])
    for number, fields in (rows[0], rows[-1]):
        word = " ".join(fields[:-1])
        is_half = len(rows) > 2 and 2 * counts.get(word, 0) == sum(counts.values())
        if is_half and word.lower().rstrip(":") in _TOTALS:
            raise FormatError(f"the row {brief(word)} is the sum of the others: remove it", number)


def _require_no_row_numbers(column: list[str], line: int | None) -> None:
    is_numbered = len(column) > 2 and all(
        x.isascii() and x.isdigit() and len(x) < 19 for x in column
    )
    if is_numbered and all(int(b) == int(a) + 1 for a, b in pairwise(column)):
        cause = "the first column numbers the rows"
        raise FormatError(f"{cause}: give just each word, a tab and its count", line)
