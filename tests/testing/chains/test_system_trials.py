import numpy as np
import pytest

from exactwfa.testing import Chain, compare


def simulate(A, B, C, D, inputs):
    states = np.zeros((len(inputs), len(A)), A.dtype)
    for t in range(1, len(inputs)):
        states[t] = A @ states[t - 1] + B @ inputs[t - 1]
    return states, states @ C.T + inputs @ D.T


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("period", [200, 1, 3])
def test_correct_code_passes_and_a_small_fault_fails(rng, period, dtype):
    A, B, C, D = (rng.normal(size=shape) for shape in ((4, 4), (4, 2), (3, 4), (3, 2)))
    A *= 0.9 / abs(np.linalg.eigvals(A)).max()
    u = np.resize(rng.normal(size=(period, 2)), (200, 2))
    A, B, C, D, u, weights = (x.astype(dtype) for x in (A, B, C, D, u, rng.random((200, 3))))
    chain = Chain.linear_system(A, B, C, D, u, cotangent=weights)
    x, y = simulate(A, B, C, D, u)
    adjoints, of_u = (z[::-1] for z in simulate(A.T, C.T, B.T, D.T, weights[::-1]))
    results = x, y, adjoints.T @ x, adjoints.T @ u, weights.T @ x, weights.T @ u, of_u
    references = chain.states, chain.output, *chain.gradient
    for result, reference in zip(results, references, strict=True):
        assert compare(result, reference, dtype=dtype)
        faulty = result * (1 + 300 * np.finfo(dtype).eps)
        assert compare(faulty, reference, dtype=dtype, method="steps").n_failed


def test_powers_of_the_matrix_err_as_a_tree_does(rng):
    A = np.float32(0.9999 * np.array([[0.8, -0.6], [0.6, 0.8]]))
    u = np.float32(rng.normal(size=(4096, 2)))
    states = u.copy()
    power = A.T
    for shift in 2 ** np.arange(12):
        states[shift:] += states[:-shift] @ power
        power = power @ power
    identity = np.eye(2)
    reference = Chain.linear_system(A, identity, identity, identity, u).states[1:]
    assert compare(states[:-1], reference, dtype="float32", method="tree")
    assert 'method="tree"' in str(compare(states[:-1], reference, dtype="float32", method="steps"))
    assert compare(states[:-1], reference, dtype="float32")
