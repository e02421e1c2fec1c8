"""The student to whom an entry of an LMS's download belongs, as its name gives them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Owner:
    platform: str
    id: str  # the LMS's own; empty for Moodle's default team
    name: str
    file: str  # the student's own name for the entry; empty for a folder
    details: dict[str, str] = field(default_factory=dict)  # what the export needs besides
