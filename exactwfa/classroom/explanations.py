"""The textbook's steps with the user's own numbers, checked against the fast path."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import ONE, ZERO, to_scalar
from exactwfa.automata.compare import Counterexample, counterexample
from exactwfa.automata.wfa import WFA, checked
from exactwfa.display import views
from exactwfa.display.document import Block, Document, Heading, Table
from exactwfa.display.views import automaton_tables, matrix_table, short
from exactwfa.errors import InputError, brief
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Word, word_text
from exactwfa.limits import MAX_EXPLAINED, MAX_EXPLAINED_WORDS, require_at_most
from exactwfa.linalg.closure.elimination import Echelon
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.matrix import Matrix, Vector, positions, vector_times
from exactwfa.realization.fliess import realize
from exactwfa.realization.hankel import HankelBlock
from exactwfa.types import WeightLike

if TYPE_CHECKING:
    from exactwfa.compression.quantizers import Quantizer

Counts = Mapping[str, WeightLike] | Mapping[Word, WeightLike]


def explain(
    subject: WFA | HankelBlock | Counts, other: WFA | Quantizer | None = None
) -> Document[object]:
    """Show every step of a construction, with your own numbers.

    Parameters
    ----------
    subject : WFA, HankelBlock, or mapping from words to counts
        An automaton is minimized, a block is realized, and counts are quantized.
    other : WFA or Quantizer, optional
        A second automaton is compared with the first. Counts need a quantizer.

    Returns
    -------
    Document
        Its `result` is the automaton, counterexample or distribution that the steps arrive at.

    Raises
    ------
    LimitError
        If there are more than 40 states or 400 words to show.

    Examples
    --------
    >>> explain(WFA.from_expression("a* + a*")).result.n_states
    1
    """
    if isinstance(subject, WFA):
        return _minimization(subject) if other is None else _equivalence(subject, checked(other))
    if isinstance(subject, HankelBlock) and other is None:
        return _realization(subject)
    if isinstance(subject, Mapping):
        return _quantization(subject, other)
    raise InputError(f"expected an automaton, a Hankel block or counts, got {brief(subject)}")


class _Trial(NamedTuple):
    """One word that was tried, and its vector in terms of the basis so far."""

    root: int
    word: Word
    vector: Vector
    coordinates: Vector
    joins: bool


def _trials(f: Representation) -> Iterator[_Trial]:
    """Words in shortlex order; only a word that joins the basis is extended."""
    n = f.n_states
    require_at_most(MAX_EXPLAINED, n, "states to explain")
    roots = range(f.initial.shape[0])
    require_at_most(MAX_EXPLAINED_WORDS, n * len(f.alphabet) + len(roots), "words to explain")
    # Column n + i records how much of basis vector i has been taken out.
    echelon = Echelon(dict.fromkeys(range(n, 2 * n), math.inf))
    waiting: deque[tuple[int, Word, Vector]] = deque((i, (), f.initial.row(i)) for i in roots)
    while waiting:
        root, word, vector = waiting.popleft()
        residual, size = echelon.residual(vector), len(echelon.tails)
        if min(residual, default=n) >= n:
            yield _Trial(root, word, vector, {j - n: x for j, x in residual.items()}, False)
            continue
        echelon.add(residual | {n + size: -ONE})
        yield _Trial(root, word, vector, {size: ONE}, True)
        for a, matrix in f.transitions.items():
            waiting.append((root, (*word, a), vector_times(vector, matrix.rows)))


def _tuple_text(vector: Vector, n: int) -> str:
    return f"({', '.join(str(vector.get(j, ZERO)) for j in range(n))})"


def _combination(coordinates: Vector, names: Sequence[str]) -> str:
    terms = []
    for i, x in sorted(coordinates.items()):
        factor = f"({x}) " if " " in str(x) else f"{x} "
        terms.append({"1 ": "", "-1 ": "-"}.get(factor, factor) + names[i])
    return " + ".join(terms).replace(" + -", " - ") or "0"


def _trial_table(trials: Sequence[_Trial], labels: Sequence[str], letter: str, n: int) -> Table:
    rows = [["word", f"{letter}(word)", "verdict"]]
    names: list[str] = []
    for label, trial in zip(labels, trials, strict=True):
        if trial.joins:
            verdict = f"independent of those above: becomes q{len(names)}"
            names.append(f"{letter}({label})")
        else:
            verdict = f"= {_combination(trial.coordinates, names)}"
        rows.append([label, _tuple_text(trial.vector, n), verdict])
    return Table(rows, is_prose=True)


def _on_basis(f: Representation, trials: Sequence[_Trial]) -> Representation:
    basis = [trial for trial in trials if trial.joins]
    found = {(trial.root, trial.word): trial.coordinates for trial in trials}
    rows = [[found[i, ()] for i in range(f.initial.shape[0])]]
    rows += [[found[t.root, (*t.word, a)] for t in basis] for a in f.alphabet]
    final = Matrix.from_vectors([t.vector for t in basis], f.n_states) @ f.final
    return f.with_parts([*(Matrix.from_vectors(part, len(basis)) for part in rows), final])


def _confirm(agrees: bool) -> None:
    if not agrees:
        raise AssertionError("the textbook's steps and the fast path disagree: this is a bug")


def _minimization(f: WFA) -> Document[WFA]:
    given, alphabet = f.representation, f.alphabet
    forward = list(_trials(given))
    reachable = _on_basis(given, forward)
    backward = list(_trials(reachable.transposed()))
    result = WFA.from_representation(_on_basis(reachable.transposed(), backward).transposed())
    _confirm(result == f and result.n_states == f.rank())
    outputs = [f"[{i}]" for i in range(f.n_outputs)] if f.is_vector_valued else [""]
    suffixes = [word_text(t.word[::-1], alphabet) + outputs[t.root] for t in backward]
    blocks: list[Block] = [
        Heading("The automaton"),
        *automaton_tables(f),
        Heading("Step 1: what the prefixes reach"),
        "Let u(w) = initial A(w). Try the words in order, starting from the empty word \\e, "
        "and extend a word only if its vector is new.",
        _trial_table(forward, [word_text(t.word, alphabet) for t in forward], "u", f.n_states),
        f"The span has dimension {reachable.n_states}. Take its basis words as "
        "the states. The row of "
        "the word w in A(x) holds the coordinates of u(wx), and its final weight is u(w) final.",
        *automaton_tables(WFA.from_representation(reachable)),
        Heading("Step 2: what the suffixes tell apart"),
        "Now do the same from the other end, with the columns v(w) = A(w) final of this automaton. "
        "A word is extended on its left.",
        _trial_table(backward, suffixes, "v", reachable.n_states),
        f"The span has dimension {result.n_states}. The column of the word w in A(x) holds the "
        "coordinates of v(xw), and its initial weight is initial v(w).",
        *automaton_tables(result),
        Heading("Check"),
        "The result equals the given automaton on every word. Its number of "
        f"states, {result.n_states}, "
        "is the rank of the Hankel matrix, so no automaton has fewer.",
    ]
    return Document(blocks, result)


def _equivalence(f: WFA, g: WFA) -> Document[Counterexample]:
    found, difference = counterexample(f, g), (f - g).representation
    trials: list[_Trial] = []
    for trial in _trials(difference):
        trials.append(trial)
        if differs := bool(vector_times(trial.vector, difference.final.rows)):
            break
    _confirm((trials[-1].word if differs else None) == (found.word if found else None))
    labels = [word_text(trial.word, difference.alphabet) for trial in trials]
    table = _trial_table(trials, labels, "u", difference.n_states)
    gaps = (_tuple_text(vector_times(t.vector, difference.final.rows), f.n_outputs) for t in trials)
    column = ["f - g", *(gap if difference.is_vector_valued else gap[1:-1] for gap in gaps)]
    rows = [
        [*row[:2], gap, row[2].partition(": becomes")[0]]
        for row, gap in zip(table.rows, column, strict=True)
    ]
    reason = "the vector of every word is a combination of the independent ones"
    conclusion = f"Equivalent: {reason}, and f - g is 0 on each of those."
    if found:
        conclusion = f"Not equivalent: {found}. No shorter word shows it, since so far {reason}."
    blocks: list[Block] = [
        Heading("The automaton f"),
        *automaton_tables(f),
        Heading("The automaton g"),
        *automaton_tables(g),
        Heading("Run them side by side"),
        "Let u(w) be the state vector of f after w, followed by that of g. "
        "Then f(w) - g(w) is linear "
        "in u(w). Try the words in order, and extend a word only if its vector is new.",
        table._replace(rows=rows),
        Heading("Conclusion"),
        conclusion,
    ]
    return Document(blocks, found)


def _realization(block: HankelBlock) -> Document[WFA]:
    size = max(*block.shape, len(block.alphabet))
    require_at_most(MAX_EXPLAINED, size, "rows, columns or symbols to explain")
    fast, rows, columns = realize(block), views.row_names(block), views.column_names(block)
    flat = block.exact.flat
    trials = list(_trials(Representation(flat, {}, Matrix.zeros(flat.shape[1], 1))))
    chosen = positions(trial.root for trial in trials if trial.joins)
    left = Matrix.from_vectors([t.coordinates for t in trials], len(chosen))
    right = flat.select(rows=chosen)
    result = realize(block, (weight_rows(left), weight_rows(right)))
    _confirm(result == fast and len(chosen) == block.rank())
    states = [f"q{i}" for i in range(len(chosen))]
    factors = [matrix_table("P", left, rows, states), matrix_table("S", right, states, columns)]
    reach = f"It is right on all words if f has rank {len(chosen)}, which no table can prove."
    if isinstance(block.exact.source, WFA):
        reach = "It equals the given automaton on every word."
    blocks: list[Block] = [
        Heading("The block"),
        "The entry in row u and column v is f(uv); in the shift H(x) it is "
        "f(uxv). The empty word is \\e.",
        views.block_table(block),
        *views.shift_tables(block),
        Heading("Step 1: the rank"),
        _trial_table(trials, rows, "row", flat.shape[1]),
        f"The rank is {len(chosen)}.",
        Heading("Step 2: a factorization H = P S"),
        "S has the independent rows, and P has the coordinates of each row in those.",
        *(factors if chosen else []),
        Heading("Step 3: the automaton"),
        "The initial weights are the row \\e of P, and the final weights the "
        "column \\e of S. A(x) solves "
        "P A(x) S = H(x): its row for a basis word writes that word's row of "
        "H(x) in the rows of S.",
        *automaton_tables(result),
        Heading("Check"),
        f"It agrees with every entry of the block and of its shifts. {reach}",
    ]
    return Document(blocks, result)


def _quantization(weights: Counts, other: object) -> Document[object]:
    from exactwfa.compression.distribution import as_distribution
    from exactwfa.compression.quantizers import checked_quantizer

    quantizer, p = checked_quantizer(other), as_distribution(weights)
    require_at_most(MAX_EXPLAINED_WORDS, len(p), "words to explain")
    sent = {word: quantizer.representative(x) for word, x in p.items()}
    q, total = quantizer(p), sum(sent.values())
    _confirm(all(q.get(word, 0) == x / total for word, x in sent.items()))
    rows = [["word", "p", "sent as", "q", "p log2(p/q)"]]
    for word, x in p.items():
        term = (
            Enclosure.of(x / q[word]).log() * x / Enclosure.of(2).log() if word in q else math.inf
        )
        name = word_text(word) if isinstance(word, tuple) else str(word) or "\\e"
        numbers = [short(to_scalar(y)) for y in (x, sent[word], q.get(word, 0))]
        rows.append([name, *numbers, f"{term:.6g}"])
    blocks: list[Block] = [
        Heading(f"Quantizing with {quantizer}"),
        "Each probability p is sent as the representative of its bin, and zeros are not sent. The "
        f"representatives add up to {short(to_scalar(total))}; the receiver "
        "divides by that to get q. "
        "A ~ marks a rounded number.",
        Table(rows),
        Heading("Check"),
        f"The last column adds up to the error: KL(p, q) = {quantizer.error(p):.6g} bits. "
        f"The proven bound for these bins is {quantizer.guarantee(p):.6g} bits.",
    ]
    return Document(blocks, q)
