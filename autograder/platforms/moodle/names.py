"""The names in Moodle's zips."""

import re
import unicodedata
from collections.abc import Sequence

from autograder.platforms.owner import Owner
from autograder.submission.folder import safe_id

# Lazy, so that nothing in the student's own file name can pass for the prefix.
_ENTRY = re.compile(r"(.*?)(?:_(\d{1,18}))?_assignsubmission_[a-z0-9]+(?:_(.*))?", re.DOTALL)
_CLEANED_AWAY = re.compile(r"""&?amp;|[&<>"`|':\\/*?_\s]""")


def owners(names: Sequence[str]) -> dict[str, Owner]:
    """For those of a folder's entries that Moodle named.

    The number is a participant's id or a group's: only the worksheet can tell which.
    """
    found = {name: match for name in names if (match := _ENTRY.fullmatch(name))}
    return {name: Owner("moodle", m[2] or "", m[1], m[3] or "") for name, m in found.items()}


def group_key(name: str) -> str:
    """Equal for a group's name in the worksheet and what is left of it in a file's name."""
    return _CLEANED_AWAY.sub("", unicodedata.normalize("NFKC", name)).casefold()


def feedback_path(name: str, number: str) -> str:
    """Moodle splits this at underscores, and older sites need the one at the end."""
    plain = " ".join(safe_id(name).replace("_", " ").split()).lstrip(".~ ") or "Participant"
    return f"{plain}_{number}_assignsubmission_file_/feedback.html"
