"""The hidden formulas behind the choices and sentences, and the rules on the inputs."""

from labkit import Verdict
from labkit.labs import common
from labkit.labs.common import beaten_by, winner
from labkit.labs.harm_table.answers import Inputs
from labkit.model.fields import Working
from labkit.model.lab import Rule


def workings(given: Inputs) -> list[Working]:
    rows, candidates = len(given.setting), len(given.setting) + len(given.extra_setting)
    passes = f'"{Verdict.PASSES}"'
    parts = {"wrong_part": "wrong_weight*@wrong", "review_part": "review_weight*@reviewed"}
    missed = {f"miss_{name}": formula for name, formula in parts.items()}
    missed["let_through_part"] = "wrong_weight*reviewer_miss*@errors_in_review"
    columns = {
        "harm_rounded": "ROUND(@harm,9)",
        "harm_rank": beaten_by(("harm_rounded", "<"), ("automated", "<")),
        "automation_rank": beaten_by(("automated", ">")),
        "miss_rounded": "ROUND(@harm_with_misses,9)",
        "miss_rank": beaten_by(("miss_rounded", "<"), ("automated", "<")),
    }
    gated = {
        "qualifies": f"IF(AND(@error_gate={passes},@severe_gate={passes}),1,0)",
        "gate_rounded": "ROUND(@gate_harm,9)",
        "ship_rank": beaten_by(("gate_rounded", "<"), ("gate_automated", "<"), among="qualifies"),
    }
    cells = {
        "lowest_harm": "MIN(harm)",
        "most_automated": winner("setting", "automation_rank"),
        "automated_harm": winner("harm", "automation_rank"),
        "review_all": "review_weight*decisions",
        "tips": "IF(ISNUMBER(break_even),IF(break_even>0,1,0),0)",
        "lighter": "IF(automated[0]>automated[1],setting[0],setting[1])",
        "heavier": "IF(automated[0]>automated[1],setting[1],setting[0])",
        "miss_winner": winner("setting", "miss_rank"),
        "gap_now": "ROUND(harm_with_misses[0]-harm_with_misses[1],6)",
        "gap_before": "ROUND(harm[0]-harm[1],6)",
        "gap_slope": "wrong_weight*(wrong[0]-wrong[1])",
    }
    return [
        *(Working(name, name, formula, rows, after=["harm"]) for name, formula in parts.items()),
        *(Working(name, name, formula, rows, after=["harm_with_misses"]) for name, formula in missed.items()),
        *(Working(name, name, formula, rows) for name, formula in columns.items()),
        *(Working(name, name, formula, candidates) for name, formula in gated.items()),
        *(Working(name, name, formula) for name, formula in cells.items()),
    ]


def rules(given: Inputs) -> list[Rule]:
    rows = len(given.setting)
    return [
        common.at_most("automated", "decisions", "no setting can automate more decisions than there are"),
        common.at_most("wrong", "automated", "wrong actions cannot outnumber automated ones"),
        common.at_most("extra_automated", "decisions", "no setting can automate more decisions than there are"),
        common.at_most("extra_wrong", "extra_automated", "wrong actions cannot outnumber automated ones"),
        Rule(
            "the model's errors must cover each setting's wrong actions, and the rest must fit among its reviews",
            "SUMPRODUCT((model_errors<wrong)+(model_errors-wrong>decisions-automated))=0",
            lambda g: all(
                0 <= g.model_errors - w <= g.decisions - a for a, w in zip(g.automated, g.wrong, strict=True)
            ),
        ),
        Rule(
            "severe errors cannot outnumber wrong actions",
            f"SUMPRODUCT(--(severe[:{rows}]>wrong))+SUMPRODUCT(--(severe[{rows}:]>extra_wrong))=0",
            lambda g: all(severe <= wrong for severe, wrong in zip(g.severe, g.wrong + g.extra_wrong, strict=True)),
        ),
    ]
