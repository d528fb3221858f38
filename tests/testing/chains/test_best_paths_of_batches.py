import numpy as np
import pytest
from scipy.special import log_softmax

from exactwfa.errors import InputError
from exactwfa.testing import Chain, assert_best_path, assert_close, compare

LENGTHS = [4, 1, 3]


def by_enumeration(scores, moves):
    """`moves[t]` follows time t."""
    table = scores[0]
    for row, matrix in zip(scores[1:], moves, strict=False):
        table = table[..., None] + matrix + row
    return table.max(), [int(x) for x in np.unravel_index(table.argmax(), table.shape)]


def decoded_batch(lengths, varies=False):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4, len(lengths), 3))
    moves = rng.normal(size=(3, len(lengths), 3, 3) if varies else (3, 3))
    spread = np.broadcast_to(moves, (3, len(lengths), 3, 3))
    found = [by_enumeration(scores[:n, b], spread[:, b]) for b, n in enumerate(lengths)]
    values, paths = map(list, zip(*found, strict=True))
    return Chain.crf(scores, moves, lengths=lengths), values, paths


@pytest.mark.parametrize("varies", [False, True])
def test_lists_and_padded_arrays(varies):
    chain, values, paths = decoded_batch(LENGTHS, varies)
    assert_close(values, chain.best_log_value)
    assert assert_best_path(paths, chain).verdict.tolist() == ["right"] * 3
    table = np.transpose([path + [-100] * (4 - len(path)) for path in paths])
    assert assert_best_path(table, chain).passed
    table[2, 2] = (table[2, 2] + 1) % 3
    with pytest.raises(AssertionError, match=r"sequence 2 is not the best.*position 2.*1 of 3"):
        assert_best_path(table, chain)


def test_wrong_lengths_and_layouts():
    chain, _, paths = decoded_batch(LENGTHS)
    with pytest.raises(AssertionError, match="sequence 1 has the length 2, not 1"):
        assert_best_path([paths[0], [0, 0], paths[2]], chain)
    with pytest.raises(AssertionError, match="3 sequences, not 2"):
        assert_best_path(paths[:2], chain)
    with pytest.raises(AssertionError, match=r"shape \(3, 4\), not \(4, 3\)"):
        assert_best_path(np.zeros((3, 4)), chain)
    with pytest.raises(AssertionError, match=r"shape \(5, 3\), not \(4, 3\)"):
        assert_best_path(np.zeros((5, 3)), chain)


def test_square_lists_are_ambiguous():
    chain, _, paths = decoded_batch([4] * 4)
    with pytest.raises(InputError, match="the sequences or the times"):
        assert_best_path(paths, chain)
    assert assert_best_path(np.transpose(paths), chain).passed


@pytest.mark.parametrize("given", ["log_probs", "logits"])
def test_alignments_of_a_confident_model(given):
    frames = np.array([[1, 1, 0, 1, 2], [0, 2, 2, 0, 0]]).T
    logits = (12 * np.eye(3)[frames] + np.random.default_rng(1).random((5, 2, 3))).astype("float32")
    log_probs = log_softmax(logits, axis=-1)
    table = {given: logits if given == "logits" else log_probs}
    chain = Chain.ctc(target=[[1, 1, 2], [2, 0, 0]], lengths=[5, 4], target_lengths=[3, 1], **table)
    best = np.array([log_probs[:5, 0].max(axis=-1).sum(), log_probs[:4, 1].max(axis=-1).sum()])
    assert_close(best, chain.best_log_value, dtype="float32")
    assert_close(best, chain.best_log_value, dtype="float32", bound="proven")
    assert not compare(2 * best, chain.best_log_value, dtype="float32").passed
    assert assert_best_path(frames, chain, dtype="float32").passed
    frames[3, 1] = 1
    with pytest.raises(AssertionError, match=r"sequence 1 .*cannot have 1 at position 3"):
        assert_best_path(frames, chain, dtype="float32")
