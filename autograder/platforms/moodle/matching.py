"""Ties each row of a worksheet to its submission, and to its times."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, tzinfo

from autograder.course.result import Result
from autograder.course.typed import day_comes_first
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Person, grouped, match_by_student_id
from autograder.gradebook.sheets import label_key
from autograder.platforms.moodle.names import group_key
from autograder.platforms.moodle.worksheet import IDENTIFIER, Worksheet, times_in


def _words(name: str) -> set[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = (label_key(word) for word in re.split(r"[\s_,-]+", plain))
    return {re.sub("(?<=[aou])e", "", word) for word in words} - {""}


def people_of(run: GradedRun, sheet: Worksheet, trust_ids: bool) -> list[Person]:
    """Make a person of each of the sheet's rows, and give them their submission."""
    results = run.results.values()
    ours = [result for result in results if result.origin.get("platform") == "moodle"]
    group = _group_column(sheet, ours)
    name = _name_column(sheet)
    shared = (sheet.at[label] for label in ("status", "department", "institution"))
    no_identity = {name, group, *shared}
    identity = [
        column
        for column in sheet.about_person
        if column not in no_identity
        and _is_identity({(row.get(sheet.id), row.get(column)) for row in sheet.rows})
    ]
    people = [
        Person(
            id=row.get(sheet.id),
            number=IDENTIFIER.sub(r"\2", row.get(sheet.id)),
            name=re.sub(r"<[^<>]*>", "", row.get(name)).strip(),
            keys=[row.get(column) for column in identity if row.get(column)],
            team=row.get(group),
            in_lms=True,
        )
        for row in sheet.rows
    ]
    if any(person.team for person in people):
        _match_teams(people, ours)
    else:
        _match_individuals(people, ours, trust_ids)
    others = [result for result in results if "platform" not in result.origin]
    match_by_student_id(people, others, run.formgrader.addresses)
    if trust_ids:
        given = {person.student for person in people}
        left = grouped((r.student, r) for r in others if r.student not in given)
        for person in people:
            person.offer(left[person.number])
    return people


def _match_teams(people: Sequence[Person], results: Sequence[Result]) -> None:
    """Match by the group's name. The number beside it is the group's, which no row has."""
    teams = Counter(map(group_key, {person.team for person in people} - {""}))
    by_team = grouped((group_key(result.origin["name"]), result) for result in results)
    copies = grouped((r.origin["id"], r) for r in results if not teams[group_key(r.origin["name"])])
    for person in people:
        shared = by_team[group_key(person.team)] if person.team else []
        if shared and teams[group_key(person.team)] > 1:
            person.doubt = f"several groups become `{shared[0].origin['name']}` in a file's name"
        own = [r for r in copies[person.number] if _is_members_copy(person, r.origin["name"])]
        person.offer(shared + own)


def _is_members_copy(person: Person, owner: str) -> bool:
    """Whether `owner` is `<group>-<name>`, as older sites name each member's copy."""
    in_team = group_key(owner).startswith(f"{group_key(person.team)}-")
    return in_team and _words(person.name) <= _words(owner)


def _match_individuals(people: Sequence[Person], results: Sequence[Result], trust: bool) -> None:
    """Match by number. Where a name differs, the number counts only if most other names agree.

    Otherwise the numbers may be those of groups, or of another assignment.
    """
    by_number = grouped((result.origin["id"], result) for result in results)
    agree = [
        names_agree(person, result) for person in people for result in by_number[person.number]
    ]
    trust = trust or 2 * sum(agree) > len(agree)
    for person in people:
        numbered = by_number[person.number]
        person.offer([result for result in numbered if names_agree(person, result)])
        if trust:
            person.offer(numbered)
        elif numbered and person.student is None:
            name = numbered[0].origin["name"]
            person.doubt = f"the submission with this id is named `{name}`: see --trust-ids"


def names_agree(person: Person, result: Result) -> bool:
    """Whether a row and the zip agree. A site may add a login, reorder, or spell out accents."""
    owner = result.origin.get("name", "")
    anonymous = label_key(owner) == label_key(person.id.removesuffix(person.number))
    ours, theirs = _words(person.name), _words(owner)
    return anonymous or ours <= theirs or theirs <= ours or len(ours & theirs) > 1


def _is_identity(pairs: set[tuple[str, str]]) -> bool:
    """Whether a column's values, each with its row's id, are addresses, logins or numbers.

    Those differ for everyone. So does a department that few rows give, but it is a plain word.
    """
    values = [value for _, value in pairs if value]
    is_filled = 2 * len(values) > len(pairs)
    are_ids = is_filled or any(re.search(r"[@\d]", value) for value in values)
    return are_ids and len(set(values)) == len(values)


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


def add_times(run: GradedRun, sheet: Worksheet, people: Sequence[Person], zone: tzinfo) -> None:
    """Give each person the time of submission and the deadline that their row shows.

    Work that came in Moodle's zip is withdrawn if the row shows none.
    """
    submitted, due = sheet.at["submitted"], sheet.due_column()
    day_first = day_comes_first(
        row.get(column) for row in sheet.rows for column in (submitted, due)
    )
    for row, person in zip(sheet.rows, people, strict=True):
        if person.student is None:
            if row.get(submitted) not in ("", "-") and not (person.doubt or sheet.lacks_work(row)):
                person.doubt = "Moodle shows a submission, but the zip that was graded lacks it"
            continue
        if run.results[person.student].origin.get("platform") == "moodle" and sheet.lacks_work(row):
            person.withdrawn = person.receipt
            if sheet.is_reopened(row):
                person.reopened = True
                person.doubt = "reopened for a new attempt: grade that, or give a `final`"
            continue
        try:
            # A row does not say whether its date is an override, and its student saw it either way.
            dates = [*sheet.extension(row, zone), *times_in(row.get(due), zone, day_first)]
            person.due = max(dates, key=datetime.timestamp, default=None)
            if submitted is None:
                raise ValueError("cannot tell its column: give --submitted-column")
            person.times = times_in(row.get(submitted), zone, day_first)
        except ValueError as error:
            person.time_problem = str(error)
