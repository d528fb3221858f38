"""exactwfa's own JSON model format. docs/formats.md describes it.

`inputs` may be left out if `initial` shows its height. A long modulus is a string of digits. No
other format holds a modulus or algebraic weights.

An algebraic weight may also be text such as "2**(1/3)", "exp(2*pi*I/7)" or "cos(pi/7)". If I is
listed as a parameter, it is that parameter. A number that would take too long to identify, such as
a non-real CRootOf of a degree above 24, is refused, both when it is read and when it is saved.
"""

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import Convert, Scalar, to_scalar
from exactwfa.errors import FormatError, InputError, brief, inside, to_count
from exactwfa.formats import json_text
from exactwfa.formats.weight_texts import parse_modulus, weight_reader
from exactwfa.kernels import construct
from exactwfa.kernels.analysis.parameters import parameters, symbolic_weights
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_DEGREE, MAX_OUTPUTS, MAX_STATES, require_at_most
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Entry, Matrix, common_field
from exactwfa.linalg.prime_field import field_of

VERSIONS = (1, 2, 3)
_REQUIRED = ("initial", "transitions", "final")
_SIZES = ("states", "inputs", "outputs")
_FIELD = ("modulus", "parameters", "conditions")
_KEYS = (*_REQUIRED, "format", "version", *_SIZES, *_FIELD, "comment")
_SAFE_DIGITS = 15  # other programs read a JSON number as a double, which holds so many


def write(f: Representation) -> str:
    return json_text.dumps(to_document(f))


def to_document(f: Representation) -> dict[str, object]:
    _require_readable(f)
    document: dict[str, object] = {"format": "exactwfa", "version": version(f)}
    field = _field(f)
    if field.modulus:
        document["modulus"] = _listed_weight(to_scalar(field.modulus))
    document["states"] = f.n_states
    if f.is_matrix_valued:
        document["inputs"] = f.n_inputs
    if f.is_vector_valued:
        document["outputs"] = f.n_outputs
    names = list(parameters(f))
    if names:
        document["parameters"] = names
    if f.conditions:
        document["conditions"] = list(map(_listed_in_full, f.conditions))
    document |= {
        "initial": listed_matrix(f.initial) if f.is_matrix_valued else _listed_vector(f.initial),
        "transitions": {str(a): listed_matrix(matrix) for a, matrix in f.transitions.items()},
        "final": listed_matrix(f.final) if f.is_vector_valued else _listed_vector(f.final.T),
    }
    if _is_algebraic(field):
        _require_read_back(f, document)
    return document


def version(f: Representation) -> int:
    """The earliest that can hold f, so that earlier releases read what they can."""
    if _needs_version_3(_field(f)):
        return 3
    return 2 if f.is_matrix_valued else 1


def _field(f: Representation) -> Field:
    return common_field([*f.parts, *f.conditions])


def _needs_version_3(field: Field) -> bool:
    return not (field.is_rational or field.has_parameters)


def _is_algebraic(field: Field) -> bool:
    return _needs_version_3(field) and not field.modulus


def _require_read_back(f: Representation, document: dict[str, object]) -> None:
    """sympy chooses the names of algebraic numbers, and the reader has limits on them."""
    cause = "the algebraic weights cannot be saved, since they would not be read back"
    try:
        g = from_document(document, json_text.dumps(document))
    except InputError as error:
        raise FormatError(f"{cause}: {error}") from None
    if g.parts != f.parts:
        raise FormatError(f"{cause} as the same numbers")


def _require_readable(f: Representation) -> None:
    """Operations can take an automaton past the limits of the reader."""
    require_at_most(MAX_STATES, f.n_states, "states to save")
    require_at_most(MAX_OUTPUTS, f.n_inputs, "inputs to save")
    require_at_most(MAX_OUTPUTS, f.n_outputs, "outputs to save")
    for x in symbolic_weights(f):
        degree = max(*x.numerator.degrees(), *x.denominator.degrees())
        require_at_most(MAX_DEGREE, int(degree), "degrees in a symbolic weight to save")


def listed_matrix(matrix: Matrix) -> list[list[int | str]] | dict[str, list[list[int | str]]]:
    if matrix.is_full or matrix.shape[0] * matrix.shape[1] <= 64 + 4 * matrix.nnz:
        return _listed_in_full(matrix)
    return {"sparse": [[i, j, _listed_weight(x)] for i, j, x in sorted(matrix.entries())]}


def _listed_in_full(matrix: Matrix) -> list[list[int | str]]:
    return [list(map(_listed_weight, row)) for row in matrix.lists()]


def _listed_vector(row: Matrix) -> object:
    listed = listed_matrix(row)
    return listed[0] if isinstance(listed, list) else {"sparse": [x[1:] for x in listed["sparse"]]}


def _listed_weight(x: Scalar) -> int | str:
    """A JSON number only where every JSON reader keeps it exactly."""
    text = str(x)
    return int(text) if len(text) <= _SAFE_DIGITS and text.lstrip("-").isdigit() else text


def read(text: str) -> Representation:
    document = json_text.parse(text)
    with json_text.locating(text):
        return from_document(document, text)


def from_document(parsed: object, text: str) -> Representation:
    """`text` is that of the file."""
    document = _with_known_keys(parsed)
    field = _declared_field(document)
    parse = weight_reader(text, field, _parameter_names(document))

    def convert(x: object) -> Scalar:
        if type(x) not in (int, str):
            raise InputError(f'{json_text.dumps(x).strip()[:30]} is not a weight, such as "3/10"')
        return parse(x) if type(x) is str else field.from_scalar(to_scalar(x))

    def matrix(listed: object, *sizes: int) -> Matrix:
        return _matrix(listed, sizes, convert, field)

    initial, transitions, final = (document[key] for key in _REQUIRED)
    first = _first_row(initial)
    top = _first_row(final)
    is_matrix_valued = "inputs" in document or first is not None
    is_vector_valued = "outputs" in document or top is not None
    n = _size(document, "states", _length(first if is_matrix_valued else initial), 0)
    m = _size(document, "inputs", _length(initial) if is_matrix_valued else 1, 1)
    d = _size(document, "outputs", 1 if top is None else len(top), 1)
    with inside("initial"):
        if is_matrix_valued and document.get("version") == 1:
            raise InputError("a matrix of initial weights, for several inputs, needs version 2")
        start = matrix(initial, m, n) if is_matrix_valued else matrix(initial, n)
    with inside("transitions"):
        if type(transitions) is not dict:
            raise InputError("expected an object with a matrix for each symbol")
        matrices = construct.by_symbol(transitions, lambda listed: matrix(listed, n, n))
    with inside("final"):
        end = matrix(final, n, d) if is_vector_valued else matrix(final, n).T
    with inside("conditions"):
        squares = map(items, items(document.get("conditions", [])))
        conditions = [construct.to_matrix(m, len(m), len(m), convert) for m in squares]
    axes = 2 if is_matrix_valued else int(is_vector_valued)
    f = Representation(start, matrices, end, axes).with_conditions(conditions)
    found = _field(f)
    if _needs_version_3(found) and document.get("version", 3) != 3:
        with inside("version"):
            raise InputError(f"weights in {found.name} need version 3")
    return f


def _declared_field(document: dict[str, object]) -> Field:
    if "modulus" not in document:
        return field_of(None)
    with inside("modulus"):
        if document.get("parameters") or document.get("conditions"):
            raise InputError("a model with a modulus has no parameters and no conditions")
        given = document["modulus"]
        return field_of(parse_modulus(given if type(given) is str else json_text.dumps(given)))


def _parameter_names(document: dict[str, object]) -> list[str]:
    names = document.get("parameters", [])
    if type(names) is not list or any(type(name) is not str for name in names):
        with inside("parameters"):
            raise InputError("expected a list of names")
    return names


def _first_row(listed: object) -> list[object] | None:
    return listed[0] if type(listed) is list and listed and type(listed[0]) is list else None


def _length(listed: object) -> int | None:
    return len(listed) if type(listed) is list else None


def _with_known_keys(document: object) -> dict[str, object]:
    if type(document) is not dict:
        raise InputError("a model is a JSON object with initial, transitions and final")
    name = document.get("format", "exactwfa")
    if name != "exactwfa":
        with inside("format"):
            raise InputError(f"this file holds {brief(name)}, not an exactwfa model")
    given = document.get("version", 1)
    if type(given) is not int or given not in VERSIONS:
        with inside("version"):
            raise InputError(f"this release reads versions 1, 2 and 3, not {brief(given)}")
    for key in document:
        if key not in _KEYS:
            with inside(key):
                raise InputError(f"unknown key; a model has {', '.join(_KEYS)}")
    for key in _REQUIRED:
        if key not in document:
            raise InputError(f"the key '{key}' is missing")
    return document


def _size(document: dict[str, object], key: str, default: int | None, least: int) -> int:
    with inside(key):
        size = to_count(document.get(key, default), f"the number of {key}", least)
        require_at_most(MAX_STATES if key == "states" else MAX_OUTPUTS, size, key)
    return size


def _matrix(listed: object, sizes: tuple[int, ...], convert: Convert, field: Field) -> Matrix:
    """A vector has one size, and becomes a row."""
    if type(listed) is dict:
        return _sparse(listed, sizes, convert, field)
    if len(sizes) == 1:
        return Matrix.from_lists([construct.to_row(listed, sizes[0], convert)], sizes[0], field)
    return construct.to_matrix(listed, sizes[0], sizes[1], convert, field)


def _sparse(
    listed: dict[str, object], sizes: tuple[int, ...], convert: Convert, field: Field
) -> Matrix:
    if list(listed) != ["sparse"] or type(listed["sparse"]) is not list:
        raise InputError('expected a list, or {"sparse": [...]}')
    height, width = (1, *sizes)[-2:]
    entries: dict[tuple[int, int], Entry] = {}
    try:
        for entry in listed["sparse"]:
            if type(entry) is not list or len(entry) != len(sizes) + 1:
                raise InputError(f"expected [{'index, ' * len(sizes)}weight]")
            i, j, x = entry if len(sizes) == 2 else (0, *entry)
            if not (type(i) is type(j) is int and 0 <= i < height and 0 <= j < width):
                raise InputError(f"{brief(entry[:-1])} is outside the size {list(sizes)}")
            if (i, j) in entries:
                raise InputError(f"the place {entry[:-1]} is given twice")
            entries[i, j] = i, j, convert(x)
    except InputError:
        with inside("sparse", len(entries)):
            raise
    return Matrix.from_entries((height, width), entries.values(), field)
