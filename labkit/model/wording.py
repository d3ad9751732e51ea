"""Puts a lesson into one course's words. Each string's key follows from the name of what it belongs to."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

from labkit.errors import DefinitionError
from labkit.model.fields import Field, Finding, Mistake, Working
from labkit.model.formula import names_in, with_terms
from labkit.model.lab import Chart, Criterion, Lesson, Rule, Sheet, Step, placed_fields
from labkit.model.phrases import Word
from labkit.model.words import PLACEHOLDER, Words, filled, key_of, term_id
from labkit.numbers.gates import Verdict
from labkit.numbers.harm import Kind

_PROSE = {
    "alt", "example", "hint", "label", "message", "model", "note", "scenario", "strong", "text", "title", "weak",
    "x_title", "y_title",
}  # fmt: skip
_FORMULAS = {"formula", "begun"}
_PARTS = {"sheets", "steps", "blocks", "columns", "chart", "charts", "workings", "rules", "rubric", "lines", "bands"}


_WORDED = {*_PROSE, *_FORMULAS, *_PARTS, "name", "mistakes", "options", "tones", "series", "level"}


@lru_cache(maxsize=4096)
def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]", PLACEHOLDER.sub("", text)))


@lru_cache(maxsize=32)
def _formulas_in(lab: str, words: Words, terms: frozenset[tuple[str, StrEnum]]) -> dict[str, str]:
    """Those that have been worded, which a lab's variants share."""
    return {}


def terms_of(lesson: Lesson) -> dict[str, StrEnum]:
    """The terms that a lesson's formulas may use, by id."""
    enums: list[type[StrEnum]] = [Word, Verdict, Kind, *lesson.terms]
    return {term_id(term): term for terms in enums for term in terms}


def _slug(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_")


def _table_of(part: object) -> str:
    match part:
        case Field() | Criterion():
            return part.name
        case Sheet():
            return f"sheet.{part.key or _slug(part.name)}"
        case Step():
            return f"step.{part.name or next((field.name for field, _ in placed_fields(part)), _slug(part.title))}"
        case Chart():
            return f"chart.{part.columns[0]}"
        case Rule():
            return f"rule.{'_'.join(names_in([part.formula])[:3])}"
    return ""


class Wording:
    def __init__(self, lab: str, lesson: Lesson, words: Words) -> None:
        self.lab, self.words, self.terms = lab, words, terms_of(lesson)
        self._formulas = _formulas_in(lab, words, frozenset(self.terms.items()))
        self.english: dict[str, str] = {}
        """Each string that has been worded, by its key."""
        self.facts = {name: self.term(value) for name, value in lesson.facts.items()}
        self.offered: list[list[StrEnum]] = []
        """The terms among each choice's options."""
        self.lesson: Lesson = self._part(lesson, "")

    def term(self, value: Any) -> Any:
        return self._say(key_of(value), value.value) if isinstance(value, StrEnum) else value

    def _say(self, key: str, english: str) -> str:
        while self.english.setdefault(key, english) != english:  # Such as two rules over the same inputs.
            key += "_again"
        return self.words.say(key, english)

    def formula(self, text: str) -> str:
        def label(name: str) -> str:
            if name not in self.terms:
                raise DefinitionError(f"{self.lab}: unknown term {name}. List its enum in the lesson's terms.")
            return self.words(self.terms[name])

        if text not in self._formulas:
            self._formulas[text] = with_terms(text, label)
        return self._formulas[text]

    def prose(self, key: str, text: str, facts: Mapping[str, object] | None = None) -> str:
        if isinstance(text, StrEnum):
            text = self.term(text)
        elif _has_words(text):
            text = self._say(f"{self.lab}.{key}", text)
        return filled(text, self.facts if facts is None else facts)

    def _sentences(self, finding: Finding) -> dict[str, Any]:
        facts = {name: re.sub(r"([{}])", r"\1\1", str(value)) for name, value in self.facts.items()}
        cases = {}
        for (name, value), text in finding.cases.items():
            case = value.name.lower() if isinstance(value, StrEnum) else _slug(str(value))
            value = Word.UNDEFINED if value == Word.UNDEFINED else value
            cases[name, self.term(value)] = self.prose(f"{finding.name}.if_{_slug(name)}_{case}", text, facts)
        return {"label": self.prose(f"{finding.name}.label", finding.label, facts), "cases": cases}

    def _attribute(self, part: Any, name: str, value: Any, table: str) -> Any:
        if name in _PROSE or (name == "name" and isinstance(part, Sheet)):
            return value if isinstance(part, Working) else self.prose(f"{table}.{name}", value)
        if name in _FORMULAS:
            return self.formula(value) if isinstance(value, str) else list(map(self.formula, value))
        if name in _PARTS:
            return self._part(value, table) if is_dataclass(value) else [self._part(one, table) for one in value]
        match name:
            case "mistakes":
                return [self._mistake(one, f"{table}.mistake_{number}") for number, one in enumerate(value, 1)]
            case "options":
                self.offered.append([option for option in value if isinstance(option, StrEnum)])
                return tuple(map(self.term, value))
            case "tones":
                return {self.term(start): tone for start, tone in value.items()}
            case "series":
                return {self.prose(f"{table}.{column}", label): column for label, column in value.items()}
            case "level":
                return self.prose(f"{table}.{value[1]}", value[0]), *value[1:]
        return value

    def _mistake(self, mistake: Mistake, key: str) -> Mistake:
        return replace(mistake, formula=self.formula(mistake.formula), hint=self.prose(key, mistake.hint))

    def _part(self, part: Any, table: str) -> Any:
        table = _table_of(part) or table
        before = vars(part)
        after = before | {
            name: self._attribute(part, name, value, table)
            for name, value in before.items()
            if value and name in _WORDED
        }
        if isinstance(part, Finding):
            after |= self._sentences(part)
        return type(part)(**after)
