"""The oracle on outside code for HMMs, CRFs and CTC. It needs the extra `sequences`.

Each library is a function from the arrays that build a chain to results, by the name of the
attribute. CTC_LOGITS may name an .npz file with the `logits` and `target` of a speech model.
"""

import os
import time
from functools import cache, partial
from operator import attrgetter

import numpy as np
from scipy.special import log_softmax

from benchmarks.habits import Trial, print_false_alarms, print_sensitivity
from benchmarks.timing import heading, row, seconds
from exactwfa import from_hmm
from exactwfa.testing import Chain, compare

_SMALL = 1e-6  # a probability below it is in the tail


def hmm_inputs(dtype, seed=0, length=1000, n=45, kind="random"):
    rng = np.random.default_rng(seed)
    spread = 0.2 if kind == "peaked" else 1
    start = rng.dirichlet(np.ones(n))
    moves = rng.dirichlet(np.full(n, spread), n) + 1e-12
    emissions = rng.dirichlet(np.full(20, spread), n) + 1e-12
    if kind == "masked":
        moves = np.triu(np.tril(moves, 2), -1)
    moves /= moves.sum(axis=1, keepdims=True)
    symbols = _repeated(rng.integers(0, 20, length), kind)
    return *(x.astype(dtype) for x in (start, moves, emissions)), symbols


def crf_inputs(dtype, seed=0, length=512, n=37, kind="random"):
    rng = np.random.default_rng(seed)
    scores = _repeated(rng.normal(size=(length, n)), kind) * (10 if kind == "peaked" else 2)
    moves = rng.normal(size=(n, n))
    if kind == "masked":
        is_masked = (rng.random((n, n)) < 0.3) & ~np.eye(n, dtype=bool)
        moves[is_masked] = scores[length // 2, 1:] = rng.choice([-1e4, -1e30])
    return tuple(x.astype(dtype) for x in (scores, moves, *rng.normal(size=(2, n))))


def ctc_inputs(dtype, seed=0, length=400, n=32, kind="random"):
    rng = np.random.default_rng(seed)
    target = rng.integers(1, n - 1, min(length // 4 + 1, 40))
    logits = _repeated(rng.normal(size=(length, n)), kind)
    if kind == "peaked":
        best = np.zeros(length, int)
        best[np.linspace(0, length - 1, len(target)).astype(int)] = target
        logits[range(length), best] += rng.uniform(4, 20, length)
    if kind == "masked":
        logits[:, -1] = rng.choice([-1e4, -1e30])
    return log_softmax(logits, axis=1).astype(dtype), target


def speech_inputs(dtype):
    if "CTC_LOGITS" not in os.environ:
        return ctc_inputs(dtype, kind="peaked")
    saved = np.load(os.environ["CTC_LOGITS"])
    return log_softmax(saved["logits"].astype(float), axis=1).astype(dtype), saved["target"]


def _repeated(rows, kind):
    period = {"constant": 1, "periodic": 3}.get(kind, len(rows))
    return rows[np.arange(len(rows)) % period]


def _tensors(*arrays):
    import torch

    return [torch.tensor(x, requires_grad=x.dtype.kind == "f") for x in arrays]


def _arrays(results):
    return {name: x.detach().numpy() for name, x in results.items()}


def hmmlearn(start, moves, emissions, symbols, implementation="log"):
    from hmmlearn.hmm import CategoricalHMM

    model = CategoricalHMM(len(start), implementation=implementation)
    model.startprob_, model.transmat_, model.emissionprob_ = start, moves, emissions
    log_value, marginals = model.score_samples(symbols[:, None])
    return {"log_value": log_value, "marginals": marginals}


def hmmlearn_scaling(*arrays):
    return hmmlearn(*arrays, "scaling")


def pomegranate(*arrays):
    import torch
    from pomegranate.distributions import Categorical
    from pomegranate.hmm import DenseHMM

    start, moves, emissions, symbols = map(torch.tensor, arrays)
    states = [Categorical(row[None]) for row in emissions]
    model = DenseHMM(states, moves, start, torch.ones_like(start)).to(start.dtype)
    sequence = symbols[None, :, None]
    results = {
        "log_value": model.log_probability(sequence)[0],
        "log_states": model.forward(sequence)[0],
        "marginals": model.predict_proba(sequence)[0],
    }
    return _arrays(results)


def dynamax(start, moves, emissions, symbols):
    from dynamax.hidden_markov_model import hmm_smoother

    found = hmm_smoother(start, moves, np.log(emissions.T[symbols]))
    return {"log_value": found.marginal_loglik, "marginals": found.smoothed_probs}


def pytorch_crf(*arrays):
    import torch
    from torchcrf import CRF

    scores, *weights = _tensors(*arrays)
    model = CRF(scores.shape[1])
    weights = [torch.nn.Parameter(x) for x in weights]
    model.transitions, model.start_transitions, model.end_transitions = weights
    log_value = model._compute_normalizer(scores[:, None], torch.ones(len(scores), 1, dtype=bool))
    return _crf_results(log_value[0], scores, weights[0])


def torch_struct(*arrays):
    import torch
    from torch_struct import LinearChainCRF

    scores, moves, start, end = _tensors(*arrays)
    edges = moves.T + scores[1:, :, None]  # from column to row
    edges = torch.cat([edges[:1] + scores[0] + start, edges[1:-1], edges[-1:] + end[:, None]])
    return _crf_results(LinearChainCRF(edges[None]).partition[0], scores, moves)


def _crf_results(log_value, scores, moves):
    import torch

    parts = torch.autograd.grad(log_value, (scores, moves))
    names = "log_value", "gradient.scores", "gradient.transitions"
    return _arrays(dict(zip(names, (log_value, *parts), strict=True)))


def ctc_loss(log_probs, target, through_softmax=False):
    import torch

    leaf, target = _tensors(log_probs, target)
    inputs = leaf.log_softmax(1) if through_softmax else leaf
    lengths = [len(leaf)], [len(target)]
    loss = torch.nn.functional.ctc_loss(inputs[:, None], target[None], *lengths, reduction="sum")
    loss.backward()
    return _arrays({"log_value": -loss, "gradient": inputs.exp() - leaf.grad})


def ctc_loss_at_logits(log_probs, target):
    """Its log_softmax moves the inputs by a rounding, which shows in a loss near 0."""
    return {"gradient": ctc_loss(log_probs, target, through_softmax=True)["gradient"]}


@cache
def _optax_with_gradient():
    import jax
    import optax

    def loss(logits, target):
        paddings = np.zeros((1, len(logits))), np.zeros((1, len(target)))
        return optax.ctc_loss(logits[None], paddings[0], target[None], paddings[1])[0]

    return jax.jit(jax.value_and_grad(loss))


def optax_ctc(log_probs, target):
    loss, gradient = _optax_with_gradient()(log_probs, target)
    return {"log_value": -loss, "gradient": np.exp(log_probs) - np.asarray(gradient)}


def _naive(first, moves, scores, last):
    """Forward and backward in logarithms, with the marginals normalized at each position."""
    from scipy.special import logsumexp, softmax

    forward = [first + scores[0]]
    backward = [last]
    for t in range(1, len(scores)):
        forward.append(logsumexp(forward[-1][:, None] + moves, axis=0) + scores[t])
        backward.append(logsumexp(moves + (scores[-t] + backward[-1]), axis=1))
    marginals = softmax(np.array(forward) + backward[::-1], axis=1)
    results = {"log_value": logsumexp(forward[-1] + last), "log_states": np.array(forward)}
    results |= {"marginals": marginals, "gradient.scores": marginals}
    arrivals = scores[1:] + backward[-2::-1] if len(scores) > 1 else scores[1:]
    pairs = np.array(forward)[:-1, :, None] + moves + arrivals[:, None]
    return results | {"gradient.transitions": softmax(pairs, axis=(1, 2)).sum(axis=0)}


def _naive_hmm(start, moves, emissions, symbols):
    return _naive(np.log(start), np.log(moves), np.log(emissions.T[symbols]), 0 * start)


def _naive_crf(scores, moves, start, end):
    return _naive(start, moves, scores, end)


def _naive_ctc(log_probs, target):
    classes = np.append(np.insert(target, range(len(target)), 0), 0)
    n = len(classes)
    skips = np.eye(n, k=2) * (classes[:, None] != classes)
    moves = np.log(np.eye(n) + np.eye(n, k=1) + skips).astype(log_probs.dtype)
    first = np.log(np.arange(n) < 2).astype(log_probs.dtype)
    results = _naive(first, moves, log_probs[:, classes], first[::-1])
    by_class = np.eye(log_probs.shape[1], dtype=log_probs.dtype)[classes]
    return results | {"gradient": results["marginals"] @ by_class}


# The builder, its inputs, a naive implementation, and the place of the input that gets the fault.
HMM = Chain.hmm, hmm_inputs, _naive_hmm, 2
CRF = Chain.crf, crf_inputs, _naive_crf, 0
CTC = Chain.ctc, ctc_inputs, _naive_ctc, 0

# The family, the method, the formats and the results of each library.
_BOTH = "float32", "float64"
_OF_CRF = "log_value", "gradient.scores", "gradient.transitions"
LIBRARIES = {
    hmmlearn: (HMM, "logsumexp", ("float64",), ("log_value", "marginals")),
    hmmlearn_scaling: (HMM, "rescaled", ("float64",), ("log_value", "marginals")),
    pomegranate: (HMM, "logsumexp", _BOTH, ("log_value", "log_states", "marginals")),
    pytorch_crf: (CRF, "logsumexp", _BOTH, _OF_CRF),
    torch_struct: (CRF, "logsumexp", _BOTH, _OF_CRF),
    ctc_loss: (CTC, "logsumexp", _BOTH, ("log_value", "gradient")),
    ctc_loss_at_logits: (CTC, "logsumexp", _BOTH, ("gradient",)),
    optax_ctc: (CTC, "logaddexp", ("float32",), ("log_value", "gradient")),
}
KINDS = "random", "constant", "periodic", "masked", "peaked"
_LENGTHS = 5, 30, 200


def _trial(library, family, arrays, name, method):
    builder, _, naive, faulty = family

    def run(fault):
        moved = list(arrays)
        moved[faulty] = (arrays[faulty].astype(float) * (1 + fault)).astype(arrays[0].dtype)
        if family is HMM and name == "marginals":  # which a common factor would leave alone
            moved[faulty] = (arrays[faulty].astype(float) ** (1 + fault)).astype(arrays[0].dtype)
        return np.asarray(library(*moved)[name])

    reference = attrgetter(name)(builder(*arrays))
    return Trial(reference, run, naive(*arrays)[name], arrays[0].dtype.name, method)


def _fault_in_the_tail(library, name):
    family, method, formats, _ = LIBRARIES[library]
    arrays = family[1](formats[0], length=64, kind="peaked")
    trial = _trial(library, family, arrays, name, method)
    right = trial.run(0)
    trial.run = lambda fault: np.where(right < _SMALL, right * (1 + fault), right)
    return trial


def tagger_sensitivity():
    source = "a speech model's output" if "CTC_LOGITS" in os.environ else "peaked synthetic input"
    speech = partial(_trial, ctc_loss, CTC, speech_inputs("float32"), method="logsumexp")
    crf = partial(_trial, pytorch_crf, CRF, crf_inputs("float32"), method="logsumexp")
    hmm = partial(_trial, dynamax, HMM, hmm_inputs("float32"), method="rescaled")
    print_sensitivity(
        {
            f"ctc_loss on {source}": partial(speech, "log_value"),
            "its gradient": partial(speech, "gradient"),
            "pytorch-crf, 512 positions": partial(crf, "log_value"),
            "its gradient at the scores": partial(crf, "gradient.scores"),
            "dynamax's log-likelihood, 1,000 symbols": partial(hmm, "log_value"),
            "its marginals": partial(hmm, "marginals"),
            "pytorch-crf's marginals below 1e-6 alone": partial(
                _fault_in_the_tail, pytorch_crf, "gradient.scores"
            ),
            "hmmlearn's marginals below 1e-6 alone, in float64": partial(
                _fault_in_the_tail, hmmlearn, "marginals"
            ),
        }
    )


def varied_trial(library, name, seed):
    """The seeds run through the kinds of input, the lengths and the formats."""
    family, method, formats, _ = LIBRARIES[library]
    length = _LENGTHS[seed % len(_LENGTHS)]
    n = (4, 9, 17, 6)[seed // len(_LENGTHS) % 4]
    dtype = formats[seed % len(formats)]
    arrays = family[1](dtype, seed, length, n, KINDS[seed % len(KINDS)])
    return _trial(library, family, arrays, name, method)


def tagger_false_alarms(count=60):
    rows = {
        f"{library.__name__}, {name}": partial(varied_trial, library, name)
        for library, (*_, names) in LIBRARIES.items()
        for name in names
    }
    print_false_alarms(rows, count)


def tagger_findings():
    """A state underflows beside the other, and later dominates."""
    hmm = np.eye(2)[0], np.array([[0.9, 0.1], [0, 1]]), np.array([[0.99, 0.01], [0.01, 0.99]])
    heading("Findings", "Code", "Ones, then zeros", "Got", "Right", "Passes", "Wrong default words")
    for library, dtype, ones, zeros in (
        (hmmlearn, "float64", 170, 400),
        (hmmlearn_scaling, "float64", 170, 400),
        (hmmlearn, "float64", 25, 50),
        (pomegranate, "float32", 25, 50),
        (dynamax, "float32", 12, 20),
    ):
        arrays = *(x.astype(dtype) for x in hmm), np.repeat([1, 0], [ones, zeros])
        got = library(*arrays)["log_value"]
        right = Chain.hmm(*arrays).log_value
        by_default = compare(
            lambda word, run=library, given=arrays[:3]: run(*given, np.array(word))["log_value"],
            from_hmm(*arrays[:3], floats="binary"),
            dtype=dtype,
            log=True,
            min_length=2,  # pomegranate has no marginals for one symbol
        )
        values = (f"{float(x):.3f}" for x in (got, right))
        passes = compare(got, right, dtype=dtype).passed
        row(library.__name__, (ones, zeros), *values, passes, by_default.n_failed)


def tagger_speed():
    heading("Checking a tagger", "Chain", "Reference", "float32", "float64")
    for title, (builder, inputs, *_) in (
        ("HMM, 45 states, 1,000 symbols", HMM),
        ("CRF, 37 tags, 512 positions", CRF),
        ("CTC, 400 frames, 40 labels", CTC),
    ):
        for name in "log_value", "marginals":
            cells = []
            for dtype in _BOTH:
                arrays = inputs(dtype)
                values = np.asarray(getattr(builder(*arrays), name))
                start = time.process_time()
                compare(values, getattr(builder(*arrays), name), dtype=dtype)
                cells.append(seconds(time.process_time() - start))
            row(title, name, *cells)


TABLES = [tagger_speed, tagger_sensitivity, tagger_false_alarms, tagger_findings]
