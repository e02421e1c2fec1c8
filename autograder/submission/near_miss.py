"""Says where an answer seems to be, when it is not where it can be run."""

import difflib
import re
from collections.abc import Container, Iterator, Sequence

from autograder.submission import limits
from autograder.submission.modules import Module, place

_NAMES_COMPARED = 500


def near_miss(
    part: str,
    parameters: tuple[str, ...] | None,
    modules: Sequence[Module],
    taken: Container[str],
) -> str | None:
    """`parameters` is None for a quiz answer. `taken` are names that mean something else."""
    hints = _misplaced(part, parameters is None, modules)
    return next(hints, None) or _renamed(part, parameters, modules, taken)


def _misplaced(part: str, is_quiz: bool, modules: Sequence[Module]) -> Iterator[str]:
    form = rf"{part} *=(?!=) *+(?!None|\.\.\.)" if is_quiz else rf"(?:def|class) +{part}\b"
    pattern = re.compile(rf"^([ \t#`>]*+){form}", re.M)
    for module in modules:
        for cell in module.cells:
            if part not in cell.text or len(cell.text) > limits.CELL_CHARACTERS:
                continue
            for count, match in enumerate(pattern.finditer(cell.text)):
                if count > 20 or _is_unwritten(cell.text[match.start() : match.end() + 4000]):
                    break
                line = cell.text.count("\n", 0, match.start()) + 1
                where = place(module.file, cell.number, line)
                if cell.kind != "code":
                    yield f"It is in a {cell.kind} cell ({where}). Make that a code cell."
                elif "#" in match[1]:
                    yield f"It is commented out ({where}). Remove the # signs."
                elif hint := _enclosed(module, part, cell.number, line):
                    yield hint.format(where=where)


def _is_unwritten(text: str) -> bool:
    """A starter that was commented out or quoted is no answer either."""
    first = re.split(r"\n[ #]*(?:def|class) ", text.replace("\t", " "), maxsplit=1)[0]
    return "raise NotImplementedError" in first and "return " not in first


def _enclosed(module: Module, part: str, cell: int | None, line: int) -> str | None:
    for at in reversed(range(len(module.units))):
        unit = module.units[at]
        if module.cell_numbers[at] != cell or not 0 <= line - unit.line <= unit.source.count("\n"):
            continue
        if part in unit.names.binds:
            return None
        if unit.kind in ("def", "class", "broken") and unit.names.binds:
            outer = min(unit.names.binds)
            return f"It is inside `{outer}` ({{where}}). Move it out, with no indentation."
        if "__main__" in module.units[module.top(at)].source.partition("\n")[0]:
            return 'It is under `if __name__ == "__main__"` ({where}), which is not run.'
        break
    return "It is in a string, or in a cell that is not run as Python ({where})."


def _renamed(
    part: str, parameters: tuple[str, ...] | None, modules: Sequence[Module], taken: Container[str]
) -> str | None:
    best: tuple[float, str] = (0.75, "")
    wanted = part.lower().replace("_", "")
    header = re.compile(rf"def \w+\({', *'.join(parameters or ())}\)")
    kinds = ("value",) if parameters is None else ("def", "class", "broken")
    named = (
        (module, name, binders[-1])
        for module in modules
        if "units" in vars(module) or len(modules) < 20
        for name, binders in sorted(module.binders.items())
        if name != part and name not in taken and module.units[binders[-1]].kind in kinds
    )
    for _, (module, name, at) in zip(range(_NAMES_COMPARED), named, strict=False):
        unit, plain = module.units[at], name[:100].lower().replace("_", "")
        if unit.stub or unit.value == "none":
            continue
        matcher = difflib.SequenceMatcher(None, wanted, plain)
        score = matcher.ratio() if matcher.real_quick_ratio() > best[0] else 0
        if wanted in plain or (parameters and parameters[1:] and header.match(unit.source)):
            score = max(score, 0.8)
        if score > best[0]:
            best = score, f"There is a `{name}` ({module.place(at)}). If that is it, rename it."
    return best[1] or None


def under_main_guard(name: str, module: Module) -> str | None:
    """Where a name is set in the block that only a script runs."""
    sets = re.compile(rf"(def|class|import|.* as) {re.escape(name)}\b|{re.escape(name)}\s*[:=]")
    for at, unit in enumerate(module.units):
        guarded = unit.up and "__main__" in module.units[module.top(at)].source[:40]
        if guarded and sets.match(unit.source[:200]):
            return module.place(at)
    return None
