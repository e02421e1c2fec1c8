"""Marks a part again beside the student's own wrong helpers, once a search has repaired those.

A stand-in stores and returns what the reference does. Right code may rely on what its own helper
stores, such as a mask that is already scaled, and fails beside the stand-in.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from autograder.course.source import owner
from autograder.feedback.attempt import Attempt
from autograder.feedback.repair.candidates import with_library
from autograder.feedback.repair.carry_over import edits_of, own_lines, with_repairs
from autograder.feedback.repair.closeness import is_nearer
from autograder.feedback.repair.slips import Repair
from autograder.feedback.shared_state import shared_attributes
from autograder.grading.runner import Runner
from autograder.grading.suite import Suite
from autograder.sandbox.budget import Budget


def mark_again(
    attempts: dict[str, Attempt],
    repair_of: Callable[[str], Repair | None],
    suite: Suite,
    runner: Runner,
    limit: Budget,
) -> None:
    """Replace each attempt that does better, or tells more, beside its repaired helpers."""
    for part in attempts:
        old = attempts[part]
        if old.passed or not _may_gain(old, suite) or limit.left <= 0:
            continue
        found = ((name, repair_of(name)) for name in _helpers(old, attempts, suite))
        repairs = {name: repair for name, repair in found if repair and not repair.mistake}
        # A slip in a helper that both use is this part's own, too.
        own = own_lines(old.exercise, old.reading.program, part) if repairs else set()
        repairs = {name: each for name, each in repairs.items() if own.isdisjoint(edits_of(each))}
        if not repairs:
            continue
        new = _beside(old, [*repairs.values()], suite, runner, limit)
        # The part may rely on the form of a helper's result, which that one's repair changes.
        same_form = [each for name, each in repairs.items() if _has_right_form(attempts[name])]
        if not new.passed and 0 < len(same_form) < len(repairs):
            fewer = _beside(old, same_form, suite, runner, limit)
            new = fewer if fewer.passed else new
        others = (name for name in attempts if owner(name) in old.reading.program.answers)
        wrong = {name for name in others if not attempts[name].is_sound} - {part}
        is_own = repairs.keys() >= {*wrong, *new.helped_by}  # no other part can be the cause
        is_own &= not any(repair.drops_stored_value for repair in repairs.values())
        is_unclear = old.suspects or shared_attributes(old)
        is_as_near = new.share == old.share and not is_nearer(old.outcomes, new.outcomes)
        is_better = new.share > old.share or (is_unclear and is_as_near)
        may_replace = (new.is_sound or is_own) and not _is_near_miss(old)
        if new.passed or (is_better and may_replace and not repair_of(part)):
            attempts[part] = new
            if new.is_sound:
                _pass_on_blame(attempts, new)


def clearest(attempt: Attempt, repair: Repair | None) -> Attempt:
    """Give the attempt without stand-ins, where one may have caused an error and gained nothing."""
    own, raised = attempt.unhelped, any(failure.error for failure in attempt.failures)
    if own and own.share >= attempt.share and raised and shared_attributes(attempt):
        return attempt if repair or _is_near_miss(attempt) else own
    return attempt


def _has_right_form(attempt: Attempt) -> bool:
    return not any(failure.has_other_form for failure in attempt.failures)


def _is_near_miss(attempt: Attempt) -> bool:
    """Say whether it may keep more points than its checks give, even with no repair."""
    return bool(attempt.diagnosis or attempt.situations or attempt.pass_alone)


def _beside(
    old: Attempt, repairs: list[Repair], suite: Suite, runner: Runner, limit: Budget
) -> Attempt:
    """Run a part's checks with the repairs made. Parts that use one training run share it."""
    part, own = old.function, old.reading.program
    program = with_repairs(with_library(old.exercise, own), repairs)
    program = program._replace(joined=tuple(own.versions().items()))
    if not suite.trains(part):
        runner.close()
    outcomes = suite.held_to_must_call(part, dict(suite.run(part, runner, program, limit)))
    helpers = tuple(sorted({*old.helped_by, *old.suspects}))
    new = Attempt(old.exercise, part, old.reading, outcomes, old.known_mistakes, helpers)
    return replace(new, with_repaired_helpers=program)


def _may_gain(attempt: Attempt, suite: Suite) -> bool:
    """Say whether a failure may be a helper's doing.

    A known mistake is the part's own, unless the helper has stored values for it.
    """
    part, helpers = attempt.function, {*attempt.helped_by, *attempt.suspects}
    if not helpers or any(failure.breaks_rule for failure in attempt.failures):
        return False
    stores = (owner(name) == owner(part) or name in suite.companions(part) for name in helpers)
    return not attempt.diagnosis or any(stores)


def _helpers(attempt: Attempt, attempts: dict[str, Attempt], suite: Suite) -> list[str]:
    """List the wrong parts that an attempt has run, those that its checks use, and theirs."""
    found = [attempt.function]
    for name in found:
        own = attempts[name]
        others = dict.fromkeys((*own.helped_by, *own.suspects, *suite.companions(name)))
        found += [other for other in others if other in attempts and other not in found]
    return found[1:]


def _pass_on_blame(attempts: dict[str, Attempt], cleared: Attempt) -> None:
    """Wherever the cleared part is named as a wrong helper, name its own wrong helpers."""

    def roots(names: Iterable[str], part: str) -> tuple[str, ...]:
        lists = (cleared.helped_by if name == cleared.function else [name] for name in names)
        return tuple(sorted({name for each in lists for name in each} - {part}))

    for part, other in attempts.items():
        if other.unhelped:
            other.unhelped.suspects = roots(other.unhelped.suspects, part)
        if cleared.function in (*other.helped_by, *other.suspects):
            helped_by, suspects = roots(other.helped_by, part), roots(other.suspects, part)
            attempts[part] = replace(other, helped_by=helped_by, suspects=suspects)
