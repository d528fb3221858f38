"""The oracle on the scans, filters and linear systems of outside libraries.

Run `python -m benchmarks.recurrence_code`. It needs PyTorch, JAX, mambapy and transformers.

A case is a function from (seed, dtype) to arrays. Code maps those to its results by name. The
planted fault multiplies the signal, which is the last of the arrays.
"""

import time
from functools import cache, partial

import numpy as np
import scipy.signal

from benchmarks import models
from benchmarks.habits import Trial, print_false_alarms, print_sensitivity
from exactwfa.testing import Chain, compare

LENGTHS = 100, 512, 2048, 512, 10_000  # their number is coprime to that of the kinds of signal
CHANNELS = 8


def signal_of_kind(rng, seed, *shape):
    """Noise, a constant, a period of three steps, or an impulse."""
    signal = rng.normal(size=shape)
    times = np.arange(shape[0])
    if seed % 4 == 3:
        signal[1:] = 0
    return signal[[times, 0 * times, times % 3, times][seed % 4]]


def scan_case(seed, dtype, is_complex=False):
    """The decays vary, are constant, or have a period of three steps."""
    rng = np.random.default_rng(seed)
    length = LENGTHS[seed % len(LENGTHS)]
    times = np.arange(length)
    rates = np.logspace(-4, -0.3, CHANNELS) * rng.uniform(0.5, 1, (length, CHANNELS))
    a = 1 - rates[[times, 0 * times, times % 3][seed % 3]]
    b = signal_of_kind(rng, seed, length, CHANNELS)
    if is_complex:
        dtype = np.result_type(dtype, np.complex64)
        a = a * np.exp(1j * rng.random(CHANNELS))
        b = b + 1j * signal_of_kind(rng, seed, length, CHANNELS)
    return a.astype(dtype), b.astype(dtype)


def gentle_case(seed, dtype):
    """Products of these decays stay in range, so that code may divide by them."""
    a, b = scan_case(seed, dtype)
    return a[:100], b[:100]


def filter_case(seed, dtype):
    rng = np.random.default_rng(seed)
    cutoff = rng.uniform(0.1, 0.8)
    designs = [
        models.BIQUAD,
        scipy.signal.butter(4, cutoff),
        scipy.signal.butter(2, cutoff / 10, "highpass"),
        scipy.signal.cheby1(5, 1, cutoff),
        scipy.signal.iirnotch(cutoff, 30),
        (scipy.signal.firwin(31, cutoff), [1]),
        [3.7 * x for x in scipy.signal.ellip(3, 1, 40, cutoff)],
    ]
    signal = signal_of_kind(rng, seed, LENGTHS[seed % len(LENGTHS)])
    return [np.array(x, dtype) for x in (*designs[seed % len(designs)], signal)]


def system_case(seed, dtype):
    rng = np.random.default_rng(seed)
    A, B, C, D = (rng.normal(size=shape) for shape in ((6, 6), (6, 2), (3, 6), (3, 2)))
    A *= (0.5, 0.9, 0.999)[seed % 3] / abs(np.linalg.eigvals(A)).max()
    inputs = signal_of_kind(rng, seed, LENGTHS[seed % len(LENGTHS)], 2)
    return [x.astype(dtype) for x in (A, B, C, D, inputs)]


def numpy_loop(a, b):
    states = b.copy()
    for t in range(1, len(b)):
        states[t] += a[t] * states[t - 1]
    return {"states": states}


def _combine(left, right):
    return left[0] * right[0], right[0] * left[1] + right[1]


def _by_autograd(function, names, arrays, result="states"):
    import torch

    leaves = [torch.tensor(x, requires_grad=True) for x in arrays]
    values = function(*leaves)
    parts = torch.autograd.grad(values.sum().real, leaves)
    gradient = {f"gradient.{name}": x.numpy() for name, x in zip(names, parts, strict=True)}
    return {result: values.detach().numpy(), **gradient}


def torch_loop(*arrays):
    import torch

    def scan(a, b):
        states = [0 * b[0]]
        for decay, value in zip(a, b, strict=True):
            states.append(decay * states[-1] + value)
        return torch.stack(states[1:])

    return _by_autograd(scan, "ab", arrays)


def torch_doubling(*arrays):
    """Hillis and Steele's scan."""
    import torch

    def scan(a, h):
        for shift in 2 ** np.arange((len(a) - 1).bit_length()):
            h = torch.cat([h[:shift], a[shift:] * h[:-shift] + h[shift:]])
            a = torch.cat([a[:shift], a[shift:] * a[:-shift]])
        return h

    return _by_autograd(scan, "ab", arrays)


def torch_associative(a, b):
    import torch
    from torch._higher_order_ops.associative_scan import generic_associative_scan

    def combine(*leaves):
        return _combine(leaves[:2], leaves[2:])

    return {"states": generic_associative_scan(combine, [torch.tensor(a), torch.tensor(b)])[1]}


def torch_cumprod(a, b):
    import torch

    products = torch.tensor(a).cumprod(0)
    return {"states": products * (torch.tensor(b) / products).cumsum(0)}


def mambapy(*arrays):
    from mambapy.pscan import pscan

    return _by_autograd(
        lambda a, b: pscan(a[None, :, :, None], b[None, :, :, None])[0, :, :, 0], "ab", arrays
    )


@cache
def _compiled(is_tree):
    import jax

    jax.config.update("jax_enable_x64", True)

    def step(state, pair):
        state = pair[0] * state + pair[1]
        return state, state

    def scan(a, b):
        if is_tree:
            return jax.lax.associative_scan(_combine, (a, b))[1]
        return jax.lax.scan(step, 0 * b[0], (a, b))[1]

    gradient = jax.grad(lambda a, b: scan(a, b).sum().real, (0, 1))
    return jax.jit(lambda a, b: (scan(a, b), *gradient(a, b)))


def _by_jax(is_tree, a, b):
    states, of_a, of_b = map(np.asarray, _compiled(is_tree)(a, b))
    return {"states": states, "gradient.a": of_a.conj(), "gradient.b": of_b.conj()}


def lfilter(b, a, x):
    of_x = scipy.signal.lfilter(b, a, np.ones_like(x))[::-1]
    return {"output": scipy.signal.lfilter(b, a, x), "gradient.x": of_x}


def torch_direct_form(*arrays):
    import torch

    def run(b, a, x):
        padded = torch.nn.functional.pad(x, (len(b) - 1, 0))
        history = x.new_zeros(len(a) - 1)
        outputs = []
        for value in padded.unfold(0, len(b), 1) @ b.flip(0):
            outputs.append((value - a[1:] @ history) / a[0])
            history = torch.cat([outputs[-1][None], history])[:-1]
        return torch.stack(outputs)

    return _by_autograd(run, "bax", arrays, "output")


def dlsim(A, B, C, D, inputs):
    _, output, states = scipy.signal.dlsim((A, B, C, D, 1), inputs)
    return {"output": output, "states": states}


def torch_system(*arrays):
    import torch

    def run(A, B, C, D, inputs):
        state = A.new_zeros(len(A))
        outputs = []
        for u in inputs:
            outputs.append(C @ state + D @ u)
            state = A @ state + B @ u
        return torch.stack(outputs)

    return _by_autograd(run, [*"ABCD", "inputs"], arrays, "output")


def _naive_filter(b, a, x):
    y = np.convolve(b, x)[: len(x)]
    for t in range(len(x)):
        past = y[:t][::-1][: len(a) - 1]
        y[t] = (y[t] - a[1 : len(past) + 1] @ past) / a[0]
    return {"output": y}


def _reference(chain, name):
    for attribute in name.split("."):
        chain = getattr(chain, attribute)
    return chain


def _trial(builder, code, naive, method, arrays, name, where=1):
    """`where` is 1 at the entries of the signal that the fault touches."""
    *weights, signal = arrays

    def run(fault):
        faulty = signal * (1 + fault * np.asarray(where, float))
        return code(*weights, faulty.astype(signal.dtype))[name]

    reference = _reference(builder(*arrays), name)
    return Trial(reference, run, naive(*arrays)[name], signal.real.dtype.name, method)


def mamba2_trial(seed, rate=1.0, chunk=256):
    """With one state for each head and C = 1, the output is the scan of exp(dt A) and dt B x."""
    import torch
    from transformers.models.mamba2.modeling_mamba2 import mamba2_chunk_scan

    rng = np.random.default_rng(seed)
    dt = np.float32(np.logaddexp(0, rng.normal(-3, 1.5, (1024, 4, 1))))
    A = np.float32(-rate * rng.uniform(1, 16, (4, 1)))
    B = np.float32(rng.normal(size=(1024, 1, 1)))
    x = np.float32(rng.normal(size=(1024, 4, 8)))

    def run(fault):
        faulty = np.float32(x.astype(float) * (1 + fault))
        arrays = faulty[None], dt[None, ..., 0], A[:, 0], B[None], np.ones_like(B)[None]
        return mamba2_chunk_scan(*map(torch.tensor, arrays), chunk)[0].numpy()

    steps = dt.astype(float)
    reference = Chain.scan(np.exp(steps * A), steps * B * x).states
    naive = numpy_loop(np.exp(dt * A), dt * B * x)["states"]
    return Trial(reference, run, naive, "float32", "chunks")


def _long_scan(is_complex=False):
    rng = np.random.default_rng(0)
    a = 1 - np.logspace(-4, -0.3, 64) * rng.uniform(0.5, 1, (2048, 64))
    b = rng.normal(size=a.shape)
    if is_complex:
        return np.complex64(a * np.exp(1j * rng.random(64))), np.complex64(b + 1j * b[::-1])
    return np.float32(a), np.float32(b)


def _brisk_scan():
    """With decays like these, a tree errs no more than a loop, so the 2x rule can be applied."""
    rng = np.random.default_rng(0)
    return np.float32(rng.uniform(0.8, 1, (2048, 64))), np.float32(rng.normal(size=(2048, 64)))


def _biquad():
    return [np.float32(x) for x in (*models.BIQUAD, np.random.default_rng(0).normal(size=2000))]


def _decayed_tail():
    """The fault is in the last quarter of the output, long after the input has stopped."""
    a, b = (x[:200] for x in _brisk_scan())
    b[10:] = 0
    trial = _trial(Chain.scan, mambapy, numpy_loop, "tree", (a, b), "states")
    states = trial.run(0)
    is_late = np.arange(200)[:, None] >= 150
    trial.run = lambda fault: np.float32(states * (1 + fault * is_late))
    return trial


def _quiet_channel():
    a, b = _brisk_scan()
    is_quiet = np.arange(64) == 40
    b[:, is_quiet] *= 1e-4
    return _trial(Chain.scan, mambapy, numpy_loop, "tree", (a, b), "states", is_quiet)


def recurrence_sensitivity():
    scan = partial(_trial, Chain.scan, mambapy, torch_loop, "tree")
    filtered = partial(_trial, Chain.filter, lfilter, _naive_filter, "steps")
    gentle = [np.float32(x) for x in (*scipy.signal.butter(2, 0.3), _biquad()[-1])]
    print_sensitivity(
        {
            "mambapy's scan, 2,048 steps": partial(scan, _brisk_scan(), "states"),
            "its gradient": partial(scan, _brisk_scan(), "gradient.a"),
            "mambapy's scan, slow decay": partial(scan, _long_scan(), "states"),
            "transformers' Mamba-2, 1,024 steps": partial(mamba2_trial, 0),
            "lfilter, poles near 1": partial(filtered, _biquad(), "output"),
            "lfilter, Butterworth": partial(filtered, gentle, "output"),
            "a decayed tail": _decayed_tail,
            "a quiet channel": _quiet_channel,
        }
    )


_complex_case = partial(scan_case, is_complex=True)
_jax_tree = partial(_by_jax, True)
_jax_loop = partial(_by_jax, False)

# The builder, the code, naive code, the method and the case.
CODE = {
    "mambapy": (Chain.scan, mambapy, _jax_loop, "tree", scan_case),
    "JAX's associative_scan": (Chain.scan, _jax_tree, _jax_loop, "tree", scan_case),
    "JAX's associative_scan, complex": (Chain.scan, _jax_tree, _jax_loop, "tree", _complex_case),
    "lax.scan": (Chain.scan, _jax_loop, torch_loop, "steps", scan_case),
    "PyTorch's loop": (Chain.scan, torch_loop, _jax_loop, "steps", scan_case),
    "PyTorch's loop, complex": (Chain.scan, torch_loop, _jax_loop, "steps", _complex_case),
    "PyTorch's associative_scan": (Chain.scan, torch_associative, numpy_loop, "tree", scan_case),
    "PyTorch's doubling": (Chain.scan, torch_doubling, _jax_loop, "tree", scan_case),
    "PyTorch's cumprod": (Chain.scan, torch_cumprod, numpy_loop, "tree", gentle_case),
    "lfilter": (Chain.filter, lfilter, torch_direct_form, "steps", filter_case),
    "PyTorch's direct form": (Chain.filter, torch_direct_form, None, "steps", filter_case),
    "dlsim": (Chain.linear_system, dlsim, None, "steps", system_case),
    "PyTorch's linear system": (Chain.linear_system, torch_system, None, "steps", system_case),
}


def _rows(title, dtype, first_seed):
    """One for each result. Code with no naive rival is its own, so it always meets the 2x rule."""
    builder, code, naive, method, case = CODE[title]

    @cache
    def computed(seed):
        arrays = case(first_seed + seed, dtype)
        results = code(*arrays)
        return builder(*arrays), results, naive(*arrays) if naive else results

    def trial(name, seed):
        chain, results, rivals = computed(seed)
        result = np.asarray(results[name])
        return Trial(_reference(chain, name), lambda _: result, rivals[name], dtype, method)

    return {f"{title}, {dtype}, {name}": partial(trial, name) for name in computed(0)[1]}


def recurrence_false_alarms(
    titles=tuple(CODE), dtypes=("float32", "float64"), count=20, first_seed=0
):
    for title in titles:
        for dtype in dtypes:
            if title != "dlsim" or dtype == "float64":  # it computes in nothing else
                print_false_alarms(_rows(title, dtype, first_seed), count)


def chunked_false_alarms(count=20):
    rows = {
        f"Mamba-2, chunks of {chunk}, decay times {rate}": partial(
            mamba2_trial, rate=rate, chunk=chunk
        )
        for chunk, rate in ((64, 1), (256, 0.01), (256, 1), (256, 10))
    }
    print_false_alarms(rows, count)


def recurrence_speed():
    print("\n| Seconds for a check in float32 | passing | failing |\n| --- | --- | --- |")
    system = system_case(12, "float32")
    for title, builder, code, arrays, name in (
        ("scan, 2,048 steps by 64", Chain.scan, numpy_loop, _long_scan(), "states"),
        ("its gradient", Chain.scan, torch_loop, _long_scan(), "gradient.a"),
        ("complex scan", Chain.scan, numpy_loop, _long_scan(is_complex=True), "states"),
        ("scan, 10,000 steps by 8", Chain.scan, numpy_loop, scan_case(24, "float32"), "states"),
        ("filter, 2,000 steps", Chain.filter, lfilter, _biquad(), "output"),
        ("linear system, 2,048 steps", Chain.linear_system, torch_system, system, "output"),
    ):
        result = code(*arrays)[name]
        cells = []
        for factor in 1, 1.5:
            start = time.process_time()
            compare(result * factor, _reference(builder(*arrays), name), dtype="float32")
            cells.append(f"{time.process_time() - start:.2f}")
        print(f"| {title} | {' | '.join(cells)} |")


TABLES = [recurrence_speed, recurrence_sensitivity, chunked_false_alarms, recurrence_false_alarms]
