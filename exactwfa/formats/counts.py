"""Tables of words and their counts."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Any

from exactwfa.automata.words import EMPTY_WORD, to_words
from exactwfa.collector import without_collector
from exactwfa.errors import FormatError, InputError, brief
from exactwfa.formats.tables import is_numeric, table_rows
from exactwfa.formats.text_files import composed, in_file, naming_lines, read_text
from exactwfa.linalg.weights import ZERO, parse_rational, to_weight

_COUNT_FIRST = re.compile(r"^ *+(\d{1,99}) *([\t;, ]) *+([^\s;,](?:.*[^\s;,])?)[\s;,]*$", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")


@without_collector
def load_counts(path: Any, *, separator: str | None = None) -> dict[Any, Any]:
    """Read rows of a word and a count or probability. Repeated words add up.

    Words come back as strings or, split at `separator` (such as " " or "#"), as tuples.
    """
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
        _require_unambiguous(text, rows, counts)
    values = [int(x.p) if x.q == 1 else to_weight(x) for x in counts.values()]
    table = dict(zip(counts, values, strict=True))
    return split_words(table, separator) if separator else table


def _with_counts_last(text: str) -> str:
    """The output of `uniq -c`, or a table like it, with its two columns exchanged."""
    lines = text.split("\n")
    filled = [line for line in lines if line.strip()]
    if not all(map(_COUNT_FIRST.fullmatch, filled[1:] or filled)):
        return text
    found = [row for line in filled if (row := _COUNT_FIRST.fullmatch(line))]
    if 2 * sum(is_numeric(re.split(r"[\s,;]", row[3])[-1].strip('"')) for row in found) >= len(
        found
    ):
        return text
    if len(found) > 2 and all(int(b[1]) == int(a[1]) + 1 for a, b in pairwise(found)):
        raise FormatError("the first column numbers the rows: put the counts after the words")
    return "\n".join(_COUNT_FIRST.sub(r"\3\2\1", line) for line in lines)


def split_words(counts: dict[str, Any], separator: str) -> dict[Any, Any]:
    split: dict[Any, Any] = {}
    words = to_words([list(filter(None, word.split(separator))) for word in counts])
    for word, count in zip(words, counts.values(), strict=True):
        split[word] = split.get(word, 0) + count
    return split


def _entry(fields: list[str], is_spaced: bool) -> tuple[str, Any]:
    *parts, last = fields
    is_split_number = len(parts) > 1 and parts[-1].isdigit() and not parts[0].isdigit()
    if not parts or (len(parts) > 1 and not is_spaced) or is_split_number:
        raise InputError(
            f"expected a word and one count, with no thousands separator; got {brief(fields)}"
        )
    if not (word := " ".join(parts)):
        raise InputError("the word is missing; the empty word is \\e")
    if (count := parse_rational(last)) < 0:
        raise InputError(f"the count {last} is negative")
    return "" if word == EMPTY_WORD else word, count


def _require_no_lost_rows(text: str, rows: list[tuple[int, list[str]]]) -> None:
    """What was passed over as a heading must not look like a damaged row."""
    lines = text.split("\n")[: rows[0][0] - 1 if rows else None]
    for number, line in enumerate(lines, 1):
        fields = re.findall(r"[^\s,;]+", line)
        if len(fields) == 2 and fields[0].isdigit():
            raise FormatError("expected a word and then its count, not the count first", number)
        is_row = len(fields) == 1 or (len(fields) == 2 and fields[1].isdigit())
        if rows and number == len(lines) and is_row:
            cause = f"{brief(line.strip())} is not a word and a count like the next row"
            raise FormatError(f"{cause}; if it is a title, put a blank line after it", number)


def _require_unambiguous(
    text: str, rows: list[tuple[int, list[str]]], counts: dict[Any, Any]
) -> None:
    dotted = [(number, fields[-1]) for number, fields in rows if "." in fields[-1]]
    if dotted and all(_GROUPED.fullmatch(x) for _, x in dotted):
        number, x = dotted[0]
        raise FormatError(f"{x} may have a thousands separator: remove it, or write {x}0", number)
    if (
        len(rows) > 1
        and all(re.fullmatch(r"\D+ \d+", fields[0]) and fields[1].isdigit() for _, fields in rows)
        and "," in text
    ):
        raise FormatError("the counts seem to have decimal commas: write a point", rows[0][0])
    if len(rows) > 2 and len(rows[0][1]) > 2 and all(len(fields) == 2 for _, fields in rows[1:]):
        raise FormatError(
            "this row alone has several words: if it is a title, remove it", rows[0][0]
        )
    number, (word, *_) = rows[-1]
    if word.lower().rstrip(":") in ("total", "sum") and 2 * counts.get(word, 0) == sum(
        counts.values()
    ):
        raise FormatError(f"the row {brief(word)} is the sum of the others: remove it", number)
