"""`Chain.linear_attention` on the code of transformers and fla-core."""

import importlib.util
import inspect
import resource
import time
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.habits import Trial, print_false_alarms, print_sensitivity
from exactwfa.testing import Chain, Precision, compare

BFLOAT16 = Precision("bfloat16", "float32", "bfloat16")


def _draw(seed, length, heads, keys, values, decay, has_beta):
    """The heads range from a long memory to a short one, as at the start of training."""
    rng = np.random.default_rng(seed)
    steps = length, heads
    q, k = rng.normal(size=(2, *steps, keys))
    arrays = {"q": q, "k": k / np.linalg.norm(k, axis=-1, keepdims=True)}
    arrays["v"] = rng.normal(size=(*steps, values))
    rates = np.exp(rng.uniform(-6, 1, heads)) * np.log1p(np.exp(rng.normal(size=steps)))
    if decay == "shared":
        arrays["log_decay"] = -rates
    if decay == "by key":
        arrays["log_decay"] = -rates[..., None] * np.arange(1, keys + 1) / 4
    if has_beta:
        arrays["beta"] = rng.random(steps)
    return {name: x.astype(np.float32) for name, x in arrays.items()}


@cache
def _naive_kernel(operator, name):
    """fla itself cannot be imported without Triton."""
    path = Path(importlib.util.find_spec("fla").submodule_search_locations[0], "ops", operator)
    spec = importlib.util.spec_from_file_location(operator, path / "naive.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name)


# Each adapter takes tensors as the chain does, and undoes its library's scaling of q or v.


def _mamba(q, k, v, log_decay):
    import torch
    from transformers.models.mamba.modeling_mamba import mamba_selective_scan

    results = []
    for head in range(q.shape[1]):
        rates = -torch.arange(1.0, q.shape[-1] + 1)[None]
        dt = -log_decay[None, None, :, head, 0]
        x = v[:, head].T[None].float() / dt
        keys, queries = k[:, head].T[None].float(), q[:, head].T[None].float()
        output, state = mamba_selective_scan(x, dt, rates, keys, queries, return_last_state=True)
        results.append((output[0].T, state[0].T))
    outputs, states = zip(*results, strict=True)
    return torch.stack(outputs, 1).to(v.dtype), torch.stack(states)


def _mamba2_chunks(q, k, v, log_decay):
    import torch
    from transformers.models.mamba2.modeling_mamba2 import mamba2_chunk_scan

    arguments = v[None], torch.ones(1, *log_decay.shape), log_decay, k[None], q[None]
    output, state = mamba2_chunk_scan(*arguments, 256, return_final_states=True)
    return output[0].to(v.dtype), state[0].mT


def _mamba2_steps(q, k, v, log_decay):
    import torch
    from transformers.models.mamba2.modeling_mamba2 import mamba2_selective_state_update

    state = torch.zeros(1, *v.shape[1:], q.shape[-1])
    outputs = []
    for query, key, value, log in zip(q, k, v, log_decay, strict=True):
        dt = torch.ones(1, *value.shape)
        rates = log[:, None, None].expand(state.shape[1:])
        arguments = value[None], dt, rates, key[None], query[None]
        outputs.append(mamba2_selective_state_update(state, *arguments)[0])
    return torch.stack(outputs), state[0].mT


def _gated_delta(name, q, k, v, log_decay, beta):
    from transformers.models.qwen3_next import modeling_qwen3_next

    kernel = inspect.unwrap(getattr(modeling_qwen3_next, f"torch_{name}_gated_delta_rule"))
    arrays = q * q.shape[-1] ** 0.5, k, v, log_decay, beta
    output, state = kernel(*(x[None] for x in arrays), output_final_state=True)
    return output[0], state[0]


def _gla(q, k, v, log_decay):
    arrays = q * q.shape[-1] ** 0.5, k, v, log_decay
    kernel = _naive_kernel("gla", "naive_recurrent_gla")
    output, state = kernel(*(x[None] for x in arrays), output_final_state=True)
    return output[0], state[0]


def _delta_chunks(q, k, v, beta):
    arrays = q * q.shape[-1] ** 0.5, k, v, beta
    kernel = _naive_kernel("delta_rule", "delta_rule_chunkwise")
    output, state = kernel(*(x.transpose(0, 1)[None].float() for x in arrays))
    return output[0].transpose(0, 1).to(v.dtype), state[0]


# The code, and the K, V, decay and beta of its inputs.
_KERNELS = {
    "Mamba": (_mamba, (16, 1, "by key", False)),
    "Mamba-2, recurrent": (_mamba2_steps, (64, 32, "shared", False)),
    "Mamba-2, chunked": (_mamba2_chunks, (64, 32, "shared", False)),
    "gated delta rule, recurrent": (partial(_gated_delta, "recurrent"), (64, 32, "shared", True)),
    "gated delta rule, chunked": (partial(_gated_delta, "chunk"), (64, 32, "shared", True)),
    "fla, gated linear attention": (_gla, (16, 32, "by key", False)),
    "fla, chunked delta rule": (_delta_chunks, (64, 32, None, True)),
}


def _tensors(arrays, operands="float32"):
    import torch

    dtypes = dict.fromkeys(arrays, getattr(torch, operands)) | {"log_decay": torch.float32}
    return {name: torch.tensor(x).to(dtypes[name]) for name, x in arrays.items()}


def _verdict(result, reference, dtype):
    found = compare(result, reference, dtype=dtype)
    return "fail" if found.n_failed else "pass" if found.passed else "inconclusive"


def attention_on_libraries(seed=0):
    import torch

    print("| Code | Operands | Output and state | Gradient | One gate from the step before |")
    print("|---|---|---|---|---|")
    for title, (kernel, kind) in _KERNELS.items():
        for operands, dtype in ("float32", "float32"), ("bfloat16", BFLOAT16):
            inputs = _tensors(_draw(seed, 320, 2, *kind), operands)
            cotangent = inputs["v"].flip(0)
            chain = Chain.linear_attention(**inputs, cotangent=cotangent)
            references = chain.output, chain.final_state
            gate = "beta" if "beta" in inputs else "log_decay"
            late = inputs | {gate: inputs[gate].roll(1, 0)}
            faulty = _verdict(kernel(**late), references, dtype)
            with torch.autograd.graph.allow_mutation_on_saved_tensors():
                results = kernel(**{name: x.requires_grad_() for name, x in inputs.items()})
                found = torch.autograd.grad(results[0], list(inputs.values()), cotangent)
            # Mamba's adapter reads one entry of each decay, so it has no gradient for the others.
            count = 3 if kernel is _mamba else len(found)
            of_gradient = _verdict(found[:count], chain.gradient[:count], dtype)
            cells = title, operands, _verdict(results, references, dtype), of_gradient, faulty
            print(f"| {' | '.join(cells)} |", flush=True)


def _trial(family, length, seed=0):
    kernel, kind = _KERNELS[f"{family}, chunked"]
    inputs = _tensors(_draw(seed, length, 2, *kind))

    def run(fault):
        return kernel(**inputs | {"log_decay": inputs["log_decay"] * (1 + fault)})[0].numpy()

    naive = _KERNELS[f"{family}, recurrent"][0](**inputs)[0].numpy()
    return Trial(Chain.linear_attention(**inputs).output, run, naive, "float32", "chunks")


_ROWS = {
    "Mamba-2, 1,024 steps": partial(_trial, "Mamba-2", 1024),
    "gated delta rule, 2,048 steps": partial(_trial, "gated delta rule", 2048),
}


def attention_sensitivity():
    print_sensitivity(_ROWS)


def attention_false_alarms():
    print_false_alarms(_ROWS, 20)


def attention_times():
    """One head of the gated delta rule, 64 by 64, on 4,096 steps. The memory is the peak so far."""
    arrays = _draw(0, 4096, 1, 64, 64, "shared", True)
    for title, pick in (
        ("output and state", lambda chain: (chain.output, chain.final_state)),
        ("with all gradients", lambda chain: (chain.output, chain.final_state, *chain.gradient)),
    ):
        results = tuple(np.float32(x) for x in pick(Chain.linear_attention(**arrays)))
        start = time.process_time()
        verdict = _verdict(results, pick(Chain.linear_attention(**arrays)), "float32")
        seconds = time.process_time() - start
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"| {title} | {verdict} | {seconds:.1f} s | {megabytes:.0f} MB |")


TABLES = [attention_on_libraries, attention_sensitivity, attention_false_alarms, attention_times]
