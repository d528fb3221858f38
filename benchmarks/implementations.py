"""Floating-point code as people write it: right in several styles, and wrong in many ways."""

from functools import reduce

import numpy as np

import exactwfa as ew
from exactwfa.testing import check_evaluator, check_learner, check_minimizer


def left_to_right(initial, transitions, final, word):
    for a in word:
        initial = initial @ transitions[a]
    return initial @ final


def right_to_left(initial, transitions, final, word):
    for a in reversed(word):
        final = transitions[a] @ final
    return initial @ final


def matrices_first(initial, transitions, final, word):
    identity = np.eye(len(initial), dtype=initial.dtype)
    return initial @ reduce(np.matmul, transitions[list(word)], identity) @ final


def product_tree(initial, transitions, final, word):
    def product(factors):
        half = len(factors) // 2
        return product(factors[:half]) @ product(factors[half:]) if half else factors[0]

    return product([initial, *transitions[list(word)], final])


def plain_loops(initial, transitions, final, word):
    vector, matrices = initial.tolist(), transitions.transpose(0, 2, 1).tolist()
    for a in word:
        vector = [sum(x * y for x, y in zip(vector, column, strict=True)) for column in matrices[a]]
    return sum(x * y for x, y in zip(vector, final.tolist(), strict=True))


def rescaled(initial, transitions, final, word):
    scale = 1.0
    for a in word:
        initial = initial @ transitions[a]
        if norm := abs(initial).sum():
            initial, scale = initial / norm, scale * norm
    return initial @ final * scale


def extended_precision(initial, transitions, final, word):
    return float(
        left_to_right(*(x.astype(np.longdouble) for x in (initial, transitions, final)), word)
    )


def log_sum_exp(initial, transitions, final, word):
    vector = np.log(initial)
    for a in word:
        vector = np.logaddexp.reduce(vector[:, None] + np.log(transitions[a]), axis=0)
    return np.logaddexp.reduce(vector + np.log(final))


def log_sum_exp_backward(initial, transitions, final, word):
    return log_sum_exp(final, transitions.transpose(0, 2, 1), initial, word[::-1])


def log_of_scales(initial, transitions, final, word):
    """Right unless a state falls out of range beside the others, and later matters."""
    total = initial.dtype.type(0)
    for a in word:
        initial = initial @ transitions[a]
        if not (norm := abs(initial).sum()):
            return -np.inf
        initial, total = initial / norm, total + np.log(norm)
    return total + np.log(initial @ final)


def parallel_scan(initial, transitions, final, word):
    """Neighbours are paired, level after level."""
    matrices = transitions[list(word)]
    while len(matrices) > 1:
        even = len(matrices) // 2 * 2
        matrices = np.concatenate([matrices[:even:2] @ matrices[1:even:2], matrices[even:]])
    return initial @ matrices[0] @ final if word else initial @ final


def with_step(step):
    def evaluator(initial, transitions, final, word):
        for a in word:
            initial = step(initial, transitions[a])
        return initial @ final

    return evaluator


def with_arguments(change):
    return lambda *arguments: left_to_right(*change(*arguments))


def with_result(change):
    return lambda *arguments: change(left_to_right(*arguments))


def in_place(initial, transitions, final, word):
    for a in word:
        initial[:] = initial @ transitions[a]
    return initial @ final


def cached_by_word():
    known = {}
    return lambda *arguments: known.setdefault(arguments[3], left_to_right(*arguments))


def stops_early(initial, transitions, final, word):
    for a in word:
        if np.allclose(initial := initial @ transitions[a], 0, atol=1e-100):
            return 0.0
    return initial @ final


EVALUATORS = [
    left_to_right,
    right_to_left,
    matrices_first,
    product_tree,
    plain_loops,
    rescaled,
    extended_precision,
    parallel_scan,
]
FAULTY_EVALUATORS = {
    "transposed matrices": with_step(lambda v, a: a @ v),
    "reversed word": with_arguments(lambda i, t, f, w: (i, t, f, w[::-1])),
    "swapped ends": with_arguments(lambda i, t, f, w: (f, t, i, w)),
    "last letter dropped": with_arguments(lambda i, t, f, w: (i, t, f, w[:-1])),
    "symbols counted from 1": with_arguments(lambda i, t, f, w: (i, t, f, [a - 1 for a in w])),
    "symbols in a byte": with_arguments(lambda i, t, f, w: (i, t, f, [a % 256 for a in w])),
    "symbols sorted as text": with_arguments(
        lambda i, t, f, w: (i, t[sorted(range(len(t)), key=str)], f, w)
    ),
    "words cut at 256": with_arguments(lambda i, t, f, w: (i, t, f, w[:256])),
    "at most 32 states": with_arguments(lambda i, t, f, w: (i[:32], t[:, :32, :32], f[:32], w)),
    "float32 final weights": with_arguments(
        lambda i, t, f, w: (i, t, f.astype("f").astype("d"), w)
    ),
    "weights through 12 digits": with_arguments(
        lambda i, t, f, w: (i, np.vectorize(lambda x: float(f"{x:.12g}"))(t), f, w)
    ),
    "small weights pruned": with_arguments(lambda i, t, f, w: (i, t * (abs(t) > 1e-15), f, w)),
    "one float32 step": with_step(lambda v, a: (v @ a).astype("f").astype("d")),
    "small values flushed": with_step(lambda v, a: np.where(abs(v @ a) < 1e-200, 0, v @ a)),
    "best path only": with_step(lambda v, a: (v[:, None] * a).max(axis=0)),
    "clipped": with_step(lambda v, a: np.clip(v @ a, -1e100, 1e100)),
    "absolute value": with_result(abs),
    "smoothed": with_result(lambda x: x + 1e-300),
    "subnormals flushed": with_result(lambda x: x * (abs(x) >= 2.3e-308)),
    "zero becomes NaN": with_result(lambda x: x * x / x if abs(x) < 1e-320 else x),
    "empty word is 1": lambda i, t, f, w: left_to_right(i, t, f, w) if w else 1.0,
    "changes its input": in_place,
    "cache ignores the model": cached_by_word(),
    "stops early": stops_early,
}


def reachable_basis(start, transitions, tolerance=1e-9):
    """Orthonormal rows, by Gram and Schmidt twice."""
    basis, waiting = np.zeros((0, transitions.shape[1])), list(np.atleast_2d(start))
    sizes = [np.linalg.norm(start)] * len(waiting)
    while waiting:
        vector, size = waiting.pop(0), sizes.pop(0)
        for _ in range(2):
            vector = vector - vector @ basis.T @ basis
        if (norm := np.linalg.norm(vector)) > tolerance * size:
            basis = np.vstack([basis, vector / norm])
            waiting += list(basis[-1] @ transitions)
            sizes += [np.linalg.norm(transitions)] * len(transitions)
    return basis


def restricted(initial, transitions, final, basis):
    return initial @ basis.T, basis @ transitions @ basis.T, basis @ final


def forward(initial, transitions, final, tolerance=1e-9):
    return restricted(initial, transitions, final, reachable_basis(initial, transitions, tolerance))


def backward(initial, transitions, final, tolerance=1e-9):
    basis = reachable_basis(final.T, transitions.transpose(0, 2, 1), tolerance)
    return restricted(initial, transitions, final, basis)


def orthogonal_minimizer(*arrays):
    return backward(*forward(*arrays))


def hankel_minimizer(initial, transitions, final, depth=None):
    rows, columns = [initial[None]], [final.reshape(len(final), -1)]
    for _ in range(depth or len(initial)):  # the triangular factors stand for all words of a length
        rows.append(np.linalg.qr(np.vstack(rows[-1] @ transitions), "r"))
        columns.append(np.linalg.qr(np.hstack(transitions @ columns[-1]).T, "r").T)
    left, right = np.vstack(rows), np.hstack(columns)
    u, s, vt = np.linalg.svd(left @ right, full_matrices=False)
    rank = (s > 1e-9 * s[0]).sum()
    into, out_of = right @ vt[:rank].T / s[:rank], u[:, :rank].T @ left
    return initial @ into, out_of @ transitions @ into, out_of @ final


def exact_minimizer(*arrays):
    return ew.WFA.from_floats(*arrays).minimize().to_numpy()


def then(function, change):
    return lambda *arguments: change(*function(*arguments))


MINIMIZERS = [orthogonal_minimizer, hankel_minimizer, exact_minimizer]
FAULTY_MINIMIZERS = {
    "does nothing": lambda *arrays: arrays,
    "words of up to 6 letters": lambda *arrays: hankel_minimizer(*arrays, depth=6),
    "forward only": forward,
    "backward only": backward,
    "tolerance too large": lambda *arrays: backward(*forward(*arrays, 0.1), 0.1),
    "tolerance too small": lambda *arrays: backward(*forward(*arrays, 1e-17), 1e-17),
    "left mirrored": then(orthogonal_minimizer, lambda i, t, f: (f, t.transpose(0, 2, 1), i)),
    "float32 result": then(orthogonal_minimizer, lambda *arrays: [x.astype("f") for x in arrays]),
    "rounded to 8 places": then(orthogonal_minimizer, lambda *arrays: [x.round(8) for x in arrays]),
    "ignores the third letter": lambda i, t, f: backward(
        *restricted(i, t, f, reachable_basis(i, t[np.arange(len(t)) != 2]))
    ),
    "explores one letter": lambda i, t, f: backward(
        *restricted(i, t, f, reachable_basis(i, t[:1]))
    ),
}


def spectral(flat, shifted, rank, *, row=0, column=0):
    """For a matrix or a tensor."""
    matrix = flat.reshape(len(flat), -1)
    u, s, vt = np.linalg.svd(matrix, full_matrices=False)
    u, s, v = u[:, :rank], s[:rank], vt[:rank].T
    transitions = u.T @ shifted.reshape(len(shifted), *matrix.shape) @ v / s
    return u[row], transitions, u.T @ flat[..., column]


def least_squares(flat, shifted, rank):
    v = np.linalg.svd(flat)[2][:rank].T
    inverse = np.linalg.pinv(flat @ v)
    return flat[0] @ v, inverse @ shifted @ v, inverse @ flat[:, 0]


LEARNERS = [spectral, least_squares]
FAULTY_LEARNERS = {
    "rank too low": lambda h, s, rank: spectral(h, s, max(1, rank - 1)),
    "rank too high": lambda h, s, rank: spectral(h, s, rank + 1),
    "wrong row": lambda h, s, rank: spectral(h, s, rank, row=1),
    "wrong column": lambda h, s, rank: spectral(h, s, rank, column=-1),
    "transposed block": lambda h, s, rank: spectral(h.T, s.transpose(0, 2, 1), rank),
    "letters reordered": lambda h, s, rank: spectral(h, s[::-1], rank),
    "float32 blocks": lambda h, s, rank: spectral(h.astype("f"), s.astype("f"), rank),
    "ridge": lambda h, s, rank: spectral(h + 1e-8 * np.eye(*h.shape), s, rank),
    "negative weights clipped": then(spectral, lambda i, t, f: (i, np.maximum(t, 0), f)),
}

VECTOR_VALUED = {"evaluator": left_to_right, "minimizer": orthogonal_minimizer, "learner": spectral}
FAULTY_VECTOR_VALUED = {
    "last output dropped": ("evaluator", with_result(lambda x: x[: max(1, len(x) - 1)])),
    "outputs reversed": ("evaluator", with_result(lambda x: x[::-1])),
    "first output decides": (
        "minimizer",
        lambda i, t, f: forward(
            *restricted(i, t, f, reachable_basis(f[:, 0], t.transpose(0, 2, 1)))
        ),
    ),
    "wrong flattening": ("learner", lambda h, s, rank: spectral(h, s.transpose(0, 1, 3, 2), rank)),
}

SUITES = {"evaluator": check_evaluator, "minimizer": check_minimizer, "learner": check_learner}
FAULTY = [
    *((name, check_evaluator, f, {}) for name, f in FAULTY_EVALUATORS.items()),
    ("a state underflows", check_evaluator, log_of_scales, {"log": True}),
    *((name, check_minimizer, f, {}) for name, f in FAULTY_MINIMIZERS.items()),
    *((name, check_learner, f, {}) for name, f in FAULTY_LEARNERS.items()),
    *(
        (name, SUITES[kind], f, {"vector_valued": True})
        for name, (kind, f) in FAULTY_VECTOR_VALUED.items()
    ),
]
