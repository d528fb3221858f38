import json

import exactwfa as ew
from exactwfa import compression as c


def test_the_compress_command(run, file, tmp_path):
    table = file("un#do\t900\nun#tie\t310\nre#do\t290\nre#tie\t100\ndo$\t7\n")
    status, out, _ = run("compress", table, "--plot", "costs.svg", "-o", "best.json")
    assert (status, out.count("shortest")) == (0, 1)
    assert "under the noise" in out
    assert ew.load("best.json").total() == 1
    assert "<svg" in (tmp_path / "costs.svg").read_text()
    result = json.loads(run("compress", table, "--json", "--no-search")[1])
    assert result["winner"]["total"] == min(row["total"] for row in result["rows"])


def test_the_quantize_command(run, tmp_path):
    ew.save(ew.WFA([1], {"a": [["3/7"]], "b": [["2/7"]]}, ["2/7"]), "coin.json")
    status, out, _ = run(
        "quantize", "coin.json", "--max-error", "1e-5", "-o", "q.json", "--plot", "q.png", "--json"
    )
    assert (status, json.loads(out)["chosen"]) == (0, c.fewest_bits(ew.load("coin.json"), "1e-5"))
    assert ew.load("q.json").is_probabilistic()
    assert run("quantize", "coin.json", "--max-error", "1e-50")[0] == 1
    assert "l2" in run("quantize", "(<-1/3>a)*", "--quantizer", "uniform", "--bits", 8)[1]
