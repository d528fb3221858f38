"""The ARPA format of back-off n-gram models."""

from __future__ import annotations

import gzip
import lzma
import re
from pathlib import Path

import numpy as np

from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import Trie
from exactwfa.types import FilePath


def read(path: FilePath) -> Tables:
    data = Path(path).read_bytes()
    unpack = {".gz": gzip.decompress, ".xz": lzma.decompress}.get(Path(path).suffix, bytes)
    text = unpack(data).decode().partition("\\end\\")[0]
    sections = re.split(r"\\\d+-grams:", text)[1:]
    tables = [[line.split() for line in x.splitlines() if line.strip()] for x in sections]
    words = sorted(row[1] for row in tables[0])
    numbers = {word: i for i, word in enumerate(words)}
    ngrams = [
        np.array([[numbers[word] for word in row[1 : 1 + n]] for row in rows]).reshape(-1, n)
        for n, rows in enumerate(tables, 1)
    ]
    trie, nodes = Trie.of(words, ngrams)
    logs = np.full(trie.n_nodes, np.nan)
    backoffs = np.zeros(trie.n_nodes)
    for n, rows in enumerate(tables, 1):
        logs[nodes[n - 1]] = [float(row[0]) for row in rows]
        backoffs[nodes[n - 1]] = [float(row[n + 1]) if row[n + 1 :] else 0 for row in rows]
    return Tables(trie, logs, backoffs[: trie.n_contexts])
