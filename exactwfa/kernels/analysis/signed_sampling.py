"""Exact samples from a distribution whose automaton has negative weights.

Its paths are then no random walk, so a word is drawn symbol by symbol. After a prefix u, it ends
in proportion to f(u), and goes on with a in proportion to the sum of f over all words ua....
Those sums are enclosed in balls, and a uniform number is compared with them. Where that is too
close to call, the balls are narrowed and the number gets more digits, so no rounding biases a draw.
"""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cache
from itertools import accumulate

from flint import arb, arb_mat, nmod_mat

from exactwfa.arithmetic.precision import working_precision
from exactwfa.errors import InputError
from exactwfa.kernels.algebra.residues import reduced
from exactwfa.kernels.analysis.sums import convergent
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol, Word, word_text
from exactwfa.limits import MAX_LETTERS, require_at_most
from exactwfa.linalg import balls
from exactwfa.linalg.blocks import hstack
from exactwfa.linalg.prime_field import field_of, large_primes
from exactwfa.linalg.solving.geometric import geometric_sum

_END = 0  # the option of ending the word; option 1 + a goes on with letter number a
_FIRST_BITS = 128
_RANDOM_BITS = 64  # that a uniform number gets at a time

Masses = dict[int, arb]  # of the options; one that is absent has none


def signed_sample(f: Representation, size: int, seed: int) -> list[Word]:
    f, ratio = convergent(f)
    sums = geometric_sum(ratio, f.final)
    total = (f.initial @ sums)[0, 0]
    if total <= 0:
        sign = "negative" if total else "0"
        raise InputError(f"the function is no distribution: the sum of all its values is {sign}")
    options = hstack([f.final, *(matrix @ sums for matrix in f.matrices)], f.n_states)
    ahead = f._replace(final=options, value_axes=1)
    prefix = _ExactPrefix(ahead) if f.is_large_and_sparse else _EnclosedPrefix(ahead)
    rng = random.Random(seed)
    words = []
    drawn = 0
    for _ in range(size):
        prefix.restart()
        for option in iter(lambda: _drawn_option(prefix, rng), _END):
            prefix.extend(f.alphabet[option - 1])
            drawn += 1
            require_at_most(MAX_LETTERS, drawn, "symbols in a sample")
        words.append(tuple(prefix.word))
    return words


def _drawn_option(prefix: _Prefix, rng: random.Random) -> int:
    numerator = 0
    digits = 0
    while True:
        numerator = numerator << _RANDOM_BITS | rng.getrandbits(_RANDOM_BITS)
        digits += _RANDOM_BITS
        with working_precision(prefix.bits):
            masses = _nonnegative_masses(prefix)
            accuracy = 0
            if masses is not None:
                uniform = (numerator + arb(0.5, 0.5)) / arb(2) ** digits
                option = _option_at(uniform, masses)
                if option is not None:
                    return option
                accuracy = min(prefix.bits, balls.ball_sum(masses.values()).rel_accuracy_bits())
        if accuracy < 2 * digits:
            prefix.narrow()


def _nonnegative_masses(prefix: _Prefix) -> Masses | None:
    """None if the balls are too wide to tell a sign."""
    masses = prefix.masses()
    for option, mass in masses.items():
        if mass < 0:
            raise InputError(f"the function is no distribution: {prefix.negative(option)}")
        if not mass >= 0 and not prefix.may_be_zero(option):
            return None
    return masses


def _option_at(uniform: arb, masses: Masses) -> int | None:
    """The one whose share of the unit interval surely holds the number, if there is one."""
    ends = list(accumulate(masses.values()))
    point = uniform * ends[-1]
    for option, end in zip(masses, ends, strict=True):
        if point < end:
            return option
        if not point > end:
            break
    return None


class _Prefix(ABC):
    """The word so far, in an automaton whose outputs are the masses of the options."""

    def __init__(self, ahead: Representation) -> None:
        self._ahead = ahead
        self.word: list[Symbol] = []
        self.bits = _FIRST_BITS

    def restart(self) -> None:
        self.word = []
        self.bits = max(_FIRST_BITS, self.bits // 2)  # the next word may need as many, or fewer
        self._start()

    def extend(self, symbol: Symbol) -> None:
        self.word.append(symbol)
        self._step(symbol)

    def narrow(self) -> None:
        self.bits *= 2

    def negative(self, option: int) -> str:
        alphabet = self._ahead.alphabet
        if option == _END:
            return f"the word {word_text(tuple(self.word), alphabet)} has a negative value"
        longer = word_text((*self.word, alphabet[option - 1]), alphabet)
        return f"the prefix {longer} has a negative weight, as the sum over the words that have it"

    def may_be_zero(self, option: int) -> bool:
        """For a mass whose ball holds 0. If it is not, narrower balls will show its sign."""
        return False

    @abstractmethod
    def masses(self) -> Masses: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _step(self, symbol: Symbol) -> None: ...


class _ExactPrefix(_Prefix):
    def masses(self) -> Masses:
        exact = (self._vector @ self._ahead.final).row(0)
        return {option: arb(exact[option]) for option in sorted(exact)}

    def _start(self) -> None:
        self._vector = self._ahead.initial

    def _step(self, symbol: Symbol) -> None:
        self._vector @= self._ahead.transitions[symbol]


class _EnclosedPrefix(_Prefix):
    """Exact vectors may have thousands of digits, as in a canonical form. Balls cannot show that
    a mass is 0, so the vector is also followed modulo a large prime. That only decides whether to
    look closer for a negative mass, and the draws do not depend on it."""

    def __init__(self, ahead: Representation) -> None:
        super().__init__(ahead)
        self._residues = _modulo_some_prime(ahead)
        self._balls = cache(self._in_balls)
        self._followed = 0  # symbols of the word, by the vector of residues

    def _in_balls(self, bits: int) -> tuple[arb_mat, dict[Symbol, arb_mat], arb_mat]:
        with working_precision(bits):
            initial, *matrices, final = (arb_mat(part.dense) for part in self._ahead.parts)
        return initial, dict(zip(self._ahead.alphabet, matrices, strict=True)), final

    def masses(self) -> Masses:
        _, _, final = self._balls(self.bits)
        return dict(enumerate((self._vector * final).entries()))

    def may_be_zero(self, option: int) -> bool:
        _, matrices, final = self._residues
        for symbol in self.word[self._followed :]:
            self._residue_vector *= matrices[symbol]
        self._followed = len(self.word)
        return not (self._residue_vector * final)[0, option]

    def narrow(self) -> None:
        super().narrow()
        self._start()
        for symbol in self.word:
            self._step(symbol)

    def _start(self) -> None:
        self._vector, _, _ = self._balls(self.bits)
        self._residue_vector, _, _ = self._residues
        self._followed = 0

    def _step(self, symbol: Symbol) -> None:
        _, matrices, _ = self._balls(self.bits)
        with working_precision(self.bits):
            self._vector *= matrices[symbol]


def _modulo_some_prime(f: Representation) -> tuple[nmod_mat, dict[Symbol, nmod_mat], nmod_mat]:
    for p in large_primes():
        with suppress(InputError):  # p divides a denominator
            parts = reduced(f._replace(conditions=()), field_of(p)).parts
            initial, *matrices, final = (nmod_mat(part.lists(), p) for part in parts)
            return initial, dict(zip(f.alphabet, matrices, strict=True)), final
    raise AssertionError("there are more primes than denominators")
