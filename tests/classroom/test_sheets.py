import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

import exactwfa as ew
from exactwfa.classroom import marking
from exactwfa.classroom.class_tables import csv_text
from exactwfa.classroom.exercises import KINDS
from exactwfa.classroom.sheets import Sheet
from exactwfa.display.blocks import Table, Together
from exactwfa.display.document import Document
from tests.pages import needs

STORED = Path(__file__).parent / "version_1"


def numbers(sheet):
    """The matrices, the tables, the words to evaluate and the described functions."""
    found = []
    for paragraph in sheet.split("\n\n"):
        found += matrices(paragraph) or re.findall(r"(?m)^    .*", paragraph)
    found += re.findall(r"(?m)^(?:count .*|Compute .*|Let f\(w\).*)", sheet)
    return found + re.findall(r"to \d bits", sheet)


def matrices(paragraph):
    """The name and the rows of each, from left to right, however they are spaced and labelled."""
    by_place = defaultdict(list)
    for line in paragraph.split("\n"):
        for row in re.finditer(r"(?<= )\[([-\d/ ]+)\]", line):
            by_place[row.start()].append(row[1].split())
    if not by_place:
        return []
    names = re.findall(r"(\S+)(?: =|:) ", paragraph)
    return list(zip(names, (by_place[place] for place in sorted(by_place)), strict=True))


@pytest.mark.parametrize("name", ["old_kinds", "new_kinds"])
def test_a_stored_sheet_has_the_same_problems_and_marks(name):
    sheet = marking.read_sheet(STORED / f"{name}-marking.json")
    handed_out = (STORED / f"{name}.txt").read_text(encoding="utf-8")
    assert numbers(sheet.handout("").text()) == numbers(handed_out) != []
    marks = marking.mark(sheet, STORED / f"{name}-answers.csv")
    table = csv_text(marking.marks_table(marks, len(sheet.problems)))
    assert table == (STORED / f"{name}-marks.csv").read_text(encoding="utf-8")


def test_the_default_sheet_is_the_same(run):
    run("sheet", "-o", "s.txt")
    stored = json.loads((STORED / "default-marking.json").read_bytes())
    assert json.loads(Path("s-marking.json").read_bytes()) == stored


@pytest.mark.parametrize(
    ("problems", "students"), [(["rank"], ["Ada"]), ([("rank", "easy")], "Ada")]
)
def test_a_string_is_not_taken_apart(problems, students):
    with pytest.raises(ew.InputError):
        Sheet(problems, students, 0)


def pages(document, folder):
    (folder / "page.pdf").write_bytes(document.pdf())
    done = subprocess.run(
        ["pdftotext", "page.pdf", "-"], cwd=folder, capture_output=True, check=True
    )
    return done.stdout.decode().split("\f")[:-1]


@needs("pdflatex")
@needs("pdftotext")
def test_no_problem_is_split_and_a_long_solution_is_whole(tmp_path):
    sheet = Sheet([("realize", "hard"), ("rank", "hard")] * 5, ["Ada"], 0)
    handout = pages(sheet.handout("Sheet"), tmp_path)
    assert len(handout) > 1
    for page in handout:
        assert len(re.findall(r"(?m)^\d+\. F", page)) == len(re.findall("(?m)^Find ", page))
    key = pages(sheet.key("Sheet"), tmp_path)
    assert len(key) > 11  # so some solutions are longer than a page
    assert [" ".join(key).count(x) for x in ("Question.", "Answer.", "Check.")] == [10] * 3


@needs("dot")
def test_html_keeps_each_problem_together_and_holds_its_pictures():
    sheet = Sheet([(kind, "easy") for kind in KINDS], ["Ada"], 0)
    for document in (sheet.handout("Sheet"), sheet.key("Sheet")):
        assert sum(isinstance(block, Together) for block in document.blocks) == len(KINDS)
        assert document.html().count('<section style="break-inside: avoid">') == len(KINDS)
        assert document.html().count('<img src="data:image/svg+xml;base64,') == 2
        assert document.markdown().count("](data:image/png;base64,") == 2


def test_without_graphviz_a_notebook_falls_back_to_the_arrows(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert ew.exercise("evaluate-diagram")._repr_markdown_() is None


@needs("pdflatex")
@needs("pdftotext")
@pytest.mark.parametrize(("part", "label"), [(Sheet.handout, "Week"), (Sheet.key, "key for")])
def test_every_page_has_its_students_name_and_its_number(tmp_path, part, label):
    students = ["Ada", r"#1 \input{x} 5% $&"]
    document = part(Sheet([("realize", "hard")] * 6, students, 0), "Week")
    texts = pages(document, tmp_path)
    footers = [re.search(rf"{label}:? (.*), page (\d+)", text).groups() for text in texts]
    second = next(i for i, text in enumerate(texts) if "(Ada)" not in text and "input" in text)
    lengths = [second, len(texts) - second]
    assert min(lengths) > 1
    assert footers == [
        (name, str(i + 1)) for name, n in zip(students, lengths, strict=True) for i in range(n)
    ]


def test_html_names_the_student_beside_each_problem():
    sheet = Sheet([("rank", "easy")] * 2, ["Ada", "<b>"], 0)
    for document in (sheet.handout("Week"), sheet.key("Week")):
        owners = re.findall(r"<h2>.* \((.*)\)</h2>", document.html())
        assert owners == ["Ada", "Ada", "&lt;b&gt;", "&lt;b&gt;"]


@pytest.mark.parametrize("kind", ["rank", "quantize"])
def test_the_sheet_asks_for_answers_without_reasons(kind):
    assert "without your reasons" in Sheet([(kind, "easy")], ["Ada"], 0).handout("Week").text()


@needs("pdflatex")
@needs("pdftotext")
@pytest.mark.parametrize("count", [1, 29])
def test_long_answers_in_a_key_are_wrapped_and_not_shrunk(tmp_path, count):
    key = Sheet([("evaluate", "easy")] + [("minimize", "hard")] * count, [""], 3).key("Week")
    table = next(block for block in key.blocks if isinstance(block, Table))
    (tmp_path / "key.pdf").write_bytes(Document([table, "Text"]).pdf())
    done = subprocess.run(
        ["pdftotext", "-bbox", "key.pdf", "-"], cwd=tmp_path, capture_output=True, check=True
    )
    boxes = re.findall(r'yMin="(\S+)" xMax="\S+" yMax="(\S+)">(final|Text)<', done.stdout.decode())
    assert len(boxes) == count + 1
    heights = [float(bottom) - float(top) for top, bottom, _ in boxes]
    assert min(heights) > 0.95 * max(heights)
    assert max(float(bottom) for _, bottom, _ in boxes) < 842 - 50  # A4, less the margin
