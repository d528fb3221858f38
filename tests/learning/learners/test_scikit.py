import pickle

import pytest
import sklearn.exceptions
from sklearn.model_selection import GridSearchCV

import exactwfa as ew
from exactwfa.learning import MultitaskSpectralLearner, SpectralLearner


@pytest.mark.parametrize("kind", [SpectralLearner, MultitaskSpectralLearner])
def test_a_learner_that_is_not_fitted_raises_the_error_of_scikit_learn(kind):
    for error in (ew.NotFittedError, sklearn.exceptions.NotFittedError):
        with pytest.raises(error) as caught:
            kind().predict(["a"])
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), error)


@pytest.mark.parametrize("name", ["related", "others"])
def test_related_tasks_are_routed(name):
    learner = MultitaskSpectralLearner(related_weight=1)
    with sklearn.config_context(enable_metadata_routing=True):
        if name != "related":
            learner.set_fit_request(related=name)
        search = GridSearchCV(learner, {"rank": [1, 2]}, cv=2, error_score="raise")
        search.fit(["ab", "b"] * 10, **{name: [["ab", "bb"] * 5]})
    assert search.best_estimator_.joint_.n_outputs == 2
