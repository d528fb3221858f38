import json

import pytest

import exactwfa as ew


def test_walnut_for_sage_with_two_variables_and_its_last_line(file):
    text = """# SageMath output
v = matrix(ZZ, 1, 2, [1,0])
M_x_1_y_0_0 = matrix(ZZ, 2, 2, [[1,1],[0,1]])
M_x_1_y_0_1 = matrix(ZZ, 2, 2, [[3,0],[0,3]])
M_x_1_y_1_1 = matrix(ZZ, 2, 2, [[1,0],[0,1]])
w = matrix(ZZ, 2, 1, [0,1])
for _ in range(v.ncols()):
    v = v * M_x_1_y_0_0
"""
    assert ew.load(file(text, "f.sage")).evaluate([(), ("0_1",)]) == [2, 6]


@pytest.mark.parametrize(("number", "states", "rank"), [(377, 10, 6), (378, 27, 20)])
def test_real_walnut_files(data, number, states, rank):
    f = ew.load(data / "walnut" / f"automaton{number}.mpl")
    assert (f.n_states, f.rank()) == (states, rank)
    entries = json.loads((data / "linreps" / "linreps.json").read_text())["representations"]
    [entry] = [e for e in entries if f"automaton{number}" in e["source"]]
    assert f == ew.WFA(entry["left"], entry["mu"], entry["right"])
