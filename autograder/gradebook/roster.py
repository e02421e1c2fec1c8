"""Reads a list of the class that comes from no LMS."""

from pathlib import Path

from autograder.gradebook.people import Person, brightspace_ids
from autograder.gradebook.sheets import has_labels, read_sheet

_IDS = (
    "id", "student id", "identifier", "username", "login", "id number", "student number",
    "sis user id", "sis login id", "email", "email address", "org defined id",
)  # fmt: skip
_NAMES = ("name", "full name", "student name", "student")


def read_roster(path: Path) -> list[Person]:
    sheet = read_sheet(path, has_labels((*_IDS, *_NAMES)), "It needs a column `id` or `email`.")
    ids = [sheet.column([label]) for label in _IDS]
    halves = [sheet.column(["first name", "given name"]), sheet.column(["last name", "surname"])]
    whole = sheet.column(_NAMES)
    people = []
    for row in sheet.rows:
        name = row.get(whole) or " ".join(map(row.get, halves)).strip()
        keys = [row.get(column) for column in ids if row.get(column)] or [name]
        keys.sort(key=lambda key: bool(brightspace_ids([key])))  # no gradebook has that id
        keys += [key[1:] for key in keys if key[1:] and key[0] == "#"]  # as Brightspace writes ids
        people.append(Person(id=keys[0] or f"line {row.line}", name=name, keys=keys[1:]))
    return people
