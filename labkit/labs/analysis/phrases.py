"""The analysis's verdicts, which its workbook and the command say alike."""

from labkit.model.words import Phrases
from labkit.numbers.gates import Verdict


class Outcome(Phrases):
    """What a record type's decision can be, beyond a `Verdict`."""

    CONFIRMED = "confirmed"
    UNCONFIRMED = "not confirmed"
    RETESTED = "tested again"
    OTHER_LIMITS = "other limits"


class Mark(Phrases):
    NONE = "none"
    CHOSEN = "Chosen"
    CLOSEST = "Closest"
    WHAT_IF = "What-if"
    BEST = "Least harm"
    ONLY_NEAREST = "Nearest to passing"
    WITHIN_ERROR = "The gap in harm is within sampling error"
    BEYOND_ERROR = "The gap in harm is beyond sampling error"
    NOT_COMPARED = "Run labkit analyze with these weights to judge the gap"


class Option(Phrases):
    AGREED = "The decision's threshold"
    OTHER_LIMITS = "What-if: the limits typed above"
    TRIED = "What-if: your threshold"
    USUAL = "The usual 0.5"
    REVIEW = "Review everything"
    UNGATED = "not put through the gates"


class Measure(Phrases):
    HARM = "Harm, as a share of review's"
    RISK = "Risk"
    MISS_RATE = "Miss rate"
    WORKLOAD = "Workload"
    ACCURACY = "Accuracy"


_NONE_QUALIFIES = "No threshold qualifies: "
_WHAT_IF = "What-if, not an approval: "
REASONS: dict[str, str] = {
    Verdict.PASSES: "Approved: the least harm within every limit.",
    Outcome.CONFIRMED: "Approved, and confirmed on the test file.",
    Outcome.UNCONFIRMED: "Not confirmed on the test file: {@confirm_verdict}.",
    Verdict.NO_LIMIT: "Nothing is approved until an owner sets a limit.",
    Verdict.NO_BETTER_THAN_REVIEW: _NONE_QUALIFIES + "no better than review. Those within the limits do at least as "
    "much harm as leaving every case to people.",
    Verdict.OVER_CAPACITY: _NONE_QUALIFIES + "each one within the limits is over capacity.",
    Verdict.OVER_LIMIT: _NONE_QUALIFIES + "each one tried is over the limit, so more cases alone are unlikely to help.",
    Verdict.NOT_ENOUGH_EVIDENCE: _NONE_QUALIFIES + "not enough evidence. Gather a larger fresh sample: it takes "
    "{fewest_checks:n} checked {checked_unit} with no errors at all, and many times that at a rate near the limit.",
    Outcome.RETESTED: _WHAT_IF + "the test file did not confirm the first choice, so it cannot confirm a second. "
    "This one needs a fresh test file.",
    Outcome.OTHER_LIMITS: _WHAT_IF + "a limit is not the one fixed before the results. The alternatives below show "
    "what it would give. Put the limit back, or try it on a fresh sample.",
}
_IN_DOUBT: dict[str, str] = {
    Verdict.PASSES: "Check before signing: within every limit, but there are doubts.",
    Outcome.CONFIRMED: "Check before signing: confirmed on the test file, but there are doubts.",
}
CLOSE_RIVAL = "On these cases another model passes too, with a harm within sampling error of this one's."
REWEIGHED = "This was not approved at the weights first given; they were changed after the results. "
WORSE_ON_TEST = "The test file had more errors than the first file's bound allows. Go by the test file's figures. "
SYNTHETIC = "These cases are synthetic."
BASIS = "The threshold was chosen on these cases."
TESTED_BASIS = (
    "On the test file its errors were {@confirm_errors:n} in {@confirm_checked:n}, with a bound of "
    "{@confirm_bound:.2%}, and its harm was {@confirm_harm:n} against {@confirm_review:n} for leaving all to people."
)
HARM_PLACES = {10: 4, 1e4: 2, 1e11: 0}
"""The decimals to which the page to sign gives a harm under each size. A larger one is to the million."""


def reasons(*, in_doubt: bool) -> dict[str, str]:
    return REASONS | _IN_DOUBT if in_doubt else REASONS


def checked_unit(*, is_action: bool) -> str:
    return "yeses" if is_action else "real yeses"
