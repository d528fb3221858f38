"""Approximate minimization. This claim is in neither the poster nor the slides."""

from fractions import Fraction

import sympy

import exactwfa as ew
from proofs_checks import steps
from proofs_checks.ledger import Parts, claim, ours, variant
from proofs_checks.methods import exactly, for_all, on_paper


def _contracted(f: ew.WFA) -> ew.WFA:
    """With its transitions scaled down, so that its l2 norm is finite."""
    scale = 1 + sum(max(x, -x) for *_, x in f.arcs())
    transitions = {a: [[x / scale for x in row] for row in m] for a, m in f.transitions.items()}
    return ew.WFA(f.initial, transitions, f.final)


def _keeps_bound(f: ew.WFA) -> bool:
    """The squared error is summed exactly, and not taken from `approximate`."""
    squares = [s.upper**2 for s in f.singular_values()]
    errors = (f - ew.approximate(f, k).automaton for k in range(f.rank()))
    return all(e.inner(e) <= sum(squares[k:]) for k, e in enumerate(errors))


def _steps() -> steps.Steps:
    x1, x2, y, a11, a12, a21, a22 = steps.blocks("x1 x2 y A11 A12 A21 A22")
    a = sympy.Matrix([[a11, a12], [a21, a22]])
    new1, new2 = sympy.Matrix([[x1, x2]]) * a
    x, h = sympy.symbols("x h", real=True)
    return {
        "z(w) Aᵃ = z(wa) − (0, h(wa))": steps.equal_blocks(
            sympy.Matrix([[x1 - y, x2]]) * a, sympy.Matrix([[new1 - y * a11, new2 - y * a12]])
        ),
        "s (x² − (x − h)²) ≤ s x²": steps.at_most(steps.t * (x**2 - (x - h) ** 2), steps.t * x**2),
    }


@claim(
    "X1",
    "From outside both sources, in our own words",
    "From outside the two sources, in our own words: the squared l2 error of a truncated singular value automaton is at most the sum of the discarded squared singular values",
)
def truncation(cases: int) -> Parts:
    """Let f have a finite l2 norm and the Hankel singular values s₁ ≥ … ≥ sₙ. If g keeps the first k
    states of the singular value automaton of f, then ‖f − g‖² ≤ s²ₖ₊₁ + … + s²ₙ.

    The singular value automaton and its truncation are credited to Balle, Panangaden and Precup, *Singular value automata and
    approximate minimization*. We did not read that paper. The statement and the proof here are ours, and may differ from theirs.
    We do not claim that the bound is new.

    Proof: both Gramians of that automaton are D = diag(s): the sum of φ(w)ᵀ φ(w) over all words is D, and
    D = Ω Ωᵀ + Σ Aᵃ D Aᵃᵀ. For a row v put E(v) = v D vᵀ, so that |v Ω|² = E(v) − Σ E(v Aᵃ).
    Split φ = (x₁, x₂) after k states, let y be the features of g, and put z = (x₁ − y, x₂). Then
    f − g = z Ω, and z(w) Aᵃ = z(wa) − (0, h(wa)) with h(wa) = y(w) A₁₂ᵃ. Add up |z(w) Ω|² over the
    words up to some length. The terms with x₁ − y cancel, but for the last ones, which are negative.
    What is left is at most E(0, x₂(λ)), plus E(0, x₂) − E(0, x₂ − h) for each other word, and so at
    most the sum of E(0, x₂(w)) over all words. By the first Gramian that is s²ₖ₊₁ + … + s²ₙ.

    The proof holds for any number of outputs, and for several inputs by adding over them.
    """
    test = for_all(["automata"], lambda _, f: _keeps_bound(_contracted(f)), cases // 4)
    yield ours("the bound", on_paper(_steps(), test))
    word = ew.WFA.from_words({"a": 1, "b": 1, "aa": Fraction(1, 2)})
    yield variant(
        "the error is at most half of that bound",
        exactly(
            lambda _: ew.approximate(word, 0).error / ew.approximate(word, 0).bound,
            lambda share: share <= Fraction(1, 2),
        ),
    )
