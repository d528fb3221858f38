"""Sheets of numbered problems, with a variant for each student and a key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from random import Random

from exactwfa import progress
from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.classroom.answers import automaton_form, final_form
from exactwfa.classroom.exercises import ASKS_FOR_AUTOMATON, HAS_FINAL_MATRIX, Exercise, exercise
from exactwfa.classroom.phrases import definition
from exactwfa.display.blocks import Block, Footer, Heading, PageBreak, Table, Together, prose
from exactwfa.display.document import Document
from exactwfa.errors import InputError, brief, to_count
from exactwfa.limits import MAX_SHEET_PROBLEMS, MAX_STUDENTS, require_at_most

EVERYONE = ""  # the name on a sheet without variants
_TITLES = {
    "evaluate": "Evaluate a word",
    "build": "Build an automaton",
    "rank": "Find the rank",
    "minimize": "Minimize",
    "realize": "From a Hankel block to an automaton",
    "equiv": "Decide equivalence",
    "quantize": "Quantize",
    "evaluate-diagram": "Evaluate a word on a diagram",
    "minimize-diagram": "Minimize a diagram",
    "evaluate-outputs": "Evaluate a word with several outputs",
    "joint-rank": "Find the joint rank",
    "realize-outputs": "From a Hankel block with several outputs to an automaton",
}
_SEVERAL_OUTPUTS = (
    r"With several outputs, a matrix $\Omega$ takes the place of $\omega$. It has a row for each "
    "state and a column for each output."
)


@dataclass(frozen=True)
class Sheet:
    """Numbered problems, with a variant for each student.

    A student's problems depend on the name and the seed, and not on who else is in the class.
    Variants are drawn independently, so two students occasionally share a problem. `variants` maps
    each name to its exercises, and `handout` and `key` give the documents to print.

    Parameters
    ----------
    problems : sequence of pairs
        The kind and the difficulty of each problem, as `exercise` takes them.
    students : sequence of str
    seed : int

    Examples
    --------
    >>> sheet = Sheet([("joint-rank", "easy")], ["Ada", "Ben"], seed=1)
    >>> sheet.variants["Ada"][0].check("The joint rank is 9.").is_right
    False
    """

    problems: Sequence[tuple[str, str]]
    students: Sequence[str]
    seed: int

    def __post_init__(self) -> None:
        if isinstance(self.students, str) or not all(type(x) is str for x in items(self.students)):
            raise InputError(f"the students are a list of names, not {brief(self.students)}")
        if not all(is_listlike(x) and len(items(x)) == 2 for x in items(self.problems)):
            raise InputError("each problem is a pair, such as ('rank', 'easy')")
        to_count(self.seed, "a seed")

    @cached_property
    def variants(self) -> Mapping[str, Sequence[Exercise]]:
        require_at_most(MAX_SHEET_PROBLEMS, len(self.problems), "problems on a sheet")
        require_at_most(MAX_STUDENTS, len(self.students), "students")
        return {student: self._variant(student) for student in self.students}

    def _variant(self, student: str) -> list[Exercise]:
        progress.report(f"setting the problems for {student or 'the class'}")
        distinct: dict[str, Exercise] = {}
        for number, (kind, difficulty) in enumerate(self.problems):
            rng = Random(f"{self.seed} {number} {student}")
            drawn = (exercise(kind, rng.getrandbits(64), difficulty) for _ in count())
            with progress.listening(lambda _: None):  # its tiny steps are not worth reporting
                task = next(task for task in drawn if repr(task) not in distinct)
            distinct[repr(task)] = task
        return list(distinct.values())

    def handout(self, title: str) -> Document[None]:
        """The problems under this title, with a new page for each student."""
        preface = self._preface()
        blocks: list[Block] = []
        for student, tasks in self.variants.items():
            footer = Footer(title + (student and f": {student}"))
            blocks += [PageBreak(), footer, Heading(title, 1), f"Name: {student}", *preface]
            for heading, task in zip(self._headings(student), tasks, strict=True):
                blocks.append(Together([heading, *task.problem.blocks]))
        return Document(blocks[1:])

    def key(self, title: str) -> Document[None]:
        """For each student, the short answers and the worked solutions."""
        blocks: list[Block] = []
        for student, tasks in self.variants.items():
            answers = [[str(number), task.answer] for number, task in enumerate(tasks, 1)]
            key_title = f"{title}: key" + (student and f" for {student}")
            blocks += [PageBreak(), Footer(key_title), Heading(key_title, 1)]
            blocks.append(Table([["problem", "a right answer"], *answers], is_prose=True))
            for heading, task in zip(self._headings(student), tasks, strict=True):
                blocks.append(Together([heading, *task.solution.blocks]))
        return Document(blocks[1:])

    def _preface(self) -> list[Block]:
        kinds = {kind for kind, _ in self.problems}
        preface: list[Block] = [definition(several_outputs=False)] if kinds != {"quantize"} else []
        if kinds & HAS_FINAL_MATRIX:
            preface.append(prose(_SEVERAL_OUTPUTS))
        preface.append("Give each answer alone, without your reasons or your working.")
        if kinds & ASKS_FOR_AUTOMATON:
            preface += [
                "If you type an automaton, give its matrices row by row, like this:",
                automaton_form(1),
            ]
        if kinds & ASKS_FOR_AUTOMATON & HAS_FINAL_MATRIX:
            preface.append(f"With several outputs, give each state its row: {final_form(2)}")
        return preface

    def _headings(self, student: str) -> list[Heading]:
        """Each names the student, since a browser may start a page at any problem."""
        owner = student and f" ({student})"
        numbered = enumerate(self.problems, 1)
        return [Heading(f"{i}. {_TITLES[kind]}{owner}", 2) for i, (kind, _) in numbered]
