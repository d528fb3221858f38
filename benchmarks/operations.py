"""Every operation at three sizes, beside the fastest peer that has it, or else beside a floor."""

import inspect
import json
import pickle
import tempfile
from collections import Counter
from itertools import chain

import numpy as np
from flint import arb

import exactwfa as ew
from benchmarks import peers
from benchmarks.families import Corpus, Counts, Dense, Lexicon, Stochastic
from benchmarks.implementations import left_to_right
from benchmarks.timing import heading, isolated, row, seconds, times
from exactwfa import compression, learning, testing, verifier

_LIMIT, _PEER_LIMIT = 20, 2


def _trie(words):
    root = {}
    for word in words:
        node = root
        for letter in word:
            node = node.setdefault(letter, {})
    return root


def _loop(arrays, words):
    return [left_to_right(*arrays, word) for word in words]


_ENTRIES = "entries", lambda matrices: [matrix.entries() for matrix in matrices]
_PRODUCTS = "products", lambda matrices: [matrix * matrix for matrix in matrices]
_SOLVE = "solve", lambda system: system[0].solve(system[1])
_TRIE = "trie", lambda words: _trie(words)
_SYMBOLS = "count", lambda words: Counter(chain.from_iterable(words))
_LOGS = "logs", lambda p: sum(arb(count).log() for count in p.values())
_DUMP = "json", lambda document, out: (out / "out.json").write_text(json.dumps(document))
_MINIMIZE = "ratser", lambda r: r.minimize()

_FILES = {
    "`save`": (
        lambda f, out: ew.save(f, out / "out.json"),
        _DUMP,
    ),
    "`load`": (
        lambda as_json: ew.load(as_json),
        ("json", lambda as_json: json.loads(as_json.read_text())),
    ),
    "`save`, daut": (
        lambda f, out: ew.save(f, out / "out.daut"),
        _DUMP,
    ),
    "`load`, daut": (
        lambda as_daut: ew.load(as_daut),
        ("split", lambda as_daut: [line.split() for line in as_daut.read_text().split("\n")]),
    ),
    "`save`, AT&T": (
        lambda f, out: ew.save(f, out / "out.att", weights="plain"),
        _DUMP,
    ),
    "`load`, AT&T": (
        lambda as_att: ew.load(as_att, weights="plain"),
        ("split", lambda as_att: [line.split() for line in as_att.read_text().split("\n")]),
    ),
    "`verify`": (
        lambda proof: verifier.verify(verifier.read_json(proof)),
        ("json", lambda proof: json.loads(proof.read_text())),
    ),
}

_ROWS = {
    Dense: {
        "`WFA`": (lambda lists: ew.WFA(*lists), ("ratser", lambda lists: peers.as_ratser(*lists))),
        "`from_floats`": (lambda arrays: ew.WFA.from_floats(*arrays), _ENTRIES),
        "`transitions`": (lambda f: f.transitions, _ENTRIES),
        "`to_numpy`": (lambda f: f.to_numpy(), _ENTRIES),
        "`str`": (lambda f: str(f), ("ratser", lambda r: str(r))),
        "`pickle`, both ways": (
            lambda f: pickle.loads(pickle.dumps(f)),
            ("Sage", lambda s: pickle.loads(pickle.dumps(s))),
        ),
        "one letter": (lambda f: f([0]), ("ratser", lambda r: r.value([0]))),
        "200 words": (
            lambda f, words: f.evaluate(words),
            ("ratser", lambda r, words: list(map(r.value, words))),
        ),
        "1,000 letters": (lambda f, word: f(word), ("ratser", lambda r, word: r.value(word))),
        "`minimize`": (lambda f: f.minimize(), _MINIMIZE),
        "`canonical`": (lambda f: f.canonical(), _PRODUCTS),
        "`complete_basis`": (lambda f: ew.complete_basis(f), _PRODUCTS),
        "`certificate`": (lambda f: ew.certificate(f), _PRODUCTS),
        "`==`, true": (
            lambda f, minimal: f == minimal,
            ("ratser", lambda r, r_minimal: r == r_minimal),
        ),
        "`==`, one weight off": (lambda f, off: f == off, ("ratser", lambda r, r_off: r == r_off)),
        "`counterexample`": (
            lambda f, off: ew.counterexample(f, off),
            ("ratser", lambda r, r_off: r == r_off),
        ),
        "`hash`": (lambda f: hash(f), _ENTRIES),
        "`f + g`": (lambda f, g: f + g, ("ratser", lambda r, r_other: r + r_other)),
        "`3 * f`": (lambda f: 3 * f, ("ratser", lambda r: 3 * r)),
        "`hadamard`, by 2 states": (
            lambda f, tiny: f.hadamard(tiny),
            ("ratser", lambda r, r_tiny: r * r_tiny),
        ),
        "`shuffle`, by 2 states": (lambda f, tiny: f.shuffle(tiny), _ENTRIES),
        "`concat`": (lambda f, g: f.concat(g), _ENTRIES),
        "`star`": (lambda proper: proper.star(), _ENTRIES),
        "`reverse`": (lambda f: f.reverse(), ("Sage", lambda s: s.transposed())),
        "`stack`": (lambda f, g: ew.stack([f, g]), _ENTRIES),
        "`trim`": (lambda f: f.trim(), _ENTRIES),
        "`rename`": (lambda f: f.rename({0: 1}), _ENTRIES),
        "`left_quotient`": (lambda f: f.left_quotient([0, 1, 2]), _ENTRIES),
        "`change_basis`": (lambda f, basis: f.change_basis(basis), _PRODUCTS),
        "`generating_function`": (lambda f: f.generating_function(), _PRODUCTS),
        "`hankel`, `rank`": (lambda f, sides: ew.hankel(f, *sides).rank(), _PRODUCTS),
        "`realize`": (lambda block: ew.realize(block), _PRODUCTS),
        **_FILES,
        "`load`, npz": (
            lambda as_npz: ew.load(as_npz),
            ("NumPy", lambda as_npz: dict(np.load(as_npz))),
        ),
    },
    Stochastic: {
        "200 words": (
            lambda f, words: f.evaluate(words),
            ("ratser", lambda r, words: list(map(r.value, words))),
        ),
        "`minimize`": (lambda f: f.minimize(), _MINIMIZE),
        "`total`": (lambda f: f.total(), _SOLVE),
        "`expected_length`": (lambda f: f.expected_length(), _SOLVE),
        "`substring_version`": (lambda f: f.substring_version(), _SOLVE),
        "`total_of_length(100)`": (lambda f: f.total_of_length(100), _PRODUCTS),
        "`normalize`": (lambda f: (2 * f).normalize(), _SOLVE),
        "`sample(1000)`": (lambda f: f.sample(1000), _ENTRIES),
        "erasing a letter": (lambda f: f.rename({0: None}), _PRODUCTS),
        "`inner`, with 2 states": (lambda f, tiny: f.inner(tiny), _SOLVE),
        "`l2_distance`": (lambda f, arrays: float(ew.l2_distance(f, arrays)), _PRODUCTS),
        "`quantize`": (
            lambda f: float(compression.quantize(f, compression.LogQuantizer(8)).error),
            _SOLVE,
        ),
        "`assert_close`, 200 words": (
            lambda f, arrays, words: testing.assert_close(_loop(arrays, words), f, words),
            ("NumPy", lambda arrays, words: _loop(arrays, words)),
        ),
        "`probe_words`": (lambda f: testing.probe_words(f), _PRODUCTS),
    },
    Lexicon: {
        "`from_words`": (lambda table: ew.WFA.from_words(table), _TRIE),
        "`from_arcs`": (lambda arcs: ew.WFA.from_arcs({0: 1}, arcs, {0: 1}), _TRIE),
        "`from_expression`": (lambda text: ew.WFA.from_expression(text), _TRIE),
        "`arcs`": (lambda f: list(f.arcs()), _TRIE),
        "`str`": (lambda f: str(f), _TRIE),
        "`pickle`, both ways": (lambda f: pickle.loads(pickle.dumps(f)), _TRIE),
        "all its words": (lambda f, words: f.evaluate(words), _TRIE),
        "`minimize`": (lambda f: f.minimize(), _TRIE),
        "`canonical`": (lambda f: f.canonical(), _TRIE),
        "`complete_basis`": (lambda f: ew.complete_basis(f), _TRIE),
        "`certificate`": (lambda f: ew.certificate(f), _TRIE),
        "`==`, true": (lambda f, minimal: f == minimal, _TRIE),
        "`counterexample`": (lambda f, g: ew.counterexample(f, g), _TRIE),
        "`hash`": (lambda f: hash(f), _TRIE),
        "`f + g`": (lambda f, g: f + g, _TRIE),
        "`concat`": (lambda f, g: f.concat(g), _TRIE),
        "`star`": (lambda f: f.star(), _TRIE),
        "`hadamard`, by 2 states": (lambda f: f.hadamard(ew.length(f.alphabet)), _TRIE),
        "`reverse`": (lambda f: f.reverse(), _TRIE),
        "`trim`": (lambda f: f.trim(), _TRIE),
        "erasing a letter": (lambda f: f.rename({f.alphabet[0]: None}), _TRIE),
        "`total`": (lambda f: f.total(), _TRIE),
        "`norm`": (lambda f: f.norm(), _TRIE),
        "`generating_function`": (lambda f: f.generating_function(), _TRIE),
        "`sample(1000)`": (lambda f: f.sample(1000), _TRIE),
        "`find_negative`": (lambda f, g: (f - g).find_negative(20), _TRIE),
        "`hankel`, `rank`": (lambda f, words: ew.hankel(f, words, words[:50]).rank(), _TRIE),
        **_FILES,
        "`load_counts`": (
            lambda as_counts: ew.load_counts(as_counts),
            ("split", lambda as_counts: [x.split() for x in as_counts.read_text().split("\n")]),
        ),
        "`describe`": (lambda table: float(compression.describe(table, "hub", 8).total), _TRIE),
        "`unigram_table`": (lambda table: compression.unigram_table(table), _TRIE),
    },
    Corpus: {
        "`load_words`, tokens": (
            lambda as_tokens: ew.load_words(as_tokens, "tokens"),
            ("split", lambda as_tokens: [x.split() for x in as_tokens.read_text().split("\n")]),
        ),
        "`load_words`, PAutomaC": (
            lambda as_sample: ew.load_words(as_sample),
            ("split", lambda as_sample: [x.split() for x in as_sample.read_text().split("\n")]),
        ),
        "`load_words`, CoNLL-U": (
            lambda as_conllu: ew.load_words(as_conllu),
            ("split", lambda as_conllu: [x.split() for x in as_conllu.read_text().split("\n")]),
        ),
        "`empirical_hankel`": (lambda words: learning.empirical_hankel(words), _SYMBOLS),
        "`fit`, rank 10": (lambda words: learning.SpectralLearner(10).fit(words), _SYMBOLS),
        "`fit`, rank chosen": (lambda words: learning.SpectralLearner().fit(words), _SYMBOLS),
        "`fit`, two tasks": (
            lambda words: learning.MultitaskSpectralLearner().fit(words[:40], related=[words]),
            _SYMBOLS,
        ),
        "`measure`": (lambda model, words: learning.measure(model, words), _SYMBOLS),
    },
    Counts: {
        "`entropy`": (lambda p: float(compression.entropy(p)), _LOGS),
        "`LogQuantizer`, `kl`": (lambda p: float(compression.LogQuantizer(8).error(p)), _LOGS),
        "`UniformQuantizer`, `kl`": (
            lambda p: float(compression.UniformQuantizer(8).error(p)),
            _LOGS,
        ),
        "`FloatQuantizer`, `kl`": (
            lambda p: float(compression.FloatQuantizer("float32").error(p)),
            _LOGS,
        ),
        "`guarantee`": (lambda p: float(compression.LogQuantizer(8).guarantee(p)), _LOGS),
        "`internal_noise`": (lambda p: float(compression.internal_noise(p).kl), _LOGS),
        "`fewest_bits`": (lambda p: compression.fewest_bits(p, "1e-4"), _LOGS),
    },
}


def _timed(job, inputs, limit):
    makers = [getattr(inputs, name) for name in inspect.signature(job).parameters]
    outcome = isolated(
        lambda arguments: job(*arguments) is None,
        lambda: [make() for make in makers],
        limit,
        budget=0.1,
    )
    return outcome and outcome[0]


def _cell(ours, yardstick, is_peer):
    """Beside a peer, how many times quicker we are; beside a floor, how many floors we take."""
    if ours is None:
        return f"over {_LIMIT:g} s"
    if not is_peer:
        return f"{seconds(ours)} ({times(ours / yardstick).removesuffix('x')})"
    return (
        f"{seconds(ours)} ({'over ' * (not yardstick)}{times((yardstick or _PEER_LIMIT) / ours)})"
    )


def operations():
    import scipy.sparse.linalg  # noqa: F401 - loading them is no part of any job
    import sympy  # noqa: F401

    for family, rows in _ROWS.items():
        with tempfile.TemporaryDirectory() as root:
            inputs = [family(size, tempfile.mkdtemp(dir=root)) for size in family.sizes]
            sizes = (f"{size:,}" for size in family.sizes)
            heading(f"By the number of {family.title}", "Operation", "Beside", *sizes)
            known = {}
            for name, (job, (label, yardstick)) in rows.items():
                is_peer = label in ("ratser", "Sage")
                if yardstick not in known:
                    limit = _PEER_LIMIT if is_peer else _LIMIT
                    known[yardstick] = [_timed(yardstick, x, limit) for x in inputs]
                ours = (_timed(job, x, _LIMIT) for x in inputs)
                row(name, label, *map(_cell, ours, known[yardstick], [is_peer] * len(inputs)))


TABLES = [operations]
