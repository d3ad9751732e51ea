"""What a system says about a file, in the name that it gives the download."""

from dataclasses import dataclass
from enum import StrEnum


class System(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"


@dataclass(frozen=True)
class Submission:
    system: System
    name: str
    """The sender's, or their group's."""
    id: str
    """The system's number for that sender or group, or its pseudonym for them."""
    entry: str
    """The name of the file or folder that says all this."""
    original: str
    """What the learner called the file."""
    upload: int = 0
    """Higher for a later upload; 0 where the system does not say."""
    late: bool = False
    anonymous: bool = False

    @property
    def has_pseudonym(self) -> bool:
        """Then `id` is in no gradebook. Moodle's blind marking keeps the participant's number."""
        return self.anonymous and self.system is System.CANVAS
