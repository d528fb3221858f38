"""Sizes past which a job is refused, and not left to exhaust the memory."""

from collections.abc import Collection
from typing import Protocol

from exactwfa.errors import LimitError, brief

MAX_STATES = 10_000_000
MAX_OUTPUTS = 100_000
MAX_ENTRIES = 30_000_000  # weights held at once by a matrix, a product or a Hankel block
MAX_BITS = 16_000_000_000  # of memory for the weights of one result
MAX_SOLVING_WORK = 5_000_000_000  # entries of a sparse system times bits of its solution
MAX_FILL = 10_000_000  # weights that sparse elimination or a search may come to hold
MAX_DENSE_STATES = 16_000  # for elimination that fills in: about 4 GB of residues
MAX_EXPONENT = 10_000  # in a decimal such as 1e-5
MAX_VALUE_BITS = 500_000_000  # of the weights along a word
MAX_DEGREE = 1_000  # of a power in a symbolic weight
MAX_TERMS = 300_000  # of such a power
MAX_FIELD_DEGREE = 64  # of a number field over the rationals
MAX_JOINED_DEGREES = 512  # the degree of a field times that of a number that is adjoined to it
MAX_RADICAND_BITS = 4_000  # in the text of a weight, where sympy looks for square factors
MAX_MODULUS_BITS = 20_000  # of a prime, whose test then takes seconds
MAX_CLOSED_FORM_ORDER = 1_001  # states for a forcing term; a polynomial of degree d needs d + 1
MAX_EXPANSION = 3_000_000  # short weights that an expression may build, beyond what it spells out
MAX_NESTING = 100  # of brackets in an expression
MAX_WORDS = 5_000_000  # listed by length
MAX_LETTERS = 120_000_000  # in those words together
MAX_DISTANCE_STATES = 1_000  # of a difference, where floating point finds the l2 distance
MAX_SUMMED_LENGTH = 10_000  # of words, where a sum of squares goes through the lengths one by one
MAX_DOUBLED_LENGTH = 10**18  # of words, where it doubles the length
MAX_SUMMING_WORK = 2_000_000_000  # products of numbers in such a sum: several minutes
MAX_NORM_BITS = 10_000_000  # before the point of such a sum
MAX_SIGNED_CYCLE = 2_000  # states, where only the characteristic polynomial decides convergence
MAX_CHAIN_STATES = 12_000_000  # over all positions of a Chain: about 3 GB
MAX_SINGULAR_VALUES = 300
MAX_NUMBERED_SYMBOLS = 100_000  # in a PAutomaC model, which implies all the lower ones
MAX_PRINTED_ENTRIES = 1_000_000
MAX_RANGE = 30_000  # letters in a range such as a-z
MAX_SAMPLE = 10**15  # words, by their counts, in a sample to learn from
MAX_DRAWN_ARCS = 500
MAX_EXPLAINED = 40  # states, or rows of a block
MAX_EXPLAINED_WORDS = 400
MAX_SHEET_PROBLEMS = 30
MAX_STUDENTS = 1_000  # who get variants of one sheet
MAX_BASIS = 5_000  # contexts on one side of a learner's Hankel block
MAX_REPEATED_LETTERS = 600  # in the long words that each make up 5% of a sample to learn from
MAX_PREFIXES = 100_000  # that are examined for the interval of a divergence
MAX_LEFTOVERS = 20_000_000  # backed-off words of an n-gram model that are added up one by one
MAX_PREFIX_WEIGHTS = 10_000_000  # that those prefixes hold
MAX_PRODUCT_ARCS = 1_000_000  # in the product behind a divergence between two automata
MAX_PACKED_NUMBERS = 1_000_000  # that a packed file may stand for, beside those for its length
MAX_PACKED_NUMBERS_PER_BYTE = 200
MAX_NGRAMS = 40_000_000  # of a back-off model, with the prefixes and suffixes that it leaves out
MAX_NGRAM_WORDS = 120_000_000  # in the listed n-grams together
MAX_NGRAM_ORDER = 100
MAX_ARPA_BYTES = 2_000_000_000  # of text, after unpacking
MAX_ARPA_SPARE_BYTES = 10_000_000  # that any ARPA file may have, beside those for its n-grams
MAX_ARPA_BYTES_PER_NGRAM = 1_000
MAX_ARPA_WORD_BYTES = 10_000
MAX_SPELLED_OUT_ARCS = 500_000  # contexts times words, for a back-off model as an automaton
MAX_QUANTIZER_BITS = 100_000
MAX_CUTOFF = 10_000  # of a logarithmic quantizer, in nats
MAX_LATTICE_WORK = 30_000_000  # steps on short numbers, in the search for integer weights
MAX_COQ_STATES = 1_000
MAX_COQ_ENTRIES = 5_000_000  # of the matrices of a model, whose zeros Coq writes out
MAX_COQ_SIZE = 4_000  # letters, inputs or outputs; a longer list strains Coq's stack
MAX_COQ_WEIGHT_BITS = 10_000  # of a numerator or denominator, which Coq then reads in 6 s
MAX_COQ_BITS = 3_000_000  # of all the weights in a file for Coq: about 3 GB in coqc
MAX_COQ_SECONDS = 300  # that coqc is estimated to take


def require_at_most(limit: int, amount: int, what: str) -> None:
    if amount > limit:
        size = f"{amount:,}" if amount < 10**30 else brief(amount)
        raise LimitError(f"too many {what}: {size}, and the limit is {limit:,}")


def require_room(count: int, bits: int, what: str) -> None:
    """For so many weights of this length. FLINT ends the process if it runs out of memory."""
    require_at_most(MAX_ENTRIES, count, what)
    if (needed := count * _bits_in_memory(bits)) > MAX_BITS:
        require_at_most(MAX_BITS, needed, f"bits in the {what}")


def weights_that_fit(bits: int) -> int:
    return MAX_BITS // _bits_in_memory(bits)


def _bits_in_memory(bits: int) -> int:
    """With what Python and FLINT add, which is more for numbers that outgrow a machine word."""
    return bits + (400 if bits <= 124 else 1500)


class Measurable(Protocol):
    def height_bits(self) -> int: ...


class Room:
    """For a result whose size is not known beforehand: its weights are counted as they come."""

    def __init__(self, what: str, most_weights: int = MAX_ENTRIES) -> None:
        self._most_weights, self._what, self._weights, self._bits = most_weights, what, 0, 0

    def take(self, weights: Collection[Measurable]) -> None:
        self._weights += len(weights)
        for weight in weights:
            self._bits += _bits_in_memory(2 * weight.height_bits())
        if self._weights > self._most_weights or self._bits > MAX_BITS:
            require_at_most(self._most_weights, self._weights, self._what)
            require_at_most(MAX_BITS, self._bits, f"bits in the {self._what}")


class Allowance:
    """For text that describes something larger than itself: each step is paid for beforehand."""

    def __init__(self, text: str, what: str) -> None:
        self._limit, self._spent, self._what = MAX_EXPANSION + 100 * len(text), 0, what

    def spend(self, amount: int) -> None:
        self._spent += amount
        require_at_most(self._limit, self._spent, self._what)
