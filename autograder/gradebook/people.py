"""The people of an export, and how a name in an instructor's file finds one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel

from autograder.course.errors import UserError
from autograder.course.result import Result
from autograder.gradebook.sheets import fold, label_key

_Key = TypeVar("_Key")
_T = TypeVar("_T")


class Person(BaseModel):
    """One row of a worksheet, a gradebook or a roster, or a submission that is on none."""

    id: str
    number: str = ""  # Moodle's, for this assignment
    name: str = ""
    keys: list[str] = []  # other things that are theirs alone: an address, a login
    team: str = ""
    group: str = ""  # in Canvas's group set. It is their `team` unless their work is other work
    ilias_team: str = ""  # unlike in a `team`, each member has a result of their own for its work
    student: str | None = None  # their result's id in the run
    receipt: str = ""  # of that result, to tell when what follows is out of date
    downloaded: float = 0  # see RunInfo: it tells whether a newer zip has been graded since
    times: list[datetime] = []  # of submission, by the LMS; two if the clocks went back over it
    time_problem: str = ""  # why the LMS's row cannot settle whether they were late
    due: datetime | None = None  # their own deadline in the LMS
    doubt: str = ""  # why a submission that may be theirs was not given to them
    withdrawn: str | None = None  # the receipt of work that was graded, and that the LMS now lacks
    reopened: bool = False  # whether that is because Moodle waits for a new attempt
    in_lms: bool = False  # whether this is a row of an LMS's list, and `id` is that LMS's own
    excused: bool = False  # from this assignment, in Canvas
    has_new_work: bool = False  # work that may be theirs has been graded since that list was read

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id

    @property
    def lasting_id(self) -> str:
        """The id without the word before Moodle's number, which changes with the language."""
        return self.number or self.id

    @property
    def address(self) -> str:
        """What other lists are likeliest to know them by too."""
        return next((key for key in self.keys if "@" in key), self.id)

    @property
    def is_test_student(self) -> bool:
        """Whether this is the user that Canvas makes for a teacher's Student View."""
        is_in_canvas = (self.in_lms and not self.number) or self.id.startswith("canvas-")
        return is_in_canvas and label_key(self.name) in ("studenttest", "teststudent")

    def give(self, result: Result) -> None:
        self.student, self.receipt = result.student, result.receipt
        self.ilias_team = result.origin.get("team", "")

    def offer(self, results: Sequence[Result]) -> None:
        """Give them the one result that fits, unless their case is settled. Two give none."""
        if self.student is None and not self.doubt:
            if len(results) == 1:
                self.give(results[0])
            elif results:
                ids = ", ".join(f"`{result.student}`" for result in results)
                self.doubt = f"{ids} all seem to be theirs: keep one in the run's `students`"

    def result_in(self, results: Mapping[str, Result]) -> Result | None:
        """Return their result, unless they have withdrawn the work that it is for."""
        result = results.get(self.student or "")
        return result if result and result.receipt != self.withdrawn else None

    @classmethod
    def of(cls, result: Result) -> "Person":
        person = cls(id=result.student, name=result.name or "")
        person.give(result)
        return person


def is_named_after(result: Result, team: str) -> bool:
    """Whether a submission has this team's name, of which Canvas keeps the letters and digits."""
    return label_key(result.origin.get("name", "")) == label_key(team)


def brightspace_ids(keys: Iterable[str]) -> set[str]:
    """Pick out the ids of Brightspace's submissions. One person has one, in every assignment."""
    return {fold(key) for key in keys if fold(key).startswith("brightspace-")}


def grouped(pairs: Iterable[tuple[_Key, _T]]) -> defaultdict[_Key, list[_T]]:
    """Collect the values of each key. Any other key has none."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def name_key(name: str) -> str:
    """Make a name the same whether the surname is first or last."""
    return " ".join(sorted(fold(name).replace(",", " ").split()))


class Directory:
    """Finds people in a list: by id or address, then by team or submission, then by name."""

    def __init__(self, people: Sequence[Person]) -> None:
        self._own: dict[str, list[int]] = {}
        self._shared: dict[str, list[int]] = {}
        self._loose: dict[str, list[int]] = {}
        self._people = people
        for at, person in enumerate(people):
            logins = [key.partition("@")[0] for key in person.keys if "@" in key]
            _index(self._own, map(fold, (person.id, *person.keys)), at)
            shared = person.student or "", person.team, person.ilias_team
            _index(self._shared, map(fold, shared), at)
            # A spreadsheet drops the zeros at the start of a number.
            numbers = [key.lstrip("0") for key in (person.id, *person.keys) if key.isdecimal()]
            _index(self._loose, map(name_key, (person.name, *logins, *numbers)), at)

    def candidates(self, text: str) -> list[int]:
        """Return the positions of those who go by this themselves, not through a team."""
        return self._own.get(fold(text)) or self._loose.get(name_key(text), [])

    def find_any(self, text: str) -> list[int]:
        """Return the positions of all who go by this, themselves or through a team."""
        return [*self.candidates(text), *self._shared.get(fold(text), [])]

    def whom(self, text: str) -> frozenset[int] | str:
        """Return a key that is the same for all that one person, or one team, goes by."""
        return frozenset(self.find_any(text)) or fold(text)

    def is_team(self, text: str) -> bool:
        return fold(text) not in self._own and len(self._shared.get(fold(text), [])) > 1

    def find(self, text: str, place: str) -> list[int]:
        """Return the positions of a person or a team. A name that fits two people is refused."""
        if fold(text) not in self._own and fold(text) in self._shared:
            return self._shared[fold(text)]
        found = self.candidates(text)
        found = [at for at in found if self._people[at].id == text] or found
        if len({self._people[at].id for at in found}) > 1:
            who = " or ".join(self._people[at].label for at in found[:5])
            raise UserError(f"{place}: `{text}` may be {who}. Write the id in brackets instead.")
        return found


def _index(index: dict[str, list[int]], keys: Iterable[str], at: int) -> None:
    for key in set(keys) - {""}:
        index.setdefault(key, []).append(at)


def match_by_student_id(
    people: Sequence[Person], results: Iterable[Result], addresses: Mapping[str, list[str]]
) -> None:
    """Give out the results whose folders are named by an id, an address or a name on the list.

    `addresses` gives what else nbgrader's gradebook knows each student by.
    """
    directory, claims = Directory(people), defaultdict(list)
    for result in results:
        names = (*addresses.get(result.student, ()), result.student)
        found = next(filter(None, map(directory.candidates, names)), list[int]())
        # Brightspace's own list of the class has no number that its download has.
        if not found and result.origin.get("platform") == "brightspace":
            named = directory.candidates(result.name or "")
            found = [at for at in named if not brightspace_ids([people[at].id, *people[at].keys])]
        several = len({(people[at].id, people[at].name) for at in found}) > 1
        for at in found:
            claims[at].append(result)
            if several and people[at].student is None:
                people[at].doubt = f"`{result.student}` fits more than one row"
    for at, fitting in claims.items():
        people[at].offer(fitting)


def repeated_ids(people: Sequence[Person]) -> list[str]:
    counts = Counter(fold(person.id) for person in people)
    return list(dict.fromkeys(person.label for person in people if counts[fold(person.id)] > 1))
