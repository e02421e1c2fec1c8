"""Gives a group's work to its members.

Canvas files a group's work under the group's name and one member's id.
"""

from collections.abc import Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.result import Result
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Person, is_named_after
from autograder.gradebook.sheets import has_labels, label_key, read_sheet
from autograder.platforms.teams import KEPT_TEAM, require_choice

Owned = tuple[Person, Result]  # a submission, with the person whose id it has
_LABELS = {"id": ("canvas_user_id",), "group": ("group_name",)}


def settle(
    run: GradedRun,
    people: Sequence[Person],
    other_named: Sequence[Owned],
    group_set: Path | None,
    teams: str | None,
) -> dict[str, str]:
    """Give each person their group: that in `group_set`, or else that of the last export.

    Return the earlier group, by id, of those who have moved and are still marked with it.
    """
    _require_one_each(run, [result for _, result in other_named])
    before = {person.id: person for person in run.lists.stored()}
    today = _read(group_set) if group_set else {id_: old.group for id_, old in before.items()}
    for person in people:
        person.group = today.get(person.id, "")
    work = {group: result.student for group, result in _work_by_group(other_named, {}).items()}
    moved = []
    for person in people if any(old.team for old in before.values()) else ():
        old = before.get(person.id) or Person(id=person.id, student=person.student)
        # With work of their own, or in a group that was only renamed, their mark stays theirs.
        keeps_work = old.student and (not old.team or old.student == work.get(person.group))
        if old.team != person.group and not keeps_work:
            moved.append((person, old.team, person.group))
    require_choice(moved, teams)
    kept = {}
    for person, team, _ in moved if teams == "old" else ():
        run.notices.add(KEPT_TEAM, f"{person.label}: {team or 'none'}")
        kept[person.id] = team
    if group_set and not _work_by_group(other_named, kept):
        raise UserError(
            f"No work in {run.folder.path} has the name of its owner's group in {group_set}. Give "
            "the group set of this assignment, as it was when the submissions were downloaded."
        )
    return kept


def _work_by_group(other_named: Sequence[Owned], kept: dict[str, str]) -> dict[str, Result]:
    named = ((kept.get(owner.id, owner.group), result) for owner, result in other_named)
    return {group: result for group, result in named if is_named_after(result, group)}


def with_new_members(people: Sequence[Person], kept: dict[str, str]) -> set[str]:
    """Give the ids of those whose group in Canvas holds someone who is marked with another."""
    joined = {person.group for person in people if person.id in kept} - {""}
    return {person.id for person in people if person.group in joined}


def share(
    people: Sequence[Person], other_named: Sequence[Owned], kept: dict[str, str]
) -> list[Result]:
    """Give work that has the name of its owner's group to all members, and return the rest."""
    shared, group_of = _work_by_group(other_named, kept), {p.id: p.group for p in people} | kept
    for person in people:
        if work := shared.get(group_of[person.id]):
            person.offer([work])
        if person.student == (work.student if work else None):  # else they have work of their own
            person.team = group_of[person.id]
    alone = {group_of[person.id]: person for person in people if person.student}
    for person in (each for each in people if each.team and not (each.student or each.doubt)):
        if other := alone.get(person.team):
            person.doubt = f"the work of {other.label} may be for their group `{person.team}`"
    return [work for owner, work in other_named if not is_named_after(work, group_of[owner.id])]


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
