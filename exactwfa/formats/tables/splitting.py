"""Find the delimiter of a table, and split its text into rows of cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from exactwfa.errors import FormatError, brief
from exactwfa.formats.tables.layout import Row, Wanted

DELIMITERS = ("\t", ";", ",", "|", " ")
_SAMPLE_CHARACTERS = 100_000  # enough to show the delimiter
_MOST_LINES_OF_ROW = 20  # so that a stray quote does not search the whole file


def find_delimiter(text: str, wanted: Wanted, decimal: str | None) -> str:
    """A tab, semicolon or comma that most lines have. Otherwise spaces part words from values."""
    # A delimiter inside quotes parts nothing.
    unquoted = re.sub(r'"[^"\t\n]*"', "x", text[:_SAMPLE_CHARACTERS])
    lines = [line.strip() for line in unquoted.split("\n") if line.strip()]
    rest = [line for line in lines[1:] if re.search(r"\d" if wanted.values else r"\w", line)]
    rest = rest or lines  # the first line may be a title
    found = (x for x in "\t;," if 2 * sum(x in line for line in rest) > len(rest))
    delimiter = next(found, " " if wanted.values else "\t")
    # Such as "the 0,5" and "a,b 5", which also fit a table with spaces.
    spaced = r"[^,]*\s" * wanted.words + r"-?\d+(,\d+)+(\.\d+)?([eE]\S+)?|[^,]*|.*[^,\s]\s+[\d.]+"
    if delimiter == "," and wanted.values == 1 and all(re.fullmatch(spaced, x) for x in lines):
        if decimal == ",":
            return " "
        cause = f"the comma in {brief(rest[-1])} may part two columns or be inside one"
        raise FormatError(f"{cause}; say which with delimiter= or --delimiter: ',' or ' '")
    return delimiter


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """A quote that does not enclose a whole cell is a character: corpora count those too."""
    lines = text.split("\n")
    end = 0
    while end < len(lines):
        start = end
        end += 1
        line = lines[start]
        cells = [cell.strip() for cell in line.split(None if delimiter == " " else delimiter)]
        if '"' in line:
            if delimiter == " ":
                part = [" ".join(cells)]
            else:
                most = _MOST_LINES_OF_ROW if delimiter in ",;" else 1  # only CSV cells span lines
                part = [x.rstrip() + "\n" for x in lines[start : start + most]]
            reader = csv.reader(part, delimiter=delimiter, skipinitialspace=True, strict=True)
            with suppress(csv.Error):  # then the plain split stands
                cells = next(reader)
                end = start + reader.line_num
                # Spaces are kept only where they stood inside quotes.
                quoted = "".join(part[: reader.line_num]).replace('""', '"')
                cells = [cell if f'"{cell}"' in quoted else cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield start + 1, cells


def strict_rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = (line.rstrip(" ") + "\n" for line in text.split("\n"))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            stripped = [cell.strip() for cell in cells]
            if any(stripped):
                yield start, stripped
            start = reader.line_num + 1
    except csv.Error:
        cause = "a quote opens a cell in this row, and does not close at the end of the cell"
        raise FormatError(f"{cause}; close it or remove it", start) from None
