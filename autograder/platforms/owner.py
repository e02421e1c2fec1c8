"""The student to whom an entry of an LMS's download belongs, as its name gives them."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Attempt:
    """One handing-in. Where an LMS gives only the latest work, all entries share the empty one."""

    text: str = ""  # its time, as the entry's name spells it
    clock: datetime | None = None  # that time with no zone, or None if it cannot be read


@dataclass(frozen=True)
class Owner:
    platform: str
    id: str  # the LMS's own; empty for Moodle's default team
    name: str
    file: str | None  # the student's own name for it; empty for a folder, None if it is not work
    details: dict[str, str] = field(default_factory=dict)  # what the export needs besides
    login: str = ""  # where the download has one, it is the student's id in the results
    attempt: Attempt = Attempt()
    flags: tuple[str, ...] = ()
