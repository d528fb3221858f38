"""Padded batches of HMMs, CRFs and CTC, against sums over all paths and plain float32 code."""

import itertools
import pickle

import mpmath
import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

import exactwfa as ew
from exactwfa.testing import Chain, assert_best_path, compare
from tests.testing.chains.helpers import assert_is_gradient, assert_near, forward_backward

LENGTHS = np.array([4, 1, 3])
IS_PADDING = np.arange(4)[:, None] >= LENGTHS
SHAPES = (2, 2), (3, 2, 2), (3, 3, 2, 2)
TARGETS = np.array([[1, 1], [-100, -1], [2, -100]])
TARGET_LENGTHS = np.array([2, 0, 1])


def crf_by_paths(scores, moves, start, end):
    moves = np.broadcast_to(moves[:, None] if moves.ndim == 3 else moves, SHAPES[-1])
    values = []
    for b, length in enumerate(LENGTHS):
        paths = np.array(list(itertools.product(range(2), repeat=length)))
        totals = scores[range(length), b, paths].sum(axis=1) + start[paths[:, 0]]
        totals += moves[np.arange(length - 1), b, paths[:, :-1], paths[:, 1:]].sum(axis=1)
        values.append(logsumexp(totals + end[paths[:, -1]]))
    return np.array(values)


def alignments(length, target):
    paths = itertools.product(range(3), repeat=length)
    return [x for x in paths if [k for k, _ in itertools.groupby(x) if k] == list(target)]


def ctc_by_paths(log_probs):
    values = []
    for b, length in enumerate(LENGTHS):
        paths = alignments(length, TARGETS[b, : TARGET_LENGTHS[b]])
        values.append(logsumexp(log_probs[range(length), b, paths].sum(axis=1)))
    return np.array(values)


def padded(table, filler=np.nan):
    table = np.array(table)
    table[IS_PADDING[-len(table) :]] = filler
    return table


def is_wrong(comparison):
    return "wrong" in np.ravel(comparison.verdict)


def assert_checks_itself(chain):
    """Each reference encloses its centre, passes it, and fails it when it is 1% off."""
    chain = pickle.loads(pickle.dumps(chain))
    gradient = chain.gradient if isinstance(chain.gradient, tuple) else [chain.gradient]
    for part in chain.log_value, chain.value, chain.log_states, chain.states, *gradient:
        values = np.asarray(part)
        lower, upper = part.bounds()
        assert np.allclose(lower, values, atol=1e-10)
        assert np.allclose(upper, values, atol=1e-10)
        assert compare(values.astype("float32"), part, dtype="float32")
        assert is_wrong(compare(values * 1.01, part, dtype="float32"))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_crf_is_the_sum_over_its_paths(rng, shape):
    scores, moves, start, end = arrays = [rng.normal(size=x) for x in ((4, 3, 2), shape, 2, 2)]
    moves = padded(moves) if len(shape) == 4 else moves
    chain = Chain.crf(padded(scores), moves, start, end, LENGTHS)
    assert_near(chain.log_value, crf_by_paths(*arrays))
    assert_is_gradient(chain.gradient, lambda *x: crf_by_paths(*x).sum(), arrays)
    assert (np.asarray(chain.log_states)[IS_PADDING] == -np.inf).all()
    assert_checks_itself(chain)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_hmm_is_the_sum_over_its_paths(rng, shape):
    arrays = [rng.uniform(0.1, 1, size=x) for x in (2, shape, (2, 3))]
    symbols = rng.integers(0, 3, (4, 3))

    def by_paths(start, moves, emission):
        return crf_by_paths(np.log(emission.T[symbols]), np.log(moves), np.log(start), 0 * start)

    chain = Chain.hmm(*arrays, padded(symbols, -1), LENGTHS)
    assert_near(chain.log_value, by_paths(*arrays))
    assert_is_gradient(chain.gradient, lambda *x: by_paths(*x).sum(), arrays)
    assert_checks_itself(chain)
    scores = padded(np.log(arrays[2].T[symbols]))
    with_scores = Chain.hmm(*arrays[:2], log_emissions=scores, lengths=LENGTHS)
    assert_near(with_scores.gradient.log_emissions, chain.marginals)


@pytest.mark.parametrize("name", ["log_probs", "logits"])
def test_ctc_is_the_sum_over_its_alignments(rng, name):
    def by_paths(table):
        return ctc_by_paths(log_softmax(table, axis=-1) if name == "logits" else table)

    table = rng.normal(size=(4, 3, 3))
    given = {name: padded(table), "lengths": LENGTHS, "target_lengths": TARGET_LENGTHS}
    chain = Chain.ctc(target=TARGETS, **given)
    assert_near(chain.log_value, by_paths(table))
    assert_is_gradient([chain.gradient], lambda x: by_paths(x).sum(), [table])
    assert_near(Chain.ctc(target=[1, 1, 2], **given).gradient, chain.gradient)
    assert_checks_itself(chain)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_the_enclosure_includes_the_log_softmax(rng, offset):
    logits = 10 * rng.normal(size=(4, 3)) + offset
    chain = Chain.ctc(logits=logits, target=[1, 2])
    with mpmath.workdps(60):
        rows = [[mpmath.exp(x) for x in row] for row in logits]
        softmax = np.array([[x / sum(row) for x in row] for row in rows])
        weights = {x: softmax[range(4), x].prod() for x in alignments(4, [1, 2])}
        value = sum(weights.values())
        gradient = sum(np.eye(3)[list(x)] * (w / value) for x, w in weights.items()) - softmax
        for part, true in (chain.log_value, mpmath.log(value)), (chain.gradient, gradient):
            lower, upper = part.bounds()
            assert np.all((lower.astype(object) <= true) & (true <= upper.astype(object)))
            assert np.all(upper - lower < 1e-7)


@pytest.mark.parametrize("name", ["log_probs", "logits"])
def test_a_target_that_cannot_be_aligned_spoils_nothing(rng, name):
    table = rng.normal(size=(2, 2, 3))
    chain = Chain.ctc(target=[[1, 1], [1, 2]], **{name: table})
    alone = Chain.ctc(target=[1, 2], **{name: table[:, 1]})
    assert compare([-np.inf, float(alone.log_value)], chain.log_value, dtype="float32")
    assert compare(np.inf, -chain.log_value.sum(), dtype="float32")
    assert not compare([0, float(alone.log_value)], chain.log_value, dtype="float32")
    gradient = np.stack([np.zeros((2, 3)), np.asarray(alone.gradient)], axis=1)
    assert compare(gradient, chain.gradient, dtype="float32")
    assert compare(gradient, chain.gradient, dtype="float32", bound="proven", allow_unchecked=True)
    assert is_wrong(compare(gradient + 0.1, chain.gradient, dtype="float32"))


def test_float32_code_passes_unless_a_length_is_off_by_one(rng):
    scores, moves = (rng.normal(size=x).astype("float32") for x in ((40, 2, 3, 5), (5, 5)))
    lengths = rng.integers(2, 41, (2, 3))
    chain = Chain.crf(scores, moves, lengths=lengths)
    references = chain.log_value, chain.marginals, (-chain.log_value / lengths).sum() / 6
    for fault in 0, 1:
        values, marginals = np.zeros((2, 3), "float32"), np.zeros_like(scores)
        for place in np.ndindex(2, 3):
            used = slice(lengths[place] - fault * (place == (1, 1))), *place
            _, values[place], marginals[used] = forward_backward(scores[used], moves)
        mean = (-values / lengths.astype("float32")).mean()
        for result, reference in zip((values, marginals, mean), references, strict=True):
            comparison = compare(result, reference, dtype="float32")
            assert is_wrong(comparison) if fault else comparison.passed


def test_each_sequence_has_its_own_best_alignment(rng):
    logits = rng.normal(size=(4, 3, 3))
    chain = Chain.ctc(None, TARGETS, 0, LENGTHS, TARGET_LENGTHS, logits=logits)
    best, frames = [], np.full((4, 3), -1)
    for b, length in enumerate(LENGTHS):
        paths = alignments(length, TARGETS[b, : TARGET_LENGTHS[b]])
        scores = log_softmax(logits, axis=-1)[range(length), b, paths].sum(axis=1)
        best.append(scores.max())
        frames[:length, b] = paths[scores.argmax()]
    assert compare(best, chain.best_log_value)
    assert is_wrong(compare(np.add(best, 1e-9), chain.best_log_value))
    assert_best_path(frames, chain)
    frames[0, 1] = 1
    with pytest.raises(AssertionError):
        assert_best_path(frames, chain)


def test_a_sum_of_complex_numbers():
    total = (Chain.scan(1j, [1, 1, 1]).output / [1, 2, 4]).sum()
    assert compare(1.5 + 0.75j, total, dtype="float32")
    assert is_wrong(compare(1.5 + 0.76j, total, dtype="float32"))


ZEROS = np.zeros((4, 3, 2))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Chain.crf(ZEROS, np.eye(2), lengths=[4, 4]), "the batch has the shape"),
        (lambda: Chain.crf(ZEROS, np.eye(2), lengths=[4, 5, 1]), "from 1 to 4"),
        (lambda: Chain.crf(ZEROS, np.eye(2), lengths=[4, 0, 1]), "from 1 to 4"),
        (lambda: Chain.crf(ZEROS, np.zeros((4, 2, 2))), r"or \(3, 3, 2, 2\)"),
        (lambda: Chain.crf(padded(ZEROS), np.eye(2), lengths=[4, 2, 3]), r"\[1, 1, 0\] is nan"),
        (lambda: Chain.ctc(ZEROS, [[1], [1], [-100]]), r"target\[2, 0\] is -100"),
        (lambda: Chain.ctc(ZEROS, [[1], [1], [0]]), "give target_lengths"),
        (lambda: Chain.ctc(ZEROS, [1, 1], target_lengths=[1, 1, 1]), "add up to 3"),
        (lambda: Chain.ctc(ZEROS, [1, 1, 1]), "target has the shape"),
        (lambda: Chain.ctc(ZEROS, [1], logits=ZEROS), "either log_probs or logits"),
        (lambda: Chain.ctc(logits=[[-np.inf] * 2], target=[1]), "no softmax"),
        (lambda: Chain.crf(ZEROS, np.eye(2)).log_value / [1, 2], "does not fit"),
        (lambda: Chain.crf(ZEROS, np.eye(2)).log_value / [1, 0, 2], "not zero"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ew.InputError, match=message):
        build()
