"""Loads a course's own files, such as a reference, with the loader that reads a student's."""

import functools
from collections.abc import Mapping

from autograder.course.errors import UserError
from autograder.submission.assembly import program_of
from autograder.submission.documents import script
from autograder.submission.history import Extent, History, Wanted
from autograder.submission.modules import Project
from autograder.submission.needs import END, Needs
from autograder.worker.program import Program


class CourseCode:
    """Some files that may import each other, given by module name. The first holds the answers."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        documents = [script(f"{name}.py", source) for name, source in sources.items()]
        self._project = Project(documents, "course")
        self._module = self._project.modules[0]
        self._history = functools.cache(lambda module: History(module, Wanted(())))
        for module in self._project.modules:
            for at, statement in enumerate(module.statements):
                if fault := statement.fault:
                    raise UserError(f"{module.place(at, fault.line)}: {fault.message}.")
        if self._project.problems:
            raise UserError(self._project.problems[0])

    def program(self, answers: Mapping[str, str]) -> Program:
        """Make the program for some parts. `answers` gives each one's name in the code."""
        needs, module = self._needs(*answers.values()), self._module
        found = {p: (name, (module, needs.used[module, name])) for p, name in answers.items()}
        return program_of(needs, found)

    def reached_from(self, name: str) -> set[str]:
        """List every global that a function may use, at any depth."""
        return {reached for _, reached in self._needs(name).names}

    def _needs(self, *names: str) -> Needs:
        needs, self._project.meter.steps = Needs(self._history, {}, Extent.IMPORT), 0
        for name in names:
            if not self._module.binders_of(name):
                file = self._module.file
                raise UserError(f"{file} does not define `{name}`. Add it at the top level.")
            needs.add(self._module, name, END)
        return needs
