"""Sheets, marks and diagrams, which need pdfLaTeX and Graphviz."""

import exactwfa as ew
from benchmarks.timing import DATA, best, heading, row, seconds
from exactwfa.classroom.exercises import KINDS
from exactwfa.classroom.sheets import Sheet


def _sheet():
    students = [f"Student {i}" for i in range(30)]
    return Sheet([(kind, "medium") for kind in KINDS], students, seed=0)


def classroom():
    heading("For the classroom", "Job", "Time")
    time, variants = best(lambda sheet: sheet.variants, _sheet)
    row(f"set {len(KINDS)} problems for each of 30 students", seconds(time))
    tasks = [task for variant in variants.values() for task in variant]
    row("check their answers", seconds(best(lambda _: [x.check(x.answer) for x in tasks])[0]))
    key = _sheet().key("Key")
    row("typeset the key as PDF", seconds(best(lambda _: key.pdf())[0]))
    for number in (24, 9, 11):
        if (path := DATA / "pautomac" / f"{number}.pautomac_model.txt").exists():
            f = ew.load(path)
            time, _ = best(lambda _, f=f: ew.draw(f))
            row(f"draw PAutomaC target {number}, with {f.n_arcs} arcs", seconds(time))


TABLES = [classroom]
