"""The Fliess construction step by step, checked against the fast path.

With H = PS, the matrix of the letter x is P^+ H^x S^+, for any left inverse P^+ and right inverse
S^+. Those chosen here need no pseudoinverse, so they exist over every field.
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
    dotted,
    evaluation,
    factor,
    row,
    trial_rows,
)
from exactwfa.classroom.spans import Trial, trials
from exactwfa.display import views
from exactwfa.display.blocks import Block, Formulas, Heading, Line, Table, prose
from exactwfa.display.mathematics import Math, formula, joined, symbol, weight, word
from exactwfa.display.notation import FIRST, equation, labelled
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_EXPLAINED, require_at_most
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.solving.solve import inverse
from exactwfa.realization.fliess import realize
from exactwfa.realization.hankel import HankelBlock
from exactwfa.types import Symbol, Word

_WIDEST_FORMULA = 200  # characters; wider working would be set too small to read
_WIDEST_UNBROKEN_SUM = 100  # characters; a wider one is set term by term, on several lines
_MOST_ROWS_LISTED = 12  # of all transition matrices together; more would bury the method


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
        states = [FIRST.state(i) for i in range(f.n_states)]
        factors = [
            labelled(formula("P"), left, views.row_names(block), states),
            labelled(formula("S"), right, states, views.column_names(block)),
        ]
        steps += [
            Heading("Step 2: factorize."),
            prose(
                "Let the matrix $S$ hold the new rows. Let the matrix $P$ hold, for each row of "
                "$H$, its coefficients in the new rows. Then $H = PS$."
            ),
            Formulas(factors),
            Heading("Step 3: find the weights."),
            *_end_weights(f),
        ]
    if rows and block.alphabet:
        steps += _row_by_hand(block, f, rows, right)
        steps += _every_row(block, f, rows)
        steps += _matrix_form(block, f, rows, right)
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
    labels = views.row_names(block), views.column_names(block)
    shifts = [(_shift_name(a), block.exact.shifted(a)) for a in block.alphabet]
    matrices = [(formula("H"), block.exact.flat), *shifts]
    each = " and each output" if f.is_vector_valued else ""
    return [
        *arithmetic(block.exact.flat.field),
        prose(
            "The Hankel block $H$ holds the values $f(uv)$ of a function $f$, with a row for each "
            f"prefix $u$ and a column for each suffix $v${each}.{column_labels(f)} The empty word "
            r"is written $\varepsilon$. For each letter $x$, the shifted block $H^x$ holds the "
            "values $f(uxv)$ in the same places."
        ),
        Formulas([labelled(name, matrix, *labels) for name, matrix in matrices]),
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


def _row_by_hand(
    block: HankelBlock, f: Representation, rows: Sequence[int], right: Matrix
) -> list[Block]:
    """`rows` are the places of the new rows in H, and `right` is S."""
    method = prose(
        "Now find the matrix $A^x$ of each letter $x$, row by row. Each state belongs to a new "
        "word. Take that word's row in $H^x$, and write it as a combination of the rows of $S$. "
        "The coefficients are the state's row in $A^x$."
    )
    states = range(f.n_states)
    choices = [(a, state) for a in block.alphabet for state in states]
    # The row with the most arcs shows the most.
    a, state = max(choices, key=lambda choice: len(f.matrix(choice[0]).row(choice[1])))
    width = block.shape[1]
    shifted_row = row(block.exact.shifted(a).row(rows[state]), width)
    weights = f.matrix(a).row(state)
    terms = [formula("@ =", shifted_row)]
    for k in states:
        template = r"+ @ \cdot @" if k else r"@ \cdot @"
        terms.append(formula(template, factor(f.matrix(a)[state, k]), row(right.row(k), width)))
    combined = joined(terms, " ")
    shown = [combined] if combined.width <= _WIDEST_UNBROKEN_SUM else terms
    if max(x.width for x in shown) > _WIDEST_FORMULA:
        return [method, "Here the combinations are too long to follow by hand."]
    return [
        method,
        Heading("One row by hand."),
        prose(
            "The state $@$ belongs to the word $@$, whose row in $@$ is $@$. Each column gives one "
            "linear equation for the coefficients, and the solution is:",
            FIRST.state(state),
            word(block.prefixes[rows[state]], block.alphabet),
            _shift_name(a),
            shifted_row,
        ),
        Formulas(shown),
        prose(
            "So the row of $@$ in $@$ is $@$.",
            FIRST.state(state),
            FIRST.transition(symbol(a)),
            row(weights, f.n_states),
        ),
    ]


def _every_row(block: HankelBlock, f: Representation, rows: Sequence[int]) -> list[Block]:
    if not 1 < len(block.alphabet) * len(rows) <= _MOST_ROWS_LISTED:
        return []
    names = [views.row_names(block)[i] for i in rows]
    basis = [formula("h(@)", name) for name in names]
    table: list[list[Line]] = [
        [formula("x"), "state", "word", prose("row in $H^x$"), "", prose("row in $A^x$")]
    ]
    for a in block.alphabet:
        for state, i in enumerate(rows):
            weights = f.matrix(a).row(state)
            shifted_row = row(block.exact.shifted(a).row(i), block.shape[1])
            combined = formula("= @", combination(weights, basis))
            if shifted_row.width + combined.width > _WIDEST_FORMULA:
                return []
            place = [symbol(a), FIRST.state(state), names[state]]
            table.append([*place, shifted_row, combined, row(weights, f.n_states)])
    return [
        prose("Every row is found in this way, from the new rows $h(w)$ that $S$ holds:"),
        Table(table, is_prose=True),
    ]


def _matrix_form(
    block: HankelBlock, f: Representation, rows: Sequence[int], right: Matrix
) -> list[Block]:
    left_inverse = Matrix.identity(block.shape[0], right.field).select(rows=positions(rows))
    right_inverse, finding_it = _right_inverse(block, right)
    row_names = views.row_names(block)
    blocks: list[Block] = [
        Heading("The same in matrix form."),
        prose(
            r"Since $f(uxv) = (\alpha^\top A^u) A^x (A^v @)$, each letter $x$ has $H^x = P A^x S$. "
            "To solve for $A^x$, we need a left inverse $P^+$ and a right inverse $S^+$, which "
            "means that $P^+ P = I$ and $S S^+ = I$.",
            FIRST.final(f),
        ),
        prose(
            "In $P$, the rows of the new words $@$ form the identity. So let $P^+$ be the matrix "
            "that picks these rows:",
            joined(row_names[i] for i in rows),
        ),
        Formulas([equation(formula("P^+"), left_inverse)]),
        *finding_it,
        prose("Multiply $H^x = P A^x S$ by $P^+$ on the left and by $S^+$ on the right:"),
        Formulas([formula("A^x = P^+ H^x S^+")]),
    ]
    for a in block.alphabet:
        picked = left_inverse @ block.exact.shifted(a)
        confirm(picked @ right_inverse == f.matrix(a))
        name = formula("P^+ @", _shift_name(a))
        solved = formula("@ = @ S^+", FIRST.transition(symbol(a)), name)
        blocks.append(Formulas([equation(name, picked), equation(solved, f.matrix(a))]))
    return blocks


def _right_inverse(block: HankelBlock, right: Matrix) -> tuple[Matrix, list[Block]]:
    """S^+, and the working that finds it."""
    width = block.shape[1]
    columns = _new_places(_row_trials(right.T))
    minor = right.select(columns=positions(columns))
    inverted = inverse(minor)
    result = Matrix.identity(width, right.field).select(columns=positions(columns)) @ inverted
    method = prose("Here $S$ is square, so let $S^+$ be its inverse.")
    shown = [equation(formula("S^+"), result)]
    if len(columns) < width:
        column_names = views.column_names(block)
        method = prose(
            "Go through the columns of $S$ from the left, and keep each that is not a combination "
            "of those before it. This keeps the columns $@$, which form an invertible matrix $M$. "
            "Let $S^+$ have a row for each column of $S$: the rows of $M^{-1}$ for the columns "
            "that were kept, and zeros for the others.",
            joined(column_names[j] for j in columns),
        )
        shown = [equation(formula("M"), minor), equation(formula("M^{-1}"), inverted), *shown]
    if max(x.width for x in shown) > _WIDEST_FORMULA:
        return result, [method, prose("The entries of $S^+$ are too long to show.")]
    return result, [method, Formulas(shown)]


def _check(block: HankelBlock, f: Representation) -> list[Block]:
    if not f.n_states:
        return [prose("Every entry of $H$ and of the shifted blocks is 0.")]
    middle, i, j = _telling_entry(block)
    v, output = block.exact.column(j)
    parts = [block.prefixes[i], middle, v] if middle else [block.prefixes[i], v]
    whole = tuple(a for part in parts for a in part)
    place = "the answer gives the same value"
    if f.is_vector_valued:
        place = f"the output with the index {output}, counted from 0, has the same value"
    sentence = prose(
        "The entry of $@$ in the row $@$ and the column $@$ is $@$. It belongs to the word "
        f"$@ = @$, on which {place}:",
        _shift_name(middle[0]) if middle else formula("H"),
        views.row_names(block)[i],
        views.column_names(block)[j],
        weight(_shifted_by(block, middle)[i, j]),
        dotted([word(part, block.alphabet) for part in parts]),
        word(whole, block.alphabet),
    )
    return [sentence, evaluation("f", f, FIRST, whole)]


def _shifted_by(block: HankelBlock, middle: Word) -> Matrix:
    return block.exact.shifted(middle[0]) if middle else block.exact.flat


def _telling_entry(block: HankelBlock) -> tuple[Word, int, int]:
    """A shift, a row and a column: if possible not 0, and then with the most letters."""
    middles: list[Word] = [(), *((a,) for a in block.alphabet)]
    candidates = []
    for middle in middles:
        for i, entries in enumerate(_shifted_by(block, middle).lists()):
            for j, entry in enumerate(entries):
                n_letters = len({*block.prefixes[i], *middle, *block.exact.column(j)[0]})
                merit = (bool(entry), n_letters, bool(middle), i, j)
                candidates.append((merit, (middle, i, j)))
    return max(candidates, key=lambda pair: pair[0])[1]
