"""What KenLM's options -q and -b do to the numbers of a model."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from exactwfa.errors import InputError, brief, to_count
from exactwfa.limits import require_at_most
from exactwfa.ngrams.model import BackoffModel
from exactwfa.ngrams.tables import Tables

KENLM_BITS = range(2, 26)  # that it takes
_CODES_FOR_ZERO = 2  # of a back-off weight, for contexts with and without longer n-grams


def binned_like_kenlm(model: BackoffModel, bits: int) -> BackoffModel:
    r"""The model that KenLM's `build_binary -q bits -b bits` stores.

    For each order from 2 up, KenLM sorts the logarithms into bins of equal counts, and rounds each
    to the nearest mean of a bin. It does not normalize the states afterwards.

    Parameters
    ----------
    model : BackoffModel
    bits : int
        From 2 to 25.

    Returns
    -------
    BackoffModel
        `kl(model, result, per="token")` is what these options cost.

    Examples
    --------
    >>> from pathlib import Path
    >>> text = r"\data\;ngram 1=2;\1-grams:;-99 <s>;0 </s>;\end\;"
    >>> _ = Path("silent.arpa").write_text(text.replace(";", chr(10)))
    >>> binned_like_kenlm(BackoffModel.load("silent.arpa"), 4).order
    1
    """
    if not isinstance(model, BackoffModel):
        raise InputError(f"KenLM holds a BackoffModel, not {brief(model)}")
    bits = to_count(bits, "the number of bits", KENLM_BITS[0])
    require_at_most(KENLM_BITS[-1], bits, "bits in KenLM")
    tables = model.tables
    trie = tables.trie
    probabilities = tables.log_probabilities.copy()
    backoffs = tables.log_backoffs.copy()
    for order in range(2, trie.order + 1):
        level = probabilities[trie.level(order)]
        is_binned = np.isfinite(level)
        level[is_binned] = _rounded_to_bins(level[is_binned], 2**bits)
    for order in range(2, trie.order):
        level = backoffs[trie.level(order)]
        is_binned = np.isfinite(level) & (level != 0)
        level[is_binned] = _rounded_to_bins(level[is_binned], 2**bits - _CODES_FOR_ZERO)
    return BackoffModel(Tables(trie, probabilities, backoffs))


def _rounded_to_bins(values: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    if len(values) <= count:  # each has a bin of its own
        return values
    ends = np.arange(count + 1) * len(values) // count
    means = np.add.reduceat(np.sort(values), ends[:-1]) / np.diff(ends)
    centers = means.astype(np.float32).astype(float)
    return centers[np.searchsorted((centers[:-1] + centers[1:]) / 2, values, side="right")]
