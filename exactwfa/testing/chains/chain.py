"""The builders of chains. Each family has a class and a module of its own."""

from __future__ import annotations

from abc import ABC
from collections.abc import Iterable

import numpy as np  # noqa: F401 - for the examples

from exactwfa.testing.chains.affine import Affine
from exactwfa.testing.chains.attention.inputs import Heads
from exactwfa.testing.chains.attention.references import LinearAttention
from exactwfa.testing.chains.crf import RandomField, random_field
from exactwfa.testing.chains.ctc import Alignment, alignment
from exactwfa.testing.chains.digital_filter import DigitalFilter, Sections
from exactwfa.testing.chains.hmm import HiddenMarkov, hidden_markov
from exactwfa.testing.chains.product import Product, ProductArrays
from exactwfa.testing.chains.scan import Scan
from exactwfa.testing.chains.state_space import StateSpace
from exactwfa.testing.chains.tagger import Tagger
from exactwfa.types import ArrayLike, ValueLike


class Chain(Product, ABC):
    """The product initial @ factors[0] @ ... @ factors[L-1] @ final, as a reference for code.

    Each attribute goes to `assert_close` with a proven allowed error of its own. Arrays and tensors
    of any library are taken at their binary values. Entry (i, j) of a matrix is the weight of
    moving from state i to state j. A reference cannot be the input of another chain, since the
    rounding of the first stage would be forgotten.

    Parameters
    ----------
    initial, final : array_like
        Vectors.
    factors : sequence of matrices
        They may be rectangular, or SciPy sparse matrices.
    log : bool
        All weights are natural logarithms. They may be -inf, as the absent entries of a sparse
        matrix are.

    Raises
    ------
    InputError
        If the shapes do not fit, or a weight is not a number.

    Notes
    -----
    **References.** HMMs, CRFs, CTC and the general chain have `value`, `log_value`, `states`,
    `log_states`, `marginals` and `best_log_value`. For L positions and n states, the states and
    marginals have the shape (L, ..., n). The recurrences have `output` and `final_state`, and no
    logarithms or marginals. Except in linear attention, they also have `states` and a `value`,
    which is their last output. A linear system and the general chain hold one sequence.

    **Gradients.** `gradient` is a named tuple with a part for each array of weights or inputs that
    was given. Compare it with a tuple of arrays, or one part at a time. For an HMM, a CRF or CTC it
    is the gradient of `log_value`. For the general chain it is that of `value`, or of `log_value`
    if the weights are logarithms.

    **Masks.** Log weights may be -inf or masks such as -1e4 or -1e30, which do not widen the bound
    as long as some path avoids them. Those below -1e250 count as -inf. If every path meets a huge
    mask, floating-point code loses the other scores, so its marginals are unchecked.

    **Padded batches.** Whatever follows the `lengths` is ignored, even NaN or the label -100. There
    the marginals, the `states` and the gradient are 0, and `log_states` is -inf. `log_value` has a
    value for each sequence, and the gradient is that of their sum. A sequence of probability zero,
    such as a target that cannot be aligned, has the `log_value` -inf. In a batch it has the
    marginals 0 and adds nothing to the gradient, as with PyTorch's `zero_infinity=True`.

    **Small probabilities** are held to their relative errors, down to about 1e-19 in float32. In
    16-bit formats, marginals in logarithms lose all their digits within a few dozen positions. If
    your code rescales, name that method: its marginals are then checked thousands of times more
    sharply, since code in logarithms errs that much more.

    **Methods.** Without `method=`, a value may err as much as any usual method of its chain makes
    it err. The others are tried only if those explain too little:

    - HMMs, CRFs and CTC usually use "rescaled" (dynamax, hmmlearn's scaling), "logsumexp" (PyTorch,
      pytorch-crf) or "logaddexp" (optax). The other method is "steps".
    - A scan usually uses "steps" or "tree". The other method is "chunks" of up to 256 steps, for
      positive decays, but not for their gradient.
    - Filters and sections use "steps", in direct form I or the transposed direct form II.
    - A linear system usually uses "steps". The other method is "tree".
    - Linear attention uses "steps", or "chunks" of 64 steps, or of 256 as in Mamba-2.
    - The general chain usually uses "steps" or "rescaled", and for logarithms and marginals the
      methods of an HMM. The other method is "tree", for its value.

    Examples
    --------
    >>> from exactwfa.testing import Chain, assert_close
    >>> factors = np.random.default_rng(0).normal(size=(50, 3, 3))
    >>> result = np.linalg.multi_dot([np.ones(3), *factors, np.ones(3)])
    >>> assert_close(result, Chain(np.ones(3), factors, np.ones(3)).value).passed
    True
    """

    def __init__(
        self, initial: ArrayLike, factors: Iterable[ArrayLike], final: ArrayLike, log: bool = False
    ) -> None:
        super().__init__(ProductArrays.read(initial, factors, final, log))

    @staticmethod
    def hmm(
        start: ArrayLike,
        transition: ArrayLike,
        emission: ArrayLike | None = None,
        observations: ArrayLike | None = None,
        lengths: ArrayLike | None = None,
        *,
        log_emissions: ArrayLike | None = None,
    ) -> HiddenMarkov:
        """The likelihood of a sequence, or of each of a batch, under a hidden Markov model.

        Parameters
        ----------
        start : (n,) probabilities
        transition : (n, n) probabilities, from row to column
            Or (L - 1, n, n) or (L - 1, ..., n, n), with a matrix for each move.
        emission : (n, k) probabilities
        observations : (L, ...) whole numbers below k
            Further axes are a batch. A single column without `lengths` is one sequence.
        lengths : whole numbers from 1 to L in the shape of the batch, optional
            Whatever follows the end of a sequence is ignored.
        log_emissions : (L, ..., n) logarithms, optional
            The score of each state at each position, in place of `emission` and `observations`.

        Returns
        -------
        Chain

        Examples
        --------
        >>> chain = Chain.hmm([1, 0], [[0.5, 0.5], [0, 1]], [[0.75, 0.25], [0, 1]], [0, 1])
        >>> round(float(chain.value), 6), np.asarray(chain.marginals).round(6).tolist()
        (0.46875, [[1.0, 0.0], [0.2, 0.8]])
        """
        return hidden_markov(start, transition, emission, observations, log_emissions, lengths)

    @staticmethod
    def crf(
        scores: ArrayLike,
        transitions: ArrayLike,
        start: ArrayLike | None = None,
        end: ArrayLike | None = None,
        lengths: ArrayLike | None = None,
    ) -> RandomField:
        """The partition function of a linear-chain conditional random field.

        Parameters
        ----------
        scores : (L, ..., n) log scores
            The axes in the middle are a batch.
        transitions : (n, n) log scores, from row to column
            Or (L - 1, n, n) or (L - 1, ..., n, n), with a matrix for each move.
        start, end : (n,) log scores, optional
            For the first tag and the last tag.
        lengths : whole numbers from 1 to L in the shape of the batch, optional
            Whatever follows the end of a sequence is ignored.

        Returns
        -------
        Chain

        Examples
        --------
        >>> round(float(Chain.crf(np.zeros((3, 2)), [[0, -1e4], [0, 0]]).value), 6)
        4.0
        """
        return random_field(scores, transitions, start, end, lengths)

    @staticmethod
    def ctc(
        log_probs: ArrayLike | None = None,
        target: ArrayLike | None = None,
        blank: int = 0,
        lengths: ArrayLike | None = None,
        target_lengths: ArrayLike | None = None,
        *,
        logits: ArrayLike | None = None,
    ) -> Alignment:
        """Connectionist temporal classification: `log_value` is minus the loss.

        The states are those of the target with a blank around each label. The marginals have the
        shape of `log_probs`, and they are also the gradient at it, which has only this one part.

        Parameters
        ----------
        log_probs : (T, ..., C) logarithms
            The axes in the middle are a batch.
        target : (..., S) whole numbers below C, other than `blank`
            With `target_lengths`, the targets of a batch may also follow each other in one vector.
        blank : int
        lengths, target_lengths : whole numbers in the shape of the batch, optional
            How many frames and labels each sequence has. Whatever follows them is ignored.
        logits : (T, ..., C) real numbers, optional
            In place of `log_probs`, which are then their log-softmax. The gradient is then the
            one at the logits.

        Returns
        -------
        Chain

        Notes
        -----
        PyTorch's gradient at `log_probs` assumes a softmax before it, so compare
        `log_probs.exp() - log_probs.grad` with `gradient`. If your code reads 16-bit logits, give
        the chain those very numbers, or their rounding leaves part of the gradient unchecked.

        Examples
        --------
        >>> round(float(Chain.ctc(np.log([[0.5, 0.5]] * 2), [1]).value), 6)
        0.75
        """
        return alignment(log_probs, logits, target, blank, lengths, target_lengths)

    @staticmethod
    def scan(
        a: ValueLike, b: ArrayLike, initial: ValueLike | None = None, *, cotangent: ValueLike = 1
    ) -> Scan:
        """The recurrence h[t] = a[t] * h[t-1] + b[t], for each entry on its own.

        Parameters
        ----------
        a, b : real or complex arrays
            Time is the first axis of b, and a is broadcast to its shape.
        initial : real or complex array, optional
            The state before the first step, which is broadcast to the shape of b[0]. The default
            is 0. `final_state` is the state after the last step.
        cotangent : array_like, optional
            The gradient is that of the real part of `sum(conj(cotangent) * h)`. It follows
            PyTorch's convention for complex numbers.

        Returns
        -------
        Chain

        Examples
        --------
        >>> np.asarray(Chain.scan(0.5, [1, 1, 1]).states).tolist()
        [1.0, 1.5, 1.75]
        """
        return Scan(a, b, initial, cotangent)

    @staticmethod
    def filter(
        b: ValueLike,
        a: ValueLike,
        x: ArrayLike,
        zi: ArrayLike | None = None,
        *,
        cotangent: ValueLike = 1,
    ) -> DigitalFilter:
        """The output of a digital filter, as `scipy.signal.lfilter(b, a, x, 0, zi)` gives it.

        The bound is for the direct form I and the transposed direct form II.

        Parameters
        ----------
        b, a : real vectors
            The coefficients of the numerator and the denominator.
        x : (L, ...) real numbers
            Further axes are channels.
        zi : (max(len(a), len(b)) - 1, ...) real numbers, optional
            The delays of the transposed direct form II at the start. The default is 0.
            `final_state` holds them at the end, as SciPy's `zf` does.
        cotangent : array_like, optional
            The gradient is that of `sum(cotangent * output)`.

        Returns
        -------
        Chain

        Examples
        --------
        >>> np.asarray(Chain.filter([1], [1, -0.5], [1, 0, 0]).output).tolist()
        [1.0, 0.5, 0.25]
        """
        return DigitalFilter(b, a, x, zi, cotangent)

    @staticmethod
    def sections(
        sos: ArrayLike, x: ArrayLike, zi: ArrayLike | None = None, *, cotangent: ValueLike = 1
    ) -> Sections:
        """Second-order filters in series, as `scipy.signal.sosfilt(sos, x, 0, zi)` runs them.

        Parameters
        ----------
        sos : (sections, 6) real numbers
            Each row holds the b and then the a of one section, as `Chain.filter` takes them.
        x : (L, ...) real numbers
            Further axes are channels.
        zi : (sections, 2, ...) real numbers, optional
            The delays of each section at the start. The default is 0. `final_state` holds them
            at the end, as SciPy's `zf` does.
        cotangent : array_like, optional
            The gradient is that of `sum(cotangent * output)`.

        Returns
        -------
        Chain

        Notes
        -----
        If your code takes a[0] to be 1 and never reads it, leave out its column of the gradient:
        `chain.gradient.sos[:, [0, 1, 2, 4, 5]]`.

        Examples
        --------
        >>> chain = Chain.sections([[1, 0, 0, 1, -0.5, 0]], [0, 0], zi=[[4, 0]])
        >>> np.asarray(chain.output).tolist(), np.asarray(chain.final_state).tolist()
        ([4.0, 2.0], [[1.0, 0.0]])
        """
        return Sections(sos, x, zi, cotangent)

    @staticmethod
    def linear_system(
        A: ArrayLike,
        B: ArrayLike,
        C: ArrayLike,
        D: ArrayLike,
        inputs: ArrayLike,
        initial: ArrayLike | None = None,
        *,
        cotangent: ValueLike = 1,
    ) -> StateSpace:
        """x[t+1] = A x[t] + B u[t] and y[t] = C x[t] + D u[t].

        `states` is x and `output` is y, as `scipy.signal.dlsim` gives them. `final_state` is x[L],
        which follows the last of the states. Any of the arrays may be complex.

        Parameters
        ----------
        A, B, C, D : matrices of the shapes (n, n), (n, m), (p, n) and (p, m)
        inputs : (L, m) numbers, or (L,) for one input
        initial : (n,) numbers, optional
            The state x[0], which `dlsim` calls `x0`. The default is 0.
        cotangent : array_like, optional
            The gradient is that of the real part of `sum(conj(cotangent) * output)`. It follows
            PyTorch's convention for complex numbers.

        Returns
        -------
        Chain

        Examples
        --------
        >>> np.asarray(Chain.linear_system([[0.5]], [[1]], [[2]], [[0]], [1, 0, 0]).output).tolist()
        [[0.0], [2.0], [1.0]]
        """
        return StateSpace(A, B, C, D, inputs, initial, cotangent)

    @staticmethod
    def linear_attention(
        q: ArrayLike,
        k: ArrayLike,
        v: ArrayLike,
        log_decay: ArrayLike | None = None,
        beta: ArrayLike | None = None,
        initial: ArrayLike | None = None,
        *,
        cotangent: ValueLike = 1,
    ) -> LinearAttention:
        """Linear attention, as in Mamba, Mamba-2, RetNet, gated linear attention and DeltaNet.

        Each head has a state S of K by V numbers. Step t multiplies its rows by
        `exp(log_decay[t])`, adds `outer(k[t], w)`, and gives `output[t] = q[t] @ S`. Here w is
        `v[t]`, or with the delta rule `beta[t] * (v[t] - k[t] @ S)`. `final_state` is the last S.

        Parameters
        ----------
        q, k : (L, ..., K) real numbers
            The axes in the middle are for sequences and heads. Scale q as your code does.
        v : (L, ..., V) real numbers
        log_decay : (L, ...) or (L, ..., K) logarithms, optional
            The value -inf clears the state.
        beta : (L, ...) real numbers, optional
        initial : (..., K, V) real numbers, optional
            The default is zero.
        cotangent : array_like, optional
            The gradient is that of `sum(cotangent * output)`, with a part for each array given.

        Returns
        -------
        Chain

        Notes
        -----
        `python -m benchmarks attention_on_libraries` tries the Mambas and the gated delta rule of
        transformers, and two kernels of fla-core.

        Examples
        --------
        >>> chain = Chain.linear_attention([[1], [1]], [[1], [1]], [[4], [8]], beta=[0.5, 0.5])
        >>> np.asarray(chain.output).tolist()
        [[2.0], [5.0]]
        """
        return LinearAttention(Heads.read(q, k, v, log_decay, beta, initial, cotangent))


# What a builder returns is a chain, with only the attributes of its family.
for family in (Tagger, Affine, LinearAttention):
    Chain.register(family)
