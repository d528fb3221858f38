"""The textbook, in plain Fractions. It shares no code with the library."""

from collections import deque
from fractions import Fraction
from itertools import combinations, product


def times(vector, matrix, width):
    return [
        sum((x * row[j] for x, row in zip(vector, matrix, strict=True)), Fraction(0))
        for j in range(width)
    ]


def columns_of(f):
    return [list(row) if f.is_vector_valued else [row] for row in f.final]


def value(f, word):
    """A symbol outside the alphabet gives zero."""
    n, transitions = f.n_states, f.transitions
    vector = list(f.initial)
    for symbol in word:
        vector = times(vector, transitions.get(symbol, [[0] * n] * n), n)
    values = times(vector, columns_of(f), f.n_outputs)
    return tuple(values) if f.is_vector_valued else values[0]


def words(alphabet, length):
    return [word for size in range(length + 1) for word in product(alphabet, repeat=size)]


class Span:
    def __init__(self):
        self.rows = []

    def add(self, vector):
        """Whether the vector was independent."""
        for pivot, row in self.rows:
            factor = vector[pivot] / row[pivot]
            vector = [x - factor * y for x, y in zip(vector, row, strict=True)]
        pivot = next((j for j, x in enumerate(vector) if x), None)
        if pivot is not None:
            self.rows.append((pivot, vector))
        return pivot is not None


def matrix_rank(rows):
    span = Span()
    return sum(span.add([Fraction(x) for x in row]) for row in rows)


def reachable(starts, transitions):
    """The shortlex-least words with independent vectors, and those vectors."""
    span, found = Span(), []
    waiting = deque(((), list(start)) for start in starts)
    while waiting:
        word, vector = waiting.popleft()
        if span.add(vector):
            found.append((word, vector))
            waiting += [((*word, a), times(vector, m, len(vector))) for a, m in transitions.items()]
    return found


def transpose(matrix):
    return list(zip(*matrix, strict=True))


def rank(f):
    forward = reachable([f.initial], f.transitions)
    dual = {a: transpose(matrix) for a, matrix in f.transitions.items()}
    backward = [vector for _, vector in reachable(transpose(columns_of(f)), dual)]
    return matrix_rank(times(v, transpose(backward), len(backward)) for _, v in forward if backward)


def first_nonzero_word(f):
    for word, vector in reachable([f.initial], f.transitions):
        if any(times(vector, columns_of(f), f.n_outputs)):
            return word
    return None


def concat(f, g, word):
    return sum(f(word[:i]) * g(word[i:]) for i in range(len(word) + 1))


def star(f, word):
    """From s = 1 + f s."""
    rest = sum(f(word[:i]) * star(f, word[i:]) for i in range(1, len(word) + 1))
    return (rest if word else 1) / (1 - f(()))


def shuffle(f, g, word):
    places = range(len(word))
    return sum(
        f([word[i] for i in chosen]) * g([word[i] for i in places if i not in chosen])
        for size in range(len(word) + 1)
        for chosen in combinations(places, size)
    )
