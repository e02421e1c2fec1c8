"""Tells the student briefly which of their code was left out."""

from collections.abc import Container, Sequence

from autograder.submission.modules import Module

_SHOWN = 3


def skipped_notes(
    modules: Sequence[Module], run: Container[tuple[Module, int]], parts: set[str]
) -> list[str]:
    """Name the student's own statements that are not among `run`, those of every reading."""
    errors, skipped = [], dict[tuple[Module, int | None], str]()
    for module in modules:
        setup = {cell.number for cell in module.code if cell.number and "autograder" in cell.text}
        for at, statement in enumerate(module.statements):
            cell, names = module.cell_numbers[at], statement.names
            if statement.fault and parts.isdisjoint(names.binds):
                place = module.place(at, statement.fault.line)
                stop = "." * (not statement.fault.message.endswith("?"))
                errors.append(f"{place}: {statement.fault.message}{stop}")
            callee = module.binders.get(statement.value_name) if statement.value == "call" else None
            calls_own = callee and module.statements[callee[0]].kind == "def"
            does_work = calls_own or (statement.kind == "other" and names.calls)
            is_handouts = statement.aside or cell in setup or statement.checks is not None
            if does_work and not is_handouts and (module, at) not in run:
                skipped.setdefault((module, cell), module.place(at))
    notes = [f"Skipped for a syntax error: {error}" for error in errors[:_SHOWN]]
    if errors[_SHOWN:]:
        notes.append(f"{len(errors) - _SHOWN} more statements have syntax errors.")
    if places := list(skipped.values()):
        more = f"; and {len(places) - _SHOWN} more" if places[_SHOWN:] else ""
        notes.append(
            "Only your answers and what they may need are run. Other code is skipped "
            f"({'; '.join(places[:_SHOWN])}{more})."
        )
    return notes
