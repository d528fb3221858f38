"""Functions as their values on short words, computed naively."""

from functools import partial

from proofs_checks import naive

WORDS = naive.words("abc", 3)


def table(f):
    return [naive.value(f, word) for word in WORDS]


def function(f):
    return partial(naive.value, f)
