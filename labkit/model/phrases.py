"""The words that every lab shares."""

from labkit.model.words import Phrases


class Word(Phrases):
    UNDEFINED = "undefined"
    YES = "Yes"
    NO = "No"
    NONE = "None of them"


class Check(Phrases):
    """What stands beside a task."""

    TO_DO = "To do"
    CORRECT = "Correct"
    HOLDS = "Correct for these inputs"
    HELD_AT_START = "Correct at the starting inputs"
    HINT = "Hint: "
    BELOW = "see below"
    WAITING = "Fix the input first"
    LOST = "A cell was lost, as by cut and paste. Undo (Ctrl+Z), and copy instead."
    NO_FORMULA = "That is typed in. Write a formula: start with =, and point at cells."
    PEEKS = "That reads the answer from our checks. Work it out from the inputs."
    UNKNOWN_NAME = "Letters such as k and n stand for cells: click those. Check the spelling too."
    QUOTED = "Quotation marks turn a number into text. Take them off."
    EARLIER = 'Get "{label}" right first.'
    TRUE_IS_SKIPPED = '"{label}" holds TRUE and FALSE, which SUM skips. Make them 1 and 0.'
    TYPED = "Still the answer for the starting inputs. Point at cells; type no numbers."
    SLID = "The first row is right. Did a reference slide as you filled down? Pin it with $."
    TIMES_100 = "That is 100 times too much. The cell adds the % itself."
    ROUNDED = "Do not round: the cell only shows fewer digits."
    BROKEN = "The formula gives an error or a word where a number belongs."
    MOVED = "True now, but it is marked at the starting inputs."
    GUESS_NOTED = "Noted. Come back when you have the numbers."
    GUESS_HELD = "Noted. Your prediction held."
    GUESS_FAILED = "Noted. The starting numbers say otherwise: what surprised you?"
    PROSE_NOTED = "Noted. A person reads this one."
    PROGRESS = "{correct} of {total} correct for these inputs"
    NOT_YET = "The result appears once you have the answers."


class Help(Phrases):
    """The drop-down under a step."""

    OFFER = "Stuck? Pick help in the grey cell."
    NUDGE = "1 A nudge"
    EXAMPLE = "2 An example"
    FORMULA = "3 The formula"
    ELSEWHERE = "On other cells: {example}"
    NO_EXAMPLE = "Start with =, click each cell that you need, and join them with + - * or /."
    TYPE = "In {cell}, type {formula}"
    FILL_DOWN = "In {cell}, type {formula} and copy it to the cells below."


class Testing(Phrases):
    """The tests to try, under a sheet's title."""

    MARK = "► "
    FIRST = "A formula can be right by luck, so run the tests once ({total} in all). First, {edit}."
    PASSED = "Test {number} of {total} is set, and your formulas pass."
    FAILED = 'Test {number} of {total} is set, and "{label}" does not pass it: read its check, and fix it first.'
    HALF_SET = "Test {number} of {total} is not yet set."
    OVER = "That was the last test."
    NEXT = "Next, {edit}."
    LAST = "To finish, {edit}. This line will then offer the tests again; once is enough."
    SET = 'set {cell} ("{label}") to {value}'
    PUT_BACK = 'put {cell} ("{label}") back to {value}'
    CLEAR = 'empty {cell} ("{label}")'
    ON_SHEET = 'on the sheet "{sheet}", {edit}'


class Guard(Phrases):
    """The line under a sheet's title."""

    SOUND = "Inputs OK"
    UNSOUND = "Fix an input: "
    MOVED = "Changed: "
    MUST_BE = '"{label}" must be {wanted}'
    BLANK = "(blank)"
    OR_BLANK = "{wanted}, or blank"
    FILLED_IN = "filled in"
    KEEP_ROWS = 'a row was added to the "{label}" table, or taken out. Undo (Ctrl+Z)'
    LOST = "an input's cell was lost, as by cut and paste. Undo (Ctrl+Z)"
    FAULT = "{fault}."
    FAULT_ON_SHEET = "{fault} (sheet {sheet})."
    STARTED = '{cell} ("{label}") on the sheet "{sheet}" started at {value}. Put it back before you hand in.'


class Wanted(Phrases):
    """What an input must be."""

    OPTION = "one of: {options}"
    BINARY = "1 or 0"
    TEXT = "text of up to {high} characters"
    MOMENT = "a date and time"
    DAY = "a date"
    WHOLE = "a whole number"
    RATE = "a percentage"
    NUMBER = "a number"
    AT_LEAST = "{kind}, {low} or more"
    BETWEEN = "{kind} from {low} to {high}"


class Frame(Phrases):
    """What surrounds a lesson on its sheets."""

    INPUT = "Input: change it"
    ANSWER = "Yours to fill in"
    RESULT = "Worked out for you"
    CHECK = "Check"
    OPTIONAL = "{title} (optional)"
    FURTHER = "Going further: {title}"
    NEXT = 'Next: the sheet "{sheet}".'
    CORE_ENDS = 'Now open the next workbook, or go further on the sheet "{sheet}".'
    MINUTES = "About {minutes} minutes."
    WORKED = "Worked edition."
    COURSE = "Course: {course}."
    LEARNER = "For {name}."
    COPY = "Copy {number}."
    PAGE = "Page {page} of {pages}"
    REFUSED = "That does not fit here"
    PICK = "Pick from the list."
    MUST_BE = "This must be {wanted}."
    NO_SIGN = "Type the number alone: the cell adds the % sign."
    DEFAULT_COURSE = "Choosing a metric and a threshold"
    WORKINGS = "The sheets need these cells. Please leave them."


class Questions(Phrases):
    """What an instructor's own questions, and skipped tasks, bring to a lab."""

    SHEET = "Questions"
    TITLE = "Questions from your instructor"
    STEP = "Answer each one"
    HINT = "Read the question again, and try another option."
    SKIPPED = "This step is worked out for you. Read it, and go on."
