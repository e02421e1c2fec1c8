"""Where things lie in the container, and what the export tells the run."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

Visibility = Literal["visible", "after_due_date", "after_published"]

SETTINGS_FILE = "gradescope.json"
COURSE_FOLDER = "course"
DEFAULT_MEMORY_MB = 768
DEFAULT_MINUTES = 10
# The format demands a score and has no word for "not marked". Nobody can earn this one.
NOT_MARKED = -1


class Settings(BaseModel):
    assignment: str
    marks_visible: Visibility = "after_published"
    memory_mb: int | None = None  # default: the container's own limit, where it shows one
    minutes: float = DEFAULT_MINUTES  # the platform's timeout
    extensions: list[tuple[str, datetime]] = []  # a student as the course names them, and until

    @property
    def seconds_to_mark(self) -> float:
        return 0.8 * 60 * self.minutes

    @property
    def seconds_to_live(self) -> int:
        """When the script ends a grader that has not stopped by itself."""
        return int(self.seconds_to_mark) + 30


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def source(self) -> Path:
        return self.root / "source"

    @property
    def course(self) -> Path:
        return self.source / COURSE_FOLDER

    @property
    def submission(self) -> Path:
        return self.root / "submission"

    @property
    def metadata(self) -> Path:
        return self.root / "submission_metadata.json"

    @property
    def results(self) -> Path:
        return self.root / "results" / "results.json"

    @property
    def secrets(self) -> tuple[Path, ...]:
        return self.source, self.submission, self.metadata, self.results.parent

    def settings(self) -> Settings:
        return Settings.model_validate_json((self.source / SETTINGS_FILE).read_bytes())
