"""What another program computed: rows of a word and its values, or of values alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from exactwfa.automata.words import Symbol, Word, parse_word
from exactwfa.errors import FormatError, InputError, brief, on_line
from exactwfa.formats.tables import table_rows
from exactwfa.formats.text_files import in_file, read_text


def load_predictions(
    path: Any, alphabet: Sequence[Symbol], n_outputs: int
) -> tuple[list[Word], list[list[float]]]:
    words, values = [], []
    with in_file(path):
        for number, fields in table_rows(read_text(path), partial(_starts_with_word, alphabet)):
            with on_line(number):
                if len(fields) <= n_outputs:
                    raise InputError(
                        f"expected a word and {n_outputs} value(s); the empty word is \\e, "
                        "and a file of values alone needs its words from --words"
                    )
                values.append(list(map(_double, fields[-n_outputs:])))
                words.append(parse_word(" ".join(fields[:-n_outputs]), alphabet))
        if not words:
            raise FormatError("there are no predictions")
    return words, values


def _starts_with_word(alphabet: Sequence[Symbol], fields: list[str]) -> bool:
    """Such a row is never a header, or a lost prediction could pass unseen."""
    with suppress(InputError):
        return (
            bool(fields[0]) and parse_word(fields[0], alphabet) is not None and fields[0] != "word"
        )
    return False


def load_values(path: Any, widths: Sequence[int]) -> list[list[float]]:
    """One row for each width. A first line that counts the rows, as in PAutomaC, is passed over."""
    values = []
    with in_file(path):
        rows = list(table_rows(read_text(path)))
        if len(rows) == len(widths) + 1 and rows[0][1] == [str(len(widths))]:
            del rows[0]
        if len(rows) != len(widths):
            raise FormatError(f"there are {len(rows)} rows of values for {len(widths)} words")
        for (number, fields), width in zip(rows, widths, strict=True):
            with on_line(number):
                if len(fields) != width:
                    raise InputError(f"expected {width} value(s), got {len(fields)}")
                values.append(list(map(_double, fields)))
    return values


def _double(text: str) -> float:
    if re.fullmatch(r"[-+]?nan\(\w*\)", text, re.IGNORECASE):  # as C libraries print it
        return float("nan")
    try:
        return float.fromhex(text) if "0x" in text.lower() else float(text)
    except (ValueError, OverflowError):
        raise InputError(
            f"{brief(text)} is not a number such as 0.25 or 2.5e-1; a row ends in its values"
        ) from None
