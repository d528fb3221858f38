"""The oracle on outside code for padded batches. It needs the extra `sequences`.

Each library takes a format of operands, a seed, and by how much one length is cut short. It returns
pairs of a result and its reference. CTC_LOGITS may name the output of a speech model.
"""

import os
import time
from collections import Counter

import numpy as np

from benchmarks.timing import heading, row, seconds
from exactwfa.testing import Chain, Precision, compare

_SIZE = 4
_WORST_FIRST = "wrong", "suspect", "unchecked", "right"


def _speech(seed):
    """Logits (T, B, C) and padded targets. The sequences are the beginnings of one utterance."""
    rng = np.random.default_rng(seed)
    if "CTC_LOGITS" in os.environ and seed % 2:
        logits = np.load(os.environ["CTC_LOGITS"])["logits"][rng.integers(200) :][:120]
    else:
        logits = rng.normal(size=(120, 32))
        logits[range(120), rng.integers(1, 32, 120) * (rng.random(120) < 0.3)] += 3 * seed + 3
    best = logits.argmax(axis=1)
    is_label = (best > 0) & (best != np.roll(best, 1))
    lengths = np.append(120, rng.integers(60, 120, _SIZE - 1))
    target_lengths = is_label.cumsum()[lengths - 1]
    is_used = np.arange(is_label.sum()) < target_lengths[:, None]
    targets = np.where(is_used, best[is_label], -100)
    return np.stack([logits] * _SIZE, axis=1).astype("float32"), targets, lengths, target_lengths


def _cut(lengths, fault):
    return lengths - fault * (np.arange(len(lengths)) == 1)


def _read(tensor, operands):
    import torch

    return tensor.to(getattr(torch, operands)).float()


def _torch_ctc(operands, seed, fault, from_logits):
    import torch
    from torch.nn.functional import ctc_loss

    logits, targets, lengths, counts = map(torch.tensor, _speech(seed))
    given = _read(logits, operands) if from_logits else logits.log_softmax(-1)
    leaf = _read(given, operands).detach().requires_grad_()
    log_probs = leaf.log_softmax(-1) if from_logits else leaf
    arguments = log_probs, targets, torch.tensor(_cut(lengths.numpy(), fault)), counts
    losses = ctc_loss(*arguments, reduction="none", zero_infinity=True)
    losses.sum().backward()
    name = "logits" if from_logits else "log_probs"
    chain = Chain.ctc(**{name: given}, target=targets, lengths=lengths, target_lengths=counts)
    is_used = (torch.arange(len(leaf))[:, None] < lengths)[..., None]
    gradient = -leaf.grad if from_logits else leaf.exp() * is_used - leaf.grad
    return {
        "losses": (losses, -chain.log_value),
        "mean": (ctc_loss(*arguments), (-chain.log_value / counts).sum() / _SIZE),
        "gradient": (gradient, chain.gradient),
    }


def ctc_loss_from_log_probs(*settings):
    return _torch_ctc(*settings, from_logits=False)


def ctc_loss_from_logits(*settings):
    return _torch_ctc(*settings, from_logits=True)


def optax_ctc_loss(operands, seed, fault):
    import jax
    import optax

    logits, targets, lengths, counts = _speech(seed)
    paddings = np.arange(len(logits)) >= _cut(lengths, fault)[:, None]

    def total(x):
        labels = np.maximum(targets, 0), 1.0 * (targets < 0)
        losses = optax.ctc_loss(x.swapaxes(0, 1), 1.0 * paddings, *labels)
        return losses.sum(), losses

    read = jax.numpy.asarray(logits).astype(operands).astype("float32")
    gradient, losses = jax.jit(jax.grad(total, has_aux=True))(read)
    chain = Chain.ctc(logits=read, target=targets, lengths=lengths, target_lengths=counts)
    return {"losses": (losses, -chain.log_value), "gradient": (-gradient, chain.gradient)}


def masked_pytorch_crf(operands, seed, fault):
    import torch
    from torchcrf import CRF

    torch.manual_seed(seed)
    crf, scores, lengths = CRF(9), 2 * torch.randn(60, _SIZE, 9), torch.randint(5, 61, (_SIZE,))
    weights = crf.transitions, crf.start_transitions, crf.end_transitions
    chain = Chain.crf(scores, *weights, lengths)
    for weight in weights:
        weight.data = _read(weight.data, operands)
    leaf = _read(scores, operands).requires_grad_()
    mask = torch.tensor(np.arange(60)[:, None] < _cut(lengths.numpy(), fault))
    values = crf._compute_normalizer(leaf, mask)
    gradient = torch.autograd.grad(values.sum(), (leaf, *weights))
    pairs = zip(chain.gradient._fields, zip(gradient, chain.gradient, strict=True), strict=True)
    return {"log_value": (values, chain.log_value)} | {f"gradient.{k}": x for k, x in pairs}


def _verdicts(library, operands, fault, seeds):
    found = {}
    for seed in range(seeds):
        for name, pair in library(operands, seed, fault).items():
            verdicts = np.ravel(compare(*pair, dtype=Precision(operands)).verdict)
            verdict = next(x for x in _WORST_FIRST if x in verdicts)
            found.setdefault(name, Counter())[verdict] += 1
    return {name: ", ".join(f"{n} {x}" for x, n in found[name].items()) for name in found}


def batches_on_libraries(seeds=4):
    heading("Padded batches", "Code", "Operands", "Result", "Correct", "One length off by one")
    for library in (
        ctc_loss_from_log_probs,
        ctc_loss_from_logits,
        optax_ctc_loss,
        masked_pytorch_crf,
    ):
        for operands in "float32", "bfloat16":
            correct = _verdicts(library, operands, 0, seeds)
            faulty = _verdicts(library, operands, 1, 2)
            for name in correct:
                row(library.__name__, operands, name, correct[name], faulty[name])


def _crf(rng, size, length, n):
    lengths = np.append(length, rng.integers(length // 2, length, size - 1))
    return Chain.crf(rng.normal(size=(length, size, n)), rng.normal(size=(n, n)), lengths=lengths)


def _ctc(rng, size, length, n):
    return Chain.ctc(
        logits=rng.normal(size=(length, size, 32)), target=rng.integers(1, 32, (size, n))
    )


def batch_speed():
    heading("Checking a batch in float32", "Chain", "Reference", "1 sequence", "32 sequences")
    for title, build, *sizes in (
        ("CRF, 9 tags, 128 positions", _crf, 128, 9),
        ("CRF, 37 tags, 128 positions", _crf, 128, 37),
        ("CTC, 200 frames, 20 labels", _ctc, 200, 20),
    ):
        for name in "log_value", "marginals":
            cells = []
            for size in 1, 32:
                values = np.asarray(getattr(build(np.random.default_rng(0), size, *sizes), name))
                start = time.process_time()
                chain = build(np.random.default_rng(0), size, *sizes)
                compare(values, getattr(chain, name), dtype="float32")
                cells.append(seconds(time.process_time() - start))
            row(title, name, *cells)


TABLES = [batches_on_libraries, batch_speed]
