"""An exercise's marking scheme: all that it is marked with."""

from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

from autograder.checks.local import run_here
from autograder.checks.session import Check, Session
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.course.schema import QuizKey
from autograder.course.source import owner
from autograder.feedback import diagnoses_file
from autograder.feedback.diagnose import Behaviour, KnownMistake
from autograder.feedback.diagnoses_file import Known
from autograder.grading import quiz
from autograder.grading.made_from import digest_of, has_hidden_data
from autograder.grading.mistakes import Mistake, read_mistakes
from autograder.grading.mistakes_cache import cached_mistakes, scheme_digest
from autograder.grading.mistakes_run import behaviour_of, public_diagnoses
from autograder.grading.reference_calls import parts_run
from autograder.grading.runner import Runner
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.stand_ins import Reference, survey
from autograder.grading.suite import Suite, hidden_suite, public_suite
from autograder.sandbox.sandbox import Sandbox
from autograder.submission.course_code import CourseCode, reference_program
from autograder.worker.program import Program


class PublicScheme:
    """What a student has: the public checks, and the known mistakes' outputs on them."""

    def __init__(self, exercise: Exercise, session: Session) -> None:
        self.exercise = exercise
        self.key: dict[str, QuizKey] | None = None
        self.notes: list[str] = []  # for every student
        self._session = session

    @cached_property
    def public(self) -> Suite:
        return public_suite(self.exercise, self.public_checks)

    @cached_property
    def public_checks(self) -> list[Check]:
        path = self.exercise.public_dir / "test_public.py"
        return self._collect(path, public=True) if path.exists() else []

    def _collect(self, path: Path, public: bool = False) -> list[Check]:
        provided = [self.exercise.public_dir] if self.exercise.provided_code else []
        # A public suite goes into the handout without the files beside it.
        return self._session.collect(path, provided if public else [*provided, path.parent], public)

    @property
    def suite(self) -> Suite:
        return self.public

    @cached_property
    def answering(self) -> Reference | None:
        """The reference, for stand-ins. A student has none."""
        return None

    def siblings(self, part: str) -> list[str]:
        """List the parts that may need a stand-in though a part's code does not name them."""
        return []

    def known(self, function: str) -> list[KnownMistake]:
        return self._published.get(function, [])

    @cached_property
    def _published(self) -> dict[str, list[KnownMistake]]:
        return diagnoses_file.read(self.exercise)


class CourseRunners(NamedTuple):
    """What runs the course's own code, and never a student's."""

    for_checks: Runner
    for_stand_ins: Runner  # it cannot write, since a student chooses its inputs, paths too

    @classmethod
    def of(cls, sandbox: Sandbox) -> Self:
        return cls(
            Runner(sandbox, holds_secrets=True), Runner(sandbox, holds_secrets=True, read_only=True)
        )


class HiddenScheme(PublicScheme):
    """What the judge has."""

    key: dict[str, QuizKey]

    def __init__(
        self,
        exercise: Exercise,
        session: Session,
        seed: str,
        sandbox: Sandbox,
        runners: CourseRunners,
    ) -> None:
        super().__init__(exercise, session)
        self._seed = seed
        self._sandbox = sandbox
        self._runner, self._for_stand_ins = runners
        functions = exercise.spec.checked
        self._reference = reference_program(exercise) if functions else Program((), {})
        self._reference_here = run_here(self._reference, exercise)
        self.key = quiz.read_key(exercise)
        self.mistakes = read_mistakes(exercise)
        self.credits = {mistake.id: mistake.credit for mistake in self.mistakes}
        self._known: dict[tuple[str, bool], list[KnownMistake]] = {}
        self._reached: dict[str, set[str]] = {}
        self._calls: dict[str, set[str]] = {}
        self._ungraded: dict[tuple[str, int], Suite] = {}
        collected = self._collect(exercise.secret_dir / "test_hidden.py") if functions else []
        self._voided = [check for check in collected if check.void_reason is not None]
        counting = {check.title for check in collected if check.void_reason is None}
        self.notes = [
            f"{'A case of the' if title in counting else 'The'} check “{title.rstrip('.')}” counts "
            f"for nobody: {str(reason).rstrip('.')}."
            for title, reason in {c.title: c.void_reason for c in self._voided}.items()
        ]
        self._suite = self._seeded([c for c in collected if c.void_reason is None], seed)
        for function in (name for name, spec in functions.items() if spec.points):
            if function not in self._suite.checks:
                raise GraderFault(f"no hidden check of `{exercise.id}` calls `{function}`")

    @property
    def suite(self) -> Suite:
        return self._suite

    @cached_property
    def answering(self) -> Reference:
        checks = chain.from_iterable(self.suite.checks.values())
        requests = ((check.part, request) for check in checks for request, _ in check.baseline)
        arrays, called = survey(self.exercise, requests)
        return Reference(self._reference, self._for_stand_ins, arrays, called, self.may_reach)

    def siblings(self, part: str) -> list[str]:
        parts = self.exercise.spec.functions
        return [name for name in parts if owner(name) == owner(part) and name != part]

    def reference_calls(self, part: str) -> set[str]:
        """List the other parts that a part's reference or its checks may call, at any depth.

        A method's reference must be seen to call a sibling.
        """
        if part not in self._calls:
            companions = self.suite.companions(part)
            named = {*chain.from_iterable(map(self.may_reach, (part, *companions)))} - {owner(part)}
            found = {name for name in self.exercise.spec.functions if owner(name) in named}
            if part != owner(part):
                found |= parts_run(self.exercise, self._reference, self.suite.checks.get(part, ()))
            self._calls[part] = found.union(companions) - {part}
        return self._calls[part]

    def may_reach(self, part: str) -> set[str]:
        """List the other globals that a part's reference, or its class, may use on any input."""
        if (top := owner(part)) not in self._reached:
            self._reached[top] = self._code.reached_from(top) - {top}
        return self._reached[top]

    @cached_property
    def _code(self) -> CourseCode:
        return CourseCode(
            self.exercise.reference_files, self.exercise.provided_code, self.exercise.homes
        )

    @cached_property
    def weakened(self) -> set[str]:
        """The functions that have lost a check to voiding."""
        found: set[str] = set()
        for check in self._voided:
            seeded = SeededCheck(check, self.exercise, self._reference_here, self._seed)
            run, _ = seeded.run_body(run_here(self._reference, self.exercise))
            found.update([check.marks] if check.marks else run.parts or self.exercise.spec.checked)
        return found

    @cached_property
    def _digest(self) -> str:
        return scheme_digest(self.exercise, self._seed)

    def known(self, function: str, graded: bool = True) -> list[KnownMistake]:
        if (function, graded) not in self._known:
            self._known[function, graded] = cached_mistakes(
                f"{self._digest} {graded}", function, lambda: self.run_mistakes(function, graded)
            )
        return self._known[function, graded]

    def run_mistakes(self, function: str, graded: bool = True) -> list[KnownMistake]:
        suite = self.suite if graded else self.ungraded(function)
        return [
            KnownMistake(mistake.id, mistake.message, self.behaviour(mistake, suite))
            for mistake in self.mistakes
            if mistake.function == function
        ]

    def behaviour(self, mistake: Mistake, suite: Suite) -> Behaviour:
        return behaviour_of(mistake, suite, self._sandbox, self._runner)

    def public_diagnoses(self) -> Known:
        return public_diagnoses(self.public, self._sandbox, self._runner)

    def ungraded(self, function: str, number: int = 0) -> Suite:
        """Give a function's hidden checks on other inputs. The first may give an example."""
        if (function, number) not in self._ungraded:
            checks = [seeded.check for seeded in self.suite.checks[function]]
            seed = digest_of("examples", self._seed, *[str(number)] * bool(number))
            self._ungraded[function, number] = self._seeded(checks, seed)
        return self._ungraded[function, number]

    def has_ungraded(self, function: str) -> bool:
        """Say whether other seeds are of use. They are not where data is hidden, or code trains."""
        return not (self.suite.trains(function) or self._has_hidden_data)

    @cached_property
    def _has_hidden_data(self) -> bool:
        return has_hidden_data(self.exercise)

    def _seeded(self, checks: list[Check], seed: str) -> Suite:
        return hidden_suite(
            self.exercise, checks, seed, self._runner, self._reference, self._reference_here
        )
