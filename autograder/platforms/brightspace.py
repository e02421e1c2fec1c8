"""Reads the names in Brightspace's download.

An attempt is a folder `<user id>-<assignment id> - <name> - <time>`, or a file with that name and
` - <file>` after it. The time is spelt as the instructor's account shows it, without its colon.
"""

import contextlib
import functools
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from autograder.course.typed import day_comes_first, read_moment
from autograder.gradebook.people import grouped
from autograder.platforms.owner import Attempt, Owner

INDEX = "index.html"  # Brightspace's list of the attempts, with the students' comments
# The match is lazy, so that nothing in the student's own file name can pass for the prefix.
_IN_PART = r"(?:(?! - ).)"
ENTRY = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.+?) ?- (?P<time>"
    rf"(?P<date>(?={_IN_PART}*?(?<!\d)20\d\d(?!\d))\D{{0,20}}\d+\D{{1,20}}\d{_IN_PART}*?)\s"
    rf"(?P<hour>\d\d?)(?:[:_.]|\s?h\s?)?(?P<minute>\d\d)(?P<half>(?:(?! - )\D){{0,8}}?))"
    r"(?:\.zip| - (?P<file>.+))?"
)


def owners(entries: Sequence[Path]) -> list[tuple[Path, Owner]]:
    """Find the owner of each entry, or none if this is not Brightspace's download."""
    entries = [entry for entry in entries if entry.name != INDEX]
    found = {entry: match for entry in entries if (match := ENTRY.fullmatch(entry.name))}
    if 2 * len(found) <= len(entries):
        return []
    day_first = day_comes_first(match["date"] for match in found.values())
    names = grouped((match["id"], match["name"].split(" - ")) for match in found.values())
    owned = []
    for entry, match in found.items():
        # A group's name comes with that of the member who handed in, who may change.
        first, *others = names[match["id"]]
        name = " - ".join(part for part in first if all(part in other for other in others))
        owner = Owner(
            "brightspace",
            match["id"],
            name or match["name"],
            match["file"] or "",
            {"assignment": match["assignment"]},
            attempt=_attempt(match, day_first),
        )
        owned.append((entry, owner))
    return owned


def _attempt(match: re.Match[str], day_first: bool | None) -> Attempt:
    hour, half = int(match["hour"]), re.sub(r"(?i)([ap])\.?\s?m\.?", r"\1m", match["half"])
    # Reading a date in words is slow, so one hour stands for all others. Only 12 has its own rule.
    base = 12 if hour == 12 else 1
    start = _clock(f"{match['date']} {base:02}:07 {half}", day_first)
    # This fails where a word was taken for a zone, or the figures were not taken for the time.
    if start and not start.tzinfo and (start.hour % 12, start.minute) == (base % 12, 7):
        with contextlib.suppress(ValueError):
            clock = start.replace(hour=start.hour - base + hour, minute=int(match["minute"]))
            return Attempt(match["time"], clock)
    return Attempt(match["time"])


@functools.cache
def _clock(text: str, day_first: bool | None) -> datetime | None:
    with contextlib.suppress(ValueError):
        return read_moment(text, day_first)
    return None
