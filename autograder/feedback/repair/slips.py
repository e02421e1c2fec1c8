"""A repair that has been found, and the slips that it shows in the student's files."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.course.result import Slip
from autograder.feedback.diagnose import KnownMistake
from autograder.feedback.repair.bypass import drops_shared_value
from autograder.feedback.repair.candidates import Mend, Way, turn_of
from autograder.feedback.repair.code import Kind, edited
from autograder.worker.program import Program

# Each says what is wrong at the marked place, and not how to put it right.
_KINDS: dict[Kind, str] = {
    "operator": "An operator is not the right one.",
    "comparison": "A condition is not the right one.",
    "assignment": "An assignment does not combine the old and the new value as it should.",
    "constant": "A value is not the right one.",
    "name": "Another variable belongs here.",
    "function": "Another function belongs here.",
    "sign": "A sign is wrong.",
    "order": "Two things are in the wrong order.",
    "brackets": "The operations are grouped wrongly.",
    "axis": "An option of a call, such as its axis, is missing or wrong.",
    "transpose": "Rows and columns are the wrong way round.",
    "surplus": "Something here does not belong.",
    "statement": "This statement does not belong.",
    "indent": "This line is in the wrong block.",
    "return": "The result is not returned.",
    "factor": "A factor is missing.",
    "term": "A term is missing.",
    "step": "A step is missing.",
    "training": "One of the calls that make a training step is missing.",
    "call": "This is named, but never called.",
    "assert": "This `assert` refuses inputs that are allowed.",
    "copy": "An array is changed in place, and it must stay as it was.",
    "in_place": "This assignment does not change the array or list that was given.",
    "no_grad": "This runs while gradients are being tracked.",
    "squeeze": "This has axes of size 1 that do not belong.",
    "overflow": "These values are too large or too small to go into `exp` as they are.",
    "empty_slice": "This slice is empty when its end is 0.",
    "direction": "This runs in the wrong direction.",
    "unset": "This makes an array without setting its entries, so they may hold anything.",
}
_NEEDED_ELSEWHERE = "It passes without this line, but another method reads what the line sets."

_MAX_ALTERNATIVES = 3
# Where one of these kinds repairs the code, only the listed ones may be the slip instead. Any other
# edit passes because it happens to make a copy, switch that statement off, meet other memory, or
# turn a column into a row.
_BESIDE: dict[Kind, Collection[str]] = {
    "copy": ("copy",),
    "statement": ("statement", "axis"),
    "unset": ("unset",),
    "squeeze": _KINDS.keys() - {"transpose"},
}
_Line = tuple[int, int]  # a statement's index, and that of a line in it
_TOKEN_START, _TOKEN_END = re.compile(r"[\w.]*$"), re.compile(r"\w*")


@dataclass(frozen=True)
class Repair:
    """The alternative ways in which `program` can be made to pass."""

    program: Program
    ways: list[Way]
    mistake: KnownMistake | None = None  # what is left after the one mend

    @property
    def slips(self) -> int:
        """Two mends that make the same edit put one slip right, at parallel places."""
        fewest = min(1 if _is_one_edit(self.program, way) else 2 for way in self.ways)
        return fewest + (self.mistake is not None)

    @property
    def drops_stored_value(self) -> bool:
        """Whether it passes only by not storing a value, which other methods may then lack."""
        return all(any(drops_shared_value(self.program, m[0]) for m, _ in way) for way in self.ways)

    @property
    def repaired(self) -> Program:
        """The program after the likeliest way."""
        ways = _without_double_negatives(self.ways)
        return min(ways, key=lambda way: _rank(self.program, way))[-1][1]

    def shown(self, with_edits: bool) -> list[Slip]:
        """List the slips. Where the ways point at different lines, name them all or none."""
        by_lines: dict[frozenset[_Line], dict[_Line, Slip]] = {}
        for way in sorted(
            _without_double_negatives(self.ways), key=lambda way: _rank(self.program, way)
        ):
            slips = _slips_of(self.program, way, with_edits)
            by_lines.setdefault(frozenset(slips), slips)
        common = frozenset.intersection(*by_lines)
        found = {
            line: slip for slips in reversed(by_lines.values()) for line, slip in slips.items()
        }
        # An alternative is one line: half of a swap would repair nothing.
        is_split = any(len(lines - common) > 1 for lines in by_lines)
        if is_split or len(found) - len(common) > _MAX_ALTERNATIVES:
            found = {line: found[line] for line in common}
        return [
            found[line].model_copy(update={"alternative": line not in common})
            for line in sorted(found)
        ]


def _is_one_edit(program: Program, way: Way) -> bool:
    """Say whether a way's mends are alike in form, or add or remove the same piece, as `/ n`."""
    (first, middle), (second, last) = way[0], way[-1]
    if first[0].likeness == second[0].likeness or _is_one_replacement(first, second):
        return True
    pieces = set()
    for old, new in ((program, middle), (middle, last)):
        for index, at in _changed_lines(old, new, "name", 0):
            lines = [each.statements[index].source.split("\n")[at] for each in (old, new)]
            start, end = _common_ends(*lines)
            pieces.add(tuple(line[start : len(line) - end].replace(" ", "") for line in lines))
    is_named = re.search("[A-Za-z]", "".join(min(pieces, default="")))
    return len(pieces) == 1 and bool(is_named) and first[0].kind in ("surplus", "factor", "term")


def _is_one_replacement(first: Mend, second: Mend) -> bool:
    """Say whether one mend strips an expression, and the other replaces just what is left of it."""
    (one, *more), (other, *others) = first, second
    if more or others or one.statement != other.statement:
        return False
    end = one.start + len(one.text.encode())
    if one.kind == "surplus":
        return (other.start, other.end) == (one.start, end)
    is_around = other.start <= one.start and end <= other.end
    return other.kind == "surplus" and is_around and other.text == one.text


def adds_nothing(program: Program, way: Way, found: list[Way]) -> bool:
    """Say whether a way of one mend would not be shown beside those that have been found.

    It has another number of edits, or changes the same lines as one that is as likely.
    """
    if not found:
        return False
    mend = way[0][0]
    if mend[0].kind not in _BESIDE.get(found[0][0][0][0].kind, _KINDS):
        return True
    return len(mend) != len(found[0][0][0]) or any(
        {(e.statement, e.line) for e in mend} == {(e.statement, e.line) for e in other[0][0]}
        and "sign" not in (mend[0].kind, other[0][0][0].kind)  # those have a rule of their own
        and _rank(program, other) <= _rank(program, way)
        for other in found
    )


def _without_double_negatives(ways: list[Way]) -> list[Way]:
    """Where a minus too many can be taken out, drop the ways that cancel it with another."""

    def minus_signs(way: Way) -> int:
        return sum(statement.source.count("-") for statement in way[-1][1].statements)

    signs = [way for way in ways if way[-1][0][0].kind == "sign"]
    fewest = min(map(minus_signs, signs), default=0)
    return [way for way in ways if way not in signs or minus_signs(way) == fewest]


def _rank(old: Program, way: Way) -> tuple[int, int]:
    """Rank a way by its kind of edit, and then by the characters that it changes."""
    (mend, new), size = way[-1], 0
    for index, at in _changed_lines(old, new, "name", 0):
        one, other = (program.statements[index].source.split("\n")[at] for program in (old, new))
        start, end = _common_ends(one, other)
        size += max(len(one), len(other)) - start - end
    if mend[0].kind == "surplus":  # `sqrt` is to be taken out, and not turned into `abs`
        return -1, size
    return max(turn_of(mend), mend[0].kind == "statement"), size


def _slips_of(program: Program, way: Way, with_edits: bool) -> dict[_Line, Slip]:
    """Say where a way differs from the student's code. Edits move no line, so lines correspond."""
    slips: dict[_Line, Slip] = {}
    before = program
    for mend, after in way:
        for edit in mend:
            for index, at in _changed_lines(before, edited(before, [edit]), edit.kind, edit.line):
                statement = program.statements[index]
                old = statement.source.split("\n")[at]
                new = way[-1][1].statements[index].source.split("\n")[at]
                start, end = _differing(old, new)
                said = slips[index, at].kind if (index, at) in slips else ""
                is_needed = drops_shared_value(program, edit)
                kind = _NEEDED_ELSEWHERE if is_needed else _KINDS[edit.kind]
                slips[index, at] = Slip(
                    file=statement.file,
                    cell=statement.cell,
                    line=statement.line + at,
                    start=start,
                    end=end,
                    kind=said if kind in said else f"{said} {kind}".lstrip(),
                    edited=new[:300] if with_edits and not is_needed else None,
                )
        before = after
    return slips


def _changed_lines(old: Program, new: Program, kind: Kind, first: int) -> Iterator[_Line]:
    """Yield each changed line's statement and index. Of a removed block, only the first counts."""
    for index, (one, other) in enumerate(zip(old.statements, new.statements, strict=True)):
        if one is other:
            continue
        pairs = zip(one.source.split("\n"), other.source.split("\n"), strict=False)
        for at, (a, b) in enumerate(pairs):
            if a != b and (kind not in ("statement", "assert") or at == first - 1):
                yield index, at


def _common_ends(old: str, new: str) -> tuple[int, int]:
    """Count the characters that two lines share at their starts, and then at their ends."""
    start = _shared(old, new)
    return start, _shared(old[start:][::-1], new[start:][::-1])


def _shared(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _differing(old: str, new: str) -> tuple[int, int]:
    """Find the words of `old` that differ or, where `new` only adds, the word beside that."""
    start, same = _common_ends(old, new)
    end = len(old) - same
    if not old[start:end].strip():
        indent = len(old) - len(old.lstrip())
        return (indent, len(old)) if start <= indent else _word_before(old, start)
    if old[start].isalnum():
        start -= len(_TOKEN_START.findall(old[:start])[0])
    if old[end - 1].isalnum():
        end += len(_TOKEN_END.findall(old[end:])[0])
    return start, end


def _word_before(line: str, end: int) -> tuple[int, int]:
    end = len(line[:end].rstrip())
    return end - max(len(_TOKEN_START.findall(line[:end])[0]), 1), end
