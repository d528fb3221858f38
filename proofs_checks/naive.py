"""The textbook, in plain Fractions. It shares no code with the library."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from exactwfa import WFA

Weight: TypeAlias = Any  # a Fraction, an int, or a number that mixes with them
Vector: TypeAlias = Sequence[Weight]
Matrix: TypeAlias = Sequence[Vector]
Symbol: TypeAlias = str | int
Word: TypeAlias = Sequence[Symbol]
Function: TypeAlias = Callable[[Word], Weight]


def times(vector: Vector, matrix: Matrix, width: int) -> Vector:
    image = [Fraction(0)] * width
    for x, row in zip(vector, matrix, strict=True):
        for j, y in enumerate(row) if x else ():
            if y:
                image[j] += x * y
    return image


def columns_of(f: WFA) -> Matrix:
    return [list(row) if isinstance(row, tuple) else [row] for row in f.final]


def value(f: WFA, word: Word) -> Weight:
    """A symbol outside the alphabet gives zero."""
    n, transitions = f.n_states, f.transitions
    vector: Vector = f.initial
    for symbol in word:
        vector = times(vector, transitions.get(symbol, [[0] * n] * n), n)
    values = times(vector, columns_of(f), f.n_outputs)
    return tuple(values) if f.is_vector_valued else values[0]


def words(alphabet: Sequence[Symbol], length: int) -> list[Word]:
    return [word for size in range(length + 1) for word in product(alphabet, repeat=size)]


class Span:
    def __init__(self) -> None:
        self.rows: list[tuple[int, Vector]] = []

    def add(self, vector: Vector) -> bool:
        """Whether the vector was independent."""
        for pivot, row in self.rows:
            if vector[pivot]:
                factor = vector[pivot] / row[pivot]
                vector = [x - factor * y if y else x for x, y in zip(vector, row, strict=True)]
        first = next((j for j, x in enumerate(vector) if x), None)
        if first is not None:
            self.rows.append((first, vector))
        return first is not None


def matrix_rank(rows: Matrix) -> int:
    span = Span()
    return sum(span.add([Fraction(1) * x for x in row]) for row in rows)


def reachable(
    starts: Iterable[Vector], transitions: Mapping[Symbol, Matrix]
) -> list[tuple[Word, Vector]]:
    """The shortlex-least words with independent vectors, and those vectors."""
    span, found = Span(), []
    waiting: deque[tuple[Word, Vector]] = deque(((), list(start)) for start in starts)
    while waiting:
        word, vector = waiting.popleft()
        if span.add(vector):
            found.append((word, vector))
            waiting += [((*word, a), times(vector, m, len(vector))) for a, m in transitions.items()]
    return found


def transpose(matrix: Matrix) -> Matrix:
    return list(zip(*matrix, strict=True))


def _sides(f: WFA) -> tuple[list[tuple[Word, Vector]], Matrix]:
    forward = reachable([f.initial], f.transitions)
    dual = {a: transpose(matrix) for a, matrix in f.transitions.items()}
    return forward, [vector for _, vector in reachable(transpose(columns_of(f)), dual)]


def prefix_basis(f: WFA) -> list[tuple[Word, Vector]]:
    """The shortlex-least words with independent Hankel rows, and their vectors."""
    (forward, backward), span = _sides(f), Span()
    columns = transpose(backward)
    return [(w, v) for w, v in forward if backward and span.add(times(v, columns, len(backward)))]


def rank(f: WFA) -> int:
    return len(prefix_basis(f))


def product_of(a: Matrix, b: Matrix) -> Matrix:
    return [times(row, b, len(b[0])) for row in a]


def inverse(matrix: Matrix) -> Matrix:
    n = len(matrix)
    rows: list[Vector] = [
        [*map(Fraction, row), *(int(i == j) for j in range(n))] for i, row in enumerate(matrix)
    ]
    for j in range(n):
        i = next(i for i in range(j, n) if rows[i][j])
        pivot = [x / rows[i][j] for x in rows[i]]
        rows[i] = rows[j]
        rows = [[x - row[j] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[j] = pivot
    return [row[n:] for row in rows]


def geometric(matrix: Matrix) -> Matrix:
    return inverse([[(i == j) - x for j, x in enumerate(row)] for i, row in enumerate(matrix)])


def any_symbol(f: WFA) -> Matrix:
    states = range(f.n_states)
    return [[sum(m[i][j] for m in f.transitions.values()) for j in states] for i in states]


def is_stable(matrix: Matrix) -> bool:
    """Whether all eigenvalues are inside the unit circle, by the test of Schur and Cohn."""
    n, polynomial, power = len(matrix), [Fraction(1)], matrix
    for k in range(1, n + 1):
        polynomial.append(c := Fraction(-sum(power[i][i] for i in range(n)), k))
        shifted = [[x + c * (i == j) for j, x in enumerate(row)] for i, row in enumerate(power)]
        power = product_of(matrix, shifted)
    while len(polynomial) > 1:
        if abs(ratio := polynomial[-1] / polynomial[0]) >= 1:
            return False
        polynomial = [x - ratio * y for x, y in zip(polynomial, polynomial[::-1], strict=True)][:-1]
    return True


def minimal_step(f: WFA) -> Matrix:
    """The sum of the matrices of a minimal automaton, from a nonsingular Hankel minor."""
    if not (rows := [vector for _, vector in prefix_basis(f)]):
        return []
    span = Span()
    columns = transpose([v for v in _sides(f)[1] if span.add(times(v, transpose(rows), len(rows)))])
    shifted = product_of(product_of(rows, any_symbol(f)), columns)
    return product_of(shifted, inverse(product_of(rows, columns)))


def total(f: WFA) -> Vector | None:
    """None if it diverges. The sums by length obey the recurrence of the minimal automaton."""
    if not is_stable(step := minimal_step(f)):
        return None
    if not step:
        return [0] * f.n_outputs
    final = product_of([vector for _, vector in prefix_basis(f)], columns_of(f))
    return times(geometric(step)[0], final, f.n_outputs)


def first_nonzero_word(f: WFA) -> Word | None:
    for word, vector in reachable([f.initial], f.transitions):
        if any(times(vector, columns_of(f), f.n_outputs)):
            return word
    return None


def concat(f: Function, g: Function, word: Word) -> Weight:
    return sum(f(word[:i]) * g(word[i:]) for i in range(len(word) + 1))


def star(f: Function, word: Word) -> Weight:
    """From s = 1 + f s."""
    rest = sum(f(word[:i]) * star(f, word[i:]) for i in range(1, len(word) + 1))
    return (rest if word else 1) / (1 - f(()))


def shuffle(f: Function, g: Function, word: Word) -> Weight:
    places = range(len(word))
    return sum(
        f([word[i] for i in chosen]) * g([word[i] for i in places if i not in chosen])
        for size in range(len(word) + 1)
        for chosen in combinations(places, size)
    )
