"""The oracle on outside code that starts from a state and hands one on. It needs PyTorch.

A case is a function from (seed, dtype) to arrays, the last of which is the initial state. Code maps
those to its results by name.
"""

import time
from collections import Counter
from functools import partial
from operator import attrgetter

import numpy as np
import scipy.signal

from benchmarks import recurrence_code
from exactwfa.testing import Chain, Precision, compare

LENGTHS = 64, 256, 1000  # their number is coprime to that of the kinds of signal


def _stream(rng, seed, dtype, *channels):
    """A piece that sets the state, and the piece that follows it."""
    length = LENGTHS[seed % len(LENGTHS)]
    signal = recurrence_code.signal_of_kind(rng, seed, 50 + length, *channels).astype(dtype)
    return signal[:50], signal[50:]


def sections_case(order, seed, dtype):
    rng = np.random.default_rng(seed)
    cutoff = rng.uniform(0.05, 0.6)
    butter = partial(scipy.signal.butter, order, cutoff)
    ellip = partial(scipy.signal.ellip, order, 1, 80, cutoff)
    designs = butter, ellip, partial(butter, "highpass"), ellip, butter
    sos = designs[seed % len(designs)](output="sos").astype(dtype)
    before, x = _stream(rng, seed, dtype)
    return sos, x, sosfilt(sos, before, np.zeros((len(sos), 2), dtype))["final_state"]


def filter_case(seed, dtype):
    b, a, _ = recurrence_code.filter_case(seed, dtype)
    before, x = _stream(np.random.default_rng(seed), seed, dtype, 2)
    rest = np.zeros((max(len(a), len(b)) - 1, 2), dtype)
    return b, a, x, lfilter(b, a, before, rest)["final_state"]


def system_case(seed, dtype, is_complex=False, is_diagonal=False):
    rng = np.random.default_rng(seed)
    shapes = (6, 6), (6, 2), (3, 6), (3, 2), (6,)
    arrays = [rng.normal(size=shape) for shape in shapes]
    if is_complex:
        arrays = [x + 1j * rng.normal(size=x.shape) for x in arrays]
    A, B, C, D, initial = arrays
    if is_diagonal:
        A = np.diag(np.exp(-np.logspace(-3, -1, 6) + 1j * rng.random(6)))
    A *= (0.5, 0.9, 0.99, 0.999, 0.95)[seed % 5] / abs(np.linalg.eigvals(A)).max()
    _, inputs = _stream(rng, seed, dtype, 2)
    kind = np.result_type(dtype, np.complex64) if is_complex else dtype
    return [x.astype(kind) for x in (A, B, C, D, inputs, initial)]


def scan_case(seed, dtype):
    a, b = (x[: LENGTHS[-1]] for x in recurrence_code.scan_case(seed, dtype, seed % 7 < 3))
    return a, b, (10 * np.random.default_rng(seed).normal(size=b.shape[1])).astype(b.dtype)


def sosfilt(sos, x, zi):
    output, delays = scipy.signal.sosfilt(sos, x, 0, zi)
    return {"output": output, "final_state": delays}


def lfilter(b, a, x, zi):
    output, delays = scipy.signal.lfilter(b, a, x, 0, zi)
    return {"output": output, "final_state": delays}


def dlsim(A, B, C, D, inputs, initial):
    _, output, states = scipy.signal.dlsim((A, B, C, D, 1), inputs, x0=initial)
    return {"output": output, "states": states}


def _by_autograd(step, names, *arrays):
    """`step` maps the weights, one input and the state to one output and the next state."""
    import torch

    leaves = [torch.tensor(x, requires_grad=True) for x in arrays]
    *weights, signal, state = leaves
    outputs = []
    for t, value in enumerate(signal):
        output, state = step(t, *weights, value, state)
        outputs.append(output)
    output = torch.stack(outputs)
    parts = torch.autograd.grad(output.sum().real, leaves)
    results = {f"gradient.{name}": x for name, x in zip(names, parts, strict=True)}
    results |= {"output": output, "final_state": state}
    return {name: x.detach().resolve_conj().numpy() for name, x in results.items()}


def _scan_step(t, a, value, state):
    state = a[t] * state + value
    return state, state


def _system_step(t, A, B, C, D, u, state):
    return C @ state + D @ u, A @ state + B @ u


def _sections_step(t, sos, value, state):
    import torch

    delays = []
    for row, (first, second) in zip(sos / sos[:, 3:4], state, strict=True):
        b0, b1, b2, _, a1, a2 = row
        y = b0 * value + first
        delays.append((b1 * value - a1 * y + second, b2 * value - a2 * y))
        value = y
    return value, torch.stack([torch.stack(pair) for pair in delays])


torch_scan = partial(_by_autograd, _scan_step, ["a", "b", "initial"])
torch_system = partial(_by_autograd, _system_step, [*"ABCD", "inputs", "initial"])
torch_sections = partial(_by_autograd, _sections_step, ["sos", "x", "zi"])
_dense_case = partial(system_case, is_complex=True)
_diagonal_case = partial(_dense_case, is_diagonal=True)

# The builder, the code and the case.
CODE = {
    "sosfilt, order 8": (Chain.sections, sosfilt, partial(sections_case, 8)),
    "sosfilt, order 16": (Chain.sections, sosfilt, partial(sections_case, 16)),
    "lfilter": (Chain.filter, lfilter, filter_case),
    "dlsim": (Chain.linear_system, dlsim, system_case),
    "PyTorch's sections": (Chain.sections, torch_sections, partial(sections_case, 4)),
    "PyTorch's scan": (Chain.scan, torch_scan, scan_case),
    "PyTorch's complex diagonal system": (Chain.linear_system, torch_system, _diagonal_case),
    "PyTorch's complex dense system": (Chain.linear_system, torch_system, _dense_case),
}


def _in_bfloat16(array):
    import torch

    if array.dtype.kind == "c":
        return _in_bfloat16(array.real) + 1j * _in_bfloat16(array.imag)
    return torch.tensor(array).bfloat16().float().numpy()


def _verdict(result, reference, dtype):
    found = compare(result, reference, dtype=dtype)
    if found.n_failed:
        return "fail"
    return "pass" if found.passed else "inconclusive"


def streaming_verdicts(titles=tuple(CODE), dtype="float32", count=12, faults=3):
    """With bfloat16, the inputs are rounded to it, and the code computes in float32.

    The planted fault shifts the initial state by one place. It is tried on the first few inputs,
    since a failing check also computes the proven bound.
    """
    print(f"\n| {count} inputs, {dtype} | fail | inconclusive | faults missed | seconds a check |")
    print("| --- | --- | --- | --- | --- |")
    for title in titles:
        builder, code, case = CODE[title]
        kind = "float64" if code is dlsim else dtype  # dlsim computes in nothing else
        precision = Precision(kind, "float32") if kind == "bfloat16" else kind
        verdicts = {"pass": Counter(), "fail": Counter(), "inconclusive": Counter()}
        missed = []
        seconds = 0.0
        for seed in range(count):
            arrays = case(seed, "float32" if kind == "bfloat16" else kind)
            if kind == "bfloat16":
                arrays = [_in_bfloat16(x) for x in arrays]
            results = code(*arrays)
            start = time.process_time()
            chain = builder(*arrays)
            for name, result in results.items():
                verdicts[_verdict(result, attrgetter(name)(chain), precision)][name] += 1
            seconds += time.process_time() - start
            if seed >= faults:
                continue
            *others, state = arrays
            faulty = code(*others, np.roll(state, 1, axis=0))["output"]
            if not np.array_equal(faulty, results["output"]):
                missed.append(_verdict(faulty, chain.output, precision) != "fail")
        cells = [dict(verdicts[x]) or 0 for x in ("fail", "inconclusive")]
        cells += [f"{sum(missed)} of {len(missed)}", f"{seconds / count:.2f}"]
        print(f"| {title} | {' | '.join(map(str, cells))} |", flush=True)


TABLES = [streaming_verdicts]
