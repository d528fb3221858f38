"""The oracle on outside libraries: `pip install ".[sequences]"`, then `python -m benchmarks ...`.

Each trial gives a reference, a function that runs the library, and inputs. The planted fault is a
small change to the inputs that the library gets.
"""

import warnings

import numpy as np
import scipy.signal

from benchmarks import models
from benchmarks.timing import best, heading, row, seconds
from exactwfa import from_hmm
from exactwfa.testing import Chain, compare


def _hmm(dtype, n=45, length=1000):
    arrays = [x.astype(dtype) for x in models.hmm_parameters(n, 20)]
    return *arrays, np.random.default_rng(0).integers(0, 20, length)


def _crf(dtype, length=128):
    rng = np.random.default_rng(0)
    scores, moves = 2 * rng.normal(size=(length, 37)), rng.normal(size=(37, 37))
    moves[rng.random(moves.shape) < 0.3] = scores[5, 1:] = -1e4
    return scores.astype(dtype), moves.astype(dtype)


def _ctc(dtype, length=400):
    rng = np.random.default_rng(0)
    log_probs = scipy.special.log_softmax(rng.normal(size=(length, 80)), axis=1)
    return log_probs.astype(dtype), rng.integers(1, 80, 80)


def _scan(dtype, length=2048, is_complex=False):
    rng = np.random.default_rng(0)
    a = 1 - np.logspace(-4, -0.3, 64) * rng.uniform(0.5, 1, (length, 64))
    b = rng.normal(size=(length, 64))
    if not is_complex:
        return a.astype(dtype), b.astype(dtype)
    dtype = np.result_type(dtype, np.complex64)
    return (a * np.exp(1j * rng.random(64))).astype(dtype), (b + 1j * b[::-1]).astype(dtype)


def _filter(dtype):
    signal = np.random.default_rng(0).normal(size=2000)
    return (*(np.array(x, dtype) for x in (*models.BIQUAD, signal)),)


def _tensors(*arrays):
    import torch

    return [torch.tensor(x, requires_grad=x.dtype.kind in "fc") for x in arrays]


def hmmlearn(start, moves, emissions, observations, implementation="log"):
    from hmmlearn.hmm import CategoricalHMM

    model = CategoricalHMM(len(start), implementation=implementation)
    model.startprob_, model.transmat_, model.emissionprob_ = start, moves, emissions
    log_value, marginals = model.score_samples(observations[:, None])
    return {"log_value": log_value, "marginals": marginals}


def hmmlearn_scaling(*arguments):
    return hmmlearn(*arguments, "scaling")


def pomegranate(start, moves, emissions, observations):
    import torch
    from pomegranate.distributions import Categorical
    from pomegranate.hmm import DenseHMM

    start, moves, emissions, observations = map(
        torch.tensor, (start, moves, emissions, observations)
    )
    states = [Categorical(row[None]) for row in emissions]
    model = DenseHMM(states, moves, start, torch.ones_like(start)).to(start.dtype)
    sequence = observations[None, :, None]
    return {
        "log_value": model.log_probability(sequence),
        "log_states": model.forward(sequence),
        "marginals": model.predict_proba(sequence),
    }


def ctc_loss(log_probs, target):
    import torch

    log_probs, target = _tensors(log_probs, target)
    lengths = [len(log_probs)], [len(target)]
    loss = torch.nn.functional.ctc_loss(log_probs[:, None], target[None], *lengths, reduction="sum")
    loss.backward()
    return {"log_value": -loss, "gradient": log_probs.exp() - log_probs.grad}


def pytorch_crf(scores, moves):
    import torch
    from torchcrf import CRF

    (scores, moves), model = _tensors(scores, moves), CRF(len(moves))
    model.transitions = torch.nn.Parameter(moves)
    for ends in (model.start_transitions, model.end_transitions):
        ends.data = torch.zeros_like(moves[0])
    log_value = model._compute_normalizer(scores[:, None], torch.ones(len(scores), 1, dtype=bool))
    gradient = torch.autograd.grad(log_value, (scores, model.transitions))
    return {"log_value": log_value, "gradient": gradient}


def torch_struct(scores, moves):
    import torch
    from torch_struct import LinearChainCRF

    scores, moves = _tensors(scores, moves)
    edges = moves.T + scores[1:, :, None]  # from column to row
    edges = torch.cat([edges[:1] + scores[0], edges[1:]])
    log_value = LinearChainCRF(edges[None]).partition
    return {"log_value": log_value, "gradient": torch.autograd.grad(log_value, (scores, moves))}


def associative_scan(a, b):
    import torch
    from torch._higher_order_ops.associative_scan import associative_scan

    def combine(left, right):
        return left[0] * right[0], right[0] * left[1] + right[1]

    pair = torch.tensor(a), torch.tensor(b)
    return {"states": associative_scan(combine, pair, 0, combine_mode="generic")[1]}


def autograd_scan(a, b):
    """Hillis and Steele's doubling, differentiated by PyTorch."""
    import torch

    decays, h = leaves = _tensors(a, b)
    for shift in 2 ** np.arange(int(len(a) - 1).bit_length()):
        h = torch.cat([h[:shift], decays[shift:] * h[:-shift] + h[shift:]])
        decays = torch.cat([decays[:shift], decays[shift:] * decays[:-shift]])
    return {"states": h, "gradient": torch.autograd.grad(h.sum().real, leaves)}


def lfilter(b, a, x):
    return {"output": scipy.signal.lfilter(b, a, x)}


def _one_symbol_changed(*arrays):
    *rest, symbols = arrays
    return *rest, np.where(np.arange(len(symbols)) == 40, symbols % 7 + 1, symbols)


def _transposed(scores, moves):
    return scores, moves.T.copy()


def _through_float16(*arrays):
    return [
        x.view(x.real.dtype).astype("float16").astype(x.real.dtype).view(x.dtype) for x in arrays
    ]


def _moves_transposed(start, moves, *rest):
    return start, moves.T / moves.T.sum(axis=1, keepdims=True), *rest


TRIALS = [
    (hmmlearn, Chain.hmm, _hmm, _moves_transposed),
    (hmmlearn_scaling, Chain.hmm, _hmm, _moves_transposed),
    (pomegranate, Chain.hmm, _hmm, _moves_transposed),
    (ctc_loss, Chain.ctc, _ctc, _one_symbol_changed),
    (pytorch_crf, Chain.crf, _crf, _transposed),
    (torch_struct, Chain.crf, _crf, _transposed),
    (associative_scan, Chain.scan, _scan, _through_float16),
    (autograd_scan, Chain.scan, _scan, _through_float16),
    (autograd_scan, Chain.scan, lambda dtype: _scan(dtype, is_complex=True), _through_float16),
    (lfilter, Chain.filter, _filter, _through_float16),
]


def _verdicts(results, chain, dtype):
    found = {name: compare(x, getattr(chain, name), dtype=dtype) for name, x in results.items()}
    words = {
        k: "passes" if x else "wrong" if x.n_failed else "inconclusive" for k, x in found.items()
    }
    return ", ".join(f"{name} {word}" for name, word in words.items())


def chains_on_libraries():
    warnings.simplefilter("ignore", UserWarning)
    heading("Chains on outside code", "Code", "Format", "As it is", "With a planted fault")
    for function, builder, inputs, fault in TRIALS:
        for dtype in ("float32", "float64"):
            chain = builder(*(arrays := inputs(dtype)))
            verdicts = (_verdicts(function(*x), chain, dtype) for x in (arrays, fault(*arrays)))
            row(function.__name__, arrays[0].dtype, *verdicts)


def findings():
    """A state underflows beside the other, and later dominates."""
    hmm = np.eye(2)[0], np.array([[0.9, 0.1], [0, 1]]), np.array([[0.99, 0.01], [0.01, 0.99]])
    heading(
        "Findings", "Code", "Ones, then zeros", "Got", "Right", "Verdict", "Wrong default words"
    )
    for function, dtype, ones, zeros in (
        (hmmlearn, "float64", 170, 400),
        (hmmlearn_scaling, "float64", 170, 400),
        (hmmlearn, "float64", 25, 50),
        (pomegranate, "float32", 25, 50),
    ):
        arrays = *(x.astype(dtype) for x in hmm), np.repeat([1, 0], [ones, zeros])
        got, chain = function(*arrays)["log_value"], Chain.hmm(*arrays)
        verdict = _verdicts({"log_value": got}, chain, dtype)
        by_default = compare(
            lambda word, run=function, given=arrays[:3]: run(*given, np.array(word))["log_value"],
            from_hmm(*arrays[:3], floats="binary"),
            dtype=dtype,
            log=True,
            min_length=2,  # pomegranate has no marginals for one symbol
        )
        values = (f"{float(x):.3f}" for x in (got, chain.log_value))
        row(function.__name__, (ones, zeros), *values, verdict, by_default.n_failed)


def chain_speed():
    heading("Checking a chain in float32", "Chain", "Reference", "Time", "Ten times as long")
    for name, builder, inputs, length, attributes in (
        ("HMM, 45 states, 1,000 symbols", Chain.hmm, _hmm, 1000, ("log_value", "marginals")),
        ("CRF, 37 tags, 128 positions", Chain.crf, _crf, 128, ("log_value", "marginals")),
        ("CTC, 400 frames, 80 labels", Chain.ctc, _ctc, 400, ("log_value", "gradient")),
        ("scan, 2,048 steps by 64", Chain.scan, _scan, 2048, ("states",)),
        ("complex scan", Chain.scan, lambda d, length: _scan(d, length, True), 2048, ("states",)),
    ):
        for attribute in attributes:
            cells = []
            for size in (length, 10 * length):
                arrays = inputs("float32", length=size)
                values = np.asarray(getattr(builder(*arrays), attribute))

                def job(_, arrays=arrays, values=values, builder=builder, attribute=attribute):
                    return compare(values, getattr(builder(*arrays), attribute), dtype="float32")

                elapsed, result = best(job)
                cells.append(seconds(elapsed) + ("" if result else ", inconclusive"))
            row(name, attribute, *cells)


TABLES = [chain_speed, chains_on_libraries, findings]
