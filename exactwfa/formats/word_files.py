"""`load_words`: lists and tables of words, samples and treebanks."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from exactwfa.errors import FormatError, allow_choice, brief
from exactwfa.formats import conllu, samples, tables
from exactwfa.formats.tables import UNSPECIFIED, Layout
from exactwfa.formats.text_files import composed, in_file, naming_lines, numbered_lines, read_text
from exactwfa.kernels.words import EMPTY_WORD, parse_word, require_known, to_alphabet, to_words
from exactwfa.types import FilePath, Symbol, Word

WORD_FORMATS = {"conllu": ".conllu .conllup"}  # with their suffixes
WORD_FORMATS |= dict.fromkeys(["tokens", "characters", "pautomac-sample", "spice", "abbadingo"], "")
_ASK = "say which with format= or --format: tokens (separated by spaces) or characters"
_SIGNS_OF_A_TABLE = {
    r".*[^\d\s.,;][\s,;]+[-+]?[\d.][\d.,/eE+-]*": "end in a number, as in a table of counts",
    r"(?=.*\t)(?=.*\S \S).*": "have both tabs and spaces, as in a table",
    r'"\S.*\S"|\d+[,;]\D.*': "are in quotes or numbered, as in a table",
    r"(\S+[,;]\s+)+\S+": "have a comma after each token",
}


def load_words(
    path: FilePath,
    format: str | None = None,
    *,
    alphabet: Iterable[Symbol] | None = None,
    column: str = "upos",
    header: bool | None = None,
    columns: Sequence[str | int] | None = None,
    delimiter: str | None = None,
) -> list[Word]:
    """Read a list or table of words, a sample of a learning competition, or a treebank.

    Accents are composed (NFC).

    - A PAutomaC sample is checked against its header. A SPiCe file with no header needs
      ``format="spice"``, or a name such as ``3.spice.public.test``.
    - The labels of an Abbadingo or FlexFringe sample are each a word of one symbol. FlexFringe's
      attributes (``a:0.5/data``) are passed over.
    - In CoNLL-U, multiword ranges and empty nodes are skipped. In CoNLL-U Plus, the line ``#
      global.columns`` names the columns.
    - A file is a table if it ends in .csv or .tsv, if its header names a column of words, or if you
      give a table's options.

    Parameters
    ----------
    path : str or path
    format : str, optional
        "tokens" or "characters" for a list or table; "pautomac-sample", "spice", "abbadingo"
        or "conllu". By default the file tells, or `alphabet` does.
    alphabet : iterable of symbols, optional
        Other symbols are refused.
    column : str
        The column of a treebank. "label" gives the labels of an Abbadingo sample.
    header, columns, delimiter : optional
        For a table, as in `load_counts`.

    Returns
    -------
    list of tuple
        The words in their order, repeats included.

    Raises
    ------
    FormatError
        If the file is empty or faulty, or can be read in two ways.

    Examples
    --------
    >>> _ = Path("words.csv").write_text("id,sentence\\n1,the cat")
    >>> load_words("words.csv")
    [('the', 'cat')]
    """
    allow_choice(format, WORD_FORMATS, "format")
    with in_file(path):
        symbols = None if alphabet is None else to_alphabet(alphabet)
        layout = Layout(header, columns, delimiter)
        words = read_words(Path(path), read_text(path), format, column, layout, symbols)
        if symbols is not None:
            require_known(words, symbols)
        return words


def format_of(path: Path, text: str) -> str | None:
    """The format of a file of words, where the name or the text leaves no doubt."""
    if path.suffix.lower() in WORD_FORMATS["conllu"].split() or conllu.looks_like(text):
        return "conllu"
    if re.search(r"(?i)\.(pautomac|spice)\.(\w+\.)?(train|test)$", path.name):
        return samples.format_of(text) or ("spice" if "spice" in path.name else "pautomac-sample")
    return None


def read_words(
    path: Path,
    text: str,
    format: str | None,
    column: str,
    layout: Layout,
    alphabet: Word | None = None,
) -> list[Word]:
    if not text.strip():
        raise FormatError("the file is empty")
    format = format or format_of(path, text)
    if format == "conllu":
        return conllu.read(composed(text), column)
    if format not in (None, "tokens", "characters"):
        words, labels = samples.read(composed(text), format)
        return to_words(zip(labels)) if labels and column == "label" else words
    if format or layout != UNSPECIFIED:
        return _split(_lines(path, text, layout), format, alphabet)
    listed = None
    with suppress(FormatError):
        listed = _split(list(numbered_lines(text)), None, alphabet) if alphabet else None
    sample = samples.format_of(text)
    if not sample:
        return listed or _split(_lines(path, text, layout), None, alphabet)
    try:
        words = read_words(path, text, sample, column, layout)
    except FormatError as error:
        if listed:
            return listed
        cause = f"{error.cause} (if the format is not {sample}, name the format tokens)"
        raise FormatError(cause, error.line) from None
    if listed or sample == "spice":
        raise FormatError(f"this fits both tokens and {sample}: say which with format= or --format")
    return words


def _lines(path: Path, text: str, layout: Layout) -> list[tuple[int, str]]:
    """The lines of a list, or one column of a table."""
    lines = list(numbered_lines(text))
    tops = (re.split(r'"?[,;\t]"?', line.strip('"')) for _, line in lines[:3] if " " not in line)
    has_header = any(cells[1:] and any(map(tables.WORD_NAME.fullmatch, cells)) for cells in tops)
    is_from_r = lines[0][1] in ('"x"', '"","x"')
    if has_header or is_from_r or path.suffix.lower() in (".csv", ".tsv") or layout != UNSPECIFIED:
        lines = [(n, word) for n, [word] in tables.read_table(text, layout, tables.Wanted(1, 0))]
    elif tables.WORD_NAME.fullmatch(lines[0][1]):
        raise FormatError(f"this may be a header or a word; {tables.ASK_HEADER}", lines[0][0])
    blank = [number for number, line in lines if not line]
    if blank:
        raise FormatError("the word is missing; the empty word is \\e", blank[0])
    return lines


def _split(lines: list[tuple[int, str]], format: str | None, alphabet: Word | None) -> list[Word]:
    if format is None and alphabet is not None:
        with naming_lines(lines) as each:
            return [parse_word(line, alphabet) for line in each]
    if format is None:
        _require_tokens([(n, line) for n, line in lines if len(line) > 1 and line != EMPTY_WORD])
    elif format == "characters":
        for number, line in lines:
            if "\t" in line:
                cause = "this line has a tab, as in a table"
                raise FormatError(f"{cause}; {tables.ASK_COLUMNS}", number)
    split = tuple if format == "characters" else str.split
    return to_words([() if line == EMPTY_WORD else split(composed(line)) for _, line in lines])


def _require_tokens(lines: list[tuple[int, str]]) -> None:
    """Most lines have spaces, and show no sign of a table."""
    unspaced = [x for x in lines if len(x[1].split()) == 1]
    if 2 * len(unspaced) > len(lines):
        number, line = unspaced[0]
        cause = f"{brief(line)} could be one token or {len(line)} characters"
        raise FormatError(f"{cause}; {_ASK}", number)
    for pattern, sign in _SIGNS_OF_A_TABLE.items():
        if lines[1:] and all(re.fullmatch(pattern, line) for _, line in lines[1:]):
            cause = f"the lines {sign}; for a table, {tables.ASK_COLUMNS}; for a list, {_ASK}"
            raise FormatError(cause, lines[1][0])
