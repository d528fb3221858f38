"""AT&T text, in the dialects of OpenFst, HFST and foma.

The file does not say what its weights mean, so the user does: "costs" are -ln of the weight,
as in OpenFst's log semiring, and "plain" weights are taken as they stand.

A file with no weights needs neither, and nor does one with HFST's 0.000000 throughout. A file whose
plain final weights are all zero is refused, since those are surely costs. Costs are rounded, so two
files that split a cost differently can differ in the last digits. OpenFst prints six significant
digits, or nine in some versions (1.7.9 is one), even for log64 arcs.

The dialects differ as follows.

- In "openfst", the label 0 is empty if all labels are numbers, and the empty label is written
  <eps>. The start state is that of the first line. A space in a symbol is @_SPACE_@, and the
  weights are costs.
- In "hfst", the label 0 is a letter, the empty label is written @0@, and the start state is 0.
  Spaces and weights are as in "openfst".
- "foma" is like "hfst", but a space stays as it is, and there are no weights. So all weights must
  be 1 for writing.

These are the rules for reading.

- The user is asked for the dialect only if all labels are numbers, one is 0, and HFST or foma could
  have printed the file.
- <eps>, <epsilon>, @0@ and @_EPSILON_SYMBOL_@ are always empty.
- An arc has two labels, which must agree, or one label if `acceptor=True` or some arc has three
  fields. In `0 1 2 2`, the last field may be a label or a weight. If `weights` is given and all
  arcs are like that, the user is asked for `acceptor` (--acceptor or --transducer).
- These are refused by name: flag diacritics, identity and other wildcard symbols, back-off arcs (#0
  and <phi>), k2's final label -1, and files of several automata.
- Adding up the paths of OpenGrm's empty back-off arcs would give another model. So without
  `empty_arcs`, a weighted file is refused if no state has two arcs with one label, and each state
  has an empty arc on the way to one state that lists every word.

The writer adds a start state, and writes no infinite cost and no empty arc on any path, so that
OpenFst and HFST read the same file. Asking for a symbol table implies the dialect "openfst". An
unused letter is kept by an arc to a dead end. A symbol with a line break, or one that would be read
as a special label, is refused.
"""

import operator
import re
import warnings
from collections.abc import Mapping
from functools import cache, partial

from flint import arb

from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import ONE, ZERO, Scalar, parse_rational
from exactwfa.errors import FormatError, InputError, RoundingWarning, allow_choice, brief
from exactwfa.formats.backoff_shape import has_backoff_shape
from exactwfa.formats.named_states import NamedStates
from exactwfa.formats.text_files import (
    in_file,
    naming_lines,
    numbered_lines,
    read_text,
    whole_number,
)
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import to_symbol
from exactwfa.limits import MAX_EXPONENT, require_at_most
from exactwfa.types import FilePath, Symbol, Word

WEIGHT_KINDS = ("costs", "plain")
DIALECTS = ("openfst", "hfst", "foma")
_EMPTY_LABELS = ("<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@")
_ESCAPES = {"@_SPACE_@": " ", "@_TAB_@": "\t", "@_COLON_@": ":"}
_NOT_MODELLED = {
    r"@[PNDRCUE]\.[^@]+@": "a flag diacritic; HFST and foma can eliminate flags",
    r"@_(IDENTITY|UNKNOWN|DEFAULT)_SYMBOL_@|<(rho|sigma)>": "an identity symbol or other wildcard",
    r"#0|#phi|<phi>|<backoff>": "the label of a back-off arc",
}
_ASK = "say what the weights are with weights= or --weights: costs (-ln p) or plain"
_ASK_ACCEPTOR = "say acceptor=True (--acceptor) for a weight, or False (--transducer) for a label"
_ASK_BACKOFF = (
    "this has the shape of a back-off language model, such as OpenGrm's, and back-off arcs are "
    "not read from AT&T text: write it as ARPA (ngramprint --ARPA) for BackoffModel.load and its "
    "to_wfa(); if its empty arcs really are empty arcs, say empty_arcs=True or --empty-arcs"
)
IS_ARPA = (
    "this is an ARPA language model, and not an automaton: read it with "
    "exactwfa.ngrams.BackoffModel.load, whose to_wfa() turns a small model into an automaton"
)
IS_PRISM = "this looks like PRISM's list of transitions, which is not a format that we read"

Rows = list[tuple[int, list[str]]]


def looks_like(lines: list[str]) -> bool:
    is_arc = [bool(re.match(r"\d+\s+\d+(\s+\S+){1,3}$|\d+\t\d+\t", line)) for line in lines]
    is_other = [bool(re.fullmatch(r"--|\d+(\s+\S+)?", line)) for line in lines]
    return "\\data\\" in lines or (any(is_arc) and all(map(operator.or_, is_arc, is_other)))


def require_options(weights: str | None, dialect: str | None) -> None:
    allow_choice(weights, WEIGHT_KINDS, "kind of weights")
    allow_choice(dialect, DIALECTS, "dialect")


def load_symbols(path: FilePath) -> dict[str, str]:
    """An OpenFst symbol table, as label number -> name."""
    names: dict[str, str] = {}
    with in_file(path), naming_lines(numbered_lines(read_text(path))) as each:
        for line in each:
            fields = line.split()
            if len(fields) != 2:
                raise InputError(f"expected a name and a number, got {brief(line)}")
            label = str(whole_number(fields[1], "a label"))
            if names.setdefault(label, fields[0]) != fields[0]:
                raise InputError(f"the label {label} has two names")
    return names


def read(
    text: str,
    weights: str | None,
    acceptor: bool | None,
    names: Mapping[str, str] | None,
    dialect: str | None = None,
    empty_arcs: bool = False,
) -> Representation:
    rows = [(n, _fields(line)) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    labels = {fields[2] for _, fields in rows if len(fields) > 2}
    _require_one_automaton(rows, labels, dialect)
    from_zero = dialect in ("hfst", "foma")  # they start at state 0, wherever it stands
    n_labels = 1 if _is_acceptor(rows, acceptor, bool(weights) and not from_zero) else 2
    given = [fields[1:] if len(fields) < 3 else fields[2 + n_labels :] for _, fields in rows]
    is_like_hfst = all(x and re.fullmatch(r"-?\d+\.\d{6}", x[0]) for x in given)
    if is_like_hfst and not weights and all(x == ["0.000000"] for x in given):
        weights = "costs"  # as HFST prints an automaton with no weights
    may_be_hfst = n_labels == 2 and "\t" in text and (is_like_hfst or not any(given))
    if may_be_hfst and "0" in labels and names is None and not dialect and _are_numbers(labels):
        cause = "the label 0 is empty in OpenFst, and a letter in HFST and foma"
        raise FormatError(f"{cause}; say which with dialect= or --dialect: {', '.join(DIALECTS)}")
    word_of = cache(partial(_word, names, _has_numbers(labels, names) and not from_zero))
    weight_of = cache(partial(_weight, weights))
    state = cache(lambda field: whole_number(field, "a state"))
    graph = NamedStates()
    finals = set()
    arcs: list[tuple[int, Word, int]] = []
    with naming_lines(rows) as each:
        for fields, rest in zip(each, given, strict=True):
            if len(rest) > 1:
                raise InputError(f"too many fields for an arc with {n_labels} label(s)")
            word = word_of(fields[2]) if len(fields) > 2 else None
            if word is not None and fields[2] != fields[1 + n_labels]:
                cause = f"the labels {brief(fields[2:4])} differ, as in a transducer"
                raise InputError(f"{cause}; if one is a weight, say acceptor=True or --acceptor")
            source = state(fields[0])
            graph.initial = graph.initial or [(0 if from_zero else source, ONE)]
            if word is not None:
                target = state(fields[1])
                graph.add_path(source, word, target, weight_of(*rest))
                arcs.append((source, word, target))
            elif source in finals:
                raise InputError(f"state {source} is given a final weight twice")
            else:
                finals.add(source)
                graph.final.append((source, weight_of(*rest)))
    if weights == "plain" and finals and not any(x for _, x in graph.final):
        raise FormatError("as plain weights, all final weights are zero; they seem to be costs")
    is_weighted = any(weight_of(*x) not in (ZERO, ONE) for x in given)
    start = 0 if from_zero else state(rows[0][1][0])
    if is_weighted and not empty_arcs and has_backoff_shape(start, arcs, finals):
        raise FormatError(_ASK_BACKOFF)
    if weights == "costs" and is_weighted:
        message = "each weight exp(-cost) is rounded to 17 significant digits"
        warnings.warn(message, RoundingWarning, stacklevel=5)
    return graph.automaton()


def _require_one_automaton(rows: Rows, labels: set[str], dialect: str | None) -> None:
    if not rows:
        raise FormatError("the file is empty")
    if _is_prism([fields for _, fields in rows if not fields[0].startswith("#")]):
        raise FormatError(IS_PRISM)
    for number, fields in rows:
        if fields == ["\\data\\"]:
            raise FormatError(IS_ARPA, number)
        if fields == ["--"]:
            raise FormatError("the file holds two automata or more: split it at this line", number)
    if "-1" in labels and not dialect and _are_numbers(labels - {"-1"}):
        cause = "k2's final label -1 is not read: make it 0, and turn k2's scores into costs"
        raise FormatError(f"{cause}; if -1 is a letter, say dialect='hfst' or --dialect hfst")


def _is_prism(rows: list[list[str]]) -> bool:
    """A header counts the states, the choices if there are any, and the transitions that follow.

    As AT&T text, this would start in a state that no other line names, and no other would be final.
    """
    if len(rows) < 2 or len(rows[0]) not in (2, 3):
        return False
    header, *transitions = rows
    if not all(len(fields) - len(header) in (1, 2) for fields in transitions):
        return False
    sources = {fields[0] for fields in transitions}
    targets = {fields[len(header) - 1] for fields in transitions}
    return _are_numbers({*header, *sources, *targets}) and header[0] not in sources | targets


def _fields(line: str) -> list[str]:
    """foma writes the spaces in a label as they are, between tabs."""
    arc = re.fullmatch(r"(\d+)\t(\d+)\t([^\t]* [^\t]*)\t(\3)(\s.*)?", line)
    if arc:
        return [*arc.groups()[:4], *(arc[5] or "").split()]
    return line.split()


def _are_numbers(labels: set[str]) -> bool:
    return all(label.isascii() and label.isdigit() for label in labels)


def _is_acceptor(rows: Rows, acceptor: bool | None, may_have_weights: bool) -> bool:
    """No transducer has an arc of three fields, unless a line of it is damaged."""
    short = [number for number, fields in rows if len(fields) == 3]
    longer = [fields for _, fields in rows if len(fields) > 3]
    if not acceptor and longer and all(fields[2] == fields[3] for fields in longer):
        if short:
            cause = "this arc has one label, and others seem to have two"
            raise FormatError(f"{cause}; if they have weights, say --acceptor", short[0])
        could_be = all(len(fields) == 4 and fields[3].isdigit() for fields in longer)
        if acceptor is None and may_have_weights and could_be:
            raise FormatError(f"the fourth fields may be weights or labels; {_ASK_ACCEPTOR}")
    return bool(acceptor or short)


def _has_numbers(labels: set[str], names: Mapping[str, str] | None) -> bool:
    """Whether the labels are OpenFst's numbers. Among names, "0" is a name like any other."""
    if names is None or not labels <= set(names.values()):
        return _are_numbers(labels)
    if labels <= set(names) and any(names[label] != label for label in labels):
        cause = "the labels are both names and numbers of the symbol table"
        raise FormatError(f"{cause}; print the file with numbers, as fstprint does by default")
    return labels <= set(names)


def _word(names: Mapping[str, str] | None, is_number: bool, label: str) -> Word:
    label_of_zero = "0" if is_number else (names or {}).get("0")  # which is empty in OpenFst
    if label in (*_EMPTY_LABELS, label_of_zero):
        return ()
    if names is not None:
        if label not in (names if is_number else names.values()):
            raise InputError(f"the label {brief(label)} is not in the symbol table")
        label = names[label] if is_number else label
    for pattern, what in _NOT_MODELLED.items():
        if re.fullmatch(pattern, label):
            raise InputError(f"{label} is not read: it is {what}")
    return (to_symbol(re.sub("|".join(_ESCAPES), lambda found: _ESCAPES[found[0]], label)),)


def _weight(weights: str | None, field: str | None = None) -> Scalar:
    if field is None:
        return ONE
    if weights is None:
        raise InputError(f"the file has weights; {_ASK}")
    if weights == "plain":
        return parse_rational(field)
    if field.lower() in ("inf", "infinity"):
        return ZERO
    cost = parse_rational(field)
    require_at_most(2 * MAX_EXPONENT, int(abs(cost).floor()), "nats in a cost")
    with working_precision(160):
        return parse_rational(arb(-cost).exp().str(17, radius=False))


def write(f: Representation, weights: str | None, dialect: str | None = None) -> str:
    """State 0 is a new start state. No path needs an empty arc, which each tool spells its way."""
    if weights is None and dialect != "foma":
        raise FormatError(_ASK)
    if weights == "plain" and dialect == "hfst":
        raise FormatError("HFST would read a plain weight such as 1/2 as the cost 1: write costs")
    arcs: list[tuple[int, int, str, Scalar]] = []
    dead_end = f.n_states + 1
    for symbol, matrix in f.transitions.items():
        label = _label(symbol, dialect)
        first = [(0, j + 1, label, x) for _, j, x in (f.initial @ matrix).entries()]
        inner = [(i + 1, j + 1, label, x) for i, j, x in matrix.entries()]
        # An arc to nowhere keeps an unused letter in the alphabet, and state 0 on the first line.
        if not (first or (inner and arcs)):
            first = [(0, dead_end, label, ONE)]
        arcs += inner + first
    if {0, -1} & set(f.alphabet) or not arcs:  # an empty label shows that the others are names
        arcs.append((0, dead_end, "<eps>" if dialect == "openfst" else "@0@", ONE))
    lines = [(f"{i}\t{j}\t{a}\t{a}", x) for i, j, a, x in sorted(arcs, key=lambda arc: arc[:3])]
    lines += [("0", x) for _, _, x in (f.initial @ f.final).entries()]
    lines += [(str(i + 1), x) for i, _, x in sorted(f.final.entries())]
    is_weighted = any(x != 1 for _, x in lines)
    if dialect == "foma":
        if is_weighted:
            raise FormatError("foma has no weights, and this automaton has weights other than 1")
        return "".join(f"{line}\n" for line, _ in lines)
    text_of = str if weights == "plain" else cache(_cost)
    text = "".join(f"{line}\t{text_of(x)}\n" for line, x in lines)
    if weights == "costs" and is_weighted:
        message = "each cost -ln(weight) is rounded to 17 significant digits"
        warnings.warn(message, RoundingWarning, stacklevel=4)
    return text


def write_symbols(f: Representation) -> str:
    numbers = f.alphabet if _is_numbered(f) else range(1, len(f.alphabet) + 1)
    pairs = zip(f.alphabet, numbers, strict=True)
    return "<eps>\t0\n" + "".join(f"{_label(a, 'openfst')}\t{n}\n" for a, n in pairs)


def _is_numbered(f: Representation) -> bool:
    return all(type(symbol) is int and symbol > 0 for symbol in f.alphabet)


def _label(symbol: Symbol, dialect: str | None) -> str:
    label = str(symbol)
    if dialect != "foma":
        label = label.replace(" ", "@_SPACE_@").replace("\t", "@_TAB_@")
    is_special = re.fullmatch("|".join([*_NOT_MODELLED, *_EMPTY_LABELS]), label)
    if is_special or re.search(r"[^\S ]|\0|" + "|".join(_ESCAPES), str(symbol).expandtabs(1)):
        raise FormatError(f"AT&T text cannot hold the symbol {brief(symbol)}: rename it")
    return label


def _cost(weight: Scalar) -> str:
    if weight < 0:
        raise FormatError("a negative weight has no cost; say weights='plain' or --weights plain")
    with working_precision(160 + weight.height_bits()):
        return str((-arb(weight).log()).str(17, radius=False))
