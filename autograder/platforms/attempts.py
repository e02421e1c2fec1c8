"""Chooses which of a student's attempts is graded, and gives it its time."""

import contextlib
import dataclasses
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, tzinfo

from autograder.course.errors import GraderFault, UserError
from autograder.course.typed import read_moment, readings
from autograder.feedback.reports.wording import some_of
from autograder.platforms.owner import Attempt
from autograder.submission.files import read_files
from autograder.submission.folder import flagged
from autograder.submission.work import Upload

# Blackboard calls Arabia's and Bangladesh's zones as others call the Atlantic's and Britain's.
_ALSO_MEANS = {"AST": timedelta(hours=3), "BST": timedelta(hours=6)}


def last_attempt(uploads: Mapping[Attempt, Upload], zone: tzinfo) -> Upload:
    """Return the last attempt that holds code. Attempts are never mixed."""
    if len(uploads) == 1:
        return _with_time(*next(iter(uploads.items())), zone)
    clocks = {attempt: attempt.clock for attempt in uploads if attempt.clock}
    if unread := [attempt for attempt in uploads if attempt not in clocks]:
        raise UserError(
            f"It cannot be told which attempt of {uploads[unread[0]].student} is the last, because "
            f"`{unread[0].text}` is not one certain time. Set your account in the LMS to English, "
            "with the month as a word, and download the class again."
        )
    order = sorted(clocks, key=clocks.__getitem__, reverse=True)
    code = {attempt: _code_in(uploads[attempt]) for attempt in order}
    chosen = next((attempt for attempt in order if code[attempt] != set()), order[0])
    upload = uploads[chosen]
    if chosen != order[0]:
        flag = f"The last attempt holds no code that can be read, so that of {chosen.text} counts."
        upload = flagged(upload, flag, *uploads[order[0]].flags)
    if left := sorted(set().union(*filter(None, code.values())) - (code[chosen] or set())):
        names = some_of([f"`{name}`" for name in left], 5)
        upload = flagged(upload, f"Only in earlier attempts, and so not graded: {names}.")
    return _with_time(chosen, upload, zone)


def _code_in(upload: Upload) -> set[str] | None:
    """Name an attempt's code. None is for a damaged download, which must withhold the grade."""
    try:
        return set(read_files(upload.paths).contents)
    except GraderFault:
        return None


def _with_time(attempt: Attempt, upload: Upload, zone: tzinfo) -> Upload:
    """Read an attempt's time by the course's clocks, unless the download names another zone."""
    if not attempt.text:
        return upload
    unknown = f"The time is unknown: `{attempt.text}`"
    if attempt.clock is None:
        return flagged(upload, f"{unknown} is not one certain time.")
    origin = upload.origin | {"clock": attempt.clock.isoformat()}
    upload, named = dataclasses.replace(upload, origin=origin), origin.get("zone")
    if named in ("UTC", "GMT"):
        return dataclasses.replace(upload, submitted_at=attempt.clock.replace(tzinfo=UTC))
    times = [time for time in readings(attempt.clock, zone) if not named or _is_in(time, named)]
    if not times:
        why = f"is in {named}, which is not" if named else "does not exist in"
        return flagged(upload, f"{unknown} {why} the course's `timezone`, {zone}.")
    if len(times) > 1:
        upload = flagged(upload, f"The clocks repeat `{attempt.text}`. The earlier one was taken.")
    return dataclasses.replace(upload, submitted_at=times[0].astimezone(UTC))


def _is_in(time: datetime, abbreviation: str) -> bool:
    """Whether an abbreviation, such as CET or MEZ, can mean the zone that a time is in."""
    if abbreviation == time.tzname() or (abbreviation, time.utcoffset()) in _ALSO_MEANS.items():
        return True
    with contextlib.suppress(ValueError):
        return read_moment(f"2026-01-01 12:00 {abbreviation}").utcoffset() == time.utcoffset()
    return False
