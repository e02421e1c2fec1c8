"""Tells the student briefly which of their code was left out."""

from collections.abc import Iterator, Sequence, Set

from autograder.submission.modules import Module
from autograder.submission.needs import Node

_SHOWN = 3


def skipped_notes(modules: Sequence[Module], run: Set[Node], parts: set[str]) -> list[str]:
    """Name the syntax errors outside answers, and the work of the files in use that is not `run`.

    Those are the first readings' statements. A later reading may still run the others.
    """
    errors = [error for module in modules for error in _syntax_errors(module, parts)]
    notes = [f"Skipped for a syntax error: {error}" for error in errors[:_SHOWN]]
    if errors[_SHOWN:]:
        notes.append(f"{len(errors) - _SHOWN} more statements have syntax errors.")
    in_use = {module for module, _ in run}
    left = [node for module in modules if module in in_use for node in _own_work(module)]
    skipped: dict[tuple[Module, int | None], str] = {}
    for module, at in (node for node in left if node not in run):
        skipped.setdefault((module, module.cell_numbers[at]), module.place(at))
    if places := list(skipped.values()):
        more = f"; and {len(places) - _SHOWN} more" if places[_SHOWN:] else ""
        notes.append(
            "Only your answers and what they need are run. Other code may be skipped "
            f"({'; '.join(places[:_SHOWN])}{more})."
        )
    return notes


def _syntax_errors(module: Module, parts: set[str]) -> Iterator[str]:
    for at, statement in enumerate(module.statements):
        if (fault := statement.fault) and parts.isdisjoint(statement.names.binds):
            stop = "." * (not fault.message.endswith("?"))
            yield f"{module.place(at, fault.line)}: {fault.message}{stop}"


def _own_work(module: Module) -> Iterator[Node]:
    """Yield the statements that a student would expect to see run, such as a training loop."""
    setup = {cell.number for cell in module.code if cell.number and "autograder" in cell.text}
    for at, statement in enumerate(module.statements):
        callee = module.binders.get(statement.value_name) if statement.value == "call" else None
        calls_own = callee and module.statements[callee[0]].kind == "def"
        does_work = calls_own or (statement.kind == "other" and statement.names.calls)
        is_handouts = statement.aside or statement.checks is not None
        if does_work and not (is_handouts or module.cell_numbers[at] in setup):
            yield module, at
