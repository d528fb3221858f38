"""Tables of words and their counts."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactwfa.arithmetic.weights import ZERO, Scalar, parse_rational, to_fraction
from exactwfa.errors import FormatError, InputError, brief
from exactwfa.formats.tables import ASK_COLUMNS, Layout, Row, Wanted, counts_up, log, read_table
from exactwfa.formats.text_files import composed, in_file, naming_lines, read_text
from exactwfa.kernels.words import EMPTY_WORD, to_words
from exactwfa.types import FilePath, Word

Counts = dict[str | Word, int | Fraction]

_FROM_UNIQ = re.compile(r"(?= )(?=.{4} |.{7} ) *+(\d+) (\S.*)")  # aligned to four or seven places
_TOTAL = re.compile(r"(?i)total|\bsum|\ball\b|gesamt")


def load_counts(
    path: FilePath,
    *,
    separator: str | None = None,
    total: bool | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Counts:
    """Read a table of words and their counts or probabilities.

    Accents are composed (NFC), and spaces around a cell are dropped unless they are inside quotes.
    A heading that occurs twice must be given by its number. Once `decimal` is given, counts may
    have thousands separators. What was read and what was passed over goes to the logger
    ``exactwfa.formats``, at the level INFO.

    Parameters
    ----------
    path : str or path
    separator : str, optional
        What splits a word into symbols, such as " " or "#".
    total : bool, optional
        Whether the last row is a total, which is passed over.
    header, columns, delimiter, decimal : optional
        For an ambiguous table: whether it has a header, the names or numbers (from 1) of the
        columns of words and of counts, what stands between cells, and "." or ",".

    Returns
    -------
    dict
        Exact counts; those of a repeated word add up. Words are strings, or tuples if split.

    Raises
    ------
    FormatError
        If a row is faulty, or the table can be read in two ways.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("counts.csv").write_text("n;word\\n0,5;the\\n2;of")
    >>> load_counts("counts.csv")
    {'the': Fraction(1, 2), 'of': 2}
    """
    if not isinstance(separator, str | None):
        raise InputError(f"the separator is a string, not {brief(separator)}")
    with in_file(path):
        text = composed(read_text(path))
        rows = _rows(text, Layout(header, columns, delimiter, decimal))
        if total:
            line, _ = rows.pop()
            log.info("passed over the total on line %d", line)
        sums: dict[str, Scalar] = {}
        with naming_lines(rows) as each:
            for word, count in each:
                sums[word] = sums.get(word, ZERO) + _count(word, count)
        if not any(sums.values()):
            raise FormatError("no word has a count above zero")
        if total is None:
            _require_no_total(rows, sum(sums.values()))
    counts: Counts = {
        "" if word == EMPTY_WORD else word: int(x.p) if x.q == 1 else to_fraction(x)
        for word, x in sums.items()
    }
    return split_words(counts, separator) if separator else counts


def usual_separator(counts: Counts) -> str:
    """A space or # that most words have. Otherwise "", for words of characters."""
    return next((x for x in " #" if 2 * sum(x in word for word in counts) > len(counts)), "")


def split_words(counts: Mapping[str | Word, int | Fraction], separator: str) -> Counts:
    split: Counts = {}
    words = to_words([list(filter(None, str(word).split(separator))) for word in counts])
    for word, count in zip(words, counts.values(), strict=True):
        split[word] = split.get(word, 0) + count
    return split


def _rows(text: str, layout: Layout) -> list[Row]:
    lines = [line.rstrip() for line in text.split("\n")]
    if layout == Layout() and text.strip() and all(map(_FROM_UNIQ.fullmatch, filter(None, lines))):
        found = enumerate(map(_FROM_UNIQ.fullmatch, lines), 1)
        rows = [(line, [row[2], row[1]]) for line, row in found if row]
        log.info("read %d rows of a count and a word, as uniq -c prints them", len(rows))
        return rows
    rows = read_table(text, layout, Wanted(1, 1, are_counts=True))
    is_padded: dict[str, bool] = {}
    for line, (word, _) in rows:  # in a vocabulary of subwords, " the" and "the" are two
        padded = lines[line - 1][0] == " "
        if is_padded.setdefault(word, padded) != padded:
            cause = f"{brief(word)} occurs with and without a space before it"
            raise FormatError(f"{cause}; put it in quotes if that counts, or remove it", line)
    is_first = all(lines[line - 1].lstrip().startswith(n) for line, (_, n) in rows)
    if not layout.columns and is_first and counts_up([n for _, (_, n) in rows]):
        raise FormatError(f"the first column may hold counts or row numbers; {ASK_COLUMNS}")
    return rows


def _count(word: str, text: str) -> Scalar:
    if not (word and text):
        raise InputError("expected a word and a count; the empty word is \\e")
    if text[0] == "0" and text[1:].isdigit():
        raise InputError(f"{brief(text)} has a leading zero, and may be a word; {ASK_COLUMNS}")
    count = parse_rational(text)
    if count < 0:
        raise InputError(f"the count {text} is negative")
    return count


def _require_no_total(rows: list[Row], whole: Scalar) -> None:
    """Small counts, those of single letters and the largest count often add up by chance."""
    if len(rows) < 3:
        return
    for line, (word, text) in rows[0], rows[-1]:
        count = parse_rational(text)
        is_sum = 100 * abs(2 * count - whole) <= (0 if whole.q == 1 else count)  # may be rounded
        is_striking = line == rows[-1][0] and len(word.encode()) > 1 and (count > 9 or count == 1)
        if is_sum and (is_striking or _TOTAL.search(word)):
            cause = f"{brief(word)} may be a word or the total of the other rows"
            advice = "say total=False (--no-total), or put it last and say total=True (--total)"
            raise FormatError(f"{cause}; {advice}", line)
