import re

import pytest

import exactwfa as ew
from tests.cases import dense
from tests.pages import AWKWARD, AWKWARD_SMALL, compiled, needs


@needs("dot")
def test_no_two_labels_of_three_dense_states_meet():
    places = re.findall(r"\\node at \((.*),(.*?)\) ", ew.draw(dense(3, 0), "tikz"))
    points = [complex(float(x), float(y)) for x, y in places]
    assert len(points) == 15
    assert min(abs(p - q) for i, p in enumerate(points) for q in points[:i]) > 20


@needs("dot")
@needs("pdflatex")
@pytest.mark.parametrize(
    "f",
    [ew.stack([AWKWARD, AWKWARD_SMALL]), ew.WFA.zero(), ew.WFA.from_expression("a{200}")],
    ids=["symbols", "no states", "wider than TeX allows"],
)
def test_the_tikz_compiles_to_one_page(tmp_path, f):
    assert "(1 page" in compiled(ew.draw(f, "tikz"), tmp_path)
