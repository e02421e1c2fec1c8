"""Marks a near miss as a teacher would: a fixed share comes off for each slip."""

import math

from autograder.course.result import PartResult
from autograder.feedback.attempt import Attempt
from autograder.feedback.repair.slips import Repair
from autograder.feedback.reports.wording import counted, points


def give_credit(
    part: PartResult, attempt: Attempt, repair: Repair | None, credits: dict[str, float | None]
) -> None:
    """Raise a part's score to what its slips leave, if that is more than its checks earn.

    `credits` holds each known mistake's own credit, in per cent.
    """
    cost = attempt.exercise.slip_cost
    if cost is None or attempt.is_sound or (attempt.is_stub and not repair):
        return
    if any(item.is_slow for item in attempt.outcomes.values()):
        return
    if any(not item.failure and item.share < 1 for item in attempt.outcomes.values()) and (
        not repair or repair.mistake
    ):
        return  # nothing shows that mending the slip would also bring a full sliding score
    mistake = attempt.diagnosis or (repair and repair.mistake)
    counts = [len(attempt.situations)] if attempt.situations else []
    if 0 < attempt.pass_alone == len(attempt.failures) and not attempt.changed:
        counts.append(1)
    # A value that is missing is one slip. A wrong one may stand for work that was never written.
    if attempt.passes_beside and all(f.error for f in attempt.failures) and not attempt.changed:
        counts.append(1)
    if repair:
        counts.append(repair.slips)
    if attempt.diagnosis:
        counts = [1 + (attempt.diagnosis.behaviour.changed < attempt.behaviour.changed)]
    if not counts:
        return
    slips, own = min(counts), credits.get(mistake.id) if mistake else None
    if own is None:
        percent, why = (
            100 - cost * slips,
            f"less {cost:g}% for {'each of ' * (slips > 1)}{counted(slips, 'slip')}",
        )
    else:
        percent, why = own - cost * (slips - 1), f"of which this mistake keeps {own:g}%"
        why += f", less {cost:g}% for another slip" * (slips > 1)
    score = math.floor(part.max_score * percent + 1e-9) / 100
    if score > part.score:
        whole = f"{points(part.max_score)} point{'s' * (part.max_score != 1)}"
        part.arithmetic = (
            f"{whole}, {why}: {points(score)}. The checks alone would give {points(part.score)}."
        )
        part.score = score
