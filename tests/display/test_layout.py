import json
import shutil

import pytest

import exactwfa as ew
from exactwfa.display.layout import clearest, clutter, graph, rendered


def edge(spline, label_at):
    return {"pos": spline, "label": " a | -1 ", "lp": label_at}


LEVEL = edge("e,100,0 0,0 30,0 60,0 90,0", "50,10")


def test_clutter_counts_crossed_labels_and_crowded_tips():
    apart = edge("e,100,50 0,50 30,50 60,50 90,50", "50,60")
    through_label = edge("e,50,80 50,-20 50,10 50,40 50,70", "90,40")
    back_to_start = edge("e,0,-2 100,-50 60,-50 20,-50 0,-12", "50,-40")
    counts = [clutter({"edges": [LEVEL, other]}) for other in (apart, back_to_start, through_label)]
    assert counts == [0, 1, 3]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is absent")
def test_the_diagrams_of_exercises_are_clearer_than_the_first_layout():
    automata = [
        ew.exercise("minimize-diagram", seed).automaton.representation for seed in range(15)
    ]
    first = [clutter(json.loads(rendered(graph(f), "json0"))) for f in automata]
    chosen = [clutter(clearest(f).layout) for f in automata]
    assert all(after <= before for before, after in zip(first, chosen, strict=True))
    assert sum(chosen) < sum(first)
