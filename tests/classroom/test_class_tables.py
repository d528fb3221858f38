import pytest

import exactwfa as ew
from exactwfa.classroom.class_tables import Row, read_answers, read_class_list, with_listed_names
from exactwfa.formats.tables import Layout

CLASS = ["Mia Roth", "Omar Diaz"]


@pytest.mark.parametrize(
    "text",
    [
        "Mia Roth\n\nOmar  Diaz \n",
        '"Mia Roth"\n"Omar Diaz"\n',
        "Names:\nMia Roth\nOmar Diaz\n",
        "Students\nid;name;username\n1;Mia Roth;mroth\n2;Omar Diaz;odiaz\n",
        "name\trole\nMia Roth\tStudent\nOmar Diaz\tStudent\n",
    ],
)
def test_a_class_list(file, text):
    assert read_class_list(file(text)) == CLASS


@pytest.mark.parametrize("top", ["", "name\n"])
def test_a_name_keeps_its_spelling_because_that_fixes_the_problems(file, top):
    names = ["Roth, Mia", "O\N{RIGHT SINGLE QUOTATION MARK}Hara, Sam"]
    assert read_class_list(file(top + "\n".join(names))) == names


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("name,family\nMia,Roth\nOmar,Diaz\n", Layout(columns=["name", "family"])),
        ("Name;Vorname\nRoth;Mia\nDiaz;Omar\n", Layout(columns=[2, 1])),
        ("Family name\tGiven name\nRoth\tMia\nDiaz\tOmar\n", Layout(columns=[2, 1])),
        ("Mia,Roth,Student\nOmar,Diaz,Student\n", Layout(False, [1, 2])),
        ("Mia Roth\t17\nOmar Diaz\t18\n", Layout(False, [1])),
        ("Class list\nMia Roth\nOmar Diaz\n", Layout(header=True)),
        ("Teilnehmer:\nMia Roth\nOmar Diaz\n", Layout(header=True)),
    ],
)
def test_a_doubtful_class_list_names_the_option_that_settles_it(file, text, layout):
    with pytest.raises(ew.FormatError, match="--columns" if layout.columns else "--header"):
        read_class_list(file(text))
    assert read_class_list(file(text), layout) == CLASS


@pytest.mark.parametrize("last", ["ab", '"ab"', 'ab"'])
def test_an_open_quote_swallows_no_row(file, last):
    text = f'name,1,2\nMia,1,a\nOmar,2,"b\nSam,3,b\nTom,4,{last}\n'
    with pytest.raises(ew.FormatError, match="line 3: a quote"):
        read_answers(file(text), 2)


def test_an_answer_may_have_many_lines_and_other_delimiters(file):
    answer = "\n".join(["a = (1, 0); b = (0; 1)"] * 30)
    rows = read_answers(file(f'name,1,2\nMia,"{answer}",x\nOmar,1;2;3;4\n'), 2)
    assert rows == [Row(2, "Mia", [answer, "x"]), Row(32, "Omar", ["1;2;3;4", ""])]


def test_questions_are_not_taken_for_answers(file):
    path = file("name,Q1,Reply 1,Q2,Reply 2\nMia Roth,Rank?,3,Word?,ab\n")
    with pytest.raises(ew.FormatError, match=r"3 'Reply 1'.*--columns"):
        read_answers(path, 2)
    for columns in (["name", "Reply 1", "Reply 2"], [1, 3, 5]):
        assert read_answers(path, 2, Layout(columns=columns)) == [Row(2, "Mia Roth", ["3", "ab"])]


@pytest.mark.parametrize("columns", [["name"], ["name", "reply"], ["name", "lost"], [1, 1]])
def test_columns_that_do_not_fit(file, columns):
    with pytest.raises(ew.FormatError, match="does not fit"):
        read_answers(file("name,reply,reply\nMia,1,2\n"), 1, Layout(columns=columns))


def listed(names, students):
    rows = [Row(line, name, []) for line, name in enumerate(names, 2)]
    return [row.student for row in with_listed_names(rows, students)]


def test_names_match_despite_apostrophes_and_order():
    students = ["Sam O'Hara", "Roth, Mia"]
    assert listed(["o\N{RIGHT SINGLE QUOTATION MARK}hara, sam", "Mia Roth"], students) == students


def test_students_with_similar_names_stay_apart():
    students = ["Wei Li", "Li Wei"]
    assert listed(students[::-1], students) == students[::-1]
    with pytest.raises(ew.FormatError, match="may be 'Wei Li' or 'Li Wei'"):
        listed(["Li, Wei"], students)


def test_two_spellings_of_one_student_are_a_repeat():
    with pytest.raises(ew.FormatError, match="also on line 2"):
        listed(["Mia Roth", "Roth, Mia"], CLASS)


ACCENTED = ["Zoë Müller", "Łukasz Wójcik", "Mia Roth"]


def test_every_unknown_name_is_listed_with_the_nearest_in_the_class():
    with pytest.raises(ew.FormatError) as caught:
        listed(["Muller, Zoe", "Mia Roth", "Lukasz", "Quentin"], ACCENTED)
    assert str(caught.value).split("\n")[1:] == [
        "  line 2: 'Muller, Zoe'; the nearest in the class is 'Zoë Müller'",
        "  line 4: 'Lukasz'; the nearest in the class is 'Łukasz Wójcik'",
        "  line 5: 'Quentin'; no name is like it",
        "Write each name as in the class list.",
    ]


@pytest.mark.parametrize(
    ("names", "may_be_another_column"),
    [(["Zoe Muller"], False), (["Mia Roth", "17"], False), (["Zoë", "Mia"], True), (["17"], True)],
)
def test_columns_are_blamed_only_if_no_name_matches(names, may_be_another_column):
    with pytest.raises(ew.FormatError) as caught:
        listed(names, ACCENTED)
    assert ("--columns" in str(caught.value)) == may_be_another_column
