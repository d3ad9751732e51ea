"""The analyze command."""

import gc
import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labkit.cli.shared import FILE, Progress, Refusal, encoding_option, force_option, json_option, notice
from labkit.errors import InvalidValueError
from labkit.numbers.gates import Limits
from labkit.numbers.harm import USUAL_WEIGHTS, Costs
from labkit.tables.text import to_rate

if TYPE_CHECKING:
    from labkit.numbers.choice import Terms

_COLUMNS = ("score", "label", "by", "severe", "positive", "predicted", "amount")
MOST_THRESHOLDS, MOST_MODELS = 200, 8
_SURELY_A_SLIP = 0.1
_OWN_CANDIDATES = "The candidates were given by hand: the bounds hold only if that was before any look at the results."


def _number(low: float, high: float, wanted: str) -> Callable[[str], float]:
    def parse(text: str) -> float:
        value = to_rate(str(text))
        if value is None or not low <= value <= high or (high > 1 and ("%" in str(text) or "," in str(text))):
            raise click.BadParameter(f"{text!r} is not {wanted}.")
        return round(value, 12)

    return parse


def _thresholds(text: str) -> list[float]:
    if re.fullmatch(r"0,\d+(,0,\d+)*", text):
        raise click.BadParameter(f"{text!r} may have decimal commas. Write each threshold with a point, as in 0.9,0.8.")
    cuts = []
    for part in text.split(","):
        size = to_rate(part.strip().removeprefix("-"))
        if size is None or not math.isfinite(size) or size > 1e12:
            raise click.BadParameter(f"{part!r} is not a number. Separate thresholds with commas, as in 0.9,0.8.")
        cuts.append(-size if part.strip().startswith("-") else size)
    return cuts


WEIGHT = _number(0, 1e9, "a weight from 0 to 1000000000, such as 2.5")
SHARE = _number(0, 1, "a share, such as 0.2 or 20%")
LIMIT = _number(1e-7, 0.999999, "a rate above 0 and below 1, such as 0.01 or 1%")


def _check_limits(thresholds: Sequence[float], models: int) -> None:
    """What a workbook can hold."""
    if models > MOST_MODELS:
        raise Refusal(f"--score: compare at most {MOST_MODELS} models at once.")
    if len(set(thresholds)) > MOST_THRESHOLDS:
        raise Refusal(f"--thresholds: give at most {MOST_THRESHOLDS}.")
    for cut in thresholds:
        if float(f"{cut:.15g}") != cut:
            raise Refusal(f"--thresholds: {cut!r} has more digits than a spreadsheet keeps. Round it to 15.")


def _terms(options: dict[str, Any]) -> "Terms":
    from labkit.numbers.choice import Terms

    weights = {name: options[name] for usual in USUAL_WEIGHTS.values() for name in usual}
    try:
        costs = Costs.from_weights(options["kind"], weights, options["reviewer_miss"])
    except InvalidValueError as error:
        raise Refusal(re.sub(r"\w+_weight|kind", lambda name: f"--{name[0].replace('_', '-')}", str(error))) from error
    limits = Limits(error=options["error_limit"], severe=options["severe_limit"], capacity=options["capacity"])
    if limits.error and limits.severe and limits.severe > limits.error and limits.severe >= _SURELY_A_SLIP:
        raise Refusal(
            f"--severe-limit {limits.severe:g} means {100 * limits.severe:g}%, which is looser than the limit on all "
            f"errors. For a percentage, write {limits.severe:g}%."
        )
    return Terms(costs, limits, options["thresholds"] or ())


@click.command()
@click.argument("file", type=FILE, required=False)
@click.option("--example", is_flag=True, help="Use 1,000 built-in synthetic decisions in place of FILE.")
@click.option(
    "--score",
    metavar="COL",
    multiple=True,
    help="The column of scores, unless obvious. Repeat to compare models.",
)
@click.option("--label", metavar="COL", help="The column of true labels, if it is not obvious.")
@click.option("--positive", metavar="VALUE", help="The label that is a real yes.")
@click.option("--predicted", metavar="COL", help="The column of predicted classes, when the score is their confidence.")
@click.option("--amount", metavar="COL", help="The column of amounts; an error costs its weight times its amount.")
@click.option("--by", metavar="COL", help="The column of record types; each gets its own threshold.")
@click.option("--severe", metavar="COL", help="The column that flags cases where an error would be severe.")
@click.option(
    "--kind",
    type=click.Choice(["action", "safety-net"], case_sensitive=False),
    help="Does a yes change something (the default), or alert a person?",
)
@click.option("--thresholds", type=_thresholds, metavar="LIST", help="The candidates, as in 0.9,0.8.")
@click.option("--wrong-weight", type=WEIGHT, metavar="X", help="An action's harm per wrong yes.  [default: 100]")
@click.option("--review-weight", type=WEIGHT, metavar="X", help="An action's cost per review.  [default: 1]")
@click.option("--miss-weight", type=WEIGHT, metavar="X", help="A safety net's harm per miss.  [default: 20]")
@click.option(
    "--false-alarm-weight", type=WEIGHT, metavar="X", help="A safety net's cost per false alarm.  [default: 1]"
)
@click.option(
    "--reviewer-miss", type=SHARE, default="0", metavar="X", help="The share of errors that reviewers let through."
)
@click.option(
    "--error-limit", type=LIMIT, metavar="X", help="The most errors per yes, or misses per real yes, as in 1%."
)
@click.option("--severe-limit", type=LIMIT, metavar="X", help="The same for severe errors. Needs --severe.")
@click.option(
    "--capacity", type=click.IntRange(0, 10**9), metavar="N", help="The cases of each type that people can take."
)
@click.option("--test", type=FILE, help="A second file, on which to confirm the chosen threshold.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="The workbook.  [default: output/NAME-analysis.xlsx]"
)
@encoding_option
@json_option
@force_option
def analyze(file: Path | None, example: bool, test: Path | None, out: Path | None, **options: Any) -> None:
    """Turn scored data into a threshold that you can defend.

    Reads CSV, TSV, xlsx, Parquet or JSON Lines, writes a live workbook, and prints the decision.

    \b
    labkit analyze --example --error-limit 2%
    labkit analyze scores.csv --by type --error-limit 1% --test holdout.csv
    labkit analyze scores.parquet --score svm --score forest --error-limit 5%
    """
    if example == bool(file):
        raise Refusal("Give either a FILE of scores, or --example.")
    has_severe = example or options["severe"] is not None
    if options["severe_limit"] is not None and not has_severe:
        raise Refusal("--severe-limit needs --severe, to name the column that flags severe cases.")
    if example and (named := [name for name in _COLUMNS if options[name] not in (None, ())]):
        raise Refusal(f"--example has no columns to name. Leave out --{named[0]}.")

    # Nearly all that follows lives until the end, so looking for cycles would only cost a twentieth of the time.
    gc.disable()
    for at_the_end in (gc.enable, gc.freeze):  # Last first, so that nothing is collected once it is enabled.
        click.get_current_context().call_on_close(at_the_end)

    from labkit.analyze.example import example as example_cases
    from labkit.analyze.loading import loading_the_rest
    from labkit.numbers.analysis import analyse, refuse_predicted_net
    from labkit.spelling import plain_text
    from labkit.tables.formats import stem
    from labkit.tables.scores import Columns, read_scores

    out = out or Path("output", f"{stem(file) if file else 'example'}-analysis.xlsx")
    if out.suffix != ".xlsx" or any(one and out.exists() and one.samefile(out) for one in (file, test)):
        raise Refusal(f"--out {out} must end in .xlsx, and must not be a file of scores. Choose another name.")
    terms, encoding = _terms(options), options["encoding"]
    _check_limits(terms.thresholds, len(options["score"]))
    if options["predicted"] is not None:
        refuse_predicted_net(terms.costs.kind)
    with loading_the_rest():
        progress, columns = Progress("Read {share:.0%} of the file"), Columns(*(options[name] for name in _COLUMNS))
        scored = read_scores(file, columns, progress, encoding=encoding) if file else example_cases()
        tested = read_scores(test, scored.columns, progress, encoding=encoding) if test else None

    from labkit.analyze import report
    from labkit.analyze import run as job
    from labkit.labs.analysis.inputs import inputs_of

    if terms.limits.tightest:
        job.refuse_own_answers(scored, named=bool(options["label"]))
    files = {path: one for path, one in ((file, scored), (test, tested)) if path and one}
    doubts = job.doubts_of(files, approving=bool(terms.limits.tightest))
    fresh = job.sample_of(job.as_the_first(tested, scored), has_severe=has_severe) if tested else None
    analysis = analyse(job.sample_of(scored, has_severe=has_severe), terms, fresh)
    analysis = replace(analysis, notes=[*doubts, *analysis.notes])
    for note in (
        *(note for one in files.values() for note in one.notes),
        *(analysis.notes if options["as_json"] else ()),
    ):
        notice(note)
    name = plain_text(file.name) if file else "the example"
    notes = [_OWN_CANDIDATES] * bool(terms.thresholds)
    if test and analysis.groups[0].test_verdict:
        notes.insert(0, f"The test file is {plain_text(test.name)}.")
    source = " ".join([f"{len(scored.positive):,} cases from {name}, with {scored.description}.", *notes])
    given = inputs_of(analysis, source, has_severe=has_severe, synthetic=example)
    job.check_harm(given)
    job.write(given, out, force=options["force"])
    if options["as_json"]:
        click.echo(json.dumps(report.as_json(analysis, given, out), indent=2))
    else:
        click.echo("\n".join(report.as_lines(analysis, given, out)))
