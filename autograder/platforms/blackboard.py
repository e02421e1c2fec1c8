"""Reads the names in Blackboard's download.

An attempt is `<title>_<username>_attempt_<time>.txt`, which is Blackboard's record of it, and a
`<title>_<username>_attempt_<time>_<file>` for each file.
"""

import contextlib
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from autograder.platforms.owner import Attempt, Owner
from autograder.submission.files import enclosing_folders
from autograder.submission.timestamp import exchange_file

# The match is lazy, so that nothing in the student's own file name can pass for the prefix.
_ENTRY = re.compile(
    r"(?P<who>.+?_.+?)_(?P<word>[^\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_PERSON = re.compile(r"(.*?) ?\(([^()]+)\)")
_ZONE = re.compile(r"\d:\d\d:\d\d\b.*\s([A-Z]{3,5}|GMT[+-][\d:]+)$")
_NO_USERNAME = "No record in the download gives this id as a username. It may be a group's name."


def owners(entries: Sequence[Path]) -> list[tuple[Path, Owner]]:
    """Find the owner of each entry, or none if this is not Blackboard's download."""
    found = {e: m for e in entries if (m := _ENTRY.fullmatch(e.name))}
    found = {e: m for e, m in found.items() if "_assignsubmission_" not in m["who"]}
    records = {(m["who"], m["time"]): _record(e) for e, m in found.items() if not m["file"]}
    # The word is translated, so in another language only the records show that it is Blackboard.
    if 2 * len(found) <= len(entries) or not (
        any(name for name, _, _ in records.values())
        or all(match["word"] == "attempt" for match in found.values())
    ):
        return []
    # Titles and usernames may both hold underscores, so the records say where a title ends.
    titles, names, usernames = {}, {}, set()
    for (who, _), (name, title, _) in records.items():
        if (person := _PERSON.fullmatch(name)) and who.endswith(f"_{person[2]}"):
            name, title = person[1], who.removesuffix(f"_{person[2]}")
            usernames.add(who)
        if who.startswith(f"{title}_"):
            titles[who] = title
        names[who] = name
    common = _common_start([match["who"] for match in found.values()])
    known, owned = sorted({*titles.values()}, key=len, reverse=True), []
    for entry, match in found.items():
        who, time = match["who"], match["time"]
        title = titles.get(who) or next((t for t in known if who.startswith(f"{t}_")), common)
        if not title:
            return []
        login, details = who.removeprefix(f"{title}_"), {"assignment": title}
        if zone := _ZONE.search(records.get((who, time), ("", "", ""))[2]):
            details["zone"] = zone[1]
        sure = who in usernames or (who not in names and (known or who.count("_") == 1))
        flags = () if sure else (_NO_USERNAME,)
        name, file = names.get(who, ""), match["file"]
        owner = Owner("blackboard", login, name, file, details, login, _attempt(time), flags)
        owned.append((entry, owner))
    return owned


def _common_start(names: Sequence[str]) -> str:
    """Return what all the names start with, up to an underscore."""
    parts = [tuple(name.split("_")) for name in names]
    return "_".join(parts[0][: enclosing_folders(parts)])


def _record(path: Path) -> tuple[str, str, str]:
    """Read the name, the title and the time. They are found by position, as labels are translated.

    The student's own text comes further down.
    """
    lines = (exchange_file(path) or b"").decode("utf-8-sig", "replace").splitlines()
    values = [re.sub(r"^[^:：]*[:：]?", "", line).strip() for line in lines if line.strip()]
    name, title, time, *_ = *values, "", "", ""
    return name, title, time


def _attempt(time: str) -> Attempt:
    with contextlib.suppress(ValueError):
        return Attempt(time, datetime.strptime(time, "%Y-%m-%d-%H-%M-%S"))
    return Attempt(time)
