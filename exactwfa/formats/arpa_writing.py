"""Write a back-off model as ARPA text that gives every sentence the same score."""

from __future__ import annotations

import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from exactwfa import progress
from exactwfa.errors import RoundingWarning, brief
from exactwfa.ngrams.scoring import exact_sum
from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import Nodes

_BLOCK_LINES = 200_000  # whose pieces are held as Python strings at once
_USERS_FRAME = 5  # for warnings: above a function here, text_of, arpa.write and save


def text_of(tables: Tables) -> bytes:
    trie = tables.trie
    is_written = _written_nodes(tables)
    logs = _with_implied_logs(tables, np.flatnonzero(is_written & ~tables.is_listed))
    _warn_if_kenlm_refuses(tables, logs)
    orders = range(1, trie.order + 1)
    sections = [trie.starts[n] + np.flatnonzero(is_written[trie.level(n)]) for n in orders]
    parts = [b"\\data\\\n"]
    parts += [b"ngram %d=%d\n" % (n, len(nodes)) for n, nodes in enumerate(sections, 1)]
    for order, nodes in enumerate(sections, 1):
        parts.append(b"\n\\%d-grams:\n" % order)
        parts.extend(_lines(tables, logs, order, nodes))
    parts.append(b"\n\\end\\\n")
    return b"".join(parts)


def _written_nodes(tables: Tables) -> NDArray[np.bool_]:
    """The nodes that hold a number, and their prefixes, which KenLM needs to be listed."""
    trie = tables.trie
    is_written = tables.is_listed.copy()
    is_written[: trie.n_contexts] |= tables.log_backoffs != 0
    for order in range(trie.order, 1, -1):
        level = trie.level(order)
        is_written[trie.parent[level][is_written[level]]] = True
    is_written[trie.level(0)] = False
    return is_written


def _with_implied_logs(tables: Tables, unlisted: Nodes) -> NDArray[np.float64]:
    """Give these nodes the probabilities that they get by backing off."""
    trie = tables.trie
    logs = tables.log_probabilities.copy()
    n_rounded = 0
    for node in unlisted.tolist():
        terms = []
        shorter = node
        while not tables.is_listed[shorter]:
            terms.append(float(tables.log_backoffs[trie.parent[shorter]]))
            shorter = trie.suffix[shorter]
        total = exact_sum([*terms, float(tables.log_probabilities[shorter])])
        logs[node] = float(total)
        n_rounded += exact_sum([float(total)]) != total
    if n_rounded:
        message = f"{n_rounded:,} prefixes had to be listed with logarithms rounded to doubles"
        warnings.warn(message, RoundingWarning, stacklevel=_USERS_FRAME)
    return logs


def _warn_if_kenlm_refuses(tables: Tables, logs: NDArray[np.float64]) -> None:
    """To change these numbers would give another model."""
    faults = {
        "a positive log-probability": logs > 0,
        "the back-off weight -inf": np.isinf(tables.log_backoffs),
    }
    for fault, has_it in faults.items():
        if has_it.any():
            ngram = brief(" ".join(tables.trie.ngram(int(has_it.argmax()))))
            message = (
                f"the model is written as it is, but KenLM will refuse it: {ngram} has {fault}"
            )
            warnings.warn(message, stacklevel=_USERS_FRAME)


def _lines(tables: Tables, logs: NDArray[np.float64], order: int, nodes: Nodes) -> Iterator[bytes]:
    trie = tables.trie
    first_words = np.array([f"\t{word}" for word in trie.words], object)
    later_words = np.array([f" {word}" for word in trie.words], object)
    for start in range(0, len(nodes), _BLOCK_LINES):
        progress.report(f"wrote {start:,} of {len(nodes):,} {order}-grams")
        block = nodes[start : start + _BLOCK_LINES]
        pieces = np.full((len(block), order + 2), "\n", object)
        pieces[:, 0] = _decimals(logs[block], "{!r}")
        prefixes = block
        for column in range(order, 0, -1):
            words = first_words if column == 1 else later_words
            pieces[:, column] = words[trie.last_word[prefixes]]
            prefixes = trie.parent[prefixes]
        if order < trie.order:
            backoffs = tables.log_backoffs[block]
            pieces[backoffs != 0, -1] = _decimals(backoffs[backoffs != 0], "\t{!r}\n")
        yield "".join(pieces.ravel().tolist()).encode()


def _decimals(values: NDArray[np.float64], template: str) -> NDArray[np.object_]:
    distinct, places = np.unique(values, return_inverse=True)
    return np.array(list(map(template.format, distinct.tolist())), object)[places]
