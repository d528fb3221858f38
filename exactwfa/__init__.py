"""Exact weighted finite automata: Hankel ranks, Fliess constructions and minimal automata."""

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import weight_text
from exactwfa.automata.approximation import Approximation, approximate
from exactwfa.automata.builders import constant, count, from_dfa, from_hmm, length
from exactwfa.automata.compare import (
    Counterexample,
    counterexample,
    joint_rank,
    shared_dimensions,
    stack,
)
from exactwfa.automata.distance import l2_distance
from exactwfa.automata.recurrences import from_recurrence
from exactwfa.automata.wfa import WFA
from exactwfa.classroom.exercises import Exercise, exercise
from exactwfa.classroom.explanations import explain
from exactwfa.classroom.feedback import Feedback, check_answer
from exactwfa.classroom.sheets import Sheet
from exactwfa.display.diagrams import draw
from exactwfa.display.document import Document
from exactwfa.errors import (
    DivergenceError,
    ExactWFAError,
    FormatError,
    IncompleteBasisError,
    InputError,
    LimitError,
    NotFittedError,
    RoundingWarning,
    UndecidedError,
)
from exactwfa.formats.certificate import certificate
from exactwfa.formats.counts import load_counts
from exactwfa.formats.files import load, save
from exactwfa.formats.word_files import load_words
from exactwfa.kernels.words import words_up_to
from exactwfa.realization.fliess import realize
from exactwfa.realization.hankel import HankelBlock, complete_basis, hankel
from exactwfa.realization.queries import Learned, digits, guess_regular_sequence, learn_from_queries
from exactwfa.realization.recurrence import Recurrence, guess_recurrence

__version__ = "0.3.0.dev0"

__all__ = [
    "WFA",
    "Approximation",
    "Counterexample",
    "DivergenceError",
    "Document",
    "Enclosure",
    "ExactWFAError",
    "Exercise",
    "Feedback",
    "FormatError",
    "HankelBlock",
    "IncompleteBasisError",
    "InputError",
    "Learned",
    "LimitError",
    "NotFittedError",
    "Recurrence",
    "RoundingWarning",
    "Sheet",
    "UndecidedError",
    "approximate",
    "certificate",
    "check_answer",
    "complete_basis",
    "constant",
    "count",
    "counterexample",
    "digits",
    "draw",
    "exercise",
    "explain",
    "from_dfa",
    "from_hmm",
    "from_recurrence",
    "guess_recurrence",
    "guess_regular_sequence",
    "hankel",
    "joint_rank",
    "l2_distance",
    "learn_from_queries",
    "length",
    "load",
    "load_counts",
    "load_words",
    "realize",
    "save",
    "shared_dimensions",
    "stack",
    "weight_text",
    "words_up_to",
]
