import math

import pytest

from exactwfa import compression as c
from tests.compression.helpers import HUB, prints_as, published


def test_the_costs_of_the_slides_worked_by_hand():
    p = {("un", "do"): 1, ("un", "tie"): 1, ("re", "do"): 1, ("re", "tie"): 1}
    listed, hub = (c.describe(p, kind, 5, conventions="kornai2013") for kind in ("list", "hub"))
    assert listed.kl == hub.kl == 0
    assert float(listed.model_cost) == pytest.approx(8 * 2 + 4 * (5 + math.log2(5)))
    assert float(hub.model_cost) == pytest.approx(4 * 2 + 4 * 5 + (2 + 4 + 4) * math.log2(6))


def test_the_list_table_of_the_slides(data, proquants):
    rows = published(data, "list_models")
    assert len(rows) == 13
    for row in rows:
        q = c.LogQuantizer(int(row["b"]), rule="kornai2013")(proquants)
        assert prints_as(c.kl(proquants, q, unit="nats"), row["KL"])
        assert prints_as(c.entropy(q), row["H_q"])
        arcs = c.describe(proquants, "list", int(row["b"]), conventions="kornai2013").arcs
        assert int(float(arcs)) == int(row["c_a"])


def test_the_costs_of_the_hub_table(data, proquants):
    for row, model in zip(
        published(data, "hub_models"),
        ["list"] * 3 + [HUB] * 3 + [HUB.with_arc(["hogy"])] * 3,
        strict=True,
    ):
        description = c.describe(proquants, model, int(row["b"]), conventions="kornai2013")
        assert round(description.strings) == int(row["c_s"])
        assert abs(description.arcs - int(row["c_a"])) < 1
