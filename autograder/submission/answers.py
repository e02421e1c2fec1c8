"""Finds each part's answer, and picks one where several files have it."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from autograder.submission.files import is_python, is_set_aside
from autograder.submission.history import Found, History, State, Wanted
from autograder.submission.layout import Parts, copy_of, shared_end
from autograder.submission.modules import Module
from autograder.submission.syntax import meaning


class Answers:
    """Holds in `candidates`, for each part, what each file has for it, best first.

    `own_names` are the exercise's and the assignment's, after which a file may be named. `homes`
    gives the path of each part in a starter that is a package.
    """

    def __init__(
        self,
        history: Callable[[Module], History],
        wanted: Wanted,
        modules: Sequence[Module],
        own_names: tuple[str, str],
        homes: Mapping[str, str],
        live: bool,
    ) -> None:
        self._live = live  # in a running notebook, an earlier version is no longer in use
        self._homes = homes
        self._home_paths = {*homes.values()}
        self._quiz, self._parts = wanted.quiz, wanted.parts
        self._history = history
        self._own_names = tuple(name.lower() for name in own_names)
        self._imported: set[tuple[Module, str]] = set()
        self._replaced: set[tuple[Module, str]] = set()
        self.candidates = {
            part: _real(part, [found for module in modules if (found := self._find(module, part))])
            for part in (*wanted.functions, *wanted.quiz)
        }
        self._written = Counter[Module]()
        self._written_in_copy = Counter[Parts]()
        for candidates in self.candidates.values():
            written = [found.module for found in candidates if found.state >= State.BROKEN]
            self._written.update(written)
            self._written_in_copy.update({*map(self._copy, written)})
        for part, candidates in self.candidates.items():
            if candidates[1:]:
                self.candidates[part] = self._ranked(part, candidates)

    def _ranked(self, part: str, candidates: list[Found]) -> list[Found]:
        lesser = self._in_lesser_copies(part, [found.module for found in candidates])

        def key(found: Found) -> tuple[object, ...]:
            own = found.module, part
            imports = own in self._replaced, own not in self._imported
            is_aside, *rest = self.rank(found.module)
            place = is_aside, self._lacks_methods(*own), rest
            return (
                self._is_a_namesake(*own),
                -found.state,
                found.module in lesser,
                not self._is_at_home(*own),
                *imports,
                *place,
            )

        return sorted(candidates, key=key)

    def _in_lesser_copies(self, part: str, modules: list[Module]) -> set[Module]:
        """Pick the files whose copy of the starter has fewer answers than another one has."""
        counts = {
            m: self._written_in_copy[self._copy(m)]
            for m in modules
            if self._is_at_home(m, part) or copy_of(m.folder, self._home_paths) != m.folder
        }
        most = max((counts[m] for m in counts if not self._is_set_aside(m)), default=0)
        return {module for module, count in counts.items() if count < most}

    def _lacks_methods(self, module: Module, part: str) -> bool:
        """Say whether a file has none of a class's marked methods, as another week's may."""
        heads = [f"def {p.partition('.')[2]}(" for p in self._parts if p.startswith(f"{part}.")]
        has_one = any(head in each.source for head in heads for each in module.statements)
        return bool(heads) and not has_one

    def _is_a_namesake(self, module: Module, part: str) -> bool:
        """Say whether another week's copy of the package has only the name of a marked class."""
        is_elsewhere = copy_of(module.folder, self._home_paths) not in ((), module.folder)
        is_away = is_elsewhere and not self._is_at_home(module, part)
        return is_away and self._lacks_methods(module, part)

    def _is_at_home(self, module: Module, part: str) -> bool:
        """Say whether a file is the one of the package in which the starter has this part."""
        paths = "/" + "/".join(module.key) + ".py", f"/{module.file}"
        is_home = part in self._homes and any(p.endswith(f"/{self._homes[part]}") for p in paths)
        return is_home and not self._is_set_aside(module)

    def _copy(self, module: Module) -> Parts:
        """Name the copy that a file is in, once the files that go together have been laid out."""
        is_displaced = module.project.importable[module.key] is not module
        return (*copy_of(module.folder, self._home_paths), *[""] * is_displaced)

    def _own_words(self, module: Module) -> str:
        """Give a file's path without what the starter has named, such as `checkpoint.py`."""
        ends = (PurePosixPath(home).parts for home in self._home_paths)
        parts = module.file.split("/")
        shared = max((shared_end((*parts,), end) for end in ends), default=0)
        return "/".join(parts[: len(parts) - shared])

    def _is_set_aside(self, module: Module) -> bool:
        return is_set_aside(self._own_words(module))

    def rank(self, module: Module) -> tuple[object, ...]:
        """Rank a file by the rule that docs/submissions.md states. The lowest wins."""
        own = self._own_names
        stem = module.file.lower().rpartition("/")[2].partition(".")[0]
        named = re.sub(r"[ _-]*\(\d+\)$|-\d+$", "", stem)
        path = self._own_words(module).lower()
        for name in own:
            path = path.replace(name, "")
        number = re.search(r"(\d{1,6})\)?$", stem.removeprefix(named) if named in own else stem)
        return (
            is_set_aside(path.replace("copy of ", "")),  # one works in such a copy, in Colab
            -self._written[module],
            is_set_aside(path),
            own.index(named) if named in own else 2,
            module.file.count("/"),
            -int(number[1]) if number else 0,
            module.file,
        )

    def _find(self, module: Module, part: str) -> Found | None:
        found = self._history(module).answer(part) if part in module.binders else None
        link = module.link_at(found.at) if found and not module.statements[found.at].up else None
        if link and link.name in (part, "*") and part in link.module.exports:
            # The file that defines it is a candidate itself, and is the one that the student uses.
            if not self._is_set_aside(module):
                self._imported.add((link.module, part))
            return None
        if found and link and link.name == part:  # that file no longer has it
            may_have_it = "*" in link.module.binders
            return found._replace(state=min(found.state, State.DOUBTFUL)) if may_have_it else None
        if found and found.state == State.WRITTEN and not self._is_set_aside(module):
            # As within one file, a definition replaces what has been imported above it.
            above = (module.link_at(at) for at in module.binders_of(part) if at < found.at)
            self._replaced.update((link.module, part) for link in above if link)
        return found

    def counterpart(self, part: str) -> Found | None:
        """Find the answer that is marked too, where a `%%writefile` cell holds one of the two.

        The other is that notebook's own, or stands in the handed-in file that the cell writes.
        """
        if self._live or part in self._quiz or not self.candidates[part]:
            return None
        best, *others = self.candidates[part]
        for found in others:
            one, other = best.module, found.module
            is_pair = bool(one.written_to) != bool(other.written_to) and (
                one.file == other.file or (one.key == other.key and not self._is_set_aside(other))
            )
            if is_pair and found.state == State.WRITTEN and _meaning(found) != _meaning(best):
                return found
        return None

    def rivals(self, part: str) -> list[Found]:
        """List the real answers in other files that differ from the chosen one."""
        best, *others = self.candidates[part]
        tried = self.counterpart(part)
        others = [found for found in others if found.state >= State.BROKEN and found != tried]
        if self._is_at_home(best.module, part):  # another file of a package may reuse the name
            stem = PurePosixPath(self._homes[part]).stem
            names = ((found, PurePosixPath(found.module.file).name) for found in others)
            others = [found for found, name in names if stem in name or not is_python(name)]
        return [found for found in others if _meaning(found) != _meaning(best)]

    def notes(self, part: str) -> list[str]:
        """Tell the student what else the chosen file has under this name, further down."""
        module, at, _ = self.candidates[part][0]
        history, place, notes = self._history(module), module.place(at), []
        others = [p for p in module.binders[part] if p != at and not history.is_unwritten(p, part)]
        others = [p for p in others if module.top(p) != module.top(at)]
        for position in (p for p in others if p > at):
            if fault := module.statements[position].fault:
                notes.append(
                    f"A later definition of `{part}` has a syntax error "
                    f"({module.place(position, fault.line)}), so the earlier one counts ({place})."
                )
            elif not module.statements[position].aside:
                notes.append(f"The name `{part}` is reused later ({module.place(position)}).")
        other = self.counterpart(part)
        if other and other.module.statements[other.at].kind != "import":
            second = other.module.place(other.at)
            notes.insert(
                0, f"`{part}` is defined twice ({place}; {second}). The better mark stands."
            )
        return notes[:3]


def _real(part: str, candidates: list[Found]) -> list[Found]:
    """Drop what only passes on another file's answer, if that one is unwritten or broken."""
    defined = [found for found in candidates if not _passes_on(part, found)]
    if defined and all(found.state < State.WRITTEN for found in defined):
        return [found for found in candidates if found.state < State.WRITTEN]
    return candidates


def _passes_on(part: str, found: Found) -> bool:
    """Say whether a statement is like `Net = pkg.Net`, or `from pkg import Net` under a `try`."""
    module, statement = found.module, found.module.statements[found.at]
    if link := module.link_at(found.at):
        return link.name in (part, "*")
    is_alias = statement.value == "alias" and statement.source.endswith(f".{part}")
    return is_alias and any(map(module.link_at, module.binders_of(statement.value_name)))


def _meaning(found: Found) -> str:
    return meaning(found.module.statements[found.at].source)
