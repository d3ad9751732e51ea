"""Whose hand-in it is: from the name that Canvas or Moodle gave the file, and the learner that it was issued to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from labkit.jobs.grade.results import Result
from labkit.sheets.stamp import Learner

_MOODLE = re.compile(r"(?:^|/)([^/]+?)_(\d+)_assignsubmission_(?:file|onlinetext)")
_CANVAS = re.compile(r"(?:^|/)([^/]+?)(?:_LATE|_late)?_(\d+)_(\d+)_(?:[^/]+$|[^/]+\.zip/)")
_DATE = re.compile(r"_20\d\d_\d\d?_\d\d?_|_\d\d?_\d\d?_20\d\d\D")


def submitter(file: str) -> Learner | None:
    match = _MOODLE.search(file)
    if not match and (match := _CANVAS.search(file)):
        # walk_2026_10_05_final.xlsx and lab_1_2_mine.xlsx have the same shape as a download.
        dated = _DATE.search(file, match.start(), match.end(3) + 6)
        if (dated and dated.start() <= match.start(2)) or (len(match[2] + match[3]) < 4 and ".zip/" not in file):
            return None
    return Learner(match[1], (match[2],)) if match else None


def name_letters(name: str) -> str:
    """A name's letters and digits, sorted and without accents: "Ada Ruiz", "Ruiz, Ada" and "ruizada" come out alike."""
    return "".join(sorted(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold()))))


def _same_person(one: Learner, other: Learner) -> bool:
    return bool({*one.ids} & {*other.ids}) or name_letters(one.name) == name_letters(other.name)


def learner_of(result: Result) -> Learner:
    """Whom the mark belongs to. With nothing else to go on, the file's name stands for them."""
    issued, sent = result.issued_to, result.submitter
    if issued and sent and _same_person(issued, sent):
        return Learner(issued.name, tuple(dict.fromkeys(sent.ids + issued.ids)))
    return sent or issued or Learner(PurePosixPath(result.file).stem, (result.file,))


def flag_shared_copies(results: Sequence[Result]) -> None:
    """No reason names another learner or their file, because the learner reads it too."""
    copies = defaultdict(list)
    for result in results:
        if result.issued_to:
            copies[result.issued_to.key, result.lab].append(result)
    for same in copies.values():
        senders = {result.submitter.key if result.submitter else result.file for result in same}
        for result in same:
            if len(senders) > 1:
                result.doubts.append(f"This copy was issued to one learner, and was handed in {len(same)} times.")
            elif result.issued_to and result.submitter and not _same_person(result.issued_to, result.submitter):
                result.doubts.append("This copy was issued to someone other than the learner who handed it in.")
