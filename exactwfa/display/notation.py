"""The letters that name an automaton's states and matrices, and the formulas made of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exactwfa.arithmetic.weights import Scalar
from exactwfa.display import mathematics
from exactwfa.display.mathematics import Math, formula, symbol, weight
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_PRINTED_ENTRIES, require_at_most
from exactwfa.linalg.matrix import Matrix


class Notation(NamedTuple):
    state_letter: str
    initial_letter: str
    matrix_letter: str
    final_letters: tuple[str, str]  # for one output, and for several

    def state(self, i: int) -> Math:
        return formula(f"{self.state_letter}_{{{i}}}")

    def states(self, n: int) -> Math:
        if n > 5:
            return formula(r"@, \ldots, @", self.state(0), self.state(n - 1))
        return mathematics.joined(map(self.state, range(n)))

    @property
    def initial(self) -> Math:
        return formula(rf"{self.initial_letter}^\top")

    def transition(self, word: Math) -> Math:
        return formula(f"{self.matrix_letter}^{{@}}", word)

    def final(self, f: Representation) -> Math:
        return formula(self.final_letters[f.is_vector_valued])

    def matrices(self, f: Representation, entry: Callable[[Scalar], Math] = weight) -> list[Math]:
        names = [self.initial, *(self.transition(symbol(a)) for a in f.alphabet), self.final(f)]
        return [equation(*pair, entry) for pair in zip(names, f.parts, strict=True)]


# Up to three automata can appear on one page, and they share no letter.
FIRST = Notation("q", r"\alpha", "A", (r"\omega", r"\Omega"))
SECOND = Notation("r", r"\beta", "B", (r"\psi", r"\Psi"))
THIRD = Notation("s", r"\gamma", "C", (r"\xi", r"\Xi"))


def equation(name: Math, matrix: Matrix, entry: Callable[[Scalar], Math] = weight) -> Math:
    rows = [list(map(entry, row)) for row in matrix.lists()]
    return formula("@ = @", name, mathematics.matrix(rows))


def labelled(
    name: Math, matrix: Matrix, row_labels: Sequence[Math], column_labels: Sequence[Math]
) -> Math:
    rows = [list(map(weight, row)) for row in matrix.lists()]
    return mathematics.labelled_matrix(name, rows, row_labels, column_labels)


def latex_matrices(f: Representation) -> str:
    """One formula, which needs no package."""
    count = sum(part.shape[0] * part.shape[1] for part in f.parts)
    require_at_most(MAX_PRINTED_ENTRIES, count, "entries to print")
    matrices = ",\\quad\n".join(matrix.latex() for matrix in FIRST.matrices(f))
    prime = f.field.modulus
    if not prime:
        return matrices
    return f"{matrices}\\quad\n{mathematics.modulo(prime, weight).latex()}"
