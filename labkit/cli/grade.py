"""The grade command."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labkit.cli.shared import ANY_PATH, FILE, FOLDER, Progress, Refusal, encoding_option, force_option, notice

if TYPE_CHECKING:
    from labkit.grade.run import Graded


def _share(text: str) -> float:
    from labkit.tables.text import to_rate

    rate = to_rate(text)
    if rate is None or not 0 <= rate <= 1 or (rate == 1 and "%" not in text):
        raise click.BadParameter(f"{text!r} is not a share of the mark, such as 10%.")
    return rate


@click.command()
@click.argument("paths", nargs=-1, required=True, type=ANY_PATH, metavar="PATH...")
@click.option("--course", "course_file", type=FILE, help="The course file that the workbooks were built from.")
@click.option("--out", type=FOLDER, default="output", show_default=True, help="Where to write the reports.")
@click.option("--gradebook", type=FILE, help="A gradebook export, of which to write a filled copy.")
@click.option("--column", metavar="TITLE", help="The gradebook's column that gets each learner's total.")
@click.option("--id-column", metavar="COL", help="Its column of IDs, unless it is Canvas's or Moodle's in English.")
@click.option(
    "--out-of", type=click.FloatRange(0, 1e6, min_open=True), metavar="N", help="Scale marks to this maximum."
)
@encoding_option
@click.option("--update", is_flag=True, help="Replace the marks there that labkit gave in earlier runs into --out.")
@click.option("--overwrite", is_flag=True, help="Replace any mark there, but never an excused or locked one.")
@click.option("--labs", metavar="A,B", help="The labs that make up the total.")
@click.option("--late", type=_share, metavar="10%", help="Take this share off a late hand-in, for each day if known.")
@click.option("--missing", type=click.Choice(["zero"]), help="Count a lab that was not handed in as zero.")
@force_option
def grade(
    paths: tuple[Path, ...],
    course_file: Path | None,
    out: Path,
    gradebook: Path | None,
    column: str | None,
    id_column: str | None,
    out_of: float | None,
    encoding: str | None,
    update: bool,
    overwrite: bool,
    labs: str | None,
    late: float | None,
    missing: str | None,
    force: bool,
) -> None:
    """Mark hand-ins: workbooks, folders, or a Canvas or Moodle zip.

    Enter what needs a person in marking.xlsx, and run the same command again.

    \b
    labkit grade hand-ins
    labkit grade submissions.zip --gradebook export.csv --out marks
    labkit grade submissions.zip --gradebook export.csv --late 10% --missing zero
    """
    from labkit.course.file import read_course
    from labkit.grade import run
    from labkit.grade.gradebook import Filling
    from labkit.lms.systems import read_gradebook
    from labkit.numbers.bounds import load_scipy_quickly
    from labkit.spelling import plain_text

    about_it = {
        "column": column,
        "id-column": id_column,
        "out-of": out_of,
        "encoding": encoding,
        "overwrite": overwrite,
        "update": update,
    }
    if not gradebook and (given := next((name for name, value in about_it.items() if value), None)):
        raise Refusal(f"--{given} is about the gradebook. Give --gradebook too.")
    load_scipy_quickly()
    course = read_course(course_file)
    names = (labs or "").lower().replace(",", " ").split()  # PowerShell may pass A,B as "A B".
    for name in names:
        course.lab(name)
    book = read_gradebook(gradebook, id_column, column, encoding) if gradebook else None
    for note in book.export.notes if book else ():
        notice(note)
    filling = Filling(column, overwrite, update, out_of)
    batch = run.Batch(paths, out, course, course_file, book, filling, names, late, missing == "zero", force)
    graded = run.grade(batch, Progress("Marked {done:,} of {total:,}"))
    click.echo("\n".join(map(plain_text, _report(graded, out))))


def _report(graded: "Graded", out: Path) -> Iterator[str]:
    from labkit.grade import run
    from labkit.grade.marking_file import MARKING
    from labkit.grade.reports import FEEDBACK
    from labkit.grade.results import Status

    results, counts = graded.results, Counter(result.status for result in graded.results)
    yield from (f"{one.status}: {one.file}: {' '.join(one.reasons)}" for one in results if one.is_troubled)
    yield from graded.notes
    said = (status for status in Status if counts[status] or status is not Status.SUPERSEDED)
    yield ", ".join(f"{counts[status]:,} {status}" for status in said) + "."
    if late := sum(one.late and not one.superseded for one in results):
        yield f"{late:,} late{'' if any(one.penalty_rate for one in results) else ', with no penalty: see --late'}."
    yield f"Wrote {out / run.GRADES}, {out / run.SUMMARY}, {out / MARKING} and the pages in {out / FEEDBACK}."
    if filled := graded.filled:
        yield f"Wrote {out / run.GRADEBOOK}, with {filled.marks:,} mark{'s' * (filled.marks != 1)}, to import."
    yield from (f"Wrote {out / name}, to upload as feedback. It holds the right answers." for name in graded.returns)
    if counts[Status.NEEDS_REVIEW]:
        yield f"Next, fill in {out / MARKING}, and run this command again."
