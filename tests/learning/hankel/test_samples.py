import pytest

import exactwfa as ew
from exactwfa.learning import MultitaskSpectralLearner, SpectralLearner
from tests.cases import Frame


def test_a_data_frame_is_one_sample_and_no_list_of_tasks():
    assert SpectralLearner().fit(Frame(word=["ab"] * 9)).model_.alphabet == ("a", "b")
    with pytest.raises(ew.InputError, match="in a list"):
        MultitaskSpectralLearner().fit(["ab"], related=Frame(word=["ab"]))
