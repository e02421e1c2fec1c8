"""Reads the names in Canvas's download, and makes those of its feedback zip."""

import re
from collections.abc import Sequence

from autograder.platforms.owner import Owner

# The matches are lazy, so that nothing in the student's own file name can pass for the prefix.
# Canvas keeps combining marks in a name, which `\w` does not match.
_ENTRY = re.compile(
    r"(?:(?!(?:LATE_)?anon_)(?P<name>[\w\x80-\U0010ffff]*?)_)??(?:(?P<late>LATE|late)_)?"
    r"(?P<id>\d{1,20}|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_QUIZ_ENTRY = re.compile(
    r"(?P<name>(?:(?!_\d+_\d+_)[-\w])*?)(?P<id>\d{1,20})"
    r"_(?P<quiz>question)_\d+_(?P<attachment>\d{1,20})_(?P<file>.+)"
)
_RESUBMITTED = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.py$)")


def owners(names: Sequence[str], source: str) -> dict[str, Owner]:
    """Find the owner of each file that Canvas named, or none if this is not Canvas's download.

    `source` is the name of the zip or the folder that they came in.
    """
    found = {n: m for n in names if (m := _QUIZ_ENTRY.fullmatch(n) or _ENTRY.fullmatch(n))}
    users = {match["id"] for match in found.values()}
    attachments = [match["attachment"] for match in found.values() if match["attachment"]]
    is_quiz = all(match.re is _QUIZ_ENTRY for match in found.values())
    is_named = is_quiz or re.search(r"submissions.*\.zip$", source)
    # Names such as hw_1_1001_x.py or ann_2026_03_hw.py fit too, but their numbers repeat.
    if (
        2 * len(found) < len(names)
        or (len(users) == 1 < len(found) and not is_named)
        or (len(attachments) > 1 and 2 * len(set(attachments)) <= len(attachments))
    ):
        return {}
    return {name: _owner(match) for name, match in found.items()}


def _owner(match: re.Match[str]) -> Owner:
    details = {key: "yes" for key in ("late", "quiz") if match.groupdict().get(key)}
    if match["attachment"]:
        details["attachment"] = match["attachment"]
    # Canvas turns a second helpers.py into helpers-1.py, which nothing could import.
    file = _RESUBMITTED.sub("", match["file"] or match["page"])
    return Owner("canvas", match["id"], match["name"] or "", file, details)


def feedback_path(name: str, user: str, attachment: str) -> str:
    """Name a page. Canvas takes its first two numbers for the user and their file."""
    letters = "".join(filter(str.isalpha, name)).lower()[:60] or "student"
    return "_".join(filter(None, (letters, user, attachment, "feedback.html")))
