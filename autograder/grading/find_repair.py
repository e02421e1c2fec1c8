"""Decides whether a wrong answer is searched for a repair, and on which checks."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from autograder.checks.conversation import read_reply
from autograder.course.errors import CannotConfine, GraderFault, ProcessLost
from autograder.feedback.attempt import Attempt
from autograder.feedback.repair.candidates import with_library
from autograder.feedback.repair.carry_over import with_repairs
from autograder.feedback.repair.slips import Repair
from autograder.grading.repair import Search
from autograder.grading.runner import Runner
from autograder.grading.scheme import HiddenScheme, PublicScheme
from autograder.grading.suite import Suite
from autograder.grading.trials import Exhausted, OutOfTime, Trials
from autograder.sandbox.budget import Budget
from autograder.worker import protocol

# These are far more than the counts of trials need, unless each call is slow, as with a plot in it.
SECONDS, SUBMISSION_SECONDS = 20, 100
_SEEDS = 4
_FEW_CALLS, _SMALL_NUMBER = 8, 100


def find_repair(
    attempt: Attempt, scheme: PublicScheme, runner: Runner, limit: Budget, marked: Iterable[Attempt]
) -> Repair | None:
    """Search in `runner`'s worker, which is replaced first: it must have seen no graded input.

    `marked` holds the attempts at all of the exercise's parts.
    """
    function, exercise = attempt.function, attempt.exercise
    spec = exercise.spec.functions.get(function)
    is_beyond = any(failure.ended_worker or failure.breaks_rule for failure in attempt.failures)
    if attempt.is_sound or attempt.is_doubtful or is_beyond or spec is None or spec.once:
        return None
    if attempt.has_large_calls:
        return None
    suites: list[Callable[[], Suite]] = [lambda: scheme.public]
    known = partial(scheme.known, function)
    if isinstance(scheme, HiddenScheme):
        if not scheme.has_ungraded(function):
            return None
        suites = [partial(scheme.ungraded, function, number) for number in range(_SEEDS)]
        known = partial(scheme.known, function, graded=False)
    program = attempt.with_repaired_helpers or with_library(exercise, attempt.reading.program)
    runner.close()
    lost = dict(runner.lost)
    trials = Trials(runner, function, program, attempt.stand_ins, limit)
    try:
        if isinstance(scheme, HiddenScheme) and _is_guessable(function, scheme):
            return None
        search = Search(attempt, trials, suites, known)
        if not isinstance(scheme, HiddenScheme):
            return search.run()
        in_others = partial(_in_right_parts, attempt, search, trials, scheme)
        if not (in_helper := in_others(attempt.misshapen)):
            return search.run() or in_others(attempt.partners)
        # The helper's other callers may rely on its shape. An edit of this part is then better.
        callers = (one for one in marked if {*attempt.misshapen} & {*one.reading.uses})
        with contextlib.suppress(Exhausted):
            if any(
                _spoils(in_helper, one, trials, scheme) for one in callers if one is not attempt
            ):
                own = search.run()
                return own if own and own.slips == 1 else in_helper
        return in_helper
    except (ProcessLost, CannotConfine, OutOfTime):
        raise
    except (Exhausted, GraderFault):  # the reference fails on another seed, so nothing is proved
        return None
    finally:
        runner.close()
        runner.lost = lost  # what was too slow for a trial did run when it was marked


def _in_right_parts(
    attempt: Attempt, search: Search, trials: Trials, scheme: HiddenScheme, others: Sequence[str]
) -> Repair | None:
    """Search right parts that this one runs. Their checks do not see all that it needs."""
    program = trials.program
    for other in filter(scheme.has_ungraded, () if attempt.is_stub else others):
        ways = search.run_in(other)
        right = dict.fromkeys((*scheme.siblings(attempt.function), *others))
        for name in filter(scheme.has_ungraded, right if ways else ()):
            its, suite = trials.of_other(name), scheme.ungraded(name)
            # What is right must stay so.
            if name == other or its.passes(suite, program.answering(name)):
                ways = [way for way in ways if its.passes(suite, way[-1][1].answering(name))]
        if ways:
            return Repair(program, ways)
    return None


def _spoils(repair: Repair, caller: Attempt, trials: Trials, scheme: HiddenScheme) -> bool:
    """Say whether a repair makes another part fail a check that it passes now."""
    if not (caller.share and scheme.has_ungraded(caller.function)):
        return False
    its, suite = trials.of_other(caller.function), scheme.ungraded(caller.function)
    program = with_library(caller.exercise, caller.reading.program)
    runs = (its.outcomes(suite, each) or {} for each in (program, with_repairs(program, [repair])))
    before, after = ({name for name, outcome in run.items() if outcome.is_clean} for run in runs)
    return not before <= after


def _is_guessable(function: str, scheme: HiddenScheme) -> bool:
    """Say whether the checks make a few calls, each with fixed inputs and a small integer result.

    Among thousands of edits, some then pass by luck.
    """
    steps = [step for check in scheme.suite.checks[function] for step in check.baseline]
    results = (read_reply(reply)[0] for _, reply in steps if reply[:1] == protocol.VALUE)
    are_small = (type(result) in (int, bool) and abs(result) < _SMALL_NUMBER for result in results)
    if len(steps) >= _FEW_CALLS or not all(are_small):
        return False
    others = scheme.ungraded(function).checks[function]
    return steps == [step for check in others for step in check.baseline]
