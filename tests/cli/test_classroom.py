import csv
import json
from pathlib import Path

import pytest

import exactwfa as ew
from exactwfa.classroom.exercises import KINDS
from tests.pages import needs


@pytest.fixture
def key(run, file):
    """Sets a sheet for two students, and gives their right answers."""
    names = file("Zoë Ng\n=Bo\n", "class.txt")
    assert (
        run("sheet", "-o", "s.md", "--kinds", "evaluate,build,equiv", "--students", names)[0] == 0
    )
    return json.loads(Path("s-marking.json").read_text(encoding="utf-8"))["answers"]


def marked(run, rows, delimiter=","):
    with open("answers.csv", "w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(rows)
    status, out, errors = run("mark", "s-marking.json", "answers.csv")
    return list(csv.DictReader(out.splitlines())) if status == 0 else errors


@pytest.mark.parametrize("delimiter", ",;\t")
def test_the_key_earns_full_marks(run, key, delimiter):
    rows = [["Week 3"], [], ["Time", "Name", "Q1", "Problem 2", "3"]]
    rows += [["9:00", name.upper(), *answers] for name, answers in key.items()]
    assert [row["total"] for row in marked(run, rows, delimiter)] == ["3", "3"]


def test_each_student_is_marked_on_their_own_variant(run, key):
    marks = marked(run, [["name", 1, 2, 3], ["Zoë Ng", *key["=Bo"]]])
    assert marks[0]["feedback 2"].startswith("Wrong on the word")


def test_blanks_absence_and_unread_answers_are_told_apart(run, key):
    zoe, bo = marked(run, [["name", 1, 2, 3], ["Zoë Ng", "", "see paper", "not equivalent"]])
    assert (zoe["total"], zoe["to review"], zoe["feedback 1"]) == (
        "0",
        "2 3",
        "No answer was given.",
    )
    assert (bo["total"], bo["to review"]) == ("0", "")


def test_a_name_is_no_formula(run, key):
    assert marked(run, [["name", 1, 2, 3], ["=Bo"]])[1]["name"] == "'=Bo"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["name", 1, 2, 3], ["Zoe"]], "line 2: 'Zoe'; "),
        ([["name", 1, 2, 3], ["=Bo"], ["=bo"]], "also on line 2"),
        ([["name", 1, 2], ["=Bo"]], "problems 1 to 3"),
        ([["name", 1, 2, 3], ["=Bo", 1, 2, 3, 4]], "line 2: the table has 4 columns"),
        ([["=Bo", 1, 2, 3]], "no header"),
    ],
)
def test_a_doubtful_table_is_refused(run, key, rows, message):
    assert message in marked(run, rows)


def test_a_marking_file_that_no_longer_fits_is_refused(run, key):
    record = Path("s-marking.json")
    record.write_bytes(record.read_bytes().replace(b'"seed": 0', b'"seed": 1'))
    assert "edited" in marked(run, [["name", 1, 2, 3], ["=Bo"]])


def test_a_late_student_changes_no_other_variant(run, file, key):
    names = file("id,name\n1,Al\n2,=Bo\n", "class.csv")
    run("sheet", "-o", "t.md", "--kinds", "evaluate,build,equiv", "--students", names)
    assert json.loads(Path("t-marking.json").read_bytes())["answers"]["=Bo"] == key["=Bo"]


def test_without_a_class_list_everyone_has_the_same_sheet(run):
    run("sheet", "-o", "s.txt", "--kinds", "rank:easy")
    marks = marked(run, [["name", 1], ["A", 1], ["B", 2], ["C", 3]])
    assert sorted(row["total"] for row in marks) == ["0", "0", "1"]


def test_the_sheet_gives_no_answer_away(key):
    sheet, solutions = (Path(x).read_text(encoding="utf-8") for x in ("s.md", "s-key.md"))
    assert (sheet.count("Answer."), solutions.count("Answer.")) == (0, 6)


@pytest.mark.parametrize("suffix", ["html", "md", "tex", "pdf"])
def test_without_graphviz_a_diagram_is_refused_and_nothing_is_written(run, monkeypatch, suffix):
    monkeypatch.setattr("shutil.which", lambda name: name)  # so that pdflatex is not missed first
    monkeypatch.setenv("PATH", "")
    status, _, errors = run("sheet", "-o", f"s.{suffix}", "--kinds", "evaluate-diagram")
    assert (status, files()) == (2, {})
    assert "install Graphviz" in errors


def test_plain_text_and_marking_need_no_graphviz(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert run("sheet", "-o", "s.txt", "--kinds", ",".join(KINDS))[0] == 0
    answers = json.loads(Path("s-marking.json").read_bytes())["answers"][""]
    [row] = marked(run, [["name", *range(1, len(KINDS) + 1)], ["Ada", *answers]])
    assert row["total"] == str(len(KINDS))


@needs("dot")
@needs("pdflatex")
def test_a_sheet_of_every_kind_becomes_a_pdf(run):
    assert run("sheet", "-o", "s.pdf", "--kinds", ",".join(KINDS), "--title", "100% $ #1")[0] == 0
    assert {Path(x).read_bytes()[:4] for x in ("s.pdf", "s-key.pdf")} == {b"%PDF"}


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("draw (<1/2>a)*", "a | 1/2"),
        ("explain realize a*a* --length 2", "The rank is 2"),
        ("explain equiv a* a? --json", "not equivalent"),
        ("explain minimize a*+a* --style markdown", "$$"),
        ("exercise rank --solution --difficulty easy", "Step 2"),
    ],
)
def test_what_the_commands_print(run, arguments, shown):
    status, out, _ = run(*arguments.split())
    assert status == 0
    assert shown in out


def test_counts_are_explained(run, file):
    assert "KL(p, q)" in run("explain", "quantize", file("a 3\nb 1"))[1]


def test_an_equivalence_takes_two_models(run):
    assert run("explain", "equiv", "a*")[0] == 2


@pytest.mark.parametrize(
    ("answer", "status"), [("right.json", 0), ("(a*)", 1), ("no idea", 1), ("lost.json", 2)]
)
def test_the_status_of_a_check(run, answer, status):
    ew.save(ew.exercise("realize", 3).automaton, "right.json")
    assert run("exercise", "realize", "--seed", 3, "--check", answer)[0] == status


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("name", ["s.md", "s.html"])
def test_a_second_sheet_writes_nothing_unless_told_to_replace(run, key, name):
    before = files()
    status, _, errors = run("sheet", "-o", name, "--seed", 1)
    assert (status, files()) == (2, before)
    assert "s-marking.json" in errors
    assert "--replace" in errors
    assert run("sheet", "-o", name, "--seed", 1, "--replace")[0] == 0
    assert json.loads(Path("s-marking.json").read_bytes())["seed"] == 1


@pytest.mark.parametrize("name", ["s.md", pytest.param("s.pdf", marks=needs("pdflatex"))])
def test_the_same_sheet_can_be_written_again(run, name):
    assert [run("sheet", "-o", name, "--kinds", "rank")[0] for _ in range(2)] == [0, 0]
    assert run("sheet", "-o", name, "--kinds", "rank", "--title", "Another")[0] == 2


def test_marks_replace_neither_a_key_nor_edited_marks(run, file, key):
    command = ("mark", "s-marking.json", file("name,1,2,3\n=Bo,1\n", "answers.csv"), "-o")
    assert [run(*command, "marks.csv")[0] for _ in range(2)] == [0, 0]
    Path("marks.csv").write_bytes(Path("marks.csv").read_bytes().replace(b",0,", b",1,"))
    before = files()
    assert [run(*command, name)[0] for name in ("marks.csv", "s-key.md")] == [2, 2]
    assert run(*command, "answers.csv", "--replace")[0] == 2
    assert files() == before
    assert run(*command, "marks.csv", "--replace")[0] == 0
    assert files() != before


def test_both_commands_take_columns_and_say_what_they_read(run, file):
    names = file("given,family\nMia,Roth\nOmar,Diaz\n", "class.csv")
    options = ("--kinds", "rank", "--students", names, "--columns", "given,family")
    assert "the students are: Mia Roth; Omar Diaz" in run("sheet", "-o", "s.md", *options)[2]
    [rank] = json.loads(Path("s-marking.json").read_bytes())["answers"]["Mia Roth"]
    answers = file(f"family,given,reply\nRoth,Mia,{rank}\n", "answers.csv")
    _, out, errors = run("mark", "s-marking.json", answers, "--columns", "family,given,reply")
    assert "Mia Roth,1,1" in out
    assert "read 1 row(s) of column 'family' and column 'given' and column 'reply'" in errors
    assert "no row, and get no points: Omar Diaz" in errors


@pytest.mark.parametrize(("name", "is_noted"), [("s.tex", True), ("s.html", False)])
def test_names_that_latex_cannot_set_are_noted(run, file, name, is_noted):
    names = file("Zoë Ng\n李明\n", "class.txt")
    errors = run("sheet", "-o", name, "--kinds", "rank", "--students", names)[2]
    assert ("in their place: 李明." in errors) == is_noted
