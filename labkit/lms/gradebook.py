"""Any gradebook export: its rows, its columns, and what may be written in them. Each system refines it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from labkit.errors import LabkitError
from labkit.labs import nearest
from labkit.lms.names import name_key, name_words, run_together, same_name
from labkit.lms.submission import Submission, System
from labkit.sheets.stamp import Learner
from labkit.spelling import fold
from labkit.tables.people import ClassList, Person, person_id
from labkit.tables.text import to_rate

# What follows an assignment's title in Canvas, Brightspace and Blackboard.
_TITLE_ENDING = re.compile(r"\s*(?:[(\uff08]\d+[)\uff09]|(?:points grade )?<.*>|\[.*\]\s*\|\d+)$")
_MAXIMUM_IN_TITLE = re.compile(r"(?:<[^>]*MaxPoints|\[[^\]:]*):\D*?(\d+(?:[.,]\d+)?)")
_FIELDS, _BLACKBOARD = re.compile(r" - |_"), re.compile(r"_([^_]+)_attempt_\d{4}-")
_NO_MARK = ("", "-", "needs grading", "needs marking")
_SHORTEST_ID_AS_FILE_NAME = 6  # A shorter number may be a copy's or a week's.


@dataclass(frozen=True)
class Standing:
    """What a gradebook says about someone's submission."""

    submitted: bool = False
    draft: bool = False
    extension: bool = False
    days_late: int = 0
    submitted_at: str = ""
    graded_at: str = ""
    """Both times are as written, and only ever compared for being the same."""


class Gradebook:
    system: System | None = None

    def __init__(self, path: Path, export: ClassList, id_column: int) -> None:
        self.path, self.export, self.people = path, export, export.people
        self.rows = export.rows[export.header.index :]
        self.header = self.rows[0]
        self.id_column = id_column
        self._by_id, self._by_name = defaultdict[str, set[Person]](set), defaultdict[str, set[Person]](set)
        self._by_own_id = defaultdict[str, list[Person]](list)
        for person in self.people:
            self._by_own_id[self.own_id(person)].append(person)
            for key in {name_key(person.name), *run_together(person.name)} if self.has_name(person) else ():
                self._by_name[key].add(person)
            for one in person.ids:
                self._by_id[one].add(person)

    def cell(self, person: Person, column: int | None) -> str:
        return "" if column is None else self.export.rows[person.row][column].strip()

    def own_id(self, person: Person) -> str:
        """The ID by which this gradebook knows them."""
        return person_id(self.cell(person, self.id_column))

    def with_own_id(self, wanted: str) -> list[Person]:
        return self._by_own_id.get(wanted, []) if wanted else []

    def has_name(self, person: Person) -> bool:
        """False under blind marking, and where the headings of the names are in another language."""
        return person.name not in person.ids

    def bears(self, person: Person, name: str) -> bool:
        """Whether this row is headed by that name."""
        if self.has_name(person):
            return same_name(person.name, name)
        words = name_words(" ".join(self.export.rows[person.row]))
        runs = {" ".join(words[at : at + length]) for at in range(len(words)) for length in range(2, 7)}
        return bool(name_words(name)) and ({*name_words(name)} <= {*words} or any(same_name(name, run) for run in runs))

    def named(self, name: str) -> set[Person]:
        return self._by_name.get(name_key(name), set())

    def senders(self, submission: Submission) -> list[Person]:
        """The rows that a download's name stands for. Here its number is another system's, so the name must agree."""
        return [one for one in self._by_id.get(submission.id, ()) if self.bears(one, submission.name)]

    def group(self, submission: Submission) -> list[Person]:
        """The members, where the export lists the group that a download names."""
        return []

    def is_blind(self, submission: Submission) -> bool:
        return submission.anonymous

    def may_be_group(self, submission: Submission) -> bool:
        """Whether it may stand for others than the rows that `senders` gives."""
        return False

    def is_stranger(self, submission: Submission) -> bool:
        """Whether it is surely from someone who is not listed, such as a learner who left."""
        listed = self.with_own_id(submission.id) or self.named(submission.name)
        return submission.system is self.system and submission.id.isdigit() and not listed

    def find(self, learner: Learner) -> Person | None:
        """The one row of someone from a roster. A bare number may be another system's ID for someone else."""
        sure = {
            person
            for one in learner.ids
            for person in self._by_id.get(one, ())
            if not one.isdigit()
            or learner.name in learner.ids
            or self.bears(person, learner.name)
            or (one == learner.key and self._trusts_number(person, one))
        }
        if sure:
            return _only(sure)
        namesake = _only(self.named(learner.name))
        # The same name with another email address is somebody else.
        emails = [{one for one in ids if "@" in one} for ids in (learner.ids, namesake.ids if namesake else ())]
        return None if all(emails) else namesake

    def _trusts_number(self, person: Person, number: str) -> bool:
        """With nothing in the row that could be a name, the column of IDs is all there is to go by."""
        others = (cell for at, cell in enumerate(self.export.rows[person.row]) if at != self.id_column)
        return number == self.own_id(person) and not any(map(str.isalpha, "".join(others)))

    def named_in(self, parts: Sequence[str]) -> set[Person]:
        """Whom a file's name or folder names: as a person would, or in a field of Brightspace's or Blackboard's."""
        *folders, stem = *parts[:-1], PurePosixPath(parts[-1]).stem
        fields = {field for part in (*folders, stem) for field in (part, *_FIELDS.split(part))}
        ids = [*_BLACKBOARD.findall(stem), *[stem] * (not stem.isdigit() or len(stem) >= _SHORTEST_ID_AS_FILE_NAME)]
        return set[Person]().union(*map(self.named, fields), *(self._by_id.get(fold(one), ()) for one in ids))

    def status(self, person: Person) -> str:
        """What the export says of their submission, in its own language."""
        return ""

    def standing(self, person: Person) -> Standing | None:
        """None where the export does not say."""
        return None

    def total_column(self) -> int | None:
        """Where a learner's total goes when no column is named."""
        return None

    def titled(self, *titles: str) -> int | None:
        """The one column of any of these titles. An exact title outranks one without its ending or its hyphens."""
        for spell in (fold, bare_title, lambda title: re.sub(r"[\s_-]+", " ", bare_title(title))):
            wanted = {spell(title) for title in titles if spell is fold or bare_title(title) == fold(title)}
            found = [at for at, title in enumerate(self.header) if spell(title) in wanted]
            if len(found) > 1:
                both = " and ".join(f'"{self.header[at]}" (#{at + 1})' for at in found)
                raise LabkitError(
                    f'{self.path} has more than one column for "{titles[0]}": {both}. '
                    f'Name one by its position, as in --column "#{found[-1] + 1}".'
                )
            if found:
                return found[0]
        return None

    def column(self, title: str) -> int:
        """The column that --column names, by its title or as #7."""
        found = self.titled(title)
        if found is None and re.fullmatch(r"#[1-9]\d{0,5}", title) and int(title[1:]) <= len(self.header):
            found = int(title[1:]) - 1
        if found is None:
            raise LabkitError(
                f"{self.path} has no column {title!r}. Did you mean --column {nearest(title, self.header)!r}?"
            )
        held = [(person_id(self.cell(one, found)), one) for one in self.people]
        if found == self.id_column or all(text in (*one.ids, fold(one.name)) for text, one in held):
            raise LabkitError(f'{self.path}: "{self.header[found]}" says who the learners are. Name a column of marks.')
        return found

    def _maximum_text(self, person: Person, column: int) -> str:
        found = _MAXIMUM_IN_TITLE.search(self.header[column])
        return found[1] if found else ""

    def maximum(self, person: Person, column: int) -> float | None:
        text = self._maximum_text(person, column).strip()
        if text and to_rate(text) is None:
            raise LabkitError(
                f'{self.path}: the maximum of "{self.header[column]}" is {text!r}, so marks cannot be scaled to it. '
                "Use an assignment that is marked in points."
            )
        return to_rate(text) or None

    def decimal_mark(self, column: int) -> str:
        """As the export itself writes numbers."""
        samples = [self._maximum_text(self.people[0], column), *(cell for row in self.rows for cell in row)]
        marks = (found[1] for text in samples if (found := re.fullmatch(r"\d+([.,])\d\d?", text.strip())))
        return next(marks, "," if self.export.header.separator == ";" else ".")

    def is_empty(self, person: Person, column: int) -> bool:
        return fold(self.cell(person, column)) in _NO_MARK

    def is_locked(self, person: Person) -> bool:
        return False

    def add_column(self, title: str, most: str = "") -> int:
        """A new, empty column, marked out of `most` where the export has a place to say so."""
        at = self._place_for_new_column()
        for row in self.rows:
            row.insert(at, title if row is self.header else "")
        self.id_column += self.id_column >= at
        return at

    def _place_for_new_column(self) -> int:
        """Brightspace's last column must stay last."""
        return len(self.header) - (fold(self.header[-1]) == "end-of-line indicator")

    def write(self, person: Person, column: int, text: str) -> None:
        self.export.rows[person.row][column] = text

    def add_comment(self, person: Person, paragraphs: Iterable[str], revised: str) -> None:
        """Puts feedback in the export's column for it, if it has one. `revised` heads it below earlier feedback."""

    def csv(self) -> bytes:
        return self.export.filled_csv(self.rows)


def bare_title(title: str) -> str:
    return _TITLE_ENDING.sub("", fold(title))


def _only(people: set[Person]) -> Person | None:
    return next(iter(people)) if len(people) == 1 else None
