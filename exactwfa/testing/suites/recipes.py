"""Float automata whose redundancy is exact, for the suites of minimizers and learners."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactwfa.automata.wfa import WFA
from exactwfa.errors import require_choice, to_count
from exactwfa.testing.redundancy import KalmanForm, disguise
from exactwfa.testing.suites.subject import Array

# In a generic automaton any one letter reaches every state, so some faults need structure.
_STRUCTURED = ("chain", "gate", "deterministic", "lexicon", "left-to-right", "idle letter")
_KINDS = ("dense", "full precision", "sparse", "positive", *_STRUCTURED)

_ATTEMPTS_PER_SIZE = 40  # some large kinds are rarely well conditioned, and are then made smaller
_MOST_CONDITION = 500  # so that any sensible threshold finds the rank
_NOISE = 1e-12  # a residual below this is rounding error
_RADIUS = 0.85  # below 1 for methods that use Gramians, but near it so that values fade slowly
_FINE_GRID = 2.0**40  # leaves 13 bits of a double free, so that shears are exact
_SIMPLE_GRID = 4  # quarters are easy to read in a report
_SMALL_RANK = 3  # one letter, or weights in quarters, seldom give a well-conditioned higher rank


class Recipe(NamedTuple):
    rank: int
    unreachable: int
    unobservable: int
    letters: int
    outputs: int | None
    kind: str
    difficulty: int  # 0 by default; otherwise the states fade and the values are scaled
    seed: int

    @property
    def form(self) -> KalmanForm:
        return KalmanForm(self.unreachable, self.rank, self.unobservable)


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
        most_rank = min(2 + number // 8, _SMALL_RANK if k == 1 else 7)  # small cases come first
        rank = between(0 if difficulty else 1, most_rank)
        if kind == "chain":  # deep: short words do not reach its states
            rank = between(4, 9)
        most = min(most_redundant, 1 if k == 1 or kind in _STRUCTURED else 2)
        unreachable = between(0 if rank else min(most, 1), most)
        unobservable = between(0, most)
        outputs = between(1, 3) if vector_valued else None
        own_seed = between(0, 2**32)
        yield Recipe(rank, unreachable, unobservable, k, outputs, kind, difficulty, own_seed)
    if most_redundant:  # the plainest zero function: all final weights are zero
        yield Recipe(0, 0, 1, k, outputs, "simple", 0, 0)


def smaller_recipes(recipe: Recipe, least_letters: int) -> Iterator[Recipe]:
    least = {"rank": 1, "unreachable": 0, "unobservable": 0}
    least |= {"letters": least_letters, "outputs": 1, "difficulty": 0}
    # A smaller recipe draws other weights, which may miss the fault. So each gets three tries.
    for seed in (recipe.seed, 0, 1):
        for name, floor in least.items():
            size = getattr(recipe, name) or 0
            smaller = recipe._replace(**{name: size - 1}, seed=seed)  # type: ignore[arg-type]
            has_states = smaller.form.n_states > 0
            redundant = max(smaller.unreachable, smaller.unobservable)
            has_few_states = smaller.rank <= _SMALL_RANK and redundant <= 1
            can_be_drawn = has_states and (smaller.letters > 1 or has_few_states)
            if size > floor and can_be_drawn and (smaller.rank or smaller.difficulty):
                yield smaller
        if recipe.kind != "simple" and recipe.rank <= _SMALL_RANK:
            yield recipe._replace(kind="simple", seed=seed)


def realized(recipe: Recipe, rng: np.random.Generator) -> tuple[Recipe, list[Array], WFA]:
    """The recipe that was met, which may be smaller, with its arrays and their exact automaton."""
    attempts = 0
    while True:
        attempts += 1
        if attempts % _ATTEMPTS_PER_SIZE == 0:
            largest = max(("rank", "unreachable", "unobservable"), key=recipe._asdict().__getitem__)
            size = max(1, getattr(recipe, largest) - 1)
            recipe = recipe._replace(**{largest: size})  # type: ignore[arg-type]
        arrays = _drawn(recipe, rng)
        if _is_well_conditioned(arrays, recipe):
            arrays = _made_harder(arrays, recipe, rng)
            f = WFA.from_floats(*arrays)
            if f.rank() == recipe.rank:
                return recipe, arrays, f


def _drawn(recipe: Recipe, rng: np.random.Generator) -> list[Array]:
    """Kalman's block form, hidden by a change of basis that float64 carries out exactly."""
    n = recipe.form.n_states
    masks = recipe.form.masks(recipe.letters, recipe.outputs or 1)
    arrays = [rng.uniform(0.25, 1, x.shape) * rng.choice([-1, 1], x.shape) * x for x in masks]
    if recipe.kind == "positive":  # squares, or every row would be nearly the same
        arrays = [x * x for x in arrays]
    if recipe.kind in ("sparse", "positive"):
        arrays = [x * (rng.random(x.shape) < 0.6) for x in arrays]
    initial, transitions, final = arrays
    if recipe.kind in _STRUCTURED and recipe.rank:
        core = recipe.form.core
        _give_structure(recipe.kind, initial[core], transitions[:, core, core], final[core], rng)
    # The values are square-summable if this spectral radius is below 1.
    radius = abs(np.linalg.eigvals(sum(np.kron(a, a) for a in transitions))).max()
    arrays = [initial, transitions * _RADIUS / np.sqrt(max(radius, 0.2)), final]
    if recipe.kind != "full precision":
        grid = _SIMPLE_GRID if recipe.kind == "simple" else _FINE_GRID
        arrays = [np.trunc(x * grid) / grid for x in arrays]
    if n > 1 and recipe.kind in ("dense", "simple"):  # the other kinds would lose their nature
        shears = []
        for _ in range(n):
            i, j = rng.choice(n, 2, replace=False)
            shears.append((i, j, rng.choice([-1, 1])))
        disguise(arrays, shears)
    initial, transitions, final = arrays
    order = rng.permutation(n)
    final = final[order] if recipe.outputs else final[order, 0]
    # Adding zero turns -0.0 into 0.0.
    return [x + 0.0 for x in (initial[order], transitions[:, order][:, :, order], final)]


def _give_structure(
    kind: str, initial: Array, transitions: Array, final: Array, rng: np.random.Generator
) -> None:
    """In place, on the states that the minimal automaton keeps."""
    k, n, _ = transitions.shape
    states = np.arange(n)
    letter = rng.integers(k)
    if kind == "idle letter":  # one letter does nothing, ends every path, or acts as another does
        transitions[letter] = rng.choice([np.eye(n), np.zeros((n, n)), transitions[letter - 1]])
        return
    if kind == "gate":  # only one letter leads from the first half of the states to the second
        half = (n + 1) // 2
        transitions[:, half:, :half] = 0
        transitions[np.arange(k) != letter, :half, half:] = 0
        initial[half:] = 0
        final[: n // 2] = 0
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
    # One arc for each state and letter. In a lexicon they lead forward, so the last state has none.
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
        if not least > max(float(np.linalg.norm(matrix, 2)), 1) / _MOST_CONDITION:
            return False
    return True


def _earliest_rows(matrix: Array) -> Array:
    """The rows that a greedy search for a basis would keep, by Gram and Schmidt."""
    rest = matrix.copy()
    chosen: list[int] = []
    while len(chosen) < matrix.shape[1]:
        norms = np.linalg.norm(rest, axis=1)
        is_new = norms > _NOISE
        if not is_new.any():
            break
        first = int(is_new.argmax())
        chosen.append(first)
        direction = rest[first] / norms[first]
        rest -= np.outer(rest @ direction, direction)
    return matrix[chosen]


def _vectors(start: Array, transitions: Array) -> Array:
    """The vectors of words, length by length. Each length keeps only its largest ones."""
    levels = [start]
    n = start.shape[1]
    most = 3 * n  # more than can be independent, and few enough to stay quick
    while len(levels) < n or sum(map(len, levels)) < most * len(start):
        level = np.concatenate(levels[-1] @ transitions)
        if len(level) > most:
            level = level[np.argsort(-abs(level).sum(axis=1))[:most]]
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
