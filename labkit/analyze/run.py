"""`labkit analyze`: from scored cases to a verified workbook and a decision."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from labkit.errors import LabkitError
from labkit.labels import listed
from labkit.labs.analysis import LAB
from labkit.labs.analysis.inputs import Inputs
from labkit.model.cells import Edition
from labkit.model.design import Design
from labkit.numbers.sample import Batch, Sample
from labkit.numbers.sanity import own_answers
from labkit.numbers.soundness import at_usual_cut
from labkit.sheets.stamp import Stamp
from labkit.system.files import delivering
from labkit.tables.roles import names_prediction
from labkit.tables.scores import Scored
from labkit.tables.text import column_key

_MOST_HARM = 1e17


def check_harm(given: Inputs) -> None:
    if max(given.error_weight, 10) * max(given.all_amount, default=0) > _MOST_HARM:
        raise LabkitError("The amounts times their weight are more than a spreadsheet keeps. Give them in millions.")


def refuse_own_answers(scored: Scored, *, named: bool) -> None:
    """No model is always right where it is least sure. Only the user can vouch for such labels, by naming them."""
    for model, scores in scored.models.items():
        ends = own_answers(scores, scored.positive)
        if ends and (names_prediction(scored.columns.label or "") or (at_usual_cut(ends) and not named)):
            raise LabkitError(
                f'The label is a yes exactly where "{model}" is at least {ends[1]:.4g}, as the model\'s own answer is. '
                "Name the column of what really happened, with --label."
            )


def doubts_of(files: Mapping[Path, Scored], *, approving: bool) -> list[str]:
    """What the files' other columns show. Where a threshold could be approved, a sure sign stops the run."""
    for path, scored in files.items() if approving else ():
        for sign in (one for one in scored.signs if one.sure):
            raise LabkitError(f"{path}: {sign.text}")
    return list(dict.fromkeys(sign.text for scored in files.values() for sign in scored.signs))


def as_the_first(tested: Scored, scored: Scored) -> Scored:
    """A position could name another column in the test file."""
    if list(map(column_key, tested.models)) != list(map(column_key, scored.models)):
        raise LabkitError(
            f"The test file's scores are in {listed(list(tested.models))}, but the first file's in "
            f"{listed(list(scored.models))}. Give both files the same columns."
        )
    return replace(tested, models=dict(zip(scored.models, tested.models.values(), strict=True)))


def sample_of(scored: Scored, *, has_severe: bool) -> Sample:
    batch = Batch(scored.models, scored.positive, scored.severe if has_severe else None, scored.amounts)
    return Sample(batch, scored.types, scored.type_codes)


def write(given: Inputs, path: Path, *, force: bool) -> None:
    from labkit.verify.verified import verified_workbook

    with delivering(path.parent, force=force) as delivery:
        delivery.add(path.name, verified_workbook(Design(LAB, given), Stamp(LAB.name, Edition.WORKED, given.stamped)))
