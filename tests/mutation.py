"""Mutates the formulas of the worked editions, and says how `verify` caught each mutant.

    python -m tests.mutation [--sample CELLS] [LAB ...]

A mutant is caught by behaviour when a result differs from the library's, and by text when only its formula differs
from the one issued. A task's is never caught by text, since a task may be solved another way.
"""

import argparse
import re
from collections import Counter
from dataclasses import replace
from random import Random

from openpyxl.formula import Tokenizer

from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.model.scenarios import in_scope, wander
from labkit.sheets.book import Cell
from labkit.sheets.engine import Engine
from labkit.verify.compare import Verification
from labkit.verify.opened import Opened
from tests.helpers import workbook

SWAPS = {
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "^": "*",
    ">=": ">",
    ">": ">=",
    "<=": "<",
    "<": "<=",
    "=": "<>",
    "<>": "=",
}


def _moved(reference, by):
    return re.sub(r"\d+$", lambda row: str(max(1, int(row[0]) + by)), reference)


def mutants(cell, random, *, every_site):
    """Of each kind, one mutant at a seeded site, or one at every site."""
    tokens = Tokenizer(cell.formula).items
    sites = {"operator": [], "reference": [], "range end": []}
    for at, token in enumerate(tokens):
        if token.type == "OPERATOR-INFIX" and token.value in SWAPS:
            sites["operator"].append((at, SWAPS[token.value]))
        elif token.subtype == "RANGE" and ":" in token.value:
            sites["range end"].append((at, _moved(token.value, -1)))
        elif token.subtype == "RANGE" and re.search(r"[A-Z]\$?\d+$", token.value):
            sites["reference"].append((at, _moved(token.value, 1)))
    for found in filter(None, sites.values()):
        for site, text in found if every_site else [random.choice(found)]:
            formula = "=" + "".join(text if at == site else token.value for at, token in enumerate(tokens))
            yield Cell(formula=formula, array=cell.array)
    yield Cell(cell.value)


def still_right(opened, name, row):
    """Whether a mutated task is right wherever it answers for, on inputs that `verify` never sees."""
    engine, design = Engine(opened.book), opened.design
    for probe in wander(design, seed=1, steps=600):
        if all(all(in_scope(design, task, probe.inputs)) for task in {name, *design.needs(name)} & design.tasks.keys()):
            engine.set_values(opened.writes(opened.design.columns(probe.inputs)))
            expected = design.answers(probe.inputs, sentences=False)[name][row]
            if not design.tasks[name].accepts(engine.value(opened.places[name][row]), expected):
                return False
    return True


def part_of(opened, name, library):
    """A hidden working for which the library has no number counts among the checks."""
    return "tasks" if name in opened.design.tasks else "results" if opened.cells[name].answer in library else "checks"


def outcomes(lab, sample=None):
    """How each mutant ended. `sample` is how many cells to take from each of the tasks, the results and the checks."""
    opened, parts = Opened.from_bytes(workbook(lab, Edition.WORKED)), {}
    # Without stored values, so that no mutant is caught merely for making one stale.
    bare = {at: cell._replace(value=None) if cell.formula else cell for at, cell in opened.book.cells.items()}
    library = opened.design.answers(opened.design.issued)
    for name, cells in opened.places.items():
        for row, at in enumerate(cells):
            if opened.book.at(at).formula:
                parts.setdefault(part_of(opened, name, library), []).append((name, row, at))
    for part, cells in parts.items():
        for name, row, at in Random(0).sample(cells, min(sample or len(cells), len(cells))):
            for mutant in mutants(opened.book.at(at), Random(str(at)), every_site=part == "tasks"):
                mutated = replace(opened, book=replace(opened.book, cells=bare | {at: mutant}))
                mutated.places = opened.places
                if found := next(Verification(mutated).differences(), None):
                    outcome = "caught by text" if found.kind == "formula" else "caught by behaviour"
                else:
                    outcome = "still right" if part == "tasks" and still_right(mutated, name, row) else "missed"
                yield part, outcome, at, mutant


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labs", nargs="*", default=NAMES)
    parser.add_argument("--sample", type=int)
    options, totals = parser.parse_args(), {}
    for lab in options.labs:
        for part, outcome, at, mutant in outcomes(lab, options.sample):
            for key in (part, "all"):
                totals.setdefault(key, Counter())[outcome] += 1
            if not outcome.startswith("caught"):
                print(f"{outcome}: {lab} {at} {mutant.formula or mutant.value}", flush=True)
    for part, tally in sorted(totals.items(), reverse=True):
        print(f"{part}: {dict(sorted(tally.items()))} of {tally.total()}")
