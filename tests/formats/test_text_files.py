"""Files that we do not read get advice that is true."""

import gzip
import zipfile

import pytest

import exactwfa as ew

CHAIN = "2 3\n0 0 0.25\n0 1 0.75\n1 1 1\n"
DECISIONS = "2 2 3\n0 0 0 0.25 go\n0 0 1 0.75 go\n1 0 1 1 stay\n"


@pytest.mark.parametrize("read", [ew.load, ew.load_words, ew.load_counts])
def test_a_workbook_and_a_compressed_file_are_not_blamed_on_their_encoding(tmp_path, read):
    with zipfile.ZipFile(tmp_path / "counts.XLSX", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(ew.FormatError, match="as CSV"):
        read(tmp_path / "counts.XLSX")
    (tmp_path / "counts.csv.gz").write_bytes(gzip.compress(b"a,1\n"))
    with pytest.raises(ew.FormatError, match="unpack"):
        read(tmp_path / "counts.csv.gz")


@pytest.mark.parametrize(("name", "pack"), [("lm.arpa", bytes), ("lm.arpa.gz", gzip.compress)])
def test_an_arpa_model_is_refused_by_name(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(b"\\data\\\nngram 1=1\n\\1-grams:\n0 </s>\n\\end\\\n"))
    with pytest.raises(ew.FormatError, match="ARPA"):
        ew.load(tmp_path / name)


@pytest.mark.parametrize("name", ["chain.tra", "chain.att"])
@pytest.mark.parametrize("text", [CHAIN, DECISIONS, CHAIN.removesuffix("1 1 1\n")])
def test_prism_transitions_are_not_read_as_arcs(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(ew.FormatError, match=r"PRISM.*not a format that we read"):
        ew.load(tmp_path / name, weights="plain")


def test_att_text_may_start_with_a_final_weight(tmp_path):
    (tmp_path / "loop.att").write_text("2 3\n2 0 1\n0 2 1\n")
    assert ew.load(tmp_path / "loop.att", weights="plain")([1, 1]) == 3


def test_prism_transitions_under_another_name(tmp_path):
    (tmp_path / "chain.txt").write_text(DECISIONS)
    with pytest.raises(ew.FormatError, match="PRISM"):
        ew.load(tmp_path / "chain.txt")
    (tmp_path / "chain.txt").write_text(CHAIN)  # whose header could be that of a sample of words
    with pytest.raises(ew.FormatError, match="cannot be told"):
        ew.load(tmp_path / "chain.txt")
