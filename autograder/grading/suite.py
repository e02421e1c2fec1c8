"""A collected suite, with its checks sorted by the part that each one marks."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from autograder.checks.conversation import Conversation, Send
from autograder.checks.local import run_here
from autograder.checks.session import Check
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.feedback.failure import Failure, Outcome
from autograder.grading import recorded
from autograder.grading.runner import Runner
from autograder.grading.seeded_check import SeededCheck, described
from autograder.grading.stand_ins import StandIns
from autograder.sandbox.budget import SMALL_SHARE, Budget, unlimited
from autograder.sandbox.channel import WorkerLost
from autograder.worker import protocol, wire
from autograder.worker.changes import arrays_in
from autograder.worker.program import Program

_IF_IT_SHOULD = ". If it should, give it `in_place: true` or, for a model, pass one from `keep`"
_MAX_TIMEOUTS = 4
_CLOCK_SLACK = 0.05  # CPU time is counted in hundredths of a second


class Suite:
    def __init__(self, exercise: Exercise, checks: Iterable[SeededCheck]) -> None:
        self.exercise = exercise
        self.checks: dict[str, list[SeededCheck]] = {}
        for check in checks:
            self.checks.setdefault(check.part, []).append(check)

    def companions(self, function: str) -> list[str]:
        """List the other parts that a part's checks use."""
        used = {name for check in self.checks.get(function, []) for name in check.companions}
        return [name for name in self.exercise.spec.checked if name in used]

    def trains(self, function: str) -> bool:
        """Say whether a part's checks run a function with `once`, which gets no second run."""
        parts = (function, *self.companions(function))
        return any(self.exercise.spec.checked[name].once for name in parts)

    def seconds(self, function: str) -> float:
        """Give the time for all of a part's checks. A companion with a limit of its own adds it."""
        specs = self.exercise.spec.checked
        more = sum(specs[name].cpu_seconds or 0 for name in self.companions(function))
        return self.exercise.cpu_seconds(function) + more

    def run(
        self,
        function: str,
        runner: Runner,
        program: Program,
        limit: Budget | None = None,
        stand_ins: StandIns | None = None,
    ) -> Iterator[tuple[str, Outcome]]:
        """Run a function's checks in order, and yield each one's name and outcome.

        They share the function's time limit, which counts against `limit`. Once that time is
        spent, each further check gets a small share of it, so that a loop that never ends on one
        kind of input does not cost the rest.
        """
        seconds, limit = self.seconds(function), limit or unlimited()
        budget, timeouts = None, 0
        final = None  # stands for the checks that are left, once they cost too much to run
        checks = self.checks.get(function, [])
        if not self.trains(function):  # those parts share one training, and what it has saved
            runner.close_if_saved_over(self.exercise, program)
        for check in checks:
            if final:
                yield check.check.name, check.outcome(final)
                continue
            try:
                if stand_ins:
                    stand_ins.begin_check()
                if check is checks[0] or not runner.is_ready:
                    runner.load(self.exercise, program, limit, stand_ins, function)
                if budget is None or timeouts:
                    budget = limit.share(seconds * SMALL_SHARE if timeouts else seconds)
                outcome = self._timed(check, runner, budget)
                if check is checks[-1]:
                    runner.check_scratch()
            except WorkerLost as lost:
                outcome = check.lost(lost)
            if outcome.failure and outcome.failure.ended_worker:
                runner.close()
                timeouts += outcome.failure.status == "timeout"
                if timeouts >= _MAX_TIMEOUTS or limit.left <= 0:
                    final = outcome.failure
            yield check.check.name, outcome

    def held_to_must_call(self, function: str, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        """Fail the checks, if the function made a demanded call in none of them.

        One in which it raised keeps that failure, since the call may have been still to come.
        """
        for name in self.exercise.spec.checked[function].must_call:
            if not any(name in item.called for item in outcomes.values()):
                text = f"`{function}` must call `{name}`, but does not."
                broken = Failure("wrong", "must_call", b"", text=text)
                return {
                    key: item._replace(failure=broken)
                    if item.failure is None
                    or (item.failure.status == "wrong" and not item.failure.breaks_rule)
                    else item
                    for key, item in outcomes.items()
                }
        return outcomes

    def with_other_shapes(self, function: str, outcomes: Iterable[Outcome]) -> set[str]:
        """Name the checks in which shapes are not the reference's, as by an axis of size 1."""
        return {
            check.check.name
            for check, outcome in zip(self.checks.get(function, []), outcomes, strict=False)
            for (_, own), (_, right) in zip(outcome.steps, check.baseline, strict=False)
            if own != right and _shapes(own) != _shapes(right)
        }

    def passing_alone(
        self,
        function: str,
        runner: Runner,
        program: Program,
        outcomes: dict[str, Outcome],
        limit: Budget,
        stand_ins: Callable[[], StandIns | None] = lambda: None,
    ) -> int:
        """Run each failed check on code that is loaded anew. Count them until one still fails."""
        if self.trains(function):
            return 0
        passing = 0
        for at, check in enumerate(self.checks.get(function, [])):
            if failure := outcomes[check.check.name].failure:
                if at == 0 or failure.ended_worker or failure.breaks_rule or limit.left <= 0:
                    break
                alone, anew = Suite(self.exercise, [check]), Program(*program)
                [(_, outcome)] = alone.run(function, runner, anew, limit, stand_ins())
                if outcome.share < 1:
                    break
                passing += 1
        # Code that answers at random may pass by luck, but does not do the same again.
        again = self.run(function, runner, Program(*program), limit, stand_ins()) if passing else ()
        return passing * all(outcome.steps == outcomes[name].steps for name, outcome in again)

    def _timed(self, check: SeededCheck, runner: Runner, budget: Budget) -> Outcome:
        """Run a check. Code that seems too slow gets a second run, free of any first import."""
        spec = self.exercise.spec.checked[check.part]
        if (factor := spec.max_slowdown) is None:
            return check.run(partial(runner.send, budget=budget))
        for own in (budget,) if spec.once else (budget, Budget(budget.seconds)):
            start = runner.cpu_seconds()
            outcome = check.run(partial(runner.send, budget=own))
            used = runner.cpu_seconds() - start
            if used <= factor * check.seconds + _CLOCK_SLACK or not runner.is_ready:
                return outcome
        if outcome.failure:
            return outcome._replace(is_slow=True)
        text = f"The result is right, but takes over {factor:g} times as long as the reference."
        return outcome._replace(failure=Failure("wrong", "too_slow", b"", text=text, slept=True))


def _shapes(reply: bytes) -> list[tuple[int, ...]]:
    """List the shapes of a reply's arrays, in an order that no dict's keys decide."""
    result = wire.decode(reply, start=1) if reply[:1] == protocol.VALUE else None
    return sorted(array.shape for array in arrays_in(result))


def public_suite(exercise: Exercise, collected: list[Check]) -> Suite:
    known = recorded.read(exercise)
    if known is None and exercise.has_secrets and recorded.is_needed(exercise, collected):
        known = recorded.record(exercise, collected)
    checks = []
    for check in collected:
        facts = (known or {}).get(check.name)
        reference = recorded.replaying(check.name, facts.steps) if facts else None
        checks.append(seeded := SeededCheck(check, exercise, reference, recorded.PUBLIC_SEED))
        if facts:
            seeded.part, seeded.companions, seeded.seconds, _ = facts
        else:
            seeded.learn_part(*first_call(seeded, exercise))
    return Suite(exercise, checks)


def first_call(check: SeededCheck, exercise: Exercise) -> tuple[Conversation, BaseException | None]:
    """Run a check with no code loaded. It stops at its first call, which shows whose it is."""
    return check.run_body(run_here(Program((), {}), exercise))


def hidden_suite(
    exercise: Exercise,
    collected: list[Check],
    seed: str,
    runner: Runner,
    reference: Program,
    reference_here: Send,
) -> Suite:
    """Make a suite, after the reference has passed each of its checks in this very sandbox."""
    checks = [SeededCheck(check, exercise, reference_here, seed) for check in collected]
    specs = exercise.spec.checked.values()
    seconds = exercise.limits.cpu_seconds + sum(spec.cpu_seconds or 0 for spec in specs)
    is_timed = any(spec.max_slowdown for spec in specs)
    for seeded in checks:
        runner.load(exercise, reference, unlimited())
        start = runner.cpu_seconds() if is_timed else 0
        run, error = seeded.run_body(partial(runner.send, budget=Budget(seconds)))
        seeded.seconds = runner.cpu_seconds() - start if is_timed else 0
        if error or run.changed:
            why = described(error) if error else f"it changes `{min(run.changed)}`"
            why += "" if error else _IF_IT_SHOULD
            name = seeded.check.name
            raise GraderFault(f"the reference of `{exercise.id}` fails `{name}`: {why}")
        seeded.baseline = run.steps
        seeded.learn_part(run, None)
    return Suite(exercise, checks)
