"""Reads the names in Moodle's download, and makes those of its feedback zip."""

import re
import unicodedata
from collections.abc import Sequence

from autograder.platforms.owner import Owner
from autograder.submission.folder import safe_id

# The match is lazy, so that nothing in the student's own file name can pass for the prefix.
_ENTRY = re.compile(r"(.*?)(?:_(\d{1,18}))?_assignsubmission_[a-z0-9]+(?:_(.*))?", re.DOTALL)
_CLEANED_AWAY = re.compile(r"""&?amp;|[&<>"`|':\\/*?_\s]""")


def owners(names: Sequence[str]) -> dict[str, Owner]:
    """Find the owner of each entry that Moodle named.

    The number is a participant's id or a group's: only the worksheet can tell which.
    """
    found = {name: match for name in names if (match := _ENTRY.fullmatch(name))}
    return {name: Owner("moodle", m[2] or "", m[1], m[3] or "") for name, m in found.items()}


def group_key(name: str) -> str:
    """Reduce a group's name to what is left of it in a file's name."""
    return _CLEANED_AWAY.sub("", unicodedata.normalize("NFKC", name)).casefold()


def feedback_path(name: str, number: str) -> str:
    """Name a page. Moodle splits the path at underscores, and older sites need the last one."""
    plain = " ".join(safe_id(name).replace("_", " ").split()).lstrip(".~ ") or "Participant"
    return f"{plain}_{number}_assignsubmission_file_/feedback.html"
