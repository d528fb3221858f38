"""Decimal commas and thousands separators."""

import re

from exactwfa.errors import FormatError, brief
from exactwfa.formats.tables.layout import ASK_DECIMAL, Row, Wanted

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'\s]\d{3})+")
_WITH_COMMA = "CRootOf("  # the one weight whose comma is no decimal mark


def put_decimal_points(rows: list[Row], given: str | None, wanted: Wanted) -> str:
    """Rewrite the values, and return their mark. Only counts may have thousands separators."""
    values = ((n, x) for n, cells in rows for x in cells[wanted.words :])
    marked = [(n, x) for n, x in values if ("," in x or "." in x) and _WITH_COMMA not in x]
    if wanted.are_counts and not given and marked and all(_GROUPED.fullmatch(x) for _, x in marked):
        line, cell = marked[0]
        cause = f"{cell} may have decimals or a thousands separator"
        raise FormatError(f"{cause}; {ASK_DECIMAL}", line)
    if not given and not any("," in x for _, x in marked):
        return "."
    mark = given or ","
    for line, cells in rows:
        for i, cell in enumerate(cells[wanted.words :], wanted.words):
            if _WITH_COMMA in cell:
                continue
            whole, point, decimals = cell.partition(mark)
            if given and wanted.are_counts and _GROUPED.fullmatch(whole):
                whole = re.sub(r"\D", "", whole)
            if re.search("[.,]", whole + decimals):
                raise FormatError(f"{brief(cell)} does not fit {mark!r}; {ASK_DECIMAL}", line)
            cells[i] = whole + "." * len(point) + decimals
    return mark
