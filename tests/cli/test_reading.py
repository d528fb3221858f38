import json


def test_the_column_of_a_treebank_holds_for_every_file_of_words(run, file):
    words = "--words", file("1\ta\ta\tb\t_\t_\t0\troot\t_\t_\n", "w.conllu"), "--column", "form"
    assert run("eval", "<2>a+<3>b", *words)[1] == "2\n"
    assert run("check", "<2>a+<3>b", file("2\n"), *words)[0] == 0
    assert (
        json.loads(run("vectors", "<2>a+<3>b", *words)[1])["cases"][0]["words"][0]["exact"] == "2"
    )


def test_a_format_is_given_for_the_first_model_alone(run, file):
    run("convert", "ab+<2>b", "-o", "model.daut")
    assert run("equiv", file("ab\nb\nb\n"), "model.daut", "--format", "characters")[0] == 0


def test_the_command_line_says_in_one_line_what_it_read(run, file):
    table = file("My words\n\nid;a;b\n1;x;xx\n2;x;\\e\n", "words.csv")
    assert run("eval", "(<2>x)*", "--words", table)[0] == 2
    assert run("eval", "(<2>x)*", "--words", table, "--columns", "b") == (
        0,
        "4\n1\n",
        "note: read 2 row(s) of column 'b'; passed over the title on line 1, "
        "the header on line 3, column 'id', column 'a'\n",
    )
    assert run("total", table, "--format", "characters", "--columns", "3")[1] == "2\n"
