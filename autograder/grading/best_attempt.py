"""Gives a function its best mark: over its readings, and with and without stand-ins."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from autograder.course.errors import GraderFault
from autograder.course.source import owner
from autograder.feedback.attempt import Attempt
from autograder.feedback.repair.closeness import is_nearer
from autograder.feedback.shared_state import lacked_attribute
from autograder.grading.runner import Runner
from autograder.grading.scheme import HiddenScheme, PublicScheme
from autograder.grading.stand_ins import StandIns
from autograder.sandbox.budget import Budget
from autograder.submission.handed_out import is_wrapper
from autograder.submission.work import ExerciseWork, Reading, Readings

# All readings after the first share this many of the exercise's time limits.
_LATER_READINGS = 2
_CIRCLE_ROUNDS = 2
_ROOM_FOR_FILES = 64_000_000


class Attempts:
    """Marks the functions of one exercise for one student, each after those that it calls.

    `limit` is the time that is left for the whole submission.
    """

    def __init__(self, scheme: PublicScheme, runner: Runner, limit: Budget) -> None:
        self.best: dict[str, Attempt] = {}
        self._scheme = scheme
        self._runner = runner
        self._limit = limit
        self._unusable: set[str] = set()
        self._readings: Mapping[str, Readings] = {}
        self._uses: dict[str, set[str]] = {}  # what each part calls, in the readings tried so far
        self._not_begun: Mapping[str, Reading] = {}

    def mark_all(self, work: ExerciseWork) -> None:
        parts, readings = self._scheme.exercise.spec.checked, work.readings
        self._not_begun = work.not_begun
        self._unusable, self._readings = parts.keys() - readings.keys(), readings
        written = [name for name in parts if name in readings]
        for name in written:
            # Training has one try, so all that any of its readings calls is marked before it.
            known = readings[name] if self._scheme.suite.trains(name) else [readings[name].first]
            self._uses[name] = {used for reading in known for used in reading.uses}
        # A function uses all that its helpers use, so this puts each after those that it calls.
        waiting = sorted(written, key=lambda name: len(self._uses[name]))
        order, seen = [], {}
        while waiting:
            ways = self._may_run, self._needs
            free = (n for before in ways for n in waiting if before(n).isdisjoint(waiting))
            name = next(free, waiting[0])
            waiting.remove(name)
            order.append(name)
            self.best[name] = self._best(name, readings[name])
            seen[name] = self._wrong_for(name)
        # Some parts were marked before their helpers were known: in a circle, or where only a
        # later reading calls them.
        for name in order * _CIRCLE_ROUNDS:
            old = self.best[name]
            if self._limit.left > 0 and self._may_gain(old, seen[name], self._wrong_for(name)):
                new = self._best(name, readings[name])
                seen[name] = self._wrong_for(name)
                self.best[name] = new if new.share >= old.share else old

    def _may_gain(self, old: Attempt, seen: set[str], wrong: set[str]) -> bool:
        """Say whether to mark a part again. `seen` were known to be wrong then, and `wrong` now."""
        scheme, part = self._scheme, old.function
        if wrong == seen or scheme.suite.trains(part):
            return False
        if old.timed_out and isinstance(scheme, HiddenScheme):
            # Another run may cost the whole time limit, so a sibling is not reason enough.
            called = self._needs(part) | scheme.reference_calls(part)
            return not called.isdisjoint(wrong ^ seen)
        return not (old.passed and wrong.issuperset(old.helped_by))

    def _wrong_for(self, function: str) -> set[str]:
        """List the other parts that this one may run, and that are known by now to be wrong."""
        together = filter(self._readings.__contains__, self._scheme.suite.companions(function))
        reached = self._may_run(function).union(*map(self._may_run, together))
        return {*filter(self._is_wrong, reached - {function})}

    def _may_run(self, function: str) -> set[str]:
        """List the parts that this one calls or shares a class with, or that its checks call."""
        return self._needs(function).union(self._scheme.siblings(function))

    def _needs(self, function: str) -> set[str]:
        """List the parts to mark before this one. For training, that is all that it may run."""
        is_once = self._scheme.exercise.spec.checked[function].once
        siblings = self._scheme.siblings(function) if is_once else ()
        return {*self._uses[function], *siblings, *self._scheme.suite.companions(function)}

    def _with_companions(self, function: str, reading: Reading) -> tuple[Reading, list[str]]:
        """Add the code of the companions, and list all other parts that may then run."""
        program, reached = reading.program, [*reading.uses, *self._scheme.siblings(function)]
        for name in self._scheme.suite.companions(function):
            other = (
                self.best[name].reading
                if name in self.best
                else next(iter(self._readings.get(name, ())), self._not_begun.get(name))
            )
            reached += [name, *(other.uses if other else ())]
            if other and owner(name) not in program.answers:
                program = program.after(other.program)
        others = [name for name in dict.fromkeys(reached) if name != function]
        return reading if program is reading.program else replace(reading, program=program), others

    def _best(self, function: str, readings: Readings) -> Attempt:
        later = self._limit.share(_LATER_READINGS * self._scheme.suite.seconds(function))
        if self._scheme.exercise.spec.checked[function].once:
            self._runner.close()  # it gets a new worker, since it will get no second try
        tried: list[Attempt] = []
        for reading in readings:
            if tried and later.left <= 0:
                break
            if not _may_follow(reading, tried, self._scheme.suite.trains(function)):
                continue
            self._uses[function].update(reading.uses)
            for attempt in self._attempts(function, reading, later if tried else self._limit):
                if attempt.passed:
                    return attempt
                tried.append(attempt)
        return max(tried, key=lambda attempt: attempt.merit)

    def _attempts(self, function: str, reading: Reading, limit: Budget) -> Iterator[Attempt]:
        """Try a reading with stand-ins for its wrong helpers, and then without.

        The first run also shows which of those helpers it really calls.
        """
        reading, reached = self._with_companions(function, reading)
        wrong = [name for name in reached if self._is_wrong(name)]
        if not wrong:
            yield self._with_partners(self._run(function, reading, limit, [], []), limit)
            return
        names, *fewer = self._may_stand_in(function, reached, wrong)
        first = self._run(function, reading, limit, wrong, names)
        hangs = any(name in self.best and self.best[name].timed_out for name in first.helped_by)
        is_own = not first.helped_by and (first.is_sound or first.timed_out)
        if first.passed or is_own or hangs:
            yield first
            return
        helped = [first]
        for names in () if self._scheme.suite.trains(function) else fewer:
            if first.helped_by and limit.left > 0 and not helped[-1].timed_out:
                helped.append(self._run(function, reading, limit, wrong, names))
                if helped[-1].passed:
                    yield helped[-1]
                    return
        # A caller may make up for its helper's slip, or rely on the form of that helper's result.
        own = self._run(function, reading, limit, [], [])
        if self._relies_on_own_form(own, helped):
            yield own if own.diagnosis else replace(own, suspects=first.helped_by)
            return
        failed = (name for name, outcome in own.outcomes.items() if not outcome.is_clean)
        is_changed = any(own.outcomes[name].steps != first.outcomes[name].steps for name in failed)
        # A helper is not to blame where the checks fail just as they did with the reference.
        called = (*first.suspects, *(first.helped_by if is_changed else ()))
        if is_changed and any(f.error for f in first.failures) and {*wrong} - {*called}:
            # An error may have ended the helped run before it got to the other wrong helpers.
            called += self._run(function, reading, limit, wrong, []).suspects
        own = replace(own, suspects=tuple(name for name in wrong if name in called))
        for attempt in helped:
            if attempt.helped_by and (attempt.share > own.share or not lacked_attribute(attempt)):
                attempt.unhelped = own
                yield attempt
        yield own

    def _with_partners(self, attempt: Attempt, limit: Budget) -> Attempt:
        """Note whether a part may fail only because of what a right one stores or returns."""
        scheme, part = self._scheme, attempt.function
        if attempt.is_sound or attempt.timed_out or scheme.suite.trains(part):
            return attempt
        helpers = [n for n in attempt.reading.uses if n in self.best and self.best[n].is_sound]
        attempt.misshapen = tuple(
            n for n in helpers if scheme.suite.with_other_shapes(n, self.best[n].outcomes.values())
        )
        specs = scheme.exercise.spec.functions
        is_own = attempt.diagnosis and not attempt.misshapen
        breaks_rule = any(failure.breaks_rule for failure in attempt.failures)
        if is_own or breaks_rule or part not in specs or not isinstance(scheme, HiddenScheme):
            return attempt
        together = [name for name in scheme.suite.companions(part) if name in self.best]
        # A helper's checks accept a list, a column or floats, which may not serve its caller.
        used = {*together, *helpers} & specs.keys()
        names = sorted(n for n in used if specs[n].points and not specs[n].once)
        attempt.partners = tuple(n for n in names if n in together and n in scheme.siblings(part))
        if names and limit.left > 0:
            beside = self._run(part, attempt.reading, limit, names, names)
            return replace(attempt, passes_beside=beside.helped_by if beside.passed else ())
        return attempt

    def _relies_on_own_form(self, own: Attempt, helped: list[Attempt]) -> bool:
        """Say whether a caller unpacks a tuple that its helper should not return.

        It then comes nearer with that helper than with a stand-in, whose failures would mislead.
        """
        helpers = (self.best[name] for name in helped[0].helped_by if name in self.best)
        wrong = (f for helper in helpers for f in helper.failures if f.has_other_form)
        return any(isinstance(failure.got, tuple) for failure in wrong) and all(
            not (each.suspects or each.diagnosis) and is_nearer(own.outcomes, each.outcomes)
            for each in helped
        )

    def _is_wrong(self, name: str) -> bool:
        """Say whether a function is missing or fails. A helper of no points is its caller's own."""
        spec = self._scheme.exercise.spec.functions.get(name)
        fails = name in self.best and not self.best[name].is_sound
        return spec is not None and (name in self._unusable or (fails and spec.points > 0))

    def _may_stand_in(self, function: str, reached: list[str], wrong: list[str]) -> list[list[str]]:
        """Choose the functions that `function` honestly depends on, in each way that is tried.

        Those are the ones that its own reference or its checks call, and the ones that the student
        made a real attempt at. Otherwise, wrapping a stub would earn the reference's marks. So
        would a stand-in that trains, one that reads the reference's value of a variable that is
        being marked, or one for a helper that is worth no points. A wrapper that the starter has
        whole is no work of the student's, so it needs the real attempt.
        """
        scheme = self._scheme
        if not isinstance(scheme, HiddenScheme):
            return [[]]
        companions, specs = scheme.suite.companions(function), scheme.exercise.spec.functions
        barred = {name for name, spec in specs.items() if spec.once or not spec.points}
        if function not in specs:
            barred |= {name for name in companions if function in scheme.may_reach(name)}
        called = () if is_wrapper(scheme.exercise, function) else scheme.reference_calls(function)
        names = [
            name
            for name in wrong
            if name not in barred
            if (name in self.best and self.best[name].is_real) or name in called
        ]
        # A right function that needed help itself passes that help on, but only through its calls.
        marked = (self.best[name] for name in reached if name in self.best and name not in barred)
        right = {one.function: one.helped_by for one in marked if one.passed and one.outcomes}
        right = {name: helpers for name, helpers in right.items() if function not in helpers}
        names += [name for name, helpers in right.items() if set(helpers) - set(names)]
        # Parts that a check uses together share a form, such as a cache's, so they go together.
        tied, together = scheme.suite.companions, [*names]
        for name in together:
            others = (other for other in right if other not in together)
            together += [other for other in others if other in tied(name) or name in tied(other)]
        # A right one may also share a form with `function`, and then has to stay the student's.
        own = {owner(function), *tied(function)} - {*map(owner, names)}
        apart = [name for name in together if owner(name) not in own]
        # The reference runs its own methods on an object that it holds, and they store as they do.
        held = {name for each in names if "." in each for name in scheme.reference_calls(each)}
        inner = [name for name in right if "." in name and name in held and name not in together]
        ways = together, apart, names, together + inner
        return [[*each] for each in dict.fromkeys(map(tuple, ways))]

    def _run(
        self, function: str, reading: Reading, limit: Budget, wrong: list[str], names: list[str]
    ) -> Attempt:
        scheme, runner, inherited = self._scheme, self._runner, self._runner.used

        def new_stand_ins() -> StandIns | None:
            if not wrong:
                return None
            seconds = scheme.suite.seconds(function)
            return StandIns(scheme.exercise, names, wrong, scheme.answering, seconds, function)

        stand_ins = new_stand_ins()
        outcomes = dict(scheme.suite.run(function, runner, reading.program, limit, stand_ins))
        outcomes = scheme.suite.held_to_must_call(function, outcomes)
        answered, refused = (stand_ins.answered, stand_ins.refused) if stand_ins else ((), ())
        helped_by = {
            root
            for name in answered
            for root in ([name] if name in wrong else self.best[name].helped_by)
        }
        # A right method that got no help has met an object that the reference has worked on.
        is_mixed = any("." in name and name not in wrong for name in refused)
        suspects = [name for name in wrong if name in refused or (is_mixed and name in helped_by)]
        attempt = Attempt(
            scheme.exercise,
            function,
            reading,
            outcomes,
            partial(scheme.known, function),
            tuple(sorted(helped_by)),
            tuple(suspects),
            new_stand_ins,
            replaced=tuple(sorted(answered)),
            has_large_calls=bool(stand_ins and stand_ins.has_large_calls),
            helped_calls=stand_ins.calls.total() if stand_ins else 0,
        )
        attempt.pass_alone = scheme.suite.passing_alone(
            function, runner, reading.program, outcomes, limit, new_stand_ins
        )
        _rule_out_a_full_disk(attempt)
        # If only a method that is no part was answered, such as `__init__`, that may be no help.
        classes = {*map(owner, stand_ins.calls)} if stand_ins and not answered else ()
        is_unclear = classes and attempt.passed and not scheme.suite.trains(function)
        if is_unclear and not self._run(function, reading, limit, [], []).passed:
            attempt.helped_by = tuple(sorted(name for name in wrong if owner(name) in classes))
        if (
            inherited
            and not any(
                scheme.exercise.spec.checked[n].once for n in scheme.suite.companions(function)
            )
            and limit.left > 0
            and not (attempt.is_sound or attempt.timed_out or attempt.diagnosis)
        ):
            runner.close()  # another function may have left this worker in a bad state
            return self._run(function, reading, limit, wrong, names)
        return attempt


def _may_follow(reading: Reading, tried: list[Attempt], trains: bool) -> bool:
    """Say whether to try a reading after these attempts.

    One with replaced paths must be fair. One of whole files is not worth a second long run.
    """
    failures = [failure for attempt in tried for failure in attempt.failures]
    if reading.unless_refused and any(failure.cause == "refused" for failure in failures):
        return False
    if reading.is_whole and any(attempt.timed_out for attempt in tried):
        return False
    if any(failure.error for failure in failures):
        return True
    if reading.is_whole and trains:
        return False
    failed = (each for attempt in tried for each in attempt.outcomes.values() if each.failure)
    replies = [reply for outcome in failed for _, reply in outcome.steps]
    returns_path = any(old.encode() in reply for old in reading.old_folders for reply in replies)
    return not (reading.only_after_error or returns_path)


def _rule_out_a_full_disk(attempt: Attempt) -> None:
    """Withhold the mark if a file error may be ours: code may use temporary files."""
    if any(failure.cause == "file" for failure in attempt.failures):
        folder = tempfile.gettempdir()
        if shutil.disk_usage(folder).free < _ROOM_FOR_FILES:
            raise GraderFault(f"the disk that holds {folder} is full. Make room, and grade again")
