"""Sizes past which a job is refused, and not left to exhaust the memory."""

from collections.abc import Collection
from typing import Protocol

from exactwfa.errors import LimitError, brief

# Automata and their algebra
MAX_STATES = 10_000_000  # of an automaton
MAX_OUTPUTS = 100_000  # inputs or outputs in a file
MAX_ENTRIES = 30_000_000  # arcs or weights in one matrix, product or Hankel block
MAX_BITS = 16_000_000_000  # of memory (2 GB) for the weights of one result, as estimated
# Weights that sparse elimination, a sparse product, the removal of empty transitions or
# find_negative comes to hold:
MAX_FILL = 10_000_000
MAX_DENSE_STATES = 16_000  # when sparse elimination fills in, with rational weights: about 4 GB
# The entries of a sparse system that fills in, times the bits of its solution, if that is not
# short:
MAX_SOLVING_WORK = 5_000_000_000
MAX_SIGNED_CYCLE = 2_000  # states in one cycle with signed weights whose convergence is not plain
MAX_VALUE_BITS = 500_000_000  # roughly, of all the weights along one word
MAX_LATTICE_WORK = 30_000_000  # steps in the search for integer weights: about 200 dense states
MAX_CLOSED_FORM_ORDER = 1_001  # states for a forcing term; a polynomial of degree d needs d + 1
MAX_WORDS = 5_000_000  # that are listed by length, or sampled
MAX_LETTERS = 120_000_000  # in those words together

# Weights, expressions and files
MAX_EXPONENT = 10_000  # of a decimal such as 1e-5, of either sign
MAX_DEGREE = 1_000  # of a power in a symbolic weight that is given or saved
MAX_TERMS = 300_000  # of such a power
MAX_MODULUS_BITS = 20_000  # of a prime, whose test then takes seconds
MAX_FIELD_DEGREE = 64  # of a number field
# The index of a radical times the degree of its base. Also the degree of a field times that of a
# number that is adjoined to it, past which their common field is guessed and then proven:
MAX_JOINED_DEGREES = 512
# Under a radical in text; a high radical and the coefficients of CRootOf may have fewer, and the
# error says how many:
MAX_RADICAND_BITS = 4_000
# Short weights that an expression, a symbolic weight or a class of letters builds on its way, plus
# 100 for each character of the text:
MAX_EXPANSION = 3_000_000
MAX_NESTING = 100  # of brackets, in an expression that is read or written
MAX_RANGE = 30_000  # letters in a range such as a-z
MAX_NUMBERED_SYMBOLS = 100_000  # in a PAutomaC model, which implies all the lower ones
# Of a printed block or of to_latex, and characters of to_expression:
MAX_PRINTED_ENTRIES = 1_000_000

# Norms and approximation
MAX_SINGULAR_VALUES = 300  # to enclose, and so the rank of a model to approximate
# The rank of the difference for l2_distance, except between nearly deterministic automata such as
# n-gram models; and the rank for norm, except of a sparse automaton:
MAX_DISTANCE_STATES = 1_000
MAX_SUMMED_LENGTH = 10_000  # the max_length of a distance whose terms decay slowly or not at all
MAX_DOUBLED_LENGTH = 10**18  # the same, on one letter or with few states
MAX_SUMMING_WORK = 2_000_000_000  # multiplications for such a distance: several minutes
MAX_NORM_BITS = 10_000_000  # before the point in its square, and in a forcing term at a far start

# Certificates for Coq
MAX_COQ_STATES = 1_000  # of the model
MAX_COQ_SIZE = 4_000  # letters, inputs or outputs; a longer list strains Coq's stack
MAX_COQ_ENTRIES = 5_000_000  # of the matrices of the model, whose zeros Coq writes out
MAX_COQ_WEIGHT_BITS = 10_000  # of a numerator or denominator, which Coq then reads in 6 s
MAX_COQ_BITS = 6_500_000  # of all weights and witnesses, plus 16 for each: about 4 GB in coqc
MAX_COQ_SECONDS = 330  # that coqc is estimated to take; long weights take a quarter less

# Testing numerical code
# States over all positions and channels of a Chain: about 3 GB. For linear attention it counts the
# entries of q, v and one state together. It also limits the entries of transitions that vary, and
# of the scores of a CTC batch:
MAX_CHAIN_STATES = 12_000_000

# Quantization and divergences
MAX_QUANTIZER_BITS = 100_000  # of a quantizer
MAX_CUTOFF = 10_000  # of a logarithmic quantizer, in nats
MAX_PRODUCT_ARCS = 1_000_000  # in the product behind a divergence or a distance of two automata
MAX_PREFIXES = 100_000  # that work= may ask a divergence to examine
MAX_PREFIX_WEIGHTS = 10_000_000  # that those prefixes hold
MAX_LEFTOVERS = 20_000_000  # backed-off words of an n-gram model that are added up one by one
# Numbers and weights that any packed file may stand for; for a back-off model, n-grams, and also
# bytes of words:
MAX_PACKED_NUMBERS = 1_000_000
MAX_PACKED_NUMBERS_PER_BYTE = 200  # further ones for each byte of the file

# Back-off models
# With the prefixes and suffixes that the model does not list; reading that many of order 3 takes
# about 3 GB:
MAX_NGRAMS = 40_000_000
MAX_NGRAM_WORDS = 120_000_000  # in the listed n-grams together
MAX_NGRAM_ORDER = 100  # of a model
MAX_ARPA_BYTES = 2_000_000_000  # of an ARPA file, after unpacking
MAX_ARPA_SPARE_BYTES = 10_000_000  # that any such file may unpack to, and characters in one line
MAX_ARPA_BYTES_PER_NGRAM = 1_000  # further bytes for each n-gram read so far
MAX_ARPA_WORD_BYTES = 10_000  # in one word
MAX_SPELLED_OUT_ARCS = 500_000  # contexts times words, for BackoffModel.to_wfa

# Learning
MAX_SAMPLE = 10**15  # words, by their counts, in a sample
MAX_BASIS = 5_000  # contexts on one side of a learner's Hankel block
# In the long words that each make up 5% of a sample, when the learner chooses the rank:
MAX_REPEATED_LETTERS = 600

# Teaching
MAX_DRAWN_ARCS = 500  # states or arcs to draw
MAX_EXPLAINED = 40  # states, or rows of a block, to explain
MAX_EXPLAINED_WORDS = 400  # in an explanation
MAX_SHEET_PROBLEMS = 30  # on one sheet
MAX_STUDENTS = 1_000  # who get variants of one sheet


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
