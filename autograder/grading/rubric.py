"""Everything that one exercise is marked with. Each piece is prepared when first needed."""

import hashlib
from functools import cached_property

from autograder.checks.local import reference_program, run_here
from autograder.checks.session import Check, Session
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.course.schema import QuizKey
from autograder.grading import public_diagnoses, quiz
from autograder.grading.diagnose import Behaviour, KnownMistake
from autograder.grading.lender import Lender
from autograder.grading.mistakes import Mistake, read_mistakes
from autograder.grading.runner import Runner
from autograder.grading.suite import Suite, hidden_suite, public_suite
from autograder.sandbox.sandbox import Sandbox


class PublicRubric:
    """What a student has: the public checks, and the known mistakes' outputs on them."""

    graded = False
    lender: Lender | None = None

    def __init__(self, exercise: Exercise, session: Session) -> None:
        self.exercise = exercise
        self._session = session

    @cached_property
    def public(self) -> Suite:
        collected = self._session.collect(self.exercise.public_dir / "test_public.py")
        return public_suite(self.exercise, collected)

    @property
    def suite(self) -> Suite:
        return self.public

    @property
    def key(self) -> dict[str, QuizKey] | None:
        return None

    @property
    def notes(self) -> list[str]:
        return []

    def known(self, function: str) -> list[KnownMistake]:
        return self._published.get(function, [])

    @cached_property
    def _published(self) -> dict[str, list[KnownMistake]]:
        return public_diagnoses.read(self.exercise)


class HiddenRubric(PublicRubric):
    """What the judge has. `runner` is for the course's own code, and never runs a student's."""

    graded = True

    def __init__(
        self, exercise: Exercise, session: Session, seed: str, sandbox: Sandbox, runner: Runner
    ) -> None:
        super().__init__(exercise, session)
        self._seed = seed
        self._sandbox = sandbox
        self._runner = runner
        self._reference = reference_program(exercise)
        self._reference_here = run_here(self._reference)
        self._collected = session.collect(exercise.secret_dir / "test_hidden.py")
        self._key = quiz.read_key(exercise)
        self._known: dict[str, list[KnownMistake]] = {}
        self._unscored: dict[str, Suite] = {}
        self.mistakes = read_mistakes(exercise)
        self.lender = Lender(exercise, self._reference, runner)
        live = [check for check in self._collected if check.void_reason is None]
        self._suite = self._seeded(live, seed)
        for function in exercise.spec.functions:
            if function not in self._suite.checks:
                raise GraderFault(f"no hidden check of `{exercise.id}` calls `{function}`")

    @property
    def suite(self) -> Suite:
        return self._suite

    @property
    def key(self) -> dict[str, QuizKey]:
        return self._key

    @property
    def notes(self) -> list[str]:
        voided = {c.title: c.void_reason for c in self._collected if c.void_reason is not None}
        return [
            f"The check “{title.rstrip('.')}” counts for nobody: {reason.rstrip('.')}."
            for title, reason in voided.items()
        ]

    def known(self, function: str) -> list[KnownMistake]:
        if function not in self._known:
            self._known[function] = [
                KnownMistake(mistake.id, mistake.message, self.behaviour(mistake, self.suite))
                for mistake in self.mistakes
                if mistake.function == function
            ]
        return self._known[function]

    def behaviour(self, mistake: Mistake, suite: Suite) -> Behaviour:
        runner = Runner(self._sandbox, holds_secrets=True) if mistake.adopted else self._runner
        try:
            return Behaviour.of(suite.run(mistake.function, runner, mistake.program()))
        finally:
            if mistake.adopted:
                runner.close()

    def unscored(self, function: str) -> Suite:
        """A function's hidden checks on other inputs, from which an example may be shown."""
        if function not in self._unscored:
            seed = hashlib.sha256(f"examples\0{self._seed}".encode()).hexdigest()
            checks = [replayed.check for replayed in self.suite.checks[function]]
            self._unscored[function] = self._seeded(checks, seed)
        return self._unscored[function]

    def _seeded(self, checks: list[Check], seed: str) -> Suite:
        return hidden_suite(
            self.exercise, checks, seed, self._runner, self._reference, self._reference_here
        )
