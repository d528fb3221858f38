"""Each main job through the library and the command line, on a small and a large input."""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import sympy
from scipy import signal

import exactwfa as ew
from benchmarks.extraction import in_float32
from benchmarks.inputs import hidden
from benchmarks.timing import DATA, best, heading, row, seconds
from exactwfa.compression import quantize
from exactwfa.learning import extract
from exactwfa.ngrams import BackoffModel
from exactwfa.systems import LinearSystem
from exactwfa.testing import Chain, assert_close

SEED = 77  # that no other table uses


def _tasks(n):
    return ew.WFA(*hidden(n, letters=3, outputs=3, weight=lambda r: r.randint(-5, 5), seed=SEED))


def _with_roots(n):
    f = _tasks(n)
    rng = random.Random(SEED)
    scales = [rng.randint(1, 3) + rng.randint(1, 2) * sympy.sqrt(-3) for _ in range(n)]
    return f.change_basis(sympy.diag(*scales))


def _corpus(sentences):
    words = ew.load_words(DATA / "ud-upos" / "fi_ftb.upos.txt")
    return ew.WFA.from_words(Counter(words[:sentences]))


def _stochastic(n, letters=3):
    rng = np.random.default_rng(SEED)
    weights = rng.dirichlet(np.full(letters * n + 1, 0.5), n) * 0.9
    transitions = weights[:, 1:].reshape(n, letters, n).swapaxes(0, 1)
    return ew.WFA.from_floats(rng.dirichlet(np.ones(n)), transitions, 1 - weights[:, 1:].sum(1))


def _filter(order):
    sections = signal.cheby1(order, 0.5, 0.2, output="sos")
    return LinearSystem.from_sections(sections, floats="binary")


def _round_trip(f):
    assert ew.realize(ew.hankel(f, *ew.complete_basis(f))) == f


def _fresh(f):
    return ew.WFA.from_representation(f.representation)


# For each job: the model, its two sizes, the call, and the command.
_ON_AUTOMATA = {
    "minimize, 3 outputs": (_tasks, (8, 128), ew.WFA.minimize, "minimize"),
    "with integer weights": (
        _tasks,
        (8, 128),
        lambda f: f.minimize(integers=True),
        "minimize --integers",
    ),
    "modulo 1,000,003": (
        _tasks,
        (8, 256),
        lambda f: f.mod(1_000_003).minimize(),
        "minimize --modulus 1000003",
    ),
    "a corpus modulo 3": (
        _corpus,
        (20, 2000),
        lambda f: f.mod(3).minimize(),
        "minimize --modulus 3",
    ),
    "over Q(i, sqrt 3)": (_with_roots, (8, 48), ew.WFA.minimize, "minimize"),
    "the Fliess construction": (_tasks, (8, 64), _round_trip, "realize"),
    "a certificate for Coq": (
        _tasks,
        (8, 64),
        lambda f: ew.certificate(f, format="coq"),
        "minimize --certificate proof.v",
    ),
    "`balanced`": (_stochastic, (4, 40), ew.WFA.balanced, "approximate --balanced"),
    "Hankel-norm approximation": (
        lambda order: _filter(order).impulse_response(),
        (6, 40),
        lambda f: ew.approximate(f, 3, norm="hankel"),
        "approximate --states 3 --norm hankel",
    ),
    "1,000 signed samples": (
        lambda n: _stochastic(n).change_basis(np.eye(n) - np.eye(n, k=1)),
        (4, 40),
        lambda f: f.sample(1000),
        None,
    ),
    "`on_vectors`, 200 steps": (
        _stochastic,
        (4, 64),
        lambda f: f.on_vectors(np.random.default_rng(SEED).random((200, 3)), floats="binary"),
        None,
    ),
    "`extract`": (_stochastic, (4, 40), lambda f: extract(in_float32(f), f.alphabet), None),
}


def _command(line, folder):
    arguments = [sys.executable, "-m", "exactwfa", *line]
    return best(lambda _: subprocess.run(arguments, cwd=folder, check=True, capture_output=True))[0]


def _show(job, sizes, library, commands=()):
    cells = ("; ".join(map(seconds, times)) for times in (library, commands))
    row(job, "; ".join(f"{size:,}" for size in sizes), *cells)


def _on_automata(folder):
    for job, (model, sizes, call, line) in _ON_AUTOMATA.items():
        automata = list(map(model, sizes))
        library = [best(call, lambda f=f: _fresh(f))[0] for f in automata]
        commands = []
        for f in automata if line else ():
            ew.save(f, folder / "model.json")
            commands.append(_command([*line.split(), "model.json", "-o", "out.json"], folder))
        _show(job, [f.n_states for f in automata], library, commands)


def _loop(order):
    closed = (_filter(order) * _filter(2)).feedback()
    return closed.poles(), closed.zeros()


def _checked_scan(length):
    rng = np.random.default_rng(SEED)
    a, b = rng.uniform(-1, 1, (2, length, 16)).astype(np.float32)
    states = b.copy()
    for t in range(1, length):
        states[t] += a[t] * states[t - 1]
    return lambda _: assert_close(states, Chain.scan(a, b).output, dtype="float32")


def _language_models(folder):
    paths = [DATA / "arpa" / name for name in ("small.lmplz.arpa.gz", "kjv.arpa.xz")]

    def packed(path):
        result = quantize(BackoffModel.load(path), max_error="3e-3", per="token")
        ew.save(result, folder / "model.ewz")

    line = ["--max-error", "3e-3", "--per", "token", "-o", "model.ewz"]
    library = [best(packed, lambda path=path: path)[0] for path in paths]
    commands = [_command(["quantize", path.resolve(), *line], folder) for path in paths]
    _show("packing an ARPA file", [path.stat().st_size for path in paths], library, commands)


def features():
    heading("Small and large inputs", "Job", "Sizes", "Library", "Command")
    with tempfile.TemporaryDirectory() as root:
        _on_automata(Path(root))
        orders = (4, 40)
        _show("poles and zeros of a loop", orders, [best(_loop, lambda n=n: n)[0] for n in orders])
        lengths = (64, 8192)
        _show("checking a scan", lengths, [best(_checked_scan(n))[0] for n in lengths])
        _language_models(Path(root))


TABLES = [features]
