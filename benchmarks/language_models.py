"""Back-off models beside KenLM.

KENLM names the folder of KenLM's programs. EN_US_ARPA may name CMU Sphinx's English trigram as ARPA
text, which is then measured too.
"""

import lzma
import os
import subprocess
import tempfile
import time
from pathlib import Path

import exactwfa as ew
from benchmarks.timing import DATA, heading, isolated, row, seconds
from exactwfa.compression import binned_like_kenlm, kl, quantize
from exactwfa.ngrams import BackoffModel


def _timed(job, *arguments, **options):
    start = time.perf_counter()
    result = job(*arguments, **options)
    return time.perf_counter() - start, result


def _kenlm(program, *arguments):
    command = [Path(os.environ["KENLM"], program), *map(str, arguments)]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def _figures(path, folder):
    """Of one model, by their names."""
    binary = folder / "model.bin"
    packed = folder / "model.ewz"
    their_reading, _ = _timed(_kenlm, "query", path)
    _kenlm("build_binary", "-q", 8, "-b", 8, "-a", 255, "trie", path, binary)
    reading, model = _timed(BackoffModel.load, path)
    first, error = _timed(kl, model, binned_like_kenlm(model, 8), per="token")
    further, coarse = _timed(kl, model, binned_like_kenlm(model, 4), per="token")
    quantizing, result = _timed(quantize, model, max_error=error.lower, per="token")
    saving, _ = _timed(ew.save, result, packed)
    unpacking, _ = _timed(BackoffModel.load, packed)
    return {
        "n-grams": f"{sum(model.counts):,}",
        "KL of KenLM's 8 bits; of its 4 bits": f"{error:.2e}; {coarse:.2e}",
        "KenLM's file at 8 bits": f"{binary.stat().st_size / 1e6:.3g} MB",
        "the packed file at that KL": f"{result.size / 1e6:.3g} MB",
        "reading ARPA: KenLM; exactwfa": f"{seconds(their_reading)}; {seconds(reading)}",
        "the first KL; a further one": f"{seconds(first)}; {seconds(further)}",
        "quantizing and packing, after the first KL": seconds(quantizing + saving),
        "unpacking": seconds(unpacking),
    }


def language_models():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = {"kjv": folder / "kjv.arpa"}
        paths["kjv"].write_bytes(lzma.decompress((DATA / "arpa" / "kjv.arpa.xz").read_bytes()))
        if "EN_US_ARPA" in os.environ:
            paths["en-us"] = Path(os.environ["EN_US_ARPA"])
        columns = []
        for path in paths.values():
            _, figures, megabytes = isolated(
                lambda _, path=path: _figures(path, folder), limit=600, budget=0
            )
            columns.append(figures | {"peak memory of all that": f"{megabytes:,} MB"})
    heading("Back-off models; the KL is in bits per token", "", *paths)
    for title in columns[0]:
        row(title, *(column[title] for column in columns))


TABLES = [language_models]
