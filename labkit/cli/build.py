"""The build command."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labkit.cli.course import course_option
from labkit.cli.shared import FILE, FOLDER, Progress, Refusal, encoding_option, force_option, notice

if TYPE_CHECKING:
    from labkit.build.run import Built

_MOST_STRAYS_SHOWN = 10


@click.command()
@click.argument("labs", nargs=-1, metavar="[LAB]...")
@click.option(
    "--out", type=FOLDER, default="output", show_default=True, help="Where to write learner/ and instructor/."
)
@course_option
@click.option("--seed", type=int, help="Draw new numbers that still teach each lesson.")
@click.option(
    "--roster",
    "roster_file",
    type=FILE,
    help="A gradebook export or class list: each learner gets numbers of their own, in one zip.",
)
@click.option("--id-column", metavar="COL", help="The class list's column of IDs, if its headings are not English.")
@encoding_option
@click.option("--graded", is_flag=True, help="Leave out the checks, and all that holds an answer.")
@force_option
def build(
    labs: tuple[str, ...],
    out: Path,
    course_file: Path | None,
    seed: int | None,
    roster_file: Path | None,
    id_column: str | None,
    encoding: str | None,
    graded: bool,
    force: bool,
) -> None:
    """Write the workbooks and handouts, verified.

    \b
    labkit build
    labkit build harm-table --seed 7
    labkit build --course course.toml --roster class.csv --graded
    """
    from labkit.build import run as job
    from labkit.course.file import read_course
    from labkit.course.roster import open_roster
    from labkit.numbers.bounds import load_scipy_quickly

    if (encoding or id_column) and not roster_file:
        raise Refusal("--encoding and --id-column say how to read a class list. Give --roster too.")
    load_scipy_quickly()
    course = read_course(course_file)
    roster = open_roster(roster_file, encoding=encoding, id_column=id_column) if roster_file else None
    for note in roster.export.notes if roster else ():
        notice(note)
    if seed is not None:
        course = replace(course, seed=seed, seed_from_option=True)
    if course_file and (roster or course.seed is not None):
        notice("Variants redraw the numbers in each table, and keep the single values that the course file changed.")
    if graded and roster and course.seed is None:
        notice("With no seed, a learner who has labkit can build their own variant with its checks: see labkit init.")
    built = job.build(
        job.Order(course, out, labs, graded, force), roster, Progress("Built {done:,} of {total:,} learners")
    )
    shown = [path for path in built.files if not roster or path.parent.name == "instructor"]
    click.echo("\n".join(map(str, sorted(shown))))
    if roster:
        click.echo(f"{out / 'learner'}: a folder for each of {len(roster.learners):,} learners, which names them")
    _say_what_next(built, out, labs)


def _say_what_next(built: "Built", out: Path, only: tuple[str, ...]) -> None:
    if built.removed:
        notice(
            f"Removed {len(built.removed):,} untouched files that an earlier build wrote, such as {built.removed[0]}."
        )
    for path in built.strays[:_MOST_STRAYS_SHOWN]:
        notice(f"Left {path}, which this build did not write.")
    if len(built.strays) > _MOST_STRAYS_SHOWN:
        notice(f"Left {len(built.strays) - _MOST_STRAYS_SHOWN:,} more such files.")
    notice(f"Verified {sum(path.suffix == '.xlsx' for path in built.files):,} workbooks.")
    if built.route:
        notice("\n".join([*[f"The zip holds only {', '.join(only)}."] * bool(only), *built.route.steps(out)]))
    else:
        notice(
            f"Check what was left before learners get {out / 'learner'}."
            if built.strays
            else f"Hand out {out / 'learner'}."
        )
