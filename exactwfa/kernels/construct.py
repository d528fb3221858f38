"""From users' lists, arrays, arcs and word tables to a checked representation.

`convert` reads each weight, and `field` holds what it gives.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Complex, Real
from typing import Any, TypeVar

from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.arithmetic.named_numbers import imaginary_unit
from exactwfa.arithmetic.weights import (
    Convert,
    Scalar,
    binary_value,
    binary_weight,
    to_fraction,
    to_scalar,
    to_scalars,
)
from exactwfa.errors import InputError, brief, inside, to_count
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol, symbol_order, to_alphabet, to_symbol, to_words
from exactwfa.limits import MAX_STATES, require_at_most
from exactwfa.linalg.field import DEFAULT_FIELD, Field
from exactwfa.linalg.matrix import Entry, Matrix, positions

Key = TypeVar("Key")


def from_arrays(
    initial: object,
    transitions: object,
    final: object,
    convert: Convert = to_scalar,
    field: Field = DEFAULT_FIELD,
) -> Representation:
    with inside("initial"):
        rows = items(initial)
        is_matrix_valued = _is_matrix(initial, rows)
        if is_matrix_valued:
            m = to_count(len(rows), "the number of inputs", 1)
            start = to_matrix(rows, m, None, convert, field)
        else:
            start = Matrix.from_lists([to_row(rows, None, convert)], len(rows), field)
    n = start.shape[1]
    with inside("transitions"):
        if not isinstance(transitions, Mapping):
            transitions = dict(enumerate(items(transitions)))
        matrices = by_symbol(transitions, lambda matrix: to_matrix(matrix, n, n, convert, field))
    with inside("final"):
        rows = items(final)
        shape: Any = getattr(final, "shape", ())
        is_vector_valued = _is_matrix(final, rows)
        if is_vector_valued:
            d = to_count(len(items(rows[0])) if rows else shape[1], "the number of outputs", 1)
            end = to_matrix(rows, n, d, convert, field)
        else:
            end = Matrix.column(to_row(rows, n, convert), field)
    return Representation(start, matrices, end, 2 if is_matrix_valued else int(is_vector_valued))


def _is_matrix(given: object, rows: Sequence[object]) -> bool:
    return len(getattr(given, "shape", ())) == 2 or (len(rows) > 0 and is_listlike(rows[0]))


def float_converter(max_denominator: int | None) -> Convert:
    if max_denominator is None:
        return binary_weight
    limit = to_count(max_denominator, "max_denominator", 1)

    def nearest(number: object) -> Scalar:
        if isinstance(number, Complex) and not isinstance(number, Real):
            return nearest(number.real) + nearest(number.imag) * imaginary_unit()
        return to_scalar(to_fraction(binary_value(number)).limit_denominator(limit))

    return nearest


def by_symbol(named: Mapping[Any, Any], build: Callable[[Any], Matrix]) -> dict[Symbol, Matrix]:
    matrices = {}
    for name, value in named.items():
        symbol = to_symbol(name)
        if symbol in matrices:
            raise InputError(f"{symbol} and '{symbol}' are the same symbol, and both are given")
        with inside(symbol):
            matrices[symbol] = build(value)
    return {symbol: matrices[symbol] for symbol in sorted(matrices, key=symbol_order)}


def to_row(values: object, length: int | None, convert: Convert = to_scalar) -> list[Scalar]:
    values = items(values)
    if length is not None and len(values) != length:
        raise InputError(f"expected {length} weights, got {len(values)}")
    try:
        return to_scalars(values, convert)
    except InputError:
        for j, value in enumerate(values):  # again, to tell where
            with inside(j):
                convert(value)
        raise


def to_matrix(
    rows: object,
    height: int | None,
    width: int | None,
    convert: Convert = to_scalar,
    field: Field = DEFAULT_FIELD,
) -> Matrix:
    """A size of None is taken from the rows."""
    rows = items(rows)
    if height is not None and len(rows) != height:
        raise InputError(f"expected {height} rows, got {len(rows)}")
    lists = []
    for i, row in enumerate(rows):
        with inside(i):
            lists.append(to_row(row, width, convert))
        width = len(lists[0])
    return Matrix.from_lists(lists, width or 0, field)


def from_entries(
    n: int,
    initial: Iterable[tuple[int, Scalar]],
    arcs: Mapping[Symbol, Iterable[Entry]],
    final: Iterable[Entry],
    n_outputs: int | None = None,
    field: Field = DEFAULT_FIELD,
) -> Representation:
    """From parts that are already checked. Repeated entries add up."""
    require_at_most(MAX_STATES, n, "states")
    return Representation(
        Matrix.from_entries((1, n), ((0, j, x) for j, x in initial), field),
        {a: Matrix.from_entries((n, n), arcs[a], field) for a in sorted(arcs, key=symbol_order)},
        Matrix.from_entries((n, n_outputs or 1), final, field),
        0 if n_outputs is None else 1,
    )


def from_arcs(
    initial: Mapping[Any, Any],
    arcs: Iterable[Any],
    final: Mapping[Any, Any],
    alphabet: object,
    convert: Convert = to_scalar,
    field: Field = DEFAULT_FIELD,
) -> tuple[Representation, Matrix]:
    """The automaton without its empty transitions, and the matrix of those."""
    rows = [items(arc) for arc in items(arcs)]
    for i, arc in enumerate(rows):
        if len(arc) != 4:
            with inside("arcs", i):
                raise InputError(f"an arc is (source, symbol, target, weight), not {brief(arc)}")
    initial = _mapping(initial, "initial")
    final = _mapping(final, "final")
    number = state_numbers([*initial, *(arc[end] for arc in rows for end in (0, 2)), *final])
    entries: dict[Symbol, list[Entry]] = {symbol: [] for symbol in to_alphabet(alphabet)}
    empty: list[Entry] = []
    try:
        for i, (source, symbol, target, weight) in enumerate(rows):  # noqa: B007
            group = empty if symbol is None else entries.setdefault(to_symbol(symbol), [])
            group.append((number[source], number[target], convert(weight)))
    except InputError:
        with inside("arcs", i):
            raise
    with inside("initial"):
        weights = to_row(list(initial.values()), None, convert)
    start = [(number[state], x) for state, x in zip(initial, weights, strict=True)]
    with inside("final"):
        values, d = _outputs(final, convert)
    ends = [(number[state], j, x) for state, row in values.items() for j, x in enumerate(row)]
    n = max(number.values(), default=-1) + 1
    f = from_entries(n, start, entries, ends, d, field)
    return f, Matrix.from_entries((n, n), empty, field)


def state_numbers(names: list[Any]) -> dict[Any, int]:
    """Whole numbers from 0 stay as they are; other names are numbered as they appear."""
    try:
        distinct = dict.fromkeys(names)
    except TypeError:
        raise InputError("the name of a state must be hashable, like an int or a string") from None
    if all(hasattr(name, "__index__") and name >= 0 for name in distinct):
        return {name: int(name) for name in distinct}
    return positions(distinct)


def _mapping(value: object, what: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must be a mapping to weights, not {brief(value)}")
    return value


def _outputs(
    table: Mapping[Key, object], convert: Convert
) -> tuple[dict[Key, list[Scalar]], int | None]:
    """The table with rows as its values, and their length if the values are vectors."""
    first = next(iter(table.values()), 0)
    d = to_count(len(items(first)), "the number of outputs", 1) if is_listlike(first) else None
    rows = {}
    try:
        for key, value in table.items():
            rows[key] = to_row(value, d, convert) if d else [convert(value)]
    except InputError as error:
        raise InputError(f"the value of {brief(key)}: {error}") from None
    return rows, d


def prefix_tree(
    table: Mapping[Any, Any],
    alphabet: object = (),
    convert: Convert = to_scalar,
    field: Field = DEFAULT_FIELD,
) -> Representation:
    """One state for each prefix of a word. Two spellings of one word add up."""
    values, d = _outputs(_mapping(table, "the table of words"), convert)
    children: dict[Symbol, dict[int, int]] = {symbol: {} for symbol in to_alphabet(alphabet)}
    ends: list[Entry] = []
    n = 1
    for word, row in zip(to_words(list(table)), values.values(), strict=True):
        state = 0
        for symbol in word:
            if symbol not in children:
                children[symbol] = {}
            state = children[symbol].setdefault(state, n)
            if state == n:  # a new prefix
                n += 1
        ends += [(state, j, x) for j, x in enumerate(row) if x]
    arcs = {a: [(i, j, field.one) for i, j in child.items()] for a, child in children.items()}
    return from_entries(n, [(0, field.one)], arcs, ends, d, field)
