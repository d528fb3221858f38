"""A nonsingular Hankel minor that grows by one row and one column for each counterexample.

The weights of its automaton are ratios of determinants, and can be very long. So it grows modulo a
prime, which proves it nonsingular, and the exact automaton is computed only when it is asked for.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import product

from flint import nmod, nmod_mat

from exactwfa import progress
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, LimitError
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.blocks import hsplit
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import solve
from exactwfa.realization.black_box import BlackBox
from exactwfa.realization.residues import BadPrime, primes, residue
from exactwfa.types import Word

_QUIET_ROUNDS = 4  # of exploring without growth, after which it stops


class Minor:
    """Prefix-closed rows, and as many columns (suffix, output). State i stands for prefix i."""

    def __init__(self, box: BlackBox, max_states: int) -> None:
        box(())  # tells the number of outputs
        if box.value_axes > 1:
            raise InputError(
                "learning from queries needs values that are weights or vectors: "
                "for matrices, use hankel and realize"
            )
        self._box = box
        self._max_states = max_states
        self._prefixes: list[Word] = []
        self._columns: list[tuple[Word, int]] = []
        self.counterexamples: list[Word] = []  # one for each row
        self._middles: list[Word] = [(), *((a,) for a in box.alphabet)]
        self._primes = primes()
        self._change_prime()

    @property
    def size(self) -> int:
        return len(self._prefixes)

    @property
    def prefixes(self) -> list[Word]:
        return list(self._prefixes)

    @property
    def suffixes(self) -> list[Word]:
        return [suffix for suffix, _ in self._columns]

    def words(self) -> set[Word]:
        """Those whose values `automaton` uses."""
        heads = (u + middle for u in self._prefixes for middle in self._middles)
        return {(), *self._prefixes, *(u + v for u in heads for v, _ in self._columns)}

    def automaton(self) -> WFA:
        """The matrix of a symbol is its shift of the minor, times the inverse of the minor."""
        box = self._box
        n = self.size

        def columns_at(words: list[Word]) -> Matrix:
            lists = [[box(u + v)[i] for u in words] for v, i in self._columns]
            return Matrix.from_lists(lists, len(words), box.field)

        shifts = columns_at([(*u, a) for a in box.alphabet for u in self._prefixes])
        matrices = hsplit(solve(columns_at(self._prefixes), shifts), [n] * len(box.alphabet))
        transitions = {a: matrix.T for a, matrix in zip(box.alphabet, matrices, strict=True)}
        initial = Matrix.from_vectors([{0: box.field.one} if n else {}], n, box.field)
        final = Matrix.from_lists(list(map(box, self._prefixes)), box.n_outputs, box.field)
        return WFA.from_representation(Representation(initial, transitions, final, box.value_axes))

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
            for prefix, symbol in product(list(self._prefixes), alphabet):
                suffix, _ = rng.choice(self._columns)
                self._grow_by((*prefix, symbol, rng.choice(alphabet), *suffix))
            quiet_rounds = quiet_rounds + 1 if self.size == size else 0

    def _change_prime(self) -> None:
        self._prime = next(self._primes)
        self._residues: dict[Word, list[nmod]] = {}
        self._blocks: dict[Word, list[list[nmod]]] = {middle: [] for middle in self._middles}
        self._modular: dict[Word, nmod_mat] = {}

    def _value(self, word: Word) -> list[nmod]:
        if word not in self._residues:
            self._residues[word] = [residue(x, self._prime) for x in self._box(word)]
        return self._residues[word]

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
        prefix, suffix, output = border
        self.counterexamples.append(word)
        self._prefixes.append(prefix)
        self._columns.append((suffix, output))
        self._modular = {}
        heads = [prefix + middle for middle in self._middles]
        tails = [middle + suffix for middle in self._middles]
        self._box.ask_all(u + v for u in heads for v, _ in self._columns)
        self._box.ask_all(u + v for u in self._prefixes for v in tails)
        return True

    def _transitions(self) -> dict[Word, nmod_mat]:
        """Modulo the prime. The rows of the minor and of its shifts are extended first."""
        if not self._modular:
            for middle, rows in self._blocks.items():
                rows += [[] for _ in range(self.size - len(rows))]
                for u, row in zip(self._prefixes, rows, strict=True):
                    row += [self._value(u + middle + v)[i] for v, i in self._columns[len(row) :]]
            blocks = {middle: nmod_mat(rows, self._prime) for middle, rows in self._blocks.items()}
            try:
                inverse = blocks[()].inv()
            except ZeroDivisionError:
                raise BadPrime from None
            self._final = nmod_mat(list(map(self._value, self._prefixes)), self._prime)
            self._modular = {middle: block * inverse for middle, block in blocks.items()}
        return self._modular

    def _border_for(self, word: Word) -> tuple[Word, Word, int] | None:
        """A new prefix, suffix and output, if the automaton is wrong on the word.

        Run the automaton on a prefix of the word, and ask the box about the rest. That is right for
        the empty prefix and wrong for the whole word, so bisection finds where it goes wrong.
        """
        value = self._value(word)
        prefixes = self._prefixes
        if not prefixes:
            return next((((), word, i) for i, x in enumerate(value) if x), None)
        transitions = self._transitions()

        def continued(state: list[nmod], rest: Word, output: int) -> nmod:
            terms = zip(prefixes, state, strict=True)
            return sum((x * self._value(u + rest)[output] for u, x in terms if x), 0 * state[0])

        states = [nmod_mat([[1] + [0] * (self.size - 1)], self._prime)]
        for symbol in word:
            states.append(states[-1] * transitions[symbol,])
        guessed = (states[-1] * self._final).entries()
        output = next((i for i, x in enumerate(value) if guessed[i] != x), None)
        if output is None:
            return None
        low = 0
        high = len(word)
        while high - low > 1:
            middle = (low + high) // 2
            is_right = continued(states[middle].entries(), word[middle:], output) == value[output]
            low, high = (middle, high) if is_right else (low, middle)
        step = word[low:high]
        rest = word[high:]
        for i, weight in enumerate(states[low].entries()):
            if weight:
                moved = [transitions[step][i, j] for j in range(self.size)]
                if self._value(prefixes[i] + step + rest)[output] != continued(moved, rest, output):
                    return prefixes[i] + step, rest, output
        raise AssertionError("the state after the symbol is a combination of these moves")
