"""Gives a group's work to its members.

Canvas files a group's work under the group's name and one member's id.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.course.errors import UserError
from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Person, is_named_after
from autograder.gradebook.sheets import has_labels, label_key, read_sheet
from autograder.platforms.teams import KEPT_TEAM, require_choice

Owned = tuple[Person, Result]  # a submission, with the person whose id it has
_LABELS = {"id": ("canvas_user_id",), "group": ("group_name",)}
_FIRST_SET = ".groups.csv"


class Settled(NamedTuple):
    kept: dict[str, str]  # by id, the earlier group of those who have moved and are marked with it
    work: dict[str, Result]  # by group


def settle(
    run: GradedRun,
    people: Sequence[Person],
    other_named: Sequence[Owned],
    group_set: Path | None,
    teams: str | None,
) -> Settled:
    """Give each person their group: that in `group_set`, or else that of the last export."""
    _require_one_each(run, [result for _, result in other_named])
    before = {person.id: person for person in run.lists.stored()}
    today = _read(group_set) if group_set else {id_: old.group for id_, old in before.items()}
    for person in people:
        person.group = today.get(person.id, "")
    named = {r.student: group for group, r in _work(run, people, other_named, today).items()}
    present = set(today.values())
    # Someone with work of their own keeps it, and a group that is gone may have been renamed.
    earlier = {
        id_: old.team if old.team in present else named.get(old.student or "", old.team)
        for id_, old in before.items()
        if old.team or not old.student
    }
    if group_set and (run.folder.path / _FIRST_SET).exists():
        first = _read(run.folder.path / _FIRST_SET)
        earlier |= {p.id: first.get(p.id, "") for p in people if p.id not in before}
    moved = [(p, earlier[p.id], p.group) for p in people if earlier.get(p.id, p.group) != p.group]
    moved *= any(earlier.values())  # else no earlier export knew of groups
    require_choice(moved, teams)
    kept = {}
    for person, team, _ in moved if teams == "old" else ():
        run.notices.add(KEPT_TEAM, f"{person.label}: {team or 'none'}")
        kept[person.id] = team
    work = _work(run, people, other_named, today | kept)
    if group_set and not work:
        raise UserError(
            f"No work in {run.folder.path} has the name of its owner's group in {group_set}. Give "
            "the group set of this assignment, as it was when the submissions were downloaded."
        )
    return Settled(kept, work)


def keep_first_set(run: GradedRun, group_set: Path | None) -> None:
    """Keep the first group set in the run. It also has those who are in no gradebook so far."""
    if group_set and not (run.folder.path / _FIRST_SET).exists():
        write_whole(run.folder.path / _FIRST_SET, group_set.read_bytes())


def _work(
    run: GradedRun, people: Sequence[Person], other_named: Sequence[Owned], group_of: dict[str, str]
) -> dict[str, Result]:
    """Find each group's work by its name.

    Another assignment's groups may have the same names. So the work's owner must be a member, have
    been one at an earlier export, or have left the course.
    """
    groups = {label_key(group): group for group in group_of.values() if label_key(group)}
    taken = {*run.absent, *(person.student for person in people)}
    ownerless = (r for r in run.results.values() if r.student not in taken)
    fitting = [
        (group_of.get(r.origin.get("id", "")) or groups.get(label_key(r.name or ""), ""), r)
        for r in ownerless
    ]
    fitting += [(p.team, run.results[p.student]) for p in run.lists.remembered() if p.student]
    fitting += [(g, r) for p, r in other_named for g in (p.group, group_of.get(p.id, ""))]
    return {
        group: result
        for group, result in fitting
        if groups.get(label_key(group)) and is_named_after(result, group)
    }


def with_new_members(people: Sequence[Person], kept: dict[str, str]) -> set[str]:
    """Give the ids of those whose group in Canvas holds someone who is marked with another."""
    joined = {person.group for person in people if person.id in kept} - {""}
    return {person.id for person in people if person.group in joined}


def share(people: Sequence[Person], other_named: Sequence[Owned], settled: Settled) -> list[Result]:
    """Give each group's work to all its members, and return the other work of another name."""
    kept, shared = settled
    of_groups = {work.student for work in shared.values()}
    group_of = {person.id: person.group for person in people} | kept
    for person in people:
        if person.student in of_groups:  # its owner may have left that group
            person.student, person.receipt = None, ""
        if work := shared.get(group_of[person.id]):
            person.offer([work])
        if person.student == (work.student if work else None):  # else they have work of their own
            person.team = group_of[person.id]
    alone = {group_of[person.id]: person for person in people if person.student}
    for person in (each for each in people if each.team and not (each.student or each.doubt)):
        if other := alone.get(person.team):
            person.doubt = f"the work of {other.label} may be for their group `{person.team}`"
    return [work for _, work in other_named if work.student not in of_groups]


def _read(path: Path) -> dict[str, str]:
    """Read a group set's CSV file, which gives each student's group by their Canvas id."""
    expected = "It needs the columns `canvas_user_id` and `group_name`."
    sheet = read_sheet(path, has_labels(*_LABELS.values()), expected)
    at, groups = sheet.columns(_LABELS), dict[str, str]()
    for row in sheet.rows:
        id_, group = row.get(at["id"]), row.get(at["group"])
        if id_ and group and groups.setdefault(id_, group) != group:
            raise UserError(f"{sheet.place(row)}: `{id_}` is in two groups. Remove one row.")
    return groups


def has_other_name(result: Result, person: Person) -> bool:
    """Whether work has another name than its owner, as a group's has."""
    letters = sorted(label_key(result.origin.get("name", "")))
    return "quiz" not in result.origin and letters not in ([], sorted(label_key(person.name)))


def _require_one_each(run: GradedRun, groups: Sequence[Result]) -> None:
    """Refuse a group's older result. Canvas files its work under another id as members change."""
    latest = {each.origin["name"]: each for each in groups if each.student not in run.absent}
    for old in (each for each in groups if each.student in run.absent):
        if new := latest.get(old.origin["name"]):
            raise UserError(
                f"The work of the group `{old.origin['name']}` is now under `{new.student}`, and "
                f"`{old.student}` is not in the latest download. Delete "
                f"{run.folder.student_dir(old.student)}, and give any hand marks to the new id."
            )
