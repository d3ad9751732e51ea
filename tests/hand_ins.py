"""Hand-ins and downloads, and what an instructor does with the results."""

import zipfile
from contextlib import nullcontext
from functools import cache
from unittest.mock import patch

import openpyxl

from labkit.model.cells import Edition
from labkit.sheets.stamp import Learner
from tests.helpers import read_csv, run, solved

ZOE, SAM, KIM = Learner("Exemple, Zoé", ("11",)), Learner("Sample, Sam", ("12",)), Learner("Specimen, Kim", ("13",))


@cache
def hand_in(learner=None, lab="evidence", seed=None, **typed):
    return solved(lab, Edition.GRADED, seed, learner).type(**typed).bytes()


def zipped(path, files, at=(2026, 10, 1, 9, 0, 0)):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name, at), data, zipfile.ZIP_DEFLATED)
    return path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def in_this_process(work, items, **_):
    """Starting workers would take most of a test's time."""
    return map(work, items)


def grade(folder, files, *options, code=0, isolated=False):
    """Each hand-in's row of grades.csv, and what the command printed."""
    with nullcontext() if isolated else patch("labkit.grade.isolation.in_parallel", in_this_process):
        result = run("grade", zipped(folder / "download.zip", files), "--out", folder / "marks", *options, code=code)
    rows = [] if code else read_csv(folder / "marks" / "grades.csv")
    return {row["file"].partition("download.zip/")[2]: row for row in rows}, result.output


class Marking:
    """marking.xlsx, as an instructor has it open."""

    def __init__(self, out):
        self.path = out / "marking.xlsx"
        self.book = openpyxl.load_workbook(self.path)
        self.sheet = self.book.worksheets[0]
        header, *rows = self.sheet.iter_rows()
        self.rows = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]

    def find(self, **wanted):
        return [row for row in self.rows if all(row[title].value == value for title, value in wanted.items())]

    def enter(self, points=None, comment=None, **wanted):
        assert self.find(**wanted)
        for row in self.find(**wanted):
            row["points"].value, row["comment"].value = points, comment
        return self

    def save(self):
        self.book.save(self.path)


def text_of(path_or_file):
    book = openpyxl.load_workbook(path_or_file)
    return "\n".join(str(cell) for sheet in book for row in sheet.iter_rows(values_only=True) for cell in row if cell)
