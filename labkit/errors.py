"""The errors that labkit raises on purpose."""


class LabkitError(Exception):
    """Bad usage or input. The message names the place and the remedy."""


class InvalidValueError(LabkitError, ValueError):
    """A number that the course's rulings do not allow."""


class WorkbookError(LabkitError):
    """A file that cannot be read as a labkit workbook."""


class DefinitionError(LabkitError):
    """A fault in a lab's definition."""
