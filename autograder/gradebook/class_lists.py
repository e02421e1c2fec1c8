"""The lists of the class that a run has been exported with: an LMS's, and a roster."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from autograder.course.errors import UserError
from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.gradebook.people import (
    Directory,
    Person,
    grouped,
    is_named_after,
    match_by_student_id,
)
from autograder.gradebook.roster import read_roster
from autograder.gradebook.sheets import fold, label_key

_PEOPLE = TypeAdapter(list[Person])
_PEOPLE_FILE = "people.json"
_FROM_WORKSHEET = ("times", "time_problem", "due", "withdrawn")


class ClassLists:
    """The run keeps both lists, so that what one of them says holds whichever is exported.

    `addresses` gives what else nbgrader's gradebook knows each student by.
    """

    def __init__(
        self, run: Path, results: Mapping[str, Result], addresses: Mapping[str, list[str]]
    ) -> None:
        self._results = results
        self._addresses = addresses
        self._people_file = run / _PEOPLE_FILE
        self._kept_roster = run / ".roster.csv"
        self.roster_file = self._kept_roster if self._kept_roster.exists() else None

    def keep_roster(self) -> None:
        assert self.roster_file
        write_whole(self._kept_roster, self.roster_file.read_bytes())

    def remember(self, people: Sequence[Person]) -> None:
        """Keep an LMS's list. Each of its people takes the place of their earlier row."""
        earlier = self.remembered()
        replaced = _same_people(earlier, people)
        others = [person for at, person in enumerate(earlier) if at not in replaced]
        known = {person.lasting_id: person for person in (*others, *_joined(people, earlier))}
        write_whole(self._people_file, _PEOPLE.dump_json(list(known.values()), indent=1))

    def stored(self) -> list[Person]:
        return stored_people(self._people_file.parent)

    def remembered(self) -> list[Person]:
        """Return the people of an LMS's lists, without what a regrade has made untrue."""
        people = self.stored()
        for person in people:
            result = self._results.get(person.student or "")
            if result is None:
                person.student = None
            elif _is_other_groups(result, person):
                person.student, person.has_new_work = None, True
                person.doubt = f"`{result.student}` has a new name: export with the groups again"
            elif result.receipt != person.receipt and (person.times or person.time_problem):
                problem = "" if result.submitted_at else "handed in again since the last worksheet"
                person.times, person.time_problem = [], problem
                person.has_new_work = bool(problem)
        return people

    def on_roster(self) -> list[Person]:
        people = read_roster(self.roster_file) if self.roster_file else []
        # An export to an LMS has tied addresses to submissions.
        for at, row in _same_people(people, self._in_lms() if people else []).items():
            tied = row.model_dump(include={"student", "receipt", "team", "doubt", "has_new_work"})
            people[at] = people[at].model_copy(update=tied)
        match_by_student_id(people, self._not_given_to(people), self._addresses)
        return people

    def latest(self) -> list[Person]:
        """Return the class as the exports had it: on an LMS's list, or else on the roster."""
        return self._in_lms() or self.on_roster()

    def with_others(self, listed: Sequence[Person]) -> list[Person]:
        """Return the `listed` people, and then one for each submission that none of them has."""
        people = [*listed, *self._others(listed)]
        for person in people:
            more = self._addresses.get(person.student or "", [])
            person.keys = list(dict.fromkeys((*person.keys, *more)))
        return _joined(_joined(people, self.remembered()), self.on_roster())

    def _in_lms(self) -> list[Person]:
        """Return an LMS's list. Work that was graded since is on no row, but is not missing."""
        people = self.remembered()
        directory = Directory(people)
        numbers = grouped((person.lasting_id, at) for at, person in enumerate(people))
        teams = grouped((label_key(p.team), at) for at, p in enumerate(people) if label_key(p.team))
        for result in self._not_given_to(people) if people else ():
            texts = filter(None, (result.student, result.name))
            named = [at for text in texts for at in directory.find_any(text)]
            named += numbers[result.origin.get("id", "")]
            named += teams[label_key(result.origin.get("name", ""))]
            for person in (people[at] for at in named):
                if person.student is None:
                    person.has_new_work = True
                    person.doubt = (
                        f"`{result.student}` may be theirs: export with the LMS's list again"
                    )
        return people

    def _others(self, listed: Sequence[Person]) -> list[Person]:
        known = {person.student: person for person in self.remembered()}
        others = []
        for result in self._not_given_to(listed):
            person = known.get(result.student) or Person.of(result)
            if person.team:  # one member must not stand for the whole team
                person = Person.of(result).model_copy(update={"withdrawn": person.withdrawn})
            others.append(person)
        return others

    def _not_given_to(self, people: Sequence[Person]) -> list[Result]:
        given = {person.student for person in people}
        return [result for id_, result in self._results.items() if id_ not in given]


def stored_people(run: Path) -> list[Person]:
    """Read the people of the LMS's lists that a run has been exported with."""
    try:
        people = _PEOPLE.validate_json((run / _PEOPLE_FILE).read_bytes())
    except FileNotFoundError:
        return []
    except ValidationError:
        raise UserError(f"{run / _PEOPLE_FILE} is damaged. Delete it, and export again.") from None
    return [person.model_copy(update={"in_lms": True}) for person in people]


def _is_other_groups(result: Result, person: Person) -> bool:
    """Whether Canvas now files another group's work under the id that this person's had."""
    is_in_group = bool(person.team) and result.origin.get("platform") == "canvas"
    return is_in_group and not is_named_after(result, person.team)


def _joined(people: Sequence[Person], rows: Sequence[Person]) -> list[Person]:
    """Give each person what their row in another list has: its names, and what only it knows."""
    joined = list(people)
    taken = {fold(key) for p in people for key in (p.id, p.student or "", *p.keys)}
    for at, row in _same_people(people, rows).items():
        person = people[at]
        names = [key for key in (row.id, *row.keys) if fold(key) not in taken]
        more = {"keys": [*person.keys, *names], "name": person.name or row.name}
        if row.in_lms and not person.number and row.student == person.student:
            more |= {name: getattr(row, name) for name in _FROM_WORKSHEET}
        is_in_canvas = person.in_lms and not person.number
        excused = row.excused if row.in_lms and not is_in_canvas else person.excused
        joined[at] = person.model_copy(update=more | {"excused": excused})
    return joined


def _same_people(people: Sequence[Person], rows: Sequence[Person]) -> dict[int, Person]:
    """Find each person's row in another list: by the LMS's id, their work, or an address."""
    found: dict[int, Person] = {}
    ways: tuple[Callable[[Person], Iterable[str]], ...] = (
        lambda person: [person.lasting_id] * person.in_lms,
        lambda person: [person.student] if person.student and not person.team else [],
        _lasting_names,
    )
    for names_of in ways:
        used = set(map(id, found.values()))
        named = grouped((n, row) for row in rows if id(row) not in used for n in set(names_of(row)))
        for at, person in enumerate(people):
            fitting = {row.id: row for name in names_of(person) for row in named.get(name, ())}
            if at not in found and len(fitting) == 1:
                [found[at]] = fitting.values()
    claims = Counter(theirs for theirs, _ in {(row.id, people[at].id) for at, row in found.items()})
    return {at: row for at, row in found.items() if claims[row.id] == 1}


def _lasting_names(person: Person) -> list[str]:
    """List what may name a person in another list too. An LMS's own id does not."""
    names = person.keys if person.in_lms else (person.id, *person.keys)
    return [fold(name) for name in names if " " not in name]
