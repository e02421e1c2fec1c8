"""Loads a course's own files, such as a reference, with the loader that reads a student's."""

import functools
from collections.abc import Mapping

from autograder.course.errors import UserError
from autograder.course.model import Exercise
from autograder.course.source import owner
from autograder.submission import limits
from autograder.submission.assembly import program_of
from autograder.submission.history import Extent, History, Wanted
from autograder.submission.modules import Module, Project
from autograder.submission.needs import END, Needs
from autograder.submission.writefile import scripts
from autograder.worker.program import Program


class CourseCode:
    """Some files that may import each other, by path. Answers are looked for only in `sources`.

    `homes` says which file is meant where several define a name.
    """

    def __init__(
        self,
        sources: Mapping[str, str],
        importable: Mapping[str, str] = {},
        homes: Mapping[str, str] = {},
    ) -> None:
        self._homes = homes
        self._project = Project(scripts({**importable, **sources}), "course")
        self._modules = [module for module in self._project.modules if module.file in sources]
        self._history = functools.cache(lambda module: History(module, Wanted(())))
        for module in self._project.modules:
            for at, statement in enumerate(module.statements):
                if fault := statement.fault:
                    raise UserError(f"{module.place(at, fault.line)}: {fault.message}.")
        if self._project.problems:
            raise UserError(self._project.problems[0])

    def program(self, answers: Mapping[str, str]) -> Program:
        """Make the program for some top-level answers. `answers` gives each one's name here."""
        needs, found = self._needs(*answers.values()), {}
        for part, name in answers.items():
            module = self._holder(name)
            found[part] = name, (module, needs.used[module, name])
        return program_of(needs, found)

    def reached_from(self, name: str) -> set[str]:
        """List every global that a function or a class may use, at any depth."""
        return {reached for _, reached in self._needs(name).names}

    def _holder(self, name: str) -> Module:
        """Find the file that defines a name or, failing that, one that imports it."""

        def defines(module: Module) -> bool:
            return any(module.statements[at].kind != "import" for at in module.binders_of(name))

        if binding := [module for module in self._modules if module.binders_of(name)]:
            return max(binding, key=lambda m: (defines(m), m.file == self._homes.get(name)))
        files = " or ".join(module.file for module in self._modules) or "The folder"
        raise UserError(f"{files} does not define `{name}`. Add it at the top level.")

    def _needs(self, *names: str) -> Needs:
        needs, self._project.meter.left = Needs(self._history, {}, Extent.IMPORT), limits.STEPS
        for name in names:
            needs.add(self._holder(name), name, END)
        return needs


def whole_program(exercise: Exercise, sources: Mapping[str, str]) -> Program:
    """Make a program of all answers in these files. It has the reference's collected files."""
    tops = {owner(part): owner(part) for part in exercise.spec.checked}
    program = CourseCode(sources, exercise.provided_code, exercise.homes).program(tops)
    return program._replace(collected=tuple(exercise.reference_collected.items()))


def reference_program(exercise: Exercise) -> Program:
    return whole_program(exercise, exercise.reference_files)
