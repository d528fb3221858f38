"""How long Coq takes over a certificate, beside the estimate on which its limit rests."""

import os
import subprocess
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import exactwfa as ew
from benchmarks.inputs import hidden, random_sparse
from benchmarks.timing import DATA, heading, row, seconds
from exactwfa.formats.coq import read_proof
from exactwfa.formats.coq_cost import estimated_seconds


def _models():
    for n in 16, 64, 128:
        yield f"{n} dense states", ew.WFA(*hidden(n))
    yield "64 dense states, minimal", ew.WFA(*hidden(64, is_minimal=True))
    yield "32 dense states, float64", ew.WFA(*hidden(32, weight=lambda rng: Fraction(rng.random())))
    yield "200 sparse states", random_sparse(200)
    for i in range(1, 25):
        if (path := DATA / "pautomac" / f"{i}.pautomac_model.txt").exists():
            yield f"PAutomaC {i}", ew.load(path)


def measured(f):
    """The cells of a row. The time of coqc is that of the processor."""
    start = time.perf_counter()
    text = ew.certificate(f, format="coq")
    writing = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "proof.v").write_text(text, encoding="utf-8")
        with subprocess.Popen(["coqc", "proof.v"], cwd=folder, stdout=subprocess.PIPE) as process:
            said = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
    assert said.strip() == b"Closed under the global context"
    first, steps, *bases = read_proof(ew.certificate(f))
    estimate = estimated_seconds(first, steps, [basis.inverse for basis in bases])
    times = map(seconds, (writing, usage.ru_utime + usage.ru_stime, estimate))
    return f"{f.n_states} to {f.minimize().n_states}", *times, f"{usage.ru_maxrss // 1024} MB"


def coq():
    heading("Certificates for Coq", "Model", "States", "Writing", "coqc", "Estimate", "Memory")
    for name, f in _models():
        row(name, *measured(f))


TABLES = [coq]
