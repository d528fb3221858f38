"""Tell a back-off language model from an automaton whose empty arcs really are empty.

A back-off arc may be taken only by a word that its state does not list. OpenGrm and Kaldi give it
the empty label all the same, and then only the shape of the graph shows what is meant.
"""

from collections import defaultdict
from collections.abc import Iterable, Set

from exactwfa.types import Word


def has_backoff_shape(start: int, arcs: Iterable[tuple[int, Word, int]], finals: Set[int]) -> bool:
    """Whether the graph is that of an n-gram model, and backing off would change its values."""
    moves: defaultdict[int, dict[Word, int]] = defaultdict(dict)
    for source, label, target in arcs:
        if label in moves[source]:
            return False  # a context lists each word once, and has one shorter context
        moves[source][label] = target
    shorter = {state: row.pop(()) for state, row in moves.items() if () in row}

    # All contexts back off towards the empty one. Kaldi may add a start state that only reads <s>.
    roots = set(shorter.values()) - set(shorter)
    if len(roots) != 1 or not set(moves) <= {*shorter, *roots, start}:
        return False
    root = roots.pop()
    unigrams = moves[root]

    # The empty context lists every word and the end of a sentence, and leads to longer contexts.
    lists_all = len(unigrams) > 1 and all(moves[s].keys() <= unigrams.keys() for s in shorter)
    can_end = root in finals or any(s in finals and not moves[s] for s in unigrams.values())
    leads_on = any(state in shorter for state in unigrams.values())
    lists_twice = any(moves[s] or (s in finals and root in finals) for s in shorter)
    return lists_all and can_end and leads_on and lists_twice
