import numpy as np
import pytest
from hypothesis import given, settings

import exactwfa as ew
from benchmarks import implementations as code
from exactwfa.learning import compare_learner, spectral_algorithm
from exactwfa.testing import check_learner, strategies
from tests.cases import dense


def blocks(f, prefixes, suffixes):
    block = ew.hankel(f, prefixes, suffixes)
    shape = (len(prefixes), f.n_outputs, len(suffixes))
    return block.tensor(), np.reshape([block.shifted(a) for a in f.alphabet], (-1, *shape))


@settings(max_examples=20)
@given(strategies.related_tasks(max_own=1, alphabet=range(2)))
def test_each_arithmetic_recovers_the_tasks(related):
    joint = ew.stack(related.tasks)
    arrays = blocks(joint, *ew.complete_basis(joint, per_output=True))
    ranks = [f.rank() for f in related.tasks]
    exact = spectral_algorithm(*arrays, related.joint_rank, ranks, precision="exact")
    assert exact.joint == joint
    assert exact.models == related.tasks
    assert [f.n_states for f in exact.models] == ranks
    for precision, tolerance in (("float64", 1e-5), (300, 1e-75)):
        result = spectral_algorithm(*arrays, related.joint_rank, ranks, precision=precision)
        assert ew.l2_distance(result.models[-1], related.tasks[-1], max_length=4) < tolerance


def test_exact_arithmetic_refuses_what_the_blocks_cannot_give():
    joint = ew.stack([ew.count("a", "ab"), ew.count("b", "ab"), ew.constant(1, "ab")])
    arrays = blocks(joint, ["", "a", "b"], [""])
    assert spectral_algorithm(*arrays, 3, precision="exact", alphabet="ab").joint == joint
    for arguments, message in (
        ((2,), "exact rank is 3"),
        ((3, [2, 2, 1]), "cannot have the rank 2"),
        ((3, [1, 1, 1]), "not complete"),
    ):
        with pytest.raises(ew.InputError, match=message):
            spectral_algorithm(*arrays, *arguments, precision="exact")
    with pytest.raises(ew.InputError, match="not complete"):
        spectral_algorithm(*blocks(ew.count("a", "a"), ["", "a"], [""]), 1, precision="exact")


@pytest.mark.parametrize("vector_valued", [False, True])
@pytest.mark.parametrize("level", ["default", "hard"])
def test_our_learner_passes_the_oracle(vector_valued, level):
    def learner(*arguments):
        return spectral_algorithm(*arguments).joint.to_numpy()

    assert check_learner(learner, vector_valued=vector_valued, level=level) is None


def test_the_reference_judges_a_learner_on_noisy_blocks():
    words = ew.words_up_to("ab", 2)
    flat, shifted = ew.hankel(dense(3, 0) / 50, words, words).to_numpy()
    flat += np.random.default_rng(0).normal(size=flat.shape) * 1e-3
    right = compare_learner(flat, shifted, code.least_squares(flat, shifted, 3), max_length=2)
    wrong = compare_learner(
        flat, shifted, code.spectral(flat.astype("f"), shifted, 3), max_length=2
    )
    assert right.is_well_defined
    assert right.distance < 1e-11 < 1e-8 < wrong.distance


def test_a_tie_of_singular_values_leaves_the_result_undefined():
    tie = np.eye(2), np.ones((1, 2, 2))
    assert not compare_learner(*tie, code.spectral(*tie, 1)).is_well_defined
