"""Reads a list of the class that comes from no LMS."""

from pathlib import Path

from autograder.disk import write_whole
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Directory, Person, grouped, match_by_student_id
from autograder.gradebook.sheets import fold, has_labels, read_sheet

_COPY = ".roster.csv"
_IDS = (
    "id", "student id", "identifier", "username", "login", "id number", "student number",
    "sis user id", "sis login id", "email", "email address",
)  # fmt: skip
_NAMES = ("name", "full name", "student name", "student")


def class_list(run: GradedRun) -> list[Person]:
    """Return the class as a run's exports had it: on an LMS's list, or else on the last roster."""
    copy = run.folder.path / _COPY
    if not (people := run.remembered()):
        return read_roster(run, copy) if copy.exists() else []
    # Work that was graded after the last export is on no row yet. It must not pass for missing.
    directory, given = Directory(people), {person.student for person in people}
    numbers = grouped((person.lasting_id, at) for at, person in enumerate(people))
    for result in (result for id_, result in run.results.items() if id_ not in given):
        texts = filter(None, (result.student, result.name))
        named = [at for text in texts for at in directory.find_any(text)]
        for person in (people[at] for at in (*numbers[result.origin.get("id", "")], *named)):
            if person.student is None and not person.doubt:
                person.doubt = f"`{result.student}` may be theirs: export with the LMS's list again"
    return people


def keep_roster(run: GradedRun, path: Path) -> None:
    """Keep a roster in the run, since marks and extensions may name students as only it does."""
    write_whole(run.folder.path / _COPY, path.read_bytes())


def read_roster(run: GradedRun, path: Path) -> list[Person]:
    sheet = read_sheet(path, has_labels((*_IDS, *_NAMES)), "It needs a column `id` or `email`.")
    ids = [sheet.column([label]) for label in _IDS]
    halves = [sheet.column(["first name", "given name"]), sheet.column(["last name", "surname"])]
    whole = sheet.column(_NAMES)
    people = []
    for row in sheet.rows:
        name = row.get(whole) or " ".join(map(row.get, halves)).strip()
        keys = [row.get(column) for column in ids if row.get(column)] or [name]
        people.append(Person(id=keys[0] or f"line {row.line}", name=name, keys=keys[1:]))
    # An earlier export to an LMS has tied addresses to submissions and their times.
    remembered = (person for person in run.remembered() if person.student or person.doubt)
    known = {fold(key): person for person in remembered for key in (person.id, *person.keys)}
    for at, person in enumerate(people):
        keys = [fold(key) for key in (person.id, *person.keys) if not key.isdecimal()]
        if same := next(filter(None, map(known.get, keys)), None):
            own = {"id": person.id, "name": person.name, "number": ""}
            people[at] = same.model_copy(update=own | {"keys": [*person.keys, same.id, *same.keys]})
    given = {person.student for person in people}
    left = [result for id_, result in run.results.items() if id_ not in given]
    match_by_student_id(people, left, run.formgrader.addresses)
    return people
