"""The states of a back-off model as distributions, how often each is used, and divergences.

Here is why the results hold. Both models are put on the union of their n-grams, so that they have
the same states (`union.py`).

1. The words that a context backs off for are those that only its suffix lists, and those that its
   suffix backs off for. A sum over the first kind is the sum over all that the suffix lists, less
   the words that the context lists too. If less than 1/1024 would be left, the words are added one
   by one, so that a huge back-off weight cannot magnify a cancellation. This gives the sum of each
   state, and the entropy or KL c of its next word (`arcs.py`, `surprises.py`).
2. Let P be the matrix of one word between the reachable states, without </s>. Iteration guesses the
   remaining length t of a sentence from each state. If t >= 0 and t - Pt >= d > 0, then N = I + P +
   P^2 + ... converges, and its rows add up to at most t / d.
3. Iteration also guesses the expected visits v. With the residual r = start + vP - v, the true
   visits are v + rN. So the mean per sentence differs from v.c by at most max(c) |r|.t / d, where
   the dot is the inner product. If that is too coarse, the remaining cost Nc is bounded as t was
   (`means.py`).

Every number in these checks is a double with a proven radius, which includes the distance to the
decimal in the file (`balls.py`). Long sums are split into a part that adds up exactly and a tiny
rest. The one assumption is that NumPy's `exp` and `log` are correct to four units in the last
place.
"""
