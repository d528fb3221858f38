"""Spectral learners in scikit-learn's conventions. They work in float64."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import KW_ONLY, dataclass, fields
from itertools import product
from numbers import Real
from typing import Self

import numpy as np

from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.automata.compare import stack
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, NotFittedError, brief, to_count
from exactwfa.learning.hankel.samples import Sample, Words, alphabet_of, count_tasks, count_words
from exactwfa.learning.learners.selection import Choice, Problem
from exactwfa.learning.scoring.measures import Measures, measured, word_values
from exactwfa.learning.scoring.walkers import DenseWalker
from exactwfa.learning.spectral.algorithm import Arrays
from exactwfa.types import AlphabetLike, FloatArray

_RELATED_WEIGHTS = (0.3, 1, 3)  # those that are tried, against 1 for the target
# Steps of about the root of 2: up from the best rank alone, and down from the joint rank.
_JOINT_RANK_FACTORS = (1, 1.4, 2, 2.8, 4)
_TASK_RANK_DIVISORS = (1, 1.4, 2)


@dataclass(eq=False)
class SpectralLearner:
    """Learn a WFA for the probability of whole words from a list of them, or from their counts.

    Parameters
    ----------
    rank : int, optional
        The number of states. By default it is chosen on held-out words.
    statistic : {"substring", "prefix", "suffix", "string"}
        What the Hankel block counts: occurrences anywhere in a word, at its start, at its end, or
        as the whole word. The model is always one for whole words.
    basis_size : int
        The basis has so many of the commonest contexts on each side. A context is a prefix or a
        suffix of the Hankel block.
    max_length : int, optional
        Of a context. By default it is the median word length, at least 8, and enough for each word
        that occurs five times; the basis then also holds all of each longer word that makes up 5%
        of the sample.
    alphabet : iterable of symbols, optional
        Symbols that the sample may lack.
    seed : int or None
        Of the held-out split. None draws a new one each time.

    Notes
    -----
    Choices are made on five folds of a small sample, or on a few thousand words of a large one. One
    decomposition serves all ranks, and a lower rank wins if it is within 0.05% of the best. Rows
    and columns are divided by the roots of their frequencies, which evens out the noise. A context
    may reach the start or the end of a word, which supplies the initial and final weights directly.

    A long word that is repeated often is put into the basis whole, and the ranks that are tried
    leave room for it. That applies if it has eight or more symbols, makes up 5% of the sample, and
    either occurs five times or is half the sample. Giving `max_length` turns this off.

    A sample may also be one column of a data frame.

    Examples
    --------
    >>> learner = SpectralLearner().fit(["ab"] * 10)
    >>> round(float(learner.model_("ab")), 6)
    1.0
    """

    rank: int | None = None
    _: KW_ONLY
    statistic: str = "substring"
    basis_size: int = 300
    max_length: int | None = None
    alphabet: AlphabetLike | None = None
    seed: int | None = 0

    def fit(self, X: Words, y: object = None) -> Self:
        """Learn the model, and set `model_`, `rank_` and `singular_values_`.

        Parameters
        ----------
        X : iterable of words, or mapping from words to counts
        y : ignored

        Returns
        -------
        self

        Raises
        ------
        InputError
            If the sample is empty, or the basis is too small for it.

        Examples
        --------
        >>> SpectralLearner().fit(["ab"] * 10).predict(["ab"]).round(6).tolist()
        [1.0]
        """
        counts = count_words(X)
        problem = Problem(self, [counts], alphabet_of([counts], self.alphabet), self._drawn_seed())
        rank = self.rank
        if rank is None:
            best, _ = problem.best(problem.single_choices())
            rank = best.rank
        return self._keep(problem, Choice(0, to_count(rank, "the rank", 1)))

    def _drawn_seed(self) -> int:
        return secrets.randbits(64) if self.seed is None else to_count(self.seed, "a seed")

    def _keep(self, problem: Problem, choice: Choice) -> Self:
        self._choice = choice
        self._symbols = problem.alphabet
        self._model: WFA | None = None
        rank = max(choice.rank, choice.task_rank or 0)
        self._decomposition = problem.decomposition(problem.tasks[0], choice.related_weight, rank)
        self._weights = self._decomposition.of_task(0, choice.rank, choice.task_rank)
        self.rank_ = choice.rank
        self.singular_values_ = self._decomposition.singular_values
        return self

    def _fitted(self) -> Arrays:
        if not hasattr(self, "_weights"):
            raise _not_fitted_error()("the learner has no model yet: call fit first")
        return self._weights

    @property
    def model_(self) -> WFA:
        """The learned floats, each at its exact value.

        Examples
        --------
        >>> SpectralLearner(2).fit(["ab", "b"]).model_.n_states
        2
        """
        weights = self._fitted()
        self._model = self._model or weights.automaton(self._symbols)
        return self._model

    def predict(self, X: Words) -> FloatArray:
        """The model's values. They estimate probabilities, and some may be negative.

        Parameters
        ----------
        X : iterable of words

        Returns
        -------
        ndarray

        Examples
        --------
        >>> learner = SpectralLearner().fit(["ab"] * 10)
        >>> learner.predict(["ab"]).round(6).tolist()
        [1.0]
        """
        return word_values(DenseWalker(self._fitted()), self._symbols, X)

    def measure(self, words: Words) -> Measures:
        """Measure how well the model predicts each next symbol.

        Parameters
        ----------
        words : iterable of words, or mapping from words to counts

        Returns
        -------
        Measures

        Examples
        --------
        >>> learner = SpectralLearner().fit(["ab"] * 10)
        >>> learner.measure(["ab"]).wer
        0.0
        """
        return measured(DenseWalker(self._fitted()), Sample.of(count_words(words), self._symbols))

    def score(self, X: Words, y: object = None) -> float:
        """The mean log2 probability of a word, by the next-symbol distributions.

        Parameters
        ----------
        X : iterable of words, or mapping from words to counts
        y : ignored

        Returns
        -------
        float

        Examples
        --------
        >>> learner = SpectralLearner().fit(["ab"] * 10)
        >>> -0.01 < learner.score(["ab"]) < 0
        True
        """
        return -self.measure(X).bits_per_word

    def get_params(self, deep: bool = True) -> dict[str, object]:
        """The parameters by name, as scikit-learn asks for them.

        Examples
        --------
        >>> SpectralLearner(3).get_params()["rank"]
        3
        """
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: object) -> Self:
        """Set parameters by name, and return the learner.

        Examples
        --------
        >>> SpectralLearner().set_params(rank=3).rank
        3
        """
        unknown = sorted(set(parameters).difference(self.get_params()))
        if unknown:
            raise InputError(f"there is no parameter {brief(unknown[0])}")
        vars(self).update(parameters)
        return self

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import Tags, TargetTags

        return Tags("density_estimator", TargetTags(required=False))


def _not_fitted_error() -> type[NotFittedError]:
    try:
        from exactwfa.learning.learners import scikit
    except ImportError:
        return NotFittedError
    return scikit.NotFittedError


def _holds_tasks(y: object, X: Words) -> bool:
    """A pipeline may pass labels, one for each word. Samples in their place are a mistake."""
    if y is None or not (is_listlike(y) and isinstance(X, Sized)):
        return y is not None
    labels = items(y)
    return len(labels) != len(X) or any(isinstance(x, list | Mapping) for x in labels[:1])


@dataclass(eq=False, kw_only=True)
class MultitaskSpectralLearner(SpectralLearner):
    """Learn one task with the help of related ones, through a joint vector-valued automaton.

    What is None is chosen on held-out words of the target.

    Parameters
    ----------
    rank : int, optional
        The joint rank.
    project, task_rank : bool, and int or None
        Whether each task's model is then projected, and to what rank.
    related_weight : float, optional
        What the related tasks weigh together, against 1 for the target. If it is chosen, it is 0
        where related data does not help.
    statistic, basis_size, max_length, alphabet, seed
        As for `SpectralLearner`.

    Notes
    -----
    The learner tries the related weights 0.3, 1 and 3. Closer tasks get more of that weight: a
    task's share is proportional to the inverse fourth power of the Hellinger distance between its
    block and the target's.

    Examples
    --------
    >>> len(MultitaskSpectralLearner().fit(["ab"] * 10, related=[["ab", "b"]]).models_)
    2
    """

    task_rank: int | None = None
    project: bool = True
    related_weight: float | None = None

    def fit(self, X: Words, y: object = None, *, related: Iterable[Words] = ()) -> Self:
        """Learn the target with the help of related tasks.

        It sets `model_`, `models_`, `joint_`, `rank_`, `task_rank_` and `related_weight_`.

        Parameters
        ----------
        X : iterable of words, or mapping from words to counts
            The sample of the target.
        y : ignored
        related : iterable of samples

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a sample is empty, or the basis is too small for it.

        Examples
        --------
        >>> MultitaskSpectralLearner().fit(["ab"] * 10, related=[["ab", "b"]]).joint_.n_outputs
        2
        """
        if _holds_tasks(y, X):
            raise InputError("pass the other tasks by name: fit(X, related=[...])")
        counts = count_tasks(X, related)
        alphabet = alphabet_of(counts, self.alphabet)
        seed = self._drawn_seed()
        alone, together = (Problem(self, tasks, alphabet, seed) for tasks in (counts[:1], counts))
        own = self.task_rank if self.task_rank is not None and self.project else self.rank
        singles = alone.single_choices() if own is None else [Choice(0, to_count(own, "a rank", 1))]
        given = self.related_weight
        if given is not None and not (isinstance(given, Real) and 0 <= float(given) < np.inf):
            raise InputError(f"related_weight is a number from 0 up, not {self.related_weight}")
        choice, loss = alone.best(singles)
        if len(counts) > 1 and self.related_weight != 0:
            choices = list(self._joint_choices(choice.rank, together.most_states))
            joint, joint_loss = together.best(choices)
            # A weight that was given is used even where the target does better alone.
            if joint_loss < loss or self.related_weight:
                choice = joint
        self._tasks = counts
        self._models: list[WFA] | None = None
        self.related_weight_ = choice.related_weight
        self.task_rank_ = choice.task_rank or choice.rank
        return self._keep(together if choice.related_weight else alone, choice)

    def set_fit_request(self, *, related: bool | str | None = True) -> Self:
        """Say how scikit-learn's metadata routing passes `related`. By default it is passed on.

        Parameters
        ----------
        related : bool, str or None
            True to receive it, False not to, or the name under which it is given.

        Returns
        -------
        self

        Raises
        ------
        ImportError
            If scikit-learn is not installed.

        Examples
        --------
        >>> learner = MultitaskSpectralLearner().set_fit_request(related="other_languages")
        """
        from exactwfa.learning.learners.scikit import related_request

        # scikit-learn's clone copies the attribute of this name.
        self._metadata_request = related_request(type(self).__name__, related)
        return self

    def get_metadata_routing(self) -> object:
        """What scikit-learn's meta-estimators should pass to `fit`."""
        from exactwfa.learning.learners.scikit import related_request

        return getattr(self, "_metadata_request", related_request(type(self).__name__, True))

    def _joint_choices(self, own: int, most: int) -> Iterator[Choice]:
        """With more data, the task can afford a higher rank than its own best."""
        weights = _RELATED_WEIGHTS if self.related_weight is None else [self.related_weight]
        higher = sorted({min(most, round(own * factor)) for factor in _JOINT_RANK_FACTORS})
        ranks = higher if self.rank is None else [to_count(self.rank, "the rank", 1)]
        for weight, rank in product(weights, ranks):
            if not self.project:
                yield Choice(weight, rank)
            elif self.task_rank is not None:
                yield Choice(weight, rank, to_count(self.task_rank, "task_rank", 1))
            else:
                lower = {min(rank, own), *(max(1, round(rank / x)) for x in _TASK_RANK_DIVISORS)}
                yield from (Choice(weight, rank, task_rank) for task_rank in sorted(lower))

    @property
    def models_(self) -> list[WFA]:
        """The target's model, and then one for each related task.

        Examples
        --------
        >>> learner = MultitaskSpectralLearner(2).fit(["ab"] * 10, related=[["ab", "b"]])
        >>> len(learner.models_)
        2
        """
        self._fitted()
        if self._models is None:
            self._models = [self.model_, *map(self._related_model, range(1, len(self._tasks)))]
        return self._models

    def _related_model(self, task: int) -> WFA:
        related_weight, rank, task_rank = self._choice
        if related_weight:
            return self._decomposition.of_task(task, rank, task_rank).automaton(self._symbols)
        settings = {field.name: getattr(self, field.name) for field in fields(SpectralLearner)}
        settings.update(rank=None, alphabet=self._symbols)
        return SpectralLearner(**settings).fit(self._tasks[task]).model_

    @property
    def joint_(self) -> WFA:
        """One output a task, before any projection. Tasks that were learned apart are stacked.

        Examples
        --------
        >>> learner = MultitaskSpectralLearner(2).fit(["ab"] * 10, related=[["ab", "b"]])
        >>> learner.joint_.n_outputs
        2
        """
        self._fitted()
        if not self._choice.related_weight:
            return stack(self.models_)
        return self._decomposition.joint(self._choice.rank).automaton(self._symbols)
