"""Which sentences a back-off model can make. All of this is exact."""

from __future__ import annotations

import numpy as np

from exactwfa.compression.backoff.arcs import Arcs
from exactwfa.compression.backoff.balls import Floats, Mask
from exactwfa.compression.backoff.states import States
from exactwfa.errors import DivergenceError, InputError
from exactwfa.ngrams.trie import ABSENT, END, ROOT, Nodes


def require_distribution(states: States) -> None:
    """Each reachable state must have a word, and a way to the end of the sentence."""
    can_end = states.has_word_in(states.ends_in(END))
    while (states.is_reachable & ~can_end).any():
        wider = can_end | states.has_word_in(np.append(can_end, False)[states.targets])
        if np.array_equal(wider, can_end):
            break
        can_end = wider
    is_trapped = states.is_reachable & ~can_end
    if not is_trapped.any():
        return
    is_empty = is_trapped & ~states.has_word_in(np.ones(states.trie.n_nodes, bool))
    if is_empty.any():
        raise InputError(f"no word has any probability after {states.name(int(is_empty.argmax()))}")
    raise DivergenceError(
        "this model may never end a sentence, so it has no distribution over sentences: "
        f"{END} cannot be reached from {states.name(int(is_trapped.argmax()))}"
    )


def lacking_sentence(p: States, q: States) -> tuple[str, ...] | None:
    """A sentence, without <s> and </s>, that p can make and q cannot. They share a trie."""
    if not ((p.is_positive & ~q.is_positive).any() or (p.backs_off & ~q.backs_off).any()):
        return None
    weights = p.support.weights * q.support.weights
    common = Arcs(p.trie, weights, p.support.backoffs * q.support.backoffs, p.support.direct)
    is_lacking = _word_counts(common) < _word_counts(p.support)
    if not (is_lacking & p.is_reachable).any():
        return None
    words, state = _shortest_way(p, p.start, is_lacking)
    nodes, ours = _words_after(p, state)
    _, theirs = _words_after(q, state)
    word = int((ours & ~theirs).argmax())
    if p.trie.words[word] != END:
        can_end = p.has_word_in(p.ends_in(END))
        ending, _ = _shortest_way(p, int(p.targets[nodes[word]]), can_end)
        words += [word, *ending]
    return tuple(p.trie.words[number] for number in words)


def _word_counts(support: Arcs[Floats]) -> Floats:
    own, backed_off = support.sums(support.weights)
    return own + backed_off


def _words_after(states: States, state: int) -> tuple[Nodes, Mask]:
    """For each word, its node, and whether its probability is positive."""
    words = np.arange(len(states.trie.words))
    nodes = states.trie.child(np.full(len(words), state), words)
    if state == ROOT:
        return nodes, states.is_positive[nodes]
    shorter, is_positive = _words_after(states, int(states.trie.suffix[state]))
    is_own = nodes != ABSENT
    backed_off = is_positive & states.backs_off[state]
    return np.where(is_own, nodes, shorter), np.where(is_own, states.is_positive[nodes], backed_off)


def _shortest_way(states: States, source: int, goals: Mask) -> tuple[list[int], int]:
    """The words to the nearest goal, which must be within reach, and that goal."""
    layers = []
    for layer in states.layers(source):
        layers.append(layer.nonzero()[0])
        if (layer & goals).any():
            break
    last = layers.pop()
    goal = int(last[goals[last].argmax()])
    words = []
    state = goal
    for earlier in reversed(layers):
        words.append(int(states.trie.last_word[state]))
        leads_there = states.has_word_in(states.targets == state)
        state = int(earlier[leads_there[earlier].argmax()])
    return words[::-1], goal
