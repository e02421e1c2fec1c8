"""Says where an answer seems to be, when it is not where it can be run."""

import difflib
import importlib.util
import re
import sys
from collections.abc import Container, Iterator, Sequence

from autograder.submission import limits
from autograder.submission.modules import Module
from autograder.worker.program import place

_TESTS = ("test_", "check_")
_NAMES_COMPARED = 500
_STAR_IMPORT = re.compile(r"^from +(\w{1,100}) +import +\*", re.M)


def near_miss(
    part: str,
    parameters: tuple[str, ...] | None,
    modules: Sequence[Module],
    taken: Container[str],
    is_class: bool,
) -> str | None:
    """Give a hint, if any. `parameters` is None for a quiz; `taken` names mean something else."""
    hints = _misplaced(part, parameters is None, modules, taken)
    return next(hints, None) or _renamed(part, parameters, modules, taken, is_class)


def left_out(modules: Sequence[Module]) -> str | None:
    """Name a file from which a student imports everything, if the grader does not have it."""
    for module in modules:
        for name in (name for cell in module.code for name in _STAR_IMPORT.findall(cell.text)):
            is_known = name in sys.modules or module.project.find(name, module.folder)
            if not (is_known or importlib.util.find_spec(name)):
                return (
                    f"`{module.file}` imports `{name}`, which is neither handed in nor installed."
                )
    return None


def _misplaced(
    part: str, is_quiz: bool, modules: Sequence[Module], taken: Container[str]
) -> Iterator[str]:
    form = rf"{part} *=(?!=) *+(?!None|\.\.\.)" if is_quiz else rf"(?:def|class) +{part}\b"
    pattern = re.compile(rf"^([ \t#`>]*+){form}", re.M)
    for module in modules:
        for cell in module.cells:
            if part not in cell.text or len(cell.text) > limits.CELL_CHARACTERS:
                continue
            for count, match in enumerate(pattern.finditer(cell.text)):
                if count > 20 or _is_unwritten(cell.text[match.start() : match.end() + 4000]):
                    break
                line = cell.text.count("\n", 0, match.start()) + cell.line
                where = place(module.file, cell.number, line)
                if cell.kind != "code":
                    yield f"It is in a {cell.kind} cell ({where}). Make that a code cell."
                elif "#" in match[1]:
                    yield f"It is commented out ({where}). Remove the # signs."
                elif hint := _enclosed(module, part, cell.number, line, taken):
                    yield hint.format(where=where)


def _is_unwritten(text: str) -> bool:
    """Say whether this is only a starter that was commented out or quoted."""
    first = re.split(r"\n[ #]*(?:def|class) ", text.replace("\t", " "), maxsplit=1)[0]
    return "raise NotImplementedError" in first and "return " not in first


def _enclosed(
    module: Module, part: str, cell: int | None, line: int, taken: Container[str]
) -> str | None:
    for at in reversed(range(len(module.statements))):
        statement = module.statements[at]
        holds_line = 0 <= line - statement.line <= statement.source.count("\n")
        if module.cell_numbers[at] != cell or not holds_line:
            continue
        if part in statement.names.binds:
            return None
        if statement.kind in ("def", "class", "broken") and statement.names.binds:
            outer = min(statement.names.binds)
            if f"{outer}.{part}" in taken:
                return None
            return f"It is inside `{outer}` ({{where}}). Move it out, with no indentation."
        break
    return "It is in a string, or in a cell that is not run as Python ({where})."


def _renamed(
    part: str,
    parameters: tuple[str, ...] | None,
    modules: Sequence[Module],
    taken: Container[str],
    is_class: bool,
) -> str | None:
    best: tuple[float, str] = (0.75, "")
    wanted = part.lower().replace("_", "")
    header = re.compile(rf"def \w+\({', *'.join(parameters or ())}\)")
    kinds = ("value",) if parameters is None else ("class" if is_class else "def", "broken")
    named = (
        (module, name, binders[-1])
        for module in modules
        if "statements" in vars(module) or len(modules) < 20
        for name, binders in sorted(module.binders.items())
        if name != part and name not in taken and module.statements[binders[-1]].kind in kinds
    )
    for _, (module, name, at) in zip(range(_NAMES_COMPARED), named, strict=False):
        statement, plain = module.statements[at], name[:100].lower().replace("_", "")
        if statement.stub or statement.value == "blank" or part in statement.names.reads_later:
            continue
        is_test = name.startswith(_TESTS) and not part.startswith(_TESTS)
        if is_test or re.search(rf"\.{part}\b", statement.source):  # or it wraps another module's
            continue
        matcher = difflib.SequenceMatcher(None, wanted, plain)
        score = matcher.ratio() if matcher.real_quick_ratio() > best[0] else 0
        has_header = parameters and parameters[1:] and header.match(statement.source)
        if f"_{part}_" in f"_{name}_" or has_header:
            score = max(score, 0.8)
        if score > best[0]:
            best = score, f"There is a `{name}` ({module.place(at)}). If that is it, rename it."
    return best[1] or None
