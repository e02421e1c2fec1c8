"""The lists of the class that a run has been exported with: an LMS's, and a roster."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from autograder.course.errors import UserError
from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.gradebook.people import Directory, Person, grouped, match_by_student_id
from autograder.gradebook.roster import read_roster
from autograder.gradebook.sheets import fold

_PEOPLE = TypeAdapter(list[Person])


class ClassLists:
    """The run keeps both lists, since marks and extensions may name students as only one does.

    `addresses` gives what else nbgrader's gradebook knows each student by.
    """

    def __init__(
        self, run: Path, results: Mapping[str, Result], addresses: Mapping[str, list[str]]
    ) -> None:
        self._results = results
        self._addresses = addresses
        self._people_file = run / "people.json"
        self._kept_roster = run / ".roster.csv"
        self.roster_file = self._kept_roster if self._kept_roster.exists() else None

    def keep_roster(self) -> None:
        assert self.roster_file
        write_whole(self._kept_roster, self.roster_file.read_bytes())

    def remember(self, people: Iterable[Person]) -> None:
        """Keep an LMS's addresses and times, so that other exports give the same marks."""
        known = {person.lasting_id: person for person in (*self.remembered(), *people)}
        write_whole(self._people_file, _PEOPLE.dump_json(list(known.values()), indent=1))

    def stored(self) -> list[Person]:
        try:
            return _PEOPLE.validate_json(self._people_file.read_bytes())
        except FileNotFoundError:
            return []
        except ValidationError:
            raise UserError(
                f"{self._people_file} is damaged. Delete it, and export again."
            ) from None

    def remembered(self) -> list[Person]:
        """Return the people of an LMS's lists, without what a regrade has made untrue."""
        people = self.stored()
        for person in people:
            if (result := self._results.get(person.student or "")) is None:
                person.student = None
            elif result.receipt != person.receipt and (person.times or person.time_problem):
                problem = "" if result.submitted_at else "handed in again since the last worksheet"
                person.times, person.time_problem = [], problem
        return people

    def on_roster(self) -> list[Person]:
        people = read_roster(self.roster_file) if self.roster_file else []
        # An earlier export to an LMS has tied addresses to submissions and their times.
        remembered = (person for person in self.remembered() if person.student or person.doubt)
        known = {fold(key): person for person in remembered for key in (person.id, *person.keys)}
        for at, person in enumerate(people):
            keys = [fold(key) for key in (person.id, *person.keys) if not key.isdecimal()]
            if same := next(filter(None, map(known.get, keys)), None):
                own = {"id": person.id, "name": person.name, "number": ""}
                all_keys = [*person.keys, same.id, *same.keys]
                people[at] = same.model_copy(update=own | {"keys": all_keys})
        match_by_student_id(people, self._not_given_to(people), self._addresses)
        return people

    def latest(self) -> list[Person]:
        """Return the class as the exports had it: on an LMS's list, or else on the roster."""
        if not (people := self.remembered()):
            return self.on_roster()
        # Work that was graded after the last export is on no row yet. It must not pass for missing.
        directory = Directory(people)
        numbers = grouped((person.lasting_id, at) for at, person in enumerate(people))
        for result in self._not_given_to(people):
            texts = filter(None, (result.student, result.name))
            named = [at for text in texts for at in directory.find_any(text)]
            doubt = f"`{result.student}` may be theirs: export with the LMS's list again"
            for person in (people[at] for at in (*numbers[result.origin.get("id", "")], *named)):
                if person.student is None and not person.doubt:
                    person.doubt = doubt
        return people

    def with_others(self, listed: Sequence[Person]) -> list[Person]:
        """Return the `listed` people, and then one for each submission that none of them has.

        Each also goes by all that the roster and nbgrader call them, whichever list is exported.
        """
        people = [*listed, *self._others(listed)]
        for person in people:
            more = self._addresses.get(person.student or "", [])
            person.keys = list(dict.fromkeys((*person.keys, *more)))
        taken = {fold(key) for person in people for key in (person.id, *person.keys)}
        taken |= {fold(person.student or "") for person in people}
        rows = {row.student: row for row in self.on_roster() if row.student and not row.team}
        for at, person in enumerate(people):
            if not person.team and (row := rows.get(person.student or "")):
                keys = [*person.keys, *(k for k in (row.id, *row.keys) if fold(k) not in taken)]
                name = person.name or row.name
                people[at] = person.model_copy(update={"keys": keys, "name": name})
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
