"""The hidden formulas behind the choices, the sentences and the chart."""

from labkit.labs.common import beaten_by, winner
from labkit.model.fields import Working
from labkit.numbers.walk import USUAL_DEFAULT


def workings(emails: int, rows: int) -> list[Working]:
    precision, recall = ("p_ranked", ">"), ("r_ranked", ">")
    beats = "(p_ranked>=@p_ranked)*(r_ranked>=@r_ranked)*((p_ranked>@p_ranked)+(r_ranked>@r_ranked))"
    columns = {
        "ranked": "IF(COUNT(@walk_precision,@walk_recall)=2,1,0)",
        "p_ranked": "IF(@ranked=1,@walk_precision,-1)",
        "r_ranked": "IF(@ranked=1,@walk_recall,-1)",
        "rises": "@ranked*SUMPRODUCT(ranked*(walk_threshold>@walk_threshold)*(p_ranked<@p_ranked))",
        "beaten": f"IF(@ranked*SUMPRODUCT({beats})>0,1,0)",
        "beaten_rank": beaten_by(("walk_threshold", "<"), among="beaten"),
        "rewrite_rank": beaten_by(precision, recall, ("walk_threshold", ">"), among="ranked"),
        "route_rank": beaten_by(recall, precision, ("walk_threshold", "<"), among="ranked"),
        "default_rank": "IF(@walk_acted=default_acted,0,1)",
    }
    cells = {
        "acted_now": "SUM(acts)",
        "caught_now": "SUMPRODUCT(acts,labels)",
        "default_acted": f"SUMPRODUCT(--(scores>={USUAL_DEFAULT}))",
        "default_twin": winner("walk_threshold", "default_rank"),
    }
    for score in ("f1", "fbeta"):
        columns[f"{score}_known"] = f"COUNT(@walk_{score})"
        columns[f"{score}_ranked"] = f"IF(@{score}_known=1,ROUND(@walk_{score},9),-1)"
        columns[f"{score}_rank"] = beaten_by((f"{score}_ranked", ">"), ("walk_threshold", ">"), among=f"{score}_known")
        cells[f"{score}_pick"] = winner("walk_threshold", f"{score}_rank")
    for use in ("rewrite", "route"):
        cells |= {f"{use}_{count}": winner(f"beta_{count}", f"{use}_rank") for count in ("caught", "wrong", "missed")}
    squared = (
        "(rewrite_caught*route_wrong-route_caught*rewrite_wrong)/("
        "route_caught*rewrite_missed-rewrite_caught*route_missed)"
    )
    cells["crossover"] = f'IFERROR(IF({squared}>0,SQRT({squared}),"undefined"),"undefined")'
    return [
        Working("email_number", "Email", [str(row + 1) for row in range(emails)], emails),
        Working("delay_score", "Score of a delay", "@scores*@labels", emails),
        Working("other_score", "Score of another email", "@scores*(1-@labels)", emails),
        Working("threshold_line", "Threshold", "threshold", emails),
        *(Working(name, name, formula, rows) for name, formula in columns.items()),
        *(Working(name, name, formula) for name, formula in cells.items()),
    ]
