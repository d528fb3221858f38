import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import exactwfa as ew
from exactwfa import learning
from exactwfa.learning import MultitaskSpectralLearner, SpectralLearner
from proofs_checks import naive
from tests.learning.helpers import STATISTICS, TARGET


@pytest.mark.parametrize("statistic", STATISTICS)
def test_every_statistic_gives_the_probability_of_whole_words(statistic):
    language = {"": 3, "a": 1, "ab": 2, "ba": 2, "abb": 2}
    exact = ew.WFA.from_words(language) / 10
    learner = SpectralLearner(exact.rank(), statistic=statistic).fit(language)
    assert ew.l2_distance(learner.model_, exact, max_length=6) < 1e-9
    learner = SpectralLearner(statistic=statistic).fit(TARGET.sample(20_000))
    assert ew.l2_distance(learner.model_, TARGET) < 0.02
    assert 2 <= learner.rank_ <= 4


def test_a_grid_search_gives_a_learner_that_can_be_pickled_and_cloned():
    words = TARGET.sample(600)
    search = GridSearchCV(SpectralLearner(), {"rank": [1, 2]}, cv=3).fit(words)
    assert search.best_params_ == {"rank": 2}
    learner = pickle.loads(pickle.dumps(search.best_estimator_))
    assert learner.predict(["ab", "z", "ab"]) == pytest.approx(
        [float(learner.model_("ab")), 0, float(learner.model_("ab"))]
    )
    assert not hasattr(clone(learner), "model_")


def test_a_grid_search_passes_on_the_related_tasks():
    words = TARGET.sample(600)
    search = GridSearchCV(MultitaskSpectralLearner(rank=2), {"project": [True, False]}, cv=2)
    assert search.fit(words, related=[TARGET.sample(500, seed=1)]).best_estimator_.rank_ == 2


def test_related_tasks_help():
    target, *others = learning.related_tasks(4, 6, 0, "abcd", seed=1)
    train, test = target.sample(150), target.sample(2000, seed=1)
    alone = SpectralLearner().fit(train)
    helped = MultitaskSpectralLearner().fit(train, related=[f.sample(4000) for f in others])
    assert helped.related_weight_ > 0
    assert helped.score(test) > alone.score(test)
    assert (helped.joint_.n_outputs, helped.joint_.n_states) == (4, helped.rank_)
    distances = [float(ew.l2_distance(f, others[1], max_length=5)) for f in helped.models_]
    assert np.argmin(distances) == 2


def test_unrelated_tasks_are_set_aside():
    train = TARGET.sample(3000)
    apart = MultitaskSpectralLearner(rank=2).fit(train, related=[["bbbbaaaa", "xyz", "baaab"] * 99])
    assert apart.related_weight_ == 0
    assert apart.predict(["ab"]) == pytest.approx(SpectralLearner(2).fit(train).predict(["ab"]))
    assert apart.joint_("ab")[0] == apart.model_("ab")


@pytest.mark.parametrize("words", [[""], ["a"], ["", ""], ["ab"] * 9, ["a" * 20] * 9])
def test_tiny_samples(words):
    for learner in (
        SpectralLearner().fit(words),
        MultitaskSpectralLearner().fit(words, related=[words]),
    ):
        assert float(learner.model_(words[0])) == pytest.approx(1)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: SpectralLearner().fit([]), "at least one word"),
        (lambda: SpectralLearner().fit("abc"), "list of words"),
        (lambda: SpectralLearner(99).fit(["a"]), "rows of the basis"),
        (lambda: SpectralLearner(0).fit(["a"]), "from 1 up"),
        (lambda: SpectralLearner(statistic="factor").fit(["a"]), "substring"),
        (lambda: SpectralLearner().predict(["a"]), "call fit"),
        (lambda: SpectralLearner().set_params(rnk=1), "'rnk'"),
        (lambda: MultitaskSpectralLearner().fit(["a"], [["b"]]), "by name"),
        (lambda: MultitaskSpectralLearner().fit(["a"], related=["ab"]), "list of words"),
    ],
)
def test_bad_samples_and_settings_are_refused(misuse, message):
    with pytest.raises(ew.InputError, match=message):
        misuse()


@pytest.mark.parametrize(
    ("number", "rank", "peer"), [(3, 25, 50.38), (7, 12, 51.255), (24, 6, 38.78)]
)
def test_the_scores_on_pautomac_are_below_those_of_a_peer(data, number, rank, peer):
    stem = data / "pautomac" / f"{number}.pautomac"
    model = SpectralLearner(rank).fit(ew.load_words(f"{stem}.train")).model_
    truth = np.loadtxt(f"{stem}_solution.txt")[1:]
    assert learning.pautomac_score(model, ew.load_words(f"{stem}.test"), truth) < peer


def test_counts_may_be_huge():
    assert SpectralLearner().fit({"a": 3 * 10**9, "b": 10**9}).predict(["a"]) == pytest.approx(
        [0.75]
    )


def test_a_basis_without_a_whole_word_is_refused():
    with pytest.raises(ew.InputError, match="whole word"):
        SpectralLearner(statistic="string").fit(naive.words("ab", 10)[-1024:])


def _random_word(seed, length):
    return "".join(np.random.default_rng(seed).choice(list("acgt"), length))


@pytest.mark.parametrize(
    "counts",
    [
        {"a" * 110: 1000},
        {"a" * 110: 2},
        {"a" * n: 30 for n in range(110, 140)},
        {"a" * 20: 400, "b": 350, "ab": 250},
        {_random_word(0, 110): 700, _random_word(1, 60): 300},
    ],
    ids=["one", "twice", "many", "among short ones", "two"],
)
def test_a_long_word_that_is_repeated_gets_its_share(counts):
    shares = [count / sum(counts.values()) for count in counts.values()]
    assert SpectralLearner().fit(counts).predict(list(counts)) == pytest.approx(shares, rel=0.03)


def test_repeated_words_too_long_to_learn_are_refused_with_ways_out():
    counts = {"a" * 700: 10}
    with pytest.raises(ew.LimitError, match=r"from_words\(counts\).normalize\(\).*given rank"):
        SpectralLearner().fit(counts)
    assert ew.WFA.from_words(counts).normalize()("a" * 700) == 1
    assert SpectralLearner(2).fit(counts).model_.n_states == 2


@pytest.mark.parametrize("kind", [SpectralLearner, MultitaskSpectralLearner])
def test_the_arguments_may_be_named_as_in_scikit_learn(kind):
    words = ["ab", "b"] * 10
    for y in (None, np.zeros(20)):
        assert kind(seed=None).fit(X=words, y=y).predict(X=["b"]) == pytest.approx([0.5], abs=0.01)
