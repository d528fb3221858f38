"""AT&T text, as OpenFst and HFST print it.

The file does not say what its weights mean, so the user does: "costs" are -ln of the weight,
as in OpenFst's log semiring, and "plain" weights are taken as they stand.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Mapping
from functools import cache

from flint import arb, ctx

from exactwfa.automata.representation import Representation
from exactwfa.automata.words import Symbol, to_symbol
from exactwfa.errors import FormatError, InputError, RoundingWarning, brief, on_line
from exactwfa.formats.named_states import NamedStates
from exactwfa.formats.text_files import naming_lines, numbered_lines, whole_number
from exactwfa.limits import MAX_EXPONENT, require_at_most
from exactwfa.linalg.weights import ONE, ZERO, Scalar, parse_rational

_EMPTY_LABELS = ("<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@")
_HFST_NAMES = {"@_SPACE_@": " ", "@_TAB_@": "\t"}
_ASK = "say what the weights are with weights= or --weights: costs (-ln p) or plain"


def looks_like(lines: list[str]) -> bool:
    rows = [line.split() for line in lines]
    return any(len(row) > 2 for row in rows) and all(
        len(row) <= 5 and row[0].isdigit() and (len(row) < 3 or row[1].isdigit()) for row in rows
    )


def read_symbols(text: str) -> dict[str, str]:
    """An OpenFst symbol table, as label number -> name."""
    names: dict[str, str] = {}
    for number, line in numbered_lines(text):
        with on_line(number):
            if len(fields := line.split()) != 2:
                raise InputError(f"expected a name and a number, got {brief(line)}")
            label = str(whole_number(fields[1], "a label"))
            if names.setdefault(label, fields[0]) != fields[0]:
                raise InputError(f"the label {label} has two names")
    return names


def read(
    text: str, weights: str | None, acceptor: bool, names: Mapping[str, str] | None
) -> Representation:
    rows = [(number, line.split()) for number, line in numbered_lines(text)]
    if not rows:
        raise FormatError("the file is empty")
    if blank := re.search(r"\t +\t", text):
        line = text.count("\n", 0, blank.start()) + 1
        raise FormatError("a field is blank; a space as a label is written @_SPACE_@", line)
    acceptor = acceptor or _is_plainly_acceptor(rows)
    symbol_of = _label_reader({fields[2] for _, fields in rows if len(fields) > 2}, names)
    seen: dict[str, Scalar] = {}

    def weight_of(field: str) -> Scalar:
        if field not in seen:
            seen[field] = _read_weight(field, weights)
        return seen[field]

    graph, finals = NamedStates(), set()
    with naming_lines(rows) as each:
        for fields in each:
            source = whole_number(fields[0], "a state")
            graph.initial = graph.initial or [(source, ONE)]
            if len(fields) <= 2:
                if source in finals:
                    raise InputError(f"state {source} is given a final weight twice")
                finals.add(source)
                graph.final.append((source, weight_of(fields[1]) if fields[1:] else ONE))
                continue
            rest = fields[3:] if acceptor else fields[4:]
            if len(rest) > 1:
                raise InputError(f"too many fields for {'an acceptor' if acceptor else 'an arc'}")
            if not acceptor and fields[2] != fields[3]:
                raise InputError(
                    f"the labels {brief(fields[2])} and {brief(fields[3])} differ, "
                    "as in a transducer; "
                    "if the second is a weight, use acceptor=True or --acceptor"
                )
            target = whole_number(fields[1], "a state")
            graph.add_path(
                source, symbol_of(fields[2]), target, weight_of(rest[0]) if rest else ONE
            )
    if weights == "costs" and any(x not in (ZERO, ONE) for x in seen.values()):
        message = "each weight exp(-cost) is rounded to 17 significant digits"
        warnings.warn(message, RoundingWarning, stacklevel=5)
    return graph.automaton()


def _is_plainly_acceptor(rows: list[tuple[int, list[str]]]) -> bool:
    """No transducer has an arc of three fields, unless a line of it is damaged."""
    short = next((number for number, fields in rows if len(fields) == 3), None)
    longer = [fields for _, fields in rows if len(fields) > 3]
    if short and longer and all(fields[2] == fields[3] for fields in longer):
        cause = "this arc has one label, and others seem to have two"
        raise FormatError(f"{cause}; if they have weights, use acceptor=True or --acceptor", short)
    return short is not None


def _label_reader(
    labels: set[str], names: Mapping[str, str] | None
) -> Callable[[str], tuple[Symbol, ...]]:
    """In a file of numbers, 0 is the empty label. Among names, "0" is a name like any other."""
    is_numbered = all(label.isascii() and label.isdigit() for label in labels)
    listed = set((names or {}).values())
    if names is not None and labels <= listed:
        if labels <= set(names) and any(names[label] != label for label in labels):
            cause = "the labels are both names and numbers of the symbol table"
            raise FormatError(f"{cause}; print the file with numbers, as fstprint does by default")
        is_numbered = is_numbered and labels <= set(names)
    empty = {*_EMPTY_LABELS, "0" if is_numbered else (names or {}).get("0")}

    @cache
    def symbol_of(label: str) -> tuple[Symbol, ...]:
        if label in empty:
            return ()
        if names is not None:
            if label not in (names if is_numbered else listed):
                raise InputError(f"the label {brief(label)} is not in the symbol table")
            label = names[label] if is_numbered else label
        return (to_symbol(_HFST_NAMES.get(label, label)),)

    return symbol_of


def _read_weight(field: str, weights: str | None) -> Scalar:
    if weights is None:
        raise InputError(f"the file has weights; {_ASK}")
    if weights == "plain":
        return parse_rational(field)
    if field.lower() in ("inf", "infinity"):
        return ZERO
    cost = parse_rational(field)
    require_at_most(2 * MAX_EXPONENT, int(abs(cost).floor()), "nats in a cost")
    with ctx.workprec(160):
        return parse_rational(arb(-cost).exp().str(17, radius=False))


def write(f: Representation, weights: str | None) -> str:
    """State 0 is a new start state, with empty arcs that carry the initial weights."""
    if weights is None:
        raise FormatError(_ASK)
    labels = {symbol: _label(symbol) for symbol in f.alphabet}
    is_numbered = all(type(symbol) is int and symbol > 0 for symbol in f.alphabet)
    empty = "0" if is_numbered else _EMPTY_LABELS[0]
    arcs = [(-1, j, empty, x) for _, j, x in sorted(f.initial.entries())] or [(-1, 0, empty, ZERO)]
    for symbol, matrix in f.transitions.items():
        entries = sorted(matrix.entries()) or [(0, 0, ZERO)]  # a dead letter stays in the alphabet
        arcs += [(i, j, labels[symbol], x) for i, j, x in entries]
    text_of = str if weights == "plain" else cache(_cost)
    lines = [f"{i + 1}\t{j + 1}\t{label}\t{label}\t{text_of(x)}\n" for i, j, label, x in arcs]
    lines += [f"{i + 1}\t{text_of(x)}\n" for i, _, x in sorted(f.final.entries())]
    if weights == "costs" and any(x != 1 for part in f.parts for _, _, x in part.entries()):
        warnings.warn(
            "each cost -ln(weight) is rounded to 17 significant digits",
            RoundingWarning,
            stacklevel=5,
        )
    return "".join(lines)


def write_symbols(f: Representation) -> str:
    labels = [_EMPTY_LABELS[0], *map(_label, f.alphabet)]
    if all(type(symbol) is int and symbol > 0 for symbol in f.alphabet):
        return f"{labels[0]}\t0\n" + "".join(f"{label}\t{label}\n" for label in labels[1:])
    return "".join(f"{label}\t{number}\n" for number, label in enumerate(labels))


def _label(symbol: Symbol) -> str:
    label = {text: name for name, text in _HFST_NAMES.items()}.get(str(symbol), str(symbol))
    if label.split() != [label] or "\0" in label or symbol in (*_EMPTY_LABELS, *_HFST_NAMES):
        raise FormatError(f"AT&T text cannot hold the symbol {brief(symbol)}: rename it")
    return label


def _cost(weight: Scalar) -> str:
    if weight < 0:
        raise FormatError(
            "a negative weight has no cost; weights='plain' or --weights plain can hold it"
        )
    if not weight:
        return "Infinity"
    with ctx.workprec(160 + weight.height_bits()):
        return str((-arb(weight).log()).str(17, radius=False))
