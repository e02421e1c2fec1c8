"""Holds what a check found, and picks the one thing to tell the student next.

The terminal and the notebook both draw it.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from autograder.course.result import ExerciseResult, PartResult
from autograder.course.schema import ExerciseSpec
from autograder.feedback.reports.wording import SlipText, counted, figure_text

# A quiz answer is never "passed", since the key is not on the student's machine. Nor is a
# function that has no public check.
State = Literal["passed", "answered", "failed", "to do"]
SIGNS: dict[State, str] = {"passed": "✓", "answered": "?", "failed": "✗", "to do": "·"}


@dataclass(frozen=True)
class ExerciseProgress:
    spec: ExerciseSpec
    result: ExerciseResult
    selected: tuple[str, ...]
    uses: dict[str, tuple[str, ...]]  # the exercise's other functions that each one calls
    edited: bool  # whether it has changed since the last check

    @cached_property
    def parts(self) -> dict[str, PartResult]:
        return {part.function: part for part in self.result.parts}

    @cached_property
    def states(self) -> dict[str, State]:
        """The state of each selected part. It is empty if the exercise could not be checked."""
        return {name: self._state(self.parts[name]) for name in self.selected if name in self.parts}

    def _state(self, part: PartResult) -> State:
        if part.status == "passed":
            return "passed" if part.checks else "answered"
        return "to do" if part.cause == "not_begun" else "failed"


class Focus(NamedTuple):
    """The one part that the student should work on next."""

    part: PartResult
    begun: bool
    is_quiz: bool
    hints: list[str]
    caller: str | None  # the function that was asked about, where it fails through this one
    places: list[SlipText]

    @property
    def has_place(self) -> bool:
        """Whether a last hint follows the exercise's own: where a small edit would repair it."""
        return bool(
            self.part.failed_checks or self.part.cause == "changed_argument"
        ) and self.part.status in ("wrong", "raised")

    def hint_lines(self, wanted: int, how: tuple[str, str]) -> list[str]:
        """Give the hints wanted. `how` is what to type for the first hint, and for number {}."""
        hints = [*self.hints, *[self._place_hint()] * self.has_place]
        if not hints:
            return [f"There is no hint for `{self.part.function}`."] * bool(wanted)
        total = len(hints)
        lines = [f"Hint {n} of {total}: {text}" for n, text in enumerate(hints[:wanted], 1)]
        if not wanted:
            lines.append(f"For a hint: `{how[0]}`")
        elif wanted < total:
            lines.append(f"For another: `{how[1].format(wanted + 1)}`")
        return lines

    def _place_hint(self) -> str:
        if not self.places:
            return (
                "No place was found where one small edit makes it pass. Work through the example."
            )
        places = (
            f"{heading} See `{slip.strip()}` in `{(a + slip + b).strip()}`."
            for heading, (a, slip, b), _ in self.places
        )
        return " ".join(["Going by the public checks, it is close.", *places])

    @property
    def to_do(self) -> str:
        """What is left to do. It names no place, since both forms of a handout hold the starter."""
        return f"`{self.part.function}` is not {'answered' if self.is_quiz else 'written'} yet."

    @property
    def lead(self) -> str:
        if self.caller is None:
            return ""
        return f"`{self.caller}` depends on your `{self.part.function}`, so put that right first."


@dataclass(frozen=True)
class Progress:
    exercises: list[ExerciseProgress]
    file_notes: tuple[str, ...]
    places: list[SlipText] = field(default_factory=list)  # in the focus, if its last hint is wanted

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(state for item in self.exercises for state in item.states.values())

    @property
    def faults(self) -> list[str]:
        return [
            f"`{item.result.id}` could not be checked: {item.result.fault}"
            for item in self.exercises
            if item.result.fault
        ]

    @property
    def blank_written(self) -> list[str]:
        """The names of the written questions whose answer is blank."""
        answers = (pair for item in self.exercises for pair in item.result.written_answers.items())
        return [item.removesuffix("_written") for item, answer in answers if not answer.text]

    @property
    def passed(self) -> bool:
        return not (self.counts["failed"] or self.counts["to do"] or self.faults)

    @cached_property
    def focus(self) -> Focus | None:
        """The part to show. An exercise that was just edited comes first, and then a failure."""
        unfinished = [
            (not item.edited, state == "to do", item, name)
            for item in self.exercises
            for name, state in item.states.items()
            if state in ("failed", "to do")
        ]
        if not unfinished:
            return None
        *_, item, name = min(unfinished, key=lambda entry: entry[:2])
        callees = (used for used in item.uses.get(name, ()) if item.parts[used].status != "passed")
        order = list(item.parts)
        cause = min([name, *callees], key=order.index)
        function = item.spec.checked.get(cause)
        return Focus(
            item.parts[cause],
            begun=item.parts[cause].cause != "not_begun",
            is_quiz=function is None,
            hints=function.hints if function else [],
            caller=name if cause != name else None,
            places=self.places,
        )

    @property
    def notes(self) -> list[str]:
        """The notes that show even on a pass, such as that a later definition was ignored."""
        shown = self.focus.part if self.focus else None
        notes = [note for item in self.exercises for note in item.result.notes]
        for item in self.exercises:
            parts = (item.parts[name] for name in item.states)
            for part in (part for part in parts if part is not shown):
                notes += [f"`{part.function}`: {figure_text(figure)}" for figure in part.figures]
                notes += part.notes if part.status == "passed" else []
        return list(dict.fromkeys([*self.file_notes, *notes]))

    @property
    def summary(self) -> str:
        asked = [name in item.spec.quiz for item in self.exercises for name in item.selected]
        questions, sentences = sum(asked), []
        unchecked = [
            n
            for i in self.exercises
            for n, s in i.states.items()
            if s == "answered" and n not in i.spec.quiz
        ]
        if functions := len(asked) - questions - len(unchecked):
            passed = self.counts["passed"]
            sentences.append(
                f"Passing the public checks: {passed} of {counted(functions, 'function')}."
            )
        if unchecked:
            sentences.append(f"Written, but with no public check: {', '.join(unchecked)}.")
        if questions:
            sentences.append(
                f"Answered ({SIGNS['answered']}): {self.counts['answered'] - len(unchecked)} of "
                f"{counted(questions, 'question')}, to be marked after you hand in."
            )
        return " ".join(sentences)
