"""The layouts of the sheets in `labkit.model.sheet_kinds`."""

import textwrap
from dataclasses import replace

from labkit.model.design import is_hidden
from labkit.model.edition import options_name
from labkit.model.fields import TEXT, Entry, Free, Given, Pasted
from labkit.model.lab import Step, Table
from labkit.model.sheet_kinds import EntrySheet, Line, OwnerPages, PasteSheet
from labkit.model.status_line import status_name
from labkit.sheets.address import Area, shared_cells
from labkit.sheets.blocks import SheetLayout, format_of
from labkit.sheets.page import Box, Page, Validation

_LINE_HEIGHT, _PEN_HEIGHT = 32, 52
_PROMPT_LETTERS = 50


class EntryLayout(SheetLayout):
    sheet: EntrySheet

    def table(self, table: Table) -> None:
        entries = [field for field in table.columns if isinstance(field, Entry)]
        if not entries:
            return super().table(table)
        names, top = [entry.name for entry in entries], self.row
        starts = [names.index(band.first) for band in self.sheet.bands]
        for band, start, end in zip(self.sheet.bands, starts, [*starts[1:], len(names)], strict=True):
            heading, look = ("optional header", "optional entry") if band.optional else ("entry header", "entry")
            self.row = top
            self.write(band.label, heading, start + 2, end - start, "center")
            for column, entry in enumerate(entries[start:end], start + 2):
                self.row = top + 1
                self.write(entry.label, heading, column, 1, "center")
                self.row += 1
                self._entry(entry, column, look)
        for number in range(1, table.rows + 1):
            self.page.growing_rows.add(self.row)
            self.line_number(number)
        return None

    def _entry(self, entry: Entry, column: int, look: str) -> None:
        fmt = format_of(entry)
        box = Box(self.at(column), 1, look, None, *(("General", "left") if fmt == TEXT else (fmt, "right")))
        accepts = options_name(entry) if entry.domain.options and not entry.domain.open else entry.domain
        prompt = textwrap.fill(entry.note, _PROMPT_LETTERS)  # LibreOffice does not wrap it.
        self.page.validations.append(Validation(self.place(entry.name, box), accepts, prompt))

    def line_number(self, number: int) -> None:
        self.write(str(number), "aside", 1, 1, "center")
        self.row += 1


class PasteLayout(SheetLayout):
    sheet: PasteSheet

    def step(self, number: int, step: Step) -> None:
        super().step(number, replace(step, blocks=[block for block in step.blocks if not isinstance(block, Pasted)]))
        pasted = [block for block in step.blocks if isinstance(block, Pasted)]
        while self.row < self.sheet.first_row - 1:
            self.space(2)
        column, below = 1, self.row + 1
        for field in pasted:
            if field.label:
                self.write(field.label, "header", column, 1)
                if not field.supplied:
                    self.page.column_looks[column] = "pasted"
                top, column = self.row + 1, column + 1
                below = top + field.rows
            else:
                top = below
            area = Area(self.page.name, top, column - 1, top + field.rows - 1, column - 1)
            self.places[field.name] = shared_cells(area)
        self.row += 1

    def footer(self) -> None:
        """Whatever stood below the headings would be among the cases."""


class OwnerLayout(SheetLayout):
    """Two printed columns, and beside them what only the screen shows."""

    sheet: OwnerPages

    def lay_out(self) -> Page:
        blocks = [block for step in self.sheet.steps for block in step.blocks]
        self.page.page_to_sign, self.page.frozen_rows, self.columns = 2, 0, 2
        for table in (block for block in blocks if isinstance(block, Table) and not is_hidden(block.columns[0])):
            self._page(table)
        self.row, self.columns = 1, len(self.sheet.widths)
        for picker in (block for block in blocks if isinstance(block, Given | Free)):
            self.write(picker.label, "label", 4, 1)
            self.field(picker, 5, 1)
            self.row += 1
        if cells := self.cells.get(status_name(self.index)):
            self.row = 3
            self.place(cells.name, Box(self.at(4), 2, "aside"))
        return self.page

    def _page(self, table: Table) -> None:
        self.page.sections.append(self.row)
        self.line(self.sheet.title, "title")
        cells = self.places[table.columns[0].name] = []
        for number, line in enumerate(self.sheet.lines):
            self.write(line.label, "ruled finding", span=1)
            if number < table.rows:
                cells.append(self.at(2))
                self._text(line)
            else:
                self.page.add(Box(self.at(2), 1, "label"), least=_PEN_HEIGHT)
            self.row += 1

    def _text(self, line: Line) -> None:
        self.page.add(Box(self.at(2), 1, line.look, fmt=line.fmt), "word " * (line.room // 5), least=_LINE_HEIGHT)
