"""The words that the action table's formulas give."""

from labkit.model.words import Phrases


class Column(Phrases):
    """The heading of each entry, which it is named after."""

    ACTION = "Action"
    RECORD_TYPE = "Record type"
    KIND = "Kind"
    WRONG_YES = "What a wrong yes does"
    WRONG_NO = "What a wrong no does"
    METRIC = "Metric"
    YES_WEIGHT = "Wrong yes weight"
    NO_WEIGHT = "Wrong no weight"
    SEVERE_MEANS = "What counts as severe"
    SEVERE_LIMIT = "Severe limit"
    ERROR_LIMIT = "Error limit"
    OWNER = "Owner"
    SAMPLE = "Sample"
    CAPACITY = "Capacity"
    LIMIT_AGREED = "Limits agreed on"
    THRESHOLD = "Threshold"
    CASES = "Cases in all"
    CHECKED = "Cases checked"
    ERRORS = "Errors"
    SEVERE_ERRORS = "Severe errors"
    SAID_YES = "Times it said yes"
    EVIDENCE_GATHERED = "Gathered on"


class Group(Phrases):
    """The headings over the groups of entries."""

    WORKFLOW = "The action and its mistakes"
    LIMITS = "Limits, agreed first"
    OPTIONAL = "Optional"
    COUNTS = "Optional: counts from a fresh sample"


class State(Phrases):
    """How a status starts. All but the last are named after a `Status`."""

    INCOMPLETE = "Incomplete"
    INVALID = "Invalid"
    NO_ERROR_LIMIT = "No error limit agreed"
    NO_EVIDENCE = "No evidence yet"
    LIMIT_SET_LATE = "Limit set after the results"
    OVER_LIMIT = "Over the limit"
    NOT_ENOUGH_EVIDENCE = "Not enough evidence"
    OVER_CAPACITY = "Over capacity"
    NO_BETTER_THAN_REVIEW = "No better than review"
    READY = "Ready for the owner's sign-off"
    WOULD_PASS = "Real cases like these would pass"


class Say(Phrases):
    PRACTICE = "practice"
    NO_THRESHOLD = "none"
    UNKNOWN = "unknown"
    YESES = "yeses"
    REAL_YESES = "real yeses"
    MOVED = "a cell was cut and pasted, or holds an error. Undo that"
    IN_DOUBT = "Check before signing: within the limits, but see its flags on the sheet Result"
    STATUS = "Status"
    CHOSEN = "chosen"
    KEEP_A_PERSON = "Keep a person on it"
    AUTOMATE = "Automate it anyway"
    RAISE_THE_LIMIT = "Raise the limit"


class Basis(Phrases):
    """Where a row's figures came from, for the page to sign."""

    WALKED = "The threshold was chosen on these cases, and its bounds allow for that."
    COUNTED = "The counts were typed in, and are taken to be fresh: gathered after the threshold was fixed."
    PRACTICE = "They are synthetic, and show nothing about any real system."
