"""Any bytes give a value or one of our errors. `EXACTWFA_EXAMPLES` sets the effort."""

import contextlib
import io
import random
import re
import warnings
from functools import partial

import numpy as np
import pytest
from hypothesis import settings

import exactwfa as ew
from exactwfa import verifier
from exactwfa.formats.predictions import load_predictions, load_values
from exactwfa.testing.suites.vectors import load_vectors
from tests.formats.helpers import STORED

DAUT = (
    'context = "law_char(a-c\\x20), qmp"\n$ -> 0 <1/2>\n0 -> "x y" <-2>a, [^a], ab // so\n'
    '"x y" -> 0 <1/3>\\e\n"x y" -> $\n'
)
DOT = 'digraph\n{\nvcsn_context = "[ab]? → q"\nI0 -> 0\n0 -> 0 [label = "<2>a"]\n0 -> F0\n}'
WALNUT = (
    "with(ArrayTools):\nv := Vector[row]([1,0]);\nM_n_0 := Matrix([[1,0],\n[0,1]]);\n"
    "w := Vector[column]([0,1]);\nfor i from 1 to Size(v)[2] do v := v.M_n_0; od;\n"
)
PAUTOMAC = (
    "I: (state)\n\t(0) 1.0\nF: (state)\n\t(1) 0.5\nS: (state,symbol)\n\t(0,1) 1\n"
    "T: (state,symbol,state)\n\t(0,1,1) 1.0\n"
)
SPLEARN = (
    '{"automaton": {"nbL": 1, "nbS": 1, "type": "factor", "initial": A([1])A, "final": A([0.5])A, '
    '"transitions": [A([[0.25]])A]}}'
)
SPLEARN = SPLEARN.replace("A(", '{"numpy.ndarray": {"values": ').replace(
    ")A", ', "dtype": "float64"}}'
)
ATT = "0 1 a a 0.5\n1 0 <eps> <eps> 2\n1 1 @_SPACE_@ @_SPACE_@\n1 Infinity\n"
CONLLU = "# a\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\tde\tADP\t_\t_\t0\troot\t_\t_\n\n"
PIECES = (
    *"0123456789-+*/.,:;=()[]{}<>\\'\"#$^&?_ \t\n\r\0aep²٣é\u0301\ufeff\u2028",
    *[
        "null",
        "true",
        "[]",
        "{}",
        "1e9999",
        "1e999999999",
        "9" * 30,
        "9" * 5000,
        "-1",
        "0.5",
        "nan",
    ],
    *["1/0", '"\\ud800"', "\\e", "->", "__import__('os').abort()", "[" * 2000, '{"sparse": []}'],
)


def _npz():
    stream = io.BytesIO()
    np.savez(stream, initial=[1.0], transitions=[[[0.5]]], final=[2], alphabet=["a"])
    return stream.getvalue()


def _verify(path):
    with contextlib.suppress(verifier.Rejected, verifier.Unreadable):
        verifier.verify(verifier.read_json(path))


def _with_symbols(path):
    (model := path.with_name("model.att")).write_text("0 1 1 1\n1\n")
    return ew.load(model, symbols=path)


def _load(format, **options):
    return partial(ew.load, format=format, **options)


MODEL, SYMBOLIC = (STORED.joinpath(f"{name}.json").read_text() for name in ("model", "symbolic"))
READERS = {
    "json": (_load("json"), [MODEL, SYMBOLIC]),
    "splearn": (_load("splearn"), [SPLEARN]),
    "npz": (_load("npz"), [_npz()]),
    "ewz": (_load("ewz"), [path.read_bytes() for path in sorted(STORED.glob("*.ewz"))]),
    "daut": (_load("daut"), [DAUT]),
    "dot": (_load("dot"), [DOT]),
    "att": (_load("att", weights="costs"), [ATT]),
    "symbols": (_with_symbols, ["<eps> 0\na 1\n"]),
    "walnut": (_load("walnut"), [WALNUT]),
    "pautomac": (_load("pautomac"), [PAUTOMAC]),
    "expression": (_load("expression"), ["<2>(<1/3>a+'bc'[x-z]{1,3}:\\e)* & (a?b{T})<0.5>"]),
    "any model": (
        _load(None, weights="plain"),
        [MODEL, DAUT, WALNUT, PAUTOMAC, CONLLU, "0 1 a\n1"],
    ),
    "words": (ew.load_words, ["2 3\n2 0 1\n0\n", "DET NOUN\n\\e\n", CONLLU]),
    "more words": (
        ew.load_words,
        ["2 2\n1 2 a b\n0 0\n", "id,text\n1,a b\n", "# global.columns = UPOS ID\nX\t1\n"],
    ),
    "words over": (partial(ew.load_words, alphabet=["a", "é", 1]), ["a é\n1,a\n\\e\n"]),
    "counts": (ew.load_counts, ['T\n\nw;n\n"a b";3\nc;1/2\n', "a 1\nb 2\n", " 12 a\n  3 b c\n"]),
    "predictions": (
        partial(load_predictions, alphabet="ab", n_outputs=1),
        ["word,p\nab,0x1.8p-5\n\\e,1e-3\n"],
    ),
    "values": (partial(load_values, widths=[1, 2]), ["2\n0.5\n1 nan\n"]),
    "vectors": (load_vectors, [STORED.joinpath("vectors.json").read_text()]),
    "certificate": (_verify, [STORED.joinpath("certificate.json").read_text()]),
}


def damaged(sample, rng):
    """A few tokens dropped, repeated, moved or replaced; now and then, bytes at random."""
    data = sample if isinstance(sample, bytes) else sample.encode()
    if rng.random() < 0.02:
        return rng.randbytes(rng.randrange(40))
    tokens = re.findall(rb'"[^"\n]*"|\w+|.', data, re.DOTALL)
    for _ in range(rng.choice([1, 1, 2, 4])):
        i, j = rng.randrange(len(tokens)), rng.randrange(len(tokens))
        piece = rng.choice(PIECES).encode()
        changes = [b"", piece, tokens[i] + piece, tokens[j], b"".join(tokens[j : j + 9])]
        tokens[i] = rng.choice(changes)
    return b"".join(tokens[: None if rng.random() < 0.9 else rng.randrange(len(tokens))])


@pytest.mark.parametrize("name", READERS)
def test_a_value_or_our_error(name, file):
    if name == "ewz":
        pytest.importorskip("constriction")
    (read, samples), rng = READERS[name], random.Random(name)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ew.RoundingWarning)
        for sample in samples:
            read(file(sample))
        for _ in range(8 * settings().max_examples):
            data = damaged(rng.choice(samples), rng)
            try:
                read(path := file(data))
            except ew.ExactWFAError as error:
                assert str(error).startswith(str(path.parent)), f"no file is named, on {data!r}"
            except Exception as error:
                error.add_note(f"on {data!r}")
                raise
