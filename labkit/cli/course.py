"""The commands that make a course and prove it: build, verify, list and init."""

import json
from dataclasses import replace
from pathlib import Path

import click

from labkit.cli.shared import ANY_PATH, FILE, FOLDER, Progress, Refusal, force_option, json_option, notice


@click.command()
@click.argument("labs", nargs=-1, metavar="[LAB]...")
@click.option(
    "--out", type=FOLDER, default="output", show_default=True, help="Where to write learner/ and instructor/."
)
@click.option("--course", "course_file", type=FILE, help="A course file from labkit init.")
@click.option("--seed", type=int, help="Draw new numbers that still teach each lesson.")
@click.option("--roster", type=FILE, help="A class list: each learner gets a folder and numbers of their own.")
@click.option("--graded", is_flag=True, help="Leave out the checks, and all that holds an answer.")
@force_option
def build(
    labs: tuple[str, ...],
    out: Path,
    course_file: Path | None,
    seed: int | None,
    roster: Path | None,
    graded: bool,
    force: bool,
) -> None:
    """Write the workbooks and handouts, verified.

    \b
    labkit build
    labkit build harm-table --seed 7
    labkit build --course course.toml --roster class.csv --graded
    """
    from labkit.jobs import build as job
    from labkit.jobs.course_file import read_course
    from labkit.jobs.roster import read_roster

    course, learners = read_course(course_file), read_roster(roster) if roster else []
    if seed is not None:
        course = replace(course, seed=seed)
    if course_file and (learners or course.seed is not None):
        notice("Variants redraw the numbers in each table, and keep the single values that the course file changed.")
    order = job.Order(course, out, labs, learners, graded, force)
    built = job.build(order, Progress("Built {done:,} of {total:,} learners"))
    if built.removed:
        notice(
            f"Removed {len(built.removed):,} untouched files that an earlier build wrote, such as {built.removed[0]}."
        )
    for path in built.strays:
        notice(f"Left {path}, which is from an earlier build and has been changed. Check it before you hand out.")
    shown = [path for path in built.files if not learners or path.parent.name == "instructor"]
    click.echo("\n".join(map(str, sorted(shown))))
    if learners:
        click.echo(f"{out / 'learner'}: a folder for each of {len(learners):,} learners")
    notice(f"Verified {sum(path.suffix == '.xlsx' for path in built.files):,} workbooks. Hand out {out / 'learner'}.")


@click.command()
@click.argument("paths", nargs=-1, type=ANY_PATH, metavar="[PATH]...")
@click.option("--libreoffice", is_flag=True, help="Repeat the check through a forced recalculation in LibreOffice.")
@json_option
def verify(paths: tuple[Path, ...], libreoffice: bool, as_json: bool) -> None:
    """Check that the formulas give the library's numbers.

    Takes workbooks or folders; by default, output. Exits 1 on a difference.

    \b
    labkit verify
    labkit verify output/instructor/harm-table-worked.xlsx --libreoffice
    """
    from labkit.jobs import verify_files as job

    files, progress, reports = (
        job.find_workbooks(paths or [Path("output")]),
        Progress("Verified {done:,} of {total:,}"),
        [],
    )
    for file in files:
        reports.append(job.verify_file(file))
        if len(files) > 20:
            progress(len(reports), len(files))
    if libreoffice:
        notice("Recalculating in LibreOffice, once for each probe…")
        job.repeat_in_libreoffice(reports)
    errors, differs = [one.error for one in reports if one.error], any(one.differences for one in reports)
    if as_json:
        click.echo(
            json.dumps(
                {"ok": not (errors or differs), "files": [one.as_json() for one in reports]}, indent=2, default=str
            )
        )
    else:
        for report in reports:
            if not report.error:
                click.echo(report)
    if errors:
        raise Refusal("\n".join(errors))
    raise SystemExit(int(differs))


@click.command("list")
def list_labs() -> None:
    """List the labs, in teaching order."""
    from labkit.labs import NAMES, find_lab

    for lab in map(find_lab, NAMES):
        click.echo(f"{lab.name:<16}{'core' if lab.core else 'optional':<10}{lab.minutes:>2} min  {lab.purpose}")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), default="course.toml")
def init(file: Path) -> None:
    """Write a commented course file to edit; by default, course.toml."""
    from labkit.jobs.course_file import starter_course

    if file.exists():
        raise Refusal(f"{file} already exists. Name another file, or move that one away.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(starter_course(), encoding="utf-8")
    click.echo(file)
    notice(f'Edit it, then run: labkit build --course "{file}"')
