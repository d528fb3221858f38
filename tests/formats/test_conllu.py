import pytest

import exactwfa as ew


def test_real_treebanks(data):
    folder = data / "ud-upos"
    english, french = (ew.load_words(folder / f"{name}.upos.txt") for name in ("en_ewt", "fr_gsd"))
    assert (len(english), sum(map(len, english))) == (4078, 50_241)
    excerpt = ew.load_words(folder / "en_ewt-ud-dev.excerpt.conllu")
    assert excerpt == [*english[:20], english[58], english[1190]]
    assert ew.load_words(folder / "fr_gsd-ud-test.excerpt.conllu") == french[1476:1496]


@pytest.mark.parametrize(
    "text",
    [
        "# global.columns = ID UPOS FORM MY:TAG\n1\tVERB\tran\tx\n\n1\tNOUN\tfigs\ty\n",
        "# global.columns = FORM MY:TAG UPOS\n# text = ran\nran\tx\tVERB\n\nfigs\ty\tNOUN\n",
    ],
)
def test_conllu_plus_names_its_columns(file, text):
    assert ew.load_words(file(text)) == [("VERB",), ("NOUN",)]
    assert ew.load_words(file(text), column="MY:TAG") == [("x",), ("y",)]
    with pytest.raises(ew.FormatError, match="not 'lemma'"):
        ew.load_words(file(text), column="lemma")
