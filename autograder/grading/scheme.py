"""An exercise's marking scheme: all that it is marked with."""

from functools import cached_property

from autograder.checks.local import run_here
from autograder.checks.session import Check, Session
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.course.schema import QuizKey
from autograder.feedback import diagnoses_file
from autograder.feedback.diagnose import Behaviour, KnownMistake
from autograder.grading import quiz
from autograder.grading.made_from import digest_of
from autograder.grading.mistakes import Mistake, read_mistakes
from autograder.grading.mistakes_cache import cached_mistakes, scheme_digest
from autograder.grading.runner import Runner
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.suite import Suite, first_call, hidden_suite, public_suite
from autograder.sandbox.sandbox import Sandbox
from autograder.submission.course_code import CourseCode
from autograder.worker.program import Program


class PublicScheme:
    """What a student has: the public checks, and the known mistakes' outputs on them."""

    def __init__(self, exercise: Exercise, session: Session) -> None:
        self.exercise = exercise
        self.key: dict[str, QuizKey] | None = None
        self.notes: list[str] = []  # for every student
        self.answering: tuple[Program, Runner] | None = None  # the reference, for stand-ins
        self._session = session

    @cached_property
    def public(self) -> Suite:
        collected = self._session.collect(self.exercise.public_dir / "test_public.py")
        return public_suite(self.exercise, collected)

    @property
    def suite(self) -> Suite:
        return self.public

    def known(self, function: str) -> list[KnownMistake]:
        return self._published.get(function, [])

    @cached_property
    def _published(self) -> dict[str, list[KnownMistake]]:
        return diagnoses_file.read(self.exercise)


class HiddenScheme(PublicScheme):
    """What the judge has. `runner` is for the course's own code, and never runs a student's."""

    key: dict[str, QuizKey]

    def __init__(
        self, exercise: Exercise, session: Session, seed: str, sandbox: Sandbox, runner: Runner
    ) -> None:
        super().__init__(exercise, session)
        self._seed = seed
        self._sandbox = sandbox
        self._runner = runner
        code, functions = CourseCode({"reference": exercise.reference}), exercise.spec.functions
        self._reference = code.program({name: name for name in functions})
        self.answering = self._reference, runner
        self._reference_here = run_here(self._reference)
        self.reference_uses = {name: code.reached_from(name) for name in functions}
        self.key = quiz.read_key(exercise)
        self.mistakes = read_mistakes(exercise)
        self._known: dict[str, list[KnownMistake]] = {}
        self._ungraded: dict[str, Suite] = {}
        collected = session.collect(exercise.secret_dir / "test_hidden.py")
        self._voided = [check for check in collected if check.void_reason is not None]
        self.notes = [
            f"The check “{title.rstrip('.')}” counts for nobody: {str(reason).rstrip('.')}."
            for title, reason in {c.title: c.void_reason for c in self._voided}.items()
        ]
        self._suite = self._seeded([c for c in collected if c.void_reason is None], seed)
        for function in functions.keys() - self._suite.checks.keys():
            raise GraderFault(f"no hidden check of `{exercise.id}` calls `{function}`")

    @property
    def suite(self) -> Suite:
        return self._suite

    @cached_property
    def weakened(self) -> set[str]:
        """The functions that have lost a check to voiding."""
        found: set[str] = set()
        for check in self._voided:
            run, _ = first_call(SeededCheck(check, self.exercise, self._reference_here, self._seed))
            found.update(run.parts or self.exercise.spec.functions)
        return found

    @cached_property
    def _digest(self) -> str:
        return scheme_digest(self.exercise, self._seed)

    def known(self, function: str) -> list[KnownMistake]:
        if function not in self._known:
            self._known[function] = cached_mistakes(
                self._digest, function, lambda: self.run_mistakes(function)
            )
        return self._known[function]

    def run_mistakes(self, function: str) -> list[KnownMistake]:
        return [
            KnownMistake(mistake.id, mistake.message, self.behaviour(mistake, self.suite))
            for mistake in self.mistakes
            if mistake.function == function
        ]

    def behaviour(self, mistake: Mistake, suite: Suite) -> Behaviour:
        runner = Runner(self._sandbox, holds_secrets=True) if mistake.adopted else self._runner
        try:
            return Behaviour.of(dict(suite.run(mistake.function, runner, mistake.program())))
        finally:
            if mistake.adopted:
                runner.close()

    def ungraded(self, function: str) -> Suite:
        """Give a function's hidden checks on other inputs, from which an example may be shown."""
        if function not in self._ungraded:
            checks = [seeded.check for seeded in self.suite.checks[function]]
            self._ungraded[function] = self._seeded(checks, digest_of("examples", self._seed))
        return self._ungraded[function]

    def _seeded(self, checks: list[Check], seed: str) -> Suite:
        return hidden_suite(
            self.exercise, checks, seed, self._runner, self._reference, self._reference_here
        )
