"""Ties each row of a worksheet to its submission, and to its times."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import tzinfo

from autograder.course.result import Result
from autograder.course.typed import day_comes_first
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Person, hand_out, match_by_student_id
from autograder.gradebook.sheets import label_key
from autograder.platforms.moodle.names import group_key
from autograder.platforms.moodle.worksheet import IDENTIFIER, Worksheet, times_in


def _words(name: str) -> set[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = (label_key(word) for word in re.split(r"[\s_,-]+", plain))
    return {re.sub("(?<=[aou])e", "", word) for word in words} - {""}


def _same_name(one: str, other: str) -> bool:
    """Whether two names agree, though a site may add a login, reorder, or spell out accents."""
    ours, theirs = _words(one), _words(other)
    return ours <= theirs or theirs <= ours or len(ours & theirs) > 1


def people_of(run: GradedRun, sheet: Worksheet, trust_ids: bool) -> list[Person]:
    """Make a person of each of the sheet's rows, and give them their submission."""
    results = run.results.values()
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
            number=IDENTIFIER.sub(r"\2", row.get(sheet.id)),
            name=re.sub(r"<[^<>]*>", "", row.get(name)).strip(),
            keys=[row.get(column) for column in identity if row.get(column)],
            team=row.get(group),
        )
        for row in sheet.rows
    ]
    by_number: dict[str, list[int]] = {}
    for at, person in enumerate(people):
        by_number.setdefault(person.number, []).append(at)
    if any(person.team for person in people):
        hand_out(people, _team_claims(people, ours, by_number))
    else:
        _match_individuals(people, ours, by_number, trust_ids)
    others = [result for result in results if "platform" not in result.origin]
    match_by_student_id(people, others, run.formgrader.addresses)
    if trust_ids:
        given = {person.student for person in people}
        left = [result for result in others if result.student not in given]
        hand_out(people, [(result, by_number.get(result.student, [])) for result in left])
    return people


def _team_claims(
    people: Sequence[Person], results: Sequence[Result], by_number: dict[str, list[int]]
) -> Iterator[tuple[Result, list[int]]]:
    by_team: dict[str, list[int]] = {}
    for at, person in enumerate(people):
        if person.team:
            by_team.setdefault(group_key(person.team), []).append(at)
    for result in results:
        owner = result.origin["name"]
        team = by_team.get(group_key(owner), [])
        if len({people[at].team for at in team}) > 1:
            for at in team:
                people[at].doubt = f"several groups become `{owner}` in a file's name"
        elif team:  # the number is the group's, and means nothing in the worksheet
            yield result, team
        else:
            numbered = by_number.get(result.origin["id"], [])
            yield result, [at for at in numbered if _is_members_copy(people[at], owner)]


def _is_members_copy(person: Person, owner: str) -> bool:
    """Whether `owner` is `<group>-<name>`, as older sites name each member's copy."""
    in_team = group_key(owner).startswith(f"{group_key(person.team)}-")
    return in_team and _words(person.name) <= _words(owner)


def _match_individuals(
    people: Sequence[Person],
    results: Sequence[Result],
    by_number: dict[str, list[int]],
    trust: bool,
) -> None:
    """Match by number. Where a name differs, the number counts only if most other names agree.

    Otherwise the numbers may be those of groups, or of another assignment.
    """
    agreeing, differing = [], []
    for result in results:
        numbered = by_number.get(result.origin["id"], [])
        if agreed := [at for at in numbered if names_agree(people[at], result.origin["name"])]:
            agreeing.append((result, agreed))
        elif numbered:
            differing.append((result, numbered))
    hand_out(people, agreeing)
    if trust or len(agreeing) > len(differing):
        hand_out(people, differing)
    for result, numbered in differing:
        for person in (people[at] for at in numbered if people[at].student is None):
            name = result.origin["name"]
            person.doubt = f"the submission with this id is named `{name}`: see --trust-ids"


def names_agree(person: Person, owner: str) -> bool:
    anonymous = label_key(owner) == label_key(person.id.removesuffix(person.number))
    return anonymous or _same_name(person.name, owner)


def _all_differ(pairs: set[tuple[str, str]]) -> bool:
    values = [value for _, value in pairs if value]
    return len(set(values)) == len(values)


def _group_column(sheet: Worksheet, results: Sequence[Result]) -> int | None:
    if sheet.at["group"] is not None:
        return sheet.at["group"]
    owners = {group_key(result.origin["name"]) for result in results}
    # The groups stand just before the grade or the marker, and never in the first two columns.
    for column in (sheet.grade - 1, sheet.grade - 2):
        values = {group_key(row.get(column)) for row in sheet.rows} - {""}
        if column > sheet.id + 1 and 2 * len(owners & values) > len(owners):
            return column
    return None


def _name_column(sheet: Worksheet) -> int | None:
    """Find the column of the names. It is the second, unless marking is anonymous."""
    if sheet.at["name"] is not None or sheet.at["status"] == sheet.id + 1:
        return sheet.at["name"]
    second = sheet.id + 1
    values = [row.get(second) for row in sheet.rows]
    if second == sheet.grade - 1 or any(" - " in value or value.endswith(" -") for value in values):
        return None
    return second if 2 * len(set(values)) > len(values) else None


def add_times(sheet: Worksheet, people: Sequence[Person], zone: tzinfo) -> None:
    """Give each person the time of submission and the deadline that their row shows."""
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
