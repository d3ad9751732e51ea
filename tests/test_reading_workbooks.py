"""However a sheet's XML is spelt, and whatever was read before, a file gives its own cells."""

import io
import re
import zipfile
from random import Random

import openpyxl
import pytest

from labkit.errors import WorkbookError
from labkit.sheets.address import Address
from labkit.sheets.damage import require_whole
from labkit.sheets.read import read_book

SHEET = "xl/worksheets/sheet1.xml"


def saved(rows):
    workbook, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(data)
    return data.getvalue()


def respelt(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name).decode()) if name == SHEET else source.read(name))
    return result.getvalue()


def contents(data):
    return {at: cell.formula or cell.value for at, cell in read_book(data).cells.items()}


def expected(rows):
    return {
        Address("Sheet", row, column): value
        for row, values in enumerate(rows, 1)
        for column, value in enumerate(values, 1)
    }


def test_files_that_share_rows_and_the_numbers_of_their_strings_keep_their_own_cells():
    random = Random(0)
    for _ in range(40):
        rows = [random.choices(["a", "b", '<row r="9">', 1, 2.5, "=A1+1", True], k=2) for _ in range(3)]
        assert contents(saved(rows)) == expected(rows)


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r"<(/?)(\w)", r"<\1x:\2", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: xml.replace('<row r="2"', '<row spans="1:2" r="2"'),
        lambda xml: xml.replace('<row r="2"', '<!-- <row r="7"> --><row r="2"'),
        lambda xml: xml.replace("><", ">\n <"),
        lambda xml: xml.replace('"', "'"),
        lambda xml: xml.encode("utf-16"),
    ],
)
def test_every_spelling_of_a_sheet_reads_alike(change):
    rows = [["a", 1], ["=B1*2", "b"], [3, "a"]]
    assert contents(respelt(saved(rows), change)) == expected(rows)


def test_a_filled_down_formula_follows_its_own_files_first_cell():
    def filled(formula):
        def change(xml):
            xml = xml.replace("<f>X</f>", f'<f t="shared" ref="A1:A2" si="0">{formula}</f>')
            return xml.replace("<f>Y</f>", '<f t="shared" si="0"/>')

        return list(contents(respelt(saved([["=X"], ["=Y"]]), change)).values())

    assert filled("B1+1") == ["=B1+1", "=B2+1"]
    assert filled("C1*$D$1") == ["=C1*$D$1", "=C2*$D$1"]


@pytest.mark.parametrize("broken", ["</c>", "<pageMargins"])
def test_damage_in_a_row_or_beyond_the_rows_is_found(broken):
    data = respelt(saved([[1], [2]]), lambda xml: xml.replace(broken, f"<x>{broken}", 1))
    with pytest.raises(WorkbookError, match="damaged"):
        read_book(data)
        require_whole(data)
