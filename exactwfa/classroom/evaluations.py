"""The value of a word step by step, from matrices or from a diagram."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

from exactwfa.arithmetic.weights import ONE, ZERO, Scalar
from exactwfa.automata.wfa import WFA
from exactwfa.classroom.phrases import (
    Working,
    automaton,
    confirm,
    evaluation,
    factor,
    outputs,
    product,
    value_rule,
)
from exactwfa.display.blocks import Block, Diagram, Formulas, Heading, Line, Table, prose
from exactwfa.display.document import Result
from exactwfa.display.mathematics import formula, joined, weight, word
from exactwfa.display.notation import FIRST, equation
from exactwfa.display.views import value
from exactwfa.kernels.representation import Representation
from exactwfa.types import Value, Word


class Path(NamedTuple):
    states: Sequence[int]
    weights: Sequence[Scalar]  # the initial weight, those of the arcs, and the final weight


def paths(f: Representation, w: Word) -> list[Path]:
    """Those that read the word, from an initial to a final state. There must be one output."""
    found = [Path([i], [x]) for _, i, x in f.initial.entries()]
    for a in w:
        found = [
            Path([*states, j], [*weights, x])
            for states, weights in found
            for j, x in sorted(f.matrix(a).row(states[-1]).items())
        ]
    ends = f.final.T.row(0)
    return [Path(p.states, [*p.weights, ends[p.states[-1]]]) for p in found if p.states[-1] in ends]


def by_matrices(f: WFA, w: Word) -> Working[Value]:
    given = f.representation
    shown = word(w)
    final = FIRST.final(given)
    steps: list[Block] = [
        Heading("Multiply from the left."),
        value_rule("f", given, FIRST),
        "Start from the initial weights, and multiply by the matrix of one letter at a time.",
        evaluation("f", given, FIRST, w),
    ]
    column = given.final
    columns = []
    for start in reversed(range(len(w))):
        column = given.transitions[w[start]] @ column
        columns.append(equation(formula("@ @", FIRST.transition(word(w[start:])), final), column))
    total = outputs((given.initial @ column).row(0), given)
    columns.append(formula(r"\alpha^\top @ @ = @", FIRST.transition(shown), final, total))
    check: list[Block] = ["Multiplying from the right gives the same value.", Formulas(columns)]
    each = ", which has one number for each output" if f.is_vector_valued else ""
    asked = prose(f"Compute $f(@)${each}.", shown)
    question = [*automaton("An automaton for $f$", given, FIRST), asked]
    return Working(question, steps, [prose("$f(@) = @$.", shown, value(f(w)))], check, f(w))


def by_diagram(f: WFA, w: Word) -> Working[Value]:
    """The check adds up the paths, which needs no matrices."""
    rows: list[list[Line]] = [["path", "weights", "product"]]
    products = []
    for states, weights in paths(f.representation, w):
        products.append(prod(weights, start=ONE))
        rows.append([joined(map(FIRST.state, states)), product(weights), weight(products[-1])])
    total = weight(sum(products, ZERO))
    confirm(total == value(f(w)))
    check: list[Block] = [
        prose(
            "The value is also a sum over the paths that read $@$. For each path, multiply its "
            "initial weight, the weights of its arcs and its final weight.",
            word(w),
        ),
        Table(rows, is_prose=True),
        prose("The products add up to $@ = @$.", joined(map(factor, products), " + "), total),
    ]
    return replace(from_diagram(by_matrices(f, w), f), check=check)


def from_diagram(working: Working[Result], f: WFA) -> Working[Result]:
    """The same problem with f as a picture. The last block of the question must be what it asks."""
    legend = prose(
        r"The diagram shows an automaton for $f$. An arc with the label $x | c$ reads the letter "
        "$x$ and has the weight $c$. An arrow that comes from nowhere carries an initial weight, "
        "and one that leads nowhere carries a final weight. All other weights are 0. Each label "
        "stands above its arrow, or at the far end of its loop."
    )
    reading: list[Block] = [
        Heading("Read the matrices from the diagram."),
        prose(
            "The arc from $q_i$ to $q_j$ that reads a letter gives the entry in row $i$ and column "
            "$j$ of that letter's matrix, both counted from 0."
        ),
        *automaton("The automaton", f.representation, FIRST),
    ]
    question: list[Block] = [legend, Diagram(f.representation), working.question[-1]]
    return replace(working, question=question, steps=[*reading, *working.steps])
