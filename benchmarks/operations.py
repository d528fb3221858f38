"""Every kind of operation on three inputs, to show what grows faster than its job."""

import pickle
import tempfile
from pathlib import Path

import exactwfa as ew
from benchmarks.inputs import hidden
from benchmarks.timing import DATA, heading, isolated, row, seconds

_LIMIT = 20


def _jobs(folder):
    def saved(f, name):
        ew.save(f, Path(folder, name))
        return Path(folder, name)

    def twice(f):
        return f, pickle.loads(pickle.dumps(f.minimize()))

    def word(f, length):
        return [f.alphabet[bin(i).count("1") % len(f.alphabet)] for i in range(length)]

    return {
        "`minimize`": (None, ew.WFA.minimize),
        "`==`, true": (twice, lambda pair: pair[0] == pair[1]),
        "`counterexample`": (
            lambda f: (f, f.left_quotient(word(f, 1))),
            lambda pair: ew.counterexample(*pair),
        ),
        "`hash`": (None, hash),
        "`canonical`": (None, ew.WFA.canonical),
        "`complete_basis`": (None, ew.complete_basis),
        "`certificate`": (None, ew.certificate),
        "one word of 1,000 letters": (None, lambda f: f(word(f, 1000))),
        "`f + f`": (None, lambda f: f + f),
        "`concat`": (None, lambda f: f.concat(f)),
        "`reverse`": (None, ew.WFA.reverse),
        "`save`": (None, lambda f: saved(f, "model.json")),
        "`load`": (lambda f: saved(f, "model.json"), ew.load),
        "`save`, daut": (None, lambda f: saved(f, "model.daut")),
        "`load`, daut": (lambda f: saved(f, "model.daut"), ew.load),
        "`pickle`, both ways": (None, lambda f: pickle.loads(pickle.dumps(f))),
        "`str`": (None, str),
    }


def operations():
    small, large = hidden(32, seed=2), hidden(128, seed=2)
    builders = {
        "32 dense states": lambda: ew.WFA(*small),
        "128 dense states": lambda: ew.WFA(*large),
        "prefix tree of `sv_talbanken`": lambda: ew.load(
            DATA / "ud-upos" / "sv_talbanken.upos.txt", "tokens"
        ),
    }
    heading("Other operations", "Operation", *builders)
    with tempfile.TemporaryDirectory() as folder:
        for name, (prepare, job) in _jobs(folder).items():
            outcomes = (
                isolated(
                    lambda x, job=job: job(x) is None,
                    lambda b=build, p=prepare: p(b()) if p else b(),
                    _LIMIT,
                )
                for build in builders.values()
            )
            row(name, *(seconds(x[0]) if x else f"over {_LIMIT} s" for x in outcomes))


TABLES = [operations]
