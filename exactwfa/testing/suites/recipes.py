"""Float automata whose redundancy is exact, for the suites of minimizers and learners."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactwfa.automata.wfa import WFA
from exactwfa.errors import require_choice, to_count
from exactwfa.testing.suites.subject import Array

# In a generic automaton any one letter reaches every state, so some faults need structure.
_STRUCTURED = ("chain", "gate", "deterministic", "lexicon", "left-to-right", "idle letter")
_KINDS = ("dense", "full precision", "sparse", "positive", *_STRUCTURED)


class Recipe(NamedTuple):
    rank: int
    unreachable: int
    unobservable: int
    letters: int
    outputs: int | None
    kind: str
    difficulty: int  # 0 by default; otherwise the states fade and the values are scaled
    seed: int


def draw_recipes(
    cases: int, seed: int, vector_valued: bool, level: str, letters: int | None, most_redundant: int
) -> Iterator[Recipe]:
    """`most_redundant` limits the unreachable states, and the unobservable ones."""
    require_choice(level, ("default", "hard"), "level")
    fixed = None if letters is None else to_count(letters, "the number of letters", 1)
    rng = np.random.default_rng(to_count(seed, "a seed"))

    def between(low: int, high: int) -> int:
        return int(rng.integers(low, high + 1))

    for number in range(to_count(cases, "the number of cases", 1)):
        kind = _KINDS[number // 2 % len(_KINDS)]
        k = fixed or (between(2, 4) if kind in _STRUCTURED else between(1, 3))
        difficulty = between(1, 3) if level == "hard" and number % 2 else 0
        rank = between(0 if difficulty else 1, min(2 + number // 8, 3 if k == 1 else 7))
        if kind == "chain":  # deep: short words do not reach its states
            rank = between(4, 9)
        most = min(most_redundant, 1 if k == 1 or kind in _STRUCTURED else 2)
        redundant = between(0 if rank else min(most, 1), most), between(0, most)
        outputs = between(1, 3) if vector_valued else None
        yield Recipe(rank, *redundant, k, outputs, kind, difficulty, between(0, 2**32))
    if most_redundant:  # the plainest zero function: all final weights are zero
        yield Recipe(0, 0, 1, k, outputs, "simple", 0, 0)


def smaller_recipes(recipe: Recipe, least_letters: int) -> Iterator[Recipe]:
    least = {"rank": 1, "unreachable": 0, "unobservable": 0}
    least |= {"letters": least_letters, "outputs": 1, "difficulty": 0}
    for seed in (recipe.seed, 0, 1):
        for name, floor in least.items():
            size = getattr(recipe, name) or 0
            smaller = recipe._replace(**{name: size - 1}, seed=seed)  # type: ignore[arg-type]
            has_states = smaller.rank + smaller.unreachable + smaller.unobservable > 0
            has_few_states = smaller.rank <= 3 and max(smaller[1:3]) <= 1
            can_be_drawn = has_states and (smaller.letters > 1 or has_few_states)
            if size > floor and can_be_drawn and (smaller.rank or smaller.difficulty):
                yield smaller
        if recipe.kind != "simple" and recipe.rank <= 3:
            yield recipe._replace(kind="simple", seed=seed)


def realized(recipe: Recipe, rng: np.random.Generator) -> tuple[Recipe, list[Array], WFA]:
    """The recipe that was met, which may be smaller, with its arrays and their exact automaton."""
    attempts = 0
    while True:
        if (attempts := attempts + 1) % 40 == 0:  # some large kinds are rarely well conditioned
            largest = max(recipe._fields[:3], key=recipe._asdict().__getitem__)
            size = max(1, getattr(recipe, largest) - 1)
            recipe = recipe._replace(**{largest: size})  # type: ignore[arg-type]
        if _is_well_conditioned(arrays := _drawn(recipe, rng), recipe):
            arrays = _made_harder(arrays, recipe, rng)
            if (f := WFA.from_floats(*arrays)).rank() == recipe.rank:
                return recipe, arrays, f


def _drawn(recipe: Recipe, rng: np.random.Generator) -> list[Array]:
    """Kalman's block form, hidden by a change of basis that float64 carries out exactly."""
    low, high = recipe.unreachable, recipe.unreachable + recipe.rank
    n, k = high + recipe.unobservable, recipe.letters
    part = (np.arange(n) >= low).astype(int) + (np.arange(n) >= high)
    arcs = np.broadcast_to(part[:, None] <= part, (k, n, n))
    masks = part > 0, arcs, np.tile(part < 2, (recipe.outputs or 1, 1)).T
    arrays = [rng.uniform(0.25, 1, x.shape) * rng.choice([-1, 1], x.shape) * x for x in masks]
    if recipe.kind == "positive":  # squares, or every row would be nearly the same
        arrays = [x * x for x in arrays]
    if recipe.kind in ("sparse", "positive"):
        arrays = [x * (rng.random(x.shape) < 0.6) for x in arrays]
    initial, transitions, final = arrays
    if recipe.kind in _STRUCTURED and recipe.rank:
        core = slice(low, high)
        _give_structure(recipe.kind, initial[core], transitions[:, core, core], final[core], rng)
    # Square-summable, for the sake of methods that use Gramians, but fading slowly.
    radius = abs(np.linalg.eigvals(sum(np.kron(a, a) for a in transitions))).max()
    arrays = [initial, transitions * 0.85 / np.sqrt(max(radius, 0.2)), final]
    if recipe.kind != "full precision":
        grid = 4 if recipe.kind == "simple" else 2.0**40
        arrays = [np.trunc(x * grid) / grid for x in arrays]
    initial, transitions, final = arrays
    for _ in range(n if n > 1 and recipe.kind in ("dense", "simple") else 0):
        (i, j), sign = rng.choice(n, 2, replace=False), rng.choice([-1, 1])
        initial[j] += sign * initial[i]
        transitions[:, :, j] += sign * transitions[:, :, i]
        transitions[:, i, :] -= sign * transitions[:, j, :]
        final[i] -= sign * final[j]
    order = rng.permutation(n)
    final = final[order] if recipe.outputs else final[order, 0]
    return [x + 0.0 for x in (initial[order], transitions[:, order][:, :, order], final)]


def _give_structure(
    kind: str, initial: Array, transitions: Array, final: Array, rng: np.random.Generator
) -> None:
    """In place, on the states that the minimal automaton keeps."""
    k, n, _ = transitions.shape
    states, letter = np.arange(n), rng.integers(k)
    if kind == "idle letter":  # one letter does nothing, ends every path, or acts as another does
        transitions[letter] = rng.choice([np.eye(n), np.zeros((n, n)), transitions[letter - 1]])
        return
    if kind == "gate":  # only one letter leads from the first half of the states to the second
        half = (n + 1) // 2
        transitions[:, half:, :half] = transitions[np.arange(k) != letter, :half, half:] = 0
        initial[half:] = final[: n // 2] = 0
        return
    initial[1:] = 0
    if kind == "left-to-right":
        transitions[:] = abs(np.triu(np.tril(transitions, 1))) * (rng.random((k, n, n)) < 0.7)
        return
    transitions[:] = 0
    if kind == "chain":
        transitions[rng.integers(0, k, n), states, np.roll(states, -1)] = rng.uniform(0.8, 1, n)
        final[:-1] = 0
        return
    letters, sources = np.indices((k, n - (kind == "lexicon")))
    targets = rng.integers(sources + 1 if kind == "lexicon" else np.zeros_like(sources), n)
    transitions[letters, sources, targets] = rng.uniform(0.8, 1, targets.shape)


def _is_well_conditioned(arrays: list[Array], recipe: Recipe) -> bool:
    """Each space that an algorithm may compute has a clear dimension and basis of words."""
    initial, transitions, final = arrays
    forward = _vectors(initial[None], transitions)
    backward = _vectors(final.reshape(len(final), -1).T, transitions.transpose(0, 2, 1))
    for matrix, dimension in (
        (forward, recipe.rank + recipe.unobservable),
        (backward, recipe.rank + recipe.unreachable),
        (forward @ backward.T, recipe.rank),
        (backward @ forward.T, recipe.rank),
    ):
        chosen = _earliest_rows(matrix)
        if len(chosen) != dimension:
            return False
        least = np.linalg.svd(chosen, compute_uv=False).min(initial=1)
        if not least > max(float(np.linalg.norm(matrix, 2)), 1) / 500:
            return False
    return True


def _earliest_rows(matrix: Array) -> Array:
    rest = matrix.copy()
    chosen: list[int] = []
    while len(chosen) < matrix.shape[1] and (norms := np.linalg.norm(rest, axis=1)).max() > 1e-12:
        chosen.append(first := int((norms > 1e-12).argmax()))
        direction = rest[first] / norms[first]
        rest -= np.outer(rest @ direction, direction)
    return matrix[chosen]


def _vectors(start: Array, transitions: Array) -> Array:
    levels = [start]
    n = start.shape[1]
    while len(levels) < n or sum(map(len, levels)) < 3 * n * len(start):
        level = np.concatenate(levels[-1] @ transitions)
        if len(level) > 3 * n:
            level = level[np.argsort(-abs(level).sum(axis=1))[: 3 * n]]
        levels.append(level)
    return np.concatenate(levels)


def _made_harder(arrays: list[Array], recipe: Recipe, rng: np.random.Generator) -> list[Array]:
    """Powers of two keep the redundancy exact."""
    if not recipe.difficulty:
        return arrays
    initial, transitions, final = arrays
    fade = 2.0 ** -(recipe.difficulty * (2 if recipe.rank < 5 and recipe.letters > 1 else 1))
    scale = 2.0 ** rng.choice([-200, -40, 0, 40, 200])
    return [initial * scale, transitions * fade, final]
