"""The Fliess construction step by step, checked against the fast path.

With H = PS, the matrix of the letter x is L H^x R, for any L and R with LP = I and SR = I. Those
chosen here need no pseudoinverse, so they exist over every field.
"""

from __future__ import annotations

from collections.abc import Sequence

from exactwfa.automata.wfa import WFA
from exactwfa.classroom.phrases import (
    Working,
    arithmetic,
    automaton,
    column_labels,
    combination,
    confirm,
    definition,
    evaluation,
    product,
    row,
    trial_rows,
)
from exactwfa.classroom.spans import Trial, trials
from exactwfa.display import views
from exactwfa.display.blocks import Block, Formulas, Heading, Table, prose
from exactwfa.display.mathematics import Math, formula, joined, symbol, weight, word
from exactwfa.display.notation import FIRST, equation
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_EXPLAINED, require_at_most
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.solving.solve import inverse
from exactwfa.realization.fliess import realize
from exactwfa.realization.hankel import HankelBlock
from exactwfa.types import Symbol

_WIDEST_FORMULA = 200  # characters; wider working would be set too small to read


def realization(block: HankelBlock) -> Working[WFA]:
    size = max(*block.shape, len(block.alphabet))
    require_at_most(MAX_EXPLAINED, size, "rows, columns or symbols to explain")
    fast = realize(block)
    flat = block.exact.flat
    tried = _row_trials(flat)
    rows = _new_places(tried)
    left = Matrix.from_vectors([trial.coordinates for trial in tried], len(rows), flat.field)
    right = flat.select(rows=positions(rows))
    result = realize(block, (weight_rows(left), weight_rows(right)))
    confirm(result == fast and len(rows) == block.rank())
    f = result.representation

    steps: list[Block] = [
        Heading("Step 1: find the rank."),
        prose(
            "Let $h(w)$ be the row of the word $w$ in $H$. It is new if it is not a combination "
            "of those above it. Each new row gives the automaton a state."
        ),
        Table(
            trial_rows(tried, views.row_names(block), "h(@)", flat.shape[1], FIRST), is_prose=True
        ),
        f"The rank is {len(rows)}.",
    ]
    if rows:
        steps += [
            Heading("Step 2: factorize."),
            prose(
                "Let the matrix $S$ hold the new rows. Let the matrix $P$ hold, for each row of "
                "$H$, its coefficients in the new rows. Then $H = PS$."
            ),
            Formulas([equation(formula("P"), left), equation(formula("S"), right)]),
            Heading("Step 3: find the weights."),
            *_end_weights(f),
            *_transitions(block, f, rows, right),
        ]
    answer = automaton("A minimal automaton", f, FIRST)
    return Working(_question(block, f), steps, answer, _check(block, f), result)


def inverted_minor(block: HankelBlock) -> Matrix:
    """The inverse that step 3 computes, for a setter who wants to avoid fractions."""
    flat = block.exact.flat
    rows = positions(_new_places(_row_trials(flat)))
    columns = positions(_new_places(_row_trials(flat.T)))
    return inverse(flat.select(rows, columns))


def _row_trials(matrix: Matrix) -> list[Trial]:
    no_outputs = Matrix.zeros(matrix.shape[1], 1, matrix.field)
    return list(trials(Representation(matrix, {}, no_outputs)))


def _new_places(tried: Sequence[Trial]) -> list[int]:
    return [i for i, trial in enumerate(tried) if trial.is_new]


def _shift_name(a: Symbol) -> Math:
    return formula("H^{@}", symbol(a))


def _question(block: HankelBlock, f: Representation) -> list[Block]:
    shifts = [equation(_shift_name(a), block.exact.shifted(a)) for a in block.alphabet]
    return [
        *arithmetic(block.exact.flat.field),
        prose(
            "The Hankel block $H$ holds the values $f(uv)$ of a function $f$, with a row for each "
            r"prefix $u$ in $@$ and a column for each suffix $v$ in $@$, where $\varepsilon$ is "
            f"the empty word.{column_labels(f)} For each letter $x$, the shifted block $H^x$ holds "
            "the values $f(uxv)$ in the same places.",
            joined(views.row_names(block)),
            joined(views.column_names(block)),
        ),
        Formulas([equation(formula("H"), block.exact.flat), *shifts]),
        prose(
            "Find an automaton for $f$ with the fewest states, given that $f$ has the rank of $H$."
        ),
    ]


def _end_weights(f: Representation) -> list[Block]:
    final = FIRST.final(f)
    columns = (
        r"holds the columns $\varepsilon[i]$"
        if f.is_vector_valued
        else r"is the column $\varepsilon$"
    )
    return [
        definition(several_outputs=f.is_vector_valued),
        prose(
            r"We choose the weights so that the row $u$ of $P$ is $\alpha^\top A^u$, and $S$ holds "
            r"$A^v @$ for each suffix $v$. The product $A^\varepsilon$ is the identity matrix $I$, "
            rf"so $\alpha^\top$ is the row $\varepsilon$ of $P$, and $@$ {columns} of $S$:",
            final,
            final,
        ),
        Formulas([equation(FIRST.initial, f.initial), equation(final, f.final)]),
    ]


def _transitions(
    block: HankelBlock, f: Representation, rows: Sequence[int], right: Matrix
) -> list[Block]:
    """`rows` are the places of the new rows in H, and `right` is S."""
    if not block.alphabet:
        return []
    height, width = block.shape
    columns = _new_places(_row_trials(right.T))
    minor = right.select(columns=positions(columns))
    inverted = inverse(minor)
    left_inverse = Matrix.identity(height, right.field).select(rows=positions(rows))
    right_inverse = (
        Matrix.identity(width, right.field).select(columns=positions(columns)) @ inverted
    )

    row_names = views.row_names(block)
    column_names = views.column_names(block)
    blocks: list[Block] = [
        prose(
            r"Since $f(uxv) = (\alpha^\top A^u) A^x (A^v @)$, the matrix of a letter $x$ solves "
            "$P A^x S = H^x$. To solve this, we undo $P$ on the left and $S$ on the right.",
            FIRST.final(f),
        ),
        prose(
            "Let $L$ be the matrix that picks the rows of the new words, $@$. In $P$ these rows "
            "form the identity, so $LP = I$.",
            joined(row_names[i] for i in rows),
        ),
    ]
    given = [equation(formula("L"), left_inverse)]
    inverses = [equation(formula("R"), right_inverse)]
    if len(columns) == width:
        blocks.append(prose("Here $S$ is square. Let $R$ be its inverse, so that $SR = I$."))
    else:
        sentence = prose(
            "Let $M$ be an invertible square part of $S$: take its columns for $@$. Let $R$ have a "
            "row for each column of $S$, with the rows of $M^{-1}$ for the chosen columns and "
            "zeros for the others. Then $SR = I$.",
            joined(column_names[j] for j in columns),
        )
        blocks.append(sentence)
        given.append(equation(formula("M"), minor))
        inverses.insert(0, equation(formula("M^{-1}"), inverted))
    if inverses[0].width > _WIDEST_FORMULA:
        blocks.append(prose("The entries of $R$ are too long to show."))
        inverses = []
    blocks += [
        Formulas([*given, *inverses]),
        prose(
            "Multiplying the equation by $L$ and $R$ gives $A^x = L H^x R$. For each letter, take "
            "the shifted block, pick its rows, and multiply them by $R$:"
        ),
    ]
    for a in block.alphabet:
        shifted = block.exact.shifted(a)
        picked = left_inverse @ shifted
        confirm(picked @ right_inverse == f.matrix(a))
        name = _shift_name(a)
        solved = formula("@ = L @ R", FIRST.transition(symbol(a)), name)
        stages = [(name, shifted), (formula("L @", name), picked), (solved, f.matrix(a))]
        blocks.append(Formulas([equation(*stage) for stage in stages]))
    return blocks + _row_by_hand(block, f, rows, right, right_inverse)


def _row_by_hand(
    block: HankelBlock, f: Representation, rows: Sequence[int], right: Matrix, right_inverse: Matrix
) -> list[Block]:
    """The row with the most arcs shows the most."""
    states = range(f.n_states)
    choices = [(a, state) for a in block.alphabet for state in states]
    a, state = max(choices, key=lambda choice: len(f.matrix(choice[0]).row(choice[1])))
    shifted = block.exact.shifted(a)
    i = rows[state]
    width = block.shape[1]
    sums = []
    used = sorted(right_inverse.rows)
    for target in states:
        terms = (product([shifted[i, j], right_inverse[j, target]]) for j in used)
        sums.append(formula("@ = @", joined(terms, " + "), weight(f.matrix(a)[state, target])))
    if max(x.width for x in sums) > _WIDEST_FORMULA:
        return ["The sums in these products are too long to follow by hand."]
    weights = f.matrix(a).row(state)
    shifted_row = row(shifted.row(i), width)
    rebuilt = combination(weights, [row(right.row(k), width) for k in states])
    skipped = ", and skip the rows of $R$ that are 0" if len(used) < width else ""
    return [
        Heading("One row by hand."),
        prose(
            "The state $@$ belongs to the word $@$, whose row in $@$ is $@$. Multiply this row by "
            f"each column of $R${skipped}:",
            FIRST.state(state),
            word(block.prefixes[i], block.alphabet),
            _shift_name(a),
            shifted_row,
        ),
        Formulas(sums),
        prose(
            "So the row of $@$ in $@$ is $@$. These are the coefficients that make the shifted row "
            "out of the rows of $S$:",
            FIRST.state(state),
            FIRST.transition(symbol(a)),
            row(weights, f.n_states),
        ),
        Formulas([formula("@ = @", shifted_row, rebuilt)]),
    ]


def _check(block: HankelBlock, f: Representation) -> list[Block]:
    if not f.n_states:
        return [prose("Every entry of $H$ and of the shifted blocks is 0.")]
    middle = block.alphabet[-1:]
    matrix = block.exact.shifted(middle[0]) if middle else block.exact.flat
    i, j, _ = max(matrix.entries(), default=(0, 0, 0))  # the last entry that is not 0
    v, output = block.exact.column(j)
    place = f" as its output {output}" if f.is_vector_valued else ""
    sentence = prose(
        f"The entry of $@$ in the row $@$ and the column $@$ is $@$. The answer gives it{place}:",
        _shift_name(middle[0]) if middle else formula("H"),
        views.row_names(block)[i],
        views.column_names(block)[j],
        weight(matrix[i, j]),
    )
    return [sentence, evaluation("f", f, FIRST, (*block.prefixes[i], *middle, *v))]
