"""What another program computed: rows of a word and its values, or of values alone."""

import re
from collections.abc import Sequence
from contextlib import suppress

from exactwfa.errors import FormatError, InputError, brief
from exactwfa.formats.tables import UNSPECIFIED, Layout, Wanted, read_table
from exactwfa.formats.text_files import in_file, naming_lines, numbered_lines, read_text
from exactwfa.kernels.words import parse_word
from exactwfa.types import FilePath, Symbol, Word


def load_predictions(
    path: FilePath, alphabet: Sequence[Symbol], n_outputs: int, layout: Layout = UNSPECIFIED
) -> tuple[list[Word], list[list[float]]]:
    def is_word(text: str) -> bool:
        """Its row is never a header, or a lost prediction could pass unseen."""
        with suppress(InputError):
            return parse_word(text, alphabet) is not None and bool(text)
        return False

    with in_file(path):
        rows = read_table(read_text(path), layout, Wanted(1, n_outputs, is_word))
        with naming_lines(rows) as each:
            pairs = [(list(map(_double, xs)), parse_word(word, alphabet)) for word, *xs in each]
    return [word for _, word in pairs], [values for values, _ in pairs]


def load_values(
    path: FilePath, widths: Sequence[int], layout: Layout = UNSPECIFIED
) -> list[list[float]]:
    """One row for each width. One more may count them, as in PAutomaC, or be pandas' header 0."""
    with in_file(path):
        text = read_text(path)
        lines = [line for _, line in numbered_lines(text)]
        if len(lines) == len(widths) + 1 and lines[0] in ("0", str(len(widths))):
            layout = layout._replace(header=layout.header is not False)
        rows = read_table(text, layout, Wanted(0, max(widths, default=1)))
        if len(rows) != len(widths):
            raise FormatError(f"there are {len(rows)} rows of values for {len(widths)} words")
        for (line, cells), width in zip(rows, widths, strict=True):
            if any(cells[width:]):
                raise FormatError(f"expected {width} value(s), got {brief(cells)}", line)
        with naming_lines(rows) as each:
            return [list(map(_double, cells[:n])) for cells, n in zip(each, widths, strict=True)]


def _double(text: str) -> float:
    if not text:
        raise InputError("a value is missing; a file of values alone needs its words from --words")
    if re.fullmatch(r"[-+]?nan\(\w*\)", text, re.IGNORECASE):  # as C libraries print it
        return float("nan")
    with suppress(ValueError, OverflowError):
        return float.fromhex(text) if "0x" in text.lower() else float(text.replace("\u2212", "-"))
    raise InputError(f"{brief(text)} is not a number such as 0.25 or 2.5e-1")
