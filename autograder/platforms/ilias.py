"""Reads the names in ILIAS's download.

The files are in `<title>/Submissions/[Team <n>/]<surname>_<first name>_<login>_<user id>/`, with
the words in the instructor's language. There are no attempts and no times.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from autograder.gradebook.people import grouped
from autograder.platforms.owner import Owner
from autograder.submission.files import Parts, enclosing_folders, is_litter

PERSON = re.compile(r"(?P<who>.+_.*_.+)_(?P<id>\d+)")
SUBMISSIONS = ("Submissions", "Abgaben")
_TEAM = re.compile(r"[^\d_]+ \d+")
_PEER_FEEDBACK = "Feedback_files"
_LATE = re.compile(r"^(Late Submission|Verspaetete Abgabe) - ", re.IGNORECASE)
_AGAIN = re.compile(r" \((\d+)\)(?=\.[^.]+$)")
_NOT_ALLOWED = re.compile(r"(py|ipynb|zip)\.sec$", re.IGNORECASE)
_LONE_UNDERSCORE = re.compile(r"(?<!_)_(?!_)")


def class_folder(files: Iterable[Parts]) -> Parts:
    """Find the folder of ILIAS's students below the top of these paths. It is empty if none is."""
    files = [parts for parts in files if _PEER_FEEDBACK not in parts[:-1]]
    work = [parts for parts in files if not parts[-1].endswith(".xlsx")]
    for depth in range(enclosing_folders(work), 0, -1):
        folder, people = work[0][:depth], {_person(parts[depth:-1]) for parts in work}
        if folder[-1] in SUBMISSIONS and any(people):
            return folder
        if "" in people or PERSON.fullmatch(folder[-1]) or _TEAM.fullmatch(folder[-1]):
            continue
        # One student's own folders, such as mlp_relu_run_1 and cnn_tanh_run_2, have no two logins.
        logins = {name.split("_")[-2] for name in people}
        has_sheet = any(parts[:-1] == folder[:-1] for parts in files)
        if has_sheet or 1 < len(logins) > len(people) / 2:
            return folder
    return ()


def _person(folders: Parts) -> str:
    own = folders[1:2] if folders and _TEAM.fullmatch(folders[0]) else folders[:1]
    return own[0] if own and PERSON.fullmatch(own[0]) else ""


def owners(entries: Sequence[Path]) -> list[tuple[Path, Owner]]:
    """Find the owners of the files in the class's folder. A team's belong to all of its members."""
    owned = []
    for entry in entries:
        team = entry.name if _TEAM.fullmatch(entry.name) else ""
        folders = _inside(entry) if team else [entry]
        members = {folder: match for folder in folders if (match := PERSON.fullmatch(folder.name))}
        files = list(_files(members))
        for match in members.values():
            owner = _owner(match, team)
            owned += [
                (path, replace(owner, file=name, flags=(*owner.flags, *flags)))
                for path, name, flags in files
            ]
    return owned


def _inside(folder: Path) -> list[Path]:
    if folder.is_symlink() or not folder.is_dir():
        return [folder]
    return sorted(entry for entry in folder.iterdir() if not is_litter(entry.name))


class _Version(NamedTuple):
    """The last upload of a file in one person's folder."""

    is_late: bool
    uploads: int  # how often that person handed the file in
    path: Path


def _files(folders: Iterable[Path]) -> Iterator[tuple[Path, str, list[str]]]:
    """Yield the last upload of each file, with the name that the student gave it, and its flags.

    Of two members' uploads, only a late one is known to be the later. Else both are read.
    Where a site does not allow the ending, `work.py` has become `workpy.sec`.
    """
    for name, versions in grouped(pair for one in folders for pair in _versions(one)).items():
        is_late, count = any(v.is_late for v in versions), sum(v.uploads for v in versions)
        last = [v.path for v in sorted(versions, key=lambda v: -v.uploads) if v.is_late == is_late]
        flags = [f"ILIAS marks `{name}` as late, but gives no time."] * is_late
        if count > len(last):
            shown = (f"{path.parent.name}/" * (len(versions) > 1) + path.name for path in last)
            flags.append(f"`{name}` was handed in {count} times. Read: `{'`, `'.join(shown)}`.")
        for at, path in enumerate(last):
            yield path, f"{path.parent.name}/" * (at > 0) + _NOT_ALLOWED.sub(r".\1", name), flags


def _versions(folder: Path) -> Iterator[tuple[str, _Version]]:
    """Name a person's files. ILIAS calls a second work.py `work (2).py`, and marks a late one."""
    names = {path: _LATE.sub("", path.name) for path in _inside(folder)}
    plain = set(names.values())
    numbered = grouped(
        (first, (int(again[1]), path))
        if (again := _AGAIN.search(name)) and (first := _AGAIN.sub("", name)) in plain
        else (name, (0, path))
        for path, name in names.items()
    )
    for name, uploads in numbered.items():
        _, path = max(uploads)
        yield name, _Version(names[path] != path.name, len(uploads), path)


def _owner(match: re.Match[str], team: str) -> Owner:
    """Split a folder's name at the two underscores that ILIAS put in.

    A letter that is not ASCII may have become two or more underscores, and a login may hold some.
    """
    who = match["who"]
    marks = [at for at, letter in enumerate(who) if letter == "_"]
    splits = {
        who[two + 1 :]: (who[one + 1 : two], who[:one])
        for two in marks
        if who[two + 1 : two + 2] not in ("", "_")
        for one in marks
        if 0 < one < two - 1 and not _LONE_UNDERSCORE.search(f"{who[:one]} {who[one + 1 : two]}")
    }
    login = min(splits, key=len, default=who.rpartition("_")[2])
    name = re.sub("_+", "?", " ".join(splits.get(login, ())))
    sure = len(splits) == 1 and "_" not in login
    flags = () if sure else (f"The login was read as `{login}` from `{match[0]}`. Check it.",)
    return Owner("ilias", match["id"], name, "", {"team": team} if team else {}, login, flags=flags)
