"""The round trip through a Hankel block, beside `minimize` and one plain FLINT solve."""

import time

import exactwfa as ew
from benchmarks.inputs import hidden
from benchmarks.sparse_models import ngram, tag_sentences
from benchmarks.timing import DATA, beside, heading, isolated, row, seconds
from exactwfa.formats.files import serialized
from exactwfa.linalg.blocks import hstack

_PLAIN_LIMIT = 30


def _models():
    for number in range(1, 25):
        yield f"PAutomaC {number}", ew.load(DATA / "pautomac" / f"{number}.pautomac_model.txt")
    trigram = ngram(tag_sentences(), 3)
    yield "tag trigram", trigram
    yield "its reversal", trigram.reverse()
    yield (
        "it and two quotients",
        ew.stack([trigram, *(trigram.right_quotient([a]) for a in ("NOUN", "PUNCT"))]),
    )
    yield "tag 4-gram", ngram(tag_sentences(), 4)
    for n in (64, 256):
        yield f"{n} dense states, 3 outputs", ew.WFA(*hidden(n, outputs=3))


def _timed(job):
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def _fresh(f):
    return ew.WFA.from_representation(f.representation)


def _plain_system(block):
    rows, columns = ({x: i for i, x in enumerate(side)} for side in block.exact.basis())
    shifts = [block.exact.shifted(a).select(rows, columns) for a in block.alphabet]
    return block.exact.flat.select(rows, columns).dense, hstack(shifts, len(rows)).dense


def _from_a_callable(f, sides):
    """The time apart from the queries, whose answers are looked up."""
    prefixes, suffixes = sides
    middles = ew.words_up_to(f.alphabet, 1)
    words = [u + x + v for u in prefixes for x in middles for v in suffixes]
    ask = dict(zip(words, f.evaluate(words), strict=True)).__getitem__
    asking, _ = _timed(lambda: list(map(ask, words)))
    return _timed(lambda: ew.realize(ew.hankel(ask, *sides, f.alphabet)))[0] - asking


def fliess():
    """The plain solve is timed only where the answer is long."""
    columns = "`minimize`", "`complete_basis`", "`realize`", "`==`", "Answer", "From a callable"
    heading("The Fliess construction", "Model", "Rank", *columns, "Plain solve")
    for name, model in _models():
        minimizing, _ = _timed(_fresh(model).minimize)
        f = _fresh(model)
        searching, sides = _timed(lambda f=f: ew.complete_basis(f))
        realizing, g = _timed(lambda f=f, sides=sides: ew.realize(ew.hankel(f, *sides)))
        comparing, is_equal = _timed(lambda g=g, model=model: g == _fresh(model))
        assert is_equal
        megabytes = len(serialized(g, "json", None, None)) / 1e6
        by_queries = plain = ""
        if g.n_states < 300:
            by_queries = seconds(_from_a_callable(f, sides))
        if realizing > 2 and g.n_states < 300:
            system = _plain_system(ew.hankel(f, *sides))
            peer = isolated(lambda x: x[0].solve(x[1]).nrows(), lambda x=system: x, _PLAIN_LIMIT, 0)
            plain = beside(realizing, peer, _PLAIN_LIMIT)
        times = map(seconds, (minimizing, searching, realizing, comparing))
        row(name, g.n_states, *times, f"{megabytes:.3g} MB", by_queries, plain)


TABLES = [fliess]
