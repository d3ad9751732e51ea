"""Whose hand-in it is: from the name that Canvas or Moodle gave the file, and the learner that it was issued to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from labkit.course import copies
from labkit.grade.results import Result
from labkit.lms import canvas
from labkit.lms.gradebook import Gradebook
from labkit.lms.names import same_name
from labkit.lms.submission import Submission, System
from labkit.lms.systems import submissions_in
from labkit.sheets.stamp import Learner, number_of
from labkit.tables.people import Person

_NOT_THEIRS = "This copy was issued to someone other than the learner who handed it in."


def _name_copies(results: Sequence[Result], seed: int | None, numbers: Mapping[Learner, str]) -> None:
    """A numbered copy does not say whose it is."""
    tokens = {one.issue.copy for one in results if one.issue and one.issue.copy}
    owners = copies.owners_of(tokens, seed, numbers)
    for one in results:
        if one.issue and one.issue.copy:
            one.issued_to = owners.get(one.issue.copy)


def _own_parts(result: Result) -> Sequence[str]:
    """The parts of its path that may say whose it is. What lies further out is the instructor's."""
    inside = result.file.removeprefix(f"{result.download}/") if result.download else ""
    return PurePosixPath(inside).parts or PurePosixPath(result.file).parts[-2:]


class _Identifier:
    def __init__(self, results: Sequence[Result], gradebook: Gradebook | None, seed: int | None) -> None:
        self.book = gradebook
        self.numbers = copies.listed_numbers(gradebook.export) if gradebook else {}
        if gradebook:
            _name_copies(
                results, seed, {Learner(one.name, one.ids): self.numbers.get(one, "") for one in gradebook.people}
            )
        for result in results:
            result.sent = self.submission(result)
        self.senders = {one.sent.id: one.sent for one in results if one.sent}
        if not gradebook:
            _name_copies(results, seed, {Learner(one.name, (one.id,)): "" for one in self.senders.values()})
        groups = sum(map(gradebook.may_be_group, self.senders.values())) if gradebook else 0
        self.in_groups = 2 * groups >= len(self.senders)
        self.loose = {one.sent.id for one in results if one.sent and not one.download}

    def confirms(self, result: Result, sent: Submission) -> bool:
        """Whether the workbook or the gradebook bears out the name in the file's name."""
        if result.issued_to and same_name(result.issued_to.name, sent.name):
            return True
        return any(self.book.bears(one, sent.name) for one in self.book.senders(sent)) if self.book else False

    def submission(self, result: Result) -> Submission | None:
        """Canvas's shape of name also arises by chance, above all in what someone called the download itself."""
        found = list(submissions_in(PurePosixPath(result.file).parts))
        for sent in found:
            if sent.system is System.MOODLE or sent.anonymous or self.confirms(result, sent):
                return sent
            is_download = sent.entry == PurePosixPath(result.download).name
            if sent is found[-1] and not is_download and not canvas.may_be_chance(sent, zipped=bool(result.download)):
                return sent
        return None

    def owners(self, book: Gradebook, result: Result) -> Sequence[Person]:
        sent, issued = result.sent, result.issued_to
        issued_row = book.find(issued) if issued else None
        if not sent:
            in_path = book.named_in(_own_parts(result))
            if issued_row and (issued_row in in_path or not in_path):
                return [issued_row]
            return list(in_path) if len(in_path) == 1 else []
        rows, named = book.senders(sent), book.named(sent.name)
        if sent.system is book.system and not sent.has_pseudonym:
            if not book.may_be_group(sent):
                return rows
            # The name is not that row's. It may be a group's, or the file may have been named by hand.
            return rows if result.download or len(self.loose) > 1 or issued_row in rows else []
        if issued and issued_row and (sent.anonymous or same_name(issued.name, sent.name) or issued_row in named):
            return rows or [issued_row]
        return rows or (list(named) if len(named) == 1 else [])

    def is_theirs(self, result: Result, issued: Learner) -> bool:
        sent = result.sent
        if self.book and result.owners:
            row = self.book.find(issued)
            if row is None:
                alike = ({*issued.ids} & {*one.ids} or self.book.bears(one, issued.name) for one in result.owners)
                return bool(sent and self.book.is_blind(sent)) or any(alike)
            # Canvas does not list a group's members, but none of them hands in under their own name.
            in_group = (
                sent and self.book.may_be_group(sent) and self.in_groups and self.book.own_id(row) not in self.senders
            )
            return row in result.owners or bool(in_group)
        if not sent or sent.anonymous or sent.id in issued.ids:
            return True
        # A name will do, unless the ID belongs to someone else of that name.
        namesakes = (self.senders[one] for one in issued.ids if one in self.senders)
        return same_name(issued.name, sent.name) and not any(same_name(issued.name, one.name) for one in namesakes)

    def has_anothers_number(self, result: Result) -> bool:
        """For a numbered copy whose owner was not found."""
        listed = {self.numbers[one] for one in result.owners if one in self.numbers}
        return bool(listed and result.issue and result.issue.copy and number_of(result.issue.copy) not in listed)

    def submitter(self, result: Result, sent: Submission, own_copy: Learner | None) -> Learner:
        if self.book and self.book.group(sent):
            return Learner(sent.name, (f"group {sent.id}".strip(),))
        if sent.anonymous or (self.book and self.book.is_blind(sent)):
            return Learner(sent.name if sent.system is System.CANVAS else f"{sent.name} {sent.id}", (sent.id,))
        row = next((one for one in result.owners if self.book and self.book.has_name(one)), None)
        known = row or own_copy or Learner(sent.name)
        return Learner(known.name, tuple(dict.fromkeys(filter(None, (sent.id, *known.ids)))))


def _unmask(results: Sequence[Result]) -> None:
    """An anonymous sender in Canvas is one learner, known only by their copies. Some of those may be borrowed."""
    by_sender = defaultdict(list)
    for one in results:
        if one.sent and one.sent.has_pseudonym:
            by_sender[one.sent.id].append(one)
    claims = {sender: {row for one in own for row in one.owners} for sender, own in by_sender.items()}
    claimed = Counter(row for rows in claims.values() for row in rows)
    settled = {sender: {row for row in rows if claimed[row] == 1} or rows for sender, rows in claims.items()}
    taken = Counter(row for rows in settled.values() if len(rows) == 1 for row in rows)
    for sender, rows in settled.items():
        for one in by_sender[sender]:
            one.owners = tuple(rows) if len(rows) == 1 else ()
            if len(rows) > 1 or any(taken[row] > 1 for row in rows):
                one.doubts.append("This anonymous learner's copies do not show which one learner they are.")


def identify_submitters(results: Sequence[Result], gradebook: Gradebook | None, seed: int | None) -> None:
    """Finds each hand-in's sender and rows, and doubts a copy that is not the sender's."""
    identifier, own_copies = _Identifier(results, gradebook, seed), {}
    for result in results:
        result.owners = tuple(identifier.owners(gradebook, result)) if gradebook else ()
    _unmask(results)
    for result in results:
        issued, sent = result.issued_to, result.sent
        if not identifier.is_theirs(result, issued) if issued else identifier.has_anothers_number(result):
            result.doubts.append(_NOT_THEIRS)
        elif issued and sent:
            own_copies[sent.name, sent.id] = issued
    for result in results:
        if sent := result.sent:
            result.submitter = identifier.submitter(result, sent, own_copies.get((sent.name, sent.id)))
        elif gradebook and result.owners and result.owners[0] in gradebook.named_in(_own_parts(result)):
            result.submitter = Learner(result.owners[0].name, result.owners[0].ids)


def flag_shared_copies(results: Sequence[Result]) -> None:
    by_copy = defaultdict(list)
    for result in results:
        if result.issue and result.issue.personal:
            owner = result.issued_to.key if result.issued_to else result.issue.copy
            by_copy[owner, result.lab, result.issue.seed].append(result)
    for shared in by_copy.values():
        if len({one.submitter.key if one.submitter else one.file for one in shared}) > 1:
            for one in shared:
                one.class_doubts.append("This copy was issued to one learner, and was handed in more than once.")
