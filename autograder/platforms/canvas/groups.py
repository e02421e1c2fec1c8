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
) -> set[str]:
    """Give each person their group: that in `group_set`, or else that of the last export.

    Return the ids of those whose group in Canvas now holds someone who is marked with another.
    """
    _require_one_each(run, [result for _, result in other_named])
    before = {person.id: person for person in run.lists.stored()}
    today = _read(group_set) if group_set else {id_: old.group for id_, old in before.items()}
    for person in people:
        person.group = today.get(person.id, "")
    work = {group: result.student for group, result in _work_by_group(other_named).items()}
    had_groups = any(old.team for old in before.values())
    moved = [
        (person, old.group, person.group)
        for person in people
        if had_groups and (old := before.get(person.id)) and old.group != person.group
        if (old.team or not old.student) and old.student != work.get(person.group)
    ]
    kept = moved if teams == "old" else []
    for person, team, _ in kept:
        run.notices.add(KEPT_TEAM, f"{person.label}: {team or 'none'}")
        person.group = team
    require_choice(moved, teams)
    if group_set and not _work_by_group(other_named):
        raise UserError(
            f"No work in {run.folder.path} has the name of its owner's group in {group_set}. Give "
            "the group set of this assignment, as it was when the submissions were downloaded."
        )
    joined = {group for _, _, group in kept if group}
    return {id_ for id_, group in today.items() if group in joined}


def _work_by_group(other_named: Sequence[Owned]) -> dict[str, Result]:
    return {p.group: result for p, result in other_named if is_named_after(result, p.group)}


def share(people: Sequence[Person], other_named: Sequence[Owned]) -> list[Result]:
    """Give work that has the name of its owner's group to all members, and return the rest."""
    shared = _work_by_group(other_named)
    for person in people:
        if work := shared.get(person.group):
            person.offer([work])
        if person.student == (work.student if work else None):  # else they have work of their own
            person.team = person.group
    alone = {person.group: person for person in people if person.student}
    for person in (each for each in people if each.team and not (each.student or each.doubt)):
        if other := alone.get(person.team):
            person.doubt = f"the work of {other.label} may be for their group `{person.team}`"
    return [result for owner, result in other_named if not is_named_after(result, owner.group)]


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
