"""Sheets of numbered problems, with a variant for each student and a key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from random import Random

from exactwfa import progress
from exactwfa.classroom.answers import AUTOMATON_FORM
from exactwfa.classroom.exercises import ASKS_FOR_AUTOMATON, Exercise, exercise
from exactwfa.display.blocks import Block, Heading, PageBreak, Table, prose
from exactwfa.display.document import Document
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
}
_NOTATION = (
    r"An automaton has a row $\alpha^\top$ of initial weights, a matrix $A^x$ for each letter $x$, "
    r"and a column $\omega$ of final weights. For a word $w$, let $A^w$ be the product of the "
    r"matrices of its letters, in order. The automaton computes $f(w) = \alpha^\top A^w \omega$."
)


@dataclass(frozen=True)
class Sheet:
    """A student's problems depend on the name, and not on who else is in the class."""

    problems: Sequence[tuple[str, str]]  # kinds and difficulties
    students: Sequence[str]
    seed: int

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
        kinds = {kind for kind, _ in self.problems}
        preface: list[Block] = [prose(_NOTATION)] if kinds != {"quantize"} else []
        if kinds & ASKS_FOR_AUTOMATON:
            preface += [
                "If you type an automaton, give its matrices row by row, like this:",
                AUTOMATON_FORM,
            ]
        blocks: list[Block] = []
        for student, tasks in self.variants.items():
            blocks += [PageBreak(), Heading(title, 1), f"Name: {student}", *preface]
            for heading, task in zip(self._headings(), tasks, strict=True):
                blocks += [heading, *task.problem.blocks]
        return Document(blocks[1:])

    def key(self, title: str) -> Document[None]:
        blocks: list[Block] = []
        for student, tasks in self.variants.items():
            answers = [[str(number), task.answer] for number, task in enumerate(tasks, 1)]
            blocks += [PageBreak(), Heading(f"{title}: key" + (student and f" for {student}"), 1)]
            blocks.append(Table([["problem", "a right answer"], *answers], is_prose=True))
            for heading, task in zip(self._headings(), tasks, strict=True):
                blocks += [heading, *task.solution.blocks]
        return Document(blocks[1:])

    def _headings(self) -> list[Heading]:
        return [Heading(f"{i}. {_TITLES[kind]}", 2) for i, (kind, _) in enumerate(self.problems, 1)]
