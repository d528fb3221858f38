import json

from tests.cli.helpers import TWICE


def test_equiv_accepts_a_model_and_its_minimization(run, minimized):
    assert run("equiv", "in.daut", "out.json") == (0, "equivalent\n", "")


def test_equiv_gives_a_word_on_which_two_models_differ(run, minimized):
    status, out, _ = run("equiv", "out.json", "<2>(<1/3>a)*", "--json")
    assert status == 1
    assert json.loads(out) == {"equivalent": False, "word": ["a"], "left": "1", "right": "2/3"}


def test_rank_prints_the_rank(run):
    assert run("rank", TWICE) == (0, "1\n", "")


def test_total_prints_the_sum_over_all_words(run):
    assert run("total", TWICE)[1] == "4\n"


def test_eval_takes_words_from_arguments_and_from_a_file(run, file):
    assert run("eval", TWICE, "\\e", "aaa", "a a", "--words", file("a\n"))[1] == "2\n1/4\n1/2\n1\n"


def test_eval_rounds_the_values_of_words_of_long_symbols(run):
    assert run("eval", "<1/3>'10' '2'", "10 2", "2,10", "--float")[1] == "0.33333333333333333\n0\n"


def test_eval_prints_every_digit_of_a_long_value(run):
    assert run("eval", "(<10>a)*", "a" * 5000)[1] == "1" + "0" * 5000 + "\n"


def test_hankel_prints_a_block_and_its_rank(run):
    assert run("hankel", "a*a*")[1] == "    \\e  a\n\\e   1  2\na    2  3\nrank 2\n"
    assert run("hankel", "a*a*", "--length", 2, "--suffix", "a")[1].endswith("aa  4\nrank 1\n")


def test_info_says_that_a_model_is_not_minimal(run):
    assert "minimal     no" in run("info", TWICE)[1]


def test_a_word_may_begin_with_a_dash(run):
    assert run("eval", "<3>'-1'", "--", "-1")[1] == "3\n"


def test_total_can_be_rounded_to_a_float(run):
    assert run("total", "(<1/4>a)*", "--float")[1] == "1.3333333333333333\n"
