"""`Baseline` on code for which there is no chain. It needs the extra `sequences`."""

from functools import partial

import numpy as np

from benchmarks.habits import Trial, print_false_alarms, print_sensitivity
from exactwfa.testing import Baseline


def kalman_filter(A, Q, H, R, observations):
    """The filtered means, from a state of mean 0 and covariance Q."""
    mean = np.zeros_like(A[0])
    covariance = Q
    means = []
    for y in observations:
        gain = np.linalg.solve(H @ covariance @ H.T + R, H @ covariance).T
        means.append(mean + gain @ (y - H @ mean))
        mean = A @ means[-1]
        covariance = A @ (covariance - gain @ H @ covariance) @ A.T + Q
    return np.stack(means)


def kalman_trial(seed):
    import jax.numpy as jnp
    from dynamax.linear_gaussian_ssm import lgssm_filter
    from dynamax.linear_gaussian_ssm.inference import make_lgssm_params

    rng = np.random.default_rng(seed)
    A = 0.95 * np.linalg.qr(rng.normal(size=(4, 4)))[0]
    arrays = A, 0.3 * np.eye(4), rng.normal(size=(2, 4)), 0.7 * np.eye(2), rng.normal(size=(200, 2))
    A, Q, H, R, observations = inputs = [x.astype("float32") for x in arrays]
    model = make_lgssm_params(0 * A[0], Q, A, Q, H, R)

    def run(fault):
        moved = jnp.asarray(observations * (1 + fault))
        return np.asarray(lgssm_filter(model, moved).filtered_means)

    return Trial(Baseline(kalman_filter, *inputs), run, kalman_filter(*inputs), "float32", "steps")


def plain_gru(x, of_input, of_state):
    import torch

    state = x.new_zeros(of_state.shape[1])
    states = []
    for row in x:
        new = (of_input @ row).chunk(3)
        old = (of_state @ state).chunk(3)
        update = torch.sigmoid(new[1] + old[1])
        candidate = torch.tanh(new[2] + torch.sigmoid(new[0] + old[0]) * old[2])
        state = (1 - update) * candidate + update * state
        states.append(state)
    return torch.stack(states)


def gru_trial(seed, dtype="float32"):
    import torch

    torch.manual_seed(seed)
    layer = torch.nn.GRU(16, 32, bias=False).to(getattr(torch, dtype)).requires_grad_(False)
    x = torch.randn(100, 16).to(getattr(torch, dtype))
    inputs = x, layer.weight_ih_l0, layer.weight_hh_l0

    def run(fault):
        return layer(x * (1 + fault))[0].double().numpy()

    naive = plain_gru(*inputs).double().numpy()
    return Trial(Baseline(plain_gru, *inputs), run, naive, dtype, "steps")


def baselines(count=20):
    rows = {
        "dynamax's Kalman filter": kalman_trial,
        "PyTorch's GRU": gru_trial,
        "PyTorch's GRU in bfloat16": partial(gru_trial, dtype="bfloat16"),
    }
    print_sensitivity({title: partial(make, 0) for title, make in rows.items()})
    print_false_alarms(rows, count)


TABLES = [baselines]
