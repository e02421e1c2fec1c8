"""Asks which group counts for those who have changed groups since the last export.

An LMS's lists show today's groups, which need not be those that did the work.
"""

from collections.abc import Sequence

from autograder.course.errors import UserError
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import some_of
from autograder.gradebook.people import Person

KEPT_TEAM = "In another group now, and marked with the one that they had before"


def require_choice(moves: Sequence[tuple[Person, str, str]], teams: str | None) -> None:
    """Refuse to guess. Each move has the old group and the new, and `teams` is "old" or "new"."""
    if moves and teams is None:
        who = [one_line(f"{p.label} from {a or 'none'} to {b or 'none'}") for p, a, b in moves]
        raise UserError(
            f"Some have changed groups since the last export: {some_of(who, 10)}. Give `--teams "
            "old` if they did this work in their old groups, or `--teams new` if those were wrong. "
            "If the groups were only renamed, download the zip and grade again."
        )
