"""Reads the course file. Each refusal names its line."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, datetime
from itertools import combinations, islice
from pathlib import Path
from typing import Any, NoReturn, cast

from labkit.course.course import DEFAULT_TITLE, Course, marked_by_hand
from labkit.course.own_labs import load_lab
from labkit.course.tailoring import Question
from labkit.errors import InvalidValueError, LabkitError
from labkit.labs import NAMES, nearest
from labkit.model.design import Design
from labkit.model.domains import NAME, WEIGHT, Domain
from labkit.model.fields import Choice, Entry, Explain, Given
from labkit.model.phrases import Frame, Word
from labkit.model.picks import read_alike
from labkit.model.values import Value, as_column, as_text, to_serial
from labkit.numbers.require import is_number
from labkit.sheets.names import name_fault
from labkit.spelling import plain_text
from labkit.tables.text import to_rate
from labkit.tables.toml_file import read_toml

FORMAT_VERSION = 2
MOST_ROWS = 100
_MOST_BYTES = 2**20
_TOP_KEYS = ("format", "title", "labs", "seed", "templates", "words", "skip", "questions", "points")
_QUESTION_KEYS = ("lab", "name", "ask", "options", "answer", "points")
_ASK, _OPTION, _MOST_OPTIONS = Domain("text", high=1000), Domain("text", high=200), 20
_TITLE = Domain("text", high=120)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path, (self.text, self.data) = path, read_toml(path, _MOST_BYTES, "labkit init")
        self.repeat = 0
        """Which of the tables of one name is being read."""

    def refuse(self, table: str, key: str, problem: str) -> NoReturn:
        headings = re.finditer(rf"^\s*\[+\s*{re.escape(table)}\s*\]", self.text, re.MULTILINE)
        heading = next(islice(headings, self.repeat if table == "questions" else 0, None), None)
        found = re.compile(rf"^[ \t]*(\[[\w.]*)?[\"']?{re.escape(key)}\b", re.MULTILINE).search(
            self.text, heading.end() if heading else 0
        )
        position = found.end() if found else heading.end() if heading else None
        line = "" if position is None else f", line {self.text.count(chr(10), 0, position) + 1}"
        raise LabkitError(f"{self.path}{line}: {f'[{table}] ' if table else ''}{key} {problem}.")

    def table(self, name: str, data: object, valid: Iterable[str]) -> Mapping[str, Any]:
        if not isinstance(data, dict):
            self.refuse("", name, f"must be a table, headed [{name}]")
        for key in data:
            if key not in valid:
                misplaced = name and key in _TOP_KEYS
                self.refuse(
                    name,
                    key,
                    "belongs above the first [table]"
                    if misplaced
                    else f"is not a known key. Did you mean {nearest(key, valid)}",
                )
        return data

    def value(self, table: str, key: str, raw: object, domain: Domain, *, may_be_blank: bool = False) -> Value:
        value = _cell_value(raw, domain)
        if value is None and raw == "" and (may_be_blank or domain.optional):
            return None
        if raw == 1 and domain.is_rate and key.endswith("limit"):
            self.refuse(table, key, 'is 1, which could mean either "1%" or "100%". Write one of those')
        too_long = isinstance(value, str) and len(value) > domain.high
        if value is None or too_long or not domain.accepts(value) or (domain.options and value not in domain.options):
            self.refuse(
                table, key, f"must be {domain.wording}, not {json.dumps(raw, default=str, ensure_ascii=False)[:60]}"
            )
        return domain.tidy(value)

    def given(self, design: Design, given: Given, raw: object) -> Value | tuple[Value, ...]:
        lab, table = design.lab.name, design.places[given.name].table
        if not table:
            return self.value(lab, given.name, raw, given.domain)
        if not isinstance(raw, list) or not table.fewest_rows <= len(raw) <= MOST_ROWS:
            self.refuse(
                lab, given.name, f"must be a list of {table.fewest_rows} to {MOST_ROWS} values, in square brackets"
            )
        return tuple(
            self.value(lab, given.name, one, given.domain, may_be_blank=isinstance(given, Entry)) for one in raw
        )

    def inputs(self, design: Design, data: object) -> dict[str, Any]:
        lab, first_columns = design.lab, dict[object, str]()
        table = self.table(lab.name, data, design.givens)
        changes = {name: self.given(design, design.givens[name], raw) for name, raw in table.items()}
        inputs = replace(lab.inputs, **changes)
        names = [Word.NONE.value]  # A drop-down offers it beside the names.
        for name, given in design.givens.items():
            values, place = as_column(getattr(inputs, name)), design.places[name]
            first = first_columns.setdefault("entries" if isinstance(given, Entry) else id(place.table or given), name)
            if len(values) != (rows := len(as_column(getattr(inputs, first)))):
                self.refuse(lab.name, name, f"has {len(values)} values, but {first} has {rows}. Give one for each row")
            names += [str(value) for value in values if given.domain is NAME]
            if given.domain is NAME and any(read_alike(*pair) for pair in combinations(names, 2)):
                self.refuse(lab.name, name, "repeats a name. Give each row its own")
        try:
            problems = Design(lab, inputs).problems(inputs)
        except InvalidValueError as error:
            self.refuse(lab.name, *str(error).split(" ", 1))
        for problem in problems:
            self.refuse(lab.name, problem.name, f"is impossible: {problem.message}")
        return changes

    def file(self, key: str, raw: object) -> Path:
        if not isinstance(raw, str) or not (self.path.parent / raw).is_file():
            self.refuse("", key, f"must name a file, from where this file is. {raw!r} is not one")
        return (self.path.parent / raw).resolve()

    def labs(self, raw: object) -> tuple[list[str], dict[str, Path]]:
        if not isinstance(raw, list) or not raw:
            self.refuse("", "labs", 'must list at least one lab, such as ["harm-table"]')
        names, own = [], dict[str, Path]()
        for name in raw:
            if str(name).endswith(".py"):
                path = self.file("labs", name)
                name = load_lab(path).name
                taken = name in (*NAMES, "analysis", "common", *_TOP_KEYS) or own.setdefault(name, path) != path
                if taken or not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", name):
                    self.refuse(
                        "", "labs", f"has {path.name}, whose lab needs a new name like spam-filters, not {name!r}"
                    )
            elif name not in NAMES:
                self.refuse("", "labs", f"names {name!r}, which is not a lab. Did you mean {nearest(str(name), NAMES)}")
            names.append(name)
        return list(dict.fromkeys(names)), own

    def question(self, course: Course, raw: object) -> tuple[Question, float | None]:
        data = self.table("questions", raw, _QUESTION_KEYS)
        lab, name, options = str(data.get("lab", "")), str(data.get("name", "")), data.get("options", [])
        if lab not in course.labs:
            self.refuse("questions", "lab", f"must be one of this course's labs, such as {nearest(lab, course.labs)}")
        if fault := name_fault(name) or ("is taken in that lab" if name in course.design(lab).fields else ""):
            self.refuse("questions", "name", f"{name!r} {fault}")
        if not isinstance(options, list) or ("options" in data and not 2 <= len(options) <= _MOST_OPTIONS):
            self.refuse("questions", "options", f"of {name} must be a list of 2 to {_MOST_OPTIONS}, in square brackets")

        def text(key: str, value: object, domain: Domain) -> str:
            return str(self.value("questions", key, as_text(value) if is_number(value) else value, domain))

        offered = tuple(text("options", option, _OPTION) for option in options)
        if any(read_alike(*pair) for pair in combinations(offered, 2)):
            self.refuse("questions", "options", f"of {name} has two that read alike")
        if any(option.startswith("=") for option in offered):
            self.refuse(
                "questions", "options", f"of {name} has one that starts with =, which a cell takes for a formula"
            )
        answer = text("answer", data["answer"], _ASK) if "answer" in data else ""
        if offered and not (answer := next((option for option in offered if read_alike(option, answer)), "")):
            self.refuse("questions", "answer", f"of {name} must be one of its options")
        points = cast(float, self.value("questions", "points", data["points"], WEIGHT)) if "points" in data else None
        return Question(lab, name, text("ask", data.get("ask", ""), _ASK), offered, answer), points

    def with_questions(self, course: Course, raw: object) -> Course:
        if not isinstance(raw, list) or len(raw) > MOST_ROWS:
            self.refuse("", "questions", f"must be up to {MOST_ROWS} tables, each headed [[questions]]")
        for number, table in enumerate(raw):
            self.repeat = number
            question, points = self.question(course, table)
            worth = {**course.points.get(question.lab, {}), **({} if points is None else {question.name: points})}
            course = replace(
                course, questions=[*course.questions, question], points={**course.points, question.lab: worth}
            )
        return course

    def points(self, course: Course, raw: object) -> dict[str, dict[str, Any]]:
        points = {lab: dict[str, Any](worth) for lab, worth in course.points.items()}
        for lab, tasks in self.table("points", raw, course.known_labs).items():
            design = course.design(lab)
            for task, value in self.table(f"points.{lab}", tasks, [*design.marked, *marked_by_hand(design)]).items():
                points.setdefault(lab, {})[task] = self.value(f"points.{lab}", task, value, WEIGHT)
        return points

    def skip(self, course: Course, raw: object) -> dict[str, frozenset[str]]:
        if not isinstance(raw, list):
            self.refuse("", "skip", 'must be a list, such as ["threshold-walk.walk_f1"]')
        designs = {lab: course.design(lab) for lab in (course.known_labs if raw else ())}
        valid = [
            f"{lab}.{name}"
            for lab, design in designs.items()
            for name, field in design.fields.items()
            if name in design.marked or isinstance(field, Choice | Explain)
        ]
        for one in raw:
            if one not in valid:
                self.refuse("", "skip", f"names {one!r}, which is no task. Did you mean {nearest(str(one), valid)}")
        skipped = {
            lab: frozenset(name for name in design.fields if f"{lab}.{name}" in raw) for lab, design in designs.items()
        }
        for lab, names in skipped.items():
            if names and designs[lab].marked.keys() <= names:
                self.refuse("", "skip", f"leaves no task in {lab}. Take that lab out of labs instead")
        return skipped

    def templates(self, raw: object) -> Path | None:
        if raw is None:
            return None
        if not isinstance(raw, str) or not (self.path.parent / raw).is_dir():
            self.refuse("", "templates", f"must name a folder, from where this file is. {raw!r} is not one")
        return self.path.parent / raw

    def course(self) -> Course:
        data = self.data
        if type(data.get("format", FORMAT_VERSION)) is not int:
            self.refuse("", "format", "must be a whole number, with no quotation marks")
        if not 1 <= data.get("format", FORMAT_VERSION) <= FORMAT_VERSION:
            self.refuse(
                "",
                "format",
                f"is {data['format']!r}, but this labkit reads up to format {FORMAT_VERSION}. Upgrade labkit",
            )
        labs, own = self.labs(data.get("labs", NAMES))
        self.table("", data, (*_TOP_KEYS, *NAMES, *own))
        seed = data.get("seed")
        if seed is not None and type(seed) is not int:
            self.refuse("", "seed", f"must be a whole number, not {seed!r}")
        course = Course(labs=labs, own_labs=own, templates=self.templates(data.get("templates")))
        inputs = {name: self.inputs(course.design(name), data[name]) for name in course.known_labs if name in data}
        course = self.with_questions(replace(course, inputs=inputs), data.get("questions", []))
        words = course.words
        if "words" in data:
            from labkit.course.words_file import read_words  # It loads Jinja2, which verify has no other use for.

            words = read_words(self.file("words", data["words"]), course)
        title = str(self.value("", "title", data.get("title", DEFAULT_TITLE), _TITLE))
        return replace(
            course,
            title=words(Frame.DEFAULT_COURSE) if title == DEFAULT_TITLE else title,
            points=self.points(course, data.get("points", {})),
            skip=self.skip(course, data.get("skip", [])),
            words=words,
            seed=seed,
        )


def _cell_value(raw: object, domain: Domain) -> Value:
    """A TOML value as a cell would hold it, or None when it is of the wrong type."""
    if domain.kind == "text":
        text = plain_text(raw) if isinstance(raw, str) else ""
        return (text.lower().replace("safety-", "safety ") if domain.options else text) or None
    if domain.kind == "moment":
        if isinstance(raw, str) and re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?", raw):
            try:
                raw = datetime.fromisoformat(raw)
            except ValueError:
                return None
        return (
            to_serial(datetime.fromisoformat(raw.isoformat()).replace(tzinfo=None)) if isinstance(raw, date) else None
        )
    if isinstance(raw, str) and domain.is_rate:
        raw = to_rate(raw)
    if isinstance(raw, bool) and domain.high == 1:
        return int(raw)
    # Every application keeps 12 decimals, so ties fall the same way in all of them.
    return round(raw, 12) if is_number(raw) else None


def read_course(path: Path | None) -> Course:
    return _Reader(path).course() if path else Course()
