"""Ties each row of a worksheet to its submission, and to its times."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo

from autograder.course.result import Result
from autograder.course.typed import day_comes_first
from autograder.platforms.marks.people import Person, hand_out, match_by_student_id
from autograder.platforms.moodle.names import group_key
from autograder.platforms.moodle.worksheet import IDENTIFIER, Worksheet, times_in
from autograder.platforms.sheets import label_key


def participant(person: Person) -> str:
    match = IDENTIFIER.fullmatch(person.id)
    return match[2] if match else ""


def _words(name: str) -> set[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = (label_key(word) for word in re.split(r"[\s_,-]+", plain))
    return {re.sub("(?<=[aou])e", "", word) for word in words} - {""}


def _same_name(one: str, other: str) -> bool:
    """Sites add a login or a middle name, reorder the rest, and spell out accents."""
    ours, theirs = _words(one), _words(other)
    return ours <= theirs or theirs <= ours or len(ours & theirs) > 1


def people_of(sheet: Worksheet, results: Sequence[Result], trust_ids: bool) -> list[Person]:
    """One for each of the sheet's rows."""
    ours = [result for result in results if result.origin.get("platform") == "moodle"]
    group = _group_column(sheet, ours)
    name = _name_column(sheet)
    # Identity fields are told from a status or a department by being different for everyone.
    identity = [
        column
        for column in sheet.about_person
        if column not in (name, group, sheet.at["status"])
        and _all_differ({(row.get(sheet.id), row.get(column)) for row in sheet.rows})
    ]
    people = [
        Person(
            id=row.get(sheet.id),
            name=re.sub(r"<[^<>]*>", "", row.get(name)).strip(),
            keys=[row.get(column) for column in identity if row.get(column)],
            team=row.get(group),
        )
        for row in sheet.rows
    ]
    by_number: dict[str, list[int]] = {}
    by_team: dict[str, list[int]] = {}
    for at, person in enumerate(people):
        by_number.setdefault(participant(person), []).append(at)
        if person.team:
            by_team.setdefault(group_key(person.team), []).append(at)

    claims = []
    for result in ours:
        owner, numbered = result.origin["name"], by_number.get(result.origin["id"], [])
        if team := by_team.get(group_key(owner)):
            # The number is the group's, and means nothing in the worksheet.
            if len({people[at].team for at in team}) == 1:
                claims.append((result, team))
            else:
                for at in team:
                    people[at].doubt = f"several groups become `{owner}` in a file's name"
            continue
        agreed = [at for at in numbered if trust_ids or _agrees(people[at], owner, bool(by_team))]
        claims.append((result, agreed))
        if not agreed and not by_team:
            for at in numbered:
                people[
                    at
                ].doubt = f"the submission with this id is named `{owner}`: see --trust-ids"
    for _, agreed in claims:
        for at in agreed:
            if not people[at].team:
                people[at].doubt = ""
    hand_out(people, claims)
    others = [result for result in results if "platform" not in result.origin]
    match_by_student_id(people, others)
    if trust_ids:
        given = {person.student for person in people}
        hand_out(
            people, [(r, by_number.get(r.student, [])) for r in others if r.student not in given]
        )
    return people


def _agrees(person: Person, owner: str, teams: bool) -> bool:
    if teams:  # older sites name each member's copy `<group>-<name>`
        in_team = group_key(owner).startswith(f"{group_key(person.team)}-")
        return in_team and _words(person.name) <= _words(owner)
    anonymous = label_key(owner) == label_key(person.id.removesuffix(participant(person)))
    return anonymous or _same_name(person.name, owner)


def _all_differ(pairs: set[tuple[str, str]]) -> bool:
    values = [value for _, value in pairs if value]
    return len(set(values)) == len(values)


def _group_column(sheet: Worksheet, results: Sequence[Result]) -> int | None:
    if sheet.at["group"] is not None:
        return sheet.at["group"]
    owners = {group_key(result.origin["name"]) for result in results}
    # It stands just before the grade, or before the marker; the first two are never it.
    for column in (sheet.grade - 1, sheet.grade - 2):
        values = {group_key(row.get(column)) for row in sheet.rows} - {""}
        if column > sheet.id + 1 and 2 * len(owners & values) > len(owners):
            return column
    return None


def _name_column(sheet: Worksheet) -> int | None:
    """The second, unless marking is anonymous, when that is the status."""
    if sheet.at["name"] is not None or sheet.at["status"] == sheet.id + 1:
        return sheet.at["name"]
    second = sheet.id + 1
    values = [row.get(second) for row in sheet.rows]
    if second == sheet.grade - 1 or any(" - " in value or value.endswith(" -") for value in values):
        return None
    return second if 2 * len(set(values)) > len(values) else None


def add_times(sheet: Worksheet, people: Sequence[Person], zone: tzinfo) -> None:
    submitted, due = sheet.at["submitted"], sheet.due_column()
    day_first = day_comes_first(
        row.get(column) for row in sheet.rows for column in (submitted, due)
    )
    # The date that most rows have is the class's, and course.yaml decides that one.
    usual = Counter(row.get(due) for row in sheet.rows).most_common(1)[0][0]
    for row, person in zip(sheet.rows, people, strict=True):
        if person.student is None:
            continue
        try:
            person.due = sheet.extension(row, zone)
            if person.due is None and row.get(due) not in (usual, "", "-"):
                person.due = times_in(row.get(due), zone, day_first)[-1]
            if submitted is None:
                raise ValueError("cannot tell its column: give --submitted-column")
            if row.get(submitted) not in ("", "-"):
                person.times = times_in(row.get(submitted), zone, day_first)
        except ValueError as error:
            person.time_problem = str(error)
