"""The poster's bound on how far noise moves a singular subspace."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray

import exactwfa as ew
from exactwfa.learning import Perturbation, empirical_hankel, perturbation_bound, related_tasks
from proofs_checks import steps
from proofs_checks.ledger import (
    Outcome,
    Parts,
    aside,
    claim,
    conditioned,
    corrected,
    ours,
    printed,
    variant,
)
from proofs_checks.methods import exactly, identity, on_paper, rarely
from proofs_checks.naive_reals import Real
from proofs_checks.tools import Tools

Array: TypeAlias = NDArray[np.float64]

DELTA = 0.05


def _low_rank(rng: np.random.Generator, height: int, width: int, rank: int) -> Array:
    return rng.normal(size=(height, rank)) @ rng.normal(size=(rank, width))


def _on_sphere(rng: np.random.Generator, matrix: Array, rank: int, ratio: float) -> Array:
    noise = rng.normal(size=matrix.shape)
    size = ratio * np.linalg.svd(matrix, compute_uv=False)[rank - 1]
    return noise * float(size / np.linalg.norm(noise))


def _trials(cases: int, *, is_spherical: bool) -> Iterator[Perturbation]:
    rng = np.random.default_rng(0)
    for _ in range(5 * cases):
        height, width = int(rng.integers(2, 20)), int(rng.integers(20, 100))
        rank = int(rng.integers(1, height))
        matrix = _low_rank(rng, height, width, rank)
        noise = _on_sphere(rng, matrix, rank, rng.choice([0.001, 0.03, 0.5, 0.6, 2]))
        if not is_spherical:  # all of it on the weakest direction, and of any size
            u, values, vt = np.linalg.svd(matrix)
            noise = np.outer(u[:, rank], vt[rank - 1]) * values[rank - 1] * 10 ** rng.uniform(-3, 1)
        yield perturbation_bound(matrix, noise, rank, DELTA)


def _for_spherical_noise(cases: int) -> Outcome:
    failures = (x.error > x.bound for x in _trials(cases, is_spherical=True))
    return on_paper(steps.large_spherical_noise(), rarely(failures, DELTA))


def _turn(tools: Tools, size: Fraction) -> Real:
    """The error when noise of this relative size turns a line by arctan(size)."""
    return tools.sqrt(2 * size**2 / (1 + size**2))


@claim(
    "P13",
    "Poster, Theoretical Insight",
    "A bound on how far noise turns the column space of a matrix. Condition: the noise has no preferred direction",
)
def any_noise(cases: int) -> Parts:
    """For a d₁ x d₂ matrix M of rank R and a noise E, with probability at least 1 − δ:
    ‖Π_U − Π_Û‖ ≤ 4 (√(((d₁ − R) R + 2 ln(1/δ)) / (d₁d₂)) ‖E‖ / s_R + ‖E‖² / s_R²), in Frobenius norms.

    Condition: given its norm, E is uniform on a sphere, as independent Gaussian entries of mean 0 and one variance are. P14 has the proof.
    The poster speaks of a probability, so it has some random E in mind. Our transcription names no distribution, but its lines are cut
    off here. Some condition is needed: in the counterexample, a fixed E turns
    the subspace by arctan ε whatever d₂ is, while the bound shrinks with d₂.

    For any E, the error is at most 2√2 ‖E‖ / s_R. Proof: Π_Û (M + E) is a best approximation of rank R,
    so it is within ‖E‖ of M + E, and ‖(I − Π_Û) M‖ ≤ 2‖E‖. The left side is at least
    s_R ‖(I − Π_Û) Π_U‖, which is s_R ‖Π_U − Π_Û‖ / √2.
    """

    def fixed_noise(tools: Tools) -> dict[str, Real]:
        size, width = Fraction(1, 100), 100
        spread = tools.sqrt((1 + 2 * tools.ln(20)) / (2 * width))
        bound = 4 * (spread * tools.real(size) + tools.real(size**2))
        case = {"M": "e₁e₁ᵀ", "E": "ε e₂e₁ᵀ", "ε": size, "d₁": 2, "d₂": width, "δ": DELTA}
        return case | {"error": _turn(tools, size), "bound": bound}

    yield printed(
        "with no condition on E", exactly(fixed_noise, lambda x: x["error"] <= x["bound"])
    )
    yield conditioned("for E uniform on a sphere", _for_spherical_noise(cases))
    trials = list(_trials(cases, is_spherical=False))
    yield corrected(
        "for any E, the error is at most 2√2 ‖E‖ / s_R",
        on_paper(steps.any_noise(), rarely((x.error > x.guarantee for x in trials), DELTA)),
    )
    yield variant(
        "it is at most ‖E‖ / s_R", rarely((x.error > x.relative_noise for x in trials), DELTA)
    )


@claim(
    "P14",
    "Poster, Theoretical Insight, in our reading",
    "That bound holds for noise of any size that is uniform on a sphere (our reading)",
)
def spherical_noise(cases: int) -> Parts:
    """The bound of P13 holds if E is uniform on a sphere of any radius, for every δ between 0 and 1.

    Proof: scale s_R to 1, and put x = ‖E‖. First let x ≤ 1/2. In the singular bases of M, split E into the blocks E₁₁
    (R x R), E₁₂, E₂₁ and E₂₂, and put e = ‖E₁₁‖. By interlacing and Weyl's inequality, the R leading singular values Ŝ
    of M + E are at least 1 − e. Split their singular vectors Û and V̂ likewise. The lower blocks of
    (M + E) V̂ = Û Ŝ and of its transpose are Û₂ Ŝ = E₂₁ V̂₁ + E₂₂ V̂₂ and V̂₂ Ŝ = [E₁₂ᵀ E₂₂ᵀ] Û. So
    ‖Û₂‖ ≤ ‖E₂₁‖ / (1 − e) + (x² − e²) / (1 − e)² ≤ 2 ‖E₂₁‖ + x² / (1 − x²), and the error is √2 ‖Û₂‖.

    E₂₁ holds k = (d₁ − R) R of the N = d₁d₂ coordinates of a uniform point on a sphere. Multiplying
    ‖E₂₁‖² / x² by an independent χ² variable with N degrees of freedom gives one with k. So by Jensen's
    inequality, the moment generating function of N ‖E₂₁‖² / x² is at most (1 − 2λ)^(−k/2). Chernoff's bound at
    λ = 1/4 gives ‖E₂₁‖² ≤ 2 c² x² with probability 1 − δ, where c² = (k + 2 ln(1/δ)) / N. The error is
    then at most 4 c x + 2 x², which is within the printed bound.

    Now let 1/2 < x < 1/√2, and put y = ‖E₂₁‖. As y² ≤ x² − e², we have y / (1 − e) ≤ x / √(1 − x²) ≤ √2 x, and so
    y / (1 − e) ≤ 2y + √2 x (2x − 1). The error is then at most 4 c x + 2x (2x − 1) + 2√2 x², which is at most 4 c x + 4 x².
    For larger x, the bound 2√2 x of P13 is at most 4 x².

    The noise of an empirical Hankel block is not of this kind: it is largest on the frequent words.
    The aside measures the bound on such blocks, for one task only.
    """
    trials = list(_trials(cases, is_spherical=True))
    yield ours("for every δ and every radius", _for_spherical_noise(cases))
    [f], words = related_tasks(1, 2, 0, "ab", seed=1), ew.words_up_to("ab", 4)
    exact = ew.hankel(f, words, words).to_numpy()[0]
    blocks = (
        empirical_hankel(f.sample(2000, seed), prefixes=words, suffixes=words).counts[0]
        for seed in range(200)
    )
    sampled = (
        perturbation_bound(exact, block.toarray() / 2000 - exact, 2, DELTA) for block in blocks
    )
    yield aside(
        "it holds for the sampling noise of 2,000 words from one task of rank 2",
        rarely((x.error > x.bound for x in sampled), DELTA),
    )
    yield variant(
        "so it does with 1/2 in place of 4", rarely((x.error > x.bound / 8 for x in trials), DELTA)
    )


@claim(
    "P15",
    "Poster, Theoretical Insight",
    "With enough maximally related tasks, that error is quadratic in the noise. Condition: the noise is small and has no preferred direction",
)
def many_tasks(cases: int) -> Parts:
    """Let m tasks each have the rank R, which is also their joint rank. As m grows, the first term of the bound of P13 tends to 0,
    and the error of the subspace is quadratic in x = ‖E‖ / s_R instead of linear.

    Condition: E is uniform on a sphere, as in P13, and x is fixed and at most 1/2. For large m, the error is then at most 4 x² with
    probability at least 1 − δ. The poster draws its statement from its theorem, so it may well mean that theorem's condition, which our
    transcription lacks. Some condition is needed: if all tasks have the same M and the same E, the subspace turns just as far as for
    one task, and the error stays about √2 x. We do not show that the noise of empirical Hankel blocks meets the condition.

    Proof: with m tasks of S columns each, d₂ = m S, while R stays the same. By the
    proof of P14, the error is at most 4 c x + 2 x² with probability 1 − δ, and c tends to 0. The test has 400 tasks.
    """
    m, rows, columns, rank, log, x = sympy.symbols("m P S R L x", positive=True)
    bound = 4 * (sympy.sqrt((rows * rank + 2 * log) / (rows * m * columns)) * x + x**2)
    yield printed(
        "for a fixed x, the bound tends to 4 x²",
        identity(sympy.limit(bound, m, sympy.oo), 4 * x**2),
    )

    def exceeds(tasks: int) -> Iterator[bool]:
        rng = np.random.default_rng(0)
        for _ in range(2 * cases):
            matrix = _low_rank(rng, 6, 6 * tasks, 2)
            yield (
                perturbation_bound(matrix, _on_sphere(rng, matrix, 2, 0.02), 2).error > 4 * 0.02**2
            )

    size = Fraction(1, 100)
    case: dict[str, Real] = {"each M": "e₁e₁ᵀ", "each E": "x e₂e₁ᵀ", "x": size, "4 x²": 4 * size**2}
    yield printed(
        "with enough tasks the error is below that, with no condition on E",
        exactly(
            lambda t: case | {"error for every m": _turn(t, size)},
            lambda found: found["error for every m"] <= float(4 * size**2),
        ),
    )
    yield conditioned(
        "so it is for E uniform on a sphere, and x ≤ 1/2",
        on_paper(steps.spherical_noise(), rarely(exceeds(400), DELTA)),
    )
    yield variant("so it is with one task", rarely(exceeds(1), DELTA))
