"""The matrices that Walnut writes for Maple (.mpl) and for Sage (.sage). They are never run.

Their closing loop, which multiplies the initial vector by the matrix of the digit 0, is applied. A
file without the loop means the function without it.
"""

import re
from collections.abc import Iterator

from exactwfa.errors import FormatError, InputError, brief, on_line
from exactwfa.formats import json_text
from exactwfa.kernels.construct import by_symbol, to_matrix, to_row
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Matrix

_STATEMENT = re.compile(
    r"""with\(\w+\)\s*[:;]
    | (?P<name>[\w-]{1,200}) \s* :?= \s* (?:Vector\[(?:row|column)\]|Matrix|matrix) \s* \(
        (?:\s*ZZ\s*,\s*\d+\s*,\s*\d+\s*,)? (?P<list>[^()]*) \) \s* [:;]?
    | for\s+i\s+from\s+1\s+to\s+Size\(v\)\[2\]
        \s+do\s+v\s*:=\s*v\s*\.\s*(?P<maple>[\w-]+)\s*;\s*od\s*[:;]
    | for\s+_\s+in\s+range\(v\.ncols\(\)\):\s+v\s*=\s*v\s*\*\s*(?P<sage>[\w-]+)""",
    re.VERBOSE,
)
_TOKEN = re.compile(r"\S")
_DIGITS = re.compile(r"M_.*?((?:_-?\d+)+)$")


def looks_like(lines: list[str]) -> bool:
    return any(re.match(r"with\(ArrayTools\)|v\s*:?=\s*(Vector|matrix)", line) for line in lines)


def read(text: str) -> Representation:
    """The closing loop multiplies v by the matrix of the digit 0 once for each state."""
    values: dict[str, tuple[int, object]] = {}
    padding = []
    for line, statement in _statements(re.sub(r"#.*", "", text)):
        name = statement["name"]
        if name:
            if name in values or not (name in ("v", "w") or _DIGITS.fullmatch(name)):
                raise FormatError(f"expected v, w or a new matrix like M_n_0: {brief(name)}", line)
            try:
                values[name] = line, json_text.parse(statement["list"])
            except FormatError as error:
                line += (error.line or 1) - 1
                raise FormatError(f"{name} is not a list of whole numbers", line) from None
        elif statement["maple"] or statement["sage"]:
            name = statement["maple"] or statement["sage"]
            if name not in values or name in ("v", "w"):
                raise FormatError(f"the matrix {name} is not defined", line)
            padding.append(name)
    for name in ("v", "w"):
        if name not in values:
            raise FormatError(f"the vector {name} is missing: is the file cut short?")
    first_line, first = values.pop("v")
    last_line, last = values.pop("w")
    with on_line(first_line):
        start = to_row(first, None)
    n = len(start)
    with on_line(last_line):
        final = Matrix.column(to_row(last, n))
    matrices = {}
    for name, (line, listed) in values.items():
        with on_line(line):
            matrices[name] = to_matrix(listed, n, n)
    initial = Matrix.from_lists([start], n)
    for name in padding * n:
        initial @= matrices[name]
    return Representation(initial, by_symbol(_letters(list(matrices)), matrices.__getitem__), final)


def _statements(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    line = 1
    counted = 0
    place = 0
    while True:
        token = _TOKEN.search(text, place)
        if not token:
            return
        line += text.count("\n", counted, token.start())
        counted = token.start()
        statement = _STATEMENT.match(text, token.start())
        if not statement:
            found = text[token.start() :].partition("\n")[0]
            raise FormatError(f"this is not a statement that Walnut writes: {brief(found)}", line)
        yield line, statement
        place = statement.end()


def _letters(names: list[str]) -> dict[str, str]:
    """`M_n_1` is the letter 1, and `M_i_j_0_1` the letter "0_1"."""
    digits = [_DIGITS.sub(r"\1", name).split("_")[1:] for name in names]
    # A number that all the names share is the end of a variable's name, as in M_x_1_0.
    while digits and all(len(d) > 1 and d[0] == digits[0][0] for d in digits):
        digits = [d[1:] for d in digits]
    letters = dict(zip(map("_".join, digits), names, strict=True))
    if len(letters) < len(names):
        raise InputError("two matrices stand for the same digits")
    return letters
