"""Builds workbooks, and edits them as a learner would."""

import csv
import io
import os
import re
import shutil
import subprocess
import zipfile
from functools import cache
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.formula.translate import Translator
from openpyxl.worksheet.formula import ArrayFormula

from labkit.cli import main
from labkit.course.course import Course
from labkit.model.cells import Edition
from labkit.model.fields import Choice, Entry
from labkit.sheets.address import compile_formula
from labkit.sheets.engine import Engine
from labkit.sheets.libreoffice import convert
from labkit.sheets.package import zipped
from labkit.sheets.write import write
from labkit.verify.opened import Opened

ROOT = Path(__file__).parent.parent


def needs(program):
    """Skips where a program is missing, except in CI, where the test runs and fails."""
    missing = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def refusal(*arguments):
    return run(*arguments, code=2).stderr


def read_csv(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


@cache
def workbook(lab, edition=Edition.EXERCISE, seed=None, learner=None):
    course = Course(seed=seed)
    design = course.design(lab, learner)
    return workbook_bytes(design, course.stamp(design, edition, learner))


class Filler:
    """Types into a workbook by name. A formula is written over names, as in a lab's definition."""

    def __init__(self, data, course=None):
        self.opened = Opened.from_bytes(data, course)
        self.design, self.places = self.opened.design, self.opened.places
        self.book = openpyxl.load_workbook(io.BytesIO(data))

    def cell(self, name, row=0):
        at = self.places[name][row]
        return self.book[at.sheet].cell(at.row, at.column)

    def type(self, **values):
        for name, value in values.items():
            for row, one in enumerate(value if isinstance(value, list | tuple) else [value]):
                self.cell(name, row).value = one
        return self

    def inputs(self, given):
        return self.type(**self.design.columns(given))

    def formula(self, name, text):
        """Fills down. `slide:` leaves out every $, `array:` enters each cell as an array, `spill:` the whole column."""
        mode, _, body = text.partition(":") if text.startswith(("slide:", "array:", "spill:")) else ("", "", text)
        cells = self.places[name]
        for row, at in enumerate(cells):
            formula = compile_formula(body, self.places, at.sheet, 0 if mode == "slide" else row)
            if mode == "slide":
                formula = Translator(formula.replace("$", ""), cells[0].a1).translate_formula(at.a1)
            elif mode == "array":
                formula = ArrayFormula(at.a1, formula)
            elif mode == "spill":
                formula = None if row else ArrayFormula(f"{at.a1}:{cells[-1].a1}", formula)
            self.cell(name, row).value = formula
        return self

    def solve(self):
        answers, solved = (
            self.design.answers(self.design.issued),
            self.design.columns(self.design.lab.solved(self.design.issued)),
        )
        for name, field in self.design.fields.items():
            if name in self.design.tasks:
                self.formula(name, field.formula)
            elif isinstance(field, Choice) and name in self.places and not self.opened.cells[name].hidden:
                self.type(**{name: answers[name]})
            elif isinstance(field, Entry):
                self.type(**{name: solved[name]})
        return self

    def bytes(self):
        saved = io.BytesIO()
        self.book.save(saved)
        return saved.getvalue()

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return path


def solved(lab, *arguments, **options):
    return Filler(workbook(lab, *arguments, **options)).solve()


def shown(data, *, stored=False):
    """Reads cells by name: as the engine computes them, or as an application stored them."""
    opened = Opened.from_bytes(data)
    engine = None if stored else Engine(opened.book)
    return lambda name: list(opened.stored(name) if stored else map(engine.value, opened.places[name]))


def through_libreoffice(workbooks, folder, **options):
    """Each workbook as LibreOffice saves it after a full recalculation."""
    paths = [folder / f"sent-{number}.xlsx" for number in range(len(workbooks))]
    for path, data in zip(paths, workbooks, strict=True):
        path.write_bytes(data)
    return [path.read_bytes() for path in convert(paths, folder, **options)]


def gnumeric(files, folder):
    results = [folder / f"gnumeric-{file.name}" for file in files]
    for file, result in zip(files, results, strict=True):
        subprocess.run(
            ["ssconvert", "--recalc", "-T", "Gnumeric_Excel:xlsx2", file, result], check=True, capture_output=True
        )
    return results


def schema_errors(path):
    from openxml_audit import OpenXmlValidator

    # Excel accepts the order in which openpyxl writes a font's elements, and reads its inline strings.
    # The schema lacks the attribute of dispNaAsBlank, which Excel itself writes.
    errors = OpenXmlValidator().validate(path).errors
    return [one for one in errors if not re.search("font|dispNaAsBlank", one.path) and one.id != "Excel_InlineStrCells"]


def edit_part(data, part, edit):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            text = source.read(name)
            if name == part:
                edited = edit(text.decode()).encode()
                assert edited != text
                text = edited
            target.writestr(name, text)
    return result.getvalue()


def workbook_bytes(design, stamp):
    """Unverified, which is quicker."""
    return zipped(write(design, stamp).parts)
