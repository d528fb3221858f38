"""The poster's bound on how far noise moves a singular subspace."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray

import exactwfa as ew
from exactwfa.learning import Perturbation, empirical_hankel, perturbation_bound, related_tasks
from proofs_checks import steps
from proofs_checks.ledger import Parts, aside, claim, corrected, printed, variant
from proofs_checks.methods import for_each, identity, on_paper, rarely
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
        noise = _on_sphere(rng, matrix, rank, rng.choice([0.001, 0.03, 0.5]))
        if not is_spherical:  # all of it on the weakest direction, and of any size
            u, values, vt = np.linalg.svd(matrix)
            noise = np.outer(u[:, rank], vt[rank - 1]) * values[rank - 1] * 10 ** rng.uniform(-3, 1)
        yield perturbation_bound(matrix, noise, rank, DELTA)


@claim(
    "P13",
    "Poster, Theoretical Insight",
    "A bound on how far noise turns the column space of a matrix holds for any noise",
)
def any_noise(cases: int) -> Parts:
    """For a d₁ x d₂ matrix M of rank R and any E, with probability 1 − δ:
    ‖Π_U − Π_Û‖ ≤ 4 (√(((d₁ − R) R + 2 ln(1/δ)) / (d₁d₂)) ‖E‖ / s_R + ‖E‖² / s_R²), in Frobenius norms.

    The transcription has no condition on E. Take M = e₁e₁ᵀ with two rows, and the fixed E = ε e₂e₁ᵀ.
    The subspace turns by arctan ε, whatever d₂ is, while the bound shrinks with d₂. The first factor
    needs noise with no preferred direction (P14).

    For any E, the error is at most 2√2 ‖E‖ / s_R. Proof: Π_Û (M + E) is a best approximation of rank R,
    so it is within ‖E‖ of M + E, and ‖(I − Π_Û) M‖ ≤ 2‖E‖. The left side is at least
    s_R ‖(I − Π_Û) Π_U‖, which is s_R ‖Π_U − Π_Û‖ / √2.
    """

    def holds(tools: Tools, case: Mapping[str, Real]) -> object:
        e = case["ε"]
        spread = tools.sqrt((1 + 2 * tools.ln(20)) / (2 * case["d₂"]))
        return tools.sqrt(2 * e**2 / (1 + e**2)) <= 4 * (spread * tools.real(e) + tools.real(e**2))

    yield printed(
        "for δ = 0.05", for_each(({"d₂": d, "ε": Fraction(1, 100)} for d in range(1, 200)), holds)
    )
    trials = list(_trials(cases, is_spherical=False))
    yield corrected(
        "the error is at most 2√2 ‖E‖ / s_R",
        on_paper(steps.any_noise(), rarely((x.error > x.guarantee for x in trials), DELTA)),
    )
    yield variant(
        "it is at most ‖E‖ / s_R", rarely((x.error > x.relative_noise for x in trials), DELTA)
    )


@claim(
    "P14",
    "Poster, Theoretical Insight, in our reading",
    "That bound holds for small noise with no preferred direction (our reading)",
)
def spherical_noise(cases: int) -> Parts:
    """The bound of P13 holds if E is uniform on a sphere, with ‖E‖ ≤ s_R / 2.

    Proof: scale s_R to 1, and put x = ‖E‖. In the singular bases of M, split E into the blocks E₁₁
    (R x R), E₁₂, E₂₁ and E₂₂, and put e = ‖E₁₁‖. By Weyl's inequality, the R leading singular values Ŝ
    of M + E are at least 1 − e. Split their singular vectors Û and V̂ likewise. The lower blocks of
    (M + E) V̂ = Û Ŝ and of its transpose are Û₂ Ŝ = E₂₁ V̂₁ + E₂₂ V̂₂ and V̂₂ Ŝ = [E₁₂ᵀ E₂₂ᵀ] Û. So
    ‖Û₂‖ ≤ ‖E₂₁‖ / (1 − e) + (x² − e²) / (1 − e)² ≤ 2 ‖E₂₁‖ + x² / (1 − x²), and the error is √2 ‖Û₂‖.

    E₂₁ holds k = (d₁ − R) R of the N = d₁d₂ coordinates of a uniform point on a sphere. Multiplying
    ‖E₂₁‖² / x² by an independent χ² variable with N degrees of freedom gives one with k. So by Jensen's
    inequality, the moment generating function of N ‖E₂₁‖² / x² is at most (1 − 2λ)^(−k/2). Chernoff's bound at
    λ = 1/4 gives ‖E₂₁‖² ≤ 2 c² x² with probability 1 − δ, where c² = (k + 2 ln(1/δ)) / N. The error is
    then at most 4 c x + 2 x², which is within the printed bound.

    The noise of an empirical Hankel block is not of this kind: it is largest on the frequent words.
    The second part measures the bound on such blocks, from 2,000 words of a task of rank 2.
    """
    trials = list(_trials(cases, is_spherical=True))
    yield printed(
        "for every δ",
        on_paper(steps.spherical_noise(), rarely((x.error > x.bound for x in trials), DELTA)),
    )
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
        "it holds for sampling noise too", rarely((x.error > x.bound for x in sampled), DELTA)
    )
    yield variant(
        "so it does with 1/2 in place of 4", rarely((x.error > x.bound / 8 for x in trials), DELTA)
    )


@claim(
    "P15",
    "Poster, Theoretical Insight",
    "With many related tasks, that error is quadratic in the noise",
)
def many_tasks(cases: int) -> Parts:
    """With many maximally related tasks, the first term of the bound tends to 0, and the error
    becomes quadratic in ‖E‖ / s_R.

    With m tasks, d₂ = m S while R stays the same. The second part takes the noise of P14. By the
    proof there, the error is at most 4 c x + 2 x² with probability 1 − δ, and c tends to 0. The test has 400 tasks.
    """
    m, rows, columns, rank, log, x = sympy.symbols("m P S R L x", positive=True)
    bound = 4 * (sympy.sqrt((rows * rank + 2 * log) / (rows * m * columns)) * x + x**2)
    yield printed(
        "the bound tends to 4 ‖E‖² / s_R²", identity(sympy.limit(bound, m, sympy.oo), 4 * x**2)
    )

    def exceeds(tasks: int) -> Iterator[bool]:
        rng = np.random.default_rng(0)
        for _ in range(2 * cases):
            matrix = _low_rank(rng, 6, 6 * tasks, 2)
            yield (
                perturbation_bound(matrix, _on_sphere(rng, matrix, 2, 0.02), 2).error > 4 * 0.02**2
            )

    yield printed(
        "with enough tasks the true error is below that",
        on_paper(steps.spherical_noise(), rarely(exceeds(400), DELTA)),
    )
    yield variant("so it is with one task", rarely(exceeds(1), DELTA))
