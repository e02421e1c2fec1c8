"""Tells the student briefly what was left out."""

from collections.abc import Container, Sequence

from autograder.submission.handout import Experiments
from autograder.submission.modules import Module
from autograder.submission.slicing import Node

_SHOWN = 3


def skipped_notes(
    modules: Sequence[Module], run: Container[Node], parts: set[str], experiments: Experiments
) -> list[str]:
    errors, skipped = [], {}
    for module in modules:
        setup = {cell.number for cell in module.code if cell.number and "autograder" in cell.text}
        for at, unit in enumerate(module.units):
            cell = module.cell_numbers[at]
            if unit.fault:
                if parts.isdisjoint(unit.names.binds):
                    errors.append(f"{module.place(at, unit.fault.line)}: {unit.fault.message}.")
                continue
            if unit.kind not in ("loop", "other", "value") or not (unit.names.calls or unit.never):
                continue
            if (module, cell) in skipped or cell in setup or unit.checks is not None:
                continue
            if unit.kind == "value" and not unit.never and not _calls_own(module, at):
                continue
            if (module, at) not in run and not experiments.has(unit):
                skipped[module, cell] = module.place(at)
    notes = [f"Skipped for a syntax error: {error}" for error in errors[:_SHOWN]]
    if errors[_SHOWN:]:
        notes.append(f"{len(errors) - _SHOWN} more statements have syntax errors.")
    if skipped:
        places = list(skipped.values())
        more = f"; and {len(places) - _SHOWN} more" if places[_SHOWN:] else ""
        notes.append(
            "Only your answers and what they need were run. "
            f"Other code was skipped ({'; '.join(places[:_SHOWN])}{more})."
        )
    return notes


def _calls_own(module: Module, at: int) -> bool:
    callees = (module.binders.get(call.callee) for call in module.units[at].names.calls)
    return any(binders and module.units[binders[0]].kind == "def" for binders in callees)
