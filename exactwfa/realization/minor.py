"""A nonsingular Hankel minor that grows by one row and one column for each counterexample.

The weights of its automaton are ratios of determinants, and can be very long. So it grows modulo a
prime, which proves it nonsingular, and the exact automaton is computed only when it is asked for.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

from exactwfa import progress
from exactwfa.arithmetic.weights import Scalar
from exactwfa.automata.wfa import WFA
from exactwfa.errors import LimitError
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.blocks import hsplit
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import solve
from exactwfa.realization.black_box import BlackBox
from exactwfa.realization.residues import BadPrime, ResidueMatrix, Residues
from exactwfa.types import Word

_Line: TypeAlias = tuple[Word, int]  # a row is (prefix, input), and a column is (suffix, output)

_QUIET_ROUNDS = 4  # of exploring without growth, after which it stops


class Minor:
    """Prefix-closed rows, and as many columns. State i stands for row i."""

    def __init__(self, box: BlackBox, max_states: int) -> None:
        box(())  # tells the numbers of inputs and outputs
        self._box = box
        self._max_states = max_states
        self._rows: list[_Line] = []
        self._columns: list[_Line] = []
        self._starts: list[_Line] = [((), i) for i in range(box.n_inputs)]
        self.counterexamples: list[Word] = []  # one for each row
        self._middles: list[Word] = [(), *((a,) for a in box.alphabet)]
        self._residue = Residues(box.field)
        self._forget_residues()

    @property
    def size(self) -> int:
        return len(self._rows)

    @property
    def prefixes(self) -> list[Word]:
        return [prefix for prefix, _ in self._rows]

    @property
    def suffixes(self) -> list[Word]:
        return [suffix for suffix, _ in self._columns]

    def words(self) -> set[Word]:
        """Those whose values `automaton` uses."""
        heads = (u + middle for u in self.prefixes for middle in self._middles)
        return {(), *self.prefixes, *(u + v for u in heads for v, _ in self._columns)}

    def automaton(self) -> WFA:
        """The matrix of a symbol is its shift of the minor, times the inverse of the minor."""
        box = self._box
        d = box.n_outputs

        def columns_at(rows: list[_Line]) -> Matrix:
            lists = [[box(u + v)[i * d + j] for u, i in rows] for v, j in self._columns]
            return Matrix.from_lists(lists, len(rows), box.field)

        shifted = [((*u, a), i) for a in box.alphabet for u, i in self._rows]
        weights = solve(columns_at(self._rows), columns_at(self._starts + shifted))
        initial, *matrices = hsplit(weights, [box.n_inputs] + [self.size] * len(box.alphabet))
        transitions = {a: matrix.T for a, matrix in zip(box.alphabet, matrices, strict=True)}
        ends = [box(u)[i * d : (i + 1) * d] for u, i in self._rows]
        final = Matrix.from_lists(ends, d, box.field)
        f = Representation(initial.T, transitions, final, box.value_axes)
        return WFA.from_representation(f)

    def correct(self, wrong: Word) -> None:
        """Grow, given a word on which the exact automaton is known to be wrong."""
        size = self.size
        self.absorb([wrong])
        while self.size == size:  # the error is a multiple of the prime
            self._change_prime()
            self.absorb([wrong])

    def absorb(self, words: Sequence[Word]) -> None:
        """Grow until all the words are right modulo the prime."""
        size = None
        while size != self.size:  # growing may spoil a word that was right before
            size = self.size
            for word in words:
                while self._grow_by(word):
                    pass

    def explore(self) -> None:
        """Test each shifted row at a random new column. This spares most questions to an oracle."""
        rng = random.Random(self.size)
        alphabet = self._box.alphabet
        quiet_rounds = 0
        while quiet_rounds < _QUIET_ROUNDS:
            size = self.size
            for prefix, symbol in product(self.prefixes, alphabet):
                suffix, _ = rng.choice(self._columns)
                self._grow_by((*prefix, symbol, rng.choice(alphabet), *suffix))
            quiet_rounds = quiet_rounds + 1 if self.size == size else 0

    def _change_prime(self) -> None:
        self._residue.change_prime()
        self._forget_residues()

    def _forget_residues(self) -> None:
        self._residues: dict[Word, list[Scalar]] = {}
        self._blocks: dict[Word, list[list[Scalar]]] = {middle: [] for middle in self._middles}
        self._modular: dict[Word, ResidueMatrix] = {}

    def _value(self, word: Word) -> list[Scalar]:
        if word not in self._residues:
            self._residues[word] = list(map(self._residue, self._box(word)))
        return self._residues[word]

    def _entries(self, row: _Line, columns: Sequence[_Line]) -> list[Scalar]:
        prefix, input_ = row
        first = input_ * self._box.n_outputs
        return [self._value(prefix + suffix)[first + output] for suffix, output in columns]

    def _grow_by(self, word: Word) -> bool:
        """Whether the word showed an error, or the prime had to change."""
        try:
            border = self._border_for(word)
        except BadPrime:
            self._change_prime()
            return True
        if border is None:
            return False
        if self.size >= self._max_states:
            raise LimitError(
                f"the function has rank above {self._max_states}, and perhaps no finite rank; "
                "raise max_states to go on"
            )
        progress.report(f"{self.size} states after {len(self._box.known):,} queries")
        row, column = border
        self.counterexamples.append(word)
        self._rows.append(row)
        self._columns.append(column)
        self._modular = {}
        heads = [row[0] + middle for middle in self._middles]
        tails = [middle + column[0] for middle in self._middles]
        self._box.ask_all(u + v for u in heads for v, _ in self._columns)
        self._box.ask_all(u + v for u in self.prefixes for v in tails)
        return True

    def _transitions(self) -> dict[Word, ResidueMatrix]:
        """Modulo the prime. The rows of the minor and of its shifts are extended first."""
        if not self._modular:
            matrix = self._residue.matrix
            for middle, rows in self._blocks.items():
                rows += [[] for _ in range(self.size - len(rows))]
                for (u, i), row in zip(self._rows, rows, strict=True):
                    row += self._entries((u + middle, i), self._columns[len(row) :])
            blocks = {middle: matrix(rows) for middle, rows in self._blocks.items()}
            try:
                inverse = blocks[()].inv()
            except ZeroDivisionError:
                raise BadPrime from None
            ends = [((), j) for j in range(self._box.n_outputs)]
            starts = [self._entries(start, self._columns) for start in self._starts]
            self._initial = [matrix([start]) * inverse for start in starts]
            self._final = matrix([self._entries(row, ends) for row in self._rows])
            self._modular = {middle: block * inverse for middle, block in blocks.items()}
        return self._modular

    def _border_for(self, word: Word) -> tuple[_Line, _Line] | None:
        """A new row and column, if the automaton is wrong on the word."""
        value = self._value(word)
        d = self._box.n_outputs
        if not self._rows:
            places = (divmod(k, d) for k, x in enumerate(value) if x)
            return next(((((), i), (word, j)) for i, j in places), None)
        transitions = self._transitions()
        for i, start in enumerate(self._initial):
            states = [start]
            for symbol in word:
                states.append(states[-1] * transitions[symbol,])
            for j, guessed in enumerate((states[-1] * self._final).entries()):
                if guessed != value[i * d + j]:
                    return self._border_along(word, states, i, j)
        return None

    def _border_along(
        self, word: Word, states: list[ResidueMatrix], input_: int, output: int
    ) -> tuple[_Line, _Line]:
        """Run the automaton on a prefix of the word, and ask the box about the rest. That is wrong
        for the whole word. If it is right for the empty prefix, bisection finds where it fails.
        """

        def entry(row: _Line, rest: Word) -> Scalar:
            return self._value(row[0] + rest)[row[1] * self._box.n_outputs + output]

        def continued(state: Sequence[Scalar], rest: Word) -> Scalar:
            terms = zip(self._rows, state, strict=True)
            return sum((x * entry(row, rest) for row, x in terms if x), 0 * state[0])

        start = self._starts[input_]
        value = entry(start, word)
        if continued(states[0].entries(), word) != value:
            return start, (word, output)
        low = 0
        high = len(word)
        while high - low > 1:
            middle = (low + high) // 2
            is_right = continued(states[middle].entries(), word[middle:]) == value
            low, high = (middle, high) if is_right else (low, middle)
        step = word[low:high]
        rest = word[high:]
        moves = self._transitions()[step]
        for k, weight in enumerate(states[low].entries()):
            if weight:
                prefix, i = self._rows[k]
                row = (prefix + step, i)
                if entry(row, rest) != continued([moves[k, j] for j in range(self.size)], rest):
                    return row, (rest, output)
        raise AssertionError("the state after the symbol is a combination of these moves")
